"""Ends one long call into C, on a host that can deliver signals to it. The standard `re` has no timeout of its own."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_armed: ContextVar[Alarm | None] = ContextVar("alarm", default=None)


class Alarm:
    """Its seconds are shared by all the calls that it guards, and run from the first look at it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.due: float | None = None

    def guard(self, call: Callable[[], T]) -> T:
        """Raises TimeoutError."""
        try:
            _armed.set(self)
            return call()
        finally:
            _armed.set(None)


def ring_if_due(now: float) -> None:
    """For a host's signal handler, from which the TimeoutError goes on into the interrupted call."""
    alarm = _armed.get()
    if alarm is None:
        return
    if alarm.due is None:
        alarm.due = now + alarm.seconds
    elif now >= alarm.due:
        _armed.set(None)
        raise TimeoutError

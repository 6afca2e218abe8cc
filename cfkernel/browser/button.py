"""Turns the page's Stop into the interrupt that the ordinary kernel gets from its signal."""

from __future__ import annotations

import math
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Asking waits for the page, which may be busy, so it gets about this share of the time, within these bounds.
_ASKING_SHARE = 0.02
_SOONEST_SECONDS, _LATEST_SECONDS = 0.15, 0.3
# A cell has this long to tidy up before it is interrupted again.
_REPEAT_SECONDS = 3.0
# Long enough to leave a finaliser.
_RETRY_SECONDS = 0.01


class StopButton:
    def __init__(self, is_pressed: Callable[[], bool]) -> None:
        self._is_pressed = is_pressed
        self._next_ask = math.inf
        self.reminder_at = math.inf

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            self._next_ask = time.monotonic() + _SOONEST_SECONDS
            yield
        finally:
            self._next_ask = self.reminder_at = math.inf

    def reminder(self, seconds: float) -> Reminder:
        return Reminder(self, seconds)

    def on_dropped(self, dropped: sys.UnraisableHookArgs) -> None:
        """For `sys.unraisablehook`. Python drops an interrupt that lands in a finaliser, so it must come again."""
        if dropped.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(dropped)
        elif self._next_ask < math.inf:
            self._next_ask = time.monotonic() + _RETRY_SECONDS

    def look(self) -> None:
        """Raises KeyboardInterrupt, unless `interrupt_held` keeps it for later."""
        now = time.monotonic()
        if now >= self.reminder_at:
            self.reminder_at = math.inf
        elif now < self._next_ask:
            return
        elif self._is_pressed():
            self._next_ask = now + _REPEAT_SECONDS
        else:
            answered = time.monotonic()
            self._next_ask = answered + min(max((answered - now) / _ASKING_SHARE, _SOONEST_SECONDS), _LATEST_SECONDS)
            return
        if callable(handler := signal.getsignal(signal.SIGINT)):
            handler(signal.SIGINT, None)


@dataclass
class Reminder:
    button: StopButton
    seconds: float
    started: bool = False

    def start(self) -> None:
        self.started, self.button.reminder_at = True, time.monotonic() + self.seconds

    def cancel(self) -> None:
        if self.started:
            self.button.reminder_at = math.inf

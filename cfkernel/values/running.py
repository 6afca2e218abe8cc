"""Whose eyes a value is seen through. As on Lucee, even a cast of a date to text follows a thread's time zone."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Literal, Protocol

SERVER_ZONE = "UTC"
# How a run lists a struct's keys. "probing" is as "lucee", but backwards wherever we do not know Lucee's order, to show
# whether an outcome depends on it.
Listing = Literal["lucee", "probing"]


class Viewer(Protocol):
    zone: str

    @property
    def listing(self) -> Listing: ...

    def now(self) -> datetime: ...


# Bound only in the context in which a machine takes its steps, or while a run's value is shown.
VIEWER: ContextVar[Viewer | None] = ContextVar("viewer", default=None)


@contextmanager
def seen_by(viewer: Viewer) -> Iterator[None]:
    token = VIEWER.set(viewer)
    try:
        yield
    finally:
        VIEWER.reset(token)

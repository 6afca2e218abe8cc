"""What values need to know of the thread that is taking a step."""

from datetime import datetime
from typing import Literal, Protocol

SERVER_ZONE = "UTC"
# How a run lists a struct's keys. "probing" is as "lucee", but backwards wherever we do not know Lucee's order, to show
# whether an outcome depends on it.
Listing = Literal["lucee", "probing"]


class Clock(Protocol):
    @property
    def listing(self) -> Listing: ...

    def now(self) -> datetime: ...


class _Running:
    """As on Lucee, even a cast of a date to text follows the zone of whichever thread is taking a step.

    The zone stays after the step, so that a cell's last value is shown in it too.
    """

    __slots__ = ("clock", "zone")

    def __init__(self) -> None:
        self.clock: Clock | None = None
        self.zone = SERVER_ZONE


RUNNING = _Running()

"""Dates and timespans. Dates are wall-clock times with no zone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

DAY_ZERO = datetime(1899, 12, 30)
MS_PER_DAY = 86_400_000


@dataclass(frozen=True, slots=True)
class DateTime:
    moment: datetime
    time_only: bool = False

    @staticmethod
    def from_days(days: float) -> DateTime:
        return DateTime(DAY_ZERO + timedelta(milliseconds=round(days * MS_PER_DAY)))

    @property
    def days(self) -> float:
        return (self.moment - DAY_ZERO) / timedelta(days=1)

    def __str__(self) -> str:
        if self.time_only:
            return f"{{t '{self.moment:%H:%M:%S}'}}"
        return f"{{ts '{self.moment.isoformat(' ', 'seconds')}'}}"


class TimeSpan(float):
    """A number of days that remembers that it is a length of time, which `cflock` and `cfhttp` timeouts ask."""

    __slots__ = ()


_ISO = re.compile(r"(\d{4})[-/](\d{1,2})[-/](\d{1,2})(?:[ T](\d{1,2}):(\d{1,2})(?::(\d{1,2}))?)?")


def parse_date(text: str) -> DateTime | None:
    found = _ISO.fullmatch(text.strip().removeprefix("{ts '").removesuffix("'}"))
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        return DateTime(datetime(year, month, day, hour, minute, second))
    except ValueError:
        return None

"""Dates and timespans. A date is a moment, which is shown and counted in the zone of the thread that uses it."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from cfkernel.values.containers import Reference
from cfkernel.values.date_matching import DAY_ZERO
from cfkernel.values.date_patterns import plain_spaces
from cfkernel.values.date_reading import LONGEST_DATE, read_in_locale, read_plain
from cfkernel.values.fields import FIXED, STATE
from cfkernel.values.locales import Locale, american
from cfkernel.values.zones import current_zone, moment_at, offset_at, wall_time, within_the_calendar

MS_PER_DAY = 86_400_000
_DIGIT = re.compile("[0-9]")
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]+")


class DateTime(Reference):
    """`moment` is in UTC. Only `setDay` and its kin ever change it."""

    __slots__ = {"moment": STATE, "time_only": FIXED, "date_only": FIXED}

    def __init__(self, moment: datetime, time_only: bool = False, date_only: bool = False) -> None:
        self.shared = False
        self.moment = moment
        self.time_only = time_only
        self.date_only = date_only

    def copy(self) -> DateTime:
        return DateTime(self.moment, self.time_only, self.date_only)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DateTime) and self.moment == other.moment and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(self.moment)

    def __repr__(self) -> str:
        """The digests in stored schedules were made from this text."""
        return f"DateTime(moment={self.moment!r}, time_only={self.time_only}, date_only={self.date_only})"

    @staticmethod
    def from_days(days: float) -> DateTime:
        with within_the_calendar():
            wall = DAY_ZERO + timedelta(milliseconds=round(days * MS_PER_DAY))
            return DateTime(wall - offset_at(wall, current_zone()))

    @staticmethod
    def at(wall: datetime, zone: str) -> DateTime:
        return DateTime(moment_at(wall, zone))

    def wall(self, zone: str | None = None) -> datetime:
        """What the clocks show in a zone, or in the running thread's."""
        return wall_time(self.moment, zone or current_zone())

    @property
    def days(self) -> float:
        return (self.wall() - DAY_ZERO) / timedelta(days=1)

    def __str__(self) -> str:
        wall = self.wall()
        if self.time_only:
            return f"{{t '{wall:%H:%M:%S}'}}"
        if self.date_only:
            return f"{{d '{wall.date().isoformat()}'}}"
        return f"{{ts '{wall.isoformat(' ', 'seconds')}'}}"


class TimeSpan(float):
    """A number of days that remembers that it is a length of time, which `cflock` and `cfhttp` timeouts ask."""

    __slots__ = ()


def _tidied(text: str) -> str | None:
    """None for text that cannot be a date, which spares most text the search through patterns."""
    text = text.strip()
    hopeless = len(text) > LONGEST_DATE or not _DIGIT.search(text) or _WHOLE_NUMBER.fullmatch(text)
    return None if hopeless else plain_spaces(text)


def parse_plain_date(text: str, zone: str | None = None, month_names: bool = True) -> DateTime | None:
    """Reads only ODBC dates, times, and dates such as 2024-02-09, 2/9/24 and 9 Feb, as a cast to a number does."""
    tidy = _tidied(text)
    moment = read_plain(tidy, zone or current_zone(), month_names) if tidy else None
    return DateTime(moment, time_only=text.lstrip().startswith("{t ")) if moment else None


def parse_date(text: str, zone: str | None = None) -> DateTime | None:
    """Reads plain dates, and those that US English, HTTP and JSON write."""
    return parse_plain_date(text, zone) or parse_local_date(text, zone or current_zone(), american(), plain=False)


def parse_local_date(text: str, zone: str, locale: Locale, plain: bool) -> DateTime | None:
    """With `plain`, those forms are tried between the exact and the loose use of the locale's patterns."""
    if (tidy := _tidied(locale.plain_digits(text))) is None:
        return None
    moment = read_in_locale(tidy, zone, locale, exact=True)
    if moment is None and plain and (date := parse_plain_date(tidy, zone)):
        return date
    moment = moment or read_in_locale(tidy, zone, locale, exact=False)
    return DateTime(moment) if moment else None

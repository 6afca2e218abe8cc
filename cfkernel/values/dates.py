"""Dates and timespans. Dates are wall-clock times with no zone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

DAY_ZERO = datetime(1899, 12, 30)
MS_PER_DAY = 86_400_000
# `calendar` has these too, but in the language of the computer.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")


@dataclass(frozen=True, slots=True)
class DateTime:
    moment: datetime
    time_only: bool = False
    date_only: bool = False

    @staticmethod
    def from_days(days: float) -> DateTime:
        return DateTime(DAY_ZERO + timedelta(milliseconds=round(days * MS_PER_DAY)))

    @property
    def days(self) -> float:
        return (self.moment - DAY_ZERO) / timedelta(days=1)

    def __str__(self) -> str:
        if self.time_only:
            return f"{{t '{self.moment:%H:%M:%S}'}}"
        if self.date_only:
            return f"{{d '{self.moment.date().isoformat()}'}}"
        return f"{{ts '{self.moment.isoformat(' ', 'seconds')}'}}"


class TimeSpan(float):
    """A number of days that remembers that it is a length of time, which `cflock` and `cfhttp` timeouts ask."""

    __slots__ = ()


def full_year(year: int) -> int:
    """A year of two digits is from 1930 to 2029."""
    return year + (2000 if year < 30 else 1900) if 0 <= year < 100 else year


_LONGEST_DATE = 80
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "pst": -8, "pdt": -7}
_MONTH_NUMBERS = {name.lower()[:end]: number for number, name in enumerate(MONTHS, 1) for end in (3, None)}
_WEEKDAY_NAMES = {name.lower()[:end] for name in WEEKDAYS for end in (3, None)}
_ODBC = re.compile(r"\{(ts|d|t) '(.*)'\}")
_CLOCK = re.compile(
    r"(?:^|\s+|(?<=\d)t)(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?P<fraction>\.\d+)?)?"
    rf"\s*(?P<half>[ap]m)?\s*(?P<zone>{'|'.join(_ZONE_HOURS)})?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?(?=\s|$)",
    re.ASCII,
)
_NUMERIC_DAY = re.compile(r"\d+([-/.])\d+(?:\1\d+)?|\d+ \d+ \d+", re.ASCII)
_WORDED_DAY = re.compile(r"[a-z0-9]+(?:[-/., ]+[a-z0-9]+){1,3}")


def parse_date(text: str) -> DateTime | None:
    """Reads ISO, ODBC, HTTP and US dates, dates with the month's name, and times. A zone is turned into UTC."""
    text = text.strip().lower()
    if len(text) > _LONGEST_DATE:
        return None
    odbc = _ODBC.fullmatch(text)
    text = odbc[2] if odbc else text
    clock = _CLOCK.search(text)
    day = (text[: clock.start()] + text[clock.end() :]).strip(", ") if clock else text
    try:
        moment = DAY_ZERO if clock and not day else _read_day(day)
        return DateTime(moment + _read_clock(clock) if clock else moment, time_only=bool(odbc and odbc[1] == "t"))
    except (ValueError, OverflowError):
        return None


def lacks_year(text: str) -> bool:
    """Whether it is only a month and a day, such as "Feb 9" or "1.5", which Lucee puts in the current year."""
    text = text.strip()
    found = re.fullmatch(r"\d\d?([-/.])\d\d?|[a-zA-Z]+( )\d\d?|\d\d?([- ])[a-zA-Z]+", text)
    return found is not None and parse_date(f"{text}{found[found.lastindex or 1]}2000") is not None


def _read_clock(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if hour > 24 or minute > 59 or second > 59:
        raise ValueError(clock[0])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    milliseconds = int((clock["fraction"] or ".")[1:4].ljust(3, "0"))
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    zone = timedelta(hours=_ZONE_HOURS[clock["zone"] or "z"]) + (-offset if clock["sign"] == "-" else offset)
    return timedelta(hours=hour, minutes=minute, seconds=second, milliseconds=milliseconds) - zone


def _read_day(text: str) -> datetime:
    if _NUMERIC_DAY.fullmatch(text):
        return _read_numeric_day([int(number) for number in re.findall(r"\d+", text)], "." in text)
    words = [word for word in re.findall(r"\w+", text) if word not in _WEEKDAY_NAMES]
    months = [_MONTH_NUMBERS[word] for word in words if word in _MONTH_NUMBERS]
    if not _WORDED_DAY.fullmatch(text) or len(months) != 1:
        raise ValueError(text)
    numbers = [int(word) for word in words if word not in _MONTH_NUMBERS]
    if len(numbers) == 1 and numbers[0] > 31:
        numbers.append(1)
    first, second = numbers
    year, day = (first, second) if first > 31 else (second, first)
    return datetime(full_year(year), months[0], day)


def _read_numeric_day(numbers: list[int], dotted: bool) -> datetime:
    """Month first, as in the US; failing that, year first; failing that, day first."""
    if len(numbers) == 2:
        month, year = sorted(numbers)
        if year < 1000 or dotted:
            raise ValueError(numbers)
        return datetime(year, month, 1)
    first, second, third = numbers
    if first <= 12:
        return datetime(full_year(third), first, second)
    if third <= 31:
        return datetime(full_year(first), second, third)
    return datetime(full_year(third), second, first)

"""Reading a date from text with no format given, in the forms that Lucee takes. Each function gives a moment or None.

Plain forms are numbers in some order, with perhaps a month's English name. The rest are a locale's patterns.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

from cfkernel.values.date_matching import DAY_ZERO, Reading
from cfkernel.values.date_patterns import Part, parts_of
from cfkernel.values.locales import Locale, american
from cfkernel.values.zones import current_year, moment_at

LONGEST_DATE = 120
Day = tuple[int, int, int]

_CLOCK = r"(?P<hour>\d+):(?P<minute>\d+):(?P<second>\d+)(?:\.(?P<millis>\d+))?(?P<offset>[+-]\d+[:.]\d+)?"
_ODBC = re.compile(rf"\{{(?:d|ts|t) '(?:(?P<day>\d+-\d+-\d+) ?)?(?:{_CLOCK})?'\}}", re.ASCII)
_DAY = re.compile(r"(\d++|[a-z]++)([-./ ])\s*+(\d++|[a-z]++)(?:\2\s*+(\d++)|(?!\2))", re.ASCII | re.IGNORECASE)
_TIME = re.compile(
    r" ?T?\s*(?:(?P<hour>\d++)\s*(?::\s*(?P<minute>\d++)\s*)?(?::\s*(?P<second>\d++)\s*)?"
    r"(?:\.\s*(?P<fraction>\d++)\s*)?(?:(?P<half>[aApP])[mM]?$)?)?(?P<offset>[zZ]|[+-]\d+(?:[:.]\d+)?)?",
    re.ASCII,
)
# What browsers, mail, HTTP, JSON and CFML itself write, which is tried in every locale.
_COMMON_PATTERNS = (
    *("dd-MMM-yyyy", "dd-MMM-yy HH:mm a", "dd-MMMM-yy HH:mm a", "dd MMM, yyyy HH:mm:ss", "dd MMM yyyy HH:mm:ss z"),
    *(f"MMMM d yyyy HH:mm{end}" for end in ("", ":ss", ":ssZ")),
    *(f"MMM dd, yyyy HH:mm:ss{end}" for end in ("", " a")),
    *(f"MMMM, dd yyyy HH:mm:ss{end}" for end in ("", "Z", " Z")),
    *("MMMM dd, yyyy HH:mm:ss a z", "EEE, MMM dd, yyyy HH:mm:ss", "EEE, MMM dd, yyyy H:mm:ssZ"),
    *("EEE MMM dd HH:mm:ss z yyyy", "EEE, dd-MMM-yyyy H:mm:ss z", "EEE, dd MMM yyyy H:mm:ss z"),
    *("EEE d, MMM yyyy H:mm:ss z", "EEE, d MMM yyyy H:mm:ss Z"),
    *(f"EEEE, MMMM d, yyyy, h:mm:ss a {zone}" for zone in ("z", "zzzz")),
    *(f"EEE MMM dd yyyy HH:mm:ss 'GMT'Z ({zone})" for zone in ("z", "zzzz")),
    *("yyyy/MM/dd HH:mm:ss z", "yyyy-MM-dd HH:mm:ss z", "H:mm:ss a z"),
    *(f"yyyy-MM-dd'T'HH:mm:ss{fraction}XXX" for fraction in ("", ".SSS")),
)
# Ways in which people depart from a locale's own patterns.
_LIBERTIES = (
    *((r" '(?:um|à|at)' ", " "), (r"h(h?):mm(:ss)? ?a", lambda time: f"H{time[1].upper()}:mm{time[2] or ''}")),
    *(("y,", "y"), ("d MMMM ", "d. MMMM "), ("d MMM y", "d-MMM-y")),
)


def full_year(year: int) -> int:
    """A year of two digits is from 1930 to 2029."""
    return year + (2000 if year < 30 else 1900) if year < 100 else year


def _is_real(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and day <= calendar.monthrange(2000 + year % 400, month)[1]


def _month_number(word: str) -> int | None:
    starts = (number for number, name in enumerate(american().months, 1) if name.lower().startswith(word.lower()))
    return next(starts, None) if len(word) >= 3 else None


def _day_of_two(first: int, second: int, month_is_second: bool, zone: str) -> Day:
    """A month, and a day of this year if it can be one; otherwise a month and a year."""
    month, other = (second, first) if month_is_second or first > 12 else (first, second)
    if other <= 31 and _is_real(year := current_year(zone), month, other):
        return year, month, other
    return other, month, 1


def _day_of_three(first: int, second: int, third: int, month_is_second: bool) -> Day:
    """Month first, as in the US; failing that, year first; failing that, day first."""
    if first <= 12 and not month_is_second:
        return third, first, second
    day_first, year_first = (third, second, first), (first, second, third)
    likelier, other = (day_first, year_first) if month_is_second else (year_first, day_first)
    return likelier if first <= 12 or _is_real(full_year(likelier[0]), *likelier[1:]) else other


def _read_day(found: re.Match[str], zone: str, month_names: bool) -> Day | None:
    words = [word for word in found.group(1, 3) if word.isalpha()]
    if len(words) > month_names or (not words and found[2] == " " and not found[4] and found[0] == found.string):
        return None
    first, second = (int(word) if word.isdigit() else _month_number(word) for word in found.group(1, 3))
    if first is None or second is None:
        return None
    if found[4]:
        return _day_of_three(first, second, int(found[4]), found[3].isalpha())
    return _day_of_two(first, second, found[3].isalpha(), zone)


def _read_offset(text: str) -> timedelta | None:
    hours, _, minutes = text[1:].replace(".", ":").partition(":")
    whole, part = divmod(int(hours), 100) if len(hours) > 2 and not minutes else (int(hours or 0), int(minutes or 0))
    if part > 59 or whole * 60 + part > 14 * 60:
        return None
    return timedelta(hours=whole, minutes=part) * (-1 if text[0] == "-" else 1)


def _moment(day: Day, clock: dict[str, str | None], zone: str) -> datetime | None:
    hour, minute, second, millis = (int(clock.get(part) or 0) for part in ("hour", "minute", "second", "millis"))
    if fraction := clock.get("fraction"):
        millis = int(float(f"0.{fraction}") * 1000 + 0.5)
    if half := clock.get("half"):
        hour += -12 * (hour >= 12) if half in "aA" else 12 * (hour < 12)
    year = full_year(day[0])
    if not (year <= 9999 and day[2] and _is_real(year, *day[1:]) and hour <= 24 and minute <= 59 and second <= 59):
        return None
    try:
        wall = datetime(year, *day[1:]) + timedelta(0, second, 0, millis, minute, hour)
        if not (written := clock["offset"]):
            return moment_at(wall, zone)
        offset = _read_offset(written)
        return None if offset is None else wall - offset
    except OverflowError:
        return None


def read_plain(text: str, zone: str, month_names: bool = True) -> datetime | None:
    day: Day | None = (DAY_ZERO.year, DAY_ZERO.month, DAY_ZERO.day)
    if clock := _ODBC.fullmatch(text):
        if clock["day"]:
            year, month, number = map(int, clock["day"].split("-"))
            day = year, month, number
        if (bool(clock["day"]), bool(clock["hour"])) != (text[1:3] != "t ", text[1] == "t"):
            return None
    elif found := _DAY.match(text):
        clock = _TIME.fullmatch(text, found.end())
        if clock is None or (clock[0] and not (clock["hour"] or clock["offset"])):
            return None
        day = _read_day(found, zone, month_names)
    elif re.match(r"[0-9]+:", text):
        clock = _TIME.fullmatch(text)
    return _moment(day, clock.groupdict(), zone) if day and clock else None


def _with_liberties(patterns: list[str]) -> Iterator[str]:
    """As on Lucee, a pattern with a no-break space matches nothing, unless it is changed in some other way too."""
    found = list(dict.fromkeys(patterns))
    for pattern in found:
        yield pattern
        plain = pattern.replace("\u202f", " ")
        for usual, other in _LIBERTIES:
            if (changed := re.sub(usual, other, plain, count=1)) != plain and changed not in found:
                found.append(changed)


@cache
def _patterns(locale: Locale, exact: bool) -> dict[str, list[Part]]:
    both = [locale.date_and_time(date, time) for date in range(4) for time in range(4)]
    found = list(_COMMON_PATTERNS) if exact else []
    for pattern in _with_liberties([*both, *locale.dates, *locale.times]):
        found.append(re.sub("(?<!y)yy(?!y)", "y", pattern) if exact else pattern)
    return {pattern: list(parts_of(pattern)) for pattern in found}


def read_in_locale(text: str, zone: str, locale: Locale, exact: bool) -> datetime | None:
    for pattern, parts in _patterns(locale, exact).items():
        # Lucee's own first look, by which a zone such as Asia/Tokyo can follow only a date with slashes.
        if exact and any((mark in text) != (mark in pattern) for mark in ",/:"):
            continue
        reading = Reading(text, locale, zone, exact)
        try:
            if reading.follow(parts) and (moment := reading.checked_moment()):
                return moment
        except OverflowError:
            return None
    return None

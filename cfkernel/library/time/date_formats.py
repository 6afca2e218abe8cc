"""Dates as text and from text, in US English whatever the locale."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from cfkernel.library.checks import aliases
from cfkernel.library.registry import builtin
from cfkernel.library.time._date_masks import date_text, date_time_parts, date_time_text, time_text
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import cannot_cast, is_number, is_simple, parse_number, to_date, to_string
from cfkernel.values.containers import Value
from cfkernel.values.date_matching import Reading
from cfkernel.values.date_patterns import Field, Part, plain_spaces
from cfkernel.values.dates import DateTime, TimeSpan, parse_date
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError
from cfkernel.values.locales import Locale, american
from cfkernel.values.running import SERVER_ZONE
from cfkernel.values.zones import current_zone, to_zone, within_the_calendar

DATE_TIME_MASK = "dd-mmm-yyyy HH:nn:ss"


def format_moment(moment: datetime, mask: str) -> str:
    """In the running thread's zone, to a mask of `dateTimeFormat`."""
    return date_time_text(DateTime(moment), mask, current_zone(), american())


def is_blank(value: Value) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def find_date(value: Value, zone: str) -> DateTime | None:
    """As `to_date`, but text is read in the given zone, and a boolean is no date."""
    if isinstance(value, str):
        return parse_date(value, zone) or (None if (days := parse_number(value)) is None else to_date(days))
    return to_date(value) if is_number(value) or isinstance(value, DateTime) else None


def date_to_format(value: Value, zone: str) -> DateTime:
    if (date := find_date(value, zone)) is None:
        shown = to_string(value) if is_simple(value) else "a complex value"
        raise CfmlError(f"Can't convert value [{shown}] to a datetime value")
    return date


@builtin("dateFormat", "date.dateFormat", reads=Reads.TEXT)
def date_format(date: Value, mask: str = "dd-mmm-yy", timezone: str | None = None) -> str:
    """Writes a date to a mask such as "yyyy-mm-dd", or as "short", "medium", "long" or "full"."""
    zone = to_zone(timezone)
    if is_blank(date):
        return ""
    if (found := find_date(date, zone)) is None:
        raise cannot_cast(date, "datetime")
    return date_text(found, mask, zone, american())


@builtin("timeFormat", "date.timeFormat", reads=Reads.TEXT)
def time_format(time: Value, mask: str = "hh:mm tt", timezone: str | None = None) -> str:
    """Writes a time to a mask such as "HH:mm:ss", in which l is milliseconds and tt is AM or PM."""
    zone = to_zone(timezone)
    return "" if is_blank(time) else time_text(date_to_format(time, zone), mask, zone, american())


@builtin("dateTimeFormat", "date.dateTimeFormat", "date.format", reads=Reads.TEXT, aliases=aliases(datetime="date"))
def date_time_format(datetime: Value, mask: str = DATE_TIME_MASK, timezone: str | None = None) -> str:
    """Writes a date and time to a mask such as "yyyy-mm-dd HH:nn:ss", in which minutes are nn, or as "iso"."""
    zone = to_zone(timezone)
    return "" if is_blank(datetime) else date_time_text(date_to_format(datetime, zone), mask, zone, american())


@builtin("getHttpTimeString", aliases=aliases(date="date_time_object datetime"))
def http_time(thread: Thread, date: DateTime | None = None) -> str:
    """Writes a date, or the present, as HTTP headers do."""
    return date_time_text(date or DateTime(thread.now()), "EEE, dd mmm yyyy HH:nn:ss 'GMT'", SERVER_ZONE, american())


def read_by_pattern(text: str, parts: Sequence[Part], pattern: str, zone: str, locale: Locale) -> DateTime:
    """Text that does not fit exactly may still start with something that fits loosely."""
    text = plain_spaces(text)
    exact, loose = Reading(text, locale, zone, exact=True), Reading(text, locale, zone, exact=False)
    with within_the_calendar():
        if exact.follow(parts) and "y" in exact.found and (moment := exact.checked_moment()):
            return DateTime(moment)
        if loose.follow(parts) and loose.at:
            return DateTime(loose.rolled_moment())
    raise CfmlError(
        f"could not parse the date [{text}] with the format [{pattern}] with the locale [{locale.tag}]"
        f" and the timezone [{zone}]"
    )


@builtin("parseDateTime", "string.parseDateTime", reads=Reads.TEXT, aliases=aliases(format="popConversion"))
def parse_date_time(date: Value, format_: str = "", timezone: str | None = None) -> DateTime:
    """Reads a date from text in one of the usual forms, or by a mask of `dateTimeFormat`. A whole number is a year."""
    zone, mask = to_zone(timezone), format_.strip()
    if isinstance(date, DateTime | TimeSpan):
        return to_date(date)
    if mask.lower() not in ("", "standard", "pop"):
        try:
            parts = [Field("a", 1) if part == Field("t", 1) else part for part in date_time_parts(mask)]
        except CfmlError as error:
            raise CfmlError(error.message) if error.type == ILLEGAL_ARGUMENT else error from None
        return read_by_pattern(to_string(date), parts, mask, zone, american())
    if isinstance(date, str) and (found := parse_date(date, zone)):
        return found
    year = parse_number(date) if isinstance(date, str) else float(date) if is_number(date) else None
    if year is None or not year.is_integer():
        shown = f"[{date}] " if isinstance(date, str) else ""
        raise CfmlError(f"can't cast value {shown}to a Date Object")
    with within_the_calendar():
        return DateTime.at(datetime(int(year), 1, 1), zone)

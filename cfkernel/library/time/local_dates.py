"""Dates as text and from text, in the request's locale or a given one."""

from __future__ import annotations

from cfkernel.library.checks import aliases, check_mask, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.library.text._regions import chosen_locale, locale_for_names
from cfkernel.library.time._date_masks import ISO_PATTERNS, date_text, date_time_text, time_text
from cfkernel.library.time.date_formats import (
    DATE_TIME_MASK,
    date_to_format,
    find_date,
    is_blank,
    read_by_pattern,
)
from cfkernel.library.time.dates import week_of_year
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import is_simple, to_string, type_name
from cfkernel.values.containers import Value
from cfkernel.values.date_patterns import parts_of, plain_spaces
from cfkernel.values.dates import DateTime, parse_local_date
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.locales import STYLES, Locale
from cfkernel.values.zones import find_zone, to_zone


def _read(text: str, zone: str, locale: Locale) -> DateTime | None:
    return parse_local_date(text, zone, locale, plain=locale.is_american)


def _required(date: DateTime | None, value: Value) -> DateTime:
    if date is None:
        raise CfmlError(f"can't cast [{to_string(value) if is_simple(value) else type_name(value)}] to date value")
    return date


@builtin("lsDateFormat", "date.lsDateFormat", reads=Reads.TEXT)
def ls_date_format(
    thread: Thread, date: Value, mask: str = "medium", locale: str | None = None, timezone: str | None = None
) -> Steps:
    """Writes a date as `dateFormat` does, in a locale's words. Text is first read as that locale writes dates."""
    place = yield from chosen_locale(thread, locale)
    zone = to_zone(timezone)
    if date is None or date == "":
        return ""
    found = (_read(date, zone, place) if isinstance(date, str) else None) or find_date(date, zone)
    return date_text(_required(found, date), mask, zone, place)


@builtin("lsTimeFormat", "date.lsTimeFormat", reads=Reads.TEXT)
def ls_time_format(
    thread: Thread, time: Value, mask: str = "short", locale: str | None = None, timezone: str | None = None
) -> Steps:
    """Writes a time as `timeFormat` does, with a locale's "short", "medium", "long" and "full"."""
    place = yield from chosen_locale(thread, locale)
    zone = to_zone(timezone)
    return (
        ""
        if time is not None and is_blank(time)
        else time_text(_required(find_date(time, zone), time), mask, zone, place)
    )


@builtin("lsDateTimeFormat", "date.lsDateTimeFormat", reads=Reads.TEXT)
def ls_date_time_format(
    thread: Thread, date: Value, mask: str = DATE_TIME_MASK, locale: str | None = None, timezone: str | None = None
) -> Steps:
    """Writes a date and time as `dateTimeFormat` does, in a locale's words."""
    place = yield from chosen_locale(thread, locale)
    zone = to_zone(timezone)
    return "" if is_blank(date) else date_time_text(date_to_format(date, zone), mask, zone, place)


@builtin("lsParseDateTime", reads=Reads.TEXT)
def ls_parse_date_time(
    thread: Thread, date: Value, locale: str | None = None, timezone: str | None = None, format_: str | None = None
) -> Steps:
    """Reads a date as a locale writes it, or by a Java pattern, in which MM is the month and mm the minute."""
    place = yield from chosen_locale(thread, locale)
    if format_ is None and timezone is not None and find_zone(timezone) is None:
        timezone, format_ = None, timezone
    zone = to_zone(timezone)
    if isinstance(date, DateTime):
        return date
    if format_ is None or not format_.strip():
        return _required(_read(to_string(date), zone, place), date)
    check_mask(format_)
    named = ISO_PATTERNS | {style: place.date_and_time(index, index) for index, style in enumerate(STYLES)}
    parts = list(parts_of(plain_spaces(named.get(format_.lower(), format_))))
    return read_by_pattern(to_string(date), parts, format_, zone, place)


@builtin("lsIsDate", reads=Reads.TEXT, aliases=aliases(date="string"))
def ls_is_date(thread: Thread, date: Value, locale: str | None = None, timezone: str | None = None) -> Steps:
    """Tells whether a value is a date, or text that a locale would read as one."""
    place = yield from chosen_locale(thread, locale)
    zone = to_zone(timezone)
    return isinstance(date, DateTime) or (isinstance(date, str) and _read(date, zone, place) is not None)


@builtin("lsDayOfWeek", "date.lsDayOfWeek")
def ls_day_of_week(thread: Thread, date: DateTime, locale: str | None = None, timezone: str | None = None) -> Steps:
    """Gives the day of the week, 1 being the day that a locale's week starts on."""
    place = yield from chosen_locale(thread, locale)
    return float(place.day_of_week(date.wall(to_zone(timezone))))


@builtin("lsWeek")
def ls_week(thread: Thread, date: DateTime, locale: str | None = None, timezone: str | None = None) -> Steps:
    """Gives the week of the year as a locale counts it."""
    place = yield from chosen_locale(thread, locale)
    return float(week_of_year(date.wall(to_zone(timezone)), place))


def _month_index(month: int) -> int:
    if not 1 <= month <= 12:
        raise CfmlError(f"invalid month definition in function monthAsString, must be between 1 and 12 now [{month}]")
    return month - 1


@builtin("monthAsString", aliases=aliases(month="monthNumber number"))
def month_as_string(thread: Thread, month: int, locale: str | None = None) -> Steps:
    """Gives the name of a month."""
    place = yield from locale_for_names(thread, locale)
    return place.months[_month_index(month)]


@builtin("monthShortAsString")
def month_short_as_string(thread: Thread, month_number: int, locale: str | None = None) -> Steps:
    """Gives the short name of a month."""
    place = yield from locale_for_names(thread, locale)
    return place.short_months[_month_index(month_number)]


def _weekday_index(function: str, day: int) -> int:
    if not 1 <= day <= 7:
        raise invalid_argument(function, 1, "dayOfWeek", f"must be between 1 and 7 now [{day}]")
    return day - 1


@builtin("dayOfWeekAsString", aliases=aliases(dayOfWeek="day_of_week"), shown_as=("day_of_week",))
def day_of_week_as_string(thread: Thread, day_of_week: int, locale: str | None = None) -> Steps:
    """Gives the name of a day of the week, Sunday being 1."""
    place = yield from locale_for_names(thread, locale)
    return place.weekdays[_weekday_index("DayOfWeekAsString", day_of_week)]


@builtin("dayOfWeekShortAsString", aliases=aliases(dayOfWeek="day_of_week"), shown_as=("day_of_week",))
def day_of_week_short_as_string(thread: Thread, day_of_week: int, locale: str | None = None) -> Steps:
    """Gives the short name of a day of the week, Sunday being 1."""
    place = yield from locale_for_names(thread, locale)
    return place.short_weekdays[_weekday_index("DayOfWeekShortAsString", day_of_week)].replace(".", "", 1)

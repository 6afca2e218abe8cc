"""Dates as text, in US English. Each of Lucee's three functions reads a mask in its own way."""

from __future__ import annotations

import re
from datetime import datetime

from cfkernel.library.functions._checks import aliases, invalid_argument
from cfkernel.library.functions.dates import check_timezone, day_of_week, day_of_year, epoch_milliseconds, week_of_year
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import cannot_cast, to_date, to_string
from cfkernel.values.containers import Value
from cfkernel.values.dates import MONTHS, WEEKDAYS, DateTime
from cfkernel.values.errors import CfmlError, Refusal

_DATE_STYLES = {"short": "m/d/yy", "medium": "mmm d, yyyy", "long": "mmmm d, yyyy", "full": "dddd, mmmm d, yyyy"}
_TIME_STYLES = {"short": "h:nn tt", "medium": "h:nn:ss tt", "long": "h:nn:ss tt z", "full": "h:nn:ss tt zzzz"}
_DATE_TIME_STYLES = {
    # Here Java puts a narrow no-break space before AM and PM.
    **{style: f"{mask}, {_TIME_STYLES[style]}".replace(" tt", "\u202ftt") for style, mask in _DATE_STYLES.items()},
    **dict.fromkeys(("iso", "iso8601"), "yyyy-mm-dd'T'HH:nn:ssX"),
    **dict.fromkeys(("isoms", "isomillis"), "yyyy-mm-dd'T'HH:nn:ss.lllX"),
}
_DATE_FIELD = re.compile(r"[dD]{1,4}|[mM]{1,4}|[yY]{1,4}|[gG]{1,2}|[wW]{1,2}|z{1,4}|Z{1,4}|X{1,3}")
_TIME_FIELD = re.compile(r"hh?|HH?|[mMnN]{1,2}|[sS]{1,2}|[lL]{1,3}|[tT]{1,2}|z{1,4}|Z{1,4}|X{1,3}")
_DATE_TIME_FIELD = re.compile(r"''|'(?:[^']|'')*'?|([a-zA-Z])\1*")


def _field(moment: datetime, run: str) -> str:
    """What a run of one letter stands for in `dateTimeFormat`. The other two masks are put in these terms."""
    letter, width = run[0], len(run)
    if letter == "E" or (letter == "d" and width > 2):
        return WEEKDAYS[day_of_week(moment) - 1][: None if width > 3 else 3]
    if letter in "mM" and width > 2:
        return MONTHS[moment.month - 1][: None if width > 3 else 3]
    if letter in "lL":
        return f"{moment.microsecond // 1000:03}".ljust(width, "0")[:width]
    if letter in "tTa":
        return ("AM" if moment.hour < 12 else "PM")[: 1 if run in "tT" else 2]
    if letter == "z":
        return "Coordinated Universal Time" if width > 3 else "UTC"
    number = _numbers(moment, width).get(letter.lower() if letter in "YMNS" else letter)
    if number is None:
        return {"G": "AD", "g": "AD", "Z": "+0000", "X": "Z", "x": "+00"}.get(letter, run)
    return str(number).zfill(min(width, 2) if letter in "sS" else width)


def _numbers(moment: datetime, width: int) -> dict[str, int]:
    return {
        "y": moment.year % 100 if width == 2 else moment.year,
        "m": moment.month,
        "d": moment.day,
        "D": day_of_year(moment),
        "w": week_of_year(moment),
        "W": (moment.day + day_of_week(moment.replace(day=1)) - 2) // 7 + 1,
        "F": (moment.day + 6) // 7,
        "H": moment.hour,
        "k": moment.hour or 24,
        "h": moment.hour % 12 or 12,
        "K": moment.hour % 12,
        "n": moment.minute,
        "s": moment.second,
    }


def format_moment(moment: datetime, mask: str) -> str:
    def expand(found: re.Match[str]) -> str:
        if found[1]:
            return _field(moment, found[0])
        return "'" if found[0] == "''" else found[0][1:].removesuffix("'").replace("''", "'")

    return _DATE_TIME_FIELD.sub(expand, mask)


def _date_to_format(value: Value, timezone: str, failure: CfmlError | None = None) -> DateTime | None:
    check_timezone(timezone)
    if value is None or value == "":
        return None
    try:
        return to_date(value)
    except Refusal:
        raise
    except CfmlError:
        raise failure or CfmlError(f"Can't convert value [{to_string(value)}] to a datetime value") from None


@builtin("dateFormat", "date.dateFormat", "string.dateFormat")
def date_format(date: Value, mask: str = "dd-mmm-yy", timezone: str = "UTC") -> str:
    """Writes a date to a mask such as "yyyy-mm-dd", or as "short", "medium", "long" or "full"."""
    found = _date_to_format(date, timezone, cannot_cast(date, "datetime"))
    if found is None:
        return ""
    mask = (_DATE_STYLES | {"iso": "yyyy-mm-dd", "iso8601": "yyyy-mm-dd"}).get(mask.lower(), mask)
    return _DATE_FIELD.sub(lambda run: _field(found.moment, run[0] if run[0][0] in "ZX" else run[0].lower()), mask)


@builtin("timeFormat", "date.timeFormat", "string.timeFormat")
def time_format(time: Value, mask: str = "hh:mm tt", timezone: str = "UTC") -> str:
    """Writes a time to a mask such as "HH:mm:ss", in which l is milliseconds and tt is AM or PM."""
    found = _date_to_format(time, timezone)
    if found is None:
        return ""

    def expand(field: re.Match[str]) -> str:
        run = field[0]
        if run[0] in "lL":
            return str(found.moment.microsecond // 1000).zfill(len(run))
        return _field(found.moment, "n" * len(run) if run[0] in "mM" else run)

    return _TIME_FIELD.sub(expand, _TIME_STYLES.get(mask.lower(), mask))


@builtin("dateTimeFormat", "date.dateTimeFormat", "string.dateTimeFormat", aliases=aliases(date="datetime"))
def date_time_format(date: Value, mask: str = "dd-mmm-yyyy HH:nn:ss", timezone: str = "UTC") -> str:
    """Writes a date and time to a mask such as "yyyy-mm-dd HH:nn:ss", in which minutes are nn, or as "iso"."""
    found = _date_to_format(date, timezone)
    if found is None:
        return ""
    if mask.lower() in ("epoch", "epochms"):
        return str(epoch_milliseconds(found) // (1000 if mask.lower() == "epoch" else 1))
    return format_moment(found.moment, _DATE_TIME_STYLES.get(mask.lower(), mask))


@builtin("getHttpTimeString", aliases=aliases(date="date_time_object datetime"))
def http_time(thread: Thread, date: DateTime | None = None) -> str:
    """Writes a date, or the present, as HTTP headers do."""
    return format_moment(date.moment if date else thread.now(), "EEE, dd mmm yyyy HH:nn:ss 'GMT'")


@builtin("parseDateTime", "string.parseDateTime", aliases=aliases(format="popConversion"))
def parse_date_time(date: Value, format_: str = "", timezone: str = "UTC") -> DateTime:
    """Reads a date from text in one of the usual forms."""
    if format_:
        raise Refusal("The format argument of parseDateTime is not supported.", hint=say("hint.date.create"))
    failure = CfmlError(f"can't cast value [{to_string(date)}] to a Date Object")
    found = _date_to_format(date, timezone, failure)
    if found is None:
        raise failure
    return found


def _check_locale(locale: str) -> None:
    if locale.lower() not in ("en", "en_us", "english (us)"):
        raise Refusal(f"The locale {locale} is not supported.", hint=say("hint.date.locale"))


@builtin("monthAsString", aliases=aliases(month="monthNumber number"))
def month_as_string(month: int, locale: str = "en_US") -> str:
    """Gives the name of a month."""
    _check_locale(locale)
    if not 1 <= month <= 12:
        raise CfmlError(f"invalid month definition in function monthAsString, must be between 1 and 12 now [{month}]")
    return MONTHS[month - 1]


@builtin("monthShortAsString")
def month_short_as_string(month_number: int, locale: str = "en_US") -> str:
    """Gives the first three letters of a month's name."""
    return month_as_string(month_number, locale)[:3]


def _weekday(function: str, day: int, locale: str) -> str:
    _check_locale(locale)
    if not 1 <= day <= 7:
        raise invalid_argument(function, 1, "dayOfWeek", f"must be between 1 and 7 now [{day}]")
    return WEEKDAYS[day - 1]


@builtin("dayOfWeekAsString", aliases=aliases(dayOfWeek="day_of_week"))
def day_of_week_as_string(day_of_week: int, locale: str = "en_US") -> str:
    """Gives the name of a day of the week, Sunday being 1."""
    return _weekday("DayOfWeekAsString", day_of_week, locale)


@builtin("dayOfWeekShortAsString", aliases=aliases(dayOfWeek="day_of_week"))
def day_of_week_short_as_string(day_of_week: int, locale: str = "en_US") -> str:
    """Gives the first three letters of a day's name, Sunday being 1."""
    return _weekday("DayOfWeekShortAsString", day_of_week, locale)[:3]

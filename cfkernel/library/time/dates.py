"""Making dates, taking them apart and counting with them."""

from __future__ import annotations

import calendar
from collections.abc import Callable
from datetime import datetime, timedelta

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import to_date
from cfkernel.values.containers import Value
from cfkernel.values.date_matching import DAY_ZERO
from cfkernel.values.date_reading import full_year
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.integers import to_long, wrapped
from cfkernel.values.locales import Locale, american
from cfkernel.values.zones import current_zone, moment_at, to_zone, within_the_calendar

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_MILLISECONDS = {"l": 1, "s": 1000, "n": 60_000, "h": 3_600_000}
_DAYS = {"d": 1, "y": 1, "ww": 7}
_MONTHS = {"m": 1, "q": 3, "yyyy": 12}
_PLURALS = aliases(
    year="years",
    month="months",
    day="days",
    hour="hours",
    minute="minutes",
    second="seconds",
    millisecond="milliseconds millis",
)


def epoch_milliseconds(date: DateTime) -> int:
    return (date.moment - _EPOCH) // _MILLISECOND


def to_real_date(value: Value) -> DateTime:
    """As `to_date`, for the functions that take no boolean for a date."""
    if isinstance(value, bool):
        raise CfmlError("can't cast [java.lang.Boolean] to date value")
    return to_date(value)


@builtin("now")
def now(thread: Thread) -> DateTime:
    """Gives the date and time on the simulated clock."""
    return DateTime(thread.now())


def _check_part(name: str, value: int, least: int, most: int, context: str = "") -> None:
    if value < least:
        raise CfmlError(f"{name} number [{value}] must be at least {least}")
    if value > most:
        raise CfmlError(f"{name} number [{value}] can not be greater than {most}{context}")


@builtin("createDateTime", aliases=_PLURALS)
def create_date_time(
    year: int,
    month: int = 1,
    day: int = 1,
    hour: int = 0,
    minute: int = 0,
    second: int = 0,
    millisecond: int = 0,
    timezone: str | None = None,
) -> DateTime:
    """Makes a date and time from its parts."""
    zone, year = to_zone(timezone), full_year(year)
    _check_part("Month", month, 1, 12)
    with within_the_calendar():
        first = datetime(year, month, 1)
        _check_part("Day", day, 1, _days_in_month(first), f" when month is {month} and year {year}")
        _check_part("Hour", hour, 0, 24)
        _check_part("Minute", minute, 0, 59)
        _check_part("Second", second, 0, 59)
        _check_part("Milli second", millisecond, 0, millisecond)
        return DateTime.at(first + timedelta(day - 1, second, 0, millisecond, minute, hour), zone)


@builtin("createDate", aliases=_PLURALS)
def create_date(year: int, month: int = 1, day: int = 1, timezone: str | None = None) -> DateTime:
    """Makes a date, at midnight, from its parts."""
    return create_date_time(year, month, day, timezone=timezone)


@builtin("createTime", aliases=_PLURALS)
def create_time(
    hour: int, minute: int = 0, second: int = 0, millisecond: int = 0, timezone: str | None = None
) -> DateTime:
    """Makes a time of day from its parts."""
    zone = to_zone(timezone)
    if not (0 <= hour <= 24 and 0 <= minute <= 59 and 0 <= second <= 59 and millisecond >= 0):
        return DateTime(_EPOCH, time_only=True)
    return DateTime(moment_at(DAY_ZERO + timedelta(0, second, 0, millisecond, minute, hour), zone), time_only=True)


@builtin("createODBCDateTime")
def create_odbc_date_time(date: DateTime) -> DateTime:
    """Gives a date as a date object, which is written as {ts '...'}."""
    return date


@builtin("createODBCDate")
def create_odbc_date(date: DateTime, timezone: str | None = None) -> DateTime:
    """Gives a date that is written without its time, as {d '...'}."""
    zone = to_zone(timezone)
    return DateTime(moment_at(datetime.combine(date.wall(zone), datetime.min.time()), zone), date_only=True)


@builtin("createODBCTime")
def create_odbc_time(date: DateTime) -> DateTime:
    """Gives a time that is written without its date, as {t '...'}."""
    return DateTime(date.moment, time_only=True)


@builtin("createTimeSpan", left_out={"milliseconds": 1.0})
def create_time_span(days: int, hours: int, minutes: int, seconds: int, milliseconds: int = 0) -> TimeSpan:
    """Makes a length of time, which counts as a number of days."""
    return TimeSpan(((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + milliseconds) / MS_PER_DAY)


@builtin("getNumericDate", reads=Reads.TEXT)
def get_numeric_date(arg1: Value) -> float:
    """Gives a date as the number of days since 30 December 1899."""
    return to_real_date(arg1).days


def day_of_week(moment: datetime) -> int:
    return moment.isoweekday() % 7 + 1


def day_of_year(moment: datetime) -> int:
    return moment.timetuple().tm_yday


def week_of_year(moment: datetime, locale: Locale | None = None) -> int:
    """The last days of December are never in week 1."""
    locale = locale or american()
    week = locale.week_of_year(moment)
    return locale.week_of_year(moment - timedelta(days=7)) + 1 if (week, moment.month) == (1, 12) else week


def _days_in_month(moment: datetime) -> int:
    return calendar.monthrange(moment.year, moment.month)[1]


# Each function's letter in `datePart`, if it has one, what it gives, and how.
_PARTS: dict[str, tuple[str | None, str, Callable[[datetime], int]]] = {
    "year": ("yyyy", "the year", lambda moment: moment.year),
    "quarter": ("q", "the quarter of the year, from 1 to 4", lambda moment: (moment.month + 2) // 3),
    "month": ("m", "the month, from 1 to 12", lambda moment: moment.month),
    "week": ("ww", "the week of the year, each starting on a Sunday", week_of_year),
    "day": ("d", "the day of the month", lambda moment: moment.day),
    "dayOfWeek": ("w", "the day of the week, Sunday being 1", day_of_week),
    "dayOfYear": ("y", "the day of the year", day_of_year),
    "hour": ("h", "the hour, from 0 to 23", lambda moment: moment.hour),
    "minute": ("n", "the minute", lambda moment: moment.minute),
    "second": ("s", "the second", lambda moment: moment.second),
    "millisecond": ("l", "the millisecond", lambda moment: moment.microsecond // 1000),
    "daysInMonth": (None, "the length of the month", _days_in_month),
    "daysInYear": (None, "the length of the year", lambda moment: 365 + calendar.isleap(moment.year)),
    "firstDayOfMonth": (
        None,
        "the day of the year that the month starts on",
        lambda at: day_of_year(at.replace(day=1)),
    ),
}


def _register_part(name: str, what: str, read: Callable[[datetime], int]) -> None:
    def part(date: DateTime, timezone: str | None = None) -> float:
        return float(read(date.wall(to_zone(timezone))))

    part.__doc__ = f"Of a date, gives {what}."
    builtin(name, f"date.{name}")(part)


for _name, (_, _what, _read) in _PARTS.items():
    _register_part(_name, _what, _read)


@builtin("datePart", "date.part", receiver=1, aliases=aliases(datePart="part"))
def part_of_date(date_part: str, date: DateTime, timezone: str | None = None) -> float:
    """Gives one part of a date: yyyy, q, m, y (day of year), d, w (day of week), ww, h, n (minute), s or l."""
    for letter, _, read in _PARTS.values():
        if letter == date_part.lower():
            return float(read(date.wall(to_zone(timezone))))
    raise CfmlError(f"invalid datepart type [{date_part}] for function datePart")


@builtin("isLeapYear", aliases=aliases(year="value"))
def is_leap_year(year: int) -> bool:
    """Tells whether a year has 366 days."""
    return calendar.isleap(year)


def _add_months(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year, month + 1, min(moment.day, _days_in_month(datetime(year, month + 1, 1))))


def _add_years(moment: datetime, years: int) -> datetime:
    """Unlike adding months, this takes 29 February to 1 March."""
    return moment.replace(moment.year + years, day=1) + timedelta(days=moment.day - 1)


def _weekdays_through(moment: datetime) -> int:
    """How many Mondays to Fridays there have been, that day included."""
    weeks, days = divmod(moment.toordinal(), 7)
    return weeks * 5 + min(days, 5)


def _add_weekdays(moment: datetime, count: int) -> datetime:
    # From a weekend, counting on starts at Friday, and anything else at Monday.
    target = _weekdays_through(moment) + count + (moment.weekday() > 4 and count <= 0)
    weeks, days = divmod(target - 1, 5)
    return moment + timedelta(days=weeks * 7 + days + 1 - moment.toordinal())


@builtin("dateAdd", "date.add", receiver=2)
def date_add(date_part: str, number: float, date: DateTime) -> DateTime:
    """Gives a later or earlier date; the unit is yyyy, q, m, ww, d, w (weekdays), h, n (minutes), s or l."""
    unit, count, zone = date_part.lower(), to_long(number), current_zone()
    with within_the_calendar():
        if unit in _MILLISECONDS:
            return DateTime(date.moment + count * _MILLISECONDS[unit] * _MILLISECOND)
        count = wrapped(count, 32)
        if unit in _DAYS:
            return DateTime.at(date.wall() + timedelta(days=count * _DAYS[unit]), zone)
        if unit == "yyyy":
            return DateTime.at(_add_years(date.wall(), count), zone)
        if unit in _MONTHS:
            return DateTime.at(_add_months(date.wall(), count * _MONTHS[unit]), zone)
        if unit == "w":
            return DateTime.at(_add_weekdays(date.wall(), count), zone)
    raise CfmlError(f"invalid datepart identifier [{date_part}] for function dateAdd")


def _weekdays_between(early: datetime, late: datetime) -> int:
    """Lucee counts whole weeks between the two Mondays, so a last day that is not yet over is seldom counted right."""
    first, last = (day.toordinal() - day.weekday() for day in (early, late))
    days = last - first - (late.time() < early.time())
    return days - 2 * int(days / 7) + min(late.weekday(), 4) - min(early.weekday(), 4)


@builtin("dateDiff", "date.diff", receiver=2)
def date_diff(date_part: str, date1: DateTime, date2: DateTime) -> float:
    """Counts the whole units from the first date to the second: yyyy, q, m, ww, d, wd, h, n (minutes), s or l."""
    unit = "ww" if date_part.lower().strip() == "w" else date_part.lower().strip()
    # Days and longer units are counted by the clocks on the wall, and without milliseconds.
    early, late = sorted(date.wall().replace(microsecond=0) for date in (date1, date2))
    if unit in _MILLISECONDS:
        count = abs(date2.moment - date1.moment) // (_MILLISECONDS[unit] * _MILLISECOND)
    elif unit in _DAYS:
        count = (late - early).days // _DAYS[unit]
    elif unit == "yyyy":
        count = late.year - early.year - (early.timetuple()[1:6] > late.timetuple()[1:6])
    elif unit in _MONTHS:
        months = (late.year - early.year) * 12 + late.month - early.month
        count = (months - (_add_months(early, months) > late)) // _MONTHS[unit]
    elif unit == "wd":
        count = _weekdays_between(early, late)
    else:
        reason = f"invalid value [{date_part}], valid values has to be [l, q, s, n, h, d, m, y, yyyy, w, ww, wd]"
        raise invalid_argument("dateDiff", 3, "datePart", reason)
    return float(count if date1.moment <= date2.moment else -count)


@builtin("dateCompare", "date.compare")
def date_compare(date1: DateTime, date2: DateTime, date_part: str = "s") -> float:
    """Gives -1, 0 or 1 as the first date is before, with or after the second, to the second or a coarser unit."""
    fields = {"yyyy": 1, "m": 2, "d": 3, "y": 3, "h": 4, "n": 5, "s": 6}.get(date_part.lower().strip())
    if fields is None:
        reason = f"invalid value [{date_part}], valid values has to be [s,n,h,d,m,y,yyyy]"
        raise invalid_argument("dateCompare", 3, "datePart", reason)
    first, second = date1.wall().timetuple()[:fields], date2.wall().timetuple()[:fields]
    return float((first > second) - (first < second))

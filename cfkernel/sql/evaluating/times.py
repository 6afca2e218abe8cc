"""Dates, times and intervals. The clock and the zone are the caller's."""

from __future__ import annotations

import calendar
import operator
import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

from cfkernel.sql.errors import SqlError, Unsupported
from cfkernel.sql.evaluating.numbers import divisor
from cfkernel.sql.evaluating.registry import Context, function
from cfkernel.sql.printing import MICROSECOND, digits, instant_of, micros_of, moment, zoned
from cfkernel.sql.types import DATE, DAY, INTERVAL, SECOND, TIME, TIMESTAMP, TIMESTAMPTZ, interval_parts

_EPOCH = date(1970, 1, 1).toordinal() * DAY
_LENGTHS = {"second": SECOND, "minute": 60 * SECOND, "hour": 3600 * SECOND, "day": DAY}
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_PATTERN = re.compile(
    r'"([^"\\]*)"|(FM)?(HH24|HH12|HH|YYYY|YY|MONTH|MON|MM|MI|MS|US|SS(?!S)|DAY|DY|DD(?!D)|AM|PM)|\w', re.I
)


def interval(months: int, days: int, micros: int) -> str:
    if max(abs(months), abs(days)) >= 2**31 or abs(micros) >= 2**63:
        raise OverflowError
    return f"{months} {days} {micros}"


def to_local(instant: int, zone: tzinfo) -> int:
    return micros_of(zoned(instant, zone))


def to_instant(local: int, zone: tzinfo) -> int:
    """A time that the clocks skip or repeat is read as standard time."""
    offsets = (moment(local).replace(tzinfo=zone, fold=fold).utcoffset() or timedelta() for fold in (0, 1))
    return local - min(offsets) // MICROSECOND


function("now transaction_timestamp", "-> timestamptz", contextual=True)(
    lambda context: instant_of(context.surroundings.began())
)
function("clock_timestamp statement_timestamp", "-> timestamptz", contextual=True)(
    lambda context: instant_of(context.surroundings.now())
)


def _plus_months(local: int, months: int) -> int:
    start = moment(local)
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    if not 1 <= year <= 9999:
        raise OverflowError
    return micros_of(start.replace(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1])))


def _shifted(name: str, sign: int, context: Context, value: int, span: str) -> int:
    months, days, micros = (sign * each for each in interval_parts(span))
    if name == TIME:
        return (value + micros) % DAY
    if name == TIMESTAMPTZ and (months or days):
        zone = context.surroundings.zone()
        value = to_instant(_plus_months(to_local(value, zone), months) + days * DAY, zone)
    elif name != TIMESTAMPTZ:
        value = _plus_months(value * DAY if name == DATE else value, months) + days * DAY
    return micros_of(moment(value + micros))


def _shifted_first(name: str, context: Context, span: str, value: int) -> int:
    return _shifted(name, 1, context, value, span)


for _name, _result in {DATE: TIMESTAMP, TIME: TIME, TIMESTAMP: TIMESTAMP, TIMESTAMPTZ: TIMESTAMPTZ}.items():
    function("+", f"{_name}, interval -> {_result}", contextual=True)(partial(_shifted, _name, 1))
    function("-", f"{_name}, interval -> {_result}", contextual=True)(partial(_shifted, _name, -1))
    function("+", f"interval, {_name} -> {_result}", contextual=True)(partial(_shifted_first, _name))


@function("+", "date, integer -> date", "integer, date -> date")
def _plus_days(day: int, days: int) -> int:
    return moment((day + days) * DAY).toordinal()


@function("-", "timestamp, timestamp -> interval", "timestamptz, timestamptz -> interval", "time, time -> interval")
def _between(later: int, earlier: int) -> str:
    days, micros = divmod(abs(later - earlier), DAY)
    return interval(0, days, micros) if later >= earlier else interval(0, -days, -micros)


@function("*", "interval, double precision -> interval")
def scaled(span: str, factor: float, divide: bool = False) -> str:
    """What is left of a month goes to the days, and of a day to the time."""
    months, days, micros = (each / factor if divide else each * factor for each in interval_parts(span))
    spare_days = round((months - int(months)) * 30, 6)
    seconds = round((days - int(days) + spare_days - int(spare_days)) * 86400, 6)
    carried = int(seconds / 86400)
    rest = round(micros + (seconds - carried * 86400) * SECOND)
    return interval(int(months), int(days) + int(spare_days) + carried, rest)


function("-", "date, integer -> date")(lambda day, days: _plus_days(day, -days))
function("-", "date, date -> integer")(operator.sub)
function("+", "date, time -> timestamp")(lambda day, time: day * DAY + time)
function("+", "time, date -> timestamp")(lambda time, day: day * DAY + time)
function("*", "double precision, interval -> interval")(lambda factor, span: scaled(span, factor))
function("/", "interval, double precision -> interval")(lambda span, factor: scaled(span, divisor(factor), True))
function("-", "interval -> interval")(lambda span: interval(*(-each for each in interval_parts(span))))
function("+", "interval, interval -> interval")(
    lambda left, right: interval(*map(operator.add, interval_parts(left), interval_parts(right)))
)
function("-", "interval, interval -> interval")(
    lambda left, right: interval(*map(operator.sub, interval_parts(left), interval_parts(right)))
)
function("to_timestamp", "double precision -> timestamptz")(
    lambda seconds: micros_of(moment(_EPOCH + round(seconds * SECOND)))
)


def _seconds(micros: int) -> str:
    return digits(Decimal(micros).scaleb(-6))


def _time_fields(micros: int) -> dict[str, object]:
    sign, size = -1 if micros < 0 else 1, abs(micros)
    minutes, rest = divmod(size, 60 * SECOND)
    return {"hour": sign * (minutes // 60), "minute": sign * (minutes % 60), "second": _seconds(sign * rest)}


def _extract(name: str, context: Context, unit: str, value: int | str) -> str:
    if isinstance(value, str):
        months, days, micros = interval_parts(value)
        years = int(months / 12)
        epoch = years * DAY * 1461 // 4 + ((months - 12 * years) * 30 + days) * DAY + micros
        fields = _time_fields(micros) | {"year": years, "month": months - 12 * years, "day": days}
        fields["epoch"] = _seconds(epoch)
    elif name == TIME:
        fields = _time_fields(value) | {"epoch": _seconds(value)}
    else:
        value = value * DAY if name == DATE else value
        local = to_local(value, context.surroundings.zone()) if name == TIMESTAMPTZ else value
        day = moment(local)
        fields = {} if name == DATE else _time_fields(local % DAY)
        fields |= {"year": day.year, "quarter": (day.month + 2) // 3, "month": day.month, "day": day.day}
        fields |= {"dow": day.isoweekday() % 7, "isodow": day.isoweekday(), "doy": day.timetuple().tm_yday}
        fields |= {"isoyear": day.isocalendar().year, "week": day.isocalendar().week}
        fields["epoch"] = (value - _EPOCH) // SECOND if name == DATE else _seconds(value - _EPOCH)
    if (field := fields.get(unit.lower().removesuffix("s"))) is None:
        # verbatim: it is SQL.
        raise Unsupported(f"extract({unit} from {name})")
    return str(field)


def _date_part(name: str, context: Context, unit: str, value: int) -> float:
    return float(
        _extract(TIMESTAMP, context, unit, value * DAY) if name == DATE else _extract(name, context, unit, value)
    )


for _name in (DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL):
    function("extract", f"text, {_name} -> numeric", contextual=True)(partial(_extract, _name))
    function("date_part", f"text, {_name} -> double precision", contextual=True)(partial(_date_part, _name))


@function("date_trunc", "text, timestamp -> timestamp")
def _truncated(unit: str, local: int) -> int:
    day, unit = moment(local), unit.lower().removesuffix("s")
    if unit in _LENGTHS:
        return local - local % _LENGTHS[unit]
    if unit == "week":
        return (local // DAY - day.weekday()) * DAY
    if (month := {"year": 1, "quarter": (day.month - 1) // 3 * 3 + 1, "month": day.month}.get(unit)) is None:
        raise Unsupported(f"date_trunc('{unit}', ...)")
    return date(day.year, month, 1).toordinal() * DAY


@function("date_trunc", "text, timestamptz -> timestamptz", contextual=True)
def _truncated_instant(context: Context, unit: str, instant: int) -> int:
    zone = context.surroundings.zone()
    local = to_local(instant, zone)
    start = _truncated(unit, local)
    return (
        to_instant(start, zone) if _LENGTHS.get(unit.lower().removesuffix("s"), DAY) == DAY else instant - local + start
    )


def _zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "GMT"):
        return UTC
    try:
        if re.fullmatch(r"[A-Z]\w+(/[A-Z][\w-]+){1,2}", name, re.ASCII):
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    raise Unsupported(f"AT TIME ZONE '{name}'")


function("timezone", "text, timestamptz -> timestamp")(lambda name, instant: to_local(instant, _zone(name)))
function("timezone", "text, timestamp -> timestamptz")(lambda name, local: to_instant(local, _zone(name)))


@function("make_date", "integer, integer, integer -> date")
def _date(year: int, month: int, day: int) -> int:
    if not 1 <= year <= 9999:
        raise OverflowError
    try:
        return date(year, month, day).toordinal()
    except ValueError:
        raise SqlError("22008", f"date field value out of range: {year}-{month:02}-{day:02}") from None


def _piece(value: datetime, found: re.Match[str]) -> str:
    if found[1] is not None or found[0] == "T":
        return found[1] if found[1] is not None else "T"
    code, half = found[3] or "", f"{(value.hour - 1) % 12 + 1:02}"
    numbers = {"HH24": f"{value.hour:02}", "HH12": half, "HH": half, "MI": f"{value.minute:02}"}
    numbers |= {"YYYY": f"{value.year:04}", "YY": f"{value.year % 100:02}", "MM": f"{value.month:02}"}
    numbers |= {"DD": f"{value.day:02}", "SS": f"{value.second:02}"}
    if code.upper() in numbers and code in (code.upper(), code.lower()):
        return str(int(numbers[code.upper()])) if found[2] else numbers[code.upper()]
    if code in ("MS", "US"):
        return f"{value.microsecond:06}"[: 3 if code == "MS" else 6]
    month, weekday, noon = _MONTHS[value.month - 1], _WEEKDAYS[value.weekday()], "AM" if value.hour < 12 else "PM"
    words = {
        "Month": month.ljust(9),
        "Mon": month[:3],
        "Day": weekday.ljust(9),
        "Dy": weekday[:3],
        "AM": noon,
        "PM": noon,
    }
    for case in (str, str.upper, str.lower):
        if word := next((case(word) for key, word in words.items() if case(key) == code), None):
            return word.rstrip() if found[2] else word
    raise Unsupported(f"to_char(..., '{found.string}')")


@function("to_char", "timestamp, text -> text")
def _formatted(local: int, pattern: str) -> str | None:
    if "TZ" in pattern or "TH" in pattern.replace("MONTH", "").replace("THH", "") or "TM" in pattern:
        raise Unsupported(f"to_char(..., '{pattern}')")
    return _PATTERN.sub(partial(_piece, moment(local)), pattern) or None


@function("to_char", "timestamptz, text -> text", contextual=True)
def _formatted_instant(context: Context, instant: int, pattern: str) -> str | None:
    return _formatted(to_local(instant, context.surroundings.zone()), pattern)

"""Members of dates and timespans that have no function of their own."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta

from cfkernel.library.checks import aliases
from cfkernel.library.registry import builtin
from cfkernel.machine.events import Key
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.reporting import report_change
from cfkernel.values.containers import Array, Reference, Struct, Value, reached_from
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.running import SERVER_ZONE
from cfkernel.values.zones import moment_at, to_zone, within_the_calendar

_PARTS = ("year", "month", "day", "hour", "minute", "second", "millisecond")


def _places(thread: Thread, date: DateTime) -> list[tuple[Reference, Key]]:
    """Where the scopes, or the variables of another thread's body, keep it."""
    request, machine = thread.request, thread.machine
    roots = [*request.scopes.values(), machine.statics, *(each.scope for each in request.threads.values())]
    places: list[tuple[Reference, Key]] = []
    for holder in reached_from([*roots, *(other.frame for other in machine.alive if other is not thread)]):
        if isinstance(holder, Array):
            places += ((holder, index) for index, item in enumerate(holder.items, 1) if item is date)
        elif isinstance(holder, Struct):
            places += ((holder, key) for key, item in holder.data.items() if item is date)
    return places


def _change(thread: Thread, date: DateTime, moment: datetime, member: str) -> None:
    """It counts as a write wherever the date is kept. That is no step, so it could not show a race."""
    is_seen = date.shared and thread.machine.tracking
    places = _places(thread, date) if is_seen else []
    if len(thread.machine.alive) > 1 and any(holder is not thread.scope for holder, _ in places):
        message = Words("refusal.date.shared", name=member)
        raise Refusal(message, hint=say("hint.date.shared"))
    date.moment = moment
    thread.progress()
    if is_seen:
        thread.machine.emit("in-place", thread, thread.site, date)
    for holder, key in places:
        report_change(thread, "write", thread.site, holder, key, date)


def _with_part(wall: datetime, name: str, value: int) -> datetime:
    numbers = dict(zip(_PARTS, (*wall.timetuple()[:6], wall.microsecond // 1000), strict=True)) | {name: value}
    year, month, day, hour, minute, second, millisecond = numbers.values()
    years, month = divmod(month - 1, 12)
    return datetime(year + years, month + 1, 1) + timedelta(day - 1, second, 0, millisecond, minute, hour)


def _register_setter(part: str) -> None:
    member = f"set{part.title()}"

    def setter(thread: Thread, date: DateTime, value: int, timezone: str | None = None) -> DateTime:
        zone = to_zone(timezone)
        with within_the_calendar():
            moment = moment_at(_with_part(date.wall(zone), part, value), zone)
        _change(thread, date, moment, member)
        return date

    setter.__doc__ = f"Changes the {part} of the date itself, and gives the date. Too large a number carries over."
    others = f"{part} {part}s ms" if part == "millisecond" else f"{part} {part}s"
    builtin(member, f"date.{member}", function=False, aliases=aliases(value=others))(setter)


for _part in _PARTS:
    _register_setter(_part)

# For each of Java's getters: what it gives of a date, and how.
_DATE_GETTERS: dict[str, tuple[str, Callable[[datetime], int]]] = {
    "getYear": ("the year less 1900", lambda wall: wall.year - 1900),
    "getMonth": ("the month, from 0 to 11", lambda wall: wall.month - 1),
    "getDate": ("the day of the month", lambda wall: wall.day),
    "getDay": ("the day of the week, Sunday being 0", lambda wall: wall.isoweekday() % 7),
    "getHours": ("the hour", lambda wall: wall.hour),
    "getMinutes": ("the minute", lambda wall: wall.minute),
    "getSeconds": ("the second", lambda wall: wall.second),
}
# For each of a timespan's getters: its unit in milliseconds, and how many of those make the next unit.
_SPAN_GETTERS = {"getDay": (MS_PER_DAY, 2**31), "getHour": (3_600_000, 24), "getMinute": (60_000, 60)}
_SPAN_GETTERS |= {"getSecond": (1000, 60)}


def _register_date_getter(name: str, what: str, read: Callable[[datetime], int]) -> None:
    def getter(date: DateTime) -> float:
        return float(read(date.wall(SERVER_ZONE)))

    getter.__doc__ = f"Gives {what}, in UTC."
    builtin(name, f"date.{name}", function=False)(getter)


def _register_span_getter(name: str, unit: int, most: int) -> None:
    def getter(timespan: Value) -> float:
        if not isinstance(timespan, TimeSpan):
            raise CfmlError(Words("failure.timespan.method", name=name))
        return float(round(abs(timespan) * MS_PER_DAY) // unit % most * (-1 if timespan < 0 else 1))

    getter.__doc__ = f"Gives the {name[3:].lower()}s of a timespan that do not make up a larger unit."
    builtin(name, f"numeric.{name}", reads=Reads.TEXT, function=False)(getter)


for _name, (_what, _read) in _DATE_GETTERS.items():
    _register_date_getter(_name, _what, _read)
for _name, (_unit, _most) in _SPAN_GETTERS.items():
    _register_span_getter(_name, _unit, _most)


@builtin("before", "date.before", function=False)
def before(date: DateTime, other: DateTime) -> bool:
    """Tells whether a date is earlier than another, to the millisecond."""
    return date.moment < other.moment


@builtin("after", "date.after", function=False)
def after(date: DateTime, other: DateTime) -> bool:
    """Tells whether a date is later than another, to the millisecond."""
    return date.moment > other.moment


@builtin("toInstant", "date.toInstant", function=False)
def to_instant(date: DateTime) -> Value:
    """Gives the moment as a java.time.Instant."""
    from cfkernel.library.java.times import Instant

    return Instant.at(date.moment)

"""java.util.Date, and the part of java.time with which schedulers work out their next run."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Self

from cfkernel.library.dispatch import unsupported
from cfkernel.library.java.methods import JavaObject, Statics, java_error, method, table
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.containers import Value
from cfkernel.values.dates import DateTime
from cfkernel.values.zones import find_zone, moment_at, wall_time, within_the_calendar

_EPOCH, _MS = datetime(1970, 1, 1), timedelta(milliseconds=1)
_SECOND, _MINUTE, _HOUR, _DAY = (timedelta(seconds=each) for each in (1, 60, 3600, 86_400))
_LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,3})?)?", re.ASCII)
_UNITS = "Nanos Micros Millis Seconds Minutes Hours HalfDays Days Weeks Months Years Decades Centuries Millennia Eras"


class _Written(JavaObject):
    """A value that never changes, and is all in its text."""

    __slots__ = ()

    package = "java.time"
    text = method("toString")(lambda self, thread: self.as_text())
    same = method("equals", "any")(lambda self, thread, other: type(other) is type(self) and other.data == self.data)

    @classmethod
    def of(cls, text: str) -> Self:
        made = cls()
        made.data["text"] = text
        return made

    def as_text(self) -> str:
        return str(self.data["text"])


def _expected(kind: type[_Written], value: Value) -> Value:
    if not isinstance(value, kind):
        raise unsupported(Words("feature.java.other-value", type=kind.java_name()))
    return value


class Zone(_Written):
    __slots__ = ()

    title = "ZoneId"
    name = method("getId")(lambda self, thread: self.as_text())


def _zone_named(name: str) -> Zone:
    if name != "Z" and find_zone(name) != name:
        if re.search(r"[+-]\d", name):
            raise unsupported(Words("feature.java.offset"))
        raise java_error("java.time.zone.ZoneRulesException", f"Unknown time-zone ID: {name}")
    return Zone.of(name)


def _zone_of(value: Value) -> str:
    name: str = _expected(Zone, value).as_text()
    return "UTC" if name == "Z" else name


class Zones(Statics):
    __slots__ = ()

    package, title = "java.time", "ZoneId"
    makers = table(of=(_zone_named, "string"), systemDefault=(lambda: Zone.of("UTC"), ""))


class Offsets(Statics):
    __slots__ = ()

    package, title = "java.time", "ZoneOffset"

    def get(self, key: str) -> Value:
        return Zone.of("Z") if key.upper() == "UTC" else super().get(key)


def _shift(name: str, length: timedelta) -> Callable[..., Value]:
    def shifted(self: _Timed, thread: Thread, count: int) -> _Timed:
        with within_the_calendar():
            return self.at(self.time + count * length)

    return method(name, "long")(shifted)


def _part(name: str, field: str) -> Callable[..., Value]:
    return method(name)(lambda self, thread: getattr(self.time, field))


def _with(name: str, field: str) -> Callable[..., Value]:
    def changed(self: _Timed, thread: Thread, number: int) -> _Timed:
        try:
            return self.at(self.time.replace(**{field: number}))  # type: ignore[arg-type]
        except ValueError:
            raise java_error("java.time.DateTimeException", f"Invalid value for {name[4:]}: {number}") from None

    return method(name, "int")(changed)


class _Timed(_Written):
    __slots__ = ()

    plus_seconds, minus_seconds = _shift("plusSeconds", _SECOND), _shift("minusSeconds", -_SECOND)
    before = method("isBefore", "any")(lambda self, thread, other: self.time < _expected(type(self), other).time)
    after = method("isAfter", "any")(lambda self, thread, other: self.time > _expected(type(self), other).time)

    @classmethod
    def at(cls, time: datetime) -> Self:
        return cls.of(time.isoformat(timespec="milliseconds" if time.microsecond else "seconds"))

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.data["text"])


class LocalTime(_Timed):
    __slots__ = ()

    title = "LocalDateTime"
    plus_minutes, minus_minutes = _shift("plusMinutes", _MINUTE), _shift("minusMinutes", -_MINUTE)
    plus_hours, minus_hours = _shift("plusHours", _HOUR), _shift("minusHours", -_HOUR)
    plus_days, minus_days = _shift("plusDays", _DAY), _shift("minusDays", -_DAY)
    year, month, day = _part("getYear", "year"), _part("getMonthValue", "month"), _part("getDayOfMonth", "day")
    hour, minute, second = _part("getHour", "hour"), _part("getMinute", "minute"), _part("getSecond", "second")

    with_day, with_hour = _with("withDayOfMonth", "day"), _with("withHour", "hour")
    with_minute, with_second = _with("withMinute", "minute"), _with("withSecond", "second")

    def as_text(self) -> str:
        return super().as_text().removesuffix(":00")

    @method("compareTo", "LocalDateTime")
    def compare(self, thread: Thread, other: LocalTime) -> int:
        """Java gives the difference in the first part of the date that differs."""
        ours, theirs = self.time, other.time
        by_date = ours.year - theirs.year or ours.month - theirs.month or ours.day - theirs.day
        return by_date or (ours > theirs) - (ours < theirs)

    @method("atZone", "any")
    def at_zone(self, thread: Thread, zone: Value) -> ZonedTime:
        return Instant.at(moment_at(self.time, _zone_of(zone))).at_zone(thread, zone)


class Instant(_Timed):
    __slots__ = ()

    title = "Instant"
    plus_millis, minus_millis = _shift("plusMillis", _MS), _shift("minusMillis", -_MS)
    millis = method("toEpochMilli")(lambda self, thread: (self.time - _EPOCH) // _MS)
    seconds = method("getEpochSecond")(lambda self, thread: (self.time - _EPOCH) // _SECOND)

    def as_text(self) -> str:
        return f"{super().as_text()}Z"

    @method("atZone", "any")
    def at_zone(self, thread: Thread, zone: Value) -> ZonedTime:
        made = ZonedTime()
        made.data.update(instant=self, local=LocalTime.at(wall_time(self.time, _zone_of(zone))))
        return made


class ZonedTime(JavaObject):
    __slots__ = ()

    package, title = "java.time", "ZonedDateTime"
    local = method("toLocalDateTime")(lambda self, thread: self.data["local"])
    instant = method("toInstant")(lambda self, thread: self.data["instant"])


def _moment_of(ms: int) -> datetime:
    with within_the_calendar():
        return _EPOCH + ms * _MS


class Instants(Statics):
    __slots__ = ()

    package, title = "java.time", "Instant"
    now = method("now")(lambda self, thread: Instant.at(thread.now()))
    makers = table(ofEpochMilli=(lambda ms: Instant.at(_moment_of(ms)), "long"))


class LocalTimes(Statics):
    __slots__ = ()

    package, title = "java.time", "LocalDateTime"

    @method("now", "", "any")
    def now(self, thread: Thread, *zone: Value) -> LocalTime:
        return LocalTime.at(wall_time(thread.now(), _zone_of(zone[0]) if zone else "UTC"))

    @method("parse", "string")
    def parse(self, thread: Thread, text: str) -> LocalTime:
        with suppress(ValueError):
            if _LOCAL_TIME.fullmatch(text):
                return LocalTime.at(datetime.fromisoformat(text))
        raise java_error("java.time.format.DateTimeParseException", f"Text '{text}' could not be parsed")


class Duration(JavaObject):
    """To the millisecond."""

    __slots__ = ()

    package, title = "java.time", "Duration"
    millis = method("toMillis")(lambda self, thread: int(self.data["ms"]))
    seconds = method("getSeconds toSeconds")(lambda self, thread: int(self.data["ms"] // 1000))
    minutes = method("toMinutes")(lambda self, thread: int(self.data["ms"] // 1000 / 60))
    hours = method("toHours")(lambda self, thread: int(self.data["ms"] // 1000 / 3600))
    days = method("toDays")(lambda self, thread: int(self.data["ms"] // 1000 / 86_400))
    # Java lets an instance call the static methods too.
    makers = table(
        between=(
            lambda first, last: _lasting(_expected(type(first), last).time - first.time),
            "LocalDateTime any",
            "Instant any",
        ),
        of=(lambda count, unit: _lasting(_length_of(unit), count), "long ChronoUnit"),
        ofMillis=(lambda count: _lasting(_MS, count), "long"),
        ofSeconds=(lambda count: _lasting(_SECOND, count), "long"),
        ofMinutes=(lambda count: _lasting(_MINUTE, count), "long"),
        ofHours=(lambda count: _lasting(_HOUR, count), "long"),
        ofDays=(lambda count: _lasting(_DAY, count), "long"),
    )


def _length_of(unit: Unit) -> timedelta:
    lengths = {"Millis": _MS, "Seconds": _SECOND, "Minutes": _MINUTE, "Hours": _HOUR, "Days": _DAY}
    if unit.as_text() not in lengths:
        raise unsupported(Words("feature.java.duration", unit=unit.as_text()))
    return lengths[unit.as_text()]


def _lasting(length: timedelta, count: int = 1) -> Duration:
    made = Duration()
    made.data["ms"] = float(length // _MS * count)
    return made


class Durations(Statics):
    __slots__ = ()

    package, title = "java.time", "Duration"
    makers = Duration.makers

    def get(self, key: str) -> Value:
        return _lasting(_MS, 0) if key.upper() == "ZERO" else super().get(key)


class Unit(_Written):
    __slots__ = ()

    package, title = "java.time.temporal", "ChronoUnit"


class Units(Statics):
    __slots__ = ()

    package, title = "java.time.temporal", "ChronoUnit"

    def get(self, key: str) -> Value:
        named = (each for each in (*_UNITS.split(), "Forever") if each.upper() == key.upper().replace("_", ""))
        return Unit.of(name) if (name := next(named, None)) else super().get(key)


class Fields(Statics):
    """Libraries load it as they start. Each of its fields is refused."""

    __slots__ = ()

    package, title = "java.time.temporal", "ChronoField"


class Dates(Statics):
    __slots__ = ()

    package, title = "java.util", "Date"

    @method("init", "", "long")
    def init(self, thread: Thread, *ms: int) -> DateTime:
        return DateTime(_moment_of(ms[0]) if ms else thread.now())


OFFERED = (Zones, Offsets, Instants, LocalTimes, Durations, Units, Fields, Dates)

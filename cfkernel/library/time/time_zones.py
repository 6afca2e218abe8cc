"""A thread's time zone, and dates in other zones. The server's own zone is UTC."""

from __future__ import annotations

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.library.text._regions import chosen_locale
from cfkernel.library.time.dates import epoch_milliseconds, to_real_date
from cfkernel.machine.threads import Thread
from cfkernel.values.containers import Struct, Value
from cfkernel.values.dates import MS_PER_DAY, DateTime
from cfkernel.values.effects import Reads
from cfkernel.values.functions import Steps
from cfkernel.values.key_order import LINKED
from cfkernel.values.running import SERVER_ZONE
from cfkernel.values.zones import (
    ZoneId,
    current_zone,
    offset_at,
    summer_shift,
    to_zone,
    within_the_calendar,
)


@builtin("getTimeZone")
def get_time_zone(thread: Thread) -> str:
    """Gives the id of this thread's time zone."""
    return ZoneId(thread.zone)


@builtin("setTimeZone")
def set_time_zone(thread: Thread, timezone: str) -> str:
    """Sets the time zone of this thread and of those that it starts afterwards, and gives the former one."""
    former, thread.zone = thread.zone, to_zone(timezone)
    if thread.role == "page":
        thread.request.zone = thread.zone
    if thread.zone != former:
        thread.progress()
    return ZoneId(former)


@builtin("clearTimeZone", prints_null=True)
def clear_time_zone(thread: Thread) -> None:
    """Puts this thread back in the server's time zone, UTC."""
    set_time_zone(thread, SERVER_ZONE)


@builtin("getTimeZoneInfo", "timezone.info")
def get_time_zone_info(thread: Thread, timezone: str | None = None, locale: str | None = None) -> Steps:
    """Gives a struct of a time zone's names and its present offset. The keys that start with utc count westwards."""
    zone = to_zone(timezone)
    reader = yield from chosen_locale(thread, locale)
    names, now = reader.zone_names(zone), thread.now()
    offset, shift = int(offset_at(now, zone).total_seconds()), summer_shift(now, zone).total_seconds()
    hours = int(-offset / 3600)
    facts = {
        "isDSTon": shift > 0,
        "shortName": names.short,
        "DSTOffset": shift,
        "shortNameDST": names.short_summer,
        "id": zone,
        "name": names.long,
        "nameDST": names.long_summer,
        "utcHourOffset": float(hours),
        "offset": float(offset),
        "utcTotalOffset": float(-offset),
        "utcMinuteOffset": float(-offset // 60 - hours * 60),
        "timezone": zone,
    }
    return Struct(facts.items(), LINKED)


@builtin("getID", "timezone.getID", function=False)
def get_id(timezone: str) -> str:
    """Gives a time zone's id."""
    return str(timezone)


@builtin("dateConvert", aliases=aliases(conversionType="conversion_type"))
def date_convert(conversion_type: str, date: DateTime) -> DateTime:
    """Moves a date by the offset of this thread's time zone: "local2utc" or "utc2local"."""
    direction = {"local2utc": -1, "utc2local": 1}.get(conversion_type.lower())
    if direction is None:
        reason = f"invalid conversion-type [{conversion_type.lower()}] for function dateConvert"
        raise invalid_argument("DateConvert", 1, "conversionType", reason)
    with within_the_calendar():
        return DateTime(date.moment + direction * offset_at(date.moment, current_zone()))


@builtin("nowServer")
def now_server(thread: Thread) -> DateTime:
    """Gives the date and time that the server's own clock shows, whatever this thread's time zone."""
    return date_convert("local2utc", DateTime(thread.now()))


def beats(date: DateTime) -> float:
    since_midnight = (epoch_milliseconds(date) + MS_PER_DAY // 24) % MS_PER_DAY
    return int(since_midnight / MS_PER_DAY * 1000 * 1000) / 1000


@builtin("beat", reads=Reads.TEXT)
def beat(thread: Thread, time: Value = None) -> float:
    """Gives a time, or the present, in Swatch beats: thousandths of a day that starts an hour before UTC's."""
    return beats(DateTime(thread.now()) if time is None else to_real_date(time))

"""Time zones, each known by its Java id. A moment is a naive `datetime` in UTC; a wall time is one in some zone."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from cfkernel.messages import Words, say
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.running import SERVER_ZONE, VIEWER

# Java's ids of three letters, which the zone database lacks.
_JAVA_IDS = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}
_NICKNAMES = {
    **dict.fromkeys(("", "jvm", "default"), SERVER_ZONE),
    **{
        f"{coast[0].lower()}{ending}": f"US/{coast}"
        for coast in ("Eastern", "Central", "Mountain", "Pacific")
        for ending in ("t", "st", "dt")
    },
    "cest": "CET",
    "acdt": "ACT",
    "aest": "Australia/Queensland",
}
# Where many zones share a name, such as "Central European Summer Time", it means one of these.
_BEST_KNOWN = (
    *("UTC", "GMT", "Europe/London", "Europe/Paris", "Europe/Athens", "Asia/Kolkata", "Australia/Sydney"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
)


class ZoneId(str):
    """Text that has a time zone's members too, as what `getTimeZone` gives does."""

    __slots__ = ()


def current_zone() -> str:
    viewer = VIEWER.get()
    return SERVER_ZONE if viewer is None else viewer.zone


def current_year(zone: str) -> int:
    """Outside a run there is no present, so any leap year will do."""
    viewer = VIEWER.get()
    return 2000 if viewer is None else wall_time(viewer.now(), zone).year


class ZoneNames(NamedTuple):
    short: str
    short_summer: str
    long: str
    long_summer: str


@cache
def english_names() -> dict[str, ZoneNames]:
    """By id, the best known zones first."""
    groups = json.loads(files(__package__).joinpath("zones.json").read_text(encoding="utf-8"))
    found = {zone: ZoneNames(*names.split("|")) for names, zones in groups.items() for zone in zones.split()}
    return {zone: found[zone] for zone in (*_BEST_KNOWN, *found) if not zone.startswith("SystemV")}


@cache
def zones_by_name() -> dict[str, str]:
    """By names such as "EDT" and "Japan Standard Time"."""
    return {name: zone for zone, names in reversed(english_names().items()) for name in names if "GMT" not in name}


@cache
def _spellings() -> dict[str, str]:
    named = {name.lower().replace(" ", ""): zone for name, zone in zones_by_name().items()}
    return named | {zone.lower(): zone for zone in english_names()} | _NICKNAMES


def find_zone(text: str) -> str | None:
    key = text.strip().lower().replace(" ", "")
    # Lucee takes GMT+5 for Etc/GMT+5, which is five hours behind.
    if hours := re.fullmatch(r"(?:etc/)?(?:gmt|utc)([+-]?)0?(\d\d?)(?::?00)?", key):
        return _spellings().get(key) or _spellings().get(f"etc/gmt{hours[1] or '+'}{hours[2]}")
    return _spellings().get(key)


def to_zone(text: str | None) -> str:
    """The zone that an argument names, or else the running thread's."""
    if text is None:
        return current_zone()
    if (zone := find_zone(text)) is not None:
        return zone
    if text.lower().endswith("standard time") or text.lower().startswith("systemv"):
        raise Refusal(Words("refusal.zone", name=text), hint=say("hint.date.zone"))
    raise CfmlError(f"Can't cast value [{text}] to a TimeZone", hint=say("hint.date.zone"))


@cache
def zone_rules(zone: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    return ZoneInfo(_JAVA_IDS.get(zone, zone))


@contextmanager
def within_the_calendar() -> Iterator[None]:
    try:
        yield
    except (OverflowError, ValueError):
        raise Refusal(Words("refusal.years"), "limit") from None


def _offset(moment: datetime, zone: str) -> timedelta:
    return moment.replace(tzinfo=UTC).astimezone(zone_rules(zone)).utcoffset() or timedelta()


def _standard_offset(year: int, zone: str) -> timedelta:
    return min(_offset(datetime(year, month, 15), zone) for month in (1, 7))


def named_offset(name: str, zone: str) -> timedelta:
    """The offset that one of a zone's names stands for, whatever the season."""
    names = english_names()[zone]
    summer = name in (names.short_summer, names.long_summer) and name != names.short
    return _standard_offset(2037, zone) + timedelta(hours=summer)


def offset_at(moment: datetime, zone: str) -> timedelta:
    """Before 1900 Java uses a zone's latest standard time, where the zone database has the town's own mean time."""
    if zone == SERVER_ZONE:
        return timedelta()
    with within_the_calendar():
        return _standard_offset(2037, zone) if moment.year < 1900 else _offset(moment, zone)


def summer_shift(moment: datetime, zone: str) -> timedelta:
    """How far the clocks are put forward."""
    if zone == SERVER_ZONE or not 1900 <= moment.year < 9999:
        return timedelta()
    # The database may have Ireland's clocks put back in winter instead.
    shifts = (zone_rules(zone).dst(at) for at in (moment, datetime(moment.year, 1, 15), datetime(moment.year, 7, 15)))
    return max(offset_at(moment, zone) - _standard_offset(moment.year, zone), timedelta()) * any(shifts)


def wall_time(moment: datetime, zone: str) -> datetime:
    if zone == SERVER_ZONE:
        return moment
    with within_the_calendar():
        return moment + offset_at(moment, zone)


def moment_at(wall: datetime, zone: str) -> datetime:
    """A time that the clocks skip or show twice counts as standard time."""
    if zone == SERVER_ZONE:
        return wall
    with within_the_calendar():
        if wall.year < 1900:
            return wall - offset_at(wall, zone)
        return wall - min(zone_rules(zone).utcoffset(wall.replace(fold=fold)) or timedelta() for fold in (0, 1))


def offset_text(offset: timedelta, separator: str = "") -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    return f"{'-' if offset < timedelta() else '+'}{hours:02}{separator}{minutes:02}"

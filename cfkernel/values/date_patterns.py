"""Java's date patterns, such as "EEE, d MMM yyyy HH:mm": their parts, and writing a date to one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from cfkernel.values.locales import Locale
from cfkernel.values.running import SERVER_ZONE
from cfkernel.values.zones import offset_at, offset_text, summer_shift, wall_time

_PART = re.compile(r"([a-zA-Z])\1*|'((?:[^']|'')*+)'?|[^a-zA-Z']+")
# Lucee turns these into blanks, line breaks too, chiefly to be rid of the no-break spaces in Java's patterns.
_ODD_SPACES = re.compile(r"[^\S \x1c-\x1f]|[\u180e\u200b\ufeff]")


class Field(NamedTuple):
    letter: str
    width: int


Part = Field | str


def plain_spaces(text: str) -> str:
    return _ODD_SPACES.sub(" ", text)


def parts_of(pattern: str) -> Iterator[Part]:
    for found in _PART.finditer(pattern):
        if found[1]:
            yield Field(found[1], len(found[0]))
        else:
            yield found[0] if found[2] is None else found[2].replace("''", "'") or "'"


def zone_name(moment: datetime, zone: str, locale: Locale, long: bool) -> str:
    return locale.zone_names(zone)[2 * long + bool(summer_shift(moment, zone))]


def write(parts: Iterable[Part], moment: datetime, zone: str, locale: Locale) -> Iterator[str]:
    wall = wall_time(moment, zone)
    for part in parts:
        if isinstance(part, str):
            yield part
        elif part.letter in "zZxX":
            yield _zone_field(part, moment, zone, locale)
        else:
            yield _word(part, wall, locale) or str(_number(part, wall, locale)).zfill(part.width)


def _zone_field(field: Field, moment: datetime, zone: str, locale: Locale) -> str:
    letter, width = field
    if letter == "z":
        return zone_name(moment, zone, locale, width > 3)
    offset = offset_at(moment, zone)
    if letter == "X" and (zone == SERVER_ZONE or not offset):
        return "Z"
    text = offset_text(offset, ":" if letter != "Z" and width in (3, 5) else "")
    return text.removesuffix("00") if letter != "Z" and width == 1 else text


def _word(field: Field, wall: datetime, locale: Locale) -> str | None:
    letter, width = field
    if letter in "Ec":
        return (locale.weekdays if width > 3 else locale.short_weekdays)[wall.isoweekday() % 7]
    if letter == "M" and width > 2:
        return (locale.months if width > 3 else locale.short_months)[wall.month - 1]
    if letter == "a":
        return locale.halves[wall.hour >= 12]
    if letter == "S":
        return f"{wall.microsecond // 1000:03}".ljust(width, "0")[:width]
    return locale.eras[width > 3] if letter == "G" else None


def _number(field: Field, wall: datetime, locale: Locale) -> int:
    if field.letter == "w":
        return locale.week_of_year(wall)
    if field.letter == "W":
        return locale.week_in(wall, wall.day)
    if field.letter == "D":
        return wall.timetuple().tm_yday
    return {
        "y": wall.year % 100 if field.width == 2 else wall.year,
        "M": wall.month,
        "d": wall.day,
        "F": (wall.day + 6) // 7,
        "H": wall.hour,
        "k": wall.hour or 24,
        "h": wall.hour % 12 or 12,
        "K": wall.hour % 12,
        "m": wall.minute,
        "s": wall.second,
    }[field.letter]

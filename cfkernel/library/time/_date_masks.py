"""CFML's three kinds of date mask, each put in the terms of a Java pattern. A letter means different things in each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from cfkernel.library.checks import check_mask, joined
from cfkernel.library.time.dates import epoch_milliseconds
from cfkernel.library.time.time_zones import beats
from cfkernel.values.casts import to_string
from cfkernel.values.date_patterns import Field, Part, parts_of, plain_spaces, write
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError
from cfkernel.values.locales import STYLES, Locale, american
from cfkernel.values.running import SERVER_ZONE
from cfkernel.values.zones import offset_at, offset_text

ISO_PATTERNS = {
    **dict.fromkeys(("iso", "iso8601"), "yyyy-MM-dd'T'HH:mm:ssXXX"),
    **dict.fromkeys(("isoms", "isomillis", "javascript"), "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"),
}
_DATE_FIELD = re.compile(r"[dD]{1,4}|[mM]{1,4}|[yY]{1,4}|[gG]+|[wW]{1,2}|z+|Z+|X+")
_TIME_FIELD = re.compile(r"hh?|HH?|[mMnN]{1,2}|[sS]{1,2}|[lL]{1,3}|[tT]{1,2}|z+|Z+|X+")
_DATE_TIME_PART = re.compile(r"''|'(?:[^']|'')*+'?|[mM]+|[nN]+|[sS]+|[lL]+|[yY]+|[gG]+|[tT]{1,2}|([a-zA-Z])\1*|.", re.S)
# In `dateTimeFormat`: the Java letter that each letter stands for, and the longest run of it that counts.
_JAVA_LETTERS = {
    letter: (java, widest)
    for letters, java, widest in (
        *(("yY", "y", 10), ("mM", "M", 4), ("nN", "m", 2), ("sS", "s", 2), ("lL", "S", 9), ("gG", "G", 4)),
        *((letter, letter, 1) for letter in "FWa"),
        *((letter, letter, 2) for letter in "HKhkwdD"),
        *(("Z", "Z", 3), ("x", "x", 3), ("E", "E", 4), ("z", "z", 4), ("X", "X", 5)),
    )
    for letter in letters
}


def _written(parts: Iterable[Part], date: DateTime, zone: str, locale: Locale) -> str:
    return joined(write(parts, date.moment, zone, locale))


def _styled(patterns: list[str], style: str, date: DateTime, zone: str, locale: Locale) -> str:
    pieces = write(parts_of(patterns[STYLES.index(style.lower())]), date.moment, zone, locale)
    return "".join(locale.own_digits(piece) if piece.isdigit() else piece for piece in pieces)


def _zone_text(run: str, date: DateTime, zone: str) -> str:
    if run[0] == "z":
        return _written([Field("z", len(run))], date, zone, american())
    if run[0] == "X" and zone == SERVER_ZONE:
        return "Z"
    text = offset_text(offset_at(date.moment, zone), ":" if run.startswith("XXX") else "")
    return text[:3] if run == "X" else text


def date_text(date: DateTime, mask: str, zone: str, locale: Locale) -> str:
    def expand(found: re.Match[str]) -> str:
        run = found[0]
        letter, width = run[0].lower(), len(run)
        if letter in "zx":
            return _zone_text(run, date, zone)
        if letter == "g":
            return "AD"
        if letter == "w":
            return _written([Field("w" if "w" in run else "W", width)], date, zone, locale)
        java = {"d": "E" if width > 2 else "d", "m": "M", "y": "y"}[letter]
        text = _written([Field(java, 1 if letter == "y" and width != 2 else width)], date, zone, locale)
        return text.removesuffix(".") if width == 3 else text

    check_mask(mask)
    if mask.lower() in STYLES:
        return _styled(locale.dates, mask, date, zone, locale)
    return _DATE_FIELD.sub(expand, "yyyy-mm-dd" if mask.lower() in ("iso", "iso8601") else mask)


def time_text(date: DateTime, mask: str, zone: str, locale: Locale) -> str:
    def expand(found: re.Match[str]) -> str:
        run = found[0]
        letter, wall = run[0], date.wall(zone)
        if letter in "zZX":
            return _zone_text(run, date, zone)
        if letter in "tT":
            return ("AM" if wall.hour < 12 else "PM")[: len(run)]
        numbers = {"h": wall.hour % 12 or 12, "s": wall.second, "l": wall.microsecond // 1000}
        return str(wall.hour if letter == "H" else numbers.get(letter.lower(), wall.minute)).zfill(len(run))

    check_mask(mask)
    if mask.lower() in STYLES:
        return plain_spaces(_styled(locale.times, mask, date, zone, locale))
    return to_string(beats(date)) if mask.lower() == "beat" else plain_spaces(_TIME_FIELD.sub(expand, mask))


def date_time_parts(mask: str) -> Iterator[Part]:
    """A lone `t`, the first letter of AM or PM, has no Java letter and stays as `Field("t", 1)`."""
    check_mask(mask)
    if mask.lower() in ISO_PATTERNS:
        yield from parts_of(ISO_PATTERNS[mask.lower()])
        return
    for found in _DATE_TIME_PART.finditer(mask):
        run = found[0]
        letter, width = run[0], len(run)
        if letter == "'" and run.count("'") % 2:
            raise CfmlError(f"Pattern ends with an incomplete string literal: {mask}", ILLEGAL_ARGUMENT)
        if letter in "{}#":
            raise CfmlError(f"Pattern includes reserved character: '{letter}'", ILLEGAL_ARGUMENT)
        if letter == "'":
            yield from parts_of(run)
        elif letter in "tT":
            yield Field("t" if width == 1 else "a", 1)
        elif letter in "dD" and width > 2:
            yield Field("E", min(width, 4))
        elif letter in _JAVA_LETTERS:
            java, widest = _JAVA_LETTERS[letter]
            yield Field(java, 4 if run in "yY" else min(width, widest))
        elif letter not in "[]":
            yield run


def date_time_text(date: DateTime, mask: str, zone: str, locale: Locale) -> str:
    if mask.lower() in ("epoch", "epochms"):
        return str(int(epoch_milliseconds(date) / (1000 if mask.lower() == "epoch" else 1)))
    if mask.lower() in STYLES:
        style = STYLES.index(mask.lower())
        return _written(parts_of(re.sub(r"[\[\]]", "", locale.date_and_time(style, style))), date, zone, locale)
    half = locale.halves[date.wall(zone).hour >= 12]
    initial = half[0] if len(half) == 2 else half
    return _written((initial if part == Field("t", 1) else part for part in date_time_parts(mask)), date, zone, locale)

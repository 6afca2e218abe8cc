"""Reading a date by a Java pattern. Lucee tries each pattern in two ways: exactly, and then loosely.

The exact way minds case and the number of digits, as `DateTimeFormatter` does. The loose way is `SimpleDateFormat`'s.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

from cfkernel.values.date_patterns import Field, Part
from cfkernel.values.locales import Locale
from cfkernel.values.zones import current_year, english_names, moment_at, named_offset, zones_by_name

DAY_ZERO = datetime(1899, 12, 30)
_DIGITS = re.compile(r"[0-9]{1,9}")
_OFFSET = re.compile(r"(GMT|UTC|UT)?(?:([+-])([0-9]{1,2})(:?)([0-9]{2})?)?")
_ZONE_ID = re.compile(r"[A-Za-z]+(?:/[\w+-]+)+")
_RANGES = {"M": (1, 12), "H": (0, 23), "k": (1, 24), "h": (1, 12), "K": (0, 11), "m": (0, 59), "s": (0, 59)}


@dataclass
class Reading:
    """The numbers found so far, by their letters. `zone` is an id, or an offset from UTC."""

    text: str
    locale: Locale
    zone: str | timedelta
    exact: bool
    at: int = 0
    found: dict[str, int] = field(default_factory=dict)

    def follow(self, parts: Sequence[Part]) -> bool:
        for index, part in enumerate(parts):
            if isinstance(part, str):
                if not self.text.startswith(part, self.at):
                    return False
                self.at += len(part)
                continue
            while not self.exact and self.text[self.at : self.at + 1] == " ":
                self.at += 1
            if not self._field(part, parts[index + 1] if index + 1 < len(parts) else ""):
                return False
        return True

    def _field(self, part: Field, following: Part) -> bool:
        letter, width = part
        if letter in "zZXx":
            return self._offset(part) or (self._zone_name(width) if letter in ("z" if self.exact else "zZ") else False)
        if _is_number(part):
            return self._number(part, _is_number(following))
        locale = self.locale
        choices = {
            "M": (locale.short_months, locale.months),
            "a": (locale.halves, locale.halves),
            "G": (locale.eras[:1], locale.eras[1:]),
        }.get(letter, (locale.short_weekdays, locale.weekdays))
        words = choices[width > 3] if self.exact else (*choices[0], *choices[1])
        index = self._longest(words)
        if index is not None:
            self.found[letter] = index % len(choices[0]) + (letter == "M")
        return index is not None

    def _longest(self, words: Sequence[str]) -> int | None:
        fold = str if self.exact else str.lower
        rest = fold(self.text[self.at :])
        fits = [(len(word), index) for index, word in enumerate(words) if rest.startswith(fold(word))]
        if not fits:
            return None
        length, index = max(fits)
        self.at += length
        return index

    def _number(self, part: Field, abuts: bool) -> bool:
        letter, width = part
        fixed = (self.exact and (width == 2 or letter == "S")) or (abuts and (width > 1 or not self.exact))
        digits = _DIGITS.match(self.text, self.at, self.at + width if fixed else len(self.text))
        if digits is None or (self.exact and (len(digits[0]) < width or len(digits[0]) > width > 1)):
            return False
        self.at, number = digits.end(), int(digits[0])
        if letter == "S" and self.exact:
            number = int(digits[0].ljust(3, "0")[:3])
        elif letter == "y" and self.exact and width == 2:
            number += 2000
        elif letter == "y" and not self.exact and width <= 2 and len(digits[0]) == 2:
            earliest = current_year("UTC") - 80
            number = earliest + (number - earliest) % 100
        if self.exact and self.found.get(letter, number) != number:
            return False
        self.found[letter] = number
        return True

    def _offset(self, part: Field) -> bool:
        letter, width = part
        if letter in "Xz" and self.text[self.at : self.at + 1] == "Z" and (letter == "X" or self.exact):
            self.at, self.zone = self.at + 1, timedelta()
            return True
        hours_only = part == Field("X", 1) and not self.exact
        found = _OFFSET.match(self.text, self.at, self.at + 3 if hours_only else len(self.text))
        assert found is not None
        prefix, sign, hours, colon, minutes = found.groups()
        if letter in "Xx":
            fits = not prefix and sign and bool(colon) == (width in (3, 5)) and (minutes or width == 1)
        elif self.exact:
            fits = (not prefix and minutes and not colon) if letter == "Z" else (minutes and colon) if sign else prefix
        else:
            fits = (minutes and bool(colon) == bool(prefix)) if sign else prefix
        if not fits or int(hours or 0) > 18 or int(minutes or 0) > 59:
            return False
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        self.at, self.zone = found.end(), -offset if sign == "-" else offset
        return True

    def _zone_name(self, width: int) -> bool:
        named = _ZONE_ID.match(self.text, self.at)
        if self.exact and named and named[0] in english_names():
            self.at, zone = named.end(), named[0]
        else:
            names = _zone_names(self.locale, width > 3 if self.exact else None)
            words = list(names)
            if (index := self._longest(words)) is None:
                return False
            zone = names[words[index]]
            if not self.exact and words[index] in english_names()[zone]:
                self.zone = named_offset(words[index], zone)
        if not isinstance(self.zone, timedelta):
            self.zone = zone
        return True

    def _hour(self) -> int:
        found = self.found
        if "H" in found or ("k" in found and not self.exact):
            return found["H"] if "H" in found else found["k"] % 24
        if self.exact and "a" not in found:
            return 0
        hour = found.get("h", found.get("K", 0))
        return (0 if hour == 12 else hour) + 12 * found.get("a", 0)

    def _moment(self, day: datetime) -> datetime:
        seconds, milliseconds, minutes = (self.found.get(letter, 0) for letter in "sSm")
        wall = day + timedelta(0, seconds, 0, milliseconds, minutes, self._hour())
        return wall - self.zone if isinstance(self.zone, timedelta) else moment_at(wall, self.zone)

    def checked_moment(self) -> datetime | None:
        """None unless all the text was read, and names a real day and time."""
        found = self.found
        in_range = all(least <= found.get(letter, least) <= most for letter, (least, most) in _RANGES.items())
        if self.at < len(self.text) or not in_range:
            return None
        if not found.keys() & {"y", "M", "d"}:
            return self._moment(DAY_ZERO)
        year, month, day = (found.get(letter, 0) for letter in "yMd")
        year += 2000 if year < 40 else 1900 if year < 100 else 0
        if not (year <= 9999 and month and 1 <= day <= calendar.monthrange(year, month)[1]):
            return None
        weekday = datetime(year, month, day).isoweekday() % 7
        if not self.exact and (found.get("E", weekday) != weekday or found["y"] == 0):
            return None
        return self._moment(datetime(year, month, day))

    def rolled_moment(self) -> datetime:
        """What is missing comes from 1 January 1970, and what is too large carries over."""
        found = self.found
        year, month = divmod(found.get("y", 1970) * 12 + found.get("M", 1) - 1, 12)
        return self._moment(datetime(year, month + 1, 1) + timedelta(days=found.get("d", found.get("D", 1)) - 1))


def _is_number(part: Part) -> bool:
    if isinstance(part, str):
        return False
    return part.width < 3 if part.letter == "M" else part.letter not in "EcaGzZXx"


@cache
def _zone_names(locale: Locale, long: bool | None) -> dict[str, str]:
    own = {name: zone for zone, names in locale.zones.items() for name in names if "GMT" not in name}
    return {name: zone for name, zone in (zones_by_name() | own).items() if long in (None, len(name) > 5)}

"""The methods of Java's String, which CFML code calls on its own strings. Positions start at 0, and case matters."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import islice

from cfkernel.library.checks import joined
from cfkernel.library.language._java import java_method
from cfkernel.library.text._patterns import Match, java_pattern, matches, matches_whole
from cfkernel.library.text.lists import split as characters
from cfkernel.library.text.strings import repeat_string
from cfkernel.values.casts import is_number, to_int, to_string
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ILLEGAL_ARGUMENT, OUT_OF_BOUNDS, OUT_OF_STRING_BOUNDS, CfmlError
from cfkernel.values.integers import wrapped
from cfkernel.values.key_order import string_hash
from cfkernel.values.text import SPACES, fused, units

_REPLACEMENT_PART = re.compile(r"\$(?:([0-9]{1,2})|\{(\w+)\})|\\(.)|([^$\\]+|.)", re.DOTALL)


@java_method("string.startsWith")
def starts_with(string: str, prefix: str, offset: int = 0) -> bool:
    """Tells whether a string starts with `prefix`."""
    return offset >= 0 and units(string).startswith(units(prefix), offset)


@java_method("string.endsWith")
def ends_with(string: str, suffix: str) -> bool:
    """Tells whether a string ends with `suffix`."""
    return units(string).endswith(units(suffix))


@java_method("string.contains")
def contains(string: str, substring: str) -> bool:
    """Tells whether a string has `substring` in it; case matters."""
    return units(substring) in units(string)


@java_method("string.isEmpty")
def is_empty(string: str) -> bool:
    """Tells whether a string has no characters."""
    return not string


@java_method("string.isBlank")
def is_blank(string: str) -> bool:
    """Tells whether a string has nothing but white space."""
    return not string.strip(SPACES)


@java_method("string.strip")
def strip(string: str) -> str:
    """Removes Unicode's white space from both ends."""
    return string.strip(SPACES)


@java_method("string.stripLeading")
def strip_leading(string: str) -> str:
    """Removes Unicode's white space from the start."""
    return string.lstrip(SPACES)


@java_method("string.stripTrailing")
def strip_trailing(string: str) -> str:
    """Removes Unicode's white space from the end."""
    return string.rstrip(SPACES)


@java_method("string.repeat")
def repeat(string: str, count: int) -> str:
    """Joins `count` copies of a string."""
    if count < 0:
        raise CfmlError(f"count is negative: {count}", ILLEGAL_ARGUMENT)
    return repeat_string(string, count)


def _sought(value: Value) -> str:
    """A number is the code of a character, and not its digits."""
    if not is_number(value):
        return units(to_string(value))
    return units(chr(code)) if 0 <= (code := to_int(value)) <= sys.maxunicode else chr(sys.maxunicode)


@java_method("string.indexOf", reads=Reads.TEXT)
def index_of(string: str, substring: Value, start: int = 0) -> float:
    """Gives the index, from 0, where `substring` first occurs, or -1."""
    string = units(string)
    return float(string.find(_sought(substring), min(max(start, 0), len(string))))


@java_method("string.lastIndexOf", reads=Reads.TEXT)
def last_index_of(string: str, substring: Value, start: int | None = None) -> float:
    """Gives the index, from 0, where `substring` last occurs, or -1."""
    if start is not None and start < 0:
        return -1.0
    sought = _sought(substring)
    return float(units(string).rfind(sought, 0, None if start is None else start + len(sought)))


@java_method("string.charAt")
def char_at(string: str, index: int) -> str:
    """Gives the character at an index, from 0."""
    string = units(string)
    if not 0 <= index < len(string):
        raise CfmlError(f"Index {index} out of bounds for length {len(string)}", OUT_OF_STRING_BOUNDS)
    return string[index]


@java_method("string.codePointAt")
def code_point_at(string: str, index: int) -> float:
    """Gives the Unicode number of the character at an index, from 0."""
    return float(ord(fused(char_at(string, index) + units(string)[index + 1 : index + 2])[0]))


@java_method("string.toCharArray")
def to_char_array(string: str) -> Array:
    """Gives the characters as an array."""
    return Array(characters(string, ""))


@java_method("string.substring", "string.subSequence")
def substring_of(string: str, start: int, end: int | None = None) -> str:
    """Gives the characters from index `start`, from 0, up to but without `end`."""
    string = units(string)
    end = len(string) if end is None else end
    if not 0 <= start <= end <= len(string):
        raise CfmlError(f"Range [{start}, {end}) out of bounds for length {len(string)}", OUT_OF_STRING_BOUNDS)
    return fused(string[start:end])


@java_method("string.equals", "string.contentEquals", reads=Reads.TEXT)
def equals(string: str, other: Value) -> bool:
    """Tells whether the other value is exactly the same string."""
    return isinstance(other, str) and units(string) == units(other)


@java_method("string.equalsIgnoreCase")
def equals_ignore_case(string: str, other: str) -> bool:
    """Tells whether two strings are the same in any case."""
    return fused(string).lower() == fused(other).lower()


@java_method("string.concat")
def concat(string: str, other: str) -> str:
    """Joins two strings."""
    return joined((string, other))


@java_method("string.compareTo")
def compare_to(string: str, other: str) -> float:
    """Gives a number below, at or above 0 as a string sorts before, with or after the other."""
    string, other = units(string), units(other)
    differences = (ord(one) - ord(two) for one, two in zip(string, other, strict=False) if one != two)
    return float(next(differences, len(string) - len(other)))


@java_method("string.compareToIgnoreCase")
def compare_to_ignore_case(string: str, other: str) -> float:
    """Gives a number below, at or above 0 as a string sorts before, with or after the other, in any case."""
    return compare_to(string.lower(), other.lower())


@java_method("string.hashCode")
def hash_code(string: str) -> float:
    """Gives Java's 32-bit hash of a string."""
    return float(wrapped(string_hash(string), 32))


@java_method("string.intern")
def intern(string: str) -> str:
    """Gives the same string."""
    return string


@java_method("string.split")
def split(string: str, regex: str, limit: int = 0) -> Array:
    """Cuts a string at each match of a Java regular expression."""
    pieces, end, string = [], 0, fused(string)
    cuts = (found for found in matches(java_pattern(regex), string) if found.end() > 0)
    for found in islice(cuts, limit - 1 if limit > 0 else None):
        pieces.append(string[end : found.start()])
        end = found.end()
    pieces.append(string[end:])
    while limit == 0 and string and pieces and not pieces[-1]:
        pieces.pop()
    return Array(pieces)


@java_method("string.matches")
def matches_regex(string: str, regex: str) -> bool:
    """Tells whether a Java regular expression matches the whole string."""
    return matches_whole(java_pattern(regex), fused(string))


def _expansion(found: Match, replacement: str) -> Iterator[str]:
    for digits, name, escaped, text in _REPLACEMENT_PART.findall(replacement):
        if text in ("$", "\\"):
            fault = "Illegal group reference" if text == "$" else "character to be escaped is missing"
            raise CfmlError(fault, ILLEGAL_ARGUMENT)
        if name and name not in found.groupdict():
            raise CfmlError(f"No group with name {{{name}}}", ILLEGAL_ARGUMENT)
        if digits:
            # "$12" is group 1 and then "2", unless there are twelve groups.
            width = 2 if int(digits) <= len(found.groups()) else 1
            if int(digits[:width]) > len(found.groups()):
                raise CfmlError(f"No group {digits[:width]}", OUT_OF_BOUNDS)
            yield (found[int(digits[:width])] or "") + digits[width:]
        else:
            yield (found[name] or "") if name else escaped or text


def _replaced(string: str, regex: str, replacement: str, most: int | None) -> Iterator[str]:
    end, string = 0, fused(string)
    for found in islice(matches(java_pattern(regex), string), most):
        yield string[end : found.start()]
        yield from _expansion(found, replacement)
        end = found.end()
    yield string[end:]


@java_method("string.replaceAll")
def replace_all(string: str, regex: str, replacement: str) -> str:
    """Replaces every match of a Java regular expression; $1 is a group."""
    return joined(_replaced(string, regex, replacement, None))


@java_method("string.replaceFirst")
def replace_first(string: str, regex: str, replacement: str) -> str:
    """Replaces the first match of a Java regular expression; $1 is a group."""
    return joined(_replaced(string, regex, replacement, 1))

"""The Java methods that CFML code calls on its own values. Their positions start at 0, and case matters."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from cfkernel.library.functions._checks import joined
from cfkernel.library.functions._patterns import Match, java_pattern, matches, matches_whole
from cfkernel.library.functions.array_changes import array_insert_at
from cfkernel.library.functions.dates import epoch_milliseconds
from cfkernel.library.registry import Implementation, builtin
from cfkernel.values.casts import to_int
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.errors import CfmlError

_STRING_BOUNDS = "java.lang.StringIndexOutOfBoundsException"
_BOUNDS = "java.lang.IndexOutOfBoundsException"


def _method(member: str, **traits: Value) -> Callable[[Implementation], Implementation]:
    return builtin(member.partition(".")[2], member, function=False, **traits)


@_method("string.startsWith")
def starts_with(string: str, prefix: str, offset: int = 0) -> bool:
    """Tells whether a string starts with `prefix`."""
    return offset >= 0 and string.startswith(prefix, offset)


@_method("string.endsWith")
def ends_with(string: str, suffix: str) -> bool:
    """Tells whether a string ends with `suffix`."""
    return string.endswith(suffix)


@_method("string.contains")
def contains(string: str, substring: str) -> bool:
    """Tells whether a string has `substring` in it; case matters."""
    return substring in string


@_method("string.isEmpty")
def is_empty(string: str) -> bool:
    """Tells whether a string has no characters."""
    return not string


@_method("string.indexOf")
def index_of(string: str, substring: str, start: int = 0) -> float:
    """Gives the index, from 0, where `substring` first occurs, or -1."""
    return float(string.find(substring, min(max(start, 0), len(string))))


@_method("string.lastIndexOf")
def last_index_of(string: str, substring: str, start: int | None = None) -> float:
    """Gives the index, from 0, where `substring` last occurs, or -1."""
    if start is not None and start < 0:
        return -1.0
    return float(string.rfind(substring, 0, None if start is None else start + len(substring)))


@_method("string.charAt")
def char_at(string: str, index: int) -> str:
    """Gives the character at an index, from 0."""
    if not 0 <= index < len(string):
        raise CfmlError(f"Index {index} out of bounds for length {len(string)}", _STRING_BOUNDS)
    return string[index]


@_method("string.substring")
def substring_of(string: str, start: int, end: int | None = None) -> str:
    """Gives the characters from index `start`, from 0, up to but without `end`."""
    end = len(string) if end is None else end
    if not 0 <= start <= end <= len(string):
        raise CfmlError(f"Range [{start}, {end}) out of bounds for length {len(string)}", _STRING_BOUNDS)
    return string[start:end]


@_method("string.equals")
def equals(string: str, other: Value) -> bool:
    """Tells whether the other value is exactly the same string."""
    return isinstance(other, str) and string == other


@_method("string.equalsIgnoreCase")
def equals_ignore_case(string: str, other: str) -> bool:
    """Tells whether two strings are the same in any case."""
    return string.lower() == other.lower()


@_method("string.concat")
def concat(string: str, other: str) -> str:
    """Joins two strings."""
    return joined((string, other))


@_method("string.compareTo")
def compare_to(string: str, other: str) -> float:
    """Gives a number below, at or above 0 as a string sorts before, with or after the other."""
    differences = (ord(one) - ord(two) for one, two in zip(string, other, strict=False) if one != two)
    return float(next(differences, len(string) - len(other)))


@_method("string.split")
def split(string: str, regex: str, limit: int = 0) -> Array:
    """Cuts a string at each match of a Java regular expression."""
    pieces, end = [], 0
    cuts = (found for found in matches(java_pattern(regex), string) if found.end() > 0)
    for found in islice(cuts, limit - 1 if limit > 0 else None):
        pieces.append(string[end : found.start()])
        end = found.end()
    pieces.append(string[end:])
    while limit == 0 and string and pieces and not pieces[-1]:
        pieces.pop()
    return Array(pieces)


@_method("string.matches")
def matches_regex(string: str, regex: str) -> bool:
    """Tells whether a Java regular expression matches the whole string."""
    return matches_whole(java_pattern(regex), string)


def _expansion(found: Match, replacement: str) -> Iterator[str]:
    for number, name, escaped, text in re.findall(r"\$(?:([0-9])|\{(\w+)\})|\\(.)|(.)", replacement, re.DOTALL):
        if text == "$":
            raise CfmlError("Illegal group reference", "java.lang.IllegalArgumentException")
        try:
            yield (found[name or int(number)] or "") if number or name else escaped or text
        except IndexError:
            raise CfmlError(f"No group {number or name}", _BOUNDS) from None


def _replaced(string: str, regex: str, replacement: str, most: int | None) -> Iterator[str]:
    end = 0
    for found in islice(matches(java_pattern(regex), string), most):
        yield string[end : found.start()]
        yield from _expansion(found, replacement)
        end = found.end()
    yield string[end:]


@_method("string.replaceAll")
def replace_all(string: str, regex: str, replacement: str) -> str:
    """Replaces every match of a Java regular expression; $1 is a group."""
    return joined(_replaced(string, regex, replacement, None))


@_method("string.replaceFirst")
def replace_first(string: str, regex: str, replacement: str) -> str:
    """Replaces the first match of a Java regular expression; $1 is a group."""
    return joined(_replaced(string, regex, replacement, 1))


@_method("numeric.intValue")
def int_value(number: float) -> float:
    """Drops the fraction of a number."""
    return float(to_int(number))


@_method("date.getTime")
def get_time(date: DateTime) -> float:
    """Gives the milliseconds since the start of 1970."""
    return float(epoch_milliseconds(date))


@_method("numeric.getMillis")
def get_millis(timespan: Value) -> float:
    """Gives the length of a timespan in milliseconds."""
    if not isinstance(timespan, TimeSpan):
        raise CfmlError("Only a timespan has getMillis and getSeconds.")
    return float(round(timespan * MS_PER_DAY))


@_method("numeric.getSeconds")
def get_seconds(timespan: Value) -> float:
    """Gives the length of a timespan in whole seconds."""
    return float(int(get_millis(timespan) / 1000))


@_method("array.add", mutates=True)
def add(array: Array, value: Value) -> bool:
    """Adds an item at the end, in one step."""
    return array_insert_at(array, len(array.items) + 1, value)


@_method("array.indexOf")
def index_of_item(array: Array, value: Value) -> float:
    """Gives the index, from 0, of the first item that is exactly `value`, or -1."""
    found = (
        at for at, item in enumerate(array.items) if item == value and isinstance(item, bool) == isinstance(value, bool)
    )
    return float(next(found, -1))


@_method("struct.get", keyed=True)
def get(struct: Struct, key: str) -> Value:
    """Gives the value of a key, or null."""
    return struct.get(key)


@_method("struct.put", mutates=True, keyed=True)
def put(struct: Struct, key: str, value: Value) -> Value:
    """Sets a key, in one step, and gives the value."""
    struct.set(key, value)
    return value

"""Strings. Positions start at 1 and, as in Java, an emoji counts as two characters."""

from __future__ import annotations

import re
from collections import Counter

from cfkernel.library.checks import aliases, check_length, invalid_argument, invalid_parameter, joined
from cfkernel.library.registry import builtin
from cfkernel.library.shortcuts import ARRAY_LENGTH, TEXT_LENGTH
from cfkernel.library.text.lists import fields
from cfkernel.values import audits
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function
from cfkernel.values.text import BLANKS, fused, units


def java_class(function: Function) -> str:
    return "lucee.runtime.type." + {"lambda": "Lambda", "closure": "Closure"}.get(function.code.kind, "UDFImpl")


@builtin(
    "len",
    reads=Reads.SIZE,
    lucee=audits.ONE_CALL,
    aliases=aliases(value="string object"),
    gives="number",
    shortcuts=(TEXT_LENGTH, ARRAY_LENGTH),
)
def length_of(value: Value) -> float:
    """Counts the characters of a string, the items of an array or the keys of a struct."""
    if isinstance(value, Array):
        return float(len(value.items))
    if isinstance(value, Struct):
        return float(value.size())
    if isinstance(value, bytes):
        return float(len(value))
    if isinstance(value, Function):
        reason = f"this type  [{java_class(value)}] is not supported for returning the len"
        raise invalid_argument("len", 1, "object", reason)
    return float(len(units(to_string(value))))


@builtin("stringLen", "string.len", "string.length", shortcuts=(TEXT_LENGTH,))
def string_len(string: str) -> float:
    """Counts the characters of a string."""
    return float(len(units(string)))


@builtin("hasPrefix", "string.hasPrefix", function=False)
def has_prefix(string: str, prefix: str, ignore_case: bool = False) -> bool:
    """Tells whether a string starts with `prefix`."""
    return string.lower().startswith(prefix.lower()) if ignore_case else string.startswith(prefix)


@builtin("hasSuffix", "string.hasSuffix", function=False)
def has_suffix(string: str, suffix: str, ignore_case: bool = False) -> bool:
    """Tells whether a string ends with `suffix`."""
    return string.lower().endswith(suffix.lower()) if ignore_case else string.endswith(suffix)


@builtin("left", "string.left")
def left(string: str, count: int) -> str:
    """Gives the first `count` characters; a negative count drops that many from the end."""
    if count == 0:
        raise CfmlError(f"parameter 2 of the function left can not be 0 for the string [{string}]")
    return fused(units(string)[:count]) or string


@builtin("right", "string.right")
def right(string: str, count: int) -> str:
    """Gives the last `count` characters; a negative count drops that many from the start."""
    if count == 0:
        raise CfmlError("parameter 2 of the function right can not be 0")
    return fused(units(string)[-count:]) or string


@builtin("mid", "string.mid", gives="string")
def mid(string: str, start: int, count: int = -1) -> str:
    """Gives `count` characters from position `start`, or all the rest."""
    if start < 1:
        raise invalid_parameter("mid", 2, start, "a positive integer")
    if count < -1:
        raise invalid_parameter("mid", 3, count, "a non-negative integer or -1 (for string length)")
    end = None if count == -1 else start - 1 + count
    return string[start - 1 : end] if string.isascii() else fused(units(string)[start - 1 : end])


@builtin("find", "string.find", receiver=1)
def find(substring: str, string: str, start: int = 1) -> float:
    """Gives the position where `substring` first occurs from `start` on, or 0."""
    return units(string).find(units(substring), max(start - 1, 0)) + 1.0 if substring else float(start)


@builtin("findNoCase", "string.findNoCase", receiver=1)
def find_no_case(substring: str, string: str, start: int | None = None) -> float:
    """Gives the position where `substring` first occurs in any case, or 0."""
    if not substring:
        return float(start or 0)
    found = re.compile(re.escape(units(substring)), re.IGNORECASE).search(units(string), max(start or 1, 1) - 1)
    return found.start() + 1.0 if found else 0.0


@builtin("findLast", "string.findLast", receiver=1, left_out={"start": 1})
def find_last(substring: str, string: str, start: int | None = None) -> float:
    """Gives the position where `substring` last occurs, looking back from `start`, or 0."""
    if not substring and start is not None:
        return float(start)
    substring, string = units(substring), units(string)
    end = None if start is None else max(start - 1 + len(substring), 0)
    return string.rfind(substring, 0, end) + 1.0


@builtin("findLastNoCase", "string.findLastNoCase", receiver=1, left_out={"start": 1})
def find_last_no_case(substring: str, string: str, start: int | None = None) -> float:
    """Gives the position where `substring` last occurs in any case, or 0."""
    return find_last(substring.lower(), string.lower(), start)


@builtin("findOneOf", "string.findOneOf", receiver=1)
def find_one_of(set_: str, string: str, start: int = 1) -> float:
    """Gives the position of the first character that is in `set`, or 0."""
    set_, string = units(set_), units(string)
    return next((at + 1.0 for at in range(max(start - 1, 0), len(string)) if string[at] in set_), 0.0)


@builtin("trim", "string.trim")
def trim(string: str) -> str:
    """Removes white space from both ends."""
    return string.strip(BLANKS)


@builtin("lTrim", "string.lTrim")
def left_trim(string: str) -> str:
    """Removes white space from the start."""
    return string.lstrip(BLANKS)


@builtin("rTrim", "string.rTrim")
def right_trim(string: str) -> str:
    """Removes white space from the end."""
    return string.rstrip(BLANKS)


@builtin("stripCr", "string.stripCr")
def strip_carriage_returns(string: str) -> str:
    """Removes carriage returns."""
    return string.replace("\r", "")


@builtin("newLine")
def new_line(include_cr_on_windows: bool = True) -> str:
    """Gives a line feed, on every system."""
    return "\n"


@builtin("stringSort", "string.sort")
def string_sort(input_string: str) -> str:
    """Gives the characters in the order of their codes."""
    return fused("".join(unit * count for unit, count in sorted(Counter(units(input_string)).items())))


@builtin("reverse", "string.reverse")
def reverse(string: str) -> str:
    """Gives the characters in the opposite order."""
    return fused(fused(string)[::-1])


@builtin("repeatString", "string.repeatString")
def repeat_string(string: str, count: int) -> str:
    """Joins `count` copies of a string."""
    if count < 0:
        raise invalid_parameter("repeatString", 2, count, "a non-negative integer")
    check_length(len(string) * count)
    return string * count


@builtin("insert", "string.insert", receiver=1)
def insert(substring: str, string: str, position: int) -> str:
    """Puts `substring` after the character at `position`, or first when that is 0."""
    string = units(string)
    if not 0 <= position <= len(string):
        bounds = f"must be between 0 and {len(string)} now [{position}]"
        raise CfmlError(f"third parameter of the function insert, {bounds}")
    return joined((string[:position], substring, string[position:]))


@builtin("removeChars", "string.removeChars")
def remove_chars(string: str, start: int, count: int) -> str:
    """Removes `count` characters from position `start`."""
    string = units(string)
    if not 1 <= start <= len(string):
        raise invalid_parameter("removeChars", 2, start, "a greater 0 and less than the length of the first parameter")
    if count < 0:
        raise invalid_parameter("removeChars", 3, count, "a non-negative integer")
    return fused(string[: start - 1] + string[start - 1 + count :])


@builtin("spanIncluding", "string.spanIncluding")
def span_including(string: str, set_: str) -> str:
    """Gives the start of a string, for as long as its characters are in `set`."""
    return string[: len(string) - len(string.lstrip(set_))]


@builtin("spanExcluding", "string.spanExcluding")
def span_excluding(string: str, set_: str) -> str:
    """Gives the start of a string, up to the first character that is in `set`."""
    at = int(find_one_of(set_, string))
    return fused(units(string)[: at - 1]) if at else string


@builtin("getToken", "string.getToken", aliases=aliases(delimiters="delimiter"))
def get_token(string: str, index: int, delimiters: str = " \t\r\n") -> str:
    """Gives the word at `index`, or an empty string when there are too few."""
    if index < 1:
        raise invalid_argument("getToken", 2, "index", f"index must be a positive number now ({index})")
    return "".join(fields(string, delimiters)[index - 1 : index])


def _folder_length(path: str) -> int:
    return max(path.rfind("/"), path.rfind("\\")) + 1


@builtin("getDirectoryFromPath")
def directory_from_path(path: str) -> str:
    """Gives a path up to its last slash or backslash. It looks at no file."""
    return path[: _folder_length(path)] or "/"


@builtin("getFileFromPath")
def file_from_path(path: str) -> str:
    """Gives what follows the last slash or backslash of a path. It looks at no file."""
    name = path[_folder_length(path) :]
    # Lucee takes a name that ends in a dot for a folder.
    return "." if name == ".." else "" if name.endswith(".") else name


@builtin("preserveSingleQuotes", in_sql="kept")
def preserve_single_quotes(string: str) -> str:
    """Gives the string as it is. It matters only in the SQL of a `cfquery`."""
    return string


@builtin("asc", "string.asc")
def character_code(string: str, position: int = 1) -> float:
    """Gives the UTF-16 code of the character at `position`, or 0 when there is none."""
    string = units(string)
    return float(ord(string[position - 1])) if 1 <= position <= len(string) else 0.0


@builtin("chr")
def character(number: int) -> str:
    """Gives the character with a UTF-16 code."""
    if number < 0:
        raise invalid_parameter("chr", 1, number, "a non-negative integer")
    return chr(number & 0xFFFF) if number else ""


@builtin("compare", "string.compare")
def compare(string1: str, string2: str) -> float:
    """Gives -1, 0 or 1 as the first string sorts before, with or after the second; case matters."""
    string1, string2 = units(string1), units(string2)
    return float((string1 > string2) - (string1 < string2))


@builtin("compareNoCase", "string.compareNoCase")
def compare_no_case(string1: str, string2: str) -> float:
    """Gives -1, 0 or 1 as the first string sorts before, with or after the second, in any case."""
    return compare(string1.lower(), string2.lower())

"""Strings. Positions start at 1 and count Unicode characters, where Java counts an emoji as two."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.library.functions._checks import aliases, check_length, invalid_argument, invalid_parameter, joined
from cfkernel.library.functions.lists import split
from cfkernel.library.registry import builtin
from cfkernel.machine.access import inspect
from cfkernel.machine.calls import call
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function, Steps

# Java trims every control character, and no space beyond ASCII.
BLANKS = "".join(map(chr, range(33)))


def java_class(function: Function) -> str:
    return "lucee.runtime.type." + {"lambda": "Lambda", "closure": "Closure"}.get(function.code.kind, "UDFImpl")


@builtin("len", aliases=aliases(value="string object"))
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
    return float(len(to_string(value)))


@builtin("stringLen", "string.len", "string.length")
def string_len(string: str) -> float:
    """Counts the characters of a string."""
    return float(len(string))


@builtin("left", "string.left")
def left(string: str, count: int) -> str:
    """Gives the first `count` characters; a negative count drops that many from the end."""
    if count == 0:
        raise CfmlError(f"parameter 2 of the function left can not be 0 for the string [{string}]")
    return string[:count] or string


@builtin("right", "string.right")
def right(string: str, count: int) -> str:
    """Gives the last `count` characters; a negative count drops that many from the start."""
    if count == 0:
        raise CfmlError("parameter 2 of the function right can not be 0")
    return string[-count:] or string


@builtin("mid", "string.mid")
def mid(string: str, start: int, count: int = -1) -> str:
    """Gives `count` characters from position `start`, or all the rest."""
    if start < 1:
        raise invalid_parameter("mid", 2, start, "a positive integer")
    if count < -1:
        raise invalid_parameter("mid", 3, count, "a non-negative integer or -1 (for string length)")
    return string[start - 1 :] if count == -1 else string[start - 1 : start - 1 + count]


@builtin("find", "string.find", receiver=1)
def find(substring: str, string: str, start: int = 1) -> float:
    """Gives the position where `substring` first occurs from `start` on, or 0."""
    return string.find(substring, min(max(start - 1, 0), len(string))) + 1.0


@builtin("findNoCase", "string.findNoCase", receiver=1)
def find_no_case(substring: str, string: str, start: int = 1) -> float:
    """Gives the position where `substring` first occurs in any case, or 0."""
    found = re.compile(re.escape(substring), re.IGNORECASE).search(string, start - 1) if substring else None
    return found.start() + 1.0 if found else 0.0


@builtin("findLast", "string.findLast", receiver=1)
def find_last(substring: str, string: str, start: int | None = None) -> float:
    """Gives the position where `substring` last occurs, looking back from `start`, or 0."""
    end = None if start is None else max(start - 1 + len(substring), 0)
    return string.rfind(substring, 0, end) + 1.0


@builtin("findLastNoCase", "string.findLastNoCase", receiver=1)
def find_last_no_case(substring: str, string: str, start: int | None = None) -> float:
    """Gives the position where `substring` last occurs in any case, or 0."""
    return find_last(substring.lower(), string.lower(), start)


@builtin("findOneOf", "string.findOneOf", receiver=1)
def find_one_of(set_: str, string: str, start: int = 1) -> float:
    """Gives the position of the first character that is in `set`, or 0."""
    return next((at + 1.0 for at in range(max(start - 1, 0), len(string)) if string[at] in set_), 0.0)


@builtin("uCase", "string.uCase", "string.toUpperCase")
def upper_case(string: str) -> str:
    """Puts a string in upper case."""
    return string.upper()


@builtin("lCase", "string.lCase", "string.toLowerCase")
def lower_case(string: str) -> str:
    """Puts a string in lower case."""
    return string.lower()


@builtin("ucFirst", "string.ucFirst")
def upper_case_first(string: str, do_all: bool = False, do_lower_if_all_uppercase: bool = False) -> str:
    """Capitalises the first letter, or with `doAll` the first letter of each word."""
    if do_lower_if_all_uppercase and string.isupper():
        string = string.lower()
    if not do_all:
        return string[:1].upper() + string[1:]
    return re.sub(r"(?<![^\s.()-])\w", lambda letter: letter[0].upper(), re.sub(r"(\s)\s+", r"\1", string))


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


def _swapped(string: str, swaps: list[tuple[str, str]], every: bool, ignore_case: bool) -> str:
    """Makes all the swaps in one pass, so that no replacement is searched again."""
    swaps = sorted((swap for swap in swaps if swap[0]), key=lambda swap: -len(swap[0]))
    if not swaps:
        return string
    if len(swaps) == 1 and not ignore_case:
        old, new = swaps[0]
        check_length(len(string) + (string.count(old) if every else 1) * (len(new) - len(old)))
        return string.replace(old, new, -1 if every else 1)
    pattern = "|".join(f"({re.escape(old)})" for old, _ in swaps)

    def pieces() -> Iterator[str]:
        end = 0
        for found in re.finditer(pattern, string, re.IGNORECASE if ignore_case else 0):
            yield string[end : found.start()] + swaps[(found.lastindex or 1) - 1][1]
            end = found.end()
            if not every:
                break
        yield string[end:]

    return joined(pieces())


def _swaps_of(function: str, struct: Value) -> list[tuple[str, str]]:
    if not isinstance(struct, Struct):
        reason = "When passing only two parameters, the second parameter must be a Struct."
        raise invalid_argument(function, 2, "sub1", reason)
    return [(old, to_string(new)) for old, new in struct.items()]


@builtin(
    "replace", "string.replace", aliases=aliases(substring="sub1 find substring1", replacement="sub2 repl substring2")
)
def replace(thread: Thread, string: str, substring: Value, replacement: Value = None, scope: str = "one") -> Steps:
    """Replaces the first `substring`, or every one when `scope` is "all"; a struct gives several replacements."""
    if replacement is None:
        if isinstance(substring, Struct):
            yield from inspect(thread, substring, "replace")
        return _swapped(string, _swaps_of("replace", substring), every=True, ignore_case=False)
    old, every = to_string(substring), scope.lower() == "all"
    if not isinstance(replacement, Function):
        return _swapped(string, [(old, to_string(replacement))], every, ignore_case=False)
    pieces, end = [], 0
    at = string.find(old) if old else -1
    while at >= 0:
        new = yield from call(thread, replacement, old, float(at), string)
        pieces += [string[end:at], to_string(new)]
        end = at + len(old)
        at = string.find(old, end) if every else -1
    return joined([*pieces, string[end:]])


@builtin("replaceNoCase", "string.replaceNoCase", aliases=aliases(substring="substring1", replacement="substring2"))
def replace_no_case(string: str, substring: Value, replacement: str | None = None, scope: str = "one") -> str:
    """Replaces the first `substring` in any case, or every one when `scope` is "all"."""
    if replacement is None:
        return _swapped(string, _swaps_of("replaceNoCase", substring), every=True, ignore_case=True)
    if not to_string(substring):
        raise invalid_argument("ReplaceNoCase", 2, "sub1", "The string length must be greater than 0")
    return _swapped(string, [(to_string(substring), replacement)], scope.lower() == "all", ignore_case=True)


def _register_replace_list(name: str, ignore_case: bool, help_: str) -> None:
    def replace_list(
        string: str,
        list1: str,
        list2: str,
        delimiter_list1: str = ",",
        delimiter_list2: str | None = None,
        include_empty_fields: bool = False,
    ) -> str:
        news = iter(split(list2, delimiter_list2 or delimiter_list1, include_empty_fields))
        for old in split(list1, delimiter_list1):
            string = _swapped(string, [(old, next(news, ""))], True, ignore_case)
        return string

    replace_list.__doc__ = help_
    names = aliases(delimiterList1="delimiter_list1 delimiter", delimiterList2="delimiter_list2")
    builtin(name, f"string.{name}", aliases=names)(replace_list)


_register_replace_list("replaceList", False, "Replaces each item of `list1`, in turn, with its partner in `list2`.")
_register_replace_list("replaceListNoCase", True, "Replaces each item of `list1`, in any case, with its partner.")


@builtin("reverse", "string.reverse")
def reverse(string: str) -> str:
    """Gives the characters in the opposite order."""
    return string[::-1]


@builtin("repeatString", "string.repeatString", "string.repeat")
def repeat_string(string: str, count: int) -> str:
    """Joins `count` copies of a string."""
    if count < 0:
        raise invalid_parameter("repeatString", 2, count, "a non-negative integer")
    check_length(len(string) * count)
    return string * count


@builtin("insert", "string.insert", receiver=1)
def insert(substring: str, string: str, position: int) -> str:
    """Puts `substring` after the character at `position`, or first when that is 0."""
    if not 0 <= position <= len(string):
        bounds = f"must be between 0 and {len(string)} now [{position}]"
        raise CfmlError(f"third parameter of the function insert, {bounds}")
    return joined((string[:position], substring, string[position:]))


@builtin("removeChars", "string.removeChars")
def remove_chars(string: str, start: int, count: int) -> str:
    """Removes `count` characters from position `start`."""
    if not 1 <= start <= len(string):
        raise invalid_parameter("removeChars", 2, start, "a greater 0 and less than the length of the first parameter")
    if count < 0:
        raise invalid_parameter("removeChars", 3, count, "a non-negative integer")
    return string[: start - 1] + string[start - 1 + count :]


def _padding(function: str, string: str, length: int, wanted: str = "a positive integer") -> int:
    if length < 1:
        raise invalid_parameter(function, 2, length, wanted)
    check_length(length)
    return max(length - len(string), 0)


@builtin("lJustify", "string.lJustify")
def left_justify(string: str, length: int) -> str:
    """Adds spaces after a string until it has `length` characters."""
    return string + " " * _padding("lJustify", string, length)


@builtin("rJustify", "string.rJustify")
def right_justify(string: str, length: int) -> str:
    """Adds spaces before a string until it has `length` characters."""
    return " " * _padding("rJustify", string, length) + string


@builtin("cJustify", "string.cJustify")
def centre_justify(string: str, length: int) -> str:
    """Adds spaces on both sides of a string until it has `length` characters."""
    return (" " * (_padding("cJustify", string, length, "a non-negative integer") // 2) + string).ljust(length)


@builtin("spanIncluding", "string.spanIncluding")
def span_including(string: str, set_: str) -> str:
    """Gives the start of a string, for as long as its characters are in `set`."""
    return string[: len(string) - len(string.lstrip(set_))]


@builtin("spanExcluding", "string.spanExcluding")
def span_excluding(string: str, set_: str) -> str:
    """Gives the start of a string, up to the first character that is in `set`."""
    at = int(find_one_of(set_, string))
    return string[: at - 1] if at else string


@builtin("getToken", "string.getToken", aliases=aliases(delimiters="delimiter"))
def get_token(string: str, index: int, delimiters: str = " \t\r\n") -> str:
    """Gives the word at `index`, or an empty string when there are too few."""
    if index < 1:
        raise invalid_argument("getToken", 2, "index", f"index must be a positive number now ({index})")
    return "".join(split(string, delimiters)[index - 1 : index])


@builtin("asc", "string.asc")
def character_code(string: str, position: int = 1) -> float:
    """Gives the UTF-16 code of the character at `position`, or 0 when there is none."""
    units = string.encode("utf-16-be", "surrogatepass")
    return float(int.from_bytes(units[2 * position - 2 : 2 * position])) if position >= 1 else 0.0


@builtin("chr")
def character(number: int) -> str:
    """Gives the character with a UTF-16 code."""
    if number < 0:
        raise invalid_parameter("chr", 1, number, "a non-negative integer")
    unit = number & 0xFFFF
    if 0xD800 <= unit <= 0xDFFF:
        raise Refusal(f"chr({number}) is half of a character, which is not supported.", hint=say("hint.character"))
    return chr(unit) if number else ""


@builtin("compare", "string.compare")
def compare(string1: str, string2: str) -> float:
    """Gives -1, 0 or 1 as the first string sorts before, with or after the second; case matters."""
    return float((string1 > string2) - (string1 < string2))


@builtin("compareNoCase", "string.compareNoCase")
def compare_no_case(string1: str, string2: str) -> float:
    """Gives -1, 0 or 1 as the first string sorts before, with or after the second, in any case."""
    return compare(string1.lower(), string2.lower())

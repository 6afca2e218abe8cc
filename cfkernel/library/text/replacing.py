"""Replacing plain text in a string."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.library.checks import aliases, check_length, invalid_argument, joined
from cfkernel.library.registry import builtin
from cfkernel.library.shortcuts import Shortcut
from cfkernel.library.text.lists import split
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import inspect
from cfkernel.runtime.calls import call
from cfkernel.runtime.looks import text_of
from cfkernel.values.casts import BOOLEAN_WORDS, is_simple, to_string
from cfkernel.values.containers import Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.functions import Function, Steps
from cfkernel.values.text import fused, units

_IS_PLAIN = "type({0}) is type({1}) is type({2}) is str and {1}.isascii() and {1}"
_IS_PLAIN += " and len({0}) * (len({2}) + 1) < STRING_LIMIT"


def _around(string: str, old: str, every: bool, ignore_case: bool) -> list[str]:
    """The text before, between and after the places where `old` stands."""
    if not old:
        return [string]
    string, old = units(string), units(old)
    if ignore_case:
        return re.split(re.escape(old), string, maxsplit=0 if every else 1, flags=re.IGNORECASE)
    return string.split(old, -1 if every else 1)


def _swapped(string: str, old: str, new: str, every: bool, ignore_case: bool) -> str:
    if old and old.isascii() and not ignore_case:
        check_length(len(string) + (string.count(old) if every else 1) * (len(new) - len(old)))
        return string.replace(old, new, -1 if every else 1)
    kept = _around(string, old, every, ignore_case)
    check_length(len(string) + (len(kept) - 1) * (len(new) - len(old)))
    return fused(new.join(kept))


def _with_swap(pieces: list[tuple[str, bool]], old: str, new: str, ignore_case: bool) -> Iterator[tuple[str, bool]]:
    for text, is_new in pieces:
        first, *others = [text] if is_new else _around(text, old, True, ignore_case)
        yield first, is_new
        for other in others:
            yield from ((new, True), (other, False))


def _swapped_by_keys(function: str, string: str, struct: Value, ignore_case: bool) -> str:
    """The keys take their turns in the struct's order, and no replacement is searched again."""
    if not isinstance(struct, Struct):
        # verbatim: Lucee's message.
        reason = "When passing only two parameters, the second parameter must be a Struct."
        raise invalid_argument(function, 2, "sub1", reason)
    pieces = [(string, False)]
    for old, new in struct.items():
        pieces = [piece for piece in _with_swap(pieces, old, to_string(new), ignore_case) if piece[0]]
    return joined(text for text, _ in pieces)


@builtin(
    "replace",
    "string.replace",
    reads=(Reads.TEXTS, Reads.TEXT),
    aliases=aliases(substring="sub1 find substring1", replacement="sub2 repl substring2"),
    shortcuts=(
        Shortcut(3, _IS_PLAIN, "{0}.replace({1}, {2}, 1)"),
        Shortcut(4, _IS_PLAIN + " and {3} in ('all', 'ALL')", "{0}.replace({1}, {2})"),
    ),
)
def replace(
    thread: Thread, effect: Effect, string: str, substring: Value, replacement: Value = None, scope: str = "one"
) -> Steps:
    """Replaces the first `substring`, or every one when `scope` is "all".

    A struct gives several replacements, and a function as `replacement` computes each.
    """
    if replacement is None:
        if isinstance(substring, Struct):
            yield from inspect(thread, substring, effect)
        return _swapped_by_keys("replace", string, substring, ignore_case=False)
    if not is_simple(substring):
        # verbatim: Lucee's message.
        reason = "When passing three parameters or more, the second parameter must be a simple value."
        raise invalid_argument("replace", 2, "sub1", reason)
    old, every = to_string(substring), scope.lower() == "all"
    if not isinstance(replacement, Function):
        return _swapped(string, old, to_string(replacement), every, ignore_case=False)
    kept = _around(string, old, every, ignore_case=False)
    pieces, at, index = [kept[0]], len(kept[0]), 1
    while index < len(kept):
        new = yield from call(thread, replacement, old, float(at), string)
        new = yield from text_of(thread, thread.site, new)
        pieces += [new, kept[index]]
        at += len(units(old)) + len(kept[index])
        index += 1
    return joined(pieces)


@builtin(
    "replaceNoCase",
    "string.replaceNoCase",
    reads=Reads.TEXTS,
    aliases=aliases(substring="substring1", replacement="substring2"),
)
def replace_no_case(string: str, substring: Value, replacement: str | None = None, scope: str = "one") -> str:
    """Replaces the first `substring` in any case, or every one when `scope` is "all"; a struct gives several."""
    if replacement is None:
        return _swapped_by_keys("replaceNoCase", string, substring, ignore_case=True)
    if not to_string(substring):
        raise invalid_argument("ReplaceNoCase", 2, "sub1", "The string length must be greater than 0")
    return _swapped(string, to_string(substring), replacement, scope.lower() == "all", ignore_case=True)


def _register_replace_list(name: str, ignore_case: bool, help_: str) -> None:
    def replace_list(
        string: str,
        list1: str,
        list2: str,
        delimiter_list1: str = ",",
        delimiter_list2: str | None = None,
        include_empty_fields: bool | None = None,
    ) -> str:
        # "true" or "no" in the last place is `includeEmptyFields`, wherever that place is.
        if include_empty_fields is None and delimiter_list2 is None:
            if delimiter_list1.lower() in BOOLEAN_WORDS:
                delimiter_list1, include_empty_fields = ",", BOOLEAN_WORDS[delimiter_list1.lower()]
        elif include_empty_fields is None and delimiter_list2 and delimiter_list2.lower() in BOOLEAN_WORDS:
            include_empty_fields = BOOLEAN_WORDS[delimiter_list2.lower()]
            delimiter_list2 = None
        delimiter = delimiter_list1 if delimiter_list2 is None else delimiter_list2
        news = iter(split(list2, delimiter, bool(include_empty_fields)))
        for old in split(list1, delimiter_list1):
            string = _swapped(string, old, next(news, ""), True, ignore_case)
        return string

    replace_list.__doc__ = help_
    names = aliases(delimiterList1="delimiter_list1 delimiter", delimiterList2="delimiter_list2")
    left_out = {"delimiterList2": ",", "includeEmptyFields": False}
    shown = ("delimiter_list1", "delimiter_list2")
    builtin(name, f"string.{name}", aliases=names, shown_as=shown, left_out=left_out)(replace_list)


_register_replace_list("replaceList", False, "Replaces each item of `list1`, in turn, with its partner in `list2`.")
_register_replace_list("replaceListNoCase", True, "Replaces each item of `list1`, in any case, with its partner.")

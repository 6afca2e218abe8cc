"""Sorting arrays, lists and structs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cfkernel.library.functions._checks import aliases, concurrent_modification, invalid_argument, joined
from cfkernel.library.functions.lists import DELIMITER, split
from cfkernel.library.functions.structs import struct_find
from cfkernel.library.registry import builtin
from cfkernel.machine.access import inspect, mutate
from cfkernel.machine.calls import call
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import to_function, to_int, to_number, to_string, to_struct
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function, Steps

_KEYS: dict[str, Callable[[Value], Value]] = {
    "text": to_string,
    "textnocase": lambda value: to_string(value).lower(),
    "numeric": to_number,
}


def _ordering(sort_type: str, sort_order: str) -> tuple[Callable[[Value], Value], bool]:
    """The sort key, and whether the order is reversed."""
    if sort_order.lower() not in ("asc", "desc"):
        raise CfmlError(f"invalid sort order type [{sort_order}], sort order types are [asc and desc]")
    if sort_type.lower() not in _KEYS:
        raise CfmlError(f"invalid sort type [{sort_type}], sort types are [text, textNoCase, numeric]")
    return _KEYS[sort_type.lower()], sort_order.lower() == "desc"


def _sort_simple(items: list[Value], sort_type: str, sort_order: str) -> None:
    key, descending = _ordering(sort_type, sort_order)
    try:
        items[:] = sorted(items, key=key, reverse=descending) if len(items) > 1 else items
    except CfmlError:
        hint = say("hint.sort.simple")
        raise CfmlError("can only sort arrays with simple values", hint=hint) from None


def _precedes(thread: Thread, comparator: Function, first: Value, second: Value) -> Steps:
    verdict = yield from call(thread, comparator, first, second)
    try:
        return to_int(verdict) < 0
    except CfmlError:
        reason = f"return value of the function [{comparator.code.name}] cannot be casted to an integer."
        raise invalid_argument("ArraySort", 2, "function", reason) from None


def _sort_by(thread: Thread, items: list[Value], comparator: Function) -> Steps:
    """Takes the run that the items start with, then inserts the rest by halving.

    Java does the same below 32 items, so the comparator sees the same pairs. Above that it merges, to the same result.
    """
    done, descending = 1, False
    while done < len(items):
        falls = yield from _precedes(thread, comparator, items[done], items[done - 1])
        if done > 1 and falls != descending:
            break
        descending = falls
        done += 1
    if descending:
        items[:done] = reversed(items[:done])
    while done < len(items):
        low, high = 0, done
        while low < high:
            middle = (low + high) // 2
            falls = yield from _precedes(thread, comparator, items[done], items[middle])
            low, high = (low, middle) if falls else (middle + 1, high)
        items.insert(low, items.pop(done))
        done += 1


def _replace_if_unchanged(array: Array, before: list[Value], after: list[Value]) -> bool:
    unchanged = array.items == before
    if unchanged:
        array.items[:] = after
    return unchanged


def _refuse_locale(function: str, locale_sensitive: bool) -> None:
    if locale_sensitive:
        raise Refusal(f"The localeSensitive argument of {function} is not supported.")


@builtin(
    "arraySort",
    "array.sort",
    mutates=True,
    chains=True,
    aliases=aliases(
        sortType="sortType_or_closure sort_type closure function udf callback",
        sortOrder="sort_order",
        localeSensitive="locale_sensitive",
    ),
)
def array_sort(
    thread: Thread,
    array: Array,
    sort_type: Value = "textNoCase",
    sort_order: str = "asc",
    locale_sensitive: bool = False,
) -> Steps:
    """Sorts an array in place: as "text", "textNoCase" or "numeric", or by a function that gives -1, 0 or 1."""
    _refuse_locale("arraySort", locale_sensitive)
    if not isinstance(sort_type, Function):
        yield from mutate(
            thread, array, "arraySort", partial(_sort_simple, array.items, to_string(sort_type), sort_order)
        )
        return True
    # Lucee holds the array's lock while it sorts. Starting again after another thread's change loses nothing either.
    while True:
        yield from inspect(thread, array, "arraySort")
        before, after = list(array.items), list(array.items)
        yield from _sort_by(thread, after, sort_type)
        stored = yield from mutate(thread, array, "arraySort", partial(_replace_if_unchanged, array, before, after))
        if stored:
            return True
        if not (array.shared and thread.machine.live):
            raise concurrent_modification()


@builtin("listSort", "string.listSort", aliases=DELIMITER | aliases(sortType="sort_type", sortOrder="sort_order"))
def list_sort(
    list_: str,
    sort_type: str = "textNoCase",
    sort_order: str = "asc",
    delimiters: str = ",",
    include_empty_fields: bool = False,
) -> str:
    """Gives a list in order: as "text", "textNoCase" or "numeric"."""
    items = split(list_, delimiters, include_empty_fields)
    _sort_simple(items, sort_type, sort_order)
    return joined(items, delimiters)


def _follow(value: Value, path: str) -> Value:
    for key in split(path, "."):
        value = struct_find(to_struct(value), key.strip())
    return value


@builtin("structSort", "struct.sort", aliases=aliases(sortType="sortTypeOrSortFunc", path="pathToSubElement"))
def struct_sort(
    thread: Thread, base: Struct, sort_type: Value = "text", sort_order: str = "asc", path: str = ""
) -> Steps:
    """Gives the keys in the order of their values, or of what `path` names in each; a function compares keys."""
    yield from inspect(thread, base, "structSort")
    keys = base.keys()
    if isinstance(sort_type, Function):
        yield from _sort_by(thread, keys, sort_type)
    else:
        key, descending = _ordering(to_string(sort_type), sort_order)
        keys.sort(key=lambda name: key(_follow(base.get(name), path)), reverse=descending)
    return Array(keys)


@builtin("structToSorted", "struct.toSorted", aliases=aliases(sortType="sortTypeOrSortFunc"))
def struct_to_sorted(
    base: Struct, sort_type: Value = "text", sort_order: str = "asc", locale_sensitive: bool = False
) -> Struct:
    """Gives an ordered struct with the same keys, sorted."""
    _refuse_locale("structToSorted", locale_sensitive)
    if not (isinstance(sort_type, str) and sort_type.lower() in ("text", "textnocase")):
        to_function(sort_type)
        raise Refusal("structToSorted with a function is not supported.", hint=say("hint.sort.struct"))
    key, descending = _ordering(sort_type, sort_order)
    return Struct(sorted(base.items(), key=lambda pair: key(pair[0]), reverse=descending), ordered=True)

"""each, map, filter, some, every and reduce for the characters of a string: a list with no delimiter, to Lucee."""

from __future__ import annotations

from cfkernel.library.checks import aliases
from cfkernel.library.registry import FUNCTIONS, builtin
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import NULL_POINTER, OUT_OF_ARRAY_BOUNDS, CfmlError
from cfkernel.values.functions import Function, Steps

_ALIASES = aliases(string="inputString object", closure="function callback udf", initialVal="initial initalValue")


def _as_list(thread: Thread, name: str, string: str, closure: Function | None, *more: Value) -> Steps:
    if closure is None and not string:
        return "" if name == "listmap" else False
    if closure is None:
        raise CfmlError(Words("failure.string.callback"), NULL_POINTER)
    over_list = FUNCTIONS[name]
    return (yield from over_list.implementation(thread, over_list.effect, string, closure, *more, ""))


@builtin("stringEach", "string.each", aliases=_ALIASES, prints_null=True)
def string_each(thread: Thread, string: str, closure: Function) -> Steps:
    """Calls a function with each character and its position."""
    yield from _as_list(thread, "listeach", string, closure)


@builtin("stringMap", aliases=_ALIASES)
def string_map(thread: Thread, string: str, closure: Function | None = None) -> Steps:
    """Joins what a function returns for each character and its position."""
    return (yield from _as_list(thread, "listmap", string, closure))


@builtin("stringMap", "string.map", function=False, aliases=_ALIASES)
def map_member(thread: Thread, string: str, closure: Function | None = None) -> Steps:
    """Joins what a function returns for each character and its position."""
    if closure is None:
        raise CfmlError(Words("failure.string.callback"), OUT_OF_ARRAY_BOUNDS)
    return (yield from string_map(thread, string, closure))


@builtin("stringFilter", "string.filter", aliases=_ALIASES)
def string_filter(thread: Thread, string: str, closure: Function) -> Steps:
    """Keeps the characters for which a function, given each with its position, returns true."""
    return (yield from _as_list(thread, "listfilter", string, closure))


@builtin("stringSome", "string.some", aliases=_ALIASES)
def string_some(thread: Thread, string: str, closure: Function | None = None) -> Steps:
    """Tells whether a function returns true for any character and its position."""
    return (yield from _as_list(thread, "listsome", string, closure))


@builtin("stringEvery", "string.every", aliases=_ALIASES)
def string_every(thread: Thread, string: str, closure: Function) -> Steps:
    """Tells whether a function returns true for every character and its position."""
    return (yield from _as_list(thread, "listevery", string, closure))


@builtin("stringReduce", "string.reduce", reads=Reads.TYPE, aliases=_ALIASES)
def string_reduce(thread: Thread, string: str, closure: Function, initial_val: Value = None) -> Steps:
    """Folds a string into one value: a function gets the result so far, and each character and its position."""
    return (yield from _as_list(thread, "listreduce", string, closure, initial_val))

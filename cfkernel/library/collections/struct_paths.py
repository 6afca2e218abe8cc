"""Functions that follow a path, or search, through structs inside structs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from cfkernel.library.checks import aliases, check_size, invalid_argument
from cfkernel.library.collections.structs import STRUCT, set_key
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import inspect, mutate
from cfkernel.runtime.paths import read_path, write_path
from cfkernel.values import audits
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.opaque import is_collection


def _children(owner: Value, path: str) -> Iterator[tuple[Value, str, Value, str]]:
    if isinstance(owner, Struct):
        return ((owner, key, value, f"{path}.{key}") for key, value in owner.items())
    filled = ((at, item) for at, item in enumerate(owner.items, 1) if item is not None)
    return ((owner, str(at), item, f"{path}[{at}]") for at, item in filled)


def _search(top: Struct, scope: str, match: Callable[[Value, str, Value, str], Struct | None]) -> Array:
    """Depth first, entering each struct and array once. `match` gets an owner, a key, its value and its path."""
    if scope.lower() not in ("one", "all"):
        reason = f"invalid scope definition [{scope}], valid scopes are [one, all]"
        raise invalid_argument("structFindValue", 3, "scope", reason)
    found: list[Value] = []
    entered: dict[int, Value] = {id(top): top}
    stack = [_children(top, "")]
    while stack and (scope.lower() == "all" or not found):
        child = next(stack[-1], None)
        if child is None:
            stack.pop()
            continue
        if (find := match(*child)) is not None:
            check_size(len(found) + 1)
            found.append(find)
        _, _, value, path = child
        if is_collection(value) and id(value) not in entered:
            entered[id(value)] = value
            stack.append(_children(value, path))
    return Array(found)


@builtin("structFindKey", "struct.findKey", reads=Reads.DEEP, lucee=audits.COMPARES, aliases=aliases(top="struct"))
def struct_find_key(top: Struct, key: str, scope: str = "one") -> Array:
    """Looks for a key at any depth, and gives the value, path and owner of the first find, or of all."""

    def match(owner: Value, name: str, value: Value, path: str) -> Struct | None:
        if name.upper() != key.upper():
            return None
        return Struct([("value", value), ("path", path), ("owner", owner)], ordered=True)

    return _search(top, scope, match)


@builtin("structFindValue", "struct.findValue", reads=Reads.DEEP, lucee=audits.COMPARES)
def struct_find_value(top: Struct, key: str, scope: str = "one") -> Array:
    """Looks for a simple value at any depth, and gives the path, key and owner of the first find, or of all."""

    def match(owner: Value, name: str, value: Value, path: str) -> Struct | None:
        if (
            isinstance(owner, Struct)
            and (value is None or is_simple(value))
            and to_string(value).lower() == key.lower()
        ):
            return Struct([("path", path), ("key", name), ("owner", owner)])
        return None

    return _search(top, scope, match)


@builtin("structGet", aliases=aliases(pathDesired="path"))
def struct_get(thread: Thread, frame: Frame, path_desired: str) -> Steps:
    """Gives the variable at a path such as "a.b.c"; if it is missing, puts an empty struct there first."""
    value = yield from read_path(thread, frame, path_desired)
    if value is None:
        value = Struct()
        yield from write_path(thread, frame, path_desired, value)
    return value


def _nest(thread: Thread, effect: Effect, struct: Struct, dotted: str, keep: bool) -> Steps:
    """Moves the value of the key "a.b" to the key "b" of the struct under "a"."""
    if keep:
        yield from inspect(thread, struct, effect, struct.slot(dotted))
        value = struct.get(dotted)
    else:
        value = yield from mutate(thread, struct, effect, partial(struct.delete, dotted), struct.slot(dotted))
    keys = dotted.split(".")
    while len(keys) > 1:
        key = keys.pop(0)
        yield from inspect(thread, struct, effect, struct.slot(key))
        inner = struct.get(key)
        if not (isinstance(inner, Struct) and is_collection(inner)):
            inner = Struct()
            yield from set_key(thread, effect, struct, key, inner)
        struct = inner
    yield from set_key(thread, effect, struct, keys[0], value)


@builtin(
    "structKeyTranslate",
    "struct.keyTranslate",
    reads=Reads.ITEMS,
    changes=Changes.KEY,
    lucee=audits.several("It moves each dotted key in turn."),
    aliases=STRUCT,
)
def struct_key_translate(
    thread: Thread, effect: Effect, struct: Struct, deep_translation: bool = False, leave_original_key: bool = False
) -> Steps:
    """Turns keys such as "a.b" into structs inside structs, and counts the keys that it turned."""
    count = 0
    entered: dict[Value, None] = {struct: None}
    pending: list[Value] = [struct]
    while pending:
        collection = pending.pop()
        yield from inspect(thread, collection, effect)
        children = list(_children(collection, ""))
        dotted = [key for _, key, _, _ in children if "." in key]
        for _, _, value, _ in children if deep_translation else ():
            if is_collection(value) and value not in entered:
                entered[value] = None
                pending.append(value)
        count += len(dotted)
        while dotted:
            key = dotted.pop(0)
            yield from _nest(thread, effect, collection, key, leave_original_key)
    return count

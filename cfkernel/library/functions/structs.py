"""Structs. Lucee makes one read, write or removal of a key atomic; a function that needs several takes a step each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from cfkernel.library.functions._checks import aliases, check_size, invalid_argument, joined
from cfkernel.library.registry import builtin
from cfkernel.machine.access import inspect, mutate
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values import copying
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Function, Steps

_STRUCT = aliases(struct="structure object")


@builtin("structNew")
def struct_new(type_: str = "normal", on_missing_key: Function | None = None) -> Struct:
    """Makes an empty struct; the type "ordered" keeps its keys in the order that they were added."""
    kind = type_.strip().lower()
    if on_missing_key is not None:
        raise Refusal("The onMissingKey argument of structNew is not supported.")
    if kind in ("casesensitive", "ordered-casesensitive", "weak", "soft") or kind.startswith("max:"):
        raise Refusal(f'structNew("{type_}") is not supported.', hint=say("hint.struct.kinds"))
    if kind not in ("normal", "regular", "ordered", "linked", "sync", "synchronized"):
        valid = "normal, weak, linked, soft, synchronized,ordered-casesensitive,casesensitive,max:<number>"
        raise CfmlError(f"valid struct types are [{valid}]", "application")
    return Struct(ordered=kind in ("ordered", "linked"))


@builtin("structCount", "struct.count", "struct.len", "struct.size", aliases=_STRUCT)
def struct_count(struct: Struct) -> float:
    """Counts the keys of a struct."""
    return float(struct.size())


@builtin("structIsEmpty", "struct.isEmpty", aliases=_STRUCT)
def struct_is_empty(struct: Struct) -> bool:
    """Tells whether a struct has no keys."""
    return struct.size() == 0


@builtin("structKeyList", "struct.keyList", aliases=_STRUCT | aliases(delimiter="delimiters"))
def struct_key_list(struct: Struct, delimiter: str = ",") -> str:
    """Gives the keys as a list."""
    return joined(struct.keys(), delimiter)


@builtin("structKeyArray", "struct.keyArray", aliases=_STRUCT)
def struct_key_array(struct: Struct) -> Array:
    """Gives the keys as an array."""
    return Array(struct.keys())


@builtin("structValueArray", "struct.valueArray", aliases=_STRUCT)
def struct_value_array(struct: Struct) -> Array:
    """Gives the values as an array."""
    return Array([value for _, value in struct.items()])


@builtin("structKeyExists", "struct.keyExists", "struct.containsKey", keyed=True, aliases=_STRUCT)
def struct_key_exists(struct: Struct, key: str) -> bool:
    """Tells whether a key has a value."""
    return struct.has(key)


@builtin("structFind", "struct.find", keyed=True, aliases=_STRUCT)
def struct_find(struct: Struct, key: str, default_value: Value = None) -> Value:
    """Gives the value of a key; a missing key gives `defaultValue` or an error."""
    value = struct.get(key)
    if value is None and default_value is None:
        raise CfmlError(struct.missing(key), hint=did_you_mean(key, struct.keys()))
    return default_value if value is None else value


def _store(struct: Struct, key: str, value: Value) -> None:
    struct.set(key, value)
    if struct.shared:
        share(value)


@builtin(
    "structInsert",
    "struct.insert",
    mutates=True,
    keyed=True,
    chains=True,
    aliases=_STRUCT | aliases(allowOverwrite="overwrite"),
)
def struct_insert(thread: Thread, struct: Struct, key: str, value: Value, allow_overwrite: bool = False) -> Steps:
    """Checks that a key is new and then sets it, so two threads can both succeed."""
    if not allow_overwrite:
        yield from inspect(thread, struct, "structInsert", key.upper())
        if struct.has(key):
            raise CfmlError(f"key [{key}] already exist in struct")
    yield from mutate(thread, struct, "structInsert", partial(_store, struct, key, value), key.upper())
    return True


@builtin("structUpdate", "struct.update", mutates=True, keyed=True, chains=True, aliases=_STRUCT)
def struct_update(thread: Thread, struct: Struct, key: str, value: Value) -> Steps:
    """Checks that a key exists and then sets it."""
    yield from inspect(thread, struct, "structUpdate", key.upper())
    struct_find(struct, key)
    yield from mutate(thread, struct, "structUpdate", partial(_store, struct, key, value), key.upper())
    return True


@builtin(
    "structDelete",
    "struct.delete",
    mutates=True,
    keyed=True,
    chains=True,
    aliases=_STRUCT | aliases(indicateNotExisting="indicateExists"),
)
def struct_delete(struct: Struct, key: str, indicate_not_existing: bool = False) -> bool:
    """Removes a key in one step; with `indicateNotExisting`, tells whether it was there."""
    return struct.delete(key) is not None or not indicate_not_existing


@builtin("structClear", "struct.clear", mutates=True, chains=True, aliases=_STRUCT)
def struct_clear(struct: Struct) -> bool:
    """Removes all the keys."""
    struct.clear()
    return True


@builtin("structAppend", "struct.append", mutates=True, chains=True)
def struct_append(thread: Thread, struct1: Struct, struct2: Struct, overwrite_flag: bool = True) -> Steps:
    """Copies the keys of the second struct into the first, one by one."""
    yield from inspect(thread, struct2, "structAppend")
    pairs, done = struct2.items(), 0
    while done < len(pairs):
        key, value = pairs[done]
        done += 1
        if not overwrite_flag:
            yield from inspect(thread, struct1, "structAppend", key.upper())
            if struct1.has(key):
                continue
        yield from mutate(thread, struct1, "structAppend", partial(_store, struct1, key, value), key.upper())
    return True


@builtin("structCopy", "struct.copy", deep=True, aliases=_STRUCT)
def struct_copy(struct: Struct) -> Struct:
    """Copies a struct and the arrays directly in it; the structs in it stay the same objects."""
    pairs = ((key, Array(list(value.items)) if isinstance(value, Array) else value) for key, value in struct.items())
    return Struct(pairs, ordered=struct.ordered)


@builtin(
    "duplicate",
    "struct.duplicate",
    "array.duplicate",
    "query.duplicate",
    deep=True,
    aliases=aliases(object="variable_name obj"),
)
def duplicate(object_: Value, deep_copy: bool = True) -> Value:
    """Copies a value and all that is in it, so that the copy shares nothing with it."""
    if deep_copy:
        return copying.duplicate(object_)
    if isinstance(object_, Struct):
        return Struct(object_.items(), ordered=object_.ordered)
    return Array(list(object_.items)) if isinstance(object_, Array) else object_


def _children(owner: Value, path: str) -> Iterator[tuple[Value, str, Value, str]]:
    if isinstance(owner, Struct):
        return ((owner, key, value, f"{path}.{key}") for key, value in owner.items())
    return ((owner, "", item, f"{path}[{position}]") for position, item in enumerate(owner.items, 1))


def _search(top: Struct, scope: str, wanted: Callable[[str, Value], bool], shown: str) -> Array:
    """Depth first, entering each struct and array once. Each find has its owner, its path and its `shown` field."""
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
        owner, key, value, path = child
        if isinstance(owner, Struct) and wanted(key, value):
            check_size(len(found) + 1)
            found.append(Struct([("owner", owner), ("path", path), (shown, key if shown == "key" else value)]))
        if isinstance(value, Struct | Array) and id(value) not in entered:
            entered[id(value)] = value
            stack.append(_children(value, path))
    return Array(found)


@builtin("structFindKey", "struct.findKey", deep=True, aliases=aliases(top="struct"))
def struct_find_key(top: Struct, key: str, scope: str = "one") -> Array:
    """Looks for a key at any depth, and gives the owner, path and value of the first find, or of all."""
    return _search(top, scope, lambda name, _: name.upper() == key.upper(), "value")


@builtin("structFindValue", "struct.findValue", deep=True)
def struct_find_value(top: Struct, key: str, scope: str = "one") -> Array:
    """Looks for a simple value at any depth, and gives the owner, path and key of the first find, or of all."""
    return _search(top, scope, lambda _, value: is_simple(value) and to_string(value).lower() == key.lower(), "key")

"""Structs. Lucee makes one read, write or removal of a key atomic; a function that needs several takes a step each."""

from __future__ import annotations

from functools import partial

from cfkernel.library.checks import aliases, joined
from cfkernel.library.collections._equality import same
from cfkernel.library.collections._varieties import CaseSensitiveStruct, ListeningStruct
from cfkernel.library.registry import ABSENT, builtin
from cfkernel.library.shortcuts import IS_KEYED, Shortcut
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.access import inspect, mutate, read_whole
from cfkernel.values import audits, copying
from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Function, Steps
from cfkernel.values.key_order import CONCURRENT, PLAIN, TABLES

STRUCT = aliases(struct="structure object")
_DELETION = (Shortcut(2, IS_KEYED, "True", "{0}.delete({1})"),)
_ORDERED_TYPES = ("ordered", "linked")
_CASE_SENSITIVE_TYPES = ("casesensitive", "ordered-casesensitive")


@builtin("structNew")
def struct_new(type_: str = "synchronized", on_missing_key: Function | None = None) -> Struct:
    """Makes an empty struct: "ordered" keeps its keys in the order that they came, and "caseSensitive" minds case."""
    kind = type_.lower()
    if kind in _CASE_SENSITIVE_TYPES:
        if on_missing_key is not None:
            raise CfmlError(f"type [{type_}] is not supported in combination with onMissingKey listener", "application")
        return CaseSensitiveStruct((), PLAIN, ordered=kind != "casesensitive")
    if kind.startswith("max:"):
        raise Refusal(Words("refusal.unsupported", what=f'structNew("{type_}")'), hint=say("hint.struct.kinds"))
    if kind not in (*TABLES, *_ORDERED_TYPES):
        valid = "normal, weak, linked, soft, synchronized,ordered-casesensitive,casesensitive,max:<number>"
        raise CfmlError(f"valid struct types are [{valid}]", "application")
    table, ordered = TABLES.get(kind, CONCURRENT), kind in _ORDERED_TYPES
    if on_missing_key is not None:
        return ListeningStruct(on_missing_key, table.guard, ordered=ordered)
    return Struct((), table, ordered=ordered)


@builtin("struct", reads=Reads.TYPE, variadic=True)
def struct_from(named: Value = None) -> Struct:
    """Makes a struct of its named arguments."""
    if isinstance(named, Array) and named.items:
        example = 'struct(name:"value",name2:"value2")'
        raise CfmlError(f"invalid argument for function struct, only named arguments are allowed like {example}")
    return Struct(named.items()) if isinstance(named, Struct) else Struct()


@builtin(
    "structCount", "struct.count", "struct.len", "struct.size", reads=Reads.SIZE, lucee=audits.ONE_CALL, aliases=STRUCT
)
def struct_count(struct: Struct) -> float:
    """Counts the keys of a struct."""
    return float(struct.size())


@builtin("structIsEmpty", "struct.isEmpty", reads=Reads.SIZE, lucee=audits.ONE_CALL, aliases=STRUCT)
def struct_is_empty(struct: Struct) -> bool:
    """Tells whether a struct has no keys."""
    return struct.size() == 0


@builtin(
    "structKeyList",
    "struct.keyList",
    reads=Reads.SIZE,
    lucee=audits.THROUGH_KEYS,
    aliases=STRUCT | aliases(delimiter="delimiters"),
)
def struct_key_list(struct: Struct, delimiter: str = ",") -> str:
    """Gives the keys as a list."""
    return joined(struct.keys(), delimiter)


@builtin("structKeyArray", "struct.keyArray", reads=Reads.SIZE, lucee=audits.THROUGH_KEYS, aliases=STRUCT)
def struct_key_array(struct: Struct) -> Array:
    """Gives the keys as an array."""
    return Array(struct.keys())


@builtin(
    "structValueArray", "struct.valueArray", reads=Reads.ITEMS, lucee=audits.THROUGH_KEYS, shows=True, aliases=STRUCT
)
def struct_value_array(struct: Struct) -> Array:
    """Gives the values as an array."""
    return Array([value for _, value in struct.items()])


@builtin(
    "structKeyExists",
    "struct.keyExists",
    "struct.containsKey",
    reads=Reads.KEY,
    lucee=audits.ONE_CALL,
    aliases=STRUCT,
    asks="exists",
    gives="boolean",
    shortcuts=(Shortcut(2, IS_KEYED, "{0}.data.get({1}.upper()) is not None"),),
)
def struct_key_exists(struct: Struct, key: str) -> bool:
    """Tells whether a key has a value."""
    return struct.has(key)


@builtin("structFind", "struct.find", reads=(Reads.KEY, Reads.TYPE), lucee=audits.ONE_CALL, aliases=STRUCT)
def struct_find(struct: Struct, key: str, default_value: Value = ABSENT) -> Value:
    """Gives the value of a key; a missing key gives `defaultValue` or an error."""
    value = struct.get(key)
    if value is None and default_value is ABSENT:
        raise CfmlError(struct.missing(key), hint=did_you_mean(key, struct.keys()))
    return default_value if value is None else value


def _store(struct: Struct, key: str, value: Value) -> None:
    struct.set(key, value)
    if struct.shared:
        share(value)


def set_key(thread: Thread, effect: Effect, struct: Struct, key: str, value: Value) -> Steps:
    return mutate(thread, struct, effect, partial(_store, struct, key, value), struct.slot(key))


@builtin(
    "structInsert",
    "struct.insert",
    reads=(Reads.KEY, Reads.TYPE),
    changes=Changes.KEY,
    lucee=audits.CHECKS_AND_SETS,
    chains=True,
    aliases=STRUCT | aliases(allowOverwrite="overwrite"),
    shortcuts=(Shortcut(3, IS_KEYED + " and {1}.upper() not in {0}.data", "poke({0}, {1}, {2})"),),
)
def struct_insert(
    thread: Thread, effect: Effect, struct: Struct, key: str, value: Value, allow_overwrite: bool = False
) -> Steps:
    """Checks that a key is new and then sets it, so two threads can both succeed."""
    if not allow_overwrite:
        yield from inspect(thread, struct, effect, struct.slot(key))
        if struct.has(key):
            raise CfmlError(f"key [{key}] already exist in struct")
    yield from set_key(thread, effect, struct, key, value)
    return True


@builtin(
    "structUpdate",
    "struct.update",
    reads=(Reads.KEY, Reads.TYPE),
    changes=Changes.KEY,
    lucee=audits.CHECKS_AND_SETS,
    chains=True,
    aliases=STRUCT,
)
def struct_update(thread: Thread, effect: Effect, struct: Struct, key: str, value: Value) -> Steps:
    """Checks that a key exists and then sets it."""
    yield from inspect(thread, struct, effect, struct.slot(key))
    struct_find(struct, key)
    yield from set_key(thread, effect, struct, key, value)
    return True


@builtin(
    "structDelete",
    reads=Reads.KEY,
    changes=Changes.KEY,
    lucee=audits.ONE_CALL,
    aliases=STRUCT | aliases(indicateNotExisting="indicateExists"),
    shortcuts=_DELETION,
)
def struct_delete(struct: Struct, key: str, indicate_not_existing: bool = False) -> bool:
    """Removes a key in one step; with `indicateNotExisting`, tells whether it was there."""
    return struct.delete(key) is not None or not indicate_not_existing


@builtin(
    "structDelete",
    "struct.delete",
    reads=Reads.KEY,
    changes=Changes.KEY,
    lucee=audits.ONE_CALL,
    function=False,
    chains=True,
    shortcuts=_DELETION,
    aliases=STRUCT | aliases(indicateNotExisting="indicateExists"),
)
def delete_member(struct: Struct, key: str, indicate_not_existing: bool = False) -> None:
    """Removes a key in one step; with `indicateNotExisting`, throws if it was not there."""
    if not struct_delete(struct, key, indicate_not_existing):
        raise CfmlError(f"Cannot delete item with key {key}", "template")


@builtin(
    "structClear",
    "struct.clear",
    reads=Reads.TYPE,
    changes=Changes.ALL,
    lucee=audits.ONE_CALL,
    chains=True,
    aliases=STRUCT,
)
def struct_clear(struct: Struct) -> bool:
    """Removes all the keys."""
    struct.clear()
    return True


@builtin(
    "structAppend",
    "struct.append",
    reads=(Reads.TYPE, Reads.ITEMS),
    changes=Changes.KEY,
    lucee=audits.SETS_EACH_KEY,
    chains=True,
)
def struct_append(
    thread: Thread, effect: Effect, struct1: Struct, struct2: Struct, overwrite_flag: bool = True
) -> Steps:
    """Copies the keys of the second struct into the first, one by one."""
    pairs = yield from read_whole(thread, struct2, effect.walking(audits.THROUGH_KEYS), struct2.items)
    done = 0
    while done < len(pairs):
        key, value = pairs[done]
        done += 1
        if not overwrite_flag:
            yield from inspect(thread, struct1, effect, struct1.slot(key))
            if struct1.has(key):
                continue
        yield from set_key(thread, effect, struct1, key, value)
    return True


@builtin("structCopy", "struct.copy", reads=Reads.DEEP, lucee=audits.COPIES_THE_OUTERMOST, shows=True, aliases=STRUCT)
def struct_copy(struct: Struct) -> Struct:
    """Copies a struct and the arrays directly in it; the structs in it stay the same objects."""
    copy: Struct = copying.shallow_copy(struct)
    for key, value in struct.items():
        if isinstance(value, Array):
            copy.set(key, copying.shallow_copy(value))
    return copy


@builtin(
    "duplicate",
    "struct.duplicate",
    "array.duplicate",
    "query.duplicate",
    "date.duplicate",
    reads=Reads.DEEP,
    lucee=audits.COPIES,
    shows=True,
    aliases=aliases(object="variable_name obj"),
)
def duplicate(object_: Value, deep_copy: bool = True) -> Value:
    """Copies a value and all that is in it, so that the copy shares nothing with it."""
    return copying.duplicate(object_, trims=True) if deep_copy else copying.shallow_copy(object_)


@builtin(
    "objectEquals",
    reads=Reads.DEEP,
    lucee=audits.COMPARES,
    aliases=aliases(left="param1 clientObject", right="param2 originalObject"),
)
def object_equals(left: Value, right: Value, case_sensitive: bool = False) -> bool:
    """Tells whether two values have the same contents, to any depth."""
    return same(left, right, ignore_case=not case_sensitive)

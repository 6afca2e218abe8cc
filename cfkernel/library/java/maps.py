"""ConcurrentHashMap, which CFML also uses as a struct, and the set that is made from one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from cfkernel.library.collections._varieties import CaseSensitiveStruct
from cfkernel.library.java.hashes import by_bucket
from cfkernel.library.java.lists import Entry, Iterator
from cfkernel.library.java.methods import (
    CONCURRENT,
    Given,
    JavaObject,
    equals,
    illegal_argument,
    is_a,
    java_error,
    method,
    not_null,
    unsupported_here,
)
from cfkernel.machine.events import Key
from cfkernel.machine.synchronisers import Operation, Synchroniser, perform
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.values.casts import is_number, to_string, type_name
from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.errors import NULL_POINTER, CfmlError
from cfkernel.values.functions import Function, Steps
from cfkernel.values.key_order import PLAIN, listing
from cfkernel.values.opaque import Keyed

MOST_SHOWN = 90
_UNSUPPORTED = "#"
_TAKE_A_LAMBDA = ("compute", "computeifabsent", "computeifpresent", "merge")


def _place(key: Value) -> str:
    """A string keeps its case and is put in quotes, which sets it apart from a number."""
    if key is None:
        raise java_error(NULL_POINTER, 'Cannot invoke "Object.hashCode()" because "key" is null')
    if isinstance(key, JavaObject) and is_a(key, "Reference"):
        return f"@{key.identity_hash:x}"
    if not (isinstance(key, str) or is_number(key)):
        return f"{_UNSUPPORTED}{type_name(key)}"
    return f'"{key}"' if isinstance(key, str) else repr(float(key)).removesuffix(".0")


def _new_place(key: Value) -> str:
    """Any key may be looked for, since a map that cannot hold it does not have it."""
    if (place := _place(key)).startswith(_UNSUPPORTED):
        raise unsupported_here(Words("feature.java.map-key", type=type_name(key)))
    return place


def _key(place: str) -> Value:
    if place.startswith("@"):
        raise unsupported_here(Words("feature.java.reference-keys"))
    return place[1:-1] if place.startswith('"') else float(place)


def _changed(copy: Struct, before: list[tuple[str, Value]], key: str | None) -> list[tuple[str, Value]]:
    old = dict(before)
    return [(each, value) for each, value in copy.data.items() if each == key or old.get(each) is not value]


class ConcurrentTable(JavaObject, Synchroniser):
    """It lists its keys by bucket. Those of one bucket are sorted, so that the order never tells which came first."""

    __slots__ = ()

    settings = ()
    contested = by_key = copied = True

    def mark(self, key: Key) -> tuple[Value, ...]:
        return len(self.data), self.data.get(str(key))

    def on_show(self) -> dict[str, Value]:
        return {"class": self.title, "size": len(self.data)} | dict(islice(self.data.items(), MOST_SHOWN))

    def _keys(self) -> list[Value]:
        keys = by_bucket(list(map(_key, sorted(self.data))), len(self.data) + 1)
        return keys[::-1] if listing() == "probing" else keys

    def keys(self) -> list[str]:
        return list(map(to_string, self._keys()))

    def size(self) -> int:
        return len(self.data)

    @method("size mappingCount")
    def length(self, thread: Thread) -> Operation:
        return Operation(self.size, None, looks=True)

    @method("isEmpty")
    def is_empty(self, thread: Thread) -> Operation:
        return Operation(lambda: not self.data, None, looks=True)


class KeySet(ConcurrentTable):
    """What `newKeySet` gives."""

    __slots__ = ()

    title = "ConcurrentHashMap$KeySetView"

    @method("add", "any")
    def add(self, thread: Thread, key: Value) -> Operation:
        place = _new_place(key)
        return Operation(
            lambda: place not in self.data and self.data.setdefault(place, True), place, gives=True, compares=True
        )

    @method("remove", "any")
    def remove(self, thread: Thread, key: Value) -> Operation:
        place = _place(key)
        return Operation(lambda: self.data.pop(place, False), place, gives=True)

    @method("contains", "any")
    def contains(self, thread: Thread, key: Value) -> Operation:
        place = _place(key)
        return Operation(lambda: place in self.data, place, looks=True)

    empty = method("clear")(lambda self, thread: Operation(lambda: self.data.clear(), None, takes=False))
    to_array = method("toArray")(lambda self, thread: Operation(lambda: Array(self._keys()), None))
    iterator = method("iterator")(lambda self, thread: Operation(lambda: Iterator(self._keys()), None))


class _Entries(CaseSensitiveStruct):
    """Some of a map's entries, for a built-in that takes a struct."""

    __slots__ = ()

    def missing(self, key: str) -> str:
        return f"Key [{key}] doesn't exist in Map ({ConcurrentHashMap.java_name()})"


class ConcurrentHashMap(Keyed, ConcurrentTable):
    __slots__ = ()

    title, supertypes = "ConcurrentHashMap", ("java.util.Map", f"{CONCURRENT}.ConcurrentMap")
    passes_for_struct, passes_for_object = True, False
    fits, may_fit = ("struct",), ()
    constructors = ("", "int", "int any", "int any int", "pairs")

    def __init__(self, thread: Thread, source: int | list[tuple[str, Value]] = 0, *tuning: Value) -> None:
        if isinstance(source, int) and source < 0:
            raise illegal_argument()
        super().__init__()
        for key, value in () if isinstance(source, int) else source:
            self._put(_place(key), not_null(value))

    def items(self) -> list[tuple[str, Value]]:
        return [(to_string(key), self.data[_place(key)]) for key in self._keys()]

    def lacks(self, name: str, given: Given) -> CfmlError:
        if name.lower() not in _TAKE_A_LAMBDA or not any(isinstance(each, Function) for each in given):
            return super().lacks(name, given)
        hint = say("hint.java.lambda.map")
        return CfmlError(f"The function [{name}] does not exist in the Struct.", hint=hint)

    def missing(self, key: str) -> str:
        return _Entries().missing(key)

    def read_key(self, thread: Thread, key: str) -> Steps:
        return perform(thread, self, "get", self.look_up(thread, key))

    def write_key(self, thread: Thread, key: str, value: Value) -> Steps:
        return perform(thread, self, "put", self.put(thread, key, value))

    def _entries(self, key: str | None) -> Struct:
        pairs = self.items() if key is None else [(key, self.data[_place(key)])] if _place(key) in self.data else []
        return _Entries(pairs, PLAIN, ordered=True)

    def as_struct(self, thread: Thread, name: str, key: str | None) -> Steps:
        """A copy of the entry with that key, or with None of them all."""
        copies: list[Struct] = []

        def copy() -> int | bool:
            copies.append(self._entries(key))
            return len(self.data) if key is None else _place(key) in self.data

        yield from perform(thread, self, name, Operation(copy, None if key is None else _place(key), looks=True))
        return copies.pop()

    def change_as_struct(self, thread: Thread, name: str, key: str | None, action: Callable[[Struct], Value]) -> Steps:
        """In one step."""

        def change() -> Value:
            entries = self._entries(key)
            before, result = list(entries.data.items()), action(entries)
            for each, value in _changed(entries, before, None):
                self._put(_place(each), not_null(value))
            if key is None and not entries.data:
                self.data.clear()
            for gone in (each for each, _ in before if each not in entries.data):
                self.data.pop(_place(gone), None)
            return result

        return perform(thread, self, name, Operation(change, None if key is None else _place(key), gives=True))

    def put_back(self, thread: Thread, copy: Struct, before: list[tuple[str, Value]], key: str | None = None) -> Steps:
        """Puts the entry with that key, and each that is not as it was."""
        pending = _changed(copy, before, key)
        while pending:
            yield from self.write_key(thread, *pending.pop(0))

    def _put(self, place: str, value: Value) -> Value:
        share(value)
        old, self.data[place] = self.data.get(place), value
        return old

    @method("get", "any")
    def look_up(self, thread: Thread, key: Value) -> Operation:
        return self.get_or_default(thread, key, None)

    @method("getOrDefault", "any any")
    def get_or_default(self, thread: Thread, key: Value, default: Value) -> Operation:
        place = _place(key)
        return Operation(lambda: self.data.get(place, default), place, looks=True)

    @method("containsKey", "any")
    def contains_key(self, thread: Thread, key: Value) -> Operation:
        place = _place(key)
        return Operation(lambda: place in self.data, place, looks=True)

    @method("put", "any any")
    def put(self, thread: Thread, key: Value, value: Value) -> Operation:
        place = _new_place(not_null(key))
        not_null(value)
        return Operation(lambda: self._put(place, value), place, gives=True, overwrites=True)

    @method("putIfAbsent", "any any")
    def put_if_absent(self, thread: Thread, key: Value, value: Value) -> Operation:
        place = _new_place(not_null(key))
        not_null(value)

        def put() -> Value:
            return self.data[place] if place in self.data else self._put(place, value)

        return Operation(put, place, gives=True, compares=True)

    @method("replace", "any any", "any any any")
    def replace(self, thread: Thread, key: Value, *values: Value) -> Operation:
        place = _place(not_null(key))
        *expected, value = map(not_null, values)

        def replace() -> Value:
            matches = place in self.data and all(equals(self.data[place], each) for each in expected)
            old = self._put(place, value) if matches else None
            return matches if expected else old

        return Operation(replace, place, gives=True, compares=bool(expected))

    @method("remove", "any", "any any", runs_out="quietly")
    def remove(self, thread: Thread, key: Value, *expected: Value) -> Operation:
        place = _place(key)

        def remove() -> Value:
            matches = place in self.data and all(equals(self.data[place], each) for each in expected)
            old = self.data.pop(place) if matches else None
            return matches if expected else old

        return Operation(remove, place, gives=True, compares=bool(expected))

    @method("containsValue contains", "any")
    def contains_value(self, thread: Thread, value: Value) -> Operation:
        not_null(value)
        return Operation(lambda: any(equals(each, value) for each in self.data.values()), None)

    @method("clear")
    def empty(self, thread: Thread) -> Operation:
        def clear() -> Value:
            self.data.clear()
            return self

        return Operation(clear, None, takes=False)

    @method("putAll", "pairs")
    def put_all(self, thread: Thread, pairs: list[tuple[str, Value]]) -> Steps:
        return self.put_back(thread, _Entries(pairs), [])

    def _listed(self, make: Callable[[list[Value]], Value], part: Callable[[Value, Value], Value]) -> Operation:
        return Operation(lambda: make([part(key, self.data[_place(key)]) for key in self._keys()]), None)

    key_set = method("keySet")(lambda self, thread: self._listed(Array, lambda key, _: key))
    values = method("values")(lambda self, thread: self._listed(Array, lambda _, value: value))
    entry_set = method("entrySet")(lambda self, thread: self._listed(Array, Entry))
    each_key = method("keys")(lambda self, thread: self._listed(Iterator, lambda key, _: key))
    each_value = method("elements")(lambda self, thread: self._listed(Iterator, lambda _, value: value))
    new_key_set = method("newKeySet", "", "int", static=True)(lambda self, thread, *capacity: KeySet())

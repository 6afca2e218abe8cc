"""Java's plain maps and sets. Their keys are text or numbers, case matters, and they come in Java's order."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from cfkernel.library.checks import check_size
from cfkernel.library.collections._varieties import CaseSensitiveStruct
from cfkernel.library.java.contents import SLOTS, Contents, constructor, end_of, natural_order
from cfkernel.library.java.hashes import by_bucket
from cfkernel.library.java.lists import ArrayList, Entry, Iterator
from cfkernel.library.java.methods import JavaObject, equals, java_text, method
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import is_number, type_name
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Changes, Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.guards import Guard
from cfkernel.values.opaque import Unguarded

MOST_SHOWN = 90
_BY_KEY = ("get", "getOrDefault", "containsKey", "put", "putIfAbsent", "remove")


class _NumberKey(str):
    """A map's key that was given as a number."""

    __slots__ = ()


def _place(key: Value) -> str:
    if not (isinstance(key, str) or is_number(key)):
        message = Words("refusal.java.key", type=type_name(key))
        raise Refusal(message, hint=say("hint.use-lucee"))
    return key if isinstance(key, str) else _NumberKey(repr(float(key)).removesuffix(".0"))


def _key(place: str) -> Value:
    return float(place) if isinstance(place, _NumberKey) else place


def _in_order(title: str, keys: list[Value]) -> list[Value]:
    if title.startswith("Linked"):
        return keys
    if title.startswith("Tree"):
        return sorted(keys, key=natural_order(keys))
    return by_bucket(keys, len(keys))


class HashSet(Contents, JavaObject, Unguarded):
    __slots__ = SLOTS

    title = "HashSet"
    init = constructor("items")
    copied = True

    @staticmethod
    def _entry(value: Value) -> str:
        return f'"{value}"' if isinstance(value, str) else str(_place(value))

    def fill(self, source: list[Value]) -> None:
        self.data.update({self._entry(each): each for each in source})
        check_size(len(self.data))

    def keys(self) -> list[Value]:
        return _in_order(self.title, list(self.data.values()))

    def as_array(self) -> Array:
        return Array(self.keys())

    def as_text(self) -> str:
        return java_text(self.as_array())

    def on_show(self) -> dict[str, Value]:
        shown = enumerate(islice(self.data.values(), MOST_SHOWN), 1)
        return {"class": self.title, "size": len(self.data)} | {str(place): each for place, each in shown}

    @method("add", "any", changes=Changes.APPEND)
    def add(self, thread: Thread, value: Value) -> bool:
        return self.add_all(thread, [value])

    @method("addAll", "items", changes=Changes.ALL)
    def add_all(self, thread: Thread, items: list[Value]) -> bool:
        before = len(self.data)
        self.fill(items)
        return len(self.data) > before

    @method("remove", "any", changes=Changes.ALL)
    def remove(self, thread: Thread, value: Value) -> bool:
        return self.data.pop(self._entry(value), None) is not None

    @method("removeAll", "items", changes=Changes.ALL)
    def remove_all(self, thread: Thread, items: list[Value]) -> bool:
        return sum(self.remove(thread, each) for each in items) > 0

    @method("retainAll", "items", changes=Changes.ALL)
    def retain_all(self, thread: Thread, items: list[Value]) -> bool:
        kept = set(map(self._entry, items))
        return self.remove_all(thread, [each for entry, each in self.data.items() if entry not in kept])

    @method("clear", changes=Changes.ALL)
    def empty(self, thread: Thread) -> None:
        self.data.clear()

    @method("contains", "any")
    def contains(self, thread: Thread, value: Value) -> bool:
        return self._entry(value) in self.data

    @method("containsAll", "items")
    def contains_all(self, thread: Thread, items: list[Value]) -> bool:
        return all(self._entry(each) in self.data for each in items)

    @method("equals", "set")
    def is_equal(self, thread: Thread, entries: list[str] | None) -> bool:
        return sorted(self.data) == entries

    @method("size", reads=Reads.SIZE)
    def length(self, thread: Thread) -> int:
        return len(self.data)

    @method("isEmpty", reads=Reads.SIZE)
    def is_empty(self, thread: Thread) -> bool:
        return not self.data

    @method("toArray")
    def to_array(self, thread: Thread) -> Array:
        return self.as_array()

    @method("iterator")
    def iterator(self, thread: Thread) -> Iterator:
        return Iterator(self.keys())


class LinkedHashSet(HashSet):
    __slots__ = ()

    title = "LinkedHashSet"


class TreeSet(HashSet):
    __slots__ = ()

    title = "TreeSet"

    @method("first")
    def first(self, thread: Thread) -> Value:
        return end_of(self.keys(), 0)

    @method("last")
    def last(self, thread: Thread) -> Value:
        return end_of(self.keys(), -1)


class HashMap(Contents, CaseSensitiveStruct, Unguarded):
    """Lucee takes it for a struct. `keySet`, `values` and `entrySet` give copies, where Java gives views."""

    __slots__ = SLOTS

    title = "HashMap"
    init = method("init", "", "pairs", "int", "int double")(lambda self, thread, *given: self.start(thread, *given[:1]))

    @property
    def guard(self) -> Guard:
        return Guard.JAVA

    def fill(self, source: list[tuple[str, Value]]) -> None:
        for key, value in source:
            self.set(key, value)

    def only_key(self, thread: Thread, name: str, arguments: Sequence[Value]) -> str | None:
        if name not in _BY_KEY:
            return None
        note_read(thread, self, "#synchronised")
        return str(_place(arguments[0])) if self.synchronised else None

    def _keys(self) -> list[Value]:
        return _in_order(self.title, list(map(_key, self.data)))

    def items(self) -> list[tuple[str, Value]]:
        return [(place, self.data[place]) for place in map(_place, self._keys())]

    def missing(self, key: str) -> str:
        return f"Key [{key}] doesn't exist in Map ({self.java_name()})"

    @method("put", "any any", changes=Changes.ALL)
    def put(self, thread: Thread, key: Value, value: Value) -> Value:
        old = self.get(_place(key))
        self.set(_place(key), value)
        return old

    @method("putIfAbsent", "any any", changes=Changes.ALL)
    def put_if_absent(self, thread: Thread, key: Value, value: Value) -> Value:
        return self.get(_place(key)) if self.has(_place(key)) else self.put(thread, key, value)

    @method("putAll", "pairs", changes=Changes.ALL)
    def put_all(self, thread: Thread, pairs: list[tuple[str, Value]]) -> None:
        self.fill(pairs)

    @method("remove", "any", changes=Changes.ALL)
    def remove(self, thread: Thread, key: Value) -> Value:
        return self.delete(_place(key))

    @method("get", "any")
    def look_up(self, thread: Thread, key: Value) -> Value:
        return self.get(_place(key))

    @method("getOrDefault", "any any")
    def get_or_default(self, thread: Thread, key: Value, default: Value) -> Value:
        return self.data.get(_place(key), default)

    @method("containsKey", "any")
    def contains_key(self, thread: Thread, key: Value) -> bool:
        return _place(key) in self.data

    @method("containsValue", "any")
    def contains_value(self, thread: Thread, value: Value) -> bool:
        return any(equals(each, value) for each in self.data.values())

    @method("size", reads=Reads.SIZE)
    def length(self, thread: Thread) -> int:
        return len(self.data)

    @method("keySet")
    def key_set(self, thread: Thread) -> Value:
        return LinkedHashSet.made_by(thread).start(thread, self._keys())

    @method("values")
    def values(self, thread: Thread) -> Value:
        return ArrayList.made_by(thread).start(thread, [value for _, value in self.items()])

    @method("entrySet")
    def entry_set(self, thread: Thread) -> Value:
        return ArrayList.made_by(thread).start(thread, [Entry(_key(place), value) for place, value in self.items()])


class LinkedHashMap(HashMap):
    __slots__ = ()

    title = "LinkedHashMap"


class TreeMap(HashMap):
    __slots__ = ()

    title = "TreeMap"

    @method("firstKey")
    def first_key(self, thread: Thread) -> Value:
        return end_of(self._keys(), 0)

    @method("lastKey")
    def last_key(self, thread: Thread) -> Value:
        return end_of(self._keys(), -1)


OFFERED = (HashSet, LinkedHashSet, TreeSet, HashMap, LinkedHashMap, TreeMap)

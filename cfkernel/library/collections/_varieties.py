"""The rarer kinds of array and struct. Compiled code takes its short cuts only with the plain kinds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import mutate
from cfkernel.runtime.calls import call
from cfkernel.values import casts
from cfkernel.values.containers import Arguments, Array, Struct, Supplier, Value, share
from cfkernel.values.declared_types import fits, is_known_type
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.fields import FIXED, LINK, STATE
from cfkernel.values.functions import Function, Steps
from cfkernel.values.guards import Guard
from cfkernel.values.key_order import PLAIN

ROW_LIMIT = 1_000_000
_GROWTH = Effect("arrayResize", Reads.SIZE, Changes.APPEND)
_CASTS: dict[str, Callable[[Value], Value]] = {
    "string": casts.to_string,
    "numeric": casts.to_number,
    "number": casts.to_number,
    "boolean": casts.to_boolean,
    "bool": casts.to_boolean,
    "date": casts.to_date,
    "datetime": casts.to_date,
    "array": casts.to_array,
    "struct": casts.to_struct,
}


class TypedArray(Array):
    """It casts each item that it is given. A type that Lucee does not know admits anything."""

    __slots__ = {"item_type": FIXED}

    def __init__(self, item_type: str) -> None:
        super().__init__()
        self.item_type = item_type

    def blank(self) -> Array:
        return TypedArray(self.item_type)

    def admit(self, value: Value) -> Value:
        wanted = self.item_type.lower()
        if wanted in _CASTS:
            return _CASTS[wanted](value)
        if wanted != "integer" and is_known_type(wanted) and not fits(value, wanted):
            raise casts.cannot_cast(value, wanted)
        return value


class UnsynchronizedArray(Array):
    """What `arrayNew` gives with `synchronized` false."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(None, Guard.UNSYNCHRONIZED_ARRAY)


class Grid(Array, Supplier):
    """An array of two or three dimensions. Reading a row that is missing makes it."""

    __slots__ = {"dimension": FIXED}

    def __init__(self, dimension: int) -> None:
        super().__init__(None, Guard.GRID)
        self.dimension = dimension

    def blank(self) -> Array:
        return Grid(self.dimension)

    def admit(self, value: Value) -> Value:
        if not isinstance(value, Array) or value.dimension != self.dimension - 1:
            raise CfmlError(f"You can only Append an Array with {self.dimension - 1} Dimension")
        return value

    def filler(self, count: int) -> list[Value]:
        if len(self.items) + count > ROW_LIMIT:
            raise Refusal(Words("refusal.array.rows", limit=ROW_LIMIT), "limit")
        rows: list[Value] = [self._new_row() for _ in range(count)]
        for row in rows if self.shared else ():
            share(row)
        return rows

    def _new_row(self) -> Array:
        return Grid(self.dimension - 1) if self.dimension > 2 else Array(None, Guard.GRID)

    def _row(self, position: int) -> Value:
        self.items += self.filler(position - len(self.items))
        return self.items[position - 1]

    def supply(self, thread: Thread, place: Value) -> Steps:
        if place < 1:
            return None
        return (yield from mutate(thread, self, _GROWTH, partial(self._row, place)))


def array_of(dimension: int) -> Array:
    return Grid(dimension) if dimension > 1 else Array()


class StructAsArray(Array):
    """A working copy of `arguments`, or of a struct whose keys are positions, for a function that changes an array."""

    __slots__ = {"keys": STATE}

    def __init__(self, struct: Struct) -> None:
        super().__init__(casts.to_array(struct).items)
        self.keys = struct.keys() if isinstance(struct, Arguments) else sorted(struct.keys(), key=float)

    def pop(self, index: int) -> Value:
        del self.keys[index : index + 1]
        return super().pop(index)

    def write_to(self, struct: Struct) -> None:
        """The keys that are left keep their places, and further items go under their positions."""
        struct.clear()
        for index, item in enumerate(self.items):
            struct.set(self.keys[index] if index < len(self.keys) else str(index + 1), item)
            if struct.shared:
                share(item)


class CaseSensitiveStruct(Struct):
    """`a.key` still means `a["KEY"]`, as the compiler puts such names in upper case."""

    __slots__ = ()

    @property
    def guard(self) -> Guard:
        return Guard.WRAPPED

    def blank(self) -> Struct:
        return CaseSensitiveStruct((), PLAIN, ordered=self.ordered)

    def slot(self, key: str) -> str:
        return key

    def get(self, key: str) -> Value:
        return self.data.get(key)

    def set(self, key: str, value: Value) -> None:
        self.data[key], self.spellings[key] = value, key

    def delete(self, key: str) -> Value:
        self.spellings.pop(key, None)
        return self.data.pop(key, None)

    def missing(self, key: str) -> str:
        return f"key {key} doesn't exist in this case-sensitive struct"


class ListeningStruct(Struct, Supplier):
    """Reading a key that is missing calls a function, with the key and the struct."""

    __slots__ = {"listener": LINK}

    def __init__(self, listener: Function, guard: Guard, *, ordered: bool) -> None:
        super().__init__((), PLAIN._replace(guard=guard), ordered=ordered)
        self.listener = listener

    def supply(self, thread: Thread, place: Value) -> Steps:
        return call(thread, self.listener, place, self)

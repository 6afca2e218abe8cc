"""When two values count as the same in a search through a collection."""

from __future__ import annotations

from collections.abc import Hashable

from cfkernel.values.casts import is_simple, parse_boolean_word, parse_number, to_number, to_string
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.opaque import Opaque
from cfkernel.values.operators import equals


def same_simple(first: Value, second: Value, ignore_case: bool) -> bool:
    """As text or, with `ignore_case`, as `==` does."""
    if not ignore_case:
        return to_string(first) == to_string(second)
    try:
        return equals(first, second)
    except CfmlError:
        return False


def simple_key(value: Value, ignore_case: bool) -> Hashable:
    """Equal for the values that `same_simple` takes for the same."""
    if not ignore_case:
        return to_string(value)
    if isinstance(value, str) and parse_number(value) is None and parse_boolean_word(value) is None:
        return value.lower()
    return to_number(value)


def _as_struct(collection: Array | Struct) -> Struct:
    if isinstance(collection, Struct):
        return collection
    return Struct((str(position), item) for position, item in enumerate(collection.items, 1))


def _parts(one: Value, other: Value) -> list[tuple[Value, Value]] | None:
    """The pairs that must be the same for two collections to be; an array's keys are its positions."""
    if not all(isinstance(each, Array | Struct) and not isinstance(each, Opaque) for each in (one, other)):
        return None
    if isinstance(one, Array) and isinstance(other, Array):
        return list(zip(one.items, other.items, strict=True)) if len(one.items) == len(other.items) else None
    one, other = _as_struct(one), _as_struct(other)
    if one.size() != other.size():
        return None
    pairs = [(value, other.get(key)) for key, value in one.items()]
    if isinstance(one, Component) and isinstance(other, Component):
        return [*pairs, (one.variables, other.variables)] if one.name == other.name else None
    return pairs


def same(first: Value, second: Value, ignore_case: bool) -> bool:
    """Compares content to any depth."""
    pending, seen = [(first, second)], {}
    while pending:
        one, other = pair = pending.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        # Holding the pair keeps its ids from being reused.
        seen[id(one), id(other)] = pair
        if (parts := _parts(one, other)) is not None:
            pending += parts
        elif not (is_simple(one) and is_simple(other) and same_simple(one, other, ignore_case)):
            return False
    return True


def same_in_java(first: Value, second: Value) -> bool:
    """Java's `equals`: a string is not a number, and case matters, except inside an array."""
    if isinstance(first, Struct) and type(first) is type(second) is Struct:
        return first.size() == second.size() and all(_same_value(item, second.get(key)) for key, item in first.items())
    return _same_value(first, second)


def _same_value(first: Value, second: Value) -> bool:
    if isinstance(first, Array | Struct):
        return same(first, second, ignore_case=True)
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)

"""The Java methods that CFML code calls on its numbers, dates, arrays and structs. Their positions start at 0."""

from __future__ import annotations

from cfkernel.library.functions._java import java_method
from cfkernel.library.functions.array_changes import array_insert_at
from cfkernel.library.functions.dates import epoch_milliseconds
from cfkernel.values.casts import to_int
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.errors import CfmlError


@java_method("numeric.intValue")
def int_value(number: float) -> float:
    """Drops the fraction of a number."""
    return float(to_int(number))


@java_method("date.getTime")
def get_time(date: DateTime) -> float:
    """Gives the milliseconds since the start of 1970."""
    return float(epoch_milliseconds(date))


@java_method("numeric.getMillis")
def get_millis(timespan: Value) -> float:
    """Gives the length of a timespan in milliseconds."""
    if not isinstance(timespan, TimeSpan):
        raise CfmlError("Only a timespan has getMillis and getSeconds.")
    return float(round(timespan * MS_PER_DAY))


@java_method("numeric.getSeconds")
def get_seconds(timespan: Value) -> float:
    """Gives the length of a timespan in whole seconds."""
    return float(int(get_millis(timespan) / 1000))


@java_method("array.add", mutates=True)
def add(array: Array, value: Value) -> bool:
    """Adds an item at the end, in one step."""
    return array_insert_at(array, len(array.items) + 1, value)


@java_method("array.indexOf")
def index_of_item(array: Array, value: Value) -> float:
    """Gives the index, from 0, of the first item that is exactly `value`, or -1."""
    found = (
        at for at, item in enumerate(array.items) if item == value and isinstance(item, bool) == isinstance(value, bool)
    )
    return float(next(found, -1))


@java_method("struct.get", keyed=True)
def get(struct: Struct, key: str) -> Value:
    """Gives the value of a key, or null."""
    return struct.get(key)


@java_method("struct.put", mutates=True, keyed=True)
def put(struct: Struct, key: str, value: Value) -> Value:
    """Sets a key, in one step, and gives the value."""
    struct.set(key, value)
    return value

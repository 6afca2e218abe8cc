"""Values between CFML and Python."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from numbers import Real
from typing import Any

from cfkernel.machine.threads import ThreadScope
from cfkernel.messages import say
from cfkernel.values.casts import to_string
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Scope, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.functions import Function
from cfkernel.values.queries import Query
from cfkernel.values.usage import UsageError

MOST_DEPTH = 100


def from_python(value: object, depth: int = 0) -> Value:
    """Only plain data crosses, and as a copy: CFML never holds a Python object."""
    if depth > MOST_DEPTH:
        raise UsageError(say("python.too-deep", most=MOST_DEPTH))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _plain(value)
    if isinstance(value, Real | Decimal):
        if isinstance(value, int) and abs(value) > 2**53:
            raise UsageError(say("python.too-large"))
        return float(value)
    if isinstance(value, datetime):
        return DateTime((value.astimezone(UTC) if value.tzinfo else value).replace(tzinfo=None))
    if isinstance(value, date):
        return DateTime(datetime.combine(value, time()))
    if isinstance(value, Mapping):
        struct = Struct(((_plain(key), from_python(item, depth + 1)) for key, item in value.items()), ordered=True)
        if struct.size() < len(value):
            raise UsageError(say("python.keys"))
        return struct
    if isinstance(value, bytes | bytearray):
        return memoryview(value).tobytes()
    if isinstance(value, Sequence):
        return Array([from_python(item, depth + 1) for item in value])
    raise UsageError(say("python.type", type=type(value).__name__))


def _plain(value: object) -> str:
    """`str()` alone can give an instance of a subclass, with methods and attributes of its own."""
    return str.__str__(str(value))


def to_python(value: Value, spellings: Mapping[str, str], *, for_json: bool = False) -> Any:
    """Keys are spelled as they were typed, and a query is a list of rows. What JSON cannot hold becomes text."""
    inside: set[Value] = set()

    def convert(item: Value) -> Any:
        if isinstance(item, Array | Struct):
            if item in inside or len(inside) > MOST_DEPTH:
                if for_json:
                    return "…"
                raise UsageError(say("python.too-deep", most=MOST_DEPTH))
            inside.add(item)
            converted = contents(item)
            inside.remove(item)
            return converted
        if isinstance(item, Function):
            if for_json:
                return f"function {item.code.name}"
            raise UsageError(say("python.function"))
        if isinstance(item, DateTime):
            return str(item) if for_json else item.moment
        if isinstance(item, bytes) and for_json:
            return b64encode(item).decode()
        if isinstance(item, float):
            if not math.isfinite(item):
                return to_string(item) if for_json else item
            return int(item) if item.is_integer() and abs(item) <= 2**53 else float(item)
        return item

    def contents(container: Array | Struct) -> Any:
        if isinstance(container, Query):
            columns = container.columns()
            return [{name: convert(each.items[at]) for name, each in columns} for at in range(container.count)]
        return [convert(each) for each in container.items] if isinstance(container, Array) else entries(container)

    def entries(struct: Struct) -> dict[str, Any]:
        own = struct.as_written if type(struct) in (Struct, Scope, ThreadScope) else struct.items
        pairs = struct.state() if isinstance(struct, Component) else own()
        return {spellings.get(key, key): convert(item) for key, item in pairs}

    return convert(value)

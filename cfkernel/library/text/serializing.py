"""`serialize`: a value as the CFML that would make it."""

from __future__ import annotations

from cfkernel.library.checks import joined
from cfkernel.library.collections._nesting import Opened, pieces
from cfkernel.library.registry import builtin
from cfkernel.messages import Words
from cfkernel.values import audits
from cfkernel.values.casts import is_simple, to_string, type_name
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query, or_empty
from cfkernel.values.zones import current_zone


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""').replace("#", "##") + '"'
    if isinstance(value, DateTime):
        parts = (*value.wall().timetuple()[:6], value.moment.microsecond // 1000)
        return f'createDateTime({",".join(map(str, parts))},"{current_zone()}")'
    if isinstance(value, TimeSpan):
        minutes, seconds = divmod(round(value * 86_400), 60)
        hours, minutes = divmod(minutes, 60)
        return f"createTimeSpan({hours // 24},{hours % 24},{minutes},{seconds})"
    return to_string(value) if is_simple(value) else "nullValue()"


def _opened(value: Value) -> Opened | None:
    if isinstance(value, Query):
        columns = [(name, Array(list(map(or_empty, each.items)))) for name, each in value.columns()]
        return Opened("query(", columns, ")")
    if isinstance(value, Component | Function | Opaque | bytes):
        raise Refusal(Words("refusal.serialize", type=type_name(value)))
    if isinstance(value, Array):
        return Opened("[", [(None, item) for item in value.items], "]")
    if isinstance(value, Struct):
        return Opened("[", value.items(), "]") if value.ordered else Opened("{", value.items(), "}")
    return None


@builtin("serialize", reads=Reads.DEEP, lucee=audits.SERIALISES)
def serialize(object_: Value) -> str:
    """Writes data as CFML source, which `evaluate` reads back."""
    return joined(pieces(object_, _opened, _literal))

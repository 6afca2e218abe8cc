"""Writes a value as JavaScript statements."""

from __future__ import annotations

import json

from cfkernel.library.checks import joined
from cfkernel.library.collections._nesting import Layout, laid_out
from cfkernel.library.registry import builtin
from cfkernel.values.casts import is_number, to_array, to_date, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.opaque import is_collection
from cfkernel.values.queries import Query


def _quoted(text: str) -> str:
    return json.dumps(text).replace("</script", "<\\/script")


def _simple(value: Value) -> str:
    if isinstance(value, DateTime | TimeSpan):
        moment = to_date(value).moment
        return f"new Date({moment.year},{moment.month - 1},{moment.day},{moment.hour},{moment.minute},{moment.second})"
    if isinstance(value, str | bool):
        return _quoted(to_string(value))
    return to_string(value) if is_number(value) else "null"


def _parts(name: str, value: Array | Struct, by_column: bool, short: bool) -> Layout:
    """The statements that build a container: as text, or as a name and the value that it is given."""
    array, struct = ("[]", "{}") if short else ("new Array()", "new Object()")
    if isinstance(value, Query) and by_column:
        yield f"{name}=new WddxRecordset();"
        for index, (key, column) in enumerate(value.columns()):
            yield f"col{index}", column
            yield f"{name}[{_quoted(key.lower())}]=col{index};col{index}=null;"
    elif isinstance(value, Query):
        yield f"{name}={array};"
        for row in range(value.count):
            yield f"{name}[{row}]={struct};"
            yield from ((f"{name}[{row}][{_quoted(key)}]", column.items[row]) for key, column in value.columns())
    elif isinstance(value, Array):
        yield f"{name}={array};"
        yield from ((f"{name}[{index}]", item) for index, item in enumerate(value.items))
    else:
        yield f"{name}={struct};"
        yield from ((f"{name}[{_quoted(key.lower())}]", item) for key, item in value.items())


@builtin("toScript", reads=Reads.DEEP)
def to_script(cfvar: Value, javascript_var: str, output_format: bool = True, as_format: bool = False) -> str:
    """Gives JavaScript that puts a value in a variable.

    A query is written by columns or, with `outputFormat` false, by rows. `asFormat` writes `[]` and `{}`.
    """

    def parts(name: str, value: Value) -> Layout | None:
        value = to_array(value) if isinstance(value, bytes) else value
        has_parts = isinstance(value, Query) or is_collection(value)
        return _parts(name, value, output_format, as_format) if has_parts else None

    # A value that is inside itself is null.
    return joined(laid_out(javascript_var, cfvar, parts, lambda name, value: f"{name}={_simple(value)};"))

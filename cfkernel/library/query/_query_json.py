"""The shapes that a query takes in JSON."""

from __future__ import annotations

from cfkernel.library.checks import invalid_argument
from cfkernel.values.casts import to_boolean
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.queries import Query, or_empty


def shape_name(query_format: Value) -> str:
    """Lucee checks it whether or not there is a query to write."""
    if query_format is None or query_format == "":
        return "row"
    if isinstance(query_format, str) and query_format.lower() in ("row", "column", "struct"):
        return query_format.lower()
    try:
        return "column" if to_boolean(query_format) else "row"
    except CfmlError:
        wanted = "a boolean value or a string with the value of [struct], [row], or [column]"
        reason = f"When var is a Query, argument [queryFormat] must be either {wanted}"
        raise invalid_argument("SerializeJSON", 3, "queryFormat", reason) from None


def json_shape(query: Query, shape: str) -> Array | Struct:
    """By "row", by "column", or as an array of "struct"."""
    if shape == "struct":
        return Array(list(query.rows()))
    names = ("COLUMNS", Array(list(query.names())))
    if shape == "row":
        return Struct((names, ("DATA", Array([Array(list(row.data.values())) for row in query.rows()]))), ordered=True)
    columns = ((name.upper(), Array(list(map(or_empty, each.items)))) for name, each in query.columns())
    return Struct((("ROWCOUNT", float(query.count)), names, ("DATA", Struct(columns, ordered=True))), ordered=True)


def _as_query(struct: Struct) -> Query | None:
    listed, data = struct.get("columns") or struct.get("columnList"), struct.get("data")
    names = listed.items if isinstance(listed, Array) else listed.split(",") if isinstance(listed, str) else None
    if names is None or not all(isinstance(name, str) for name in names):
        return None
    if len({name.upper() for name in names}) < len(names):
        return None
    rows = data.items if struct.size() == 2 and isinstance(data, Array) else None
    if rows is not None and all(isinstance(row, Array) and len(row.items) == len(names) for row in rows):
        return Query(((name, [row.items[place] for row in rows]) for place, name in enumerate(names)), len(rows))
    counted = struct.size() == 3 and (struct.has("rowCount") or struct.has("recordCount"))
    if counted and isinstance(data, Struct) and all(isinstance(data.get(name), Array) for name in names):
        return Query((name, list(data.get(name).items)) for name in names)
    return None


def with_queries(document: Value) -> Value:
    """Turns each struct that has one of those shapes back into a query, in place."""
    top = Array([document])
    pending: list[Value] = [top]
    for owner in pending:
        slots: Value = owner.items if isinstance(owner, Array) else owner.data
        for key in range(len(slots)) if isinstance(owner, Array) else slots:
            if type(slots[key]) is Struct:
                slots[key] = _as_query(slots[key]) or slots[key]
            if isinstance(slots[key], Array | Struct):
                pending.append(slots[key])
    return top.items[0]

"""The SQL types of a query's columns. They convert nothing that is stored: they steer sorting and a few reads."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.values import casts
from cfkernel.values.containers import Value
from cfkernel.values.dates import DateTime, parse_date
from cfkernel.values.declared_types import fits
from cfkernel.values.queries import Query, database_error

_KINDS = {
    "numeric": "BIGINT DECIMAL DOUBLE FLOAT INTEGER NUMERIC REAL SMALLINT TINYINT",
    "string": "CHAR CLOB LONGVARCHAR NCHAR NCLOB NVARCHAR LONGNVARCHAR VARCHAR SQLXML",
    "boolean": "BIT BOOLEAN",
    "date": "DATE TIME TIMESTAMP",
    "binary": "BINARY BLOB LONGVARBINARY VARBINARY",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_SYNONYMS = {
    "INT": "INTEGER",
    "STRING": "VARCHAR",
    "TEXT": "VARCHAR",
    "NUMBER": "NUMERIC",
    "BOOL": "BOOLEAN",
    "DATETIME": "TIMESTAMP",
    "MONEY": "DOUBLE",
    "MONEY4": "DOUBLE",
    "IDSTAMP": "CHAR",
    "UUID": "VARCHAR",
    "GUID": "VARCHAR",
    "VARIABLENAME": "VARCHAR",
    "XML": "SQLXML",
}
_UNTYPED = ("OBJECT", "OTHER", "ANY", "ARRAY", "STRUCT", "NULL", "REF", "REFCURSOR", "DISTINCT", "DATALINK")
CASTS: dict[str, Callable[[Value], Value]] = {
    "numeric": casts.to_number,
    "string": casts.to_string,
    "boolean": casts.to_boolean,
    "date": casts.to_date,
}


def parse_type(text: str) -> str | None:
    """None for a type that takes anything."""
    name = text.strip().upper().removeprefix("CF_SQL_").removeprefix("SQL_")
    name = _SYNONYMS.get(name, name)
    if name not in _KIND_OF and name not in _UNTYPED:
        raise database_error(f"invalid CF SQL Type [{name}]")
    return name if name in _KIND_OF else None


def _looks_like(value: Value) -> str:
    if isinstance(value, DateTime):
        return "TIMESTAMP"
    if isinstance(value, bool) or (isinstance(value, str) and casts.parse_boolean_word(value) is not None):
        return "BOOLEAN"
    if casts.is_number(value) or (isinstance(value, str) and casts.parse_number(value) is not None):
        return "DOUBLE"
    if isinstance(value, str):
        return "VARCHAR" if parse_date(value) is None else "TIMESTAMP"
    return "OBJECT"


def type_of(query: Query, name: str) -> str:
    """The declared type while every cell fits it, and otherwise what the cells look like."""
    declared, cells = query.declared_type(name), query.column(name).items
    if declared is not None and all(cell in (None, "") or fits(cell, _KIND_OF[declared]) for cell in cells):
        return declared
    found = list(dict.fromkeys(_looks_like(cell) for cell in cells if cell is not None))
    if not found:
        return "NULL" if cells else "OBJECT"
    if len(found) == 1 or "OBJECT" in found:
        return found[0] if len(found) == 1 else "OBJECT"
    return "VARCHAR"


def kind_of(query: Query, name: str) -> str:
    """numeric, string, boolean, date, binary or any."""
    return _KIND_OF.get(type_of(query, name), "any")

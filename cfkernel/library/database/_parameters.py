"""A query's parameters: how Lucee finds their places in the SQL, and the types in which its driver sends them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from math import isfinite
from typing import Any, NamedTuple

from cfkernel.library.dispatch import unsupported
from cfkernel.library.query._column_types import parse_type
from cfkernel.messages import Words, say
from cfkernel.sql import Param
from cfkernel.values.casts import (
    is_simple,
    parse_boolean_word,
    parse_number,
    to_boolean,
    to_date,
    to_int,
    to_number,
    to_string,
)
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import CfmlError
from cfkernel.values.queries import database_error

_QUOTED = r"""'[^']*'?|"[^"]*"?"""
_COMMENT = r"/\*.*?\*/|--[^\n]*\n?"
_PIECES = re.compile(rf"{_QUOTED}|(?P<comment>{_COMMENT})|\?\?|::|(?P<place>\?|:\w+)", re.DOTALL | re.ASCII)
_MARKS = re.compile(rf"{_QUOTED}|{_COMMENT}|\?\?|(\?)", re.DOTALL)
_ESCAPES = re.compile(rf"\{{\s*(ts|d|t)\s*('[^']*')\s*\}}|{_QUOTED}|{_COMMENT}", re.DOTALL | re.IGNORECASE)
_ESCAPED_TYPES = {"ts": "TIMESTAMP", "d": "DATE", "t": "TIME"}


def _whole(value: Value) -> int:
    number = to_number(value)
    is_exact = isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,19}\s*", value)
    whole = int(value) if is_exact else int(number) if isfinite(number) else to_int(number)
    return max(-(2**63), min(whole, 2**63 - 1))


def _integer(value: Value) -> int:
    if isinstance(value, str) and value and parse_number(value) is None and parse_boolean_word(value) is None:
        raise CfmlError(f"cannot cast [{value}] string to a number value")
    return to_int(value)


def _wall(pattern: str) -> Callable[[Value], str]:
    return lambda value: format(to_date(value).wall(), pattern)


# By Lucee's name for a type: PostgreSQL's, and the cast. A date is sent as text, which the server reads as it needs.
_TYPES: dict[str, tuple[str, Callable[[Value], Any]]] = {
    "BIGINT": ("bigint", _whole),
    "INTEGER": ("integer", _integer),
    **dict.fromkeys(("SMALLINT", "TINYINT"), ("smallint", to_int)),
    **dict.fromkeys(("DECIMAL", "NUMERIC", "DOUBLE"), ("double precision", to_number)),
    "REAL": ("real", to_number),
    **dict.fromkeys(("BIT", "BOOLEAN"), ("boolean", to_boolean)),
    "CHAR": ("character", to_string),
    **dict.fromkeys(("VARCHAR", "LONGVARCHAR"), ("character varying", to_string)),
    "DATE": ("unknown", _wall("%Y-%m-%d")),
    "TIME": ("unknown", _wall("%H:%M:%S")),
    "TIMESTAMP": ("unknown", _wall("%Y-%m-%d %H:%M:%S.%f")),
    **dict.fromkeys(
        ("BINARY", "VARBINARY", "LONGVARBINARY"),
        ("bytea", lambda value: value if isinstance(value, bytes) else to_string(value).encode()),
    ),
}


class Item(NamedTuple):
    """What one question mark stands for. `type` is Lucee's name for it."""

    value: Value
    type: str

    @property
    def param(self) -> Param:
        name, cast = _TYPES[self.type]
        return Param(None if self.value is None else cast(self.value), name)

    @property
    def literal(self) -> str:
        if self.value is None:
            return "null"
        is_text = _TYPES[self.type][1] is to_string
        return f"'{to_string(self.value)}'" if is_text else to_string(self.value)


def type_named(text: str) -> str:
    name = "REAL" if text.strip().upper() in ("FLOAT", "CF_SQL_FLOAT") else parse_type(text)
    if name not in _TYPES:
        raise unsupported(Words("feature.sql-type", type=text))
    return name


def _item(value: Value, type: str, max_length: int = -1) -> Item:
    if not (value is None or is_simple(value) or isinstance(value, bytes)):
        value = to_string(value)
    if max_length > 0 and (length := len(to_string(value))) > max_length:
        limit = f"defined maxlength is [{max_length}] but binary length of value is [{length}]"
        raise database_error(f"value [{to_string(value)}] is too large, {limit}")
    return Item(value.copy() if isinstance(value, DateTime) else value, type)


def items_of(value: Value, type: str, is_list: bool | None, separator: str, max_length: int) -> list[Item]:
    """An array is a list, unless it is said not to be."""
    if isinstance(value, Array) and is_list is not False:
        values = value.items
    elif is_list and value is not None:
        values = [each for each in re.split(f"[{re.escape(separator or ',')}]", to_string(value)) if each]
    else:
        values = [value]
    return [_item(each, type, max_length) for each in values]


def _described(param: Struct) -> list[Item]:
    def first(*names: str) -> Value:
        return next((param.get(name) for name in names if param.get(name) is not None), None)

    is_null, is_list = to_boolean(first("null", "nulls") or False), first("list")
    if not is_null and not param.has("value"):
        raise CfmlError("key [value] doesn't exist", hint=say("hint.db.param-value"))
    return items_of(
        None if is_null else param.get("value"),
        type_named(to_string(first("cfsqltype", "sqltype", "type") or "varchar")),
        None if is_list is None else to_boolean(is_list),
        to_string(first("separator")),
        to_int(first("maxlength") or -1.0),
    )


def _entries(params: Value) -> Iterator[tuple[str, list[Item]]]:
    """Each with its name, if it has one."""
    if isinstance(params, Array):
        for each in params.items:
            is_described = isinstance(each, Struct)
            yield (to_string(each.get("name")), _described(each)) if is_described else ("", [_item(each, "CHAR")])
    elif isinstance(params, Struct):
        for name, each in params.items():
            yield name, _described(each) if isinstance(each, Struct) else [_item(each, "VARCHAR")]
    else:
        raise database_error("Value of the attribute [params] has to be a Struct or an Array")


Entries = list[tuple[str, list[Item]]]


def entries_of(params: Value) -> Entries:
    return list(_entries(params))


def placed(sql: str, entries: Entries) -> tuple[str, list[Item]]:
    """The SQL with a question mark for each item. As on Lucee, it loses its comments, and `::` becomes `:`."""
    named = {name.upper(): items for name, items in reversed(entries) if name}
    in_order, found = iter([items for name, items in entries if not name]), list[Item]()

    def fault(message: str) -> CfmlError:
        return CfmlError(message, "application", detail=f"SQL: {sql}")

    def replaced(piece: re.Match[str]) -> str:
        if not (place := piece["place"]):
            return "" if piece["comment"] else ":" if piece[0] == "::" else piece[0]
        items = next(in_order, None) if place == "?" else named.get(place[1:].upper())
        if items is None and place == "?":
            raise fault("there are more question marks in the SQL than params defined")
        if place != "?" and not items:
            raise fault(f"param [{place[1:]}] {'not found' if items is None else 'may not be empty'}")
        found.extend(items or ())
        return ",".join("?" * len(items or ()))

    text = _PIECES.sub(replaced, sql)
    return text, found + [item for items in in_order for item in items]


def check_count(sql: str, items: list[Item]) -> None:
    """With no parameters, the driver does not look for question marks."""
    if items and (count := sum(map(bool, _MARKS.findall(sql)))) < len(items):
        # verbatim: the JDBC driver's message.
        raise database_error(f"The column index is out of range: {count + 1}, number of columns: {count}.")


def unescaped(sql: str) -> str:
    """The driver rewrites the form in which CFML prints a date."""

    def rewritten(found: re.Match[str]) -> str:
        return f"{_ESCAPED_TYPES[found[1].lower()]} {found[2]}" if found[1] else found[0]

    return _ESCAPES.sub(rewritten, sql) if "{" in sql else sql


def filled_in(sql: str, items: list[Item]) -> str:
    """As Lucee shows it in an error."""
    literals = (item.literal for item in items)
    return _MARKS.sub(lambda found: next(literals, "?") if found[1] else found[0], sql) if items else sql

"""The types that a parameter, a return value or `cfparam` can declare. Lucee checks them, and converts nothing."""

from __future__ import annotations

import re
from collections.abc import Callable

from cfkernel.messages import Words
from cfkernel.values.casts import (
    BOOLEAN_WORDS,
    is_number,
    is_simple,
    parse_number,
    to_array,
    to_date,
    to_number,
    to_string,
)
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query


def _casts(cast: Callable[[Value], object]) -> Callable[[Value], bool]:
    def check(value: Value) -> bool:
        try:
            cast(value)
        except CfmlError:
            return False
        return True

    return check


def _looks_like(pattern: str) -> Callable[[Value], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.IGNORECASE | re.ASCII) is not None


def xml_root(value: Value) -> str | None:
    """The name of its root element, if it is well-formed XML. Like Lucee, it refuses a DOCTYPE, and so all entities."""
    from xml.parsers import expat

    def refuse(*_: object) -> None:
        raise expat.ExpatError

    names: dict[int, str] = {}
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = lambda name, _: names.setdefault(0, name)
    try:
        parser.Parse(value if isinstance(value, str | bytes) else "", True)
    except (expat.ExpatError, ValueError, LookupError):
        return None
    return names[0]


def _is_boolean(value: Value) -> bool:
    if isinstance(value, str):
        return value.lower() in BOOLEAN_WORDS or parse_number(value) is not None
    return isinstance(value, float | int)


def _is_date(value: Value) -> bool:
    if isinstance(value, str):
        return parse_number(value) is not None or _casts(to_date)(value)
    return is_number(value) or isinstance(value, DateTime)


def _is_binary(value: Value) -> bool:
    """Text that could be Base64 passes too."""
    return isinstance(value, bytes) or (is_simple(value) and _looks_like(r"[a-z0-9+/=]*")(to_string(value)))


_numeric = _casts(to_number)
_variable_name = _looks_like(r"[a-z_]\w*+(\.[a-z_]\w*+)*+")
_CHECKS: dict[str, Callable[[Value], bool]] = {
    **dict.fromkeys(("any", "object"), lambda _: True),
    **dict.fromkeys(("numeric", "number", "timespan"), _numeric),
    **dict.fromkeys(("boolean", "bool"), _is_boolean),
    **dict.fromkeys(("date", "datetime", "time", "timestamp"), _is_date),
    **dict.fromkeys(("variablename", "variable_name"), _variable_name),
    "void": lambda value: value in ("", 0),
    "string": lambda value: is_simple(value) or isinstance(value, bytes),
    "binary": _is_binary,
    "array": lambda value: isinstance(value, bytes) or _casts(to_array)(value),
    "struct": lambda value: isinstance(value, Struct),
    "query": lambda value: isinstance(value, Query),
    "function": lambda value: isinstance(value, Function),
    "uuid": _looks_like(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{16}|[0-9a-f]{32}"),
    "guid": _looks_like(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "xml": lambda value: xml_root(value) is not None,
}
# The Python type whose every value fits a declared type.
SURE_TO_FIT: dict[str, type] = {
    "numeric": float,
    "number": float,
    "string": str,
    "boolean": bool,
    "array": Array,
    "struct": Struct,
    "function": Function,
}


def is_known_type(name: str) -> bool:
    return name.lower().removesuffix("[]") in _CHECKS


def fits(value: Value, declared: str) -> bool:
    """Any other name is taken for a component's."""
    declared = declared.lower()
    if declared.endswith("[]"):
        return isinstance(value, Array) and all(item is None or fits(item, declared[:-2]) for item in value.items)
    if isinstance(value, Opaque) and declared not in ("any", "object", "array"):
        if declared in value.may_fit:
            raise value.misused(Words("misuse.type", type=declared))
        return declared in value.fits
    return _CHECKS[declared](value) if declared in _CHECKS else isinstance(value, Component) and value.is_a(declared)

"""The types that a parameter, a return value or `cfparam` can declare. Lucee checks them, and converts nothing."""

from __future__ import annotations

import re
from collections.abc import Callable

from cfkernel.values.casts import is_simple, to_array, to_boolean, to_date, to_number
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function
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
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.IGNORECASE) is not None


_numeric = _casts(to_number)
_CHECKS: dict[str, Callable[[Value], bool]] = {
    "any": lambda _: True,
    "void": lambda _: False,
    "string": is_simple,
    "numeric": _numeric,
    "number": _numeric,
    "timespan": _numeric,
    "integer": lambda value: _numeric(value) and to_number(value).is_integer(),
    "boolean": _casts(to_boolean),
    "bool": _casts(to_boolean),
    "date": _casts(to_date),
    "datetime": _casts(to_date),
    "time": _casts(to_date),
    "array": _casts(to_array),
    "struct": lambda value: isinstance(value, Struct) and not isinstance(value, Query),
    "query": lambda value: isinstance(value, Query),
    "function": lambda value: isinstance(value, Function),
    "closure": lambda value: isinstance(value, Function),
    "uuid": _looks_like(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{16}"),
    "guid": _looks_like(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "variablename": _looks_like(r"[a-z_$][\w$]*(\.[a-z_$][\w$]*)*"),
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
    return _CHECKS[declared](value) if declared in _CHECKS else isinstance(value, Component) and value.is_a(declared)

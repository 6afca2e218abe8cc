"""Questions about a value's type or form, and casts."""

from __future__ import annotations

import re
from collections.abc import Callable

from cfkernel.library.functions._checks import aliases, invalid_argument
from cfkernel.library.functions._patterns import cfml_pattern, matches_whole
from cfkernel.library.functions.json import is_json
from cfkernel.library.functions.maths import to_long
from cfkernel.library.functions.strings import java_class, length_of
from cfkernel.library.registry import builtin
from cfkernel.messages import say
from cfkernel.values import casts
from cfkernel.values.containers import Arguments, Array, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan, lacks_year, parse_date
from cfkernel.values.declared_types import fits
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque


@builtin("isSimpleValue")
def is_simple_value(value: Value) -> bool:
    """Tells whether a value is a string, number, boolean or date."""
    return casts.is_simple(value)


@builtin("isNumeric", aliases=aliases(value="string"))
def is_numeric(value: Value) -> bool:
    """Tells whether a value is a number, or a string that is written as one."""
    if isinstance(value, str):
        return casts.parse_number(value) is not None
    return casts.is_number(value) and not isinstance(value, TimeSpan)


@builtin("isBoolean")
def is_boolean(value: Value) -> bool:
    """Tells whether a value can stand in a condition: true, false, yes, no or a number."""
    return fits(value, "boolean")


@builtin("isDate", aliases=aliases(value="string"))
def is_date(value: Value) -> bool:
    """Tells whether a value is a date, or a string that is written as a date or a time."""
    if isinstance(value, str):
        return parse_date(value) is not None or lacks_year(value)
    return isinstance(value, DateTime | TimeSpan)


@builtin("isNumericDate", aliases=aliases(value="number"))
def is_numeric_date(value: Value) -> bool:
    """Tells whether a value is a date, or a number that can count days."""
    return is_date(value) or is_numeric(value)


@builtin("isArray")
def is_array(value: Value, dimension: int = -999) -> bool:
    """Tells whether a value is an array."""
    return isinstance(value, Array | Arguments | bytes) and dimension in (-999, getattr(value, "dimension", 1))


@builtin("isStruct", aliases=aliases(value="variable"))
def is_struct(value: Value) -> bool:
    """Tells whether a value is a struct or a scope."""
    return value.passes_for_struct if isinstance(value, Opaque) else isinstance(value, Struct)


@builtin("isClosure", aliases=aliases(value="object obj"))
def is_closure(value: Value) -> bool:
    """Tells whether a value is a `function() {}` expression; an arrow function is not one."""
    return isinstance(value, Function) and value.code.kind == "closure"


@builtin("isCustomFunction")
def is_custom_function(name: Value, type_: str = "") -> bool:
    """Tells whether a value is a function; `type` narrows that to "udf", "closure" or "lambda"."""
    kind = "function" if type_.lower() == "udf" else type_.lower()
    return isinstance(name, Function) and kind in ("", name.code.kind)


@builtin("isObject")
def is_object(value: Value) -> bool:
    """Tells whether a value is a component or a Java object."""
    return value.passes_for_object if isinstance(value, Opaque) else fits(value, "component")


@builtin("isQuery")
def is_query(value: Value) -> bool:
    """Tells whether a value is a query."""
    return fits(value, "query")


@builtin("isBinary")
def is_binary(value: Value) -> bool:
    """Tells whether a value is binary data."""
    return isinstance(value, bytes)


@builtin("isEmpty", aliases=aliases(value="object"))
def is_empty(value: Value) -> bool:
    """Tells whether a value is null, or a string, array or struct with nothing in it."""
    if isinstance(value, Function):
        raise invalid_argument("isEmpty", 1, "variable", f"this type  [{java_class(value)}] is not supported")
    return length_of(value) == 0


def _written_as(pattern: str) -> Callable[[Value], bool]:
    return lambda value: casts.is_simple(value) and bool(re.fullmatch(pattern, casts.to_string(value), re.IGNORECASE))


def _is_integer(value: Value) -> bool:
    if not (isinstance(value, DateTime) or is_numeric(value)):
        return False
    return casts.to_number(value) == casts.to_int(value)


_MAILBOX_WORD = r"[\w!#$%&'*+/=?^`{|}~-]++"
_FORMS: dict[str, Callable[[Value], bool]] = {
    "any": lambda _: True,
    "array": is_array,
    "binary": is_binary,
    "boolean": is_boolean,
    "closure": is_closure,
    "component": is_object,
    "date": is_numeric_date,
    "email": _written_as(rf"{_MAILBOX_WORD}(\.{_MAILBOX_WORD})*+@([\w-]++\.)+[a-z]{{2,}}"),
    "float": lambda value: isinstance(value, str | float | int) and is_boolean(value),
    "function": is_custom_function,
    "guid": lambda value: fits(value, "guid"),
    "integer": _is_integer,
    "json": is_json,
    "lambda": lambda value: is_custom_function(value, "lambda"),
    "numeric": lambda value: fits(value, "numeric"),
    "query": is_query,
    "simple": is_simple_value,
    "string": lambda value: value is None or casts.is_simple(value),
    "struct": is_struct,
    "telephone": _written_as(r"(\+?1[-. ]?)?(\([2-9]\d\d\)|[2-9]\d\d)[-. ]?[1-9]\d\d[-. ]?\d{4}"),
    "time": is_date,
    "url": _written_as(r"(https?|ftp)://[^\s/?#]++\S*|mailto:\S+"),
    "uuid": lambda value: fits(value, "uuid"),
    "variablename": lambda value: casts.is_simple(value) and fits(casts.to_string(value), "variablename"),
    "zipcode": _written_as(r"\d{5}([- ]?\d{4})?"),
}
_UNSUPPORTED_FORMS = ("creditcard", "eurodate", "usdate", "ssn", "social_security_number", "xml")
_LISTED_FORMS = (
    "any,array,binary,boolean,component,creditcard,date,time,email,eurodate,float,numeric,guid,integer,query,simple,"
    "ssn,string,struct,telephone,URL,UUID,USdate,variableName,zipcode"
)


def _within(number: float, least: Value, most: Value) -> bool:
    return (least is None or casts.to_number(least) <= number) and (most is None or number <= casts.to_number(most))


@builtin("isValid", aliases=aliases(min="min_or_pattern pattern"))
def is_valid(type_: str, value: Value, min_: Value = None, max_: Value = None) -> bool:
    """Tells whether a value has a type or form, such as "integer", "email", "url", "range" or "regex"."""
    form = type_.strip().lower()
    if form in ("regex", "regular_expression"):
        if min_ is None:
            raise invalid_argument("isValid", 1, "type", f"for [{form}] you have to define a pattern")
        return casts.is_simple(value) and matches_whole(cfml_pattern(casts.to_string(min_)), casts.to_string(value))
    if form == "range":
        if min_ is None or max_ is None:
            raise invalid_argument("isValid", 1, "type", "for [range] you have to define a min and max value")
        form = "numeric"
    if form in _UNSUPPORTED_FORMS:
        raise Refusal(f'isValid("{type_}") is not supported.')
    if form not in _FORMS:
        raise CfmlError(f"invalid type [{type_}], valid types are [{_LISTED_FORMS}]")
    if not _FORMS[form](value):
        return False
    if form == "string":
        return _within(length_of(value), min_, max_)
    return form not in ("numeric", "float", "integer") or _within(casts.to_number(value), min_, max_)


@builtin("nullValue")
def null_value() -> Value:
    """Gives null."""
    return None


_JAVA_CASTS: dict[str, Callable[[Value], Value]] = {
    "null": lambda _: None,
    "string": casts.to_string,
    "boolean": casts.to_boolean,
    "int": lambda value: float(casts.to_int(value)),
    "long": lambda value: float(to_long(casts.to_number(value))),
    "float": casts.to_number,
    "double": casts.to_number,
}


@builtin("javaCast")
def java_cast(type_: str, variable: Value) -> Value:
    """Gives a value as a simple Java type: null, string, boolean, int, long, float or double."""
    cast = _JAVA_CASTS.get(type_.strip().lower())
    if cast is None:
        raise Refusal(
            f'javaCast to "{type_}" is not supported.', hint=say("hint.java.types", types=", ".join(_JAVA_CASTS))
        )
    return cast(variable)

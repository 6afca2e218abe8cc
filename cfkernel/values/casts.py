"""Lucee's conversions between types, with its error messages."""

from __future__ import annotations

import math
import re
from decimal import ROUND_HALF_EVEN, Context, Decimal

from cfkernel.messages import Words, say
from cfkernel.values.components import Component
from cfkernel.values.containers import ARRAY_LIMIT, Arguments, Array, Struct, Value
from cfkernel.values.dates import DateTime, parse_date, parse_plain_date
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.precision import Precise
from cfkernel.values.queries import Query

INT_MAX = 2**31 - 1
LONG_MAX = 2**63 - 1

_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_LONG_NUMBER = re.compile(r"[+-]?[0-9]{0,400}(?:\.[0-9]{0,21})?")
BOOLEAN_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_FROM_QUERY = {"string": "String", "number": "a number value", "boolean": "a boolean value", "datetime": "a Date"}
_TWELVE_PLACES = Decimal("1e-12")
_WIDE = Context(prec=400, rounding=ROUND_HALF_EVEN)


def is_number(value: Value) -> bool:
    """Whether it is a number already, without a cast."""
    return isinstance(value, float | int) and not isinstance(value, bool)


def is_simple(value: Value) -> bool:
    return isinstance(value, str | float | int | DateTime)


def parse_number(text: str) -> float | None:
    text = text.strip()
    if not _NUMBER.fullmatch(text):
        return None
    return _digit_by_digit(text) if len(text) > 15 and _LONG_NUMBER.fullmatch(text) else float(text)


def _digit_by_digit(text: str) -> float:
    """Lucee rounds after every digit, which shows in numbers of more than fifteen."""
    whole, _, fraction = text.lstrip("+-").partition(".")
    number = 0.0
    for digit in whole + fraction:
        number = number * 10 + int(digit)
    return number / float(10 ** len(fraction)) * (-1 if text[0] == "-" else 1)


def parse_boolean_word(text: str) -> bool | None:
    return BOOLEAN_WORDS.get(text.strip().lower())


def type_name(value: Value) -> str:
    """The type as Lucee's messages name it."""
    if isinstance(value, Function):
        return f"user defined function ({value.code.name})"
    if isinstance(value, Component):
        return f"Component {value.name}"
    if isinstance(value, Opaque):
        return "Query" if isinstance(value, Query) else value.title
    if is_number(value):
        return "Number"
    if isinstance(value, bytes):
        return "Binary"
    names = ((bool, "Boolean"), (str, "String"), (Array, "Array"), (Struct, "Struct"), (DateTime, "DateTime"))
    return next((name for kind, name in names if isinstance(value, kind)), "null")


def describe(value: Value) -> str:
    """The subject of a failed cast: `String [abc]` or `Object type [Array]`."""
    return f"String [{value}]" if isinstance(value, str) else f"Object type [{type_name(value)}]"


def cannot_cast(value: Value, wanted: str) -> CfmlError:
    if isinstance(value, Query) and wanted in _FROM_QUERY:
        return CfmlError(f"Can't cast Complex Object Type [Query] to {_FROM_QUERY[wanted]}")
    if isinstance(value, Opaque) and not isinstance(value, Query):
        return value.misused(Words("misuse.type", type=wanted.lower()))
    if value is None:
        return CfmlError(f"Can't cast Null value to value of type [{wanted}]")
    return CfmlError(f"Can't cast {describe(value)} to a value of type [{wanted}]")


def number_text(number: float) -> str:
    """At most twelve decimal places, and never an exponent."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "∞" if number > 0 else "-∞"
    whole = int(number)
    if abs(number - whole) < 1e-12 and abs(whole) <= LONG_MAX + 1:
        return str(min(whole, LONG_MAX))
    shortest = Decimal(repr(number))
    # Java rounds the shortest digits, and looks at the exact binary value only to break a tie.
    exact = Decimal(number) if shortest.as_tuple().exponent == -13 else shortest
    text = format(exact.quantize(_TWELVE_PLACES, context=_WIDE), "f").rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def to_string(value: Value) -> str:
    if type(value) is float and -1e15 < value < 1e15 and value.is_integer():
        return f"{math.floor(value)}"
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float | int):
        return str(value) if isinstance(value, Precise) else number_text(value)
    if value is None:
        return ""
    if isinstance(value, DateTime):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Component):
        raise CfmlError(f"Can't cast Component [{value.name}] to String")
    if isinstance(value, Array | Struct) and not isinstance(value, Opaque):
        hint = say("hint.complex")
        raise CfmlError(f"Can't cast Complex Object Type [{type_name(value)}] to String", hint=hint)
    if isinstance(value, Opaque) and not isinstance(value, Query):
        return value.as_text()
    raise cannot_cast(value, "string")


def to_number(value: Value) -> float:
    if isinstance(value, float | int):
        return float(value)
    if isinstance(value, str):
        return _text_to_number(value)
    if value is None:
        return 0.0
    if isinstance(value, DateTime):
        return value.days
    if isinstance(value, Array):
        raise CfmlError("Can't cast Complex Object Type [Array] to a number value")
    if isinstance(value, Struct) and not isinstance(value, Opaque):
        raise CfmlError("can't cast Complex Object Type [Struct] to a number value")
    raise cannot_cast(value, "number")


def _read_as_number(text: str) -> float | None:
    """A date counts as its number of days, unless it names its month."""
    if (number := parse_number(text)) is not None:
        return number
    if (word := parse_boolean_word(text)) is not None:
        return float(word)
    return None if (date := parse_plain_date(text, month_names=False)) is None else date.days


def _text_to_number(text: str) -> float:
    if (number := _read_as_number(text)) is not None:
        return number
    if not text.strip():
        raise CfmlError("can't cast empty string to a number value")
    raise CfmlError(f"can't cast [{text}] string to a number value")


def to_int(value: Value) -> int:
    """Java's `(int)`: towards zero, and held to 32 bits."""
    if type(value) is float and -2e9 < value < 2e9:
        return math.trunc(value)
    number = to_number(value)
    return 0 if math.isnan(number) else int(max(-INT_MAX - 1, min(INT_MAX, number)))


def to_boolean(value: Value) -> bool:
    if isinstance(value, float | int):
        return value != 0
    if isinstance(value, str) or value is None:
        text = value or ""
        if (number := _read_as_number(text)) is not None:
            return number != 0
        raise CfmlError(f"Can't cast String [{text}] to a boolean")
    if isinstance(value, Array):
        raise CfmlError("Can't cast Complex Object Type [Array] to a boolean value")
    if isinstance(value, Struct) and not isinstance(value, Opaque):
        raise CfmlError("can't cast Complex Object Type [Struct] to a boolean value")
    raise cannot_cast(value, "boolean")


def to_date(value: Value) -> DateTime:
    if isinstance(value, DateTime):
        return value
    if not is_simple(value):
        raise cannot_cast(value, "datetime")
    if isinstance(value, str) and (date := parse_date(value)) is not None:
        return date
    days = parse_number(value) if isinstance(value, str) else float(value)
    if days is None or not -693_593 <= days <= 2_958_465:
        raise CfmlError(f"can't cast [{to_string(value)}] to date value")
    return DateTime.from_days(days)


def to_array(value: Value) -> Array:
    """`arguments`, binary data, and a struct whose keys are all positions, give a copy."""
    if isinstance(value, Array):
        return value
    if isinstance(value, Opaque):
        if (items := value.as_array()) is None:
            raise cannot_cast(value, "Array")
        return items
    if isinstance(value, bytes):
        if len(value) > ARRAY_LIMIT:
            raise Refusal(Words("refusal.array.bytes", limit=ARRAY_LIMIT), "limit")
        return Array(list(map(float, memoryview(value).cast("b"))))
    if isinstance(value, Arguments):
        return Array(list(value.data.values()))
    if isinstance(value, Struct) and set(value.data) == {str(n + 1) for n in range(value.size())}:
        return Array([value.data[str(n + 1)] for n in range(value.size())])
    if isinstance(value, Struct) and (name := next((key for key, _ in value.items() if not key.isdigit()), None)):
        raise CfmlError(f"can't cast struct to an array, key [{name}] is not a number")
    raise cannot_cast(value, "Array")


def to_struct(value: Value) -> Struct:
    if isinstance(value, Struct) and not isinstance(value, Opaque):
        return value
    if isinstance(value, Query):
        return value.row(1)
    raise cannot_cast(value, "Struct")


def to_query(value: Value) -> Query:
    if isinstance(value, Query):
        return value
    raise cannot_cast(value, "query")


def to_function(value: Value) -> Function:
    if isinstance(value, Function):
        return value
    raise cannot_cast(value, "function")

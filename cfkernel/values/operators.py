"""CFML's operators on any values. Generated code handles two plain numbers itself, and calls these for the rest."""

from __future__ import annotations

import math

from cfkernel.messages import Words
from cfkernel.values.casts import (
    BOOLEAN_WORDS,
    is_number,
    is_simple,
    parse_boolean_word,
    parse_number,
    to_boolean,
    to_int,
    to_number,
    to_string,
    type_name,
)
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, parse_date
from cfkernel.values.errors import ARITHMETIC, CfmlError
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.precision import Precise, calculate
from cfkernel.values.queries import Query
from cfkernel.values.text import fused

_COMPLEX = Array | Struct | Function


def _divisor(value: Value) -> float:
    number = to_number(value)
    if number == 0:
        raise CfmlError("Division by zero is not possible", ARITHMETIC)
    return number


def divide(left: Value, right: Value) -> float:
    return to_number(left) / _divisor(right)


def remainder(left: Value, right: Value) -> float:
    dividend, divisor = to_number(left), _divisor(right)
    return math.fmod(dividend, divisor) if math.isfinite(dividend) else math.nan


def divide_whole(left: Value, right: Value) -> float:
    for side in (left, right):
        # Only here is a date in a string no number.
        if isinstance(side, str) and parse_number(side) is None and parse_boolean_word(side) is None:
            raise CfmlError(f"cannot cast [{side}] string to a number value")
    dividend, divisor = to_int(left), to_int(right)
    if divisor == 0:
        raise CfmlError("/ by zero", ARITHMETIC)
    return float(math.trunc(dividend / divisor))


def power(left: Value, right: Value) -> float:
    base, exponent = to_number(left), to_number(right)
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 == 1 else math.inf
    except ValueError:
        return math.inf if base == 0 else math.nan


def _sign(left: Value, right: Value) -> int:
    return -1 if left < right else 1 if left > right else 0


def _as_number(text: str) -> float | None:
    word = BOOLEAN_WORDS.get(text.lower())
    return parse_number(text) if word is None else float(word)


def reads_as_number(text: str) -> bool:
    """A string that does not is equal only to the same text, and on the left of another it is compared as text."""
    return (not text.isalpha() or text.lower() in BOOLEAN_WORDS) and _as_number(text) is not None


def _whole_seconds(date: Value) -> float:
    """Lucee compares dates without their milliseconds."""
    return (to_number(date) * MS_PER_DAY + 0.5) // 1000


def _text_with_number(text: str, number: float) -> int:
    """Text that is no number is above every number if it starts with a letter, and below if with a blank or a sign."""
    if (read := _as_number(text)) is not None:
        return _sign(read, number)
    first = text[:1]
    return _sign(text.lower(), to_string(number)) if "0" <= first <= "9" else _sign(first, "0")


def _date_with(date: DateTime, other: Value) -> int:
    if isinstance(other, str):
        number = parse_number(other)
        read = parse_date(other) if number is None else number
        if read is None:
            return _sign(to_string(date).lower(), other.lower())
        other = read
    return _sign(_whole_seconds(date), _whole_seconds(other))


def compare(left: Value, right: Value) -> int:
    """As numbers when both sides read as numbers or booleans; as text, ignoring case, when the left does not."""
    if type(left) is str and type(right) is str and not reads_as_number(left):
        if not (left.isascii() or right.isascii()):
            left, right = fused(left), fused(right)
        return _sign(left.lower(), right.lower())
    if left is None or right is None:
        left, right = ("" if side is None else side for side in (left, right))
    if isinstance(left, _COMPLEX) or isinstance(right, _COMPLEX):
        raise _incomparable(left, right)
    if isinstance(left, bytes) or isinstance(right, bytes):
        raise CfmlError("can't compare complex object types as simple value")
    if isinstance(left, DateTime):
        return _date_with(left, right)
    if isinstance(right, DateTime):
        return -_date_with(right, left)
    if not isinstance(right, str):
        number = to_number(right)
        return _text_with_number(left, number) if isinstance(left, str) else _sign(to_number(left), number)
    first = _as_number(left) if isinstance(left, str) else to_number(left)
    return _sign(left.lower(), right.lower()) if first is None else -_text_with_number(right, first)


def _incomparable(left: Value, right: Value) -> CfmlError:
    complex_side, other = (left, right) if isinstance(left, _COMPLEX) else (right, left)
    if isinstance(complex_side, Opaque) and not isinstance(complex_side, Query):
        return complex_side.misused(Words("misuse.simple"))
    if not is_simple(other):
        return CfmlError(f"Can't cast Complex Object Type [{type_name(complex_side)}] to String")
    kind = "String" if isinstance(other, str) else "boolean value" if isinstance(other, bool) else "numeric value"
    return CfmlError(f"can't compare Complex Object Type {type_name(complex_side)} with a {kind}")


def equals(left: Value, right: Value) -> bool:
    return compare(left, right) == 0


def identical(left: Value, right: Value) -> bool:
    """`===`: equal, and of one type. Structs, arrays and functions must be the same object."""
    if isinstance(left, _COMPLEX | bytes) or isinstance(right, _COMPLEX | bytes):
        return left is right
    if isinstance(left, str) and isinstance(right, str):
        return fused(left).lower() == fused(right).lower()
    if isinstance(left, DateTime) and isinstance(right, DateTime):
        return left.days == right.days
    return (type(left) is type(right) or (is_number(left) and is_number(right))) and equals(left, right)


def precisely(operator: str, left: Value, right: Value) -> Precise:
    """One of `precisionEvaluate`'s operators."""
    return calculate(operator, *(side if isinstance(side, Precise) else to_number(side) for side in (left, right)))


def contains(left: Value, right: Value) -> bool:
    return fused(to_string(right)).lower() in fused(to_string(left)).lower()


def xor(left: Value, right: Value) -> bool:
    return to_boolean(left) != to_boolean(right)


def eqv(left: Value, right: Value) -> bool:
    return not xor(left, right)


def imp(left: Value, right: Value) -> bool:
    premise, conclusion = to_boolean(left), to_boolean(right)
    return not premise or conclusion

"""CFML's operators on any values. Generated code handles two plain numbers itself, and calls these for the rest."""

from __future__ import annotations

import math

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
from cfkernel.values.containers import Reference, Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, parse_date
from cfkernel.values.errors import CfmlError
from cfkernel.values.opaque import Opaque

ARITHMETIC = "java.lang.ArithmeticException"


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


def _as_number(value: Value) -> float | None:
    if isinstance(value, str):
        word = parse_boolean_word(value)
        return parse_number(value) if word is None else float(word)
    return to_number(value)


def reads_as_number(text: str) -> bool:
    """If one of two strings does not, they are compared as text."""
    return (not text.isalpha() or text.lower() in BOOLEAN_WORDS) and _as_number(text) is not None


def _whole_seconds(date: Value) -> float:
    """Lucee compares dates without their milliseconds."""
    return (to_number(date) * MS_PER_DAY + 0.5) // 1000


def compare(left: Value, right: Value) -> int:
    """As numbers when both sides read as numbers or booleans; otherwise as text, ignoring case."""
    if type(left) is str and type(right) is str and not (reads_as_number(left) and reads_as_number(right)):
        return _sign(left.lower(), right.lower())
    if left is None or right is None:
        left, right = ("" if side is None else side for side in (left, right))
    if isinstance(left, Reference) or isinstance(right, Reference):
        raise _incomparable(left, right)
    if isinstance(left, bytes) or isinstance(right, bytes):
        raise CfmlError("can't compare complex object types as simple value")
    if isinstance(left, DateTime) or isinstance(right, DateTime):
        left, right = (parse_date(side) or side if isinstance(side, str) else side for side in (left, right))
        if all(isinstance(side, DateTime) or is_number(side) for side in (left, right)):
            return _sign(_whole_seconds(left), _whole_seconds(right))
    first = _as_number(left)
    second = None if first is None else _as_number(right)
    if second is not None:
        return _sign(first, second)
    return _sign(to_string(left).lower(), to_string(right).lower())


def _incomparable(left: Value, right: Value) -> CfmlError:
    complex_side, other = (left, right) if isinstance(left, Reference) else (right, left)
    if isinstance(complex_side, Opaque):
        return complex_side.misused("a simple value")
    if not is_simple(other):
        return CfmlError(f"Can't cast Complex Object Type [{type_name(complex_side)}] to String")
    kind = "String" if isinstance(other, str) else "boolean value" if isinstance(other, bool) else "numeric value"
    return CfmlError(f"can't compare Complex Object Type {type_name(complex_side)} with a {kind}")


def equals(left: Value, right: Value) -> bool:
    return compare(left, right) == 0


def identical(left: Value, right: Value) -> bool:
    """`===`: equal, and of one type. Structs, arrays and functions must be the same object."""
    if isinstance(left, Reference | bytes) or isinstance(right, Reference | bytes):
        return left is right
    return (type(left) is type(right) or (is_number(left) and is_number(right))) and equals(left, right)


def contains(left: Value, right: Value) -> bool:
    return to_string(right).lower() in to_string(left).lower()


def xor(left: Value, right: Value) -> bool:
    return to_boolean(left) != to_boolean(right)


def eqv(left: Value, right: Value) -> bool:
    return not xor(left, right)


def imp(left: Value, right: Value) -> bool:
    premise, conclusion = to_boolean(left), to_boolean(right)
    return not premise or conclusion

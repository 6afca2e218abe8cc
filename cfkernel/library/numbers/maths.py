"""Arithmetic and rounding."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.values.casts import number_text, to_int
from cfkernel.values.errors import CfmlError
from cfkernel.values.integers import to_long


def _whole(rounding: Callable[[float], int], number: float) -> float:
    return float(rounding(number)) if math.isfinite(number) else number


@builtin("round", "numeric.round")
def round_(number: float, precision: int = 0) -> float:
    """Rounds to the nearest whole number, a half going up, or to `precision` decimal places."""
    if precision <= 0:
        floor = _whole(math.floor, number)
        return float(to_long(floor + (number - floor >= 0.5)))
    if not math.isfinite(number):
        return number
    places = Decimal(1).scaleb(-min(precision, 340))
    return float(Decimal(repr(number)).quantize(places, ROUND_HALF_UP, Context(prec=700)))


@builtin("int", "numeric.int")
def int_(number: float) -> float:
    """Drops the fraction, and holds the result to 32 bits."""
    return float(to_int(number))


@builtin("fix", "numeric.fix")
def fix(number: float) -> float:
    """Rounds towards zero."""
    return _whole(math.trunc, number)


@builtin("floor", "numeric.floor")
def floor(number: float) -> float:
    """Rounds down."""
    return _whole(math.floor, number)


@builtin("ceiling", "numeric.ceiling")
def ceiling(number: float) -> float:
    """Rounds up."""
    return _whole(math.ceil, number)


@builtin("abs", "numeric.abs")
def absolute(number: float) -> float:
    """Gives a number without its sign."""
    return abs(number)


@builtin("sgn", "numeric.sgn")
def sign(number: float) -> float:
    """Gives -1, 0 or 1 as a number is negative, zero or positive."""
    return float((number > 0) - (number < 0))


@builtin("incrementValue", "numeric.incrementValue")
def increment_value(number: float) -> float:
    """Gives a number plus one."""
    return number + 1


@builtin("decrementValue", "numeric.decrementValue")
def decrement_value(number: float) -> float:
    """Gives a number minus one."""
    return number - 1


@builtin("min", "numeric.min")
def minimum(number1: float, number2: float) -> float:
    """Gives the smaller of two numbers."""
    return min(number1, number2)


@builtin("max", "numeric.max")
def maximum(number1: float, number2: float) -> float:
    """Gives the larger of two numbers."""
    return max(number1, number2)


@builtin("sqr", "numeric.sqr")
def square_root(number: float) -> float:
    """Gives the square root."""
    if number < 0:
        raise CfmlError("invalid argument, function argument must be a positive number")
    return math.sqrt(number)


@builtin("exp", "numeric.exp")
def exponential(number: float) -> float:
    """Gives e to the power of a number."""
    try:
        return math.exp(number)
    except OverflowError:
        return math.inf


@builtin("log", "numeric.log")
def logarithm(number: float) -> float:
    """Gives the natural logarithm."""
    if number <= 0:
        raise invalid_argument("log", 1, "number", f"value must be a positive number, now {number_text(number)}")
    return math.log(number)


@builtin("log10", "numeric.log10")
def logarithm10(number: float) -> float:
    """Gives the logarithm to base 10."""
    if number <= 0:
        reason = f"value must be a positive number, now {number_text(number)}"
        raise CfmlError(f"invalid argument at function log10, {reason}")
    # Lucee multiplies, so log10(0.1) is a little above -1.
    return math.log(number) * 0.4342944819032518


@builtin("pi")
def pi() -> float:
    """Gives the ratio of a circle's circumference to its diameter."""
    return math.pi


@builtin("sin", "numeric.sin")
def sine(number: float) -> float:
    """Gives the sine of an angle in radians."""
    return math.sin(number) if math.isfinite(number) else math.nan


@builtin("cos", "numeric.cos")
def cosine(number: float) -> float:
    """Gives the cosine of an angle in radians."""
    return math.cos(number) if math.isfinite(number) else math.nan


@builtin("tan", "numeric.tan")
def tangent(number: float) -> float:
    """Gives the tangent of an angle in radians."""
    return math.tan(number) if math.isfinite(number) else math.nan


def _within_one(function: str, number: float) -> float:
    if not -1 <= number <= 1:
        bounds = f"argument range must be between -1 and 1, now is [{number_text(number)}]"
        raise CfmlError(f"invalid range of argument for function {function}, {bounds}")
    return number


@builtin("asin", "numeric.asin")
def arc_sine(number: float) -> float:
    """Gives the angle, in radians, that has this sine."""
    return math.asin(_within_one("aSin", number))


@builtin("acos", "numeric.acos")
def arc_cosine(number: float) -> float:
    """Gives the angle, in radians, that has this cosine."""
    return math.acos(_within_one("aCos", number))


@builtin("atn", "numeric.atn")
def arc_tangent(number: float) -> float:
    """Gives the angle, in radians, that has this tangent."""
    return math.atan(number)


@builtin("val", "string.val", aliases=aliases(value="string"))
def leading_number(value: str) -> float:
    """Gives the number that a string starts with, or 0."""
    found = re.match(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)", value.strip())
    return float(found[0]) if found else 0.0

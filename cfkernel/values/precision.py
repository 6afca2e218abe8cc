"""The decimal numbers of `precisionEvaluate`."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, DecimalException
from typing import Self

from cfkernel.messages import Words
from cfkernel.values.errors import ARITHMETIC, NUMBER_FORMAT, CfmlError, Refusal

# Java's have no bound on their digits. Ours have, so that a loop of squarings cannot take all the memory.
_WIDE = Context(prec=2000, Emax=MAX_EMAX, Emin=MIN_EMIN)
_QUOTIENT = Context(prec=34, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SIXTEEN_PLACES = Decimal("1e-16")
PRECISE_OPERATORS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": _WIDE.add,
    "-": _WIDE.subtract,
    "*": _WIDE.multiply,
    "/": _QUOTIENT.divide,
    "%": _WIDE.remainder,
    "\\": lambda left, right: _WIDE.divide_int(Decimal(int(left)), Decimal(int(right))),
}


class Precise(float):
    """It prints its own digits, to sixteen places. To everything but `precisionEvaluate` it is the nearest float."""

    __slots__ = ("digits",)

    digits: Decimal

    def __new__(cls, digits: Decimal | int | float) -> Self:
        digits = Decimal(digits)
        number = super().__new__(cls, digits)
        number.digits = digits
        return number

    def __str__(self) -> str:
        text = format(self.digits.quantize(_SIXTEEN_PLACES, context=_WIDE), "f").rstrip("0").rstrip(".")
        return "0" if text == "-0" else text


def _digits(number: float) -> Decimal:
    if isinstance(number, Precise):
        return number.digits
    if not math.isfinite(number):
        raise CfmlError("Infinite or NaN", NUMBER_FORMAT)
    return Decimal(repr(number))


def calculate(operator: str, left: float, right: float) -> Precise:
    try:
        result = PRECISE_OPERATORS[operator](_digits(left), _digits(right))
    except DecimalException:
        raise CfmlError("Division by zero", ARITHMETIC) from None
    if result.adjusted() > _WIDE.prec - 20:
        raise Refusal(Words("refusal.digits", limit=_WIDE.prec - 20), "limit")
    return Precise(result)

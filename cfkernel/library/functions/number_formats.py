"""Numbers and booleans as text for people, in US English."""

from __future__ import annotations

import math
from decimal import ROUND_HALF_EVEN, Context, Decimal

from cfkernel.library.functions._checks import invalid_argument
from cfkernel.library.functions.maths import round_
from cfkernel.library.registry import builtin
from cfkernel.values.casts import number_text, to_boolean, to_number, to_string
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError

_MASK_CHARACTERS = "_9.0()+-,LC$^"


def _digits(number: float, places: int, least_whole: int = 1, grouped: bool = True) -> tuple[str, str]:
    """The whole part and the fraction of a number, without its sign."""
    if not math.isfinite(number):
        return number_text(abs(number)), ""
    kept = min(places, 340)
    rounded = Decimal(repr(abs(number))).quantize(Decimal(1).scaleb(-kept), ROUND_HALF_EVEN, Context(prec=700))
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.zfill(least_whole)
    if grouped:
        whole = ",".join(whole[max(end - 3, 0) : end] for end in range((len(whole) - 1) % 3 + 1, len(whole) + 1, 3))
    return whole, fraction.ljust(places, "0")


def _places(mask: str) -> int:
    return sum(map(mask.count, "_90"))


def _signed(text: str, negative: bool, mask: str) -> str:
    if "(" in mask or ")" in mask:
        text = f"({text})" if negative else text
    else:
        text = ("-" if negative else "+" if "+" in mask else " " if "-" in mask else "") + text
    return "$" + text if "$" in mask else text


@builtin("numberFormat", "numeric.numberFormat", "string.numberFormat")
def number_format(number: Value, mask: str = ",") -> str:
    """Writes a number to a mask such as "9,999.99": 9 and _ pad with spaces, 0 with zeros, and a comma groups."""
    try:
        # Lucee adds this to tip halves upwards, and it shows from the twelfth decimal place.
        value = (0.0 if number == "" else to_number(number)) + 1e-12
    except CfmlError:
        raise invalid_argument(
            "numberFormat", 1, "number", f"can't cast value [{to_string(number)}] to a number"
        ) from None
    if not mask:
        raise invalid_argument("numberFormat", 2, "mask", "mask can't be an empty value")
    for character in mask:
        if character not in _MASK_CHARACTERS:
            reason = f"invalid charcter [{character}], valid characters are {list(_MASK_CHARACTERS)}"
            raise invalid_argument("numberFormat", 2, "mask", reason)
    before, point, after = mask.partition(".")
    width = _places(before)
    whole, fraction = _digits(value, _places(after), width if "0" in before else 1, "," in mask)
    text, spare = _signed(whole + point + fraction, value < 0, mask), max(width - len(whole), 0)
    if "C" in mask and spare:
        return text.center(len(text) + 2 * (spare // 2 + 1))
    return text + " " * spare if "L" in mask else " " * spare + text


@builtin("decimalFormat")
def decimal_format(number: Value) -> str:
    """Writes a number with commas between thousands and two decimal places."""
    value = round_((0.0 if number == "" else to_number(number)) * 100) / 100
    return ("-" if value < 0 else "") + ".".join(_digits(value, 2))


@builtin("dollarFormat")
def dollar_format(number: str, use_brackets: bool = True) -> str:
    """Writes a number as dollars and cents, a negative one in brackets."""
    text = decimal_format(number)
    if not text.startswith("-"):
        return f"${text}"
    return f"(${text[1:]})" if use_brackets else f"-${text[1:]}"


@builtin("yesNoFormat", "boolean.yesNoFormat")
def yes_no_format(value: Value) -> str:
    """Writes a boolean as Yes or No."""
    return "Yes" if value != "" and to_boolean(value) else "No"


@builtin("booleanFormat", "boolean.booleanFormat", also=["trueFalseFormat"])
def boolean_format(value: Value) -> str:
    """Writes a boolean as true or false."""
    return to_string(value != "" and to_boolean(value))

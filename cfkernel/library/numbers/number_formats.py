"""Numbers and booleans as text for people, in US English whatever the locale."""

from __future__ import annotations

from cfkernel.library.checks import invalid_argument
from cfkernel.library.numbers._number_masks import digits, masked_text, money_text, tipped, whole_text
from cfkernel.library.numbers.maths import round_
from cfkernel.library.registry import builtin
from cfkernel.values.casts import to_boolean, to_int, to_number, to_string
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.locales import american

_ROMAN_DIGITS = ("", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac")


def _roman(number: int) -> str:
    if not 1 <= number <= 3999:
        fault = "greater than 3999" if number > 0 else "less than 0" if number else "0"
        raise invalid_argument("numberFormat", 1, "number", f"a roman value can't be {fault}")
    places = zip(f"{number:04}", ("M  ", "CDM", "XLC", "IVX"), strict=True)
    return "".join(_ROMAN_DIGITS[int(digit)].translate(str.maketrans("abc", letters)) for digit, letters in places)


@builtin("numberFormat", "numeric.numberFormat", "string.numberFormat", reads=Reads.TEXT)
def number_format(number: Value, mask: str = ",") -> str:
    """Writes a number to a mask such as "9,999.99", or as "roman" or "hex". 9 and _ pad with spaces, 0 with zeros."""
    if mask.lower() == "roman":
        return _roman(to_int(tipped(number)))
    if mask.lower() == "hex":
        return f"{to_int(tipped(number)) % 2**32:x}"
    return whole_text(number, american()) if mask == "," else masked_text(number, mask, american(), "numberFormat")


@builtin("decimalFormat", reads=Reads.TEXT)
def decimal_format(number: Value) -> str:
    """Writes a number with commas between thousands and two decimal places."""
    value = round_((0.0 if number == "" else to_number(number)) * 100) / 100
    return ("-" if value < 0 else "") + digits(value, 2, american().marks)


@builtin("dollarFormat")
def dollar_format(number: str, use_brackets: bool = True) -> str:
    """Writes a number as dollars and cents, a negative one in brackets."""
    return money_text(number, "local", american(), use_brackets)


@builtin("yesNoFormat", "boolean.yesNoFormat", reads=Reads.TEXT)
def yes_no_format(value: Value) -> str:
    """Writes a boolean as Yes or No."""
    return "Yes" if value != "" and to_boolean(value) else "No"


@builtin("booleanFormat", "boolean.booleanFormat", reads=Reads.TEXT, also=["trueFalseFormat"])
def boolean_format(value: Value) -> str:
    """Writes a boolean as true or false."""
    return to_string(value != "" and to_boolean(value))

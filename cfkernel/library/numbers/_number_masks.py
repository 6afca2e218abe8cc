"""Writing a number to a mask, or as money, with a locale's marks."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

from cfkernel.library.checks import check_mask, invalid_argument
from cfkernel.values.casts import number_text, to_number, to_string
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.locales import Locale

_MASK_CHARACTERS = "_9.0()+-,LC$^"
_WIDE = Context(prec=700)


def digits(number: float, places: int, marks: Sequence[str], least: int = 1, rounding: str = ROUND_HALF_EVEN) -> str:
    """A number without its sign, with at least `least` digits before the point."""
    if not math.isfinite(number):
        return number_text(abs(number))
    shortest = Decimal(repr(abs(number)))
    # Java rounds the shortest digits, and looks at the exact binary value only to break a tie.
    chosen = Decimal(abs(number)) if shortest.as_tuple().exponent == -places - 1 else shortest
    rounded = chosen.quantize(Decimal(1).scaleb(-min(places, 340)), rounding, _WIDE)
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(least if places else max(least, 1))
    groups = (whole[max(end - 3, 0) : end] for end in range((len(whole) - 1) % 3 + 1, len(whole) + 1, 3))
    return marks[0].join(groups) + (marks[1] + fraction.ljust(places, "0") if places else "")


def tipped(number: Value, places: int = 0) -> float:
    """Lucee adds a little to tip halves upwards."""
    try:
        value = to_number(number)
    except CfmlError:
        value = math.nan
    if math.isfinite(value):
        return value + (1e-12 if places < 12 else 1e-15 if places < 15 else 0)
    if text := to_string(number):
        raise invalid_argument("numberFormat", 1, "number", f"can't cast value [{text}] to a number")
    return 0.0


def whole_text(number: Value, locale: Locale) -> str:
    value = tipped(number)
    return locale.minus * (value < 0) + locale.own_digits(digits(value, 0, locale.marks))


def _signs(negative: bool, mask: str) -> tuple[str, str]:
    """What goes before the digits, and after them."""
    brackets = negative and ("(" in mask or ")" in mask)
    sign = ("-" if negative else "+") if "+" in mask else "-" if negative and not brackets else ""
    space = " " if "-" in mask and (sign != "-" or "+" in mask) else ""
    return space + "$" * ("$" in mask) + sign + "(" * brackets, ")" * brackets


def _check_characters(mask: str, function: str) -> None:
    check_mask(mask)
    wrong = next((character for character in mask if character not in _MASK_CHARACTERS), None)
    if wrong or not mask:
        listed = f"invalid charcter [{wrong}], valid characters are {list(_MASK_CHARACTERS)}"
        place = (2, "mask") if function == "numberFormat" else (1, "number")
        raise invalid_argument(function, *place, listed if wrong else "mask can't be an empty value")


def masked_text(number: Value, mask: str, locale: Locale, function: str) -> str:
    _check_characters(mask, function)
    before, point, after = re.sub("[^_90.]", "", mask).partition(".")
    after = after.replace(".", "")
    value = tipped(number, len(after) - after.count("0"))
    before = before or "0" * len(point)
    least = len(before) if "0" in before else 1
    marks = (locale.marks[0] if "," in mask else "", locale.marks[1])
    if before:
        text = digits(value, len(after), marks, least, ROUND_HALF_UP) + (marks[1] if point and not after else "")
    else:
        # With no place for a digit, the mask sets no limit.
        shortest = Decimal(repr(abs(value))).quantize(Decimal("1e-11"), ROUND_HALF_UP, _WIDE).normalize(_WIDE)
        text = digits(value, max(0, -int(shortest.as_tuple().exponent)), marks, 0, ROUND_HALF_UP)
    start, end = _signs(value < 0, mask)
    text = locale.own_digits(text)
    spare = max(len(before + point + after) - len(text), 0)
    alignment = re.sub("[^LC]", "", mask)[-1:]
    left, right = {"L": (0, spare), "C": (spare // 2 + 1,) * 2, "": (spare, 0)}[alignment] if spare else (0, 0)
    if mask.replace(",", "", 1).startswith("_"):
        return " " * left + start + text + end + " " * right
    return " " * left + start + text + " " * right + end


def money_text(number: Value, kind: str, locale: Locale, brackets: bool) -> str:
    value = 0.0 if number == "" else to_number(number) + 1e-12
    kind = kind.strip().lower() if kind else "local"
    if kind not in ("local", "international", "none"):
        raise CfmlError("invalid type for function lsCurrencyFormat")
    start, end = locale.money_affixes[2:] if value < 0 else locale.money_affixes[:2]
    amount = locale.own_digits(digits(value, locale.money_places, locale.money_marks))
    text = amount if math.isnan(value) else start + amount + end
    text = text if kind == "local" else text.replace(locale.currency_symbol, "")
    bracketed = brackets and text.startswith("-")
    text = text.replace("\xa0", " ").strip(" ")
    text = f"({text[1:]})" if bracketed else text
    return f"{locale.currency} {text}" if kind == "international" else text

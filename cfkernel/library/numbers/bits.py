"""Bits and number bases."""

from __future__ import annotations

import re

from cfkernel.library.checks import invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.values.casts import INT_MAX, LONG_MAX, is_number, parse_number, to_int, to_number, to_string
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import NUMBER_FORMAT, CfmlError
from cfkernel.values.integers import DIGITS, to_long, wrapped, write_whole

_RADIXES = {"bin": 2, "oct": 8, "dec": 10, "hex": 16}


@builtin("bitAnd", "numeric.bitAnd")
def bit_and(number1: float, number2: float) -> float:
    """Gives the bits that are set in both numbers."""
    return float(to_long(number1) & to_long(number2))


@builtin("bitOr", "numeric.bitOr")
def bit_or(number1: float, number2: float) -> float:
    """Gives the bits that are set in either number."""
    return float(to_long(number1) | to_long(number2))


@builtin("bitXor", "numeric.bitXor")
def bit_xor(number1: float, number2: float) -> float:
    """Gives the bits that are set in just one of two numbers."""
    return float(to_long(number1) ^ to_long(number2))


@builtin("bitNot", "numeric.bitNot")
def bit_not(number: float) -> float:
    """Flips every bit of a number."""
    return float(~to_long(number))


def _shift(function: str, count: int) -> int:
    if count < 0:
        raise invalid_argument(function, 2, "count", f"Invalid shift value [{count}], value must be a positive integer")
    return count % 64


@builtin("bitSHLN", "numeric.bitSHLN")
def shift_left(number: float, count: int) -> float:
    """Moves the bits of a number `count` places to the left."""
    return float(wrapped(to_long(number) << _shift("bitSHLN", count), 64))


@builtin("bitSHRN", "numeric.bitSHRN")
def shift_right(number: float, count: int) -> float:
    """Moves the bits of a number `count` places to the right, filling with zeros."""
    return float(wrapped(to_long(number) % 2**64 >> _shift("bitSHRN", count), 64))


def _field(function: str, number: float, start: int, length: int) -> int:
    """A mask of `length` bits from `start`, once the arguments are checked."""
    if to_int(number) != number:
        raise invalid_argument(function, 1, "number", f"value [{number}] must be between the integer range")
    for position, name, count in ((2, "start", start), (3, "length", length)):
        if not 0 <= count <= 31:
            raise invalid_argument(function, position, name, f"must be between 0 and 31 now {count}")
    return (1 << length) - 1 << start


@builtin("bitMaskRead", "numeric.bitMaskRead")
def mask_read(number: float, start: int, length: int) -> float:
    """Gives the `length` bits of a 32-bit number that begin at `start`, where the lowest bit is 0."""
    return float((_field("bitMaskRead", number, start, length) & int(number)) >> start)


@builtin("bitMaskClear", "numeric.bitMaskClear")
def mask_clear(number: float, start: int, length: int) -> float:
    """Gives a 32-bit number with `length` bits from `start` set to 0."""
    return float(wrapped(~_field("bitMaskClear", number, start, length) & int(number), 32))


@builtin("bitMaskSet", "numeric.bitMaskSet")
def mask_set(number: float, mask: int, start: int, length: int) -> float:
    """Gives a 32-bit number with `length` bits from `start` replaced by the lowest bits of `mask`."""
    field = _field("bitMaskSet", number, start, length)
    return float(wrapped(int(number) & ~field | mask << start & field, 32))


@builtin("formatBaseN", "numeric.formatBaseN")
def format_base(number: float, radix: int) -> str:
    """Writes a 32-bit whole number in a base from 2 to 36. In bases 2 and 16, a negative one shows its bits."""
    if not 2 <= radix <= 36:
        raise invalid_argument("formatBaseN", 2, "radix", "radix must be between 2 an 36")
    whole = to_long(number)
    if not -INT_MAX - 1 <= whole <= INT_MAX:
        bounds = "on or between Integer.MIN_VALUE and Integer.MAX_VALUE (-2147483648, 2147483647)"
        raise invalid_argument("formatBaseN", 1, "number", f"number to formatted must be {bounds}")
    return write_whole(whole % 2**32 if radix in (2, 16) else whole, radix)


def _read_whole(text: str, radix: int, largest: int = LONG_MAX) -> float:
    found = re.fullmatch(f"([+-]?)0*([{DIGITS[:radix]}]{{1,64}})", text, re.IGNORECASE | re.ASCII)
    if not found or not -largest - 1 <= (number := int(found[1] + found[2], radix)) <= largest:
        base = "" if radix == 10 else f" under radix {radix}"
        raise CfmlError(f'For input string: "{text}"{base}', NUMBER_FORMAT)
    return float(number)


@builtin("inputBaseN")
def input_base(string: str, radix: int) -> float:
    """Reads a whole number that is written in a base from 2 to 36."""
    if not 2 <= radix <= 36:
        raise invalid_argument("inputBaseN", 2, "radix", "radix must be between 2 and 36")
    text = string.strip().lower().removeprefix("0x")
    if len(text) > 32:
        reason = "argument is too large, it can only be a maximum of 32 digits (-0x at start)"
        raise invalid_argument("inputBaseN", 1, "string", reason)
    return _read_whole(text, radix)


@builtin("parseNumber")
def parse_in_base(number: str, radix: str | None = None) -> float:
    """Reads a number that is written as "dec", "bin", "oct" or "hex". With no radix, 0x or # means hex, and 0 oct."""
    text = number.strip()
    hex_prefix = re.match(r"0[xX]|#", text)
    if radix is None:
        radix = "hex" if hex_prefix else "oct" if re.fullmatch(r"0[^.]+", text) else "dec"
    base = _RADIXES.get(radix.strip().lower()[:3])
    if base is None:
        raise CfmlError("Invalid radix definitions, valid values are [bin, oct, dec, hex]")
    if base == 10:
        return to_number(text)
    if base == 8 and "9" in text:
        raise CfmlError("Digit [9] is out of range for an octal number")
    if "." in text:
        raise CfmlError("The radix con only be [dec] for floating point numbers")
    return _read_whole(text[hex_prefix.end() :] if hex_prefix and base == 16 else text, base, INT_MAX)


@builtin("toNumeric", reads=Reads.TEXT)
def to_numeric(value: Value, radix: Value = None) -> float:
    """Gives a value as a number; `radix` is a base, or "dec", "bin", "oct" or "hex"."""
    if radix is None:
        return to_number(value)
    name = to_string(radix).strip().lower()
    base = to_int(radix) if is_number(radix) or parse_number(name) is not None else _RADIXES.get(name, 0)
    if not 2 <= base <= 36:
        reason = f"invalid value [{name}], valid values are [2-36,bin,oct,dec,hex]"
        raise invalid_argument("ToNumeric", 2, "radix", reason)
    return _read_whole(to_string(value), base)

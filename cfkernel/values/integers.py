"""Whole numbers as Java keeps and writes them."""

import math
import string

from cfkernel.values.casts import LONG_MAX

DIGITS = string.digits + string.ascii_lowercase


def to_long(number: float) -> int:
    """Java's `(long)`: towards zero, and held to 64 bits."""
    return 0 if math.isnan(number) else int(max(-LONG_MAX - 1, min(LONG_MAX, number)))


def wrapped(whole: int, bits: int) -> int:
    """What is left of it in a signed number of so many bits."""
    half = 1 << (bits - 1)
    return (whole + half) % (2 * half) - half


def write_whole(whole: int, radix: int = 10) -> str:
    """A radix that has no digits counts as 10."""
    radix = radix if 2 <= radix <= len(DIGITS) else 10
    digits, rest = [], abs(whole)
    while rest:
        rest, digit = divmod(rest, radix)
        digits.append(DIGITS[digit])
    return "-" * (whole < 0) + ("".join(reversed(digits)) or "0")

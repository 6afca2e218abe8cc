"""Math, Integer, Long and Double."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable
from typing import ClassVar

from cfkernel.library.java.methods import Statics, as_long, as_number, double_text, java_error, method, table
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import is_number, parse_number, to_string
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ARITHMETIC, NUMBER_FORMAT, CfmlError
from cfkernel.values.integers import DIGITS, wrapped, write_whole
from cfkernel.values.operators import power

MOST_DIGITS = 50_000


def bad_number(text: str) -> CfmlError:
    return java_error(NUMBER_FORMAT, f'For input string: "{text[:200]}"')


def read_whole(text: str, radix: int = 10) -> int:
    if not (2 <= radix <= len(DIGITS) and re.fullmatch(f"[-+]?[{DIGITS[:radix]}]+", text.lower())):
        raise bad_number(text)
    whole = 0
    # Python's own reading stops at a few thousand digits.
    for part in re.findall("[^-+]{1,1000}", text):
        whole = whole * radix ** len(part) + int(part, radix)
    return -whole if text.startswith("-") else whole


def sign(left: Value, right: Value = 0) -> int:
    return int(left > right) - int(left < right)


def _total(function: Callable[[float], float], at_zero: float = math.nan) -> tuple[Value, ...]:
    """Java gives NaN or an infinity where Python raises an error."""

    def apply(number: float) -> float:
        try:
            return float(function(number))
        except ValueError:
            return at_zero if number == 0 else math.nan
        except OverflowError:
            return math.copysign(math.inf, function(math.copysign(1, number)))

    return apply, "double"


def _round(number: float) -> int:
    if math.isnan(number):
        return 0
    whole = math.floor(max(-(2**63), min(2**63 - 1, number)))
    return min(2**63 - 1, whole + (number - whole >= 0.5))


def _divisor(whole: int) -> int:
    if whole == 0:
        raise java_error(ARITHMETIC, "/ by zero")
    return whole


_OF_ONE_NUMBER: dict[str, Callable[[float], float]] = {
    **{each.__name__: each for each in (math.sqrt, math.exp, math.expm1, math.floor, math.ceil, math.sin, math.cos)},
    **{each.__name__: each for each in (math.tan, math.asin, math.acos, math.atan, math.sinh, math.cosh, math.tanh)},
    "abs": abs,
    "cbrt": lambda number: whole if (whole := round(math.cbrt(number))) ** 3 == number else math.cbrt(number),
    "rint": round,
    "signum": sign,
    "toDegrees": math.degrees,
    "toRadians": math.radians,
}


class Math(Statics):
    __slots__ = ()

    package, title = "java.lang", "Math"
    constants: ClassVar[dict[str, Value]] = {"PI": math.pi, "E": math.e}
    plain = table(
        **{name: _total(function) for name, function in _OF_ONE_NUMBER.items()},
        log=_total(math.log, -math.inf),
        log10=_total(math.log10, -math.inf),
        round=(_round, "double"),
        pow=(power, "double double"),
        max=(max, "double double"),
        min=(min, "double double"),
        hypot=(math.hypot, "double double"),
        atan2=(math.atan2, "double double"),
        floorDiv=(lambda left, right: left // _divisor(right), "long long"),
        floorMod=(lambda left, right: left % _divisor(right), "long long"),
    )

    @method("random")
    def random(self, thread: Thread) -> float:
        return thread.random.random()


class StrictMath(Math):
    __slots__ = ()

    title = "StrictMath"


def _whole_number_methods(bits: int, kind: str) -> Callable[[], None]:
    def parse(text: str, radix: int = 10) -> float:
        if len(text) > MOST_DIGITS or (whole := read_whole(text, radix)) != wrapped(whole, bits):
            raise bad_number(text)
        return as_long(whole)

    def unsigned(radix: int) -> tuple[Value, ...]:
        return lambda whole: write_whole(whole % 2**bits, radix), kind

    return table(
        **{f"parse{kind.title()}": (parse, "string", "string int")},
        valueOf=(parse, "string", "string int"),
        init=(parse, "string"),
        toString=(write_whole, kind, f"{kind} int"),
        toBinaryString=unsigned(2),
        toOctalString=unsigned(8),
        toHexString=unsigned(16),
        bitCount=(lambda whole: (whole % 2**bits).bit_count(), kind),
        numberOfLeadingZeros=(lambda whole: bits - (whole % 2**bits).bit_length(), kind),
        numberOfTrailingZeros=(lambda whole: (whole & -whole).bit_length() - 1 if whole else bits, kind),
        signum=(sign, kind),
        compare=(sign, f"{kind} {kind}"),
        max=(max, f"{kind} {kind}"),
        min=(min, f"{kind} {kind}"),
        sum=(lambda left, right: wrapped(left + right, bits), f"{kind} {kind}"),
    )


class Integer(Statics):
    __slots__ = ()

    package, title = "java.lang", "Integer"
    constants: ClassVar[dict[str, Value]] = {"MAX_VALUE": 2.0**31 - 1, "MIN_VALUE": -(2.0**31)}
    plain = _whole_number_methods(32, "int")


class Long(Statics):
    __slots__ = ()

    package, title = "java.lang", "Long"
    constants: ClassVar[dict[str, Value]] = {"MAX_VALUE": as_number(2**63 - 1), "MIN_VALUE": as_number(-(2**63))}
    plain = _whole_number_methods(64, "long")


def _read_double(given: Value) -> float:
    if (number := float(given) if is_number(given) else parse_number(to_string(given))) is None:
        raise bad_number(to_string(given))
    return number


class Double(Statics):
    __slots__ = ()

    package, title = "java.lang", "Double"
    constants: ClassVar[dict[str, Value]] = {
        "MAX_VALUE": sys.float_info.max,
        "MIN_VALUE": math.ulp(0),
        "POSITIVE_INFINITY": math.inf,
        "NEGATIVE_INFINITY": -math.inf,
        "NAN": math.nan,
    }
    plain = table(
        Reads.DEEP,
        **dict.fromkeys(("parseDouble", "valueOf", "init"), (_read_double, "any")),
        toString=(double_text, "double"),
        isNaN=(math.isnan, "double"),
        isInfinite=(math.isinf, "double"),
        isFinite=(math.isfinite, "double"),
        compare=(sign, "double double"),
    )


OFFERED = (Math, StrictMath, Integer, Long, Double)

"""BigInteger and BigDecimal. They are numbers to CFML, whose own `abs`, `max`, `min` and `round` come first."""

from __future__ import annotations

import decimal
import math
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from random import Random
from typing import ClassVar

from cfkernel.library.java.methods import JavaType, Statics, illegal_argument, java_error, method, table
from cfkernel.library.java.numbers import MOST_DIGITS, bad_number, read_whole, sign
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.casts import to_int, to_string
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ARITHMETIC, Refusal
from cfkernel.values.integers import wrapped, write_whole
from cfkernel.values.precision import Precise

_MOST_BITS = int(MOST_DIGITS * math.log2(10))
# The time of a modular power grows with the cube of its length.
_MOST_MODULAR_DIGITS = 1_300
_EXACT = Context(prec=4 * MOST_DIGITS, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?(?P<power>[0-9]{1,9}))?")
# In the order of Java's numbers for them.
_MODES = ("UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY")


def _check_digits(count: float, most: int = MOST_DIGITS) -> None:
    if count > most:
        raise Refusal(Words("refusal.java.digits", limit=most), "limit")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise java_error(ARITHMETIC, message)


class BigNumber(JavaType, Precise):
    __slots__ = ()

    package = "java.math"

    def __eq__(self, other: object) -> bool:
        """The machine must see a change that is too small for a float."""
        return self.digits == other.digits if isinstance(other, BigNumber) else float(self) == other

    __hash__ = float.__hash__

    def __str__(self) -> str:
        is_long = self.digits.adjusted() > _MOST_MODULAR_DIGITS
        return f"{self.digits.to_integral_value():f}" if is_long else super().__str__()

    int_value = method("intValue")(lambda self, thread: wrapped(int(self.digits), 32))
    long_value = method("longValue")(lambda self, thread: wrapped(int(self.digits), 64))
    double_value = method("doubleValue")(lambda self, thread: float(self))
    signum = method("signum")(lambda self, thread: sign(self.digits))
    compare_to = method("compareTo", "any", reads=Reads.DEEP)(
        lambda self, thread, other: sign(self.digits, _digits(other))
    )

    @method("equals", "any")
    def is_equal(self, thread: Thread, other: Value) -> bool:
        return type(other) is type(self) and self.digits.compare_total(other.digits) == 0


def _digits(value: Value) -> Decimal:
    if isinstance(value, Precise):
        return value.digits
    text = repr(value).removesuffix(".0") if type(value) is float else to_string(value)
    if not (found := _DECIMAL.fullmatch(text)):
        raise bad_number(text)
    # With 32 bits, a Decimal cannot even hold every such power.
    _check_digits(int(found["power"] or 0) - len(text))
    return _checked(Decimal(text))


def _checked(digits: Decimal) -> Decimal:
    _check_digits(max(digits.adjusted(), 0) - min(int(digits.as_tuple().exponent), 0))
    return digits if digits else digits.copy_abs()


def _big(result: Value) -> Value:
    if isinstance(result, tuple):
        return Array(list(map(_big, result)))
    _check_digits(result.bit_length() / math.log2(10))
    return BigInteger(result)


def _on_wholes(name: str, function: Callable[..., Value], count: int = 1) -> Value:
    def apply(self: BigInteger, thread: Thread, *others: Value) -> Value:
        return _big(function(int(self.digits), *(int(_digits(each)) for each in others)))

    return method(name, "any " * count, reads=Reads.DEEP)(apply)


def _divided(left: int, right: int) -> tuple[int, int]:
    _require(right, "BigInteger divide by zero")
    quotient = abs(left) // abs(right) * sign(left) * sign(right)
    return quotient, left - quotient * right


def _modular_power(base: int, exponent: int, modulus: int) -> int:
    _require(modulus > 0, "BigInteger: modulus not positive")
    if exponent != 1:
        _check_digits(max(exponent.bit_length(), modulus.bit_length()) / math.log2(10), _MOST_MODULAR_DIGITS)
    # verbatim: Java's message.
    _require(exponent >= 0 or math.gcd(base, modulus) == 1, "BigInteger not invertible.")
    return pow(base, exponent, modulus)


def _power(base: int, exponent: int) -> int:
    _require(exponent >= 0, "Negative exponent")
    _check_digits(min(exponent, _MOST_BITS * 2) * math.log10(abs(base) or 1))
    return int(base**exponent)


def _shifted(whole: int, left: int) -> int:
    return whole * _power(2, left) if left >= 0 else whole >> min(-left, _MOST_BITS + 1)


def _root(whole: int) -> int:
    _require(whole >= 0, "Negative BigInteger")
    return math.isqrt(whole)


def _is_prime(whole: int) -> bool:
    """Miller and Rabin's test, with witnesses that depend only on the number."""
    if whole < 5 or whole % 2 == 0:
        return whole in (2, 3)
    twos, witnesses = ((whole - 1) & (1 - whole)).bit_length() - 1, Random(whole)
    for _ in range(20):
        rest = _modular_power(witnesses.randrange(2, whole - 1), (whole - 1) >> twos, whole)
        squares = [rest] + [rest := rest * rest % whole for _ in range(twos - 1)]
        if squares[0] != 1 and whole - 1 not in squares:
            return False
    return True


def _next_prime(whole: int) -> int:
    _require(whole >= 0, f"start < 0: {whole if whole > -(2**63) else ''}")
    _check_digits(whole.bit_length() / math.log2(10), 320)
    whole += 1
    while not _is_prime(whole):
        whole += 1
    return whole


class BigInteger(BigNumber):
    __slots__ = ()

    title = "BigInteger"

    add = _on_wholes("add", operator.add)
    subtract = _on_wholes("subtract", operator.sub)
    multiply = _on_wholes("multiply", operator.mul)
    divide = _on_wholes("divide", lambda left, right: _divided(left, right)[0])
    remainder = _on_wholes("remainder", lambda left, right: _divided(left, right)[1])
    divide_and_remainder = _on_wholes("divideAndRemainder", _divided)
    mod = _on_wholes("mod", lambda whole, modulus: _modular_power(whole, 1, modulus))
    mod_pow = _on_wholes("modPow", _modular_power, 2)
    mod_inverse = _on_wholes("modInverse", lambda whole, modulus: _modular_power(whole, -1, modulus))
    power = _on_wholes("pow", _power)
    gcd = _on_wholes("gcd", math.gcd)
    both = _on_wholes("and", operator.and_)
    either = _on_wholes("or", operator.or_)
    one_of = _on_wholes("xor", operator.xor)
    and_not = _on_wholes("andNot", lambda left, right: left & ~right)
    shift_left = _on_wholes("shiftLeft", _shifted)
    shift_right = _on_wholes("shiftRight", lambda whole, count: _shifted(whole, -count))
    set_bit = _on_wholes("setBit", lambda whole, bit: whole | _power(2, bit))
    clear_bit = _on_wholes("clearBit", lambda whole, bit: whole & ~_power(2, bit))
    inverted = _on_wholes("not", operator.invert, 0)
    negate = _on_wholes("negate", operator.neg, 0)
    root = _on_wholes("sqrt", _root, 0)
    next_prime = _on_wholes("nextProbablePrime", _next_prime, 0)

    @property
    def _bits(self) -> int:
        """Those that differ from its sign."""
        whole = int(self.digits)
        return whole if whole >= 0 else ~whole

    bit_count = method("bitCount")(lambda self, thread: self._bits.bit_count())
    bit_length = method("bitLength")(lambda self, thread: self._bits.bit_length())
    test_bit = method("testBit", "int")(lambda self, thread, bit: bool(int(self.digits) & _power(2, bit)))

    @method("isProbablePrime", "int")
    def is_probable_prime(self, thread: Thread, certainty: int) -> bool:
        return certainty <= 0 or _is_prime(abs(int(self.digits)))

    @method("toString", "", "int")
    def text(self, thread: Thread, radix: int = 10) -> str:
        return f"{self.digits:f}" if radix == 10 else write_whole(int(self.digits), radix)


def _read_big(text: str, radix: int = 10) -> Value:
    _check_digits(len(text))
    return _big(read_whole(text, radix))


class BigIntegers(Statics):
    __slots__ = ()

    package, title = "java.math", "BigInteger"
    constants: ClassVar[dict[str, Value]] = {"ZERO": _big(0), "ONE": _big(1), "TWO": _big(2), "TEN": _big(10)}
    plain = table(init=(_read_big, "string", "string int"), valueOf=(_big, "long"))


def _mode(given: Value) -> str:
    name = given if isinstance(given, str) else dict(enumerate(_MODES)).get(to_int(given))
    if name not in _MODES:
        raise illegal_argument("Invalid rounding mode")
    return name


def _to_scale(exact: Fraction, scale: int, mode: str) -> Decimal:
    _check_digits(abs(scale))
    whole, rest = divmod(abs(exact) * Fraction(10) ** scale, 1)
    _require(mode != "UNNECESSARY" or not rest, "Rounding necessary")
    # One more digit is enough to say whether the rest is none, less than a half, a half or more.
    marked = _EXACT.scaleb(sign(exact) * (10 * whole + (5 + sign(rest, Fraction(1, 2)) if rest else 0)), -1)
    rounded = marked.quantize(1, "ROUND_DOWN" if mode == "UNNECESSARY" else f"ROUND_{mode}", _EXACT)
    return _EXACT.scaleb(rounded, -scale)


def _decimal(digits: Decimal) -> BigDecimal:
    return BigDecimal(_checked(digits))


def _context(given: tuple[Value, ...]) -> Context:
    if not given:
        return _EXACT
    if not isinstance(given[0], MathContext):
        raise illegal_argument(Words("failure.java.math-context"))
    precision, mode = int(given[0].data["precision"]), given[0].data["mode"]
    _check_digits(precision)
    return (
        Context(precision, f"ROUND_{mode.replace('UNNECESSARY', 'DOWN')}", _EXACT.Emin, _EXACT.Emax)
        if precision
        else _EXACT
    )


def _on_decimals(name: str, operation: str) -> Value:
    def apply(self: BigDecimal, thread: Thread, other: Value, *context: Value) -> Value:
        _require(operation != "remainder" or _digits(other), "Division by zero")
        return _decimal(getattr(_context(context), operation)(self.digits, _digits(other)))

    return method(name, "any", *["any any"] * (operation != "remainder"), reads=Reads.DEEP)(apply)


class BigDecimal(BigNumber):
    __slots__ = ()

    title = "BigDecimal"

    add = _on_decimals("add", "add")
    subtract = _on_decimals("subtract", "subtract")
    multiply = _on_decimals("multiply", "multiply")
    remainder = _on_decimals("remainder", "remainder")
    negate = method("negate")(lambda self, thread: _decimal(self.digits.copy_negate()))
    stripped = method("stripTrailingZeros")(lambda self, thread: _decimal(self.digits.normalize(_EXACT)))
    text = method("toString")(lambda self, thread: str(self.digits))
    plain_text = method("toPlainString")(lambda self, thread: f"{self.digits:f}")
    to_big_integer = method("toBigInteger")(lambda self, thread: _big(int(self.digits)))
    precision = method("precision")(lambda self, thread: len(self.digits.as_tuple().digits))

    @method("scale")
    def scale(self, thread: Thread) -> int:
        return -int(self.digits.as_tuple().exponent)

    @method("setScale", "int", "int any", reads=Reads.DEEP)
    def set_scale(self, thread: Thread, scale: int, mode: Value = "UNNECESSARY") -> Value:
        return _decimal(_to_scale(Fraction(self.digits), scale, _mode(mode)))

    @method("pow", "int")
    def power(self, thread: Thread, exponent: int) -> Value:
        _require(exponent >= 0, "Invalid operation")
        scale = self.scale(thread)
        _check_digits(abs(scale) * exponent)
        return _decimal(_EXACT.scaleb(_power(int(_EXACT.scaleb(self.digits, scale)), exponent), -scale * exponent))

    @method("divide", "any", "any any", "any int any", reads=Reads.DEEP)
    def divide(self, thread: Thread, other: Value, *how: Value) -> Value:
        divisor = _digits(other)
        _require(divisor, "Division by zero")
        exact = Fraction(self.digits) / Fraction(divisor)
        if how and not isinstance(how[0], MathContext):
            return _decimal(_to_scale(exact, how[0] if len(how) == 2 else self.scale(thread), _mode(how[-1])))
        context = _context(how)
        ends = context is not _EXACT or pow(10, exact.denominator.bit_length(), exact.denominator) == 0
        # verbatim: Java's message.
        _require(ends, "Non-terminating decimal expansion; no exact representable decimal result.")
        return _decimal(context.divide(self.digits, divisor))


def _new_decimal(value: Value, *context: Value) -> Value:
    """From a plain number it takes every binary digit, as Java does."""
    exact = Decimal(value) if type(value) is float and math.isfinite(value) else _digits(value)
    return _decimal(_context(context).plus(exact))


class BigDecimals(Statics):
    __slots__ = ()

    package, title = "java.math", "BigDecimal"
    constants: ClassVar[dict[str, Value]] = {
        **{name: BigDecimal(value) for name, value in (("ZERO", 0), ("ONE", 1), ("TEN", 10))},
        **{f"ROUND_{name}": float(number) for number, name in enumerate(_MODES)},
    }
    plain = table(
        Reads.DEEP, init=(_new_decimal, "any", "any any"), valueOf=(lambda value: _decimal(_digits(value)), "any")
    )


class RoundingMode(Statics):
    __slots__ = ()

    package, title = "java.math", "RoundingMode"
    constants: ClassVar[dict[str, Value]] = {name: name for name in _MODES}
    plain = table(Reads.DEEP, valueOf=(_mode, "any"))


class MathContext(Statics):
    __slots__ = ()

    package, title = "java.math", "MathContext"

    def __init__(self, precision: int = 0, mode: Value = "HALF_UP") -> None:
        super().__init__()
        if precision < 0:
            raise illegal_argument("Digits < 0")
        self.data.update(precision=float(precision), mode=_mode(mode))

    def get(self, key: str) -> Value:
        precision = {"DECIMAL32": 7, "DECIMAL64": 16, "DECIMAL128": 34, "UNLIMITED": 0}.get(key.upper())
        return super().get(key) if precision is None else MathContext(precision, "HALF_EVEN")

    init = method("init", "int", "int any", reads=Reads.DEEP)(lambda self, thread, *given: MathContext(*given))


OFFERED = (BigIntegers, BigDecimals, RoundingMode, MathContext)

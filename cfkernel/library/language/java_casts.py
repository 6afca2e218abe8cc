"""`javaCast`. Its results are ordinary values, cut to the size of the Java type."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable
from decimal import Decimal

from cfkernel.library.checks import check_size
from cfkernel.library.java.methods import as_long
from cfkernel.library.registry import builtin
from cfkernel.messages import Words, say
from cfkernel.values import casts
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import NUMBER_FORMAT, CfmlError, Refusal
from cfkernel.values.integers import to_long, wrapped
from cfkernel.values.precision import Precise
from cfkernel.values.text import units

_LARGEST_FLOAT = 3.4028235e38


def _null(value: Value) -> None:
    is_nothing = not value.strip() if isinstance(value, str) else casts.is_number(value) and casts.to_int(value) == 0
    if value is not None and not is_nothing:
        raise casts.cannot_cast(value, "null")


def _single(value: Value) -> float:
    """The fewest digits that name the same 32-bit number, which are those that Java prints."""
    number = casts.to_number(value)
    if not abs(number) <= _LARGEST_FLOAT:
        return number * math.inf
    packed = struct.pack("f", number)
    roundings = (float(f"{struct.unpack('f', packed)[0]:.{digits}g}") for digits in range(1, 18))
    return next(each for each in roundings if abs(each) <= _LARGEST_FLOAT and struct.pack("f", each) == packed)


def _character(value: Value) -> str:
    if casts.is_number(value):
        return chr(casts.to_int(value) % 65536)
    if isinstance(value, bool):
        return chr(value)
    if value == "":
        raise CfmlError("can't cast empty string to a char")
    if not isinstance(value, str):
        raise casts.cannot_cast(value, "char")
    return units(value[0])[0]


def _exact(value: Value, whole: bool) -> float:
    number = casts.to_number(value)
    if not math.isfinite(number):
        raise CfmlError("Infinite or NaN", NUMBER_FORMAT)
    digits = Decimal(value.strip() if isinstance(value, str) and number and casts.parse_number(value) else repr(number))
    return Precise(int(digits) if whole else digits)


_CASTS: dict[str, Callable[[Value], Value]] = {
    "null": _null,
    "string": casts.to_string,
    "boolean": casts.to_boolean,
    "char": _character,
    "byte": lambda value: float(wrapped(casts.to_int(value), 8)),
    "short": lambda value: float(wrapped(casts.to_int(value), 16)),
    "int": lambda value: as_long(casts.to_int(value)),
    "long": lambda value: as_long(to_long(casts.to_number(value))),
    "float": _single,
    "double": casts.to_number,
    "bigdecimal": lambda value: _exact(value, whole=False),
    "biginteger": lambda value: _exact(value, whole=True),
    "object": lambda value: value,
}
_OTHER_NAMES = {"integer": "int", "character": "char", "numeric": "double"}


def _cast(name: str, value: Value) -> Value:
    if not name.endswith("[]"):
        return _CASTS[_OTHER_NAMES.get(name, name)](value)
    if name == "char[]" and isinstance(value, str):
        check_size(len(value))
        return Array(list(units(value)))
    if not isinstance(value, Array | Struct | bytes):
        raise casts.cannot_cast(value, "List")
    items = [_cast(name[:-2], item) for item in casts.to_array(value).items]
    return bytes(int(item) % 256 for item in items) if name == "byte[]" else Array(items)


@builtin("javaCast", reads=Reads.DEEP)
def java_cast(type_: str, variable: Value, java_settings: Struct | None = None) -> Value:
    """Gives a value as a Java type, such as "null", "int", "long" or "string[]". A "byte[]" is binary data."""
    if java_settings is not None:
        raise Refusal(Words("refusal.cast.settings"), hint=say("hint.use-lucee"))
    name = type_.strip().lower().removeprefix("java.lang.").removeprefix("java.math.")
    element = name.removesuffix("[]").removesuffix("[]").removesuffix("[]")
    if element in _CASTS or element in _OTHER_NAMES:
        return _cast(name, variable)
    hint = say("hint.java.types", types=", ".join(_CASTS))
    if re.fullmatch(r"[a-z]\w*(\.\w+)+[\[\]]*", type_.strip()) or "[]" in element:
        raise Refusal(Words("refusal.cast.type", type=type_), hint=hint)
    message = "cannot load class through its string name, because no definition for the class with the specified name"
    raise CfmlError(f"{message} [{type_}] could be found", "lucee.commons.lang.ClassException", hint=hint)

"""String, Character, StringBuilder and StringBuffer."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext

from cfkernel.library.checks import check_length, joined
from cfkernel.library.java.contents import SLOTS, Contents, constructor
from cfkernel.library.java.methods import JavaObject, Statics, illegal_argument, java_error, java_text, method, table
from cfkernel.library.text import java_strings
from cfkernel.library.text._charsets import decode
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.values.casts import is_number, to_int, to_string, type_name
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Changes, Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.opaque import Unguarded
from cfkernel.values.precision import Precise
from cfkernel.values.text import fused, units

_FIELD = re.compile(r"%(?:([1-9][0-9]{0,5})\$)?([-+0, (#]*)([0-9]{0,7})(?:\.([0-9]{1,5}))?(.?)|[^%]+", re.DOTALL)
_LAST_CODE_POINT = 0x10FFFF


def _character(given: str | int) -> str:
    if isinstance(given, int) and not 0 <= given <= _LAST_CODE_POINT:
        raise illegal_argument(f"Not a valid Unicode code point: 0x{given % 2**32:X}")
    return given if isinstance(given, str) else chr(given)


def _number_field(value: Value, flags: str, width: int, places: str, kind: str) -> str:
    exact = (value.digits if isinstance(value, Precise) else Decimal(repr(value))) if is_number(value) else None
    if exact is None or not exact.is_finite() or (kind in "dxo" and exact != exact.to_integral_value()):
        raise java_error("java.util.IllegalFormatConversionException", f"{kind} != {type_name(value)}")
    start = ("+" if "+" in flags else " " if " " in flags else "") + ("0" if "0" in flags else "")
    start += f"{width}" * ("0" in flags and width > 0) + "," * ("," in flags and kind in "df")
    if kind in "xo":
        return format(int(exact) % 2**32 if exact < 0 else int(exact), start + kind)
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(exact, f"{start}.0f" if kind == "d" else f"{start}.{places or 6}{kind}")
    return re.sub(r"(e[-+])([0-9])$", r"\g<1>0\2", text)


def _formatted(template: str, values: list[Value]) -> Iterator[str]:
    used = 0
    for field in _FIELD.finditer(template):
        index, flags, width, places, letter = field.groups()
        if letter in (None, "%", "n"):
            yield {"%": "%", "n": "\n"}.get(letter, field[0])
            continue
        if (kind := letter.lower()) not in ("s", "c", "b", "d", "x", "o", "f", "e") or set(flags) & set("(#"):
            raise Refusal(Words("refusal.java.format", field=field[0]), hint=say("hint.use-lucee"))
        used += not index
        if int(index or used) > len(values):
            raise java_error("java.util.MissingFormatArgumentException", f"Format specifier '{field[0]}'")
        value, least = values[int(index or used) - 1], int(width or 0)
        if kind in "scb":
            value = value not in (None, False) or is_number(value) if kind == "b" else value
            value = _character(to_int(value)) if kind == "c" and is_number(value) else value
            text = java_text(value)[: int(places) if places else None]
        else:
            text = _number_field(value, flags, least, places, kind)
        text = text.upper() if letter.isupper() else text
        yield text.ljust(least) if "-" in flags else text.rjust(least)


def _new_string(source: Value = "", charset: str = "utf-8") -> str:
    if isinstance(source, bytes):
        return decode(source, charset)
    return joined(map(to_string, source)) if isinstance(source, list) else java_text(source)


class String(Statics):
    __slots__ = ()

    package, title = "java.lang", "String"
    plain = table(
        Reads.DEEP,
        init=(_new_string, "", "items", "any", "any string"),
        valueOf=(_new_string, "items", "any"),
        join=(lambda separator, items: joined(map(java_text, items), separator), "string items"),
        format=(lambda template, values: joined(_formatted(template, values)), "string items"),
    )


def _is_of(*categories: str) -> tuple[Value, ...]:
    return lambda given: unicodedata.category(_character(given)).startswith(categories), "char", "int"


def _in_case(change: Callable[[str], str]) -> tuple[Value, ...]:
    def apply(given: str | int) -> Value:
        changed = change(_character(given))
        changed = changed if len(changed) == 1 else _character(given)
        return changed if isinstance(given, str) else ord(changed)

    return apply, "char", "int"


def _digit(given: str | int, radix: int = 36) -> int:
    character = _character(given)
    is_digit = character.isdecimal() or (character.isascii() and character.isalpha())
    return value if is_digit and (value := int(character, 36)) < radix <= 36 else -1


class Character(Statics):
    __slots__ = ()

    package, title = "java.lang", "Character"
    plain = table(
        isDigit=_is_of("Nd"),
        isLetter=_is_of("L"),
        isAlphabetic=_is_of("L", "Nl"),
        isLetterOrDigit=_is_of("L", "Nd"),
        isUpperCase=_is_of("Lu"),
        isLowerCase=_is_of("Ll"),
        isWhitespace=(lambda given: java_strings.is_blank(_character(given)), "char", "int"),
        toUpperCase=_in_case(str.upper),
        toLowerCase=_in_case(str.lower),
        getNumericValue=(_digit, "char", "int"),
        digit=(_digit, "char int", "int int"),
        toString=(_character, "char", "int"),
        toChars=(lambda code: Array(list(units(_character(code)))), "int"),
    )


def _of_its_text(name: str, function: Callable[..., Value], *overloads: str) -> Value:
    return method(name, *overloads)(lambda self, thread, *given: function(self.data["text"], *given))


class StringBuffer(Contents, JavaObject):
    """Its text is kept in Java's units."""

    __slots__ = SLOTS

    package, title = "java.lang", "StringBuffer"
    init = constructor("text", "int", "string")
    copied = passes_for_simple = True
    passes_for_object = False
    may_fit = ("numeric", "number", "binary")

    def __init__(self) -> None:
        super().__init__()
        self.data["text"] = ""

    def fill(self, source: str) -> None:
        self.data["text"] = units(source)

    def as_text(self) -> str:
        return fused(self.data["text"])

    length = _of_its_text("length", len)
    is_empty = _of_its_text("isEmpty", java_strings.is_empty)
    char_at = _of_its_text("charAt", java_strings.char_at, "int")
    substring = _of_its_text("substring", java_strings.substring_of, "int", "int int")
    index_of = _of_its_text("indexOf", java_strings.index_of, "string", "string int")
    last_index_of = _of_its_text("lastIndexOf", java_strings.last_index_of, "string", "string int")

    @method("append", "printed", changes=Changes.APPEND)
    def append(self, thread: Thread, value: str) -> Value:
        tail = units(value)
        check_length(len(self.data["text"]) + len(tail))
        # With no other reference to it, Python extends the text in place.
        text = self.data.pop("text")
        text += tail
        self.data["text"] = text
        return self

    @method("replace", "int int string", changes=Changes.ALL)
    def replace(self, thread: Thread, start: int, end: int, middle: str) -> Value:
        text = self.data["text"]
        java_strings.substring_of(text, start, min(end, len(text)))
        self.data["text"] = joined((text[:start], units(middle), text[end:]))
        return self

    @method("insert", "int printed", changes=Changes.ALL)
    def insert(self, thread: Thread, at: int, value: str) -> Value:
        return self.replace(thread, at, at, value)

    @method("delete", "int int", changes=Changes.ALL)
    def cut(self, thread: Thread, start: int, end: int) -> Value:
        return self.replace(thread, start, end, "")

    @method("deleteCharAt setCharAt", "int", "int char", changes=Changes.ALL)
    def replace_one(self, thread: Thread, at: int, character: str = "") -> Value:
        java_strings.char_at(self.data["text"], at)
        return self.replace(thread, at, at + 1, character)

    @method("setLength", "int", changes=Changes.ALL)
    def set_length(self, thread: Thread, length: int) -> None:
        java_strings.substring_of("", 0, min(length, 0))
        check_length(length)
        self.data["text"] = self.data["text"][:length].ljust(length, "\0")

    @method("reverse", changes=Changes.ALL)
    def reverse(self, thread: Thread) -> Value:
        self.fill(self.as_text()[::-1])
        return self


class StringBuilder(StringBuffer, Unguarded):
    __slots__ = ()

    title = "StringBuilder"

    @method("append", "printed", changes=Changes.ALL)
    def append(self, thread: Thread, value: str) -> Value:
        """With no monitor, two of these race."""
        return super().append(thread, value)


OFFERED = (String, Character, StringBuffer, StringBuilder)

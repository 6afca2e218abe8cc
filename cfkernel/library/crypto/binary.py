"""Binary data: to and from text, Base64, hexadecimal and UU."""

from __future__ import annotations

import binascii
import re
from base64 import b64decode, b64encode

from cfkernel.library.checks import aliases, checked
from cfkernel.library.java.methods import java_text
from cfkernel.library.registry import builtin
from cfkernel.library.text import _charsets
from cfkernel.messages import Words
from cfkernel.values.casts import cannot_cast, is_simple, to_string
from cfkernel.values.containers import Value
from cfkernel.values.dates import DateTime
from cfkernel.values.effects import Reads
from cfkernel.values.errors import NULL_POINTER, OUT_OF_ARRAY_BOUNDS, CfmlError

CODER = "lucee.runtime.coder.CoderException"
_UU_LINE = 45
_HEX_DIGITS = "Allowed characters are [0-9], [a-f], [A-F]"


def _check_base64(text: str) -> None:
    if len(text) % 4:
        raise CfmlError(f"cannot convert the input to a binary, invalid length ({len(text)}) of the string", CODER)
    if strays := list(re.finditer("[^A-Za-z0-9+/]", text.rstrip("="))):
        raise CfmlError(f"invalid character [{strays[-1][0]}] in base64 string at position [{strays[-1].end()}]", CODER)


def from_base64(text: str, precise: bool = False, error: str = CODER) -> bytes:
    """Unless `precise`, it skips what is not Base64, takes the URL alphabet too, and stops at the first `=`."""
    if precise:
        _check_base64(text)
    digits = re.sub("[^A-Za-z0-9+/_-]+", "", text.partition("=")[0])
    data = b64decode((digits[:-1] if len(digits) % 4 == 1 else digits) + "==", altchars="-_")
    if text and not data:
        raise CfmlError("cannot convert the input to a binary", error)
    return data


def _from_hex(text: str) -> bytes:
    if len(text) % 2:
        reason = "The number of characters passed in, must be even"
        raise CfmlError(f"invalid hexadecimal String for, [ {text} ]. {reason}, {_HEX_DIGITS}", CODER)
    if stray := re.search("[^0-9A-Fa-f]", text):
        raise CfmlError(f"invalid hexadecimal String for, [ {stray[0]} ]. {_HEX_DIGITS}", CODER)
    return bytes.fromhex(text)


def _from_uu(text: str) -> bytes:
    """Lucee reads by count, so any character may end a line, and any may stand for six bits."""
    data, at = bytearray(), 0
    while True:
        count = (ord(text[at]) - 32) % 64 if at < len(text) else 31
        if count > _UU_LINE:
            raise CfmlError(f"can't decode string [{text}]", CODER)
        width = -(-count // 3) * 4
        if len(data) + width // 4 * 3 > len(text):
            size = len(text)
            raise CfmlError(f"Index {size} out of bounds for length {size}", OUT_OF_ARRAY_BOUNDS)
        line = text[at + 1 : at + 1 + width].ljust(width, "?")
        data += binascii.a2b_uu(bytes([32 + width // 4 * 3, *(32 + (ord(each) - 32) % 64 for each in line)]))[:count]
        at += width + 2
        if count < _UU_LINE:
            return bytes(data)


def _to_uu(data: bytes) -> str:
    """The last line is short, even if that leaves it empty."""
    return b"".join(binascii.b2a_uu(data[at : at + _UU_LINE]) for at in range(0, len(data) + 1, _UU_LINE)).decode()


def _notation(name: str) -> str:
    notation = name.strip().lower()
    if notation not in ("hex", "uu", "base64"):
        raise CfmlError(f"Invalid encoding definition [{notation}]. Valid encodings are [hex, uu, base64].", CODER)
    return notation


def written(data: bytes, notation: str) -> str:
    notation = _notation(notation)
    text = data.hex().upper() if notation == "hex" else _to_uu(data) if notation == "uu" else b64encode(data).decode()
    return checked(text)


def read(text: str, notation: str, precise: bool = False) -> bytes:
    notation = _notation(notation)
    return _from_hex(text) if notation == "hex" else _from_uu(text) if notation == "uu" else from_base64(text, precise)


def bytes_of(value: Value, charset: str = "utf-8", error: str = _charsets.UNKNOWN_ENCODING) -> bytes:
    """Binary data as it is, and a simple value as the bytes of its text."""
    return value if isinstance(value, bytes) else _charsets.encode(to_string(value), charset or "utf-8", error)


@builtin("toBinary", reads=Reads.TEXT)
def to_binary(data: Value, charset: str = "") -> bytes:
    """Reads Base64 as binary data; with a `charset`, gives the bytes of the text itself."""
    if charset.isspace():
        raise CfmlError(Words("failure.charset.blank"), NULL_POINTER)
    if charset:
        _charsets.codec(charset.strip(), _charsets.UNKNOWN_CHARSET)
        return _charsets.encode(to_string(data), charset.strip())
    if isinstance(data, bytes):
        return data
    if data is not None and not is_simple(data):
        raise cannot_cast(data, "binary")
    return from_base64(to_string(data), error="expression")


@builtin(
    "toBase64",
    "string.toBase64",
    reads=Reads.TEXT,
    shown_as=("strOrBin",),
    aliases=aliases(string="strOrBin BinaryData"),
)
def to_base64(string: Value, encoding: str = "utf-8") -> str:
    """Writes binary data, or the bytes of a string, in Base64."""
    if isinstance(string, bool | DateTime):
        # Lucee takes their text for Base64 already.
        return written(to_binary(string), "base64")
    try:
        return written(bytes_of(string, encoding), "base64")
    except CfmlError as error:
        raise cannot_cast(string, "base 64") if error.catchable else error from None


@builtin("binaryEncode", reads=Reads.TEXT, aliases=aliases(binary="binaryData"))
def binary_encode(binary: Value, encoding: str) -> str:
    """Writes binary data as "hex", "base64" or "uu"."""
    return written(to_binary(binary), encoding)


@builtin(
    "binaryDecode",
    shown_as=("encoded_binary", "binaryEncoding"),
    aliases=aliases(string="encoded_binary encodedBinary value", encoding="binaryEncoding"),
    left_out={"precise": True},
)
def binary_decode(string: str, encoding: str, precise: bool = False) -> bytes:
    """Reads "hex", "base64" or "uu" as binary data; with `precise`, Base64 must have no stray characters."""
    return read(string, encoding, precise)


@builtin("charsetEncode", reads=Reads.TEXT, aliases=aliases(binary="binaryData"))
def charset_encode(binary: Value, encoding: str) -> str:
    """Reads binary data as text in a character set, such as "utf-8"."""
    return _charsets.decode(to_binary(binary), encoding)


@builtin("charsetDecode", shown_as=("encoded_binary",), aliases=aliases(string="encoded_binary encodedBinary"))
def charset_decode(string: str, encoding: str) -> bytes:
    """Gives the bytes of a string in a character set, such as "utf-8"."""
    return _charsets.encode(string, encoding)


@builtin("getBytes", "string.getBytes", function=False)
def get_bytes(string: str, charset: str = "utf-8") -> bytes:
    """Gives the bytes of a string."""
    return _charsets.encode(string, charset)


@builtin(
    "toString",
    *(f"{kind}.toString" for kind in ("string", "numeric", "boolean", "date")),
    reads=Reads.TEXT,
    function=False,
)
def own_text(value: Value) -> str:
    """Gives a simple value as Java writes it, so that 50 is "50.0". The function `toString` gives "50"."""
    return java_text(value)


@builtin("toString", reads=Reads.TEXT)
def as_string(value: Value = "", encoding: str = "") -> str:
    """Gives a simple value as a string, or reads binary data as text."""
    # An unknown character set is an error, even where there are no bytes to read.
    text = _charsets.decode(value if isinstance(value, bytes) else b"", encoding or "utf-8", _charsets.UNKNOWN_CHARSET)
    return text if isinstance(value, bytes) else to_string(value)

"""Text to bytes and back, in a character set as Java names it."""

from __future__ import annotations

import codecs
import re

from cfkernel.library.checks import check_length
from cfkernel.messages import say
from cfkernel.values.errors import CfmlError
from cfkernel.values.text import fused

# Java has two errors for an unknown name, and each function throws one of them.
UNKNOWN_ENCODING = "java.io.UnsupportedEncodingException"
UNKNOWN_CHARSET = "java.nio.charset.UnsupportedCharsetException"

# Only these names reach Python's codecs, some of which are no character sets at all.
_NAMES = re.compile(
    r"utf-?8|utf[-_]?(16|32)|utf[-_](16|32)[bl]e|(us-)?ascii|iso[-_]?8859[-_][0-9]{1,2}|latin[0-9]|windows-125[0-8]"
    r"|cp125[0-8]|(cp|ibm)[0-9]{3}|koi8-[ru]|shift[-_]jis|sjis|euc[-_]?(jp|kr)|iso-2022-(jp|kr)|gb(k|2312|18030)|big5"
    r"|tis-620|macroman|l[1-59]"
)


def codec(charset: str, error: str = UNKNOWN_ENCODING) -> str:
    name = "utf-16" if charset.lower() == "unicode" else charset.lower()
    try:
        return codecs.lookup(name if _NAMES.fullmatch(name) else "unknown").name
    except LookupError:
        if error == UNKNOWN_CHARSET and not re.fullmatch(r"[a-z0-9][a-z0-9+:_.-]*", name):
            error = "java.nio.charset.IllegalCharsetNameException"
        raise CfmlError(charset or error, error, hint=say("hint.charset.utf8")) from None


def encode(text: str, charset: str = "utf-8", error: str = UNKNOWN_ENCODING) -> bytes:
    """A character that the set lacks becomes a question mark."""
    name = codec(charset, error)
    if name == "utf-16" and text:
        text = "\ufeff" + text
    # Java puts the high byte first, where Python follows the processor.
    data = fused(text).encode(f"{name}-be" if name in ("utf-16", "utf-32") else name, "replace")
    check_length(len(data))
    return data


def decode(data: bytes, charset: str = "utf-8", error: str = UNKNOWN_ENCODING) -> str:
    name = codec(charset, error)
    if name in ("utf-16", "utf-32") and not data.startswith(tuple("\ufeff".encode(name + e) for e in ("-be", "-le"))):
        name += "-be"
    return data.decode(name, "replace")

"""Upper and lower case."""

from __future__ import annotations

import re

from cfkernel.library.registry import builtin
from cfkernel.values.text import SPACES

# These languages have an i with a dot and one without, each in both cases. No other locale changes an everyday letter.
_TWO_KINDS_OF_I = re.compile(r"\s*(?:tr|az|turkish|azerbaijani)(?![a-z])", re.IGNORECASE)


@builtin("uCase", "string.uCase", "string.toUpperCase")
def upper_case(string: str) -> str:
    """Puts a string in upper case."""
    return string.upper()


@builtin("lCase", "string.lCase", "string.toLowerCase")
def lower_case(string: str) -> str:
    """Puts a string in lower case."""
    return string.lower()


@builtin("lsUCase")
def local_upper_case(string: str, locale: str = "") -> str:
    """Puts a string in upper case by the rules of a locale."""
    return (string.replace("i", "İ") if _TWO_KINDS_OF_I.match(locale) else string).upper()


@builtin("lsLCase")
def local_lower_case(string: str, locale: str = "") -> str:
    """Puts a string in lower case by the rules of a locale."""
    if _TWO_KINDS_OF_I.match(locale):
        string = string.replace("İ", "i").replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
    return string.lower()


def _capital(found: re.Match[str]) -> str:
    return upper if len(upper := found[0].upper()) == 1 else found[0]


@builtin("ucFirst", "string.ucFirst")
def upper_case_first(string: str, do_all: bool = False, do_lower_if_all_uppercase: bool = False) -> str:
    """Capitalises the first letter. `doAll` does so for each word, and leaves one space between words."""
    if do_lower_if_all_uppercase and string.isupper():
        string = string.lower()
    if not do_all:
        return string[:1].upper() + string[1:]
    return re.sub(r"(?<![^ .()-])\w", _capital, re.sub(f"[{SPACES}]+", " ", string.lstrip(SPACES)))

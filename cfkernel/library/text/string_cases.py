"""Upper and lower case."""

from __future__ import annotations

import re

from cfkernel.library.registry import builtin
from cfkernel.library.shortcuts import IS_TEXT, Shortcut
from cfkernel.library.text._regions import chosen_locale
from cfkernel.machine.threads import Thread
from cfkernel.values.functions import Steps
from cfkernel.values.text import SPACES


@builtin(
    "uCase", "string.uCase", "string.toUpperCase", gives="string", shortcuts=(Shortcut(1, IS_TEXT, "{0}.upper()"),)
)
def upper_case(string: str) -> str:
    """Puts a string in upper case."""
    return string.upper()


@builtin(
    "lCase", "string.lCase", "string.toLowerCase", gives="string", shortcuts=(Shortcut(1, IS_TEXT, "{0}.lower()"),)
)
def lower_case(string: str) -> str:
    """Puts a string in lower case."""
    return string.lower()


def _has_two_kinds_of_i(thread: Thread, locale: str | None) -> Steps:
    """Turkish has an i with a dot and one without, each in both cases."""
    if locale == "":
        return False
    chosen = yield from chosen_locale(thread, locale)
    return chosen.language == "tr"


@builtin("lsUCase")
def local_upper_case(thread: Thread, string: str, locale: str | None = None) -> Steps:
    """Puts a string in upper case by the rules of a locale."""
    two_kinds = yield from _has_two_kinds_of_i(thread, locale)
    return (string.replace("i", "İ") if two_kinds else string).upper()


@builtin("lsLCase")
def local_lower_case(thread: Thread, string: str, locale: str | None = None) -> Steps:
    """Puts a string in lower case by the rules of a locale."""
    two_kinds = yield from _has_two_kinds_of_i(thread, locale)
    if two_kinds:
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

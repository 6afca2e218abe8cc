"""Reads the `regex` package's characters, properties and nested sets, each as a test of one character."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

Test: TypeAlias = Callable[[str], bool]

_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_CHARACTER = re.compile(r"(?s)\\(?P<code>x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})|\\(?P<escaped>.)|.")
_PROPERTY = re.compile(r"\\d|\\[pP](?:\{(?P<long>[^}]*)\}|(?P<short>[A-Z]))")
_CATEGORY = re.compile("L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?|C[cfnos]?")
_ENCLOSED_LETTERS = re.compile("[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]")
_TURKISH_CASES = {"I": "Ii\u0131", "i": "Ii\u0130", "\u0130": "i\u0130", "\u0131": "I\u0131"}


class UnsupportedError(Exception):
    """Its argument is the part of a pattern that only the `regex` package can run."""


def is_word(character: str) -> bool:
    category = unicodedata.category(character)
    joins = character in "\u200c\u200d"
    return category[0] in "LM" or category in ("Nd", "Nl", "Pc") or joins or bool(_ENCLOSED_LETTERS.match(character))


def _folded(character: str) -> str:
    return next(each for each in (character.casefold(), character.lower(), character) if len(each) == 1)


@lru_cache(maxsize=1)
def _irregular_cases() -> dict[str, str]:
    """Letters such as the Kelvin sign, to which no change of case leads back, by what they fold to."""
    found: dict[str, str] = {}
    for letter in map(chr, (*range(0xB5, 0x400), *range(0x1C80, 0x1C89), *range(0x1E9B, 0x212C))):
        if (folded := _folded(letter)) != letter:
            found[folded] = found.get(folded, "") + letter
    return found


@lru_cache(maxsize=4096)
def _cases(character: str) -> str:
    if character in _TURKISH_CASES:
        return _TURKISH_CASES[character]
    folded = _folded(character)
    changed = (each for each in (character.lower(), folded.upper()) if len(each) == 1)
    return "".join({character, folded, *changed, *_irregular_cases().get(folded, "")})


def between(first: str, last: str, ignore_case: bool) -> Test:
    if ignore_case:
        return lambda character: any(first <= each <= last for each in _cases(character))
    return lambda character: first <= character <= last


def _negated(test: Test) -> Test:
    return lambda character: not test(character)


def _named(name: str, ignore_case: bool) -> Test | None:
    if name in ("Lowercase", "Uppercase"):
        if ignore_case:
            return lambda character: character.islower() or character.istitle()
        return str.islower if name == "Lowercase" else str.isupper
    if name == "ASCII" and not ignore_case:
        return str.isascii
    if not _CATEGORY.fullmatch(name):
        return None
    categories = ("Ll", "Lt", "Lu") if ignore_case and name in ("Ll", "Lt", "Lu") else name
    return lambda character: unicodedata.category(character).startswith(categories)


def read_character(pattern: str, at: int) -> tuple[str, int]:
    """Like the other readers, it also gives the place after what it read."""
    found = _CHARACTER.match(pattern, at)
    if found is None:
        raise ValueError("unterminated character set")
    if found[0] == "\\":
        raise ValueError("bad escape (end of pattern)")
    escaped = found["escaped"] or ""
    if escaped.isascii() and escaped.isalnum() and escaped not in _CONTROLS:
        raise UnsupportedError(found[0])
    character = chr(int(found["code"][1:], 16)) if found["code"] else _CONTROLS.get(escaped, found[0][-1])
    return character, found.end()


def read_class(pattern: str, at: int, ignore_case: bool) -> tuple[Test, int] | None:
    """A set or a property, if one starts here."""
    if pattern.startswith("[", at):
        return _read_set(pattern, at + 1, ignore_case)
    found = _PROPERTY.match(pattern, at)
    if found is None:
        return None
    test = _named("Nd" if found[0] == r"\d" else (found["short"] or found["long"]), ignore_case)
    if test is None:
        raise UnsupportedError(found[0])
    return _negated(test) if found[0][1] == "P" else test, found.end()


def _read_member(pattern: str, at: int, ignore_case: bool) -> tuple[Test, int]:
    if found := read_class(pattern, at, ignore_case):
        return found
    first, at = read_character(pattern, at)
    last = first
    if pattern.startswith("-", at) and not pattern.startswith("-]", at) and not read_class(pattern, at + 1, False):
        last, at = read_character(pattern, at + 1)
        if last < first:
            raise ValueError("bad character range")
    return between(first, last, ignore_case), at


def _read_set(pattern: str, at: int, ignore_case: bool) -> tuple[Test, int]:
    """A character must be in some member on each side of every `&&`."""
    negated = pattern.startswith("^", at)
    at += negated
    sides: list[list[Test]] = [[]]
    while not (sides[-1] and pattern.startswith("]", at)):
        if sides[-1] and pattern.startswith("&&", at):
            sides.append([])
            at += 2
        member, at = _read_member(pattern, at, ignore_case)
        sides[-1].append(member)
    return lambda character: negated != all(any(test(character) for test in side) for side in sides), at + 1

"""The order in which Java's collator for English puts text."""

from __future__ import annotations

import unicodedata

_SIGNS = "_\xaf,;:!\xa1?\xbf/.\xb4`^\xa8~\xb7\xb8'\"\xab\xbb()[]{}\xa7\xb6\xa9\xae@\xa4\xa2$\xa3\xa5*\\&#%+"
_MORE_SIGNS = "\xb1\xf7\xd7<=>\xac|\xa6\xb0\xb5"
_DIGITS_AND_LETTERS = "0123456789\xbc\xbd\xbeabcd\xf0efghijklmnopqrstuvwxyz"
_RANKS = {each: rank for rank, each in enumerate(_SIGNS + _MORE_SIGNS + _DIGITS_AND_LETTERS)}
_LIGATURES = {"\xdf": "ss", "\xe6": "ae", "\xfe": "th", "\u0153": "oe"}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u030d\u0308\u030b\u0303\u0307\u0304\u0337\u0327\u0328\u0323"
# Blanks, accents and hyphens count only between texts with the same letters.
_MARKS = f" \xa0\r\t\n{_ACCENTS}-\xad"


def collation_key(text: str) -> tuple[list[int], list[int], list[bool]]:
    """Letters first, then accents, and then case, with lower case before upper."""
    letters, marks, capitals = [], [], []
    for character in unicodedata.normalize("NFD", text):
        if character in _MARKS:
            marks.append(_MARKS.index(character) + 1)
            continue
        for letter in _LIGATURES.get(character.lower(), character.lower()):
            letters.append(_RANKS.get(letter, len(_RANKS) + ord(character)))
            marks.append(0)
            capitals.append(character.isupper())
    return letters, marks, capitals

"""Codes that are equal for English words that sound alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cfkernel.library.registry import builtin
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError

_CODE_LENGTH = 4
_SOUNDEX_GROUPS = ("AEIOUYHW", "BFPV", "CGJKQSXZ", "DT", "L", "MN", "R")
_DIGITS = {letter: str(digit) for digit, group in enumerate(_SOUNDEX_GROUPS) for letter in group}

# At each letter the first rule that fits gives the sound, where None is the letter itself. Other letters are silent.
_METAPHONE_RULES: tuple[tuple[str, str | None], ...] = (
    (r"(?P<twin>[^C])(?<=(?P=twin){2})", ""),
    (r"(?<=M)B\Z|(?<=S)C(?=[EIY])|GH(?![AEIOU])|(?<=.)G(?=N)|(?<=C)K|T(?=CH)|(?<=[CSPTG])H", ""),
    (r"\A[AEIOU]|[BFJLMNR]|[HWY](?=[AEIOU])", None),
    (r"(?<=S)C(?=H)|\AC(?=H[AEIOU])", "K"),
    (r"C(?=IA|H)|S(?=H|I[AO])|T(?=I[AO])", "X"),
    (r"C(?=[EIY])|[SZ]", "S"),
    (r"DG[EIY]|G(?=[EIY])", "J"),
    (r"[CGKQ]", "K"),
    (r"T(?=H)", "0"),
    (r"[DT]", "T"),
    (r"P(?=H)|V", "F"),
    (r"P", None),
    (r"X", "KS"),
)


def _soundex_digits(letters: str) -> Iterator[str]:
    """A vowel parts two equal sounds, and H and W do not."""
    last = None
    for letter in letters:
        if letter not in _DIGITS:
            message = f"The character is not mapped: {letter} (index={ord(letter) - ord('A')})"
            raise CfmlError(message, ILLEGAL_ARGUMENT)
        if last is None:
            yield letter
        elif letter in "HW":
            continue
        elif _DIGITS[letter] not in ("0", last):
            yield _DIGITS[letter]
        last = _DIGITS[letter]


@builtin("soundex")
def soundex(str_: str) -> str:
    """Gives the Soundex code of a word: its first letter and three digits."""
    code = "".join(islice(_soundex_digits("".join(filter(str.isalpha, str_)).upper()), _CODE_LENGTH))
    return code and code.ljust(_CODE_LENGTH, "0")


@builtin("metaphone")
def metaphone(str_: str) -> str:
    """Gives the Metaphone code of a word, of up to four characters."""
    if len(str_) == 1:
        return str_.upper()
    word = re.sub(r"\A(?:[GKP](?=N)|A(?=E)|W(?=R))|(?<=\AW)H", "", re.sub(r"\AX", "S", str_.upper()))
    rules = "|".join(f"(?P<r{index}>{rule})" for index, (rule, _) in enumerate(_METAPHONE_RULES))
    code = ""
    for found in re.finditer(rules, word, re.DOTALL):
        sound = _METAPHONE_RULES[int(str(found.lastgroup)[1:])][1]
        code += found[0] if sound is None else sound
        if len(code) >= _CODE_LENGTH:
            break
    return code[:_CODE_LENGTH]

"""Compiles and runs users' regular expressions, within limits of size and time.

CFML's own functions use Apache ORO's Perl 5 dialect, and Java's string methods use Java's. Both are rewritten for the
`regex` package, which can time out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from cfkernel.library.functions._checks import check_size
from cfkernel.messages import say
from cfkernel.values.errors import CfmlError, Refusal

if TYPE_CHECKING:
    import regex

Pattern: TypeAlias = "regex.Pattern[str]"
Match: TypeAlias = "regex.Match[str]"

SECONDS_LIMIT = 2.0
# The package writes out counted repeats, so a short pattern can take all the memory.
SIZE_LIMIT = 200_000

_TOKEN = re.compile(
    r"""(?P<set>\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]) | (?P<count>\{(?P<least>\d{1,9})(?:,\d*)?\})
    | \\[pPx]\{\w+\} | \\. | \(\?<? | .""",
    re.VERBOSE | re.DOTALL,
)
_ORO_ESCAPES = {r"\e": r"\x1b", r"\Z": r"(?=\n?\Z)"} | {rf"\{letter}": rf"\{letter}" for letter in "AbBdDfnrsStwWx"}
_ORO_FAULTS = {
    "missing )": "Unmatched parentheses.",
    "unbalanced parenthesis": "Unmatched parentheses.",
    "unterminated character set": "Unmatched [] in expression.",
    "nothing to repeat": "?+* follows nothing in expression",
}


def _malformed(message: str) -> CfmlError:
    return CfmlError(message, "org.apache.oro.text.regex.MalformedPatternException")


def _check_size(pattern: str) -> None:
    sizes, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0].startswith("("):
            sizes.append(0)
        elif token["count"]:
            sizes[-1] += last * max(int(token["least"]) - 1, 0)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
        if sizes[-1] > SIZE_LIMIT or len(sizes) > 100:
            limits = f"{SIZE_LIMIT:,} repeated parts or 100 nested groups"
            raise Refusal(f"The regular expression passes the limit of {limits}.", "limit")


def _from_oro(pattern: str) -> str:
    """ORO has no look-behind and no possessive repeats. It takes an unknown escape or a stray brace as plain text."""
    pieces, repeated = [], False
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text == "(?<":
            raise _malformed("Sequence (?<...) not recognized")
        if repeated and text in ("*", "+"):
            raise _malformed("Nested repetitions *?+ in expression")
        repeated = text in ("*", "+", "?") or bool(token["count"])
        if text == "{":
            text = r"\{"
        elif text.startswith("\\") and text[1:2].isalpha():
            text = _ORO_ESCAPES.get(text, re.escape(text[1:]))
        pieces.append(text)
    return "".join(pieces)


@lru_cache(maxsize=256)
def cfml_pattern(pattern: str, ignore_case: bool = False, multiline: bool = False) -> Pattern:
    import regex

    _check_size(pattern)
    flags = (regex.IGNORECASE if ignore_case else 0) | (regex.MULTILINE if multiline else regex.DOTALL)
    try:
        return regex.compile(_from_oro(pattern), flags)
    except (regex.error, ValueError) as error:
        fault = getattr(error, "msg", str(error))
        raise _malformed(_ORO_FAULTS.get(fault, fault)) from None


@lru_cache(maxsize=256)
def java_pattern(pattern: str) -> Pattern:
    import regex

    _check_size(pattern)
    unquoted = re.sub(
        r"\\Q(.*?)(?:\\E|\Z)|\\.", lambda part: part[0] if part[1] is None else re.escape(part[1]), pattern, flags=re.S
    )
    try:
        return regex.compile(unquoted, regex.ASCII)
    except (regex.error, ValueError) as error:
        raise CfmlError(f"{error}\n{pattern}", "java.util.regex.PatternSyntaxException") from None


def _too_slow() -> Refusal:
    hint = say("hint.regex.repeat")
    return Refusal(f"The regular expression passed the limit of {SECONDS_LIMIT:g} seconds.", "limit", hint=hint)


def matches(pattern: Pattern, text: str, start: int = 0) -> Iterator[Match]:
    try:
        for count, found in enumerate(pattern.finditer(text, start, timeout=SECONDS_LIMIT), 1):
            check_size(count)
            yield found
    except (TimeoutError, MemoryError):
        raise _too_slow() from None


def matches_whole(pattern: Pattern, text: str) -> bool:
    try:
        return pattern.fullmatch(text, timeout=SECONDS_LIMIT) is not None
    except (TimeoutError, MemoryError):
        raise _too_slow() from None

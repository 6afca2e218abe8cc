"""Compiles and runs users' regular expressions, within limits of size and time.

CFML's own functions use Apache ORO's Perl 5 dialect, and Java's string methods use Java's. Both are rewritten for the
`regex` package, which can time out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from cfkernel.library.checks import check_size
from cfkernel.library.text._java_dialect import from_java
from cfkernel.library.text._oro_dialect import from_oro, malformed
from cfkernel.messages import Words, say
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.text import fused, units

if TYPE_CHECKING:
    import regex

Pattern: TypeAlias = "regex.Pattern[str]"
Match: TypeAlias = "regex.Match[str]"

SECONDS_LIMIT = 2.0
# The package writes out counted repeats, so a short pattern can take all the memory.
SIZE_LIMIT = 200_000

_TOKEN = re.compile(
    r"""(?P<set>\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]?) | (?P<count>\{(?P<least>\d{1,9})(?:,\d*)?\})
    | \\[pPx]\{\w+\} | \\. | \(\?<? | .""",
    re.VERBOSE | re.DOTALL,
)


def _check_repeats(pattern: str) -> None:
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
            raise Refusal(Words("refusal.regex.size", limit=SIZE_LIMIT), "limit")


@lru_cache(maxsize=256)
def cfml_pattern(pattern: str, ignore_case: bool = False, multiline: bool = False) -> Pattern:
    """ORO sees an emoji as two characters, so the text to match must be in `units` too."""
    import regex

    _check_repeats(pattern)
    try:
        return regex.compile(from_oro(units(pattern), ignore_case, multiline), regex.V1)
    except (regex.error, ValueError) as error:
        raise malformed(getattr(error, "msg", str(error))) from None


@lru_cache(maxsize=256)
def java_pattern(pattern: str) -> Pattern:
    import regex

    _check_repeats(pattern)
    try:
        return regex.compile(from_java(fused(pattern)), regex.V1)
    except (regex.error, ValueError) as error:
        message = f"{getattr(error, 'msg', error)}\n{pattern}"
        raise CfmlError(message, "java.util.regex.PatternSyntaxException") from None


def _too_slow() -> Refusal:
    hint = say("hint.regex.repeat")
    return Refusal(Words("refusal.regex.time", limit=SECONDS_LIMIT), "limit", hint=hint)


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

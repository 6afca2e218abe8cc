"""Compiles and runs users' regular expressions, within limits of size and time.

CFML's own functions use Apache ORO's Perl 5 dialect, and Java's string methods use Java's. Both are rewritten for the
`regex` package, which can time out. A browser lacks it, and there `_standard_engine.py` runs the same rewriting.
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

    from cfkernel.library.text._standard_engine import StandardPattern

Pattern: TypeAlias = "regex.Pattern[str] | StandardPattern"
Match: TypeAlias = "regex.Match[str] | re.Match[str]"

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


def _on_standard_engine(rewritten: str) -> Pattern:
    from cfkernel.library.text._character_sets import UnsupportedError
    from cfkernel.library.text._standard_engine import StandardPattern

    try:
        return StandardPattern(rewritten)
    except UnsupportedError as error:
        raise Refusal(Words("refusal.regex.native", part=str(error)), hint=say("hint.native")) from None


def _compiled(rewritten: str) -> Pattern:
    """Raises ValueError."""
    try:
        import regex
    except ImportError:
        return _on_standard_engine(rewritten)
    try:
        return regex.compile(rewritten, regex.V1)
    except regex.error as error:
        raise ValueError(getattr(error, "msg", error)) from None


@lru_cache(maxsize=256)
def cfml_pattern(pattern: str, ignore_case: bool = False, multiline: bool = False) -> Pattern:
    """ORO sees an emoji as two characters, so the text to match must be in `units` too."""
    _check_repeats(pattern)
    try:
        return _compiled(from_oro(units(pattern), ignore_case, multiline))
    except ValueError as error:
        raise malformed(str(error)) from None


@lru_cache(maxsize=256)
def java_pattern(pattern: str) -> Pattern:
    _check_repeats(pattern)
    try:
        return _compiled(from_java(fused(pattern)))
    except ValueError as error:
        raise CfmlError(f"{error}\n{pattern}", "java.util.regex.PatternSyntaxException") from None


def _too_slow() -> Refusal:
    hint = say("hint.regex.repeat")
    return Refusal(Words("refusal.regex.time", limit=SECONDS_LIMIT), "limit", hint=hint)


def matches(pattern: Pattern, text: str, start: int = 0) -> Iterator[Match]:
    try:
        every: Iterator[Match] = pattern.finditer(text, start, timeout=SECONDS_LIMIT)
        for count, found in enumerate(every, 1):
            check_size(count)
            yield found
    except (TimeoutError, MemoryError):
        raise _too_slow() from None


def matches_whole(pattern: Pattern, text: str) -> bool:
    try:
        return pattern.fullmatch(text, timeout=SECONDS_LIMIT) is not None
    except (TimeoutError, MemoryError):
        raise _too_slow() from None

"""Runs a pattern that is written for the `regex` package on the standard `re`, where that package cannot be had.

`re` has no properties or nested sets, and other rules for case. So each of those is written out as the characters that
it matches, of those that the pattern has been asked about so far.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from cfkernel.library.text._character_sets import Test, UnsupportedError, between, is_word, read_character, read_class
from cfkernel.machine.alarms import Alarm

_TOKEN = re.compile(
    r"""\(\?(?P<on>[imsx]*)(?:-(?P<off>[fimsx]+))?(?P<scope>[:)]) | \(\?<(?P<name>[A-Za-z]\w*)>
    | (?P<open>\((?:\?(?:[=!>]|<[=!]|(?P<unknown>.?)))?) | \\(?:g<(?P<reference>\w+)>|(?P<number>[1-9](?![0-9])))
    | (?P<same>[|*+?]|\{[0-9]+(?:,[0-9]*)?\}) | \\[AZbBR] | .""",
    re.VERBOSE | re.DOTALL,
)
_IGNORED = re.compile(r"(?:\s|#.*)*")
_FIXED = {r"\A": r"(?:\A)", r"\Z": r"(?:\Z)", r"\R": r"(?>\r\n|[\n-\r\x85\u2028\u2029])"}
_BY_FLAG = {".": "s", "^": "m", "$": "m"}
_EDGES = {r"\b": "(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", r"\B": "(?:(?<={0})(?={0})|(?<!{0})(?!{0}))"}
# What both engines take for a mistake, in the words of the package.
_MISTAKES = ("missing )", "nothing to repeat", "multiple repeat", "min repeat greater than max repeat")
# An example of what `re` means by each complaint.
_EXAMPLES = {
    "look-behind": "(?<=a+)",
    "open group": r"(a\1)",
    "invalid group reference": r"\1(a)",
    "unknown group name": r"\k<n>(?<n>a)",
}
_ASCII = frozenset(map(chr, range(128)))


class _Choice(NamedTuple):
    test: Test
    template: str = "{0}"

    def among(self, alphabet: frozenset[str]) -> str:
        members = re.escape("".join(sorted(filter(self.test, alphabet))))
        return self.template.format(f"[{members}]" if members else r"[^\s\S]")


def _atom(pattern: str, at: int, ignore_case: bool) -> tuple[str | _Choice, int]:
    if found := read_class(pattern, at, ignore_case):
        return _Choice(found[0]), found[1]
    character, at = read_character(pattern, at)
    return _Choice(between(character, character, True)) if ignore_case else re.escape(character), at


def _pieces(pattern: str) -> Iterator[str | _Choice]:
    at, flags, outer_flags = 0, frozenset[str](), list[frozenset[str]]()
    while token := _TOKEN.match(pattern, at):
        text, at = token[0], token.end()
        if token["unknown"] is not None:
            raise UnsupportedError(text)
        if token["scope"] == ":" or token["open"] or token["name"]:
            outer_flags.append(flags)
            yield f"(?P<{token['name']}>" if token["name"] else token["open"] or "(?:"
        if token["scope"]:
            flags = flags.union(token["on"]).difference(token["off"] or "")
            if pattern.startswith(("*", "+", "?", "{"), at):
                raise UnsupportedError(text + pattern[at])
        elif token["open"] or token["name"]:
            continue
        elif text == ")":
            if not outer_flags:
                raise ValueError("unbalanced parenthesis")
            flags = outer_flags.pop()
            yield text
        elif group := token["reference"] or token["number"]:
            yield f"(?{'i' * ('i' in flags)}:" + (rf"\{group})" if group.isdigit() else f"(?P={group}))")
        elif "x" in flags and (ignored := _IGNORED.match(pattern, token.start())) and ignored[0]:
            at = ignored.end()
        elif text in _BY_FLAG:
            yield f"(?{''.join(flags & {_BY_FLAG[text]})}:{text})"
        elif text in _EDGES:
            yield _Choice(is_word, _EDGES[text])
        elif token["same"] or text in _FIXED:
            yield _FIXED.get(text, text)
        else:
            piece, at = _atom(pattern, token.start(), "i" in flags)
            yield piece


class StandardPattern:
    """It has what we use of the package's patterns. Making one raises ValueError or UnsupportedError."""

    def __init__(self, pattern: str) -> None:
        self._pieces = list(_pieces(pattern))
        try:
            self._learn(_ASCII)
        except re.error as error:
            mistake = next(filter(error.msg.startswith, _MISTAKES), None)
            if mistake:
                raise ValueError(mistake) from None
            examples = (example for words, example in _EXAMPLES.items() if words in error.msg)
            raise UnsupportedError(next(examples, error.msg)) from None
        except OverflowError:
            raise UnsupportedError("{0,2147483647}") from None
        self.groups, self.groupindex = self._compiled.groups, self._compiled.groupindex

    def _learn(self, alphabet: frozenset[str]) -> None:
        written = "".join(piece if isinstance(piece, str) else piece.among(alphabet) for piece in self._pieces)
        self._compiled, self._alphabet = re.compile(written), alphabet

    def _ready_for(self, text: str) -> re.Pattern[str]:
        if not text.isascii() and not self._alphabet.issuperset(text):
            self._learn(self._alphabet.union(text))
        return self._compiled

    def finditer(self, text: str, start: int, /, *, timeout: float) -> Iterator[re.Match[str]]:
        alarm, found = Alarm(timeout), self._ready_for(text).finditer(text, start)
        return iter(partial(alarm.guard, partial(next, found, None)), None)

    def fullmatch(self, text: str, /, *, timeout: float) -> re.Match[str] | None:
        return Alarm(timeout).guard(partial(self._ready_for(text).fullmatch, text))

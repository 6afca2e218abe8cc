"""CFML's regular expression functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cfkernel.library.checks import aliases, joined
from cfkernel.library.registry import builtin
from cfkernel.library.text._patterns import Match, Pattern, cfml_pattern, matches
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.text import fused, units

_REGEX = aliases(regex="reg_expression")
_REPLACEMENT_PART = re.compile(r"\\(?:([0-9]{1,9})|([uUlLE]))|(.[^\\]*)", re.DOTALL)


def _groups(found: Match | None) -> Struct:
    spans = [found.span(number) for number in range(len(found.groups()) + 1)] if found else [(-1, -1)]
    return Struct(
        [
            ("pos", Array([start + 1.0 for start, _ in spans])),
            ("len", Array([float(end - start) for start, end in spans])),
            ("match", Array([text and fused(text) for text in (found[0], *found.groups())] if found else [""])),
        ],
        ordered=True,
    )


def _matches(pattern: Pattern, string: str, start: int = 0) -> Iterator[Match]:
    """ORO lets no match end where the last one did."""
    end = -1
    for found in matches(pattern, string, start):
        if found.end() != end:
            end = found.end()
            yield found


def _expansion(found: Match, parts: list[tuple[str, str, str]]) -> Iterator[str]:
    """`\\1` is a group. `\\u` and `\\l` change the case of the next letter, `\\U` and `\\L` of all up to `\\E`."""
    mode = ""
    for number, case, text in parts:
        if case.islower() and mode in ("U", "L"):
            text = case
        elif case:
            mode = case
            continue
        if number:
            text = (found[int(number)] or "") if int(number) <= len(found.groups()) else ""
        if mode in ("u", "l") and text:
            text, mode = (text[0].upper() if mode == "u" else text[0].lower()) + text[1:], ""
        yield text.upper() if mode == "U" else text.lower() if mode == "L" else text


def _replaced(pattern: Pattern, string: str, replacement: str, every: bool) -> Iterator[str]:
    end, parts = 0, _REPLACEMENT_PART.findall(replacement)
    for found in islice(_matches(pattern, string), None if every else 1):
        yield string[end : found.start()]
        yield from _expansion(found, parts)
        end = found.end()
    yield string[end:]


def _register(suffix: str, ignore_case: bool) -> None:
    def find(
        regex: str,
        string: str,
        start: int = 1,
        return_sub_expressions: bool = False,
        scope: str = "one",
        multiline: bool = False,
    ) -> Value:
        pattern, every = cfml_pattern(regex, ignore_case, multiline), scope.lower() == "all"
        start, string = max(start, 1), units(string)
        found = list(islice(_matches(pattern, string, start - 1), None if every else 1)) if start <= len(string) else []
        if return_sub_expressions:
            groups = [_groups(one) for one in found] or [_groups(None)]
            return Array(list(groups)) if every else groups[0]
        positions = [one.start() + 1.0 for one in found]
        return 0.0 if not found else Array(list(positions)) if every else positions[0]

    def match(regex: str, string: str, multiline: bool = False) -> Array:
        pattern = cfml_pattern(regex, ignore_case, multiline)
        return Array([fused(found[0]) for found in _matches(pattern, units(string))])

    def replace(string: str, regex: str, substring: str, scope: str = "one") -> str:
        pattern = cfml_pattern(regex, ignore_case)
        return joined(_replaced(pattern, units(string), substring, scope.lower() == "all"))

    what = "a regular expression" + (" in any case" if ignore_case else "")
    find.__doc__ = f"Gives the position of the first match of {what}, or 0; or the pos, len and match of its groups."
    match.__doc__ = f"Gives an array of all the matches of {what}."
    replace.__doc__ = f'Replaces the first match of {what}, or every one when `scope` is "all"; \\1 is a group.'
    shown = tuple(_REGEX)
    builtin(f"reFind{suffix}", f"string.reFind{suffix}", receiver=1, aliases=_REGEX, shown_as=shown)(find)
    shown_for_match = shown if ignore_case else ()
    builtin(f"reMatch{suffix}", f"string.reMatch{suffix}", receiver=1, aliases=_REGEX, shown_as=shown_for_match)(match)
    builtin(f"reReplace{suffix}", f"string.reReplace{suffix}", aliases=_REGEX)(replace)


_register("", ignore_case=False)
_register("NoCase", ignore_case=True)


@builtin("reEscape", "string.reEscape")
def escape(string: str) -> str:
    """Gives a regular expression that matches exactly this text."""
    return re.sub(r"\W", r"\\\g<0>", units(string))

"""CFML's regular expression functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cfkernel.library.functions._checks import aliases, joined
from cfkernel.library.functions._patterns import Match, Pattern, cfml_pattern, matches
from cfkernel.library.registry import builtin
from cfkernel.values.containers import Array, Struct, Value

_REGEX = aliases(regex="reg_expression")
_REPLACEMENT_PART = re.compile(r"\\(?:([0-9]{1,9})|([uUlLE]))|(.[^\\]*)", re.DOTALL)


def _groups(found: Match | None) -> Struct:
    spans = [found.span(number) for number in range(len(found.groups()) + 1)] if found else [(-1, -1)]
    return Struct(
        [
            ("len", Array([float(end - start) for start, end in spans])),
            ("match", Array([found[0], *found.groups()] if found else [""])),
            ("pos", Array([start + 1.0 for start, _ in spans])),
        ]
    )


def _expansion(found: Match, replacement: str) -> Iterator[str]:
    """`\\1` is a group. `\\u` and `\\l` change the case of the next letter, `\\U` and `\\L` of all up to `\\E`."""
    lasting = once = ""
    for number, case, text in _REPLACEMENT_PART.findall(replacement):
        if case:
            lasting, once = (lasting, case) if case.islower() else (case, once)
            continue
        if number:
            text = (found[int(number)] or "") if int(number) <= len(found.groups()) else ""
        text = text.upper() if lasting == "U" else text.lower() if lasting == "L" else text
        if once and text:
            text, once = (text[0].upper() if once == "u" else text[0].lower()) + text[1:], ""
        yield text


def _replaced(pattern: Pattern, string: str, replacement: str, every: bool) -> Iterator[str]:
    end = 0
    for found in islice(matches(pattern, string), None if every else 1):
        # ORO stops at a match that reaches the end, with no empty match after it.
        if end == len(string) and string:
            break
        yield string[end : found.start()]
        yield from _expansion(found, replacement)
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
        start = max(start, 1)
        found = list(islice(matches(pattern, string, start - 1), None if every else 1)) if start <= len(string) else []
        if return_sub_expressions:
            groups = [_groups(one) for one in found] or [_groups(None)]
            return Array(list(groups)) if every else groups[0]
        positions = [one.start() + 1.0 for one in found]
        return 0.0 if not found else Array(list(positions)) if every else positions[0]

    def match(regex: str, string: str, multiline: bool = False) -> Array:
        return Array([found[0] for found in matches(cfml_pattern(regex, ignore_case, multiline), string)])

    def replace(string: str, regex: str, substring: str, scope: str = "one") -> str:
        return joined(_replaced(cfml_pattern(regex, ignore_case), string, substring, scope.lower() == "all"))

    what = "a regular expression" + (" in any case" if ignore_case else "")
    find.__doc__ = f"Gives the position of the first match of {what}, or 0; or the pos, len and match of its groups."
    match.__doc__ = f"Gives an array of all the matches of {what}."
    replace.__doc__ = f'Replaces the first match of {what}, or every one when `scope` is "all"; \\1 is a group.'
    builtin(f"reFind{suffix}", f"string.reFind{suffix}", receiver=1, aliases=_REGEX)(find)
    builtin(f"reMatch{suffix}", f"string.reMatch{suffix}", receiver=1, aliases=_REGEX)(match)
    builtin(f"reReplace{suffix}", f"string.reReplace{suffix}", aliases=_REGEX)(replace)


_register("", ignore_case=False)
_register("NoCase", ignore_case=True)


@builtin("reEscape", "string.reEscape")
def escape(string: str) -> str:
    """Gives a regular expression that matches exactly this text."""
    return re.sub(r"\W", r"\\\g<0>", string)

"""Laying text out: padding, line breaks, paragraphs and Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.library.checks import (
    aliases,
    check_length,
    checked,
    invalid_argument,
    invalid_parameter,
    joined,
)
from cfkernel.library.registry import builtin
from cfkernel.values.text import SPACES, units


def _padding(function: str, string: str, length: int, wanted: str = "a positive integer") -> int:
    if length < 1:
        raise invalid_parameter(function, 2, length, wanted)
    check_length(length)
    return max(length - len(units(string)), 0)


@builtin("lJustify", "string.lJustify")
def left_justify(string: str, length: int) -> str:
    """Adds spaces after a string until it has `length` characters."""
    return string + " " * _padding("lJustify", string, length)


@builtin("rJustify", "string.rJustify")
def right_justify(string: str, length: int) -> str:
    """Adds spaces before a string until it has `length` characters."""
    return " " * _padding("rJustify", string, length) + string


@builtin("cJustify", "string.cJustify")
def centre_justify(string: str, length: int) -> str:
    """Adds spaces on both sides of a string until it has `length` characters."""
    padding = _padding("cJustify", string, length, "a non-negative integer")
    return " " * (padding // 2) + string + " " * (padding - padding // 2)


@builtin("trimWhiteSpace", "string.trimWhiteSpace")
def trim_white_space(input_: str) -> str:
    """Shortens each run of white space to one character: a line feed if it has one, and otherwise its first."""
    return re.sub("[ \t\n\r\f\b]{2,}", lambda run: "\n" if "\n" in run[0] else run[0][0], input_)


def _wrapped(line: str, limit: int) -> Iterator[str]:
    start = 0
    while len(line) - start > limit:
        blank = max(line.rfind(each, start, start + limit + 1) for each in " \t")
        yield line[start : start + limit if blank < 0 else blank]
        start = start + limit if blank < 0 else blank + 1
    yield line[start:]


@builtin("wrap", "string.wrap")
def wrap(string: str, limit: int, strip: bool = False) -> str:
    """Breaks lines at blanks, so that none passes `limit` characters; `strip` first turns line breaks into spaces."""
    if limit < 1:
        raise invalid_argument("Wrap", 2, "limit", "value mus be a positive number")
    lines = units(re.sub(f"[{SPACES}]", " ", string) if strip else string).split("\n")
    *earlier, last = (joined(_wrapped(line, limit), "\n") for line in lines)
    # Lucee loses the last line break of its input.
    return joined((joined(earlier, "\n"), last))


@builtin("paragraphFormat", "string.paragraphFormat")
def paragraph_format(string: str) -> str:
    """Turns line breaks into spaces, and puts a `<P>` at each empty line and at the end."""
    check_length(len(string) + 3 * string.count("\n"))
    spaced = re.sub(
        "\n(\r?)\n|[\r\n]", lambda found: " " if found[1] is None else " " * len(found[1]) + "  <P>\r\n", string
    )
    return spaced + " <P>"


@builtin(
    "markdownToHTML",
    "string.markdownToHTML",
    aliases=aliases(string="markdown", safeMode="safe", encoding="charset"),
)
def markdown_to_html(string: str, safe_mode: bool = False, encoding: str = "") -> str:
    """Turns CommonMark into HTML. As on Lucee, `safeMode` removes nothing."""
    from markdown_it import MarkdownIt

    class KeepingLinks(MarkdownIt):
        def validateLink(self, url: str) -> bool:  # noqa: N802
            return True

        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

    return checked(KeepingLinks("commonmark").render(string))

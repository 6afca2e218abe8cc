"""Source text and positions in it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from cfkernel.messages import Words, english, say

# A schedule can make a magic's line longer than the code under it.
_LONGEST_HEADING = 60
_MISSING = re.compile(r"\[([^]]*)\] doesn't exist|Context for Local Scope")


class CellBody(str):
    """The text under a cell's magics. It keeps them as its `heading`, so that lines are numbered as in the editor."""

    heading: str

    def __new__(cls, text: str, heading: str = "") -> Self:
        body = super().__new__(cls, text)
        body.heading = heading
        return body


def heading_of(text: str) -> str:
    return text.heading if isinstance(text, CellBody) else ""


def lines_above(text: str) -> int:
    return heading_of(text).count("\n")


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """One cell or file. Its text has `\\n` line ends, and may be a `CellBody`.

    `watched` has the functions in it whose calls an exercise counts, in lower case.
    """

    name: str
    text: str
    watched: frozenset[str] = frozenset()

    @property
    def shown_text(self) -> str:
        """With the lines that stand above it in its cell."""
        above = heading_of(self.text).split("\n")[:-1]
        lines = (line if len(line) <= _LONGEST_HEADING else f"{line[:_LONGEST_HEADING]}…" for line in above)
        return "\n".join([*lines, self.text[:]])

    @property
    def shown_name(self) -> str:
        """Its name for people. CFML reads `name`, in an error's `tagContext`."""
        cell = re.fullmatch(r"cell (\d+)", self.name)
        return say("error.cell", number=cell[1]) if cell else self.name

    def line(self, number: int) -> str:
        lines = _lines_of(self)
        return lines[number - 1] if 1 <= number <= len(lines) else ""


@lru_cache(maxsize=1)
def _lines_of(source: Source) -> list[str]:
    return source.shown_text.split("\n")


@dataclass(frozen=True, slots=True)
class Position:
    """Where something starts. Lines and columns count from 1, and a line is numbered as in the editor."""

    source: Source
    line: int
    column: int

    @property
    def code_line(self) -> int:
        """Its line as CFML reads it, which no magic above the code changes."""
        return self.line - lines_above(self.source.text)

    def file_from(self, home: Source | None) -> str:
        """The name of its file or cell for a reader of `home`, or nothing if it is that one."""
        return "" if self.source is home else self.source.shown_name

    def line_from(self, home: Source | None) -> str:
        """Such as "line 3" or "line 3 of Counter.cfc"."""
        file = self.file_from(home)
        return say("finding.line.elsewhere" if file else "finding.line", line=self.line, source=file)


@dataclass(frozen=True, slots=True, eq=False)
class Slip:
    """A missing semicolon or end tag, with which Lucee runs something other than what was meant. `text` says so.

    `swallowed` has the lines that became attributes, and `names` those attributes' names, in upper case.
    """

    at: Position
    text: str
    swallowed: range = range(0)
    names: frozenset[str] = frozenset()

    def text_from(self, home: Source | None) -> str:
        file = self.at.file_from(home)
        return f"{file}: {self.text}" if file else self.text

    def covers(self, at: Position | None) -> bool:
        return at is not None and at.source is self.at.source and at.line in self.swallowed

    def explains(self, message: str, at: Position | None) -> bool:
        """Whether an error that came after it is likely to be its effect."""
        missing = _MISSING.search(message)
        if self.swallowed:
            return self.covers(at) or (missing is not None and (missing[1] or "").upper() in self.names)
        return missing is not None


class ParseError(Exception):
    """Text that is not CFML, or CFML that cfkernel refuses. `hint` is a likely fix.

    Its message is `Words` unless it is Lucee's. `message` has it in English, and `str` in the reader's language.
    `incomplete` says that more text could still make it right, as with an open brace.
    """

    def __init__(
        self, message: str | Words, position: Position, hint: str | Words = "", *, incomplete: bool = False
    ) -> None:
        super().__init__(message)
        self.words = message
        self.message = english(message)
        self.position = position
        self.hint = str(hint)
        self.incomplete = incomplete

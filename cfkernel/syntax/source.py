"""Source text and positions in it."""

import re
from dataclasses import dataclass

from cfkernel.messages import say


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """One cell or file. Its text has `\\n` line ends."""

    name: str
    text: str

    @property
    def shown_name(self) -> str:
        """Its name for people. CFML reads `name`, in an error's `tagContext`."""
        cell = re.fullmatch(r"cell (\d+)", self.name)
        return say("error.cell", number=cell[1]) if cell else self.name

    def line(self, number: int) -> str:
        lines = self.text.split("\n")
        return lines[number - 1] if 1 <= number <= len(lines) else ""


@dataclass(frozen=True, slots=True)
class Position:
    """Where something starts. Lines and columns count from 1."""

    source: Source
    line: int
    column: int


class ParseError(Exception):
    """Text that is not CFML, or CFML that cfkernel refuses. `hint` is a likely fix.

    `incomplete` says that more text could still make it right, as with an open brace.
    """

    def __init__(self, message: str, position: Position, hint: str = "", *, incomplete: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.hint = hint
        self.incomplete = incomplete

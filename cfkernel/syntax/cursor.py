"""How far the scanner has come, and what is open there."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal

from cfkernel.messages import Words
from cfkernel.syntax.automaton import Automaton
from cfkernel.syntax.limits import MAX_DEPTH, MAX_TOKENS, too_deep, too_large
from cfkernel.syntax.lookahead import NAME_PART
from cfkernel.syntax.source import ParseError, Position, Source, lines_above

Mode = Literal["text", "tag", "string", "code"]

_FOUND = re.compile(rf"[{NAME_PART}]{{1,40}}|</?cf\w{{1,40}}>?|=>|[=!]==?|[-+*/%&<>]=|\+\+|--|&&|\|\||\?:|```|.", re.S)
_INDENT = re.compile(r"[ \t]{0,200}")


class Locator:
    """Turns offsets in a source into positions."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._above = lines_above(source.text)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source.text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(self.source, line + self._above, offset - self._line_starts[line - 1] + 1)

    def offset(self, position: Position) -> int:
        return self._line_starts[position.line - self._above - 1] + position.column - 1


@dataclass(frozen=True, slots=True)
class Frame:
    """Something that is open, from `opener` until `closer`. Both are empty for the whole text.

    `in_tag` says that `>` is no operator here: Lucee takes it for a tag's end, even inside brackets.
    """

    mode: Mode
    start: int = 0
    opener: str = ""
    closer: str = ""
    in_tag: bool = False


@dataclass(slots=True)
class Cursor:
    """`text` is the source, or the part of it that starts at `base`."""

    locator: Locator
    automaton: Automaton
    text: str
    frames: list[Frame]
    offset: int = 0
    base: int = 0
    previous_kind: str = ""
    previous_start: int = 0
    previous_end: int = 0
    tokens: int = 0
    # The name of the latest tag in script, unless a function has begun since. It decides how attributes are read.
    script_tag: str = ""
    last_string: tuple[int, int] | None = None
    # The strings that hold a line break, of which one may lack its closing quote.
    long_strings: list[tuple[int, int]] = field(default_factory=list)
    # The first `{` whose `}` is indented less than it is, which is probably the one that lacks its own.
    misaligned_brace: int | None = None

    def position(self, offset: int) -> Position:
        return self.locator.position(self.base + offset)

    def error(
        self, message: Words, hint: str | Words = "", at: int | None = None, *, incomplete: bool = False
    ) -> ParseError:
        return ParseError(message, self.position(self.offset if at is None else at), hint, incomplete=incomplete)

    def at_end(self) -> bool:
        return self.offset == len(self.text)

    def can_go_on(self) -> bool:
        """Whether more text after the source would be read here."""
        return self.at_end() and self.base == 0

    def character(self) -> str:
        return self.text[self.offset : self.offset + 1]

    def previous_text(self) -> str:
        return self.text[self.previous_start : self.previous_end]

    def at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.offset)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.offset)

    def found(self) -> str | Words:
        """What comes next, in the words of a message."""
        found = self.match(_FOUND)
        if found is None:
            return Words("syntax.found.condition-end") if self.base else Words("syntax.found.end")
        return Words("syntax.found.string") if found[0] in "\"'" else f'"{found[0]}"'

    def on_new_line(self) -> bool:
        return "\n" in self.text[self.previous_end : self.offset]

    def note_alignment(self) -> None:
        """Called at each `}`, to tell later which `{` was left open."""
        start = self.frames[-1].start
        if self.misaligned_brace is None and self.on_new_line() and self._indent(self.offset) < self._indent(start):
            self.misaligned_brace = start

    def _indent(self, offset: int) -> int:
        blanks = _INDENT.match(self.text, max(0, offset - self.position(offset).column + 1))
        return len(blanks[0].expandtabs(4)) if blanks else 0

    def emit(self, kind: str, value: str = "", end: int | None = None) -> None:
        """Feeds a token that fits, and moves to its end. Without an end it takes no room."""
        self.tokens += 1
        if self.tokens > MAX_TOKENS:
            raise too_large(self.position(self.offset), MAX_TOKENS, Words("syntax.unit.tokens"))
        self.automaton.feed(kind, value, self.base + self.offset, self.base + (self.offset if end is None else end))
        self.previous_kind = kind
        if end is not None:
            self.previous_start = self.offset
            self.offset = self.previous_end = end

    def close_string(self) -> None:
        self.last_string = (self.frames.pop().start, self.offset)
        if self.text.find("\n", *self.last_string) >= 0:
            self.long_strings.append(self.last_string)

    def open(self, mode: Mode, opener: str, closer: str, *, in_tag: bool | None = None) -> None:
        """Notes that the token just emitted opens something."""
        if len(self.frames) > MAX_DEPTH:
            raise too_deep(self.position(self.previous_start))
        inherited = self.frames[-1].in_tag if in_tag is None else in_tag
        self.frames.append(Frame(mode, self.previous_start, opener, closer, inherited))

"""How large and how deep source may be. docs/limits.md states these."""

from cfkernel.messages import Words, say
from cfkernel.syntax.source import ParseError, Position

MAX_CHARACTERS = 1_000_000
# Python needs up to 7 kB for each to compile a page.
MAX_TOKENS = 100_000
MAX_DEPTH = 100
MAX_CHAIN = 5_000


def too_large(at: Position, most: int, things: Words) -> ParseError:
    return ParseError(Words("syntax.limit.size", limit=most, things=things), at, say("hint.source.large"))


def too_deep(at: Position) -> ParseError:
    message = Words("syntax.limit.depth", limit=MAX_DEPTH)
    return ParseError(message, at, say("hint.source.deep"))


def too_long_a_chain(at: Position) -> ParseError:
    message = Words("syntax.limit.chain", limit=MAX_CHAIN)
    return ParseError(message, at, say("hint.source.chain"))

"""Pairs start tags with end tags."""

from collections.abc import Iterable
from typing import NamedTuple

from cfkernel.messages import Words, say
from cfkernel.syntax import slips, vocabulary
from cfkernel.syntax.limits import MAX_DEPTH, too_deep
from cfkernel.syntax.nodes import Block, Suspicion, Tag
from cfkernel.syntax.source import ParseError, Position
from cfkernel.syntax.tags import Child, Element, block_of, lower


class EndTag(NamedTuple):
    at: Position
    name: str


Piece = Block | Element | EndTag


def nest(pieces: Iterable[Piece], pairs: list[tuple[Element, EndTag]] | None = None) -> Block:
    """As in Lucee, an end tag takes the nearest open tag of its name, even one that could do without it.

    A tag whose optional end tag never comes has no body, and what follows it belongs to its parent. `pairs` is
    given each tag that has its end tag.
    """
    children: list[Child] = []
    open_tags: list[tuple[int, Element]] = []
    # For an open cfthread, by its place among the children: a sleep or a join inside it that took an end tag.
    thieves: dict[int, Element] = {}

    def close_optional(until: str | None) -> Element | None:
        """Returns the tag that stops it: one named `until`, or one that needs its end tag."""
        while open_tags:
            index, tag = open_tags[-1]
            if tag.name == until or tag.name in vocabulary.NEEDS_END_TAG:
                return tag
            children[index] = lower(tag, None, slips.unended_thread(tag, thieves.pop(index, None)))
            open_tags.pop()
        return None

    depth = 0
    for piece in pieces:
        if isinstance(piece, EndTag):
            innermost = close_optional(piece.name)
            if innermost is None or innermost.name != piece.name:
                raise _mismatch(piece, innermost, any(tag.name == piece.name for _, tag in open_tags))
            index, tag = open_tags.pop()
            if pairs is not None:
                pairs.append((tag, piece))
            depth -= tag.name in vocabulary.NEEDS_END_TAG
            # Inside a cfoutput or cfmail over a query, a plain one is a loop too.
            loops = tag.name == "output" and any(
                each.name in ("output", "mail") and each.get("query") for _, each in open_tags
            )
            body = children[index + 1 :]
            thieves.pop(index, None)
            suspicions: tuple[Suspicion, ...] = ()
            if slips.takes_no_body(tag):
                threads = [at for at, each in open_tags if each.name == "thread" and not slips.takes_no_body(each)]
                thieves.update(dict.fromkeys(threads[-1:], tag))
                suspicions = () if threads else slips.dead_body(tag, block_of(body))
            whole = (Tag(tag.at, tag.name, tag.attributes, block_of(body)),) if loops else lower(tag, body, suspicions)
            children[index:] = [whole]
        elif not isinstance(piece, Element):
            children.append(piece)
        elif piece.self_closed or piece.name in vocabulary.HAS_NO_END_TAG:
            children.append(lower(piece, [] if piece.name in vocabulary.NEEDS_END_TAG else None))
        else:
            depth += piece.name in vocabulary.NEEDS_END_TAG
            if depth > MAX_DEPTH:
                raise too_deep(piece.at)
            open_tags.append((len(children), piece))
            children.append(())
    if unclosed := close_optional(None):
        hint = say("hint.syntax.tag.close", name=unclosed.name)
        raise ParseError(Words("syntax.tag.never-closed", name=unclosed.name), unclosed.at, hint, incomplete=True)
    return block_of(children)


def _mismatch(end: EndTag, innermost: Element | None, open_further_out: bool) -> ParseError:
    found = f"</cf{end.name}>"
    if end.name in vocabulary.HAS_NO_END_TAG:
        return ParseError(Words("syntax.tag.no-end", name=end.name), end.at, say("hint.syntax.tag.no-end", found=found))
    if innermost is None:
        hint = say("hint.syntax.tag.not-open")
        return ParseError(Words("syntax.tag.not-open", found=found, name=end.name), end.at, hint)
    message = Words("syntax.tag.still-open", found=found, name=innermost.name, line=innermost.at.line)
    if open_further_out:
        return ParseError(message, end.at, say("hint.syntax.tag.close-first", name=innermost.name))
    return ParseError(message, end.at, say("hint.syntax.tag.meant", name=end.name, meant=innermost.name))

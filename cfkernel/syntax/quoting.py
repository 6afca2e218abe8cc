"""Finds the quote or the # that lacks its partner, which may be lines before the place where the scanner stops."""

import re

from cfkernel.messages import Words, say
from cfkernel.syntax.characters import CURLY_QUOTES
from cfkernel.syntax.cursor import Cursor, Frame
from cfkernel.syntax.source import ParseError

_HASH_HINT = Words("hint.syntax.hash")
_COLOUR = re.compile(r"(?<!&)#(?:[0-9a-f]{6}|[0-9a-f]{3})(?=[ ]*+[;}\"'])", re.IGNORECASE)
_ODD_BEFORE_HASH = re.compile(r"""[^\x20-\x7f][^#"'\n]*+#""")
_BEFORE_A_VALUE = tuple("(=,&:[")


def lone_hash(cursor: Cursor) -> ParseError | None:
    """After a lone #, a string's closing quote opens another string, and the next # opens another expression."""
    first = None
    for frame in reversed(cursor.frames):
        if frame.opener == "#":
            first = frame
        elif frame.mode != "string":
            break
    if first is None or cursor.at(("\xa0", *CURLY_QUOTES)) or cursor.match(_ODD_BEFORE_HASH):
        return None
    hint = _hash_hint(cursor, first)
    if cursor.frames[-1].in_tag and cursor.at(">") and cursor.automaton.accepts("_HASH_END"):
        message = Words("syntax.hash.tag-end")
        return cursor.error(message, say("hint.syntax.hash.tag-end", advice=_HASH_HINT), first.start)
    if cursor.at_end() or cursor.at(("'", '"')):
        incomplete = cursor.can_go_on() and cursor.frames[-1] is first
        return cursor.error(Words("syntax.hash.unended"), hint, first.start, incomplete=incomplete)
    line = cursor.position(cursor.offset).line
    if line == cursor.position(first.start).line:
        message = Words("syntax.hash.broken", found=cursor.found())
    else:
        message = Words("syntax.hash.broken.below", found=cursor.found(), line=line)
    return cursor.error(message, hint, first.start)


def stray_quote(cursor: Cursor) -> ParseError | None:
    """A word right after a string shows that its closing quote was meant to open a string, or to be part of it."""
    if cursor.last_string is None or cursor.at_end() or any(frame.opener == "#" for frame in cursor.frames):
        return None
    start, end = cursor.last_string
    if not cursor.text[end : max(cursor.offset, end + 1)].isalnum():
        return None
    quote = cursor.text[start]
    closing = cursor.position(end - 1)
    message = Words("syntax.string.word-follows", quote=quote, line=closing.line, column=closing.column)
    if cursor.text[end - 2] == "\\":
        return cursor.error(message, say("hint.syntax.string.backslash", quote=quote), start)
    hint = say("hint.syntax.string.word-follows", quote=quote)
    return cursor.error(message, _curly_hint(cursor.text[start:end]) or hint, start)


def runaway_string(cursor: Cursor) -> ParseError | None:
    """A string that ends on this line, with a quote that stands where one would open, has lost its own quote.

    From there on each quote is read the wrong way round, so the first of a run of such strings is the one.
    """
    text, culprit = cursor.text, None
    opened = next((frame.start for frame in cursor.frames if frame.mode == "string"), cursor.offset)
    line = cursor.position(opened).line
    for start, end in reversed(cursor.long_strings):
        if cursor.position(end).line != line or not text[start : end - 1].rstrip(" ").endswith(_BEFORE_A_VALUE):
            break
        culprit, line = (start, end), cursor.position(start).line
    if culprit is None:
        return None
    start, end = culprit
    message = Words("syntax.string.runaway", line=cursor.position(end).line)
    return cursor.error(
        message, _curly_hint(text[start:end]) or say("hint.source.open-string", quote=text[start]), start
    )


def _curly_hint(string: str) -> str:
    """For a string whose first line has a curly quote of its own kind, other than an apostrophe."""
    quote, first_line = string[0], string.partition("\n")[0]
    curly = "".join(CURLY_QUOTES[:4] if quote == "'" else CURLY_QUOTES[4:])
    return say("hint.paste.curly-end", quote=quote) if re.search(rf"[{curly}](?!\w)", first_line) else ""


def _hash_hint(cursor: Cursor, frame: Frame) -> str:
    outer = cursor.frames[cursor.frames.index(frame) - 1]
    if outer.mode == "code" and not outer.in_tag:
        return say("hint.paste.comment")
    colour = _COLOUR.match(cursor.text, frame.start)
    return say("hint.paste.colour", colour=colour[0]) if colour else str(_HASH_HINT)

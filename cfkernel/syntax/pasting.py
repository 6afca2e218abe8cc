"""Names what comes along, inside code, when it is pasted from a slide, a web page, a chat or another cell."""

import html
import re

from cfkernel.messages import Words, say
from cfkernel.syntax import characters
from cfkernel.syntax.cursor import Cursor
from cfkernel.syntax.lookahead import NAME
from cfkernel.syntax.source import ParseError, Position

CFML_FENCE = r"(?:```++|~~~++)[ \t]*+(?:cfml?|cfs|cfc|cfscript|coldfusion|lucee)(?=\s)"
MAGIC = r"%%?(?:cf[a-z]++|lucee|load_ext)\b"

_CFML_FENCE = re.compile(CFML_FENCE, re.IGNORECASE)
_ANY_FENCE = re.compile(r"(?:```++|~~~++)[ \t]*+\w*+[ \t]*+\n|```[^<`]++```\s*+\Z")
_MAGIC = re.compile(rf"{MAGIC}|%%[a-z]++", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z]{2,8});", re.IGNORECASE | re.ASCII)
_SURE_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|nbsp);(?![ \t]*+$)|(?<= )&amp;|&#(?:[0-9]++|x[0-9a-f]++);", re.MULTILINE)
_LONGEST_ENTITY = 10


def fenced(at: Position) -> ParseError:
    return ParseError(Words("syntax.paste.fence"), at, say("hint.paste.fence"))


def refuse_fence(cursor: Cursor, start: int, *, of_any_language: bool = False) -> None:
    """Three backticks may also open an island of tags, so only at a cell's start are they a fence by themselves."""
    if _CFML_FENCE.match(cursor.text, start) or (of_any_language and _ANY_FENCE.match(cursor.text, start)):
        raise fenced(cursor.position(start))


def misplaced_magic(name: str, at: Position) -> ParseError:
    message = Words("syntax.paste.magic", name=name)
    return ParseError(message, at, say("hint.paste.magic"))


def refuse_magic(cursor: Cursor) -> None:
    if (found := cursor.match(_MAGIC)) and (cursor.on_new_line() or not cursor.previous_kind):
        raise misplaced_magic(found[0], cursor.position(cursor.offset))


def is_surely_entity(cursor: Cursor) -> bool:
    """At a line's end, `a &lt;` may be a statement that joins the variable `lt`."""
    return bool(cursor.match(_SURE_ENTITY))


def escaped(spelling: str, at: Position) -> ParseError:
    meant = characters.plain_form(html.unescape(spelling))
    is_blank = meant.isspace() or not meant.isprintable()
    hint = say("hint.paste.entity.space") if is_blank else say("hint.paste.entity", sign=meant)
    return ParseError(Words("syntax.paste.entity", entity=spelling), at, hint)


def entity(cursor: Cursor) -> ParseError | None:
    """The one that the scanner has stopped at, or in."""
    start = cursor.text.rfind("&", max(0, cursor.offset - _LONGEST_ENTITY), cursor.offset + 1)
    found = _ENTITY.match(cursor.text, start) if start >= cursor.frames[-1].start else None
    if found and found.end() > cursor.offset and len(html.unescape(found[0])) == 1:
        return escaped(found[0], cursor.position(start))
    return None


def odd_character(cursor: Cursor) -> ParseError | None:
    described = None if cursor.match(NAME) else characters.describe(cursor.character())
    return cursor.error(*described) if described else None

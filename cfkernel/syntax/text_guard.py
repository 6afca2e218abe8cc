"""Refuses text between tags that was plainly meant to run, and would only be printed."""

import re
from bisect import bisect_right

from cfkernel.messages import Words, say
from cfkernel.syntax import characters, pasting, vocabulary
from cfkernel.syntax.characters import INVISIBLE
from cfkernel.syntax.cursor import Cursor

_SHOWN_CODE = re.compile(r"<(script|style|pre|code|textarea|cfsavecontent)\b.*?(?:</\1\s*+>|\Z)", re.I | re.DOTALL)
_MEANT_TO_RUN = re.compile(
    rf"""^[ \t\xa0]*+(?:
        (?P<fence>{pasting.CFML_FENCE}|```(?=\s*+\Z))
      | (?P<magic>{pasting.MAGIC})
      | (?P<entity>&lt;)/?cf\w
      | (?P<script>
            (?:var[ ])?[\w.]++[ ]*+(?:[-+*/&]?=.*|\(.*\)|\+\+|--);
          | (?:writeOutput|writeDump|echo|dump|sleep|threadJoin)\(.*\)
          | (?:(?:if|for|while)[ ]*+\(|function[ ]++\w++\().*[{{}};]
          | (?:thread|lock)[ ]++\w++=.*[{{}};"']
        )[ \t]*+(?://.*+)?$
    )""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE | re.ASCII,
)
_SPACED_TAG = re.compile(r"<(?:[ ]++/?[ ]*+cf|/[ ]++cf|/?cf[ ]++)([a-z]++)\b", re.IGNORECASE)
# A tag's start with a character in it that hides it, and a comment's start whose hyphens became a dash.
_SPOILED = re.compile(
    rf"(?:\uff1c/?cf|<[/{INVISIBLE}]*+c[{INVISIBLE}]*+f[{INVISIBLE}]*+)[a-z]|<!-?+[\u2010-\u2015]", re.IGNORECASE
)
_ESCAPED_PAGE = re.compile(r"\s*+(&lt;)[^<]*+\Z")
_LEADING_MAGIC = re.compile(rf"\s*+({pasting.MAGIC})")


def refuse_pasted_page(cursor: Cursor) -> None:
    """A file's text is printed, as in Lucee, unless its very start shows that it is no page."""
    if found := cursor.match(_ESCAPED_PAGE):
        raise pasting.escaped(found[1], cursor.position(found.start(1)))
    if found := cursor.match(_LEADING_MAGIC):
        raise pasting.misplaced_magic(found[1], cursor.position(found.start(1)))


def refuse_spoiled_tag(cursor: Cursor, end: int) -> None:
    for found in _SPOILED.finditer(cursor.text, cursor.offset, end):
        for offset, character in enumerate(found[0], found.start()):
            if described := characters.describe(character):
                raise cursor.error(*described, offset)


class TextGuard:
    """For a cell. It leaves alone the places where a page means code as text, such as `<script>` and `<pre>`."""

    def __init__(self, text: str) -> None:
        self._edges = [edge for shown in _SHOWN_CODE.finditer(text) for edge in shown.span()]

    def _is_shown(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    def check(self, cursor: Cursor, end: int) -> None:
        """Looks at the text from the cursor to `end`."""
        for tag in _SPACED_TAG.finditer(cursor.text, cursor.offset, end):
            if tag[1].lower() in vocabulary.KNOWN_TAGS and not self._is_shown(tag.start()):
                hint = say("hint.paste.spaced-tag", tag=tag[0].replace(" ", ""))
                raise cursor.error(Words("syntax.tag.spaced", tag=tag[0]), hint, tag.start())
        for line in _MEANT_TO_RUN.finditer(cursor.text, cursor.offset, end):
            kind = str(line.lastgroup)
            goes_on = kind in ("script", "fence") and cursor.text[line.end() : line.end() + 1].strip()
            if goes_on or self._is_shown(line.start(kind)):
                continue
            at = cursor.position(line.start(kind))
            if kind == "fence":
                raise pasting.fenced(at)
            if kind == "magic":
                raise pasting.misplaced_magic(line[kind], at)
            if kind == "entity":
                raise pasting.escaped(line[kind], at)
            among = Words("syntax.printed.fenced") if cursor.frames[-1].opener else Words("syntax.printed.tags")
            message = Words("syntax.printed", reason=among)
            hint = say("hint.paste.fence" if cursor.frames[-1].opener else "hint.paste.script")
            raise cursor.error(message, hint, line.start(kind))

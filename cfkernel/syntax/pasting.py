"""Names what comes along when code is pasted from a slide, a web page, a chat or another cell."""

import re
import unicodedata

from cfkernel.syntax.cursor import Cursor
from cfkernel.syntax.lookahead import NAME
from cfkernel.syntax.source import ParseError

CURLY_QUOTES = tuple("\u2018\u2019\u201a\u201c\u201d\u201e")

_FENCE = re.compile(r"\s*+(```+|~~~+)[ \t]*+(\w*+)[ \t]*+\n")
_FENCE_LANGUAGES = ("cfml", "cfm", "cfs", "cfc", "cfscript", "coldfusion")
_ENTITY_SIGNS = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "nbsp": "a space"}
_ENTITY = re.compile(rf"&({'|'.join(_ENTITY_SIGNS)});([ \t]*+$)?", re.MULTILINE)
_SHOWS_CODE = re.compile(r"<(?:script|style|pre|code|textarea|cfsavecontent)\b", re.IGNORECASE)
_SCRIPT_LINE = re.compile(
    r"""^[ \t]*+(
        (?:var[ ])?[\w.]++[ ]*+(?:[-+*/&]?=.*|\(.*\)|\+\+|--);
      | (?:writeOutput|writeDump|echo|dump|sleep|threadJoin)\(.*\)
      | (?:(?:if|for|while)[ ]*+\(|function[ ]++\w++\(|(?:thread|lock)[ ]++\w++=).*[{};]
    )[ \t]*+$""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE | re.ASCII,
)


def refuse_fence(cursor: Cursor, *, is_cell: bool) -> None:
    """Three backticks may also open an island of tags, so a file is refused only for a fence that names CFML."""
    if (fence := cursor.match(_FENCE)) and (is_cell or fence[2].lower() in _FENCE_LANGUAGES):
        hint = f"Remove the {fence[1]} lines before and after the code."
        raise cursor.error("This code is inside a Markdown fence.", hint, fence.start(1))


def shows_code(text: str) -> bool:
    """Whether a page has a place where text that looks like script is meant as text."""
    return bool(_SHOWS_CODE.search(text))


def refuse_script_in_text(cursor: Cursor, end: int) -> None:
    for line in _SCRIPT_LINE.finditer(cursor.text, cursor.offset, end):
        if cursor.text[line.end() : line.end() + 1] in ("", "\n"):
            raise cursor.error(
                "This line looks like script, but the cell starts with a tag, so it would only be printed.",
                "Put it inside <cfscript> ... </cfscript> to run it, or inside <cfoutput> to print it.",
                line.start(1),
            )


def is_surely_entity(cursor: Cursor) -> bool:
    """At a line's end, `a &lt;` may be a statement that joins the variable `lt`."""
    found = cursor.match(_ENTITY)
    return found is not None and found[2] is None


def entity(cursor: Cursor) -> ParseError | None:
    if found := cursor.match(_ENTITY):
        hint = f"Write {_ENTITY_SIGNS[found[1]]} instead. The code was probably copied from a web page's source."
        return cursor.error(f"&{found[1]}; is an HTML entity, not CFML.", hint)
    return None


def odd_character(cursor: Cursor) -> ParseError | None:
    character = cursor.character()
    if (character.isascii() and character.isprintable()) or cursor.match(NAME):
        return None
    if character in CURLY_QUOTES:
        hint = "Type a straight quote, \" or ', instead. Word processors and slides curl them."
        return cursor.error(f"{character} is a curly quote, which CFML does not take for a quote.", hint)
    if character == "\xa0":
        hint = "Replace it with an ordinary space. It often comes with code copied from a web page."
        return cursor.error("This is a non-breaking space (U+00A0), which CFML does not take for a space.", hint)
    name = f"U+{ord(character):04X} {unicodedata.name(character, 'with no name').lower()}"
    if not character.isprintable():
        return cursor.error(f"There is an invisible character here ({name}).", "Delete it, or type the line again.")
    if character.isalnum():
        hint = 'Use A to Z, digits and _ in a name. Any text can be a key in brackets: data["key"].'
        return cursor.error(f"A name cannot have {character} in it.", hint)
    is_dash = unicodedata.category(character) == "Pd" or character == "\u2212"
    hint = "Type a plain - instead." if is_dash else "Remove it, or put it in a string."
    return cursor.error(f"{character} ({name}) means nothing in CFML code.", hint)

"""Guesses a fix for a token that does not fit, from the habits that people bring from other languages."""

import re

from cfkernel.messages import say
from cfkernel.syntax import vocabulary
from cfkernel.syntax.cursor import Cursor

_FOREIGN_SIGNS = {
    "**": "Write ^ to raise to a power.",
    "??": "Write ?: for a default value.",
    "->": "Write => for an arrow function.",
    "=<": "Write <= or LTE.",
    "^=": "Write x = x ^ y.",
    "\\=": "Write x = x \\ y.",
    "*/": "This ends no comment: in script, comments do not nest.",
    "|": "Write || or OR between conditions, and one catch for each type.",
    "`": "Put text in double or single quotes, with #name# for a value.",
}
_NEGATION = re.compile(r"!(?!=)|not\b", re.IGNORECASE)


def likely_fix(cursor: Cursor) -> str:
    if cursor.frames[-1].mode == "tag":
        if cursor.at(","):
            return "Attributes are separated by spaces, not commas."
        return 'Write an attribute as name="value", with any expression between two # inside the quotes.'
    accepts = cursor.automaton.accepts
    if cursor.script_tag and accepts("FLAG") and accepts(";") and not accepts("_LINE_END") and _after_a_line(cursor):
        return say("slip.semicolon.maybe")
    return _by_sign(cursor) or _by_what_came_before(cursor) or _by_what_is_missing(cursor)


def _after_a_line(cursor: Cursor) -> bool:
    """Whether the line that the scanner has stopped in starts with something other than the open tag."""
    start = cursor.text.rfind("\n", 0, cursor.offset) + 1
    return start > 0 and not re.search(rf"\b{cursor.script_tag}\s", cursor.text[start : cursor.offset], re.IGNORECASE)


def _by_sign(cursor: Cursor) -> str:
    accepts, frame = cursor.automaton.accepts, cursor.frames[-1]
    for sign, hint in _FOREIGN_SIGNS.items():
        if cursor.at(sign) or cursor.text.startswith(sign, cursor.previous_start):
            return hint
    if cursor.at(";") and frame.closer == ">":
        return "A tag takes no semicolon."
    if cursor.at(";") and accepts(frame.closer):
        return f"Add the missing {frame.closer}."
    if cursor.at("=>"):
        return "To compare, write >= or GTE. In a struct, write key: value."
    if cursor.at("=") and (accepts("TIMES") or cursor.previous_kind == "EQUALS"):
        return "To compare, write == with no space in it. Only a variable can be assigned to."
    if cursor.match(_NEGATION) or (cursor.previous_kind == "NAME" and cursor.previous_text().lower() == "not"):
        return "Put a negation in parentheses after another operator. Not equal is != or NEQ."
    if cursor.at(":") and cursor.text[: frame.start].rstrip().endswith("=>"):
        return "To return a struct from an arrow function, put it in parentheses."
    if cursor.at(":") and accepts("TIMES") and accepts("_LINE_END"):
        return "A block goes in { }, and only for, while and do can have a label."
    if cursor.at(",") and accepts(";"):
        return "Write one statement at a time, each with its own semicolon."
    return ""


def _by_what_came_before(cursor: Cursor) -> str:
    previous = cursor.previous_text()
    if cursor.previous_kind == ",":
        return "Remove the comma, or put a value after it."
    if cursor.previous_kind != "NAME" and previous.lower() in vocabulary.WORD_OPERATORS and cursor.at("="):
        return f"{previous} is read as an operator here. Put a semicolon before it, or choose another name."
    if cursor.previous_kind == "NAME" and previous.lower() == "function":
        return "A function that is a value has no name. A declaration is function name() { }."
    return ""


def _by_what_is_missing(cursor: Cursor) -> str:
    accepts, closer = cursor.automaton.accepts, cursor.frames[-1].closer
    if accepts("IF"):
        return "Write a statement, or a block in { }." if cursor.at_end() else "Remove it, or check the line above."
    if accepts("NUMBER"):
        return "Put a value here, or remove the sign before it."
    if accepts("CATCH"):
        return "A try needs catch (any e) { } or finally { } after it."
    if accepts("CASE"):
        return 'Inside a switch, statements come after case "value": or default:.'
    if accepts("WHILE"):
        return "A do loop ends with while (condition);"
    if accepts("TIMES"):
        if accepts(":") and not accepts(","):
            return 'Write test ? a : b for a choice, and case "value": in a switch.'
        separator = "A semicolon or an" if accepts(";") else "A comma or an" if accepts(",") else "An"
        closing = f", or the closing {closer}," if closer in (")", "]", ">") else ""
        return f"{separator} operator{closing} is probably missing before it."
    if accepts("_BLOCK_START"):
        return 'Write attributes as name="value", and a body in { }.'
    return 'Write an attribute as name="value", a parameter as type name = default, and a catch as (type name).'

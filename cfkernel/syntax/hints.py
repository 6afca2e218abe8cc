"""Guesses a fix for a token that does not fit, from the habits that people bring from other languages."""

import re

from cfkernel.messages import say
from cfkernel.syntax import vocabulary
from cfkernel.syntax.cursor import Cursor

_FOREIGN_SIGNS = {
    "**": "hint.syntax.sign.power",
    "??": "hint.syntax.sign.default",
    "->": "hint.syntax.sign.arrow",
    "=<": "hint.syntax.sign.at-most",
    "^=": "hint.syntax.sign.raise",
    "\\=": "hint.syntax.sign.divide",
    "*/": "hint.syntax.sign.comment",
    "|": "hint.syntax.sign.bar",
    "`": "hint.syntax.sign.backtick",
}
_NEGATION = re.compile(r"!(?!=)|not\b", re.IGNORECASE)


def likely_fix(cursor: Cursor) -> str:
    if cursor.frames[-1].mode == "tag":
        if cursor.at(","):
            return say("hint.syntax.attribute.comma")
        return say("hint.syntax.attribute.form")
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
    for sign, key in _FOREIGN_SIGNS.items():
        if cursor.at(sign) or cursor.text.startswith(sign, cursor.previous_start):
            return say(key)
    if cursor.at(";") and frame.closer == ">":
        return say("hint.syntax.tag.semicolon")
    if cursor.at(";") and accepts(frame.closer):
        return say("hint.syntax.add-missing", closer=frame.closer)
    if cursor.at("=>"):
        return say("hint.syntax.at-least")
    if cursor.at("=") and (accepts("TIMES") or cursor.previous_kind == "EQUALS"):
        return say("hint.syntax.equals")
    if cursor.match(_NEGATION) or (cursor.previous_kind == "NAME" and cursor.previous_text().lower() == "not"):
        return say("hint.syntax.negation")
    if cursor.at(":") and cursor.text[: frame.start].rstrip().endswith("=>"):
        return say("hint.syntax.arrow.struct")
    if cursor.at(":") and accepts("TIMES") and accepts("_LINE_END"):
        return say("hint.syntax.label")
    if cursor.at(",") and accepts(";"):
        return say("hint.syntax.one-statement")
    return ""


def _by_what_came_before(cursor: Cursor) -> str:
    previous = cursor.previous_text()
    if cursor.previous_kind == ",":
        return say("hint.syntax.comma")
    if cursor.previous_kind != "NAME" and previous.lower() in vocabulary.WORD_OPERATORS and cursor.at("="):
        return say("hint.syntax.word-operator", word=previous)
    if cursor.previous_kind == "NAME" and previous.lower() == "function":
        return say("hint.syntax.function.named")
    return ""


def _by_what_is_missing(cursor: Cursor) -> str:
    accepts, closer = cursor.automaton.accepts, cursor.frames[-1].closer
    if accepts("IF"):
        return say("hint.syntax.statement") if cursor.at_end() else say("hint.syntax.remove")
    if accepts("NUMBER"):
        return say("hint.syntax.value")
    if accepts("CATCH"):
        return say("hint.syntax.try")
    if accepts("CASE"):
        return say("hint.syntax.switch")
    if accepts("WHILE"):
        return say("hint.syntax.do")
    if accepts("TIMES"):
        if accepts(":") and not accepts(","):
            return say("hint.syntax.colon")
        separator = "semicolon" if accepts(";") else "comma" if accepts(",") else "operator"
        what = say(f"syntax.missing.{separator}")
        if closer in (")", "]", ">"):
            return say("hint.syntax.missing.closer", what=what, closer=closer)
        return say("hint.syntax.missing", what=what)
    if accepts("_BLOCK_START"):
        return say("hint.syntax.body")
    return say("hint.syntax.forms")

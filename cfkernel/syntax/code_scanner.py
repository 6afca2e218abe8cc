"""Scans script, expressions and strings."""

import re
from collections.abc import Iterable

from cfkernel.syntax import diagnosis, pasting, vocabulary
from cfkernel.syntax.cursor import Cursor
from cfkernel.syntax.lookahead import DOTTED_NAME, NAME, NAME_PART, after_blanks, follows_parentheses
from cfkernel.syntax.words import Reading, Word

_SCRIPT_END = re.compile(r"</cfscript\s*+>", re.IGNORECASE)
_NUMBER = re.compile(r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_MEMBER_NAME = re.compile(f"[{NAME_PART}]++")
_SIGN = re.compile("|".join(map(re.escape, sorted(vocabulary.SIGN_OPERATORS, reverse=True))))
_DOTS = {".": "MEMBER", "?.": "SAFE_MEMBER", "::": "STATIC_MEMBER"}
_DOT = re.compile("|".join(map(re.escape, _DOTS)))
_ELVIS = re.compile(r"\?\s*+:")
_JUMP_LABEL = re.compile(rf"""(["']?)({NAME.pattern})\1""")
_FIRST_KEY = re.compile(rf"""(?:{DOTTED_NAME.pattern}|"[^"]*+"|'[^']*+')\s*+:(?!:|\s*+(?:for|while|do)\b)""", re.I)
_CLASS_NAME = re.compile(f"(?:(?:java|class|cfml|cfc):)?{DOTTED_NAME.pattern}", re.IGNORECASE)
_IMPORTED_PATH = re.compile(rf"{DOTTED_NAME.pattern}(?:\.\*)?+(?!\s*+=)")
_PLAIN_VALUE = re.compile(r"""[^\s;{}"'#\u2018-\u201f]++""")
_STRING_TEXT = {quote: re.compile(f"(?:[^{quote}#]++|{quote}{quote}|##)++") for quote in "\"'"}


def scan_string(cursor: Cursor) -> None:
    frame = cursor.frames[-1]
    quote = frame.closer
    if text := cursor.match(_STRING_TEXT[quote]):
        cursor.emit("TEXT", text[0].replace(quote * 2, quote).replace("##", "#"), text.end())
    elif cursor.at("#"):
        open_hash(cursor)
    else:
        cursor.emit("_QUOTE_END", quote, cursor.offset + 1)
        cursor.close_string()


def open_hash(cursor: Cursor, *, in_tag: bool | None = None) -> None:
    cursor.emit("_HASH_START", "#", cursor.offset + 1)
    cursor.open("code", "#", "#", in_tag=in_tag)


def scan_code(cursor: Cursor) -> None:
    """Scans one token. Blanks and comments are already skipped."""
    first = cursor.text[cursor.offset]
    if cursor.previous_kind == "JUMP" and not cursor.on_new_line() and (label := cursor.match(_JUMP_LABEL)):
        cursor.emit("LABEL", label[2], label.end())
    elif cursor.previous_kind == "NEW" and (name := cursor.match(_CLASS_NAME)):
        cursor.emit("TEXT", name[0], name.end())
    elif cursor.previous_kind == "SHORT_TAG" and (path := _imported_path(cursor)):
        cursor.emit("TEXT", path[0], path.end())
    elif cursor.previous_kind == "ATTRIBUTE" and _takes_plain_text(cursor) and (plain := cursor.match(_PLAIN_VALUE)):
        cursor.emit("TEXT", plain[0], plain.end())
    elif word := cursor.match(NAME):
        _scan_word(cursor, Word(cursor.text, word))
    elif first in "([{":
        _open_bracket(cursor, first)
    elif first in ")]}":
        _close_bracket(cursor, first)
    elif first in "\"'":
        _take(cursor, [Reading("QUOTE", first, cursor.offset + 1)])
        cursor.open("string", first, first)
    elif first == "#":
        _scan_hash(cursor)
    elif cursor.at("```"):
        pasting.refuse_fence(cursor, cursor.offset)
        _take(cursor, [Reading("_ISLAND_START", "```", cursor.offset + 3)])
        cursor.open("text", "```", "```", in_tag=True)
    elif cursor.frames[-1].closer == "</cfscript>" and (end := cursor.match(_SCRIPT_END)):
        end_last_statement(cursor)
        _take(cursor, [Reading("_SCRIPT_END", "", end.end())])
        cursor.frames.pop()
    elif not _scan_member(cursor):
        _scan_number_or_sign(cursor)


def _takes_plain_text(cursor: Cursor) -> bool:
    """In `extends=models.Base` and `default=1`, the value is text."""
    return cursor.script_tag in vocabulary.DECLARING_TAGS and cursor.frames[-1].opener != "("


def _imported_path(cursor: Cursor) -> re.Match[str] | None:
    return cursor.match(_IMPORTED_PATH) if cursor.previous_text().lower() == "import" else None


def end_last_statement(cursor: Cursor) -> None:
    if cursor.automaton.accepts("_LAST"):
        cursor.emit("_LAST")


def _take(cursor: Cursor, readings: Iterable[Reading]) -> Reading:
    """Emits the first reading that fits. A line break ends a statement only where the statement cannot go on."""
    accepts = cursor.automaton.accepts
    for reading in readings:
        if not accepts(reading.kind):
            if cursor.on_new_line() and accepts("_LINE_END", reading.kind):
                cursor.emit("_LINE_END")
            elif cursor.previous_kind == ")" and accepts("_UNBRACED", reading.kind):
                cursor.emit("_UNBRACED")
            else:
                continue
        if reading.refusal:
            raise cursor.error(reading.refusal, reading.hint)
        cursor.emit(reading.kind, reading.value, reading.end)
        return reading
    raise diagnosis.unexpected(cursor)


def _scan_word(cursor: Cursor, word: Word) -> None:
    accepts = cursor.automaton.accepts
    readings = list(word.operator())
    if accepts("FLAG") and not (cursor.on_new_line() and accepts("_LINE_END")):
        readings += word.attribute(colon_separates=cursor.frames[-1].opener == "(" or not cursor.script_tag)
    # An arrow's start takes no room, so the word is met again, and is then its parameter.
    taken = _take(cursor, [*readings, *word.keyword_or_name()])
    if taken.kind in ("TAG", "NEW_COMPONENT"):
        cursor.script_tag = taken.value.split()[-1]
    elif taken.kind in ("DECLARATION", "FUNCTION"):
        cursor.script_tag = ""


def _open_bracket(cursor: Cursor, bracket: str) -> None:
    text, start = cursor.text, cursor.offset
    if bracket == "(":
        if cursor.automaton.accepts("ARROW_START") and follows_parentheses(text, start, "=>"):
            cursor.emit("ARROW_START")
        kinds = ["("]
    elif bracket == "[":
        kinds = ["BRACKET"]
    elif cursor.previous_kind in ("", ";", "}") and _FIRST_KEY.match(text, after_blanks(text, start + 1)):
        # No block starts like this, and a cell may end with a struct in order to show it.
        kinds = ["STRUCT_START", "_BLOCK_START"]
    else:
        kinds = ["_BLOCK_START", "STRUCT_START"]
    _take(cursor, [Reading(kind, bracket, start + 1) for kind in kinds])
    cursor.open("code", bracket, {"(": ")", "[": "]", "{": "}"}[bracket])


def _close_bracket(cursor: Cursor, bracket: str) -> None:
    if cursor.frames[-1].closer != bracket:
        raise diagnosis.unexpected(cursor)
    if bracket == "}":
        end_last_statement(cursor)
        cursor.note_alignment()
    _take(cursor, [Reading(bracket, bracket, cursor.offset + 1)])
    cursor.frames.pop()


def _scan_hash(cursor: Cursor) -> None:
    end = cursor.offset + 1
    if _take(cursor, [Reading("_HASH_END", "#", end), Reading("_HASH_START", "#", end)]).kind == "_HASH_END":
        cursor.frames.pop()
    else:
        cursor.open("code", "#", "#")


def _scan_member(cursor: Cursor) -> bool:
    dot = cursor.match(_DOT)
    if dot is None or not cursor.automaton.accepts("MEMBER"):
        return False
    start = after_blanks(cursor.text, dot.end())
    name = _MEMBER_NAME.match(cursor.text, start)
    if name is None:
        raise diagnosis.missing_member(cursor, start)
    cursor.offset = start
    cursor.emit(_DOTS[dot[0]], name[0], name.end())
    return True


def _colon_has_another_use(cursor: Cursor) -> bool:
    """After a call, a colon starts a listener unless it belongs to a conditional, a case or a pair."""
    return cursor.automaton.accepts(":") or not cursor.automaton.accepts("_LISTENER")


def _scan_number_or_sign(cursor: Cursor) -> None:
    if cursor.at("%"):
        pasting.refuse_magic(cursor)
    if number := cursor.match(_NUMBER):
        reading = Reading("NUMBER", number[0], number.end())
    elif elvis := cursor.match(_ELVIS):
        reading = Reading("ELVIS", "?:", elvis.end())
    elif cursor.at(":") and cursor.previous_kind == ")" and not _colon_has_another_use(cursor):
        reading = Reading("_LISTENER", ":", cursor.offset + 1)
    elif (sign := cursor.match(_SIGN)) and not diagnosis.only_looks_like_a_sign(cursor):
        reading = Reading(*vocabulary.SIGN_OPERATORS[sign[0]], sign.end())
    else:
        raise diagnosis.unexpected(cursor)
    _take(cursor, [reading])

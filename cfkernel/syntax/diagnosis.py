"""Says why the scanner cannot go on: the cause where it can be told, or else what was found and what would fit."""

import re

from cfkernel.messages import Words, say
from cfkernel.syntax import pasting, vocabulary
from cfkernel.syntax.characters import CURLY_QUOTES
from cfkernel.syntax.cursor import Cursor, Frame
from cfkernel.syntax.hints import likely_fix
from cfkernel.syntax.lookahead import NAME_PART
from cfkernel.syntax.quoting import lone_hash, runaway_string, stray_quote
from cfkernel.syntax.source import ParseError

_TAG = re.compile(r"</?cf(\w++)(?=[\s>]|/>|\Z)", re.IGNORECASE | re.ASCII)
_HTML_TAG = re.compile(r"</?[A-Za-z]\w*+(?:\s[^<>\n]*+)?/?>")
_WORD_OR_STRING = re.compile(f"""[{NAME_PART}"']""")
_ELLIPSIS = re.compile(r"\.{3,}+(?![\w\[{])")
_DASHED_END = re.compile(r"-?[\u2010-\u2015]-?>")
_BRACKETS = (")", "]", "}")
_TAGS_IN_SCRIPT_HINT = Words("hint.syntax.tags-in-script")

# In the order of a message.
_EXPECTED: dict[str, str | Words] = {
    "TIMES": Words("syntax.wanted.operator"),
    "FLAG": Words("syntax.wanted.name"),
    "CASE": "case",
    "DEFAULT": "default",
    "CATCH": "catch",
    "_FINALLY": "finally",
    "WHILE": "while",
    "_IN": "in",
    "(": "(",
    ":": Words("syntax.wanted.colon"),
    ",": Words("syntax.wanted.comma"),
    ";": Words("syntax.wanted.semicolon"),
    "_BLOCK_START": "{",
    "=>": "=>",
    ")": ")",
    "]": "]",
    "}": "}",
    "_HASH_END": "#",
    "TAG_END": ">",
}


def only_looks_like_a_sign(cursor: Cursor) -> bool:
    """Text that would scan as operators, and so give an error further on that misleads."""
    if cursor.at(("/*", "<!---", "</", "::")) or (cursor.frames[-1].in_tag and cursor.at(">")):
        return True
    tag = cursor.match(_TAG)
    return bool(tag and tag[1].lower() in vocabulary.KNOWN_TAGS) or pasting.is_surely_entity(cursor)


def missing_member(cursor: Cursor, after_dot: int) -> ParseError:
    if cursor.at("..."):
        return unexpected(cursor)
    cursor.offset = after_dot
    message = Words("syntax.member", found=cursor.found())
    plain = cursor.error(message, say("hint.syntax.member"), incomplete=cursor.can_go_on())
    return lone_hash(cursor) or pasting.odd_character(cursor) or plain


def unexpected(cursor: Cursor) -> ParseError:
    causes = (
        _open_comment,
        pasting.entity,
        stray_quote,
        runaway_string,
        lone_hash,
        pasting.odd_character,
        _unsupported,
        _misplaced_tag,
        _unclosed,
        _missing_separator,
    )
    for cause in causes:
        if error := cause(cursor):
            return error
    frame = cursor.frames[-1]
    wanted, found = _expected(cursor), cursor.found()
    if frame.opener:
        message = Words("syntax.expected.inside", wanted=wanted, found=found, opened=_describe(cursor, frame))
    else:
        message = Words("syntax.expected", wanted=wanted, found=found)
    return cursor.error(message, _as_script_hint(cursor) or likely_fix(cursor), incomplete=cursor.can_go_on())


def _name(frame: Frame) -> str | Words:
    if frame.closer == ">":
        return Words("syntax.frame.tag", opener=frame.opener)
    return Words("syntax.frame.string") if frame.mode == "string" else frame.opener


def _describe(cursor: Cursor, frame: Frame) -> Words:
    return Words("syntax.opened", what=_name(frame), line=cursor.position(frame.start).line)


def _expected(cursor: Cursor) -> str | Words:
    accepts = cursor.automaton.accepts
    if cursor.frames[-1].mode == "tag":
        return Words("syntax.wanted.attribute")
    if accepts("IF"):
        return Words("syntax.wanted.statement")
    if accepts("NUMBER"):
        return Words("syntax.wanted.value")
    kinds = [kind for kind in _EXPECTED if accepts(kind)]
    # Any value could also be called, or be a key, but that is seldom what is missing.
    unlikely = ("(" if "TIMES" in kinds else None, ":" if "," in kinds else None)
    return _one_of([_EXPECTED[kind] for kind in kinds if kind not in unlikely])


def _one_of(choices: list[str | Words]) -> str | Words:
    if len(choices) > 2:
        return Words("syntax.list.comma", first=choices[0], rest=_one_of(choices[1:]))
    if len(choices) == 2:
        return Words("syntax.list.or", first=choices[0], last=choices[1])
    return choices[0] if choices else ""


def _open_comment(cursor: Cursor) -> ParseError | None:
    if cursor.at("/*"):
        hint = say("hint.syntax.comment.script")
    elif cursor.at("<!---"):
        hint = say("hint.syntax.comment.tag")
        if end := _DASHED_END.search(cursor.text, cursor.offset):
            hint = say("hint.paste.comment-end", end=end[0])
    else:
        return None
    return cursor.error(Words("syntax.comment"), hint, incomplete=cursor.base == 0)


def _unsupported(cursor: Cursor) -> ParseError | None:
    if cursor.match(_ELLIPSIS) and not (cursor.offset == cursor.previous_end and cursor.previous_kind == "NAME"):
        return cursor.error(Words("syntax.ellipsis", character="..."), say("hint.paste.ellipsis"))
    if cursor.at("..."):
        hint = say("hint.syntax.spread")
        return cursor.error(Words("syntax.spread"), hint)
    return None


def _misplaced_tag(cursor: Cursor) -> ParseError | None:
    innermost = cursor.frames[-1]
    if innermost.in_tag and innermost.closer in _BRACKETS and cursor.at(">"):
        message = Words("syntax.tag.ended-early", opened=_describe(cursor, innermost))
        return cursor.error(message, say("hint.syntax.tag.ended-early", closer=innermost.closer))
    tag = cursor.match(_TAG) or (None if innermost.in_tag else cursor.match(_HTML_TAG))
    if tag is None:
        return None
    name = tag[0].split()[0].rstrip("/>") + ">"
    owner = next(frame for frame in reversed(cursor.frames) if frame.closer in (">", "</cfscript>", ""))
    if owner.closer == ">" or name.lower() == owner.closer:
        if innermost is not owner:
            return _never_closed(cursor, innermost)
        if owner.closer == ">":
            return cursor.error(
                Words("syntax.tag.lacks-end.before", what=_name(owner), tag=name),
                say("hint.syntax.tag.add-end"),
                owner.start,
            )
        return None
    if owner.closer:
        message = Words("syntax.tag.in-cfscript", tag=name, opened=_describe(cursor, owner))
        return cursor.error(message, say("hint.syntax.tag.in-cfscript"))
    return cursor.error(Words("syntax.tag.in-script", tag=name), _TAGS_IN_SCRIPT_HINT)


def _unclosed(cursor: Cursor) -> ParseError | None:
    frame, found = cursor.frames[-1], cursor.character()
    if cursor.at_end():
        return _never_closed(cursor, frame) if frame.opener else None
    if found not in _BRACKETS or found == frame.closer:
        return None
    if frame.closer in _BRACKETS:
        message = Words("syntax.still-open", found=found, opened=_describe(cursor, frame))
        return cursor.error(message, say("hint.syntax.still-open", closer=frame.closer, found=found))
    return cursor.error(Words("syntax.nothing-to-close", found=found), say("hint.syntax.nothing-to-close"))


def _never_closed(cursor: Cursor, frame: Frame) -> ParseError:
    hint = say("hint.syntax.end-it", closer=frame.closer)
    if frame.mode == "string" and any(quote in cursor.text[frame.start :] for quote in CURLY_QUOTES):
        hint = say("hint.syntax.end-it.curly", closer=frame.closer)
    elif frame.opener == "{" and cursor.misaligned_brace is not None:
        line = cursor.position(cursor.misaligned_brace).line
        hint = say("hint.syntax.end-it.brace", line=line)
    elif frame.opener == "<cfscript>" and (line := _line_of_commented_end(cursor)):
        hint = say("hint.source.hidden-end", line=line)
    message = Words("syntax.never-closed", what=_name(frame))
    return cursor.error(message, hint, frame.start, incomplete=cursor.can_go_on())


def _line_of_commented_end(cursor: Cursor) -> int:
    end = cursor.text.lower().find("</cfscript", cursor.previous_end)
    return cursor.position(end).line if end >= 0 and "//" in cursor.text[cursor.previous_end : end] else 0


def _missing_separator(cursor: Cursor) -> ParseError | None:
    """Two things in a row, with nothing between them."""
    accepts = cursor.automaton.accepts
    if not cursor.match(_WORD_OR_STRING) or not accepts("_LAST"):
        return None
    if not accepts("_LINE_END") and not cursor.at(("'", '"')):
        message = Words("syntax.tag.unended", found=cursor.found())
        return cursor.error(message, say("hint.syntax.tag.unended"))
    if not accepts("TIMES"):
        return None
    message = Words("syntax.separator", found=cursor.found())
    previous = cursor.previous_text().lower()
    if previous in ("let", "const"):
        hint = say("hint.syntax.let")
        return cursor.error(Words("syntax.let", word=previous), hint, cursor.previous_start)
    if previous in ("if", "while", "for", "switch"):
        return cursor.error(Words("syntax.parentheses", word=previous), say("hint.syntax.parentheses", word=previous))
    if previous.startswith("cf") and previous[2:] in vocabulary.KNOWN_TAGS:
        return cursor.error(message, say("hint.syntax.tag.prefix"))
    if previous in vocabulary.SCRIPT_TAGS and cursor.previous_kind == "NAME":
        return cursor.error(message, say("hint.syntax.tag.or-call", word=previous))
    return cursor.error(message, _as_script_hint(cursor) or say("hint.syntax.separator"))


def _as_script_hint(cursor: Cursor) -> str:
    """For a page that starts with text, and so was taken for script."""
    if len(cursor.frames) == 1 and not cursor.frames[0].in_tag and _TAG.search(cursor.text, cursor.offset):
        return say("hint.syntax.is-script", advice=_TAGS_IN_SCRIPT_HINT)
    return ""

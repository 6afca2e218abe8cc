"""Says why the scanner cannot go on: the cause where it can be told, or else what was found and what would fit."""

import re

from cfkernel.messages import say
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
_TAGS_IN_SCRIPT_HINT = "Use script alone, or start with a tag and put the script inside <cfscript> ... </cfscript>."

# In the order of a message.
_EXPECTED = {
    "TIMES": "an operator",
    "FLAG": "a name",
    "CASE": "case",
    "DEFAULT": "default",
    "CATCH": "catch",
    "_FINALLY": "finally",
    "WHILE": "while",
    "_IN": "in",
    "(": "(",
    ":": "a colon",
    ",": "a comma",
    ";": "a semicolon",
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
    message = f"Expected a name after the dot, but found {cursor.found()}."
    plain = cursor.error(message, "Add the name, or remove the dot.", incomplete=cursor.can_go_on())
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
    inside = f", inside {_describe(cursor, frame)}" if frame.opener else ""
    message = f"Expected {_expected(cursor)}, but found {cursor.found()}{inside}."
    return cursor.error(message, _as_script_hint(cursor) or likely_fix(cursor), incomplete=cursor.can_go_on())


def _name(frame: Frame) -> str:
    return f"{frame.opener} tag" if frame.closer == ">" else "string" if frame.mode == "string" else frame.opener


def _describe(cursor: Cursor, frame: Frame) -> str:
    return f"the {_name(frame)} on line {cursor.position(frame.start).line}"


def _expected(cursor: Cursor) -> str:
    accepts = cursor.automaton.accepts
    if cursor.frames[-1].mode == "tag":
        return "an attribute or >"
    if accepts("IF"):
        return "a statement"
    if accepts("NUMBER"):
        return "a value"
    kinds = [kind for kind in _EXPECTED if accepts(kind)]
    # Any value could also be called, or be a key, but that is seldom what is missing.
    unlikely = ("(" if "TIMES" in kinds else None, ":" if "," in kinds else None)
    words = [_EXPECTED[kind] for kind in kinds if kind not in unlikely]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _open_comment(cursor: Cursor) -> ParseError | None:
    if cursor.at("/*"):
        hint = "End it with */."
    elif cursor.at("<!---"):
        hint = "End it with --->, which has three dashes. A comment inside it needs an end of its own."
        if end := _DASHED_END.search(cursor.text, cursor.offset):
            hint = say("hint.paste.comment-end", end=end[0])
    else:
        return None
    return cursor.error("This comment is never closed.", hint, incomplete=cursor.base == 0)


def _unsupported(cursor: Cursor) -> ParseError | None:
    if cursor.match(_ELLIPSIS) and not (cursor.offset == cursor.previous_end and cursor.previous_kind == "NAME"):
        return cursor.error("... is an ellipsis, which stands for something left out.", say("hint.paste.ellipsis"))
    if cursor.at("..."):
        hint = "Use append() to merge, and argumentCollection to pass a struct as arguments."
        return cursor.error("Spread and rest with ... are not supported.", hint)
    return None


def _misplaced_tag(cursor: Cursor) -> ParseError | None:
    innermost = cursor.frames[-1]
    if innermost.in_tag and innermost.closer in _BRACKETS and cursor.at(">"):
        message = f"Among tags, > always ends a tag, but {_describe(cursor, innermost)} is still open."
        return cursor.error(message, f"Add the missing {innermost.closer} or, to compare, write GT or GTE.")
    tag = cursor.match(_TAG) or (None if innermost.in_tag else cursor.match(_HTML_TAG))
    if tag is None:
        return None
    name = tag[0].split()[0].rstrip("/>") + ">"
    owner = next(frame for frame in reversed(cursor.frames) if frame.closer in (">", "</cfscript>", ""))
    if owner.closer == ">" or name.lower() == owner.closer:
        if innermost is not owner:
            return _never_closed(cursor, innermost)
        if owner.closer == ">":
            return cursor.error(f"This {_name(owner)} lacks its > before {name}.", "Add the >.", owner.start)
        return None
    if owner.closer:
        message = f"Found the tag {name} inside {_describe(cursor, owner)}, where only script can stand."
        return cursor.error(message, "End the script with </cfscript> first.")
    return cursor.error(f"Found the tag {name} in script.", _TAGS_IN_SCRIPT_HINT)


def _unclosed(cursor: Cursor) -> ParseError | None:
    frame, found = cursor.frames[-1], cursor.character()
    if cursor.at_end():
        return _never_closed(cursor, frame) if frame.opener else None
    if found not in _BRACKETS or found == frame.closer:
        return None
    if frame.closer in _BRACKETS:
        message = f"Found {found}, but {_describe(cursor, frame)} is still open."
        return cursor.error(message, f"Close it with {frame.closer} first, or remove this {found}.")
    return cursor.error(f"This {found} has nothing to close.", "Remove it, or add the bracket that it should close.")


def _never_closed(cursor: Cursor, frame: Frame) -> ParseError:
    hint = f"End it with {frame.closer}"
    if frame.mode == "string" and any(quote in cursor.text[frame.start :] for quote in CURLY_QUOTES):
        hint += " (a curly quote does not end it)"
    elif frame.opener == "{" and cursor.misaligned_brace is not None:
        line = cursor.position(cursor.misaligned_brace).line
        hint = f"Add a }}. By the indentation, it is the {{ on line {line} that lacks one"
    elif frame.opener == "<cfscript>" and (line := _line_of_commented_end(cursor)):
        hint = say("hint.source.hidden-end", line=line).removesuffix(".")
    message = f"This {_name(frame)} is never closed."
    return cursor.error(message, f"{hint}.", frame.start, incomplete=cursor.can_go_on())


def _line_of_commented_end(cursor: Cursor) -> int:
    end = cursor.text.lower().find("</cfscript", cursor.previous_end)
    return cursor.position(end).line if end >= 0 and "//" in cursor.text[cursor.previous_end : end] else 0


def _missing_separator(cursor: Cursor) -> ParseError | None:
    """Two things in a row, with nothing between them."""
    accepts = cursor.automaton.accepts
    if not cursor.match(_WORD_OR_STRING) or not accepts("_LAST"):
        return None
    if not accepts("_LINE_END") and not cursor.at(("'", '"')):
        message = f"The tag before {cursor.found()} is not ended."
        return cursor.error(message, "A tag in script needs a semicolon or { } after it, even at the end of a line.")
    if not accepts("TIMES"):
        return None
    message = f"A semicolon or an operator is missing before {cursor.found()}."
    previous = cursor.previous_text().lower()
    if previous in ("let", "const"):
        hint = "Write var in a function, and nothing outside one."
        return cursor.error(f"CFML has no {previous}.", hint, cursor.previous_start)
    if previous in ("if", "while", "for", "switch"):
        return cursor.error(f"{previous} needs parentheses after it.", f"Write {previous} (...) {{ }}.")
    if previous.startswith("cf") and previous[2:] in vocabulary.KNOWN_TAGS:
        return cursor.error(message, "In script, write a tag without its cf, or with its attributes in parentheses.")
    if previous in vocabulary.SCRIPT_TAGS and cursor.previous_kind == "NAME":
        return cursor.error(message, f'Write {previous}(...), or name each attribute: {previous} name="value";')
    return cursor.error(message, _as_script_hint(cursor) or "End a statement with a semicolon, and join text with &.")


def _as_script_hint(cursor: Cursor) -> str:
    """For a page that starts with text, and so was taken for script."""
    if len(cursor.frames) == 1 and not cursor.frames[0].in_tag and _TAG.search(cursor.text, cursor.offset):
        return f"This is script, since it does not start with a tag. {_TAGS_IN_SCRIPT_HINT}"
    return ""

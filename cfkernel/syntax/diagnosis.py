"""Says why the scanner cannot go on: the cause where it can be told, or else what was found and what would fit."""

import re
import unicodedata

from cfkernel.syntax import vocabulary
from cfkernel.syntax.cursor import Cursor, Frame
from cfkernel.syntax.lookahead import NAME, NAME_PART
from cfkernel.syntax.source import ParseError

_TAG = re.compile(r"<(/?)cf(\w++)(?=[\s>]|/>|\Z)", re.IGNORECASE | re.ASCII)
_HTML_TAG = re.compile(r"</?[A-Za-z]\w*+(?:\s[^<>\n]*+)?/?>")
_ENTITY = re.compile(r"&(lt|gt|amp|quot|nbsp);")
_ENTITY_SIGNS = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "nbsp": "a space"}
_FOUND = re.compile(rf"[{NAME_PART}]{{1,40}}|</?cf\w{{1,40}}>?|=>|[=!]==?|[-+*/%&<>]=|\+\+|--|&&|\|\||\?:|```|.", re.S)
_WORD_CHARACTERS = re.compile(f"[{NAME_PART}]*+")
_SHOWS_CODE = re.compile(r"<(?:script|style|pre|code|textarea|cfsavecontent)\b", re.IGNORECASE)
_SCRIPT_LINE = re.compile(
    r"""^[ \t]*+(
        (?:var[ ])?[\w.]++[ ]*+(?:[-+*/&]?=.*|\(.*\)|\+\+|--);
      | (?:writeOutput|writeDump|echo|dump|sleep|threadJoin)\(.*\)
      | (?:(?:if|for|while)[ ]*+\(|function[ ]++\w++\(|(?:thread|lock)[ ]++\w++=).*[{};]
    )[ \t]*+$""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e"
_UNSUPPORTED_SIGNS = {
    "::": "Static access with :: is not supported yet.",
    "...": "Spread and rest with ... are not supported.",
}
_FOREIGN_SIGNS = {
    "**": "Write ^ to raise to a power.",
    "??": "Write ?: for a default value.",
    "->": "Write => for an arrow function.",
    "=<": "Write <= or LTE.",
    "|": "Write || or OR.",
    "`": "Put text in double or single quotes, with #name# for a value.",
}
_HASH_HINT = "Write ## for a plain #, or put a # on each side of an expression."
_TAGS_IN_SCRIPT_HINT = "Use script alone, or start with a tag and put the script inside <cfscript> ... </cfscript>."

# In the order of a message. A kind stands for all that are accepted with it.
_EXPECTED = {
    "NUMBER": "a value",
    "FLAG": "a name",
    "CASE": "case or default",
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
    if cursor.at(("/*", "<!---", "</", "::", "**", "??", "=<")) or (cursor.frames[-1].in_tag and cursor.at(">")):
        return True
    tag = cursor.match(_TAG)
    return bool(tag and tag[2].lower() in vocabulary.KNOWN_TAGS) or _is_entity(cursor)


def _is_entity(cursor: Cursor) -> bool:
    """`a &lt; b` is also `a & lt` and then `b`, so it counts only where the line goes on, or in a tag or brackets."""
    entity = cursor.match(_ENTITY)
    if entity is None:
        return False
    return cursor.frames[-1].closer in (">", ")") or cursor.text[cursor.offset - 1 : cursor.offset] in ("", " ", "\n")


def note_alignment(cursor: Cursor) -> None:
    """Called at each `}`, to tell later which `{` was left open."""
    if cursor.misaligned_brace is None and cursor.on_new_line():
        start = cursor.frames[-1].start
        if _indent(cursor.text, cursor.offset) < _indent(cursor.text, start):
            cursor.misaligned_brace = start


def _indent(text: str, offset: int) -> int:
    line = text[text.rfind("\n", 0, offset) + 1 : offset].expandtabs(4)
    return len(line) - len(line.lstrip())


def refuse_script_in_text(cursor: Cursor, end: int) -> None:
    for line in _SCRIPT_LINE.finditer(cursor.text, cursor.offset, end):
        if cursor.text[line.end() : line.end() + 1] in ("", "\n") and not _SHOWS_CODE.search(cursor.text):
            raise cursor.error(
                "This line looks like script, but the cell starts with a tag, so it would only be printed.",
                "Put it inside <cfscript> ... </cfscript> to run it, or inside <cfoutput> to print it.",
                line.start(1),
            )


def missing_member(cursor: Cursor, after_dot: int) -> ParseError:
    if cursor.at("..."):
        return unexpected(cursor)
    cursor.offset = after_dot
    message = f"Expected a name after the dot, but found {_found(cursor)}."
    return _odd_character(cursor) or _lone_hash(cursor) or cursor.error(message, incomplete=_can_go_on(cursor))


def unexpected(cursor: Cursor) -> ParseError:
    for cause in (_open_comment, _foreign_syntax, _lone_hash, _odd_character, _stray_quote, _misplaced_tag, _unclosed):
        if error := cause(cursor):
            return error
    return _missing_separator(cursor) or _mismatch(cursor)


def _at_end(cursor: Cursor) -> bool:
    return cursor.offset == len(cursor.text)


def _can_go_on(cursor: Cursor) -> bool:
    return _at_end(cursor) and cursor.base == 0


def _found(cursor: Cursor) -> str:
    found = cursor.match(_FOUND)
    if found is None:
        return "the end of the condition" if cursor.base else "the end of the code"
    return "a string" if found[0] in "\"'" else f'"{found[0]}"'


def _describe(cursor: Cursor, frame: Frame) -> str:
    what = f"{frame.opener}> tag" if frame.closer == ">" else "string" if frame.mode == "string" else frame.opener
    return f"the {what} on line {cursor.position(frame.start).line}"


def _expected(cursor: Cursor) -> str:
    accepts = cursor.automaton.accepts
    if cursor.frames[-1].mode == "tag":
        return "an attribute or >"
    if accepts("IF"):
        return "a statement"
    kinds = [kind for kind in _EXPECTED if accepts(kind)]
    if "NUMBER" in kinds:
        return "a value"
    words = [_EXPECTED[kind] for kind in kinds if kind != "(" or not accepts("MEMBER")]
    if accepts("TIMES"):
        words.insert(0, "an operator")
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _open_comment(cursor: Cursor) -> ParseError | None:
    if cursor.at("/*"):
        return cursor.error("This comment is never closed.", "End it with */.", incomplete=True)
    if cursor.at("<!---"):
        hint = "End it with --->, which has three dashes. A comment inside it needs an end of its own."
        return cursor.error("This comment is never closed.", hint, incomplete=True)
    return None


def _foreign_syntax(cursor: Cursor) -> ParseError | None:
    frame = cursor.frames[-1]
    if entity := cursor.match(_ENTITY):
        hint = f"Write {_ENTITY_SIGNS[entity[1]]} instead. The code was probably copied from a web page's source."
        return cursor.error(f"{entity[0]} is an HTML entity, not CFML.", hint)
    for sign, message in _UNSUPPORTED_SIGNS.items():
        if cursor.at(sign) and frame.opener != "#":
            return cursor.error(message)
    if frame.mode == "code" and frame.in_tag and frame.closer not in (">", "#") and cursor.at(">"):
        message = f"Among tags, > always ends a tag, but {_describe(cursor, frame)} is still open."
        return cursor.error(message, f"Add the missing {frame.closer} or, to compare, write GT or GTE.")
    if cursor.at(":") and cursor.previous_kind == ")" and cursor.automaton.accepts("MEMBER") and frame.opener != "#":
        return cursor.error("Function listeners, as in run():function(result) {}, are not supported yet.")
    return None


def _lone_hash(cursor: Cursor) -> ParseError | None:
    """After a lone #, a string's closing quote opens another string, and the next # opens another expression."""
    suspects = []
    for frame in reversed(cursor.frames):
        if frame.opener != "#" and frame.mode != "string":
            break
        suspects.append(frame)
    hashes = [frame for frame in suspects if frame.opener == "#"]
    if not hashes or (cursor.text[cursor.offset : cursor.offset + 1] in tuple(_CURLY_QUOTES)):
        return None
    start = hashes[-1].start
    if cursor.frames[-1].in_tag and cursor.at(">") and cursor.automaton.accepts("_HASH_END"):
        message = "This # starts an expression, but a > comes before its closing #."
        return cursor.error(message, f"Among tags, compare with GT or GTE. {_HASH_HINT}", start)
    if _at_end(cursor):
        incomplete = _can_go_on(cursor) and cursor.frames[-1] is hashes[-1]
        return cursor.error("This # starts an expression that no # ends.", _HASH_HINT, start, incomplete=incomplete)
    line = cursor.position(cursor.offset).line
    where = "" if line == cursor.position(start).line else f" on line {line}"
    message = f"This # starts an expression, which breaks off at {_found(cursor)}{where}."
    return cursor.error(message, _HASH_HINT, start)


def _odd_character(cursor: Cursor) -> ParseError | None:
    character = cursor.text[cursor.offset : cursor.offset + 1]
    if not character or (character.isascii() and character.isprintable()) or cursor.match(NAME):
        return None
    if character in _CURLY_QUOTES:
        hint = "Type a straight quote, \" or ', instead. Word processors and slides curl them."
        return cursor.error(f"{character} is a curly quote, which CFML does not take for a quote.", hint)
    name = f"U+{ord(character):04X} {unicodedata.name(character, 'control character').lower()}"
    if character == "\xa0":
        hint = "Replace it with an ordinary space. It often comes with code copied from a web page."
        return cursor.error("This is a non-breaking space (U+00A0), which CFML does not take for a space.", hint)
    if character.isspace() or not character.isprintable():
        return cursor.error(f"There is an invisible character here ({name}).", "Delete it, or type the line again.")
    if character.isalnum():
        hint = 'Use A to Z, digits and _ in a name. Any text can be a key in brackets: data["key"].'
        return _stray_quote(cursor) or cursor.error(f"A name cannot have {character} in it.", hint)
    hint = "Type a plain - instead." if unicodedata.category(character) == "Pd" or character == "\u2212" else ""
    return _stray_quote(cursor) or cursor.error(f"{character} ({name}) means nothing in CFML code.", hint)


def _stray_quote(cursor: Cursor) -> ParseError | None:
    """A word right after a string shows that its closing quote was meant to open a string, or to be part of it."""
    if cursor.last_string is None or _at_end(cursor):
        return None
    start, end = cursor.last_string
    touching = _WORD_CHARACTERS.fullmatch(cursor.text, end, cursor.offset)
    if not touching or not cursor.text[end].isalnum():
        return None
    quote = cursor.text[start]
    closing = cursor.position(end - 1)
    message = f"This string runs to the {quote} at line {closing.line}, column {closing.column}, and a word follows it."
    if cursor.text[end - 2] == "\\":
        return cursor.error(message, f"A backslash escapes nothing in CFML: write {quote}{quote} for a quote.", start)
    hint = f"Add its closing {quote}, write {quote}{quote} for a quote inside it, or join a value to it with &."
    return cursor.error(message, hint, start)


def _misplaced_tag(cursor: Cursor) -> ParseError | None:
    tag = cursor.match(_TAG) or (None if cursor.frames[-1].in_tag else cursor.match(_HTML_TAG))
    if tag is None or (tag[0].lower() == "</cfscript" and any(f.closer == "</cfscript>" for f in cursor.frames)):
        return None
    name = tag[0].split()[0].rstrip("/>") + ">"
    for frame in reversed(cursor.frames):
        if frame.closer == ">":
            if frame is not cursor.frames[-1]:
                return _never_closed(cursor, cursor.frames[-1])
            return cursor.error(f"This {frame.opener} tag lacks its > before {name}.", "Add the >.", frame.start)
        if frame.closer == "</cfscript>":
            message = f"Found the tag {name} inside {_describe(cursor, frame)}, where only script can stand."
            return cursor.error(message, "End the script with </cfscript> first.")
    return cursor.error(f"Found the tag {name} in script.", _TAGS_IN_SCRIPT_HINT)


def _unclosed(cursor: Cursor) -> ParseError | None:
    frame = cursor.frames[-1]
    if _at_end(cursor):
        return _never_closed(cursor, frame) if frame.opener else None
    if frame.closer in (")", "]", "}") and cursor.match(_TAG):
        return _never_closed(cursor, frame)
    found = cursor.text[cursor.offset]
    if found in ")]}" and found != frame.closer:
        if frame.closer in (")", "]", "}"):
            message = f"Found {found}, but {_describe(cursor, frame)} is still open."
            return cursor.error(message, f"Close it with {frame.closer} first, or remove this {found}.")
        return cursor.error(
            f"This {found} has nothing to close.", "Remove it, or add the bracket that it should close."
        )
    return None


def _never_closed(cursor: Cursor, frame: Frame) -> ParseError:
    what = "string" if frame.mode == "string" else f"{frame.opener} tag" if frame.closer == ">" else frame.opener
    hint = f"End it with {frame.closer}"
    if frame.mode == "string" and any(quote in cursor.text[frame.start :] for quote in _CURLY_QUOTES):
        hint += " (a curly quote does not end it)"
    elif frame.opener == "{" and cursor.misaligned_brace is not None:
        line = cursor.position(cursor.misaligned_brace).line
        hint = f"Add a }}. By the indentation, it is the {{ on line {line} that lacks one"
    return cursor.error(f"This {what} is never closed.", f"{hint}.", frame.start, incomplete=_can_go_on(cursor))


def _missing_separator(cursor: Cursor) -> ParseError | None:
    """Two things in a row, with nothing between them."""
    accepts = cursor.automaton.accepts
    if not cursor.match(re.compile(f"""[{NAME_PART}"']""")):
        return None
    if accepts("_LAST") and not accepts("_LINE_END"):
        message = f"The tag before {_found(cursor)} is not ended."
        return cursor.error(message, "A tag in script needs a semicolon or { } after it, even at the end of a line.")
    if not accepts("_LINE_END") or not accepts("TIMES"):
        return None
    message = f"A semicolon or an operator is missing before {_found(cursor)}."
    previous = cursor.text[cursor.previous_start : cursor.previous_end].lower()
    if previous in ("let", "const"):
        return cursor.error(
            f"CFML has no {previous}.", "Write var in a function, and nothing outside one.", cursor.previous_start
        )
    if previous.startswith("cf") and previous[2:] in vocabulary.KNOWN_TAGS:
        return cursor.error(message, "In script, write a tag without its cf, or with its attributes in parentheses.")
    if not cursor.frames[0].in_tag and _TAG.search(cursor.text, cursor.offset):
        return cursor.error(
            message, f"This is read as script, since it does not start with a tag. {_TAGS_IN_SCRIPT_HINT}"
        )
    return cursor.error(message, "End a statement with a semicolon, and join text with &.")


def _mismatch(cursor: Cursor) -> ParseError:
    frame = cursor.frames[-1]
    inside = f", inside {_describe(cursor, frame)}" if frame.opener else ""
    message = f"Expected {_expected(cursor)}, but found {_found(cursor)}{inside}."
    return cursor.error(message, _likely_fix(cursor), incomplete=_can_go_on(cursor))


def _likely_fix(cursor: Cursor) -> str:
    accepts, frame = cursor.automaton.accepts, cursor.frames[-1]
    if frame.mode == "tag":
        if cursor.at(","):
            return "Attributes are separated by spaces, not commas."
        return 'Write an attribute as name="value", with any expression between two # inside the quotes.'
    for sign, hint in _FOREIGN_SIGNS.items():
        if cursor.at(sign) or cursor.text.startswith(sign, cursor.previous_start):
            return hint
    if cursor.at(";") and frame.closer == ">":
        return "A tag takes no semicolon."
    if cursor.at(";") and accepts(frame.closer or ";"):
        return f"Add the missing {frame.closer}."
    if cursor.at("=") and not cursor.at("=>") and (accepts("TIMES") or cursor.previous_kind == "EQUALS"):
        return "To compare, write == with no space in it. Only a variable can be assigned to."
    if cursor.at("!") or cursor.text[cursor.offset : cursor.offset + 4].lower() == "not ":
        return "Put a negation in parentheses after another operator. Not equal is != or NEQ."
    if cursor.at(":") and cursor.text[: frame.start].rstrip().endswith("=>"):
        return "To return a struct from an arrow function, put it in parentheses."
    if cursor.at(",") and accepts(";"):
        return "Write one statement at a time, each with its own semicolon."
    if cursor.previous_kind == ",":
        return "Remove the comma, or put a value after it."
    if cursor.previous_kind in ("_ELSE", "NAME") and cursor.text[cursor.previous_start : cursor.previous_end] in (
        "if",
        "while",
        "for",
    ):
        return "Put its condition in parentheses."
    if accepts(",") and accepts("TIMES"):
        return f"A comma, an operator or the closing {frame.closer} is probably missing before it."
    if accepts("TIMES") and frame.closer:
        return f"An operator or the closing {frame.closer} is probably missing before it."
    if accepts("NUMBER") and not accepts("IF"):
        return "Put a value here, or remove the operator before it."
    return ""

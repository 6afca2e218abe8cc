"""The ways to read a word in code. CFML reserves almost none, so what follows a word narrows them down."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfkernel.messages import Words
from cfkernel.syntax import vocabulary
from cfkernel.syntax.lookahead import DOTTED_NAME, NAME, NAME_PART, NAME_START, after_blanks, follows_parentheses

# The first token of a statement that stands for all of them, to ask whether one can start here.
ANY_STATEMENT = "IF"


class Reading(NamedTuple):
    """A token that the text up to `end` could be. If one with a `refusal` fits, that is the error."""

    kind: str
    value: str
    end: int
    refusal: Words | None = None
    hint: str | Words = ""


_OPERATOR = re.compile(
    "(?:{})(?![{}])".format(
        "|".join(words.replace(" ", r"\s+") for words in sorted(vocabulary.WORD_OPERATORS, reverse=True)), NAME_PART
    ),
    re.IGNORECASE | re.ASCII,
)
_DECLARATION = re.compile(
    rf"(?:{DOTTED_NAME.pattern}\s++){{0,4}}?function\s++{DOTTED_NAME.pattern}(?=\s*+\()", re.IGNORECASE | re.ASCII
)
_MODIFIED_COMPONENT = re.compile(r"(?:abstract|final)\s++component\b(?!\s++function\b)", re.IGNORECASE)
_MODIFIED_ASSIGNMENT = re.compile(
    rf"(?:(?:final|public|private)[ \t]++){{1,2}}(?={DOTTED_NAME.pattern}\s*+=(?!=))", re.IGNORECASE
)
_INLINE_COMPONENT = re.compile(rf"component(?=\s*+\{{|\s++{NAME.pattern})", re.IGNORECASE)
# By whether a colon would end it.
_ATTRIBUTE_NAME = {
    ends: re.compile(f"{DOTTED_NAME.pattern}(?:[{joiners}][{NAME_PART}]++)*+")
    for ends, joiners in ((True, "-"), (False, "-:"))
}
_AFTER_LAST_STATEMENT = re.compile(r"\}|</|case\b|default\b|\Z", re.IGNORECASE)
_LOOP = re.compile(r"(?:for|while)\s*\(|do\b", re.IGNORECASE)
_VALUE_START = re.compile(rf"""[{NAME_PART}"'#{{]""")
_STATEMENT_START = re.compile(f"[{NAME_START}{{`]")
_CLASS_START = re.compile(rf"""[{NAME_START}"']""")
_END_TAG = re.compile("</")
_BEFORE_PARENTHESIS = {"if": "IF", "while": "WHILE", "for": "FOR", "switch": "SWITCH", "function": "FUNCTION"}


def needs_semicolon(word: str) -> tuple[Words, Words]:
    """Lucee reads `{ break }` as a variable and runs on. Neither doing that nor breaking would teach the truth."""
    return Words("syntax.jump.semicolon", word=word), Words("hint.syntax.jump.semicolon", word=word)


class Word:
    def __init__(self, text: str, match: re.Match[str]) -> None:
        self.text = text
        self.start, self.end = match.span()
        self.spelling = match[0]
        self.lower = self.spelling.lower()
        self.after = after_blanks(text, self.end)
        self.next = text[self.after : self.after + 1]
        self.ends_line = "\n" in text[self.end : self.after]

    def operator(self) -> Iterator[Reading]:
        if match := _OPERATOR.match(self.text, self.start):
            yield Reading(*vocabulary.WORD_OPERATORS[" ".join(match[0].lower().split())], match.end())

    def attribute(self, *, colon_separates: bool) -> Iterator[Reading]:
        """As an attribute of a script tag, or a part of a parameter or of a catch."""
        separators = "=:" if colon_separates else "="
        match = _ATTRIBUTE_NAME[colon_separates].match(self.text, self.start)
        assert match is not None
        after = after_blanks(self.text, match.end())
        following = self.text[after : after + 2]
        if following and following[0] in separators and following not in ("==", "=>"):
            yield Reading("ATTRIBUTE", match[0], after + 1)
        elif not following.startswith(("(", "[")):
            yield Reading("FLAG", match[0], match.end())

    def keyword_or_name(self) -> Iterator[Reading]:
        if self.text.startswith("=>", self.after):
            yield Reading("ARROW_START", "", self.start)
        elif self.next != "=":
            yield from self._keyword()
            yield from self._continuation()
            if declaration := _DECLARATION.match(self.text, self.start):
                yield Reading("DECLARATION", declaration[0], declaration.end())
            if self.next == ":" and _LOOP.match(self.text, after_blanks(self.text, self.after + 1)):
                yield Reading("LABEL", self.spelling, self.after + 1)
            yield from self._modified()
            yield from self._tag()
        yield self._as("NAME")

    def _as(self, kind: str, refusal: Words | None = None, hint: str | Words = "") -> Reading:
        return Reading(kind, self.spelling, self.end, refusal, hint)

    def _before(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.text, self.after))

    def _has_operand(self, pattern: re.Pattern[str]) -> bool:
        """Whether `pattern` follows on this line, and is not an operator as in `log contains "x"`."""
        return not self.ends_line and self._before(pattern) and not self._before(_OPERATOR)

    def _before_assignment(self) -> bool:
        name = DOTTED_NAME.match(self.text, self.after)
        return name is not None and self.text.startswith("=", after_blanks(self.text, name.end()))

    def _keyword(self) -> Iterator[Reading]:
        match self.lower:
            case word if word in _BEFORE_PARENTHESIS and self.next == "(":
                yield self._as(_BEFORE_PARENTHESIS[word])
            case "do" | "try" if self._before(_STATEMENT_START):
                yield self._as(self.lower.upper())
            case "return":
                yield from map(self._as, ("RETURN", "_RETURN"))
            case "break" | "continue" if self.next not in (".", "[", "("):
                is_whole = self.next == ";" or (self._before(_VALUE_START) and not self.ends_line)
                yield self._as("JUMP") if is_whole else self._unended_jump()
            case "rethrow" if self.next not in (".", "[", "("):
                yield self._as("UNENDED") if self.text.startswith(("}", "<"), self.end) else self._as("JUMP")
            case "var" if self._before(NAME):
                yield self._as("VAR")
            case "new" if inline := _INLINE_COMPONENT.match(self.text, self.after):
                yield Reading("NEW_COMPONENT", "component", inline.end())
            case "new" if self._has_operand(_CLASS_START):
                yield self._as("NEW")
            case "not" if self.next != ":":
                yield Reading("NOT", "not", self.end)

    def _unended_jump(self) -> Reading:
        """Lucee compiles it only where nothing follows that it could take for a label."""
        if self._before(_AFTER_LAST_STATEMENT):
            return self._as("UNENDED")
        return self._as(ANY_STATEMENT, *needs_semicolon(self.lower))

    def _continuation(self) -> Iterator[Reading]:
        """Words that go on with an earlier statement, and the error for each when there is none."""
        hint = Words("hint.syntax.stray")
        match self.lower:
            case "else":
                yield self._as("_ELSE")
                if self._before(_STATEMENT_START):
                    yield self._as(ANY_STATEMENT, Words("syntax.stray.if", word=self.lower), hint)
            case "elseif" if self.next == "(":
                yield Reading("_ELSE", "else", self.start + len("else"))
                yield self._as(ANY_STATEMENT, Words("syntax.stray.if", word=self.lower), hint)
            case "catch" if self.next == "(":
                yield self._as("CATCH")
                yield self._as(ANY_STATEMENT, Words("syntax.stray.try", word=self.lower), hint)
            case "finally" if self._before(_STATEMENT_START):
                yield self._as("_FINALLY")
                yield self._as(ANY_STATEMENT, Words("syntax.stray.try", word=self.lower), hint)
            case "case":
                yield self._as("CASE")
                if self._has_operand(_VALUE_START):
                    yield self._as(ANY_STATEMENT, Words("syntax.case.stray"), Words("hint.syntax.case.stray"))
            case "default" if self.next == ":":
                yield self._as("DEFAULT")

    def _modified(self) -> Iterator[Reading]:
        """Words such as `final`, before a component or an assignment."""
        if component := _MODIFIED_COMPONENT.match(self.text, self.start):
            yield Reading("TAG", f"{self.lower} component", component.end())
        elif modifiers := _MODIFIED_ASSIGNMENT.match(self.text, self.start):
            yield Reading("MODIFIERS", modifiers[0].lower(), modifiers.end())

    def _tag(self) -> Iterator[Reading]:
        name = self.lower
        stands_alone = name in vocabulary.STANDS_ALONE
        if (name in vocabulary.SHORT_TAGS and self._has_value()) or (stands_alone and self.next in (";", "")):
            yield Reading("SHORT_TAG", name, self.end)
        elif stands_alone and (self.next == "}" or self.ends_line or self._before(_END_TAG)):
            yield self._as("UNENDED")
        elif name in vocabulary.SCRIPT_TAGS and name not in vocabulary.SHORT_TAGS:
            if self.next == "{" or self._before_assignment() or (self._before(NAME) and not self._before(_OPERATOR)):
                yield Reading("TAG", name, self.end)
        elif name.startswith("cf") and (name[2:] in vocabulary.SCRIPT_TAGS or name.startswith("cf_")):
            is_empty = name[2:] in vocabulary.HAS_NO_END_TAG or name == "cfdump"
            if self.next == "(":
                yield Reading("EMPTY_TAG_CALL" if is_empty else "TAG_CALL", name[2:], self.end)
            elif self.next == ";" and is_empty:
                yield Reading("TAG", name[2:], self.end)

    def _has_value(self) -> bool:
        if self.next == "(":
            # `throw ("a") & "b"` throws all of it, while `throw("a")` is a call.
            return follows_parentheses(self.text, self.after, "&")
        return self._before(_VALUE_START) and not (self.ends_line and self.lower in ("abort", "exit"))

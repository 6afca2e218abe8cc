"""Feeds a text to the parser, switching between text, tag, string and code. Text and tags are scanned here."""

import re
from dataclasses import dataclass

from cfkernel.messages import Words, say
from cfkernel.syntax import diagnosis, pasting, vocabulary
from cfkernel.syntax.automaton import END
from cfkernel.syntax.code_scanner import end_last_statement, open_hash, scan_code, scan_string
from cfkernel.syntax.cursor import Cursor, Frame
from cfkernel.syntax.lookahead import NAME_PART, NAME_START, after_blanks, after_tag_comment
from cfkernel.syntax.settings import truth_of
from cfkernel.syntax.text_guard import TextGuard, refuse_spoiled_tag

_TEXT_STOP = re.compile(r"<!---|</?cf\w|```|##?", re.IGNORECASE | re.ASCII)
_TAG_NAME = re.compile(r"</?cf(\w++)", re.IGNORECASE | re.ASCII)
_SCRIPT_WITH_LANGUAGE = re.compile(r"""<cfscript\s++language\s*+=\s*+["']?\w++["']?""", re.IGNORECASE)
_TAG_END = re.compile(r"(/\s*+)?>", re.ASCII)
_ATTRIBUTE_NAME = re.compile(f"[{NAME_START}][{NAME_PART}:-]*+")
_UNQUOTED_VALUE = re.compile(r"""(?:[^\s>/"'#“”‘’]|/(?!>))*+""")  # noqa: RUF001
_WHILE_ATTRIBUTE = re.compile(r"\s++(?:condition|label)\s*+=(?!=)", re.IGNORECASE)
_LITERAL = re.compile(r"""["']?#?(\s*+[-+]?[\w.]*+)""")
_MAY_OUTPUT = ("function", "component")
_CONDITION = {quote: re.compile(f"{quote}((?:[^{quote}#]++|{quote}{quote}|#[^#]*+#)*+){quote}") for quote in "\"'"}


@dataclass(frozen=True, slots=True)
class _Region:
    """The body of a tag that changes how text is read."""

    tag: str
    evaluates: bool
    forced: bool


class Scanner:
    """With a `guard`, text that was plainly meant to run is refused instead of being printed."""

    def __init__(self, cursor: Cursor, guard: TextGuard | None = None) -> None:
        self.cursor = cursor
        self.guard = guard
        self.regions = [_Region("", evaluates=False, forced=False)]
        # Whether the latest tag has output="true", which makes a function or a component evaluate its hashes.
        self.outputs = False

    def run(self, followed_by: str = END) -> None:
        cursor = self.cursor
        while True:
            frame = cursor.frames[-1]
            if frame.mode in ("code", "tag"):
                cursor.offset = after_blanks(cursor.text, cursor.offset)
            if cursor.at_end():
                break
            if frame.mode == "text":
                self._scan_text()
            elif frame.mode == "string":
                scan_string(cursor)
            elif frame.closer == ">" and (end := cursor.match(_TAG_END)):
                self._finish_tag(end)
            elif frame.mode == "tag":
                self._scan_attribute()
            else:
                scan_code(cursor)
        end_last_statement(cursor)
        if len(cursor.frames) > 1 or not cursor.automaton.accepts(followed_by):
            raise diagnosis.unexpected(cursor)

    def _scan_text(self) -> None:
        cursor, region = self.cursor, self.regions[-1]
        end = self._end_of_text()
        if end > cursor.offset:
            text = cursor.text[cursor.offset : end]
            refuse_spoiled_tag(cursor, end)
            if self.guard and not region.evaluates:
                self.guard.check(cursor, end)
            self._mark_forced()
            cursor.emit("TEXT", text.replace("##", "#") if region.evaluates else text, end)
        elif cursor.at("#"):
            self._mark_forced()
            open_hash(cursor)
        elif cursor.at("```"):
            cursor.emit("_ISLAND_END", "```", end + 3)
            cursor.frames.pop()
        elif tag := cursor.match(_TAG_NAME):
            self._scan_tag(tag)
        elif (comment_end := after_tag_comment(cursor.text, end)) is not None:
            cursor.offset = comment_end
        else:
            raise diagnosis.unexpected(cursor)

    def _end_of_text(self) -> int:
        cursor = self.cursor
        for stop in _TEXT_STOP.finditer(cursor.text, cursor.offset):
            if (
                stop[0][0] == "<"
                or stop[0] == cursor.frames[-1].closer
                or (stop[0] == "#" and self.regions[-1].evaluates)
            ):
                return stop.start()
        return len(cursor.text)

    def _mark_forced(self) -> None:
        if self.regions[-1].forced:
            self.cursor.emit("FORCED")

    def _scan_tag(self, tag: re.Match[str]) -> None:
        cursor, name = self.cursor, tag[1].lower()
        if cursor.at("</"):
            cursor.emit("END_TAG", name, self._bare_tag_end(tag).end())
            if self.regions[-1].tag == name:
                self.regions.pop()
        elif name == "script":
            end = self._bare_tag_end(cursor.match(_SCRIPT_WITH_LANGUAGE) or tag)
            cursor.emit("_SCRIPT_START", name, end.end())
            if end[1]:
                cursor.emit("_SCRIPT_END")
            else:
                cursor.open("code", "<cfscript>", "</cfscript>", in_tag=False)
        elif name in vocabulary.TAKES_EXPRESSION and not (
            name == "while" and _WHILE_ATTRIBUTE.match(cursor.text, tag.end())
        ):
            cursor.emit("EXPRESSION_TAG", name, tag.end())
            cursor.open("code", f"<cf{name}", ">")
        else:
            cursor.emit("START_TAG", name, tag.end())
            cursor.open("tag", f"<cf{name}", ">")
            self.outputs = False

    def _bare_tag_end(self, tag: re.Match[str]) -> re.Match[str]:
        cursor = self.cursor
        after = after_blanks(cursor.text, tag.end())
        if end := _TAG_END.match(cursor.text, after):
            return end
        hint = say("hint.syntax.tag.bare", tag=tag[0])
        lacking = cursor.error(Words("syntax.tag.lacks-end", tag=tag[0]), hint, incomplete=after == len(cursor.text))
        cursor.offset = tag.end()
        raise pasting.entity(cursor) or pasting.odd_character(cursor) or lacking

    def _finish_tag(self, end: re.Match[str]) -> None:
        cursor = self.cursor
        if not cursor.automaton.accepts("TAG_END"):
            raise diagnosis.unexpected(cursor)
        cursor.emit("TAG_END", "/>" if end[1] else ">", end.end())
        name = cursor.frames.pop().opener.removeprefix("<cf")
        outer = self.regions[-1]
        if end[1]:
            return
        if name in _MAY_OUTPUT:
            self.regions.append(_Region(name, outer.evaluates or self.outputs, forced=False))
        elif name in vocabulary.EVALUATES_HASHES:
            self.regions.append(_Region(name, evaluates=True, forced=outer.forced or name == "output"))

    def _scan_attribute(self) -> None:
        cursor = self.cursor
        name = cursor.match(_ATTRIBUTE_NAME)
        if name is None:
            raise diagnosis.unexpected(cursor)
        after = after_blanks(cursor.text, name.end())
        if not cursor.text.startswith("=", after):
            cursor.emit("FLAG", name[0], name.end())
            return
        cursor.emit("ATTRIBUTE", name[0], after + 1)
        cursor.offset = after_blanks(cursor.text, cursor.offset)
        which = (cursor.frames[-1].opener.removeprefix("<cf"), name[0].lower())
        if which[0] in _MAY_OUTPUT and which[1] == "output":
            literal = cursor.match(_LITERAL)
            self.outputs = bool(literal and truth_of(literal[1]))
        self._scan_value(is_condition=which == ("loop", "condition"))

    def _scan_value(self, *, is_condition: bool) -> None:
        cursor = self.cursor
        first = cursor.character()
        if first == "#":
            open_hash(cursor, in_tag=False)
        elif first not in _CONDITION:
            if escaped := pasting.entity(cursor):
                raise escaped
            value = cursor.match(_UNQUOTED_VALUE)
            assert value is not None
            if cursor.text.startswith(("#", '"', "'"), value.end()):
                hint = say("hint.syntax.unquoted")
                raise cursor.error(Words("syntax.unquoted", sign=cursor.text[value.end()]), hint)
            if is_condition and value[0]:
                self._scan_condition(value[0], value.start(), value.end())
            else:
                cursor.emit("TEXT", value[0], value.end())
        elif is_condition and (quoted := cursor.match(_CONDITION[first])):
            text = re.sub(f"(#[^#]*+#)|{first}({first})", r"\1\2", quoted[1])
            self._scan_condition(text, quoted.start(1), quoted.end())
        else:
            cursor.emit("QUOTE", first, cursor.offset + 1)
            cursor.open("string", first, first)

    def _scan_condition(self, text: str, start: int, end: int) -> None:
        """The value of `<cfloop condition>` is code, whatever its quotes say."""
        cursor = self.cursor
        inner = Cursor(cursor.locator, cursor.automaton, text, [Frame("code")], base=cursor.base + start)
        cursor.emit("_CONDITION_START")
        inner.tokens = cursor.tokens
        Scanner(inner).run(followed_by="_CONDITION_END")
        cursor.tokens = inner.tokens
        cursor.emit("_CONDITION_END", "", end)

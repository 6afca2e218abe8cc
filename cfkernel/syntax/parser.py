"""From text to a syntax tree."""

import re
from typing import Literal

from cfkernel.messages import Words
from cfkernel.syntax import listings, pasting
from cfkernel.syntax.automaton import Automaton, Start
from cfkernel.syntax.characters import INVISIBLE
from cfkernel.syntax.checks import check
from cfkernel.syntax.cursor import Cursor, Frame, Locator
from cfkernel.syntax.extents import Extents, Measuring
from cfkernel.syntax.limits import MAX_CHARACTERS, too_large
from cfkernel.syntax.lookahead import after_blanks
from cfkernel.syntax.nodes import Block, Evaluate, Expression, Program
from cfkernel.syntax.scanner import Scanner
from cfkernel.syntax.source import CellBody, ParseError, Position, Source, lines_above
from cfkernel.syntax.statements import Lowering
from cfkernel.syntax.text_guard import TextGuard, refuse_pasted_page

Style = Literal["tags", "script"]

_TAG_START = re.compile(rf"\s*+(?:\ufeff<|<(?!!---))(?:[A-Za-z!/?]|[ {INVISIBLE}]++[cC][fF])")
_SCRIPT_COMMENT = re.compile(r"(?:^|--->)\s*+/[/*]")


def clean(text: str) -> str:
    """Drops a byte order mark, and makes every line end `\\n`."""
    cleaned = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return CellBody(cleaned, clean(text.heading)) if isinstance(text, CellBody) else cleaned


def starts_with_tag(text: str) -> bool:
    return bool(_TAG_START.match(text, after_blanks(text, 0)))


def parse(source: Source, style: Style | None = None, extents: Extents | None = None) -> Program:
    """Without a style it is a cell: tags if it starts with one, after blanks and comments, and otherwise script.

    It fills `extents`, which makes it slower.
    """
    text = source.text
    is_cell = style is None
    first = after_blanks(text, 0)
    tags = starts_with_tag(text) if is_cell else style == "tags"
    cursor = _cursor(source, "template" if tags else "script")
    if extents is not None:
        cursor.automaton.keep_extents()
    pasting.refuse_fence(cursor, first, of_any_language=is_cell)
    if tags:
        refuse_pasted_page(cursor)
    if is_cell and tags and _SCRIPT_COMMENT.search(text, 0, first):
        # Among tags a script comment would be printed.
        cursor.offset = first
    try:
        Scanner(cursor, TextGuard(text) if is_cell else None).run()
    except ParseError as error:
        raise listings.explain(error, cursor.locator) from None
    lowering = Lowering(cursor.locator) if extents is None else Measuring(cursor.locator, extents)
    body: Block = lowering.lower(cursor.automaton.finish())
    open_ended = cursor.previous_kind == "_LAST" and isinstance(body[-1], Evaluate) if body else False
    program = Program(cursor.position(0), body, open_ended, tuple(lowering.notices))
    check(program)
    return program


def parse_expression(source: Source) -> Expression:
    cursor = _cursor(source, "expression")
    Scanner(cursor).run()
    expression: Expression = Lowering(cursor.locator).lower(cursor.automaton.finish())
    check(expression)
    return expression


def _cursor(source: Source, start: Start) -> Cursor:
    if len(source.text) > MAX_CHARACTERS:
        raise too_large(
            Position(source, 1 + lines_above(source.text), 1), MAX_CHARACTERS, Words("syntax.unit.characters")
        )
    whole = Frame("text", in_tag=True) if start == "template" else Frame("code")
    return Cursor(Locator(source), Automaton(start), source.text, [whole])

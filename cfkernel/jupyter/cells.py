"""Tells a cell's magic line from its CFML, without any of IPython's rewriting."""

import re
from typing import NamedTuple

from cfkernel.syntax import ParseError, Source, clean, parse

_MAGIC_LINE = re.compile(r"[\s\ufeff]*(%%?\w*)(.*)(?:\n|\Z)")


class MagicCall(NamedTuple):
    """`name` has its percent signs, `line` is the rest of that line, and `body` is the rest of the cell."""

    name: str
    line: str
    body: str


def leading_magic(cell: str) -> MagicCall | None:
    found = _MAGIC_LINE.match(cell)
    return MagicCall(found[1], found[2].strip(), cell[found.end() :]) if found else None


def completeness(cell: str) -> str:
    """Whether a console should run the text now: `complete`, `incomplete` or `invalid`."""
    while magic := leading_magic(cell):
        if magic.name.startswith("%%"):
            return "complete" if cell.rstrip(" \t").endswith("\n") and magic.body else "incomplete"
        cell = magic.body
    try:
        parse(Source("cell", clean(cell)))
    except ParseError as error:
        return "incomplete" if error.incomplete else "invalid"
    return "complete"

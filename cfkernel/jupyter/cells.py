"""Tells whether a console's text is a whole cell."""

from cfkernel.session.magic_lines import leading_magic
from cfkernel.syntax import ParseError, Source, clean, parse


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

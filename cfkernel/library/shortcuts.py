"""The busiest built-ins, written out for the compiler. tests/compiler holds each to its original.

`{0}` is the first argument, and the other names are those of generated code. Where a test fails, as for any error or
limit, the built-in itself is called.
"""

from typing import NamedTuple


class Shortcut(NamedTuple):
    """While `test` holds, a call with `arity` arguments is the statement `action`, if any, and then `result`."""

    arity: int
    test: str
    result: str
    action: str = ""


IS_TEXT = "type({0}) is str"
# An untracked thread takes no steps.
IS_ARRAY = "not M.tracking and type({0}) is Array"
IS_KEYED = "not M.tracking and type({0}) is Struct and type({1}) is str"
HAS_ROOM = IS_ARRAY + " and len({0}.items) < ARRAY_LIMIT and (type({1}) in SIMPLE or entrust({0}, {1}))"
ARRAY_LENGTH = Shortcut(1, IS_ARRAY, "len({0}.items) + 0.0")
TEXT_LENGTH = Shortcut(1, IS_TEXT + " and {0}.isascii()", "len({0}) + 0.0")

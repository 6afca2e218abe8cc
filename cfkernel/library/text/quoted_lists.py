"""Lists whose items may stand between quotes, as in a line of CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.library.checks import aliases, check_size, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.values.containers import Array
from cfkernel.values.errors import CfmlError
from cfkernel.values.text import SPACES


def _invalid(at: int, reason: str) -> CfmlError:
    return CfmlError(f"Invalid Syntax at [{at + 1}]: {reason}", "java.io.IOException")


def _items(text: str, delimiter: str, quote: str, quoted_only: bool, keep_empty: bool) -> Iterator[str]:
    """Blanks round an item are dropped, and one inside a bare item is an error."""
    mark, stop, blanks = re.escape(quote), re.escape(delimiter), f"[{SPACES}]*+"
    quoted = f"{mark}(?P<quoted>(?:[^{mark}]|{mark}{mark})*+)(?:{mark}|(?<={mark}{mark})\\Z)"
    bare = f"(?P<bare>[^{stop}][^{stop}{SPACES}]*+)"
    pattern = re.compile(f"{blanks}(?:{quoted}|{bare})?{blanks}(?P<end>{stop}|\\Z)?")
    for count, found in enumerate(pattern.finditer(text)):
        check_size(count)
        if found["bare"] and quoted_only:
            if found["bare"][0] == quote:
                raise _invalid(len(text), f"missing ending quote [{quote}]")
            raise _invalid(found.start("bare"), "all values must be between quotes")
        if found["end"] is None:
            raise _invalid(found.end(), "unexpected end")
        if found["quoted"] is not None:
            yield found["quoted"].replace(quote * 2, quote)
        elif found["bare"] or keep_empty:
            yield found["bare"] or ""
        if not found["end"]:
            return


@builtin(
    "listQualifiedToArray",
    "string.listQualifiedToArray",
    aliases=aliases(delimiter="delimiters", qualifier="qualifiers"),
)
def list_qualified_to_array(
    list_: str,
    delimiter: str = ",",
    qualifier: str = '"',
    qualifier_required: bool = False,
    include_empty_fields: bool = False,
) -> Array:
    """Gives the items of a list as an array, without their quotes; a quoted item may hold the delimiter."""
    for position, name, given in ((2, "delimeter", delimiter), (3, "qualifier", qualifier)):
        if len(given) > 1:
            reason = f"qualifier can only be a single character, now is [{given}]"
            raise invalid_argument("ListQualifiedToArray", position, name, reason)
    return Array(list(_items(list_, delimiter or ",", qualifier or '"', qualifier_required, include_empty_fields)))

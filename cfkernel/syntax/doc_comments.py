"""The `/** ... */` before a component or function, which only `getMetadata` reads."""

import re

from cfkernel.syntax.cursor import Locator
from cfkernel.syntax.source import Position

_MARGIN = re.compile(r"^[ \t]*+\*?[ \t]*+", re.MULTILINE)
_ANNOTATION = re.compile(r"^@(\S++)", re.MULTILINE)


def annotations_before(at: Position) -> dict[str, str | bool]:
    """Its opening text is `hint`, and each line `@name value` is one more. A name alone is true."""
    before = at.source.text[: Locator(at.source).offset(at)].rstrip()
    start = before.rfind("/*", 0, -2)
    if not before.endswith("*/") or not before.startswith("/**", start):
        return {}
    hint, *rest = map(str.strip, _ANNOTATION.split(_MARGIN.sub("", before[start + 3 : -2])))
    found: dict[str, str | bool] = {"hint": hint} if hint else {}
    return found | {name: value.strip("\"'") or True for name, value in zip(rest[::2], rest[1::2], strict=True)}

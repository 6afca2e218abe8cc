"""Names what stands round code in a listing: line numbers, prompts, quotation marks and fences.

Each could be part of right code, so these are looked for only once the code has failed to parse.
"""

import re
from itertools import islice

from cfkernel.messages import Words, say
from cfkernel.syntax import pasting
from cfkernel.syntax.cursor import Locator
from cfkernel.syntax.source import ParseError

_LINE = re.compile(r"\S.*")
_NUMBERED = re.compile(r"([0-9]{1,5})(?![0-9,;]|\.[0-9]|[ ]*+[-+*^&=])")
_ONE_NUMBERED_LINE = re.compile(r"0*+1[.:|)]?\s++[A-Za-z<]")
_FENCE_LINE = re.compile(rf"^[ \t]*+({pasting.CFML_FENCE})", re.IGNORECASE | re.MULTILINE)
_LAST_FENCE = re.compile(r"(?:```++|~~~++)\s*+\Z")
_MARGIN = re.compile(r"\s*+(>>>|>(?=\s)|In \[[0-9 ]*+\]:|[-+](?=\s)|Copy code$)")
_COMMAND = re.compile(r"\s*+(?:[$!][ ]?)?(pip3?|uv|conda|cfkernel|jupyter|python3?)[ ]++[-a-z]")


def explain(error: ParseError, locator: Locator) -> ParseError:
    """The error that names the cause, which may be `error` itself."""
    return _line_numbers(locator) or _fence(error, locator) or _margin(error, locator) or error


def _line_numbers(locator: Locator) -> ParseError | None:
    """They start each line, or stand on lines of their own, above the code or between its lines."""
    lines = list(islice(_LINE.finditer(locator.source.text), 3))
    numbers = [int(found[1]) if (found := _NUMBERED.match(line[0])) else None for line in lines]
    if not numbers or numbers[0] is None:
        return None
    if numbers[0] + 1 in numbers or _ONE_NUMBERED_LINE.match(lines[0][0]):
        at = locator.position(lines[0].start())
        return ParseError(Words("syntax.paste.numbers"), at, say("hint.paste.numbers"))
    return None


def _fence(error: ParseError, locator: Locator) -> ParseError | None:
    """One that opens after words of introduction, or one that closes though its opening was not copied."""
    text, at = locator.source.text, error.position
    before = text[: locator.offset(at)]
    if _LAST_FENCE.match(text, len(before)) and at.column == 1:
        return ParseError(Words("syntax.paste.fence-end"), at, say("hint.paste.fence"))
    if (fence := _FENCE_LINE.search(text, len(before))) and not re.search("[;<{]", before):
        return pasting.fenced(locator.position(fence.start(1)))
    return None


def _margin(error: ParseError, locator: Locator) -> ParseError | None:
    """Only above the first statement, since further down such a sign may go on with the line before."""
    text = locator.source.text
    start = locator.offset(error.position) - error.position.column + 1
    if command := _COMMAND.match(text, start):
        message = Words("syntax.paste.command", command=command[1])
        return ParseError(message, locator.position(command.start(1)), say("hint.paste.command"))
    margin = _MARGIN.match(locator.source.line(error.position.line))
    if margin is None or re.search("[;<({=]", text[:start]) or (margin[1] in "+-" and "=" not in margin.string):
        return None
    message = Words("syntax.paste.margin", mark=margin[1])
    return ParseError(message, locator.position(start + margin.start(1)), say("hint.paste.margin"))

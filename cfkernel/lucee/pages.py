"""From a cell or a script to a page that Lucee can run, with each line where it was."""

from cfkernel.compiler.programs import shown_expression
from cfkernel.syntax import ParseError, Source, Style, parse
from cfkernel.syntax.lookahead import after_blanks
from cfkernel.syntax.parser import starts_with_tag

# request.cfs reads it.
_KEEP_VALUE = "request.cfkernel_value = "


def as_page(text: str, style: Style | None) -> str:
    """`text` is clean. Without a style it is a cell."""
    if style == "tags":
        return text
    if style is None and starts_with_tag(text):
        # Among tags, a script comment would be printed.
        first = after_blanks(text, 0)
        return "\n" * text.count("\n", 0, first) + text[first:]
    return f"<cfscript>{_with_value_kept(text)}\n</cfscript>"


def _with_value_kept(script: str) -> str:
    try:
        program = parse(Source("page", script), "script")
    except ParseError:
        return script
    if shown_expression(program) is None:
        return script
    at = program.body[-1].at
    start = sum(len(line) + 1 for line in script.split("\n")[: at.line - 1]) + at.column - 1
    # A position is inside the parentheses that the expression starts with.
    while (before := script[:start].rstrip()).endswith("("):
        start = len(before) - 1
    return f"{script[:start]}{_KEEP_VALUE}{script[start:]}\n;"

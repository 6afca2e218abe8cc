"""Whole pages, and the expressions that `evaluate` is given."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from cfkernel.compiler.calls import builtin_called
from cfkernel.compiler.casts import site_of
from cfkernel.compiler.functions import hoist
from cfkernel.compiler.jumps import block
from cfkernel.compiler.namespace import NAMESPACE
from cfkernel.compiler.operators import precise_expression
from cfkernel.compiler.query_loops import has_query_loop
from cfkernel.compiler.quirks import announce_notices
from cfkernel.compiler.writer import Unit, Writer
from cfkernel.library.registry import builtin
from cfkernel.machine.calls import CallLog
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.spawning import Body
from cfkernel.syntax import nodes, parse_expression
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.source import ParseError, Position, Source
from cfkernel.values.casts import to_boolean, to_string
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.templates import Setting

# A page's generated code has this global: its syntax tree, from which the findings tell what an access is for.
PROGRAM = "__program__"
# Only to `evaluate` are these two words booleans. A quoted string is matched so as to be passed over.
_YES_OR_NO = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.$])(yes|no)(?![\w$]|\s*(?:[(.\[]|=[^=]))""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    """`body` returns the value of an open last expression. `spellings` has each name as it was first typed."""

    source: Source
    body: Body
    spellings: dict[str, str]
    # Code that runs once when `body` has ended: with several requests, when all of them have.
    afterwards: Body | None = None
    # Whether `body` is more than `source` has.
    staged: bool = False
    # Gives each run its count of the calls that an exercise watches.
    new_call_log: Callable[[], CallLog[Thread]] | None = None


def shown_expression(program: nodes.Program) -> nodes.Expression | None:
    last = program.body[-1] if program.open_ended and program.body else None
    if not isinstance(last, nodes.Evaluate) or isinstance(last.expression, nodes.Assign | nodes.Increment):
        return None
    called = builtin_called(last.expression)
    return None if called is not None and called.prints else last.expression


def imports_in(program: nodes.Program) -> tuple[str, ...]:
    """They hold for the whole text, wherever they stand."""
    if "import" not in program.at.source.text.lower():
        return ()
    tags = (node for node in nodes.walk(program) if is_tag(node, "import"))
    paths = (each.value for tag in tags for each in tag.attributes if str(each.name).lower() == "path")
    return tuple(str(path.value).strip() for path in paths if isinstance(path, nodes.Constant))


def compile_page(program: nodes.Program) -> Page:
    return compile_template(program, "page")


def compile_template(program: nodes.Program, setting: Setting) -> Page:
    is_page = setting == "page"
    # The query that an included file reads may be looped over by the file that includes it.
    unit = Unit(NAMESPACE | {PROGRAM: program}, sees_columns=not is_page or has_query_loop(program))
    unit.imports = imports_in(program)
    writer = Writer(unit, program.at, "unknown" if setting == "inner" else "page", outermost=is_page)
    shown = shown_expression(program) if is_page else None
    try:
        announce_notices(writer, program.notices)
        hoist(writer, program.body)
        block(writer, program.body if shown is None else program.body[:-1])
        if shown is not None:
            value = writer.expression(shown)
            writer.line(f"return (yield from snapshot(T, {site_of(writer, value)}, {value.code}))")
    except RecursionError:
        raise ParseError(Words("syntax.nested.code"), writer.at, say("hint.nested.code")) from None
    name = writer.finish()
    return Page(program.at.source, unit.load()[name], unit.spellings)


def _as_boolean(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else to_string(to_boolean(found[1]))


@lru_cache(maxsize=256)
def _compile_text(text: str, at: Position, precise: bool) -> Body:
    unit = Unit(NAMESPACE, sees_columns=True)
    try:
        tree = parse_expression(Source("evaluate", _YES_OR_NO.sub(_as_boolean, text)))
        writer = Writer(unit, at, "unknown", outermost=False)
        writer.line(f"return {(precise_expression(writer, tree) if precise else writer.expression(tree)).code}")
    except ParseError as error:
        raise CfmlError(Words("syntax.evaluate", text=text, fault=error.words), hint=error.hint) from None
    name = writer.finish()
    # Errors belong to the line that called evaluate.
    unit.lines = [(line, at) for line, _ in unit.lines]
    body: Body = unit.load()[name]
    return body


def _evaluate_each(thread: Thread, frame: Frame, expressions: Value, precise: bool = False) -> Steps:
    assert thread.site is not None
    at, result = thread.site.at, None
    pending = list(expressions.reachable())
    while pending:
        result = pending.pop(0)
        if isinstance(result, str) and result:
            result = yield from _compile_text(result, at, precise)(thread, frame)
    return result


@builtin("evaluate", runs_code=True, reads=Reads.TEXT, variadic=True)
def evaluate(thread: Thread, frame: Frame, expressions: Value) -> Steps:
    """Runs strings as CFML expressions, and gives the last value. A struct with a computed key is usually clearer."""
    return (yield from _evaluate_each(thread, frame, expressions))


@builtin("precisionEvaluate", runs_code=True, reads=Reads.TEXT, variadic=True)
def precision_evaluate(thread: Thread, frame: Frame, expressions: Value) -> Steps:
    """As `evaluate`, but arithmetic in the strings is decimal, and the result prints to sixteen places."""
    return (yield from _evaluate_each(thread, frame, expressions, precise=True))


@builtin(
    "iif",
    runs_code=True,
    reads=Reads.TYPE,
    aliases={"string_expression1": "expression1", "string_expression2": "expression2"},
)
def iif(thread: Thread, frame: Frame, condition: bool, expression1: Value, expression2: Value) -> Steps:
    """Evaluates one of two strings, by a condition. `a ? b : c` does the same without the strings."""
    return (yield from _evaluate_each(thread, frame, Array([expression1 if condition else expression2])))


@builtin("de", reads=Reads.TEXT)
def delay_evaluation(string: Value) -> str:
    """Quotes a string, so that `evaluate` or `iif` gives it back as it is."""
    return '"' + to_string(string).replace('"', '""') + '"'

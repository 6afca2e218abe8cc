"""Blocks, and the jumps out of them: `break`, `continue`, `return`, and the clean-up that they must pass through."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from cfkernel.compiler.quirks import warn
from cfkernel.compiler.writer import Barrier, Jump, Writer, compile_statement
from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.source import ParseError

# Python allows 20 nested loops and trys in a function. One statement can add several.
MOST_BLOCKS = 12
MOST_INDENT = 40
# The label of the barrier round a `try` that can be retried. No loop can have it.
RETRY = "#retry"
# The label of a loop that `break` and `continue` pass through, as they do a `cfoutput`.
UNBREAKABLE = "#"


def jump(writer: Writer, to: Jump) -> None:
    """A `return` carries its value in `R`."""
    if to.kind == "return" and not any(each.kind in ("guard", "outline") for each in writer.barriers):
        writer.line("return R")
        return
    nearest = writer.barriers[-1]
    if nearest is to.target:
        writer.line(to.kind)
        return
    if to not in nearest.exits:
        nearest.exits.append(to)
    code = nearest.exits.index(to) + 1
    if nearest.kind == "outline":
        writer.line(f"return {code}, {'R' if to.kind == 'return' else None}")
    else:
        writer.line(f"{nearest.signal} = {code}")
        writer.line("break")


def _relay(writer: Writer, left: Barrier) -> None:
    for code, onward in enumerate(left.exits, 1):
        with writer.under(f"if {left.signal} == {code}:"):
            jump(writer, onward)


@contextmanager
def barrier(
    writer: Writer,
    kind: Literal["loop", "switch", "guard"],
    label: str | None = None,
    afterwards: Callable[[Barrier], None] | None = None,
) -> Iterator[None]:
    """A `while True`. `afterwards` is written after it, before any jump that left it goes on."""
    entered = Barrier(kind, writer.store("0").code, label)
    writer.barriers.append(entered)
    with writer.under("while True:"):
        yield
    writer.barriers.pop()
    if afterwards is not None:
        afterwards(entered)
    _relay(writer, entered)


@contextmanager
def guarded(writer: Writer, clean_up: Callable[[str], None], *, with_error: bool = False) -> Iterator[None]:
    """Like try/finally, but the pending error is a local, and a run that is abandoned skips the clean-up.

    `clean_up` gets code that says whether the body ran to its end: False after a jump, and None after an error.
    `with_error` gives it the error in place of that None.
    """
    pending = writer.store("None").code

    def afterwards(guard: Barrier) -> None:
        clean_up(f"(not {guard.signal} if {pending} is None else {pending if with_error else None})")
        writer.line(f"if {pending} is not None: raise {pending}")

    with barrier(writer, "guard", afterwards=afterwards):
        with writer.under("try:"):
            yield
        writer.line(f"except Unwind as error: {pending} = held(T, error)")
        writer.line("break")


def block(writer: Writer, body: nodes.Block) -> None:
    if writer.blocks > MOST_BLOCKS or writer.indent > MOST_INDENT:
        _outline(writer, body)
    else:
        for statement in body:
            writer.statement(statement)


def _outline(writer: Writer, body: nodes.Block) -> None:
    inner = Writer(
        writer.unit,
        writer.at,
        writer.mode,
        outermost=writer.outermost,
        nested=writer.nested,
    )
    outline = Barrier("outline", writer.temporary())
    inner.barriers = [*writer.barriers, outline]
    inner.query_tags = writer.query_tags
    inner.catching = writer.catching and "caught"
    block(inner, body)
    inner.line("return 0, None")
    name = inner.finish("T, F, caught")
    returned = writer.temporary()
    writer.line(f"{outline.signal}, {returned} = yield from {name}(T, F, {writer.catching})")
    if Jump("return") in outline.exits:
        writer.line(f"if {outline.signal}: R = {returned}")
    _relay(writer, outline)


@compile_statement.register
def _leave(node: nodes.Break | nodes.Continue, writer: Writer) -> None:
    actual = writer.unit.misdirected.get(node, node)
    kind: Literal["break", "continue"] = "break" if isinstance(actual, nodes.Break) else "continue"
    if actual is not node:
        warn(
            writer,
            say("notice.misdirected", kind=kind, line=actual.at.line),
        )
    for each in reversed(writer.barriers):
        if node.label is None:
            found = (each.kind == "loop" and each.label != UNBREAKABLE) or (
                each.kind == "switch" and kind == "break" and actual is node
            )
        else:
            found = (each.label or "").upper() == node.label.upper()
        if found:
            jump(writer, Jump(kind, each))
            return
    where = Words("syntax.jump.loop") if node.label is None else Words("syntax.jump.labelled", label=node.label)
    message = Words("syntax.jump.outside", word=kind, where=where)
    hint = "" if writer.mode == "page" else Words("hint.loop.leave")
    if node.in_tag or node.label is not None:
        raise ParseError(message, node.at, hint)
    # Lucee compiles it in script, and leaves the function or the page.
    writer.expression(nodes.Refused(node.at, message, hint))


def retry(writer: Writer) -> None:
    """Runs the `try` again. It costs a pass, as a loop would."""
    attempt = next((each for each in reversed(writer.barriers) if each.label == RETRY), None)
    if attempt is None or writer.catching is None:
        raise ParseError(Words("syntax.retry"), writer.at)
    writer.line("T.fuel -= 1")
    writer.line("if T.fuel < M.least_fuel: yield from work(T)")
    jump(writer, Jump("continue", attempt))


@compile_statement.register
def _return(node: nodes.Return, writer: Writer) -> None:
    value = "None" if node.value is None else writer.expression(node.value).code
    if writer.barriers:
        writer.line(f"R = {value}")
        jump(writer, Jump("return"))
    else:
        writer.line(f"return {value}")

"""Text, branches and `try`."""

from __future__ import annotations

from contextlib import nullcontext

from cfkernel.compiler import assignments  # noqa: F401 (it registers its handlers)
from cfkernel.compiler.calls import builtin_called
from cfkernel.compiler.casts import inline_text, spell, text
from cfkernel.compiler.jumps import RETRY, barrier, block, guarded
from cfkernel.compiler.places import place
from cfkernel.compiler.quirks import misdirect_jumps, warn
from cfkernel.compiler.sql_text import doubles_quotes, with_items_doubled
from cfkernel.compiler.writer import Operand, Writer, compile_statement
from cfkernel.library.language.output import ENCODER
from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.expressions import as_spelled
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.source import ParseError


def _encoded(part: nodes.Expression, target: nodes.Expression | None) -> nodes.Expression:
    """`encodeFor` spares literals, and what a function of its kind has just escaped."""
    if target is None or isinstance(part, nodes.Constant) or ((called := builtin_called(part)) and called.escapes):
        return part
    arguments = tuple(nodes.Argument(part.at, None, each) for each in (target, part))
    return nodes.Call(part.at, nodes.Name(part.at, ENCODER), arguments)


@compile_statement.register
def _text(node: nodes.Text, writer: Writer) -> None:
    is_sql = node in writer.unit.sql_texts
    with nullcontext() if node.forced or is_sql else writer.under("if not T.output_only:"):
        # Each part is written as soon as it is known, so text before a failing `#...#` is kept.
        parts = node.value.parts if isinstance(node.value, nodes.Interpolation) else (node.value,)
        for part in parts:
            spelled = with_items_doubled(as_spelled(part)) if is_sql else as_spelled(part)
            value = writer.expression(_encoded(spelled, writer.unit.encoded_for.get(node)))
            if (called := builtin_called(part)) and called.prints_null:
                value = Operand("'null'", "string")
            writer.at = part.at
            if not (isinstance(part, nodes.Constant) and str(part.value).isspace()):
                writer.line(f"T.site = {writer.site()}")
            written = inline_text(writer, value)
            if is_sql and doubles_quotes(part):
                written = f"as_sql({value.code}, {written})"
            writer.line(f"T.write({written})")


@compile_statement.register
def _evaluate(node: nodes.Evaluate, writer: Writer) -> None:
    subject = node.expression
    if node.in_tag or not isinstance(subject, nodes.Name | nodes.Member | nodes.Index):
        writer.discarded = subject
        writer.expression(subject)
        return
    warn(writer, say("notice.emptied", name=spell(subject)))
    place(writer, subject).write(writer, Operand("''", "string"))


@compile_statement.register
def _if(node: nodes.If, writer: Writer) -> None:
    chain = [node]
    while len(rest := chain[-1].otherwise) == 1 and isinstance(rest[0], nodes.If):
        chain.append(rest[0])
    if len(chain) == 1:
        with writer.under(f"if {writer.condition(node.test)}:"):
            block(writer, node.then)
        if node.otherwise:
            with writer.under("else:"):
                block(writer, node.otherwise)
        return
    # A flag keeps a long else-if chain flat.
    looking = writer.store("True").code
    for branch in chain:
        with writer.under(f"if {looking}:"), writer.under(f"if {writer.condition(branch.test)}:"):
            writer.line(f"{looking} = False")
            block(writer, branch.then)
    with writer.under(f"if {looking}:"):
        block(writer, chain[-1].otherwise)


@compile_statement.register
def _switch(node: nodes.Switch, writer: Writer) -> None:
    subject = writer.expression(node.subject)
    chosen = writer.store("None").code
    for index, case in enumerate(node.cases):
        for value in case.values or ():
            with writer.under(f"if {chosen} is None:"):
                candidate = writer.expression(value)
                # `cfswitch` compares text, so "1.0" is not "1".
                test = f"compare({subject.code}, {candidate.code}) == 0"
                if case.delimiters or not node.breakable:
                    subject_text, wanted = text(writer, subject).code, text(writer, candidate).code
                    listed = f"is_listed({subject_text}, {wanted}, {case.delimiters!r})"
                    test = listed if case.delimiters else f"{subject_text}.lower() == {wanted}.lower()"
                writer.line(f"if {test}: {chosen} = {index}")
    default = next((index for index, case in enumerate(node.cases) if case.values is None), len(node.cases))
    writer.line(f"if {chosen} is None: {chosen} = {default}")
    with barrier(writer, "switch") if node.breakable else nullcontext():
        for index, case in enumerate(node.cases):
            with writer.under(f"if {chosen} {'<=' if node.breakable else '=='} {index}:"):
                block(writer, case.body)
        if node.breakable:
            writer.line("break")


def _catch(writer: Writer, node: nodes.Catch, error: str) -> None:
    writer.at = node.at
    name = "cfcatch" if node.variable is None else spell(node.variable).rpartition(".")[2]
    key = writer.unit.key(name)
    hidden = writer.store(f"enter_catch(T, F, {writer.site()}, {error}, {key})").code
    outer, writer.catching = writer.catching, error
    with guarded(writer, lambda _: writer.line(f"leave_catch(T, F, {key}, {hidden})")):
        block(writer, node.body)
    writer.catching = outer


def _try_and_catch(writer: Writer, node: nodes.Try) -> None:
    if not node.catches:
        block(writer, node.body)
        return
    error = writer.store("None").code
    with writer.under("try:"):
        block(writer, node.body)
    writer.line(f"except CfmlError as error: {error} = catchable(T, error)")
    with writer.under(f"if {error} is not None:"):
        chosen = writer.store(f"choose_catch({error}, {tuple(catch.type for catch in node.catches)!r})").code
        for index, catch in enumerate(node.catches):
            with writer.under(f"if {chosen} == {index}:"):
                _catch(writer, catch, error)


def _is_retry(node: nodes.Node) -> bool:
    return is_tag(node, "retry")


@compile_statement.register
def _try(node: nodes.Try, writer: Writer) -> None:
    if not node.in_tag or node.final is not None:
        misdirect_jumps(writer, node)
    with nullcontext() if node.final is None else guarded(writer, lambda _: block(writer, node.final or ())):
        if not any(_is_retry(each) for catch in node.catches for each in nodes.walk(catch)):
            _try_and_catch(writer, node)
            return
        with barrier(writer, "guard", RETRY):
            _try_and_catch(writer, node)
            writer.line("break")


@compile_statement.register
def _rethrow(node: nodes.Rethrow, writer: Writer) -> None:
    if writer.catching is None:
        raise ParseError(Words("syntax.rethrow"), node.at)
    writer.line(f"raise {writer.catching}")

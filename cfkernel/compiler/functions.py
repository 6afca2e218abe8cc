"""Bodies that run in a frame of their own: functions, closures and threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cfkernel.compiler.calls import builtin_called
from cfkernel.compiler.casts import look_to_check
from cfkernel.compiler.entries import fit_tests, paired
from cfkernel.compiler.jumps import block
from cfkernel.compiler.places import is_name, place
from cfkernel.compiler.plain.translators import Translator
from cfkernel.compiler.plain.versions import Generated
from cfkernel.compiler.quirks import warn
from cfkernel.compiler.traits import Traits, traits_of
from cfkernel.compiler.writer import CALL, Callee, Mode, Operand, Writer, compile_expression, compile_statement
from cfkernel.library.lucee_names import LUCEE_FUNCTIONS, WRITTEN_IN_CFML
from cfkernel.library.registry import COPIER
from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.source import ParseError
from cfkernel.values.functions import Parameter

_OWN_SCOPES = ("LOCAL", "ARGUMENTS", "ATTRIBUTES")


def may_share_frame(node: nodes.Node) -> bool:
    return is_tag(node, "thread") and any(
        (each.name or "").lower() in ("separatescopes", "attributecollection") for each in node.attributes
    )


def in_same_frame(body: Iterable[nodes.Node]) -> Iterator[nodes.Node]:
    """The nodes of a body, less what is inside its functions and threads."""
    pending = list(body)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if is_tag(node, "thread"):
            pending += node.attributes[::-1]
        elif not isinstance(node, nodes.Function | nodes.Declare):
            pending += list(nodes.children(node))[::-1]


def _mode(body: Iterable[nodes.Node]) -> Mode:
    """`sealed` if nothing in the body can hand its own scopes to other code."""
    found = list(in_same_frame(body))
    return "open" if any(map(may_share_frame, found)) or _hands_over_scopes(found) else "sealed"


def _hands_over_scopes(found: list[nodes.Node]) -> bool:
    callees = {node.callee for node in found if isinstance(node, nodes.Call)}
    owners = {node.owner for node in found if isinstance(node, nodes.Member | nodes.Index) and node not in callees}
    for node in found:
        hands_over = isinstance(node, nodes.Name) and node.name.upper() in _OWN_SCOPES and node not in owners
        builtin = builtin_called(node)
        reflects = builtin is not None and builtin.needs_frame and not builtin.only_borrows_frame
        if hands_over or reflects or isinstance(node, nodes.Function) or is_tag(node, "include"):
            return True
    return False


def _note_unlocked_scopes(writer: Writer, body: Sequence[nodes.Node]) -> None:
    """Lucee locks a call's scopes when it hands them over, but not when it only shares them with a thread."""
    shares = writer.mode == "open" and any(map(may_share_frame, in_same_frame(body)))
    if shares and not _hands_over_scopes([inside for node in body for inside in nodes.walk(node)]):
        writer.line("F.leave_unlocked()")


def _may_see_extras(node: nodes.Node) -> bool:
    builtin = builtin_called(node)
    return is_name(node, "ARGUMENTS") or (builtin is not None and builtin.needs_frame)


def _may_make_local(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Assign | nodes.Increment | nodes.ForIn):
        return not isinstance(node.target, nodes.Name | nodes.Member | nodes.Index)
    return isinstance(node, nodes.Var | nodes.Tag | nodes.Try) or is_name(node, "LOCAL")


def thread_body(writer: Writer, node: nodes.Tag) -> str:
    body = node.body or ()
    mode = "unknown" if may_share_frame(node) else _mode(body)
    inner = Writer(writer.unit, node.at, mode, outermost=True)
    _note_unlocked_scopes(inner, body)
    block(inner, body)
    return inner.finish()


def _matcher(writer: Writer, parameters: tuple[Parameter, ...]) -> str:
    """Code for `Code.match`."""
    given = [f"given[{index}]" for index in range(len(parameters))]
    tests = " and ".join([f"len(given) == {len(given)}", *fit_tests(writer, parameters, given)])
    return f"lambda given: {paired(parameters, given)} if {tests} else None"


def _prepare_argument(writer: Writer, code: str, index: int, parameter: nodes.Parameter) -> None:
    """Copies one that is passed by value, and fills in a default, which must fit the type too."""
    at, passed = parameter.at, f"A[{writer.unit.key(parameter.name)}]"
    argument = nodes.Member(at, nodes.Name(at, "arguments"), parameter.name)
    if parameter.by_value:
        with writer.under(f"if {passed} is not None:"):
            copy = nodes.Call(at, nodes.Name(at, COPIER), (nodes.Argument(at, None, argument),))
            writer.statement(nodes.Evaluate(at, nodes.Assign(at, argument, copy)))
    if parameter.default is not None:
        with writer.under(f"if {passed} is None:"):
            value = writer.expression(parameter.default)
            if parameter.type.lower() not in ("any", value.kind.replace("number", "numeric")):
                look_to_check(writer, value, parameter.type.lower())
                writer.line(f"check_argument({code}, {index}, {value.code})")
            place(writer, argument).write(writer, value)


def _statements(node: nodes.Function, traits: Traits) -> nodes.Block:
    if traits.is_java:
        return nodes.refusal(node.at, Words("refusal.function.java"), Words("hint.use-lucee"))
    within = traits.cached_within
    if within not in ("", "request") and (isinstance(within, str) or within < 0):
        return nodes.refusal(node.at, Words("refusal.cached-within"), Words("hint.function.cache"))
    if traits.modifier == "abstract":
        return nodes.refusal(
            node.at, Words("refusal.function.no-body", name=node.name), Words("hint.function.abstract")
        )
    return node.body


def watched_name(node: nodes.Function, assigned_to: str) -> str:
    """What an exercise's rules call it. A closure goes by the last word of what it is assigned to."""
    return (node.name or assigned_to.rpartition(".")[2]).lower()


def _code(writer: Writer, node: nodes.Function, closure: bool) -> str:
    """Returns the name of the function's `Code`, which is made once, when the unit loads."""
    for inside in nodes.walk(node) if node.arrow else ():
        if is_tag(inside, "thread") and inside.body is not None:
            message = Words("syntax.arrow.thread")
            raise ParseError(message, inside.at, say("hint.function.arrow"))
    traits = traits_of(node)
    keeps_writes, silent, returns = traits.keeps_writes, traits.silent and not traits.buffers, traits.returns
    statements = _statements(node, traits)
    parameters = tuple(
        Parameter(each.name, each.name.upper(), each.type.lower(), each.required, each.default is not None)
        for each in node.parameters
    )
    parts = [*node.parameters, *statements]
    mode = _mode(parts)
    nested = closure and writer.mode != "page"
    has_locals = mode != "sealed" or keeps_writes or any(map(_may_make_local, in_same_frame(parts)))

    def new_writer() -> Writer:
        made = Writer(writer.unit, node.at, mode, outermost=False, nested=nested)
        made.parameters = frozenset(each.key for each in parameters)
        made.writes_through, made.may_have_locals = not keeps_writes, has_locals
        return made

    inner = new_writer()
    name = writer.unit.fresh_name("code")
    if mode == "sealed":
        called = writer.unit.assigned_to.get(node) or node.name or ""
        writer.unit.callees[called.upper()] = Callee(name, inner.name, parameters, returns, closure, silent)
    _note_unlocked_scopes(inner, parts)
    for index, parameter in enumerate(node.parameters):
        _prepare_argument(inner, name, index, parameter)
    own_name = watched_name(node, writer.unit.assigned_to.get(node, ""))
    is_watched = own_name in node.at.source.watched
    if (traits.silent and traits.buffers) or traits.cached_within or is_watched:
        block(wrapped := new_writer(), statements)
        steps = f"{wrapped.finish(CALL)}({CALL})"
        if is_watched:
            steps = f"watched(T, {own_name!r}, {steps})"
        if traits.silent and traits.buffers:
            steps = f"buffered(T, {steps})"
        if traits.cached_within:
            steps = f"cached(T, {inner.site('cachedWithin')}, {name}, {traits.cached_within!r}, A, {steps})"
        inner.line(f"return (yield from {steps})")
    else:
        block(inner, statements)
    start = len(writer.unit.lines)
    body = inner.finish(CALL)
    text = "\n".join(line for line, _ in writer.unit.lines[start:])
    translate = Translator(Generated(text, start + 1, writer.unit.namespace))
    kind = "function" if not closure else "lambda" if node.arrow else "closure"
    ignores_extras = mode == "sealed" and not any(map(_may_see_extras, in_same_frame(parts)))
    fields = writer.unit.constant(
        (node.name or kind, kind, parameters, returns, silent, keeps_writes, mode == "sealed", ignores_extras, node)
    )
    made = f"Code(*{fields}, {_matcher(writer, parameters)}, {body}, {writer.unit.constant(translate)})"
    writer.unit.lines.append((f"{name} = {made}", node.at))
    return name


@compile_expression.register
def _closure(node: nodes.Function, writer: Writer) -> Operand:
    return writer.store(f"Function({_code(writer, node, True)}, F)")


def declared_code(writer: Writer, node: nodes.Function) -> str:
    return _code(writer, node, False)


def _declared(writer: Writer, node: nodes.Declare) -> tuple[str, Operand]:
    name = node.function.name or ""
    if traits_of(node.function).static:
        raise ParseError(Words("syntax.static.function"), node.at, say("hint.function.static"))
    if name.lower() in WRITTEN_IN_CFML:
        warn(writer, say("notice.hidden-function", name=name), node.at)
    elif name.lower() in LUCEE_FUNCTIONS and not writer.unit.in_component:
        # verbatim: Lucee's message.
        raise ParseError(
            f"The name [{name}] is already used by a built in Function", node.at, say("hint.function.name")
        )
    return name, writer.store(f"Function({declared_code(writer, node.function)})")


def hoist(writer: Writer, body: nodes.Block) -> None:
    """A template's functions exist before its first line runs. Other threads may see an included one's appear."""
    for node in in_same_frame(body):
        if isinstance(node, nodes.Declare):
            writer.hoisted.add(node)
            name, function = _declared(writer, node)
            key = writer.unit.key(name)
            if writer.outermost:
                writer.line(f"hoisted(T, F.variables, {key}, {function.code})")
            else:
                writer.line(f"yield from declare(T, {writer.site('variables', name)}, F.variables, {function.code})")
            writer.temporaries = 0


@compile_statement.register
def _declare(node: nodes.Declare, writer: Writer) -> None:
    if writer.mode != "page" and node not in writer.hoisted:
        name, function = _declared(writer, node)
        site = writer.site("variables", name)
        writer.line(f"yield from write_member(T, {site}, F.variables, {writer.unit.key(name)}, {function.code})")

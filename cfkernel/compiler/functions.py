"""Bodies that run in a frame of their own: functions, closures and threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cfkernel.compiler.calls import builtin_called
from cfkernel.compiler.entries import fit_tests, paired
from cfkernel.compiler.jumps import block
from cfkernel.compiler.places import is_name, place
from cfkernel.compiler.writer import CALL, Callee, Mode, Operand, Writer, compile_expression, compile_statement
from cfkernel.library.lucee_names import LUCEE_FUNCTIONS
from cfkernel.messages import say
from cfkernel.syntax import nodes
from cfkernel.syntax.attributes import truth_of
from cfkernel.syntax.source import ParseError
from cfkernel.values.functions import Parameter

_OWN_SCOPES = ("LOCAL", "ARGUMENTS", "ATTRIBUTES")


def _is_thread(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Tag) and node.name == "thread"


def may_share_frame(node: nodes.Node) -> bool:
    return (
        isinstance(node, nodes.Tag)
        and _is_thread(node)
        and any((each.name or "").lower() in ("separatescopes", "attributecollection") for each in node.attributes)
    )


def in_same_frame(body: Iterable[nodes.Node]) -> Iterator[nodes.Node]:
    """The nodes of a body, less what is inside its functions and threads."""
    pending = list(body)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, nodes.Tag) and _is_thread(node):
            pending += node.attributes[::-1]
        elif not isinstance(node, nodes.Function | nodes.Declare):
            pending += list(nodes.children(node))[::-1]


def _mode(body: Iterable[nodes.Node]) -> Mode:
    """`sealed` if nothing in the body can hand its own scopes to other code."""
    found = list(in_same_frame(body))
    callees = {node.callee for node in found if isinstance(node, nodes.Call)}
    owners = {node.owner for node in found if isinstance(node, nodes.Member | nodes.Index) and node not in callees}
    for node in found:
        hands_over = isinstance(node, nodes.Name) and node.name.upper() in _OWN_SCOPES and node not in owners
        builtin = builtin_called(node)
        reflects = builtin is not None and builtin.needs_frame and not builtin.only_borrows_frame
        if hands_over or reflects or isinstance(node, nodes.Function) or may_share_frame(node):
            return "open"
    return "sealed"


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
    block(inner, body)
    return inner.finish()


def setting(node: nodes.Function, name: str) -> str | None:
    for attribute in node.attributes:
        if attribute.name == name and isinstance(attribute.value, nodes.Constant):
            return str(attribute.value.value).strip().lower()
    return None


def _matcher(writer: Writer, parameters: tuple[Parameter, ...]) -> str:
    """Code for `Code.match`."""
    given = [f"given[{index}]" for index in range(len(parameters))]
    tests = " and ".join([f"len(given) == {len(given)}", *fit_tests(writer, parameters, given)])
    return f"lambda given: {paired(parameters, given)} if {tests} else None"


def _code(writer: Writer, node: nodes.Function, closure: bool) -> str:
    """Returns the name of the function's `Code`, which is made once, when the unit loads."""
    for inside in nodes.walk(node) if node.arrow else ():
        if isinstance(inside, nodes.Tag) and _is_thread(inside) and inside.body is not None:
            message = "Lucee cannot compile a thread inside an arrow function (missing parent Statement of Statement)."
            raise ParseError(message, inside.at, say("hint.function.arrow"))
    local_mode, output = setting(node, "localmode") or "", setting(node, "output")
    keeps_writes = local_mode in ("modern", "always") or bool(truth_of(local_mode))
    silent = output is not None and not truth_of(output)
    returns = setting(node, "returntype") or "any"
    parameters = tuple(
        Parameter(each.name, each.name.upper(), each.type.lower(), each.required, each.default is not None)
        for each in node.parameters
    )
    mode = _mode([*node.parameters, *node.body])
    nested = closure and writer.mode != "page"
    inner = Writer(writer.unit, node.at, mode, outermost=False, nested=nested)
    inner.parameters = frozenset(each.key for each in parameters)
    inner.writes_through = not (nested or keeps_writes)
    parts = in_same_frame([*node.parameters, *node.body])
    inner.may_have_locals = mode != "sealed" or keeps_writes or any(map(_may_make_local, parts))
    name = writer.unit.fresh_name("code")
    if mode == "sealed":
        called = writer.unit.assigned_to.get(node) or node.name or ""
        writer.unit.callees[called.upper()] = Callee(name, inner.name, parameters, returns, closure, silent)
    for parameter in node.parameters:
        if parameter.default is not None:
            with inner.under(f"if A[{writer.unit.key(parameter.name)}] is None:"):
                value = inner.expression(parameter.default)
                scope = nodes.Name(parameter.at, "arguments")
                place(inner, nodes.Member(parameter.at, scope, parameter.name)).write(inner, value)
    block(inner, node.body)
    body = inner.finish(CALL)
    kind = "function" if not closure else "lambda" if node.arrow else "closure"
    ignores_extras = mode == "sealed" and not any(map(_may_see_extras, in_same_frame([*node.parameters, *node.body])))
    traits = writer.unit.constant(
        (node.name or kind, kind, parameters, returns, silent, keeps_writes, mode == "sealed", ignores_extras, node)
    )
    writer.unit.lines.append((f"{name} = Code(*{traits}, {_matcher(writer, parameters)}, {body})", node.at))
    return name


@compile_expression.register
def _closure(node: nodes.Function, writer: Writer) -> Operand:
    return writer.store(f"Function({_code(writer, node, True)}, F)")


def declared_code(writer: Writer, node: nodes.Function) -> str:
    return _code(writer, node, False)


def _declared(writer: Writer, node: nodes.Declare) -> tuple[str, Operand]:
    name = node.function.name or ""
    if setting(node.function, "modifier") == "static":
        raise ParseError("A static function belongs in a component.", node.at, say("hint.function.static"))
    if setting(node.function, "modifier") == "abstract":
        raise ParseError(f"The function {name} has no body.", node.at, say("hint.function.abstract"))
    if name.lower() in LUCEE_FUNCTIONS:
        raise ParseError(
            f"The name [{name}] is already used by a built in Function", node.at, say("hint.function.name")
        )
    return name, writer.store(f"Function({declared_code(writer, node.function)})")


def hoist(writer: Writer, body: nodes.Block) -> None:
    """A page's functions exist before its first line runs."""
    for node in in_same_frame(body):
        if isinstance(node, nodes.Declare):
            name, function = _declared(writer, node)
            writer.line(f"V[{writer.unit.key(name)}] = {function.code}")
            writer.temporaries = 0


@compile_statement.register
def _declare(node: nodes.Declare, writer: Writer) -> None:
    if writer.mode != "page" or writer.unit.in_component:
        name, function = _declared(writer, node)
        site = writer.site("variables", name)
        writer.line(f"yield from write_member(T, {site}, F.variables, {writer.unit.key(name)}, {function.code})")

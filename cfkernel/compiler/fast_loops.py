"""A second copy of a simple loop, for an untracked thread, which keeps its variables at hand in Python locals.

Nothing in such a loop can resume tracking, wait, or reach a variable except by its name. So it never yields, and
what it holds cannot go stale. It still writes each value to its scope, where errors and aliases of the scope look.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from cfkernel.compiler.calls import builtin_called
from cfkernel.compiler.places import is_variable
from cfkernel.compiler.writer import Operand, Writer
from cfkernel.library.dispatch import find_member
from cfkernel.library.registry import Builtin
from cfkernel.syntax import nodes
from cfkernel.values.containers import Array

# These keep a fast loop small, and shallow enough that no block of it is moved to a function of its own.
MOST_NODES = 200
MOST_BLOCKS = 8
MOST_INDENT = 30
_ARITHMETIC = ("+", "-", "*", "/", "\\", "%", "^")
_HARMLESS = (
    *(nodes.Constant, nodes.Interpolation, nodes.Unary, nodes.Binary, nodes.Conditional, nodes.Index, nodes.Member),
    *(nodes.Argument, nodes.ArrayLiteral, nodes.If, nodes.Break, nodes.Continue, nodes.Return),
)


class _NotSimple(Exception):  # noqa: N818
    pass


@dataclass
class Uses:
    """A loop's variables, by key. `changed` holds structs and arrays, and `called` the owners of member functions."""

    read: set[str] = field(default_factory=set)
    given_numbers: set[str] = field(default_factory=set)
    given_others: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    branches: int = 0


def _key(node: nodes.Node) -> str:
    if not (isinstance(node, nodes.Name) and is_variable(node)):
        raise _NotSimple
    return node.name.upper()


def _gives_number(node: nodes.Assign | nodes.Increment) -> bool:
    if isinstance(node, nodes.Increment):
        return True
    if node.operator is None and isinstance(node.value, nodes.Constant):
        return type(node.value.value) is float
    return (node.operator or (isinstance(node.value, nodes.Binary) and node.value.operator)) in _ARITHMETIC


def _is_tame(builtin: Builtin, count: int) -> bool:
    """Whether it is sure to run no CFML, and to change nothing but its first argument."""
    written_out = builtin.mutates and any(each.arity == count for each in builtin.shortcuts)
    return written_out or not (builtin.takes_steps or builtin.mutates or builtin.needs_thread or builtin.needs_frame)


def _note_assignment(node: nodes.Assign | nodes.Increment, uses: Uses) -> list[nodes.Node]:
    inside: list[nodes.Node] = [node.value] if isinstance(node, nodes.Assign) else []
    target = node.target
    if isinstance(target, nodes.Index | nodes.Member):
        uses.changed.add(_key(target.owner))
        return [*inside, target]
    if isinstance(target, nodes.Var):
        uses.given_others.add(target.name.upper())
    else:
        (uses.given_numbers if _gives_number(node) else uses.given_others).add(_key(target))
    return inside


def _note_call(node: nodes.Call, uses: Uses) -> list[nodes.Node]:
    count, builtin = len(node.arguments), builtin_called(node)
    if any(argument.name is not None for argument in node.arguments):
        raise _NotSimple
    if builtin is not None and _is_tame(builtin, count):
        if builtin.mutates:
            uses.changed.add(_key(node.arguments[0].value))
        return list(node.arguments)
    if not isinstance(node.callee, nodes.Member):
        raise _NotSimple
    members = [found for sample in ("", Array()) if (found := find_member(sample, node.callee.name))]
    if not members or not all(_is_tame(member, count + 1) for member in members):
        raise _NotSimple
    uses.called.add(_key(node.callee.owner))
    return [node.callee.owner, *node.arguments]


def _survey(parts: Iterable[nodes.Node], uses: Uses) -> None:
    """An assignment may only be a whole statement, so that no operand changes while it waits to be used."""
    pending = list(parts)
    for _ in range(MOST_NODES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, nodes.Evaluate) and isinstance(node.expression, nodes.Assign | nodes.Increment):
            pending += _note_assignment(node.expression, uses)
        elif isinstance(node, nodes.Evaluate) and isinstance(node.expression, nodes.Call):
            pending.append(node.expression)
        elif isinstance(node, nodes.Call):
            pending += _note_call(node, uses)
        elif isinstance(node, _HARMLESS):
            uses.branches += isinstance(node, nodes.If)
            pending += nodes.children(node)
        else:
            uses.read.add(_key(node))
    raise _NotSimple


def plan(writer: Writer, parts: Iterable[nodes.Node]) -> Uses | None:
    """`parts` are all that one pass runs. None means that the loop gets no fast loop."""
    if writer.mode not in ("page", "sealed") or writer.nested or writer.blocks > MOST_BLOCKS:
        return None
    uses = Uses()
    try:
        _survey(parts, uses)
    except _NotSimple:
        return None
    replaces_an_owner = (uses.changed | uses.called) & (uses.given_numbers | uses.given_others)
    return None if replaces_an_owner or writer.indent + 2 * uses.branches > MOST_INDENT else uses


def _take_hold(writer: Writer, uses: Uses) -> list[str]:
    """Loads the variables, and returns the tests that their values must pass."""
    own, tests = "V" if writer.mode == "page" else "L", []
    for key in sorted(uses.given_numbers - uses.given_others):
        held = writer.held[key] = writer.store(f"{own}.get({key!r})", "number")
        tests.append(f"type({held.code}) is float")
    for key in sorted(uses.read - uses.given_numbers - uses.given_others):
        nearer = "" if writer.mode == "page" else f"L[{key!r}] if {key!r} in L else A[{key!r}] if {key!r} in A else "
        code = writer.store(f"{nearer}V.get({key!r})").code
        writer.held[key] = Operand(code)
        if key in uses.called:
            tests.append(f"type({code}) in (Array, str)")
        elif key in uses.changed:
            tests.append(f"(type({code}) is Array or type({code}) is Struct and {code}.data is not V)")
        else:
            tests.append(f"{code} is not None")
    return tests


def write(writer: Writer, uses: Uses, hopeful: str, one_pass: Callable[[], None]) -> None:
    """Runs this pass and those after it, until the loop ends or the fuel does. `hopeful` turns false if it cannot."""
    in_use = writer.temporaries
    with writer.under(f"if not M.tracking and {hopeful}:"):
        writer.line(f"{hopeful} = {' and '.join(_take_hold(writer, uses)) or True}")
        with writer.under(f"if {hopeful}:"):
            fuel = writer.store("T.fuel").code
            # The meter empties this to end the loop early.
            writer.line(f"M.countdown = range({fuel}, M.least_fuel - 1, -1).__iter__()")
            with writer.under("try:"):
                with writer.under(f"for {fuel} in M.countdown:"):
                    one_pass()
                writer.line("else: continue")
            writer.line(f"finally: T.fuel = {fuel}")
            writer.line("break")
    writer.held, writer.temporaries = {}, in_use

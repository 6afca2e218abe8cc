"""Faults of Lucee's compiler that we reproduce, and code that only we can run. The run says so of both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cfkernel.compiler.writer import Writer
from cfkernel.messages import say
from cfkernel.syntax import nodes
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.source import Position

Leave = nodes.Break | nodes.Continue


def warn(writer: Writer, text: str, at: Position | None = None) -> None:
    writer.line(f"notice(T, {writer.unit.constant(at or writer.at)}, {text!r})")


def announce_notices(writer: Writer, notices: Iterable[nodes.Notice]) -> None:
    """They come first, since Lucee refuses a whole file for a line that never runs."""
    for each in sorted(notices, key=lambda each: (each.at.line, each.at.column)):
        warn(writer, say(each.key), each.at)


def _leaves(parts: Iterable[nodes.Node]) -> Iterator[Leave]:
    """The unlabelled jumps that leave these statements, in source order."""
    pending = [(part, False) for part in parts][::-1]
    while pending:
        node, in_switch = pending.pop()
        if isinstance(node, Leave):
            if node.label is None and not (in_switch and isinstance(node, nodes.Break)):
                yield node
        elif is_tag(node, "loop", "thread"):
            continue
        elif not isinstance(node, nodes.Expression | nodes.Loop | nodes.ForIn):
            inside = in_switch or (isinstance(node, nodes.Switch) and node.breakable)
            pending += [(child, inside) for child in nodes.children(node)][::-1]


def misdirect_jumps(writer: Writer, node: nodes.Try | nodes.Tag) -> None:
    """Lucee keeps one jump target for a script `try` or a tag's body: every jump out goes where the last one does."""
    parts = (*node.body, *node.catches) if isinstance(node, nodes.Try) else node.body or ()
    leaves = list(_leaves(parts))
    for leave in leaves:
        # The outermost block comes here first, and decides.
        writer.unit.misdirected.setdefault(leave, leave if type(leave) is type(leaves[-1]) else leaves[-1])

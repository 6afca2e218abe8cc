"""Casts that may read shared data, as that of a StringBuffer to text does, and so may be a step."""

from __future__ import annotations

from cfkernel.compiler.writer import Operand, Writer, string
from cfkernel.machine.events import Site
from cfkernel.syntax import nodes
from cfkernel.values.casts import to_string


def spell(node: nodes.Expression) -> str:
    """Short source text for what an expression refers to."""
    if isinstance(node, nodes.Name | nodes.Var):
        return node.name
    if isinstance(node, nodes.Member):
        return f"{spell(node.owner)}.{node.name}"
    if isinstance(node, nodes.Index):
        return f"{spell(node.owner)}[{spell(node.index)}]"
    if isinstance(node, nodes.Constant):
        return f'"{node.value}"' if isinstance(node.value, str) else to_string(node.value)
    if isinstance(node, nodes.Statics):
        return spell(node.owner)
    return f"{spell(node.callee)}()" if isinstance(node, nodes.Call) else "…"


def site_of(writer: Writer, value: Operand) -> str:
    """Where the value was named."""
    node = writer.origins.get(value.code)
    return writer.site() if node is None else writer.unit.constant(Site(node.at, spell(node)))


def _may_step(writer: Writer, value: Operand) -> bool:
    """Only an untracked thread runs a fast loop, which holds variables."""
    return value.kind == "any" and not writer.held


def cast_to_text(writer: Writer, value: Operand) -> str:
    """Code for a value that is known not to be text already."""
    code = value.code
    if not _may_step(writer, value):
        return f"to_string({code})"
    may_step = f"M.tracking and type({code}) not in SIMPLE"
    return f"(yield from text_of(T, {site_of(writer, value)}, {code})) if {may_step} else to_string({code})"


def text(writer: Writer, value: Operand) -> Operand:
    if value.kind == "string":
        return value
    if not _may_step(writer, value):
        return writer.store(string(value), "string")
    return writer.store(f"{value.code} if type({value.code}) is str else {cast_to_text(writer, value)}", "string")


def inline_text(writer: Writer, value: Operand) -> str:
    """Code for part of the next line. Nothing may wait on Python's operand stack in a step, so that is stored first."""
    return text(writer, value).code if _may_step(writer, value) else string(value)


def look_to_check(writer: Writer, value: Operand, declared: str) -> None:
    """The step before a check of a declared type, for those that look at contents."""
    if declared == "array" or declared.endswith("[]"):
        writer.line(f"if M.tracking: yield from look_to_check(T, {site_of(writer, value)}, {value.code}, {declared!r})")

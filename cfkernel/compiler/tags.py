"""Tags that have no syntax node of their own."""

from __future__ import annotations

from cfkernel.compiler.calls import check_names, named_values
from cfkernel.compiler.functions import thread_body
from cfkernel.compiler.jumps import block, guarded, retry
from cfkernel.compiler.loops import loop_tag
from cfkernel.compiler.query_loops import is_query_loop, query_loop
from cfkernel.compiler.quirks import misdirect_jumps
from cfkernel.compiler.writer import Writer, compile_statement, string
from cfkernel.library.lucee_names import LUCEE_TAGS
from cfkernel.library.registry import TAGS, Builtin
from cfkernel.messages import say
from cfkernel.syntax import nodes
from cfkernel.syntax.source import ParseError
from cfkernel.values.errors import did_you_mean

_OUTPUT_REFUSED = ("attributecollection",)


def _param_attributes(writer: Writer, node: nodes.Tag) -> str:
    """A default is evaluated only when it is needed."""
    by_name = {(attribute.name or "").lower(): attribute for attribute in node.attributes}
    default = by_name.pop("default", None)
    if default is None or "name" not in by_name or isinstance(default.value, nodes.Constant):
        return named_values(writer, node.attributes)
    attributes = named_values(writer, list(by_name.values()))
    name = writer.store(f"{attributes}.get('name')")
    writer.line(f"T.site = {writer.site()}")
    existing = writer.store(f"yield from read_path(T, F, {string(name)})")
    with writer.under(f"if {existing.code} is None:"):
        writer.line(f"{attributes}.set('default', {writer.expression(default.value).code})")
    return attributes


def _library_tag(writer: Writer, node: nodes.Tag, builtin: Builtin) -> None:
    check_names(builtin, node.attributes, "tag", node.at)
    attributes = _param_attributes(writer, node) if node.name == "param" else named_values(writer, node.attributes)
    site, entry = writer.site(), writer.unit.constant(builtin)
    writer.line(f"T.site = {site}")
    state = writer.store(f"yield from open_tag(T, F, {entry}, {attributes})").code
    if builtin.leave is None:
        block(writer, node.body or ())
        return

    def leave(completed: str) -> None:
        writer.line(f"T.site = {site}")
        writer.line(f"yield from {entry}.leave(T, F, {state}, {completed})")

    misdirect_jumps(writer, node)
    with writer.under(f"if {state} is not None:"), guarded(writer, leave):
        block(writer, node.body or ())


def _note_encoding(writer: Writer, output: nodes.Tag) -> None:
    for attribute in output.attributes:
        if (attribute.name or "").lower() == "encodefor":
            texts = (each for each in nodes.walk(output) if isinstance(each, nodes.Text))
            writer.unit.encoded_for |= dict.fromkeys(texts, attribute.value)


@compile_statement.register
def _tag(node: nodes.Tag, writer: Writer) -> None:
    entry = TAGS.get(node.name)
    if node.name == "output":
        _note_encoding(writer, node)
    if is_query_loop(writer, node):
        query_loop(writer, node)
    elif node.name == "loop":
        loop_tag(writer, node)
    elif node.name == "thread":
        attributes = named_values(writer, node.attributes, lower=True)
        writer.line(f"T.site = {writer.site()}")
        writer.line(f"yield from thread_tag(T, F, {attributes}, {thread_body(writer, node)})")
    elif node.name in ("component", "interface", "property", "static"):
        where = (
            "in a .cfc file, or in a cell that starts with %%cfc Name"
            if node.name in ("component", "interface")
            else "directly inside a component"
        )
        raise ParseError(f"`{node.name}` belongs {where}.", node.at)
    elif node.name in ("final", "public", "private"):
        raise ParseError(f"{node.name} is not supported here.", node.at, say("hint.component.modifier"))
    elif node.name == "retry":
        retry(writer)
    elif node.name.startswith("_"):
        writer.line(f"raise unsupported({f'custom tags such as cf{node.name}'!r})")
    elif node.name == "invoke":
        attributes = named_values(writer, node.attributes)
        writer.line(f"T.open_tags.append({attributes})")
        with guarded(writer, lambda _: writer.line("T.open_tags.pop()")):
            block(writer, node.body or ())
        writer.line(f"T.site = {writer.site()}")
        writer.line(f"yield from invoke_tag(T, F, {attributes})")
    elif entry is not None and entry.builtin is not None:
        _library_tag(writer, node, entry.builtin)
    elif node.name == "output" and not any((each.name or "").lower() in _OUTPUT_REFUSED for each in node.attributes):
        block(writer, node.body or ())
    elif node.name in LUCEE_TAGS:
        what = (
            f"cf{node.name} with `{node.attributes[0].name}`" if entry and node.attributes else f"the tag cf{node.name}"
        )
        writer.line(f"raise unsupported({what!r})")
    else:
        hint = did_you_mean(f"cf{node.name}", (f"cf{name}" for name in TAGS))
        raise ParseError(f"undefined tag [cf{node.name}]", node.at, hint)

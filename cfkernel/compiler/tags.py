"""Tags that have no syntax node of their own."""

from __future__ import annotations

from dataclasses import replace

from cfkernel.compiler import shortcuts
from cfkernel.compiler.calls import check_names, named_values
from cfkernel.compiler.casts import text
from cfkernel.compiler.functions import thread_body
from cfkernel.compiler.jumps import block, guarded, retry
from cfkernel.compiler.loops import loop_tag
from cfkernel.compiler.query_loops import is_query_loop, query_loop
from cfkernel.compiler.quirks import misdirect_jumps
from cfkernel.compiler.slips import slip_in
from cfkernel.compiler.writer import Writer, compile_statement
from cfkernel.library.dispatch import bind, lacking_attribute
from cfkernel.library.lucee_names import ANY_OTHER, LUCEE_ATTRIBUTES, LUCEE_TAGS
from cfkernel.library.registry import TAGS, Builtin
from cfkernel.library.shortcuts import Shortcut
from cfkernel.messages import Words
from cfkernel.syntax import nodes
from cfkernel.syntax.source import ParseError, Slip
from cfkernel.values.containers import Struct
from cfkernel.values.errors import did_you_mean
from cfkernel.values.key_order import LINKED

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
    existing = writer.store(f"yield from read_path(T, F, {text(writer, name).code})")
    with writer.under(f"if {existing.code} is None:"):
        writer.line(f"{attributes}.set('default', {writer.expression(default.value).code})")
    return attributes


def _taken_by(builtin: Builtin, node: nodes.Tag) -> list[nodes.Argument]:
    """A tag such as cfparam passes over names that it does not know."""
    takes_any = not builtin.variadic and ANY_OTHER in LUCEE_ATTRIBUTES.get(node.name, (ANY_OTHER,))
    known = {*builtin.places, "attributecollection"}
    return [each for each in node.attributes if not takes_any or str(each.name).lower() in known]


def _refuse(writer: Writer, node: nodes.Tag, what: Words) -> None:
    """Its body never runs, but a mistake in it is still one."""
    writer.refuse(what)
    block(writer, node.body or ())


def _check_attributes(node: nodes.Tag, slip: Slip | None) -> None:
    known = LUCEE_ATTRIBUTES.get(node.name, (ANY_OTHER,))
    for each in () if ANY_OTHER in known else node.attributes:
        if str(each.name).lower() not in (*known, "attributecollection"):
            hint = did_you_mean(str(each.name), TAGS[node.name].attributes if node.name in TAGS else known)
            hint = slip.text if slip and slip.covers(each.at) else hint
            # verbatim: Lucee's message.
            raise ParseError(f"Attribute [{each.name}] is not allowed for tag [{node.name}]", node.at, hint)


def _opening(writer: Writer, node: nodes.Tag, builtin: Builtin, entry: str) -> tuple[str, list[Shortcut]]:
    """Evaluates the attributes. Where the code names them all, they are put in the parameters' order once, here."""
    if node.name == "param":
        return f"open_tag(T, F, {entry}, {_param_attributes(writer, node)})", []
    has_others = any(str(each.name).lower() not in builtin.places for each in node.attributes)
    if builtin.left_out or builtin.variadic or has_others:
        return f"open_tag(T, F, {entry}, {named_values(writer, node.attributes)})", []
    named = Struct([(str(each.name), writer.expression(each.value)) for each in node.attributes], LINKED)
    values = bind(builtin, named, "tag")
    given = "".join("None, " if value is None else f"{value.code}, " for value in values)
    return f"apply(T, F, {entry}, ({given}))", shortcuts.for_generator(writer, builtin, values)


def _library_tag(writer: Writer, node: nodes.Tag, builtin: Builtin) -> None:
    node = replace(node, attributes=tuple(_taken_by(builtin, node)))
    if lacking := lacking_attribute(builtin, (str(each.name) for each in node.attributes)):
        _refuse(writer, node, lacking)
        return
    if not builtin.variadic:
        check_names(builtin, node.attributes, "tag", node.at)
    entry = writer.unit.constant(builtin)
    opening, quick = _opening(writer, node, builtin, entry)
    site, state = writer.site(), writer.temporary()
    writer.line(f"T.site = {site}")
    with shortcuts.unless(writer, quick, state):
        writer.line(f"{state} = yield from {opening}")
    if builtin.leave is None:
        block(writer, node.body or ())
        return

    def leave(completed: str) -> None:
        writer.line(f"T.site = {site}")
        writer.line(f"yield from {entry}.leave(T, F, {state}, {completed})")

    misdirect_jumps(writer, node)
    with writer.under(f"if {state} is not None:"), guarded(writer, leave, with_error=builtin.leaves_with_error):
        block(writer, node.body or ())


def _note_encoding(writer: Writer, output: nodes.Tag) -> None:
    for attribute in output.attributes:
        if (attribute.name or "").lower() == "encodefor":
            texts = (each for each in nodes.walk(output) if isinstance(each, nodes.Text))
            writer.unit.encoded_for |= dict.fromkeys(texts, attribute.value)


@compile_statement.register
def _tag(node: nodes.Tag, writer: Writer) -> None:
    entry = TAGS.get(node.name)
    slip = slip_in(node)
    _check_attributes(node, slip)
    if slip is not None:
        writer.line(f"slipped(T, {writer.unit.constant(slip)})")
    if node.name == "output":
        _note_encoding(writer, node)
    elif node.name == "query":
        writer.unit.sql_texts.update(each for each in nodes.walk(node) if isinstance(each, nodes.Text))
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
            Words("syntax.belongs.file")
            if node.name in ("component", "interface")
            else Words("syntax.belongs.component")
        )
        raise ParseError(Words("syntax.belongs", name=node.name, where=where), node.at)
    elif node.name in ("final", "public", "private"):
        fault = Words("syntax.modifier", name=node.name), Words("hint.component.modifier")
        if not writer.unit.in_component:
            raise ParseError(fault[0], node.at, fault[1])
        writer.expression(nodes.Refused(node.at, *fault))
    elif node.name == "retry":
        retry(writer)
    elif node.name.startswith("_"):
        _refuse(writer, node, Words("feature.custom-tag", name=node.name))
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
            Words("feature.with", name=f"cf{node.name}", attribute=node.attributes[0].name)
            if entry and node.attributes
            else Words("feature.tag", name=node.name)
        )
        _refuse(writer, node, what)
    else:
        hint = did_you_mean(f"cf{node.name}", (f"cf{name}" for name in TAGS))
        # verbatim: Lucee's message.
        raise ParseError(f"undefined tag [cf{node.name}]", node.at, hint)

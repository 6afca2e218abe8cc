"""`cfloop`, `cfoutput` and `cfmail` over a query."""

from __future__ import annotations

from dataclasses import replace

from cfkernel.compiler.casts import spell
from cfkernel.compiler.jumps import UNBREAKABLE, block
from cfkernel.compiler.loops import loop_label, passes, visiting
from cfkernel.compiler.writer import Writer
from cfkernel.messages import Words
from cfkernel.syntax import nodes
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.source import ParseError
from cfkernel.values.errors import did_you_mean

_ATTRIBUTES = ("query", "group", "groupcasesensitive", "startrow", "endrow", "maxrows", "label")


def _given(node: nodes.Tag) -> dict[str, nodes.Expression]:
    """The attributes that concern the loop."""
    given = {(attribute.name or "").lower(): attribute.value for attribute in node.attributes}
    if node.name == "output":
        given.pop("encodefor", None)
    return given


def _names_a_query(node: nodes.Node) -> bool:
    return is_tag(node, "loop", "output", "mail") and "query" in _given(node)


def has_query_loop(program: nodes.Program) -> bool:
    return any(map(_names_a_query, nodes.walk(program)))


def is_query_loop(writer: Writer, node: nodes.Tag) -> bool:
    """Inside one, a `cfloop` or `cfoutput` that names nothing else goes through the rows of a group."""
    if node.name not in ("loop", "output") or _names_a_query(node):
        return _names_a_query(node)
    around = writer.query_tags
    return bool(around) and (node.name == "loop" or "output" in around) and _given(node).keys() <= set(_ATTRIBUTES)


def _mail_for_each_row(node: nodes.Tag) -> nodes.Tag:
    of_loop = tuple(each for each in node.attributes if (each.name or "").lower() in _ATTRIBUTES)
    one = replace(node, attributes=tuple(each for each in node.attributes if each not in of_loop))
    return replace(node, name="output", attributes=of_loop, body=(one,))


def query_loop(writer: Writer, node: nodes.Tag) -> None:
    node = _mail_for_each_row(node) if node.name == "mail" else node
    given = _given(node)
    for name in given:
        if name not in _ATTRIBUTES:
            message = Words("syntax.loop.attribute", form="query", name=name)
            raise ParseError(message, node.at, did_you_mean(name, _ATTRIBUTES))
    if "endrow" in given and "maxrows" in given:
        raise ParseError(Words("syntax.loop.rows"), node.at)
    if node.name == "output" and "query" in given and "output" in writer.query_tags:
        raise ParseError(Words("syntax.output.nested"), node.at)
    label = loop_label(given) if node.name == "loop" else UNBREAKABLE
    subject = given.get("query")
    site = writer.site("" if subject is None else spell(subject))
    pairs = [f"({name!r}, {writer.expression(value).code})" for name, value in given.items()]

    def one_pass() -> None:
        writer.line(f"T.site = {site}")
        more = writer.store(f"yield from next_row(T, {loop})")
        writer.line(f"if not {more.code}: break")
        block(writer, node.body or ())

    around, writer.query_tags = writer.query_tags, (*writer.query_tags, node.name)
    with visiting(writer):
        writer.line(f"T.site = {site}")
        loop = writer.store(
            f"yield from open_query_loop(T, F, {node.name!r}, Struct([{', '.join(pairs)}], LINKED))"
        ).code
        passes(writer, label, [node], one_pass)
    writer.query_tags = around

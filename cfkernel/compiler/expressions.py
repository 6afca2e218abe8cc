"""Literals, operators and conditionals."""

from __future__ import annotations

import math

from cfkernel.compiler.casts import spell, text
from cfkernel.compiler.operators import combine, concatenate
from cfkernel.compiler.places import is_name, read
from cfkernel.compiler.writer import Operand, Writer, boolean, compile_expression, number
from cfkernel.syntax import nodes


@compile_expression.register
def _constant(node: nodes.Constant, writer: Writer) -> Operand:
    value = node.value
    if isinstance(value, bool):
        return Operand(repr(value), "boolean")
    if isinstance(value, str):
        return Operand(repr(value), "string", value)
    return Operand(f"({value!r})" if math.isfinite(value) else writer.unit.constant(value), "number", value)


@compile_expression.register
def _refused(node: nodes.Refused, writer: Writer) -> Operand:
    message, hint = writer.unit.constant(node.message), writer.unit.constant(node.hint)
    writer.line(f"raise Refusal({message}, hint={hint})")
    return writer.store("None")


@compile_expression.register
def _interpolation(node: nodes.Interpolation, writer: Writer) -> Operand:
    parts = []
    for part in node.parts:
        value = writer.expression(part)
        writer.at = part.at
        parts.append(text(writer, value))
    return concatenate(writer, parts or [Operand("''", "string")])


@compile_expression.register
def _array(node: nodes.ArrayLiteral, writer: Writer) -> Operand:
    items = [writer.expression(item).code for item in node.items]
    return writer.store(f"Array([{', '.join(items)}])")


@compile_expression.register
def _struct(node: nodes.StructLiteral, writer: Writer) -> Operand:
    result = writer.store("Struct(ordered=True)" if node.ordered else "Struct()")
    in_use = writer.temporaries
    for entry in node.entries:
        if entry.bare:
            *owners, key = (writer.unit.key(name) for name in spell(entry.key).split("."))
        else:
            owners, key = [], text(writer, writer.expression(entry.key)).code
        value = writer.expression(entry.value)
        target = result.code
        for owner in owners:
            target = f"inner_struct({target}, {owner})"
        writer.line(
            f"{target}.data[{key}] = {value.code}"
            if entry.bare and not owners
            else f"{target}.set({key}, {value.code})"
        )
        writer.temporaries = in_use
    return result


@compile_expression.register
def _unary(node: nodes.Unary, writer: Writer) -> Operand:
    value = writer.expression(node.operand)
    if node.operator == "not":
        return writer.store(f"not {boolean(value)}", "boolean")
    return writer.store(f"{node.operator}{number(value)}", "number")


def _calls_anything(node: nodes.Expression) -> bool:
    while isinstance(node, nodes.Member | nodes.Index):
        node = node.owner
    return isinstance(node, nodes.Call)


def _elvis_subject(writer: Writer, node: nodes.Expression) -> Operand:
    root = node
    while isinstance(root, nodes.Member | nodes.Index):
        root = root.owner
    if not _calls_anything(node) and not is_name(root, "SESSION"):
        return read(writer, node, "all")
    # Lucee takes the fallback for any error that a call on the left throws, and for a session that is not enabled.
    result = writer.store("None")
    with writer.under("try:"):
        writer.line(f"{result.code} = {read(writer, node, 'all').code}")
    writer.line("except CfmlError as error: catchable(T, error)")
    return result


@compile_expression.register
def _binary(node: nodes.Binary, writer: Writer) -> Operand:
    # A chain of a thousand `&` nests to the left, and must not recurse.
    chain = [node]
    while isinstance(chain[-1].left, nodes.Binary):
        chain.append(chain[-1].left)
    first = chain[-1]
    result = _elvis_subject(writer, first.left) if first.operator == "?:" else writer.expression(first.left)
    for link in reversed(chain):
        writer.at = link.at
        if link.operator == "?:":
            result = writer.store(result.code)
            with writer.under(f"if {result.code} is None:"):
                fallback = writer.expression(link.right) if link is node else _elvis_subject(writer, link.right)
                writer.line(f"{result.code} = {fallback.code}")
        elif link.operator in ("and", "or"):
            result = writer.store(boolean(result), "boolean")
            with writer.under(f"if {'' if link.operator == 'and' else 'not '}{result.code}:"):
                writer.line(f"{result.code} = {boolean(writer.expression(link.right))}")
        else:
            result = combine(writer, link.operator, result, writer.expression(link.right))
    return result


@compile_expression.register
def _conditional(node: nodes.Conditional, writer: Writer) -> Operand:
    result = writer.temporary()
    at = writer.at
    with writer.under(f"if {writer.test_of(writer.expression(node.test))}:"):
        writer.at = at
        then = writer.expression(node.then)
        writer.line(f"{result} = {then.code}")
    with writer.under("else:"):
        otherwise = writer.expression(node.otherwise)
        writer.line(f"{result} = {otherwise.code}")
    return Operand(result, then.kind if then.kind == otherwise.kind else "any")

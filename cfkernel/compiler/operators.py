"""Binary operators on two values that are already evaluated."""

from __future__ import annotations

from cfkernel.compiler.casts import inline_text, text
from cfkernel.compiler.writer import Operand, Writer, number
from cfkernel.syntax import nodes
from cfkernel.values.operators import precisely, reads_as_number
from cfkernel.values.precision import PRECISE_OPERATORS

# More parts than this are measured before they are joined, or one string could take all the memory.
MOST_ADDED = 4
_BY_CALL = {
    "\\": ("divide_whole({}, {})", "number"),
    "^": ("power({}, {})", "number"),
    "===": ("identical({}, {})", "boolean"),
    "!==": ("not identical({}, {})", "boolean"),
    "contains": ("contains({}, {})", "boolean"),
    "does not contain": ("not contains({}, {})", "boolean"),
    "xor": ("xor({}, {})", "boolean"),
    "eqv": ("eqv({}, {})", "boolean"),
    "imp": ("imp({}, {})", "boolean"),
}


def concatenate(writer: Writer, parts: list[Operand]) -> Operand:
    texts = [inline_text(writer, part) for part in parts]
    if len(texts) > MOST_ADDED:
        return writer.store(f"joined(({', '.join(texts)}))", "string")
    result = writer.store(" + ".join(texts), "string")
    writer.line(f"if len({result.code}) > STRING_LIMIT: raise string_too_long()")
    return result


def _compare(writer: Writer, operator: str, left: Operand, right: Operand) -> Operand:
    fast, slow = f"{left.code} {operator} {right.code}", f"compare({left.code}, {right.code}) {operator} 0"
    for word, other in ((left, right), (right, left))[: 2 if operator in ("==", "!=") else 1]:
        if isinstance(word.literal, str) and word.literal.isascii() and not reads_as_number(word.literal):
            sides = (repr(word.literal.lower()), f"{other.code}.lower()")
            as_text = f" {operator} ".join(sides if word is left else reversed(sides))
            return writer.store(f"{as_text} if type({other.code}) is str else {slow}", "boolean")
    if {left.kind, right.kind} & {"string", "boolean"}:
        return writer.store(slow, "boolean")
    checks = [f"type({side.code}) is float" for side in (left, right) if side.kind != "number"]
    return writer.store(f"{fast} if {' and '.join(checks)} else {slow}" if checks else fast, "boolean")


def precise_expression(writer: Writer, node: nodes.Expression) -> Operand:
    """As `writer.expression`, but the outermost arithmetic is decimal."""
    if not (isinstance(node, nodes.Binary) and node.operator in PRECISE_OPERATORS):
        return writer.expression(node)
    left, right = precise_expression(writer, node.left), precise_expression(writer, node.right)
    return writer.store(f"{writer.unit.constant(precisely)}({node.operator!r}, {left.code}, {right.code})")


def combine(writer: Writer, operator: str, left: Operand, right: Operand) -> Operand:
    if operator in ("+", "-", "*"):
        return writer.store(f"{number(left)} {operator} {number(right)}", "number")
    if operator in ("/", "%"):
        a, b = (side.code if side.kind == "number" else writer.store(number(side)).code for side in (left, right))
        if isinstance(right.literal, float) and right.literal > 0:
            code = f"{a} / {b}" if operator == "/" else f"{a} % {b} if {a} >= 0.0 else remainder({a}, {b})"
            return writer.store(code, "number")
        # Python's % takes the sign of the divisor, and Java's that of the dividend.
        code = f"{a} / {b} if {b} else divide" if operator == "/" else f"{a} % {b} if {a} >= 0.0 < {b} else remainder"
        return writer.store(f"{code}({a}, {b})", "number")
    if operator == "&":
        return concatenate(writer, [left, right])
    if operator in ("contains", "does not contain"):
        right, left = text(writer, right), text(writer, left)
    if operator in _BY_CALL:
        template, kind = _BY_CALL[operator]
        return writer.store(template.format(left.code, right.code), "number" if kind == "number" else "boolean")
    return _compare(writer, operator, left, right)

"""Writes a syntax tree as one short line, so that a test can state a whole tree."""

from dataclasses import MISSING, fields

import pytest

from cfkernel.syntax import ParseError, Source, nodes, parse, parse_expression


def sketch(value):
    match value:
        case tuple():
            return f"[{' '.join(map(sketch, value))}]"
        case nodes.Constant(value=bool(flag)):
            return str(flag).upper()
        case nodes.Constant(value=float(number)):
            return f"{number:g}"
        case nodes.Constant(value=text):
            return repr(text)
        case nodes.Name():
            return value.name
        case nodes.Evaluate():
            return sketch(value.expression)
        case nodes.Declare():
            return sketch(value.function)
        case nodes.Binary():
            return f"({sketch(value.left)} {value.operator} {sketch(value.right)})"
        case nodes.Unary():
            return f"({value.operator} {sketch(value.operand)})"
        case nodes.Assign():
            return f"({sketch(value.target)} {value.operator or ''}= {sketch(value.value)})"
        case nodes.Member():
            return f"{sketch(value.owner)}{'?.' if value.safe else '.'}{value.name}"
        case nodes.Call():
            return f"{sketch(value.callee)}({' '.join(map(sketch, value.arguments))})"
        case nodes.Argument():
            return f"{value.name}={sketch(value.value)}" if value.name else sketch(value.value)
        case nodes.Entry():
            return f"{'bare ' if value.bare else ''}{sketch(value.key)}:{sketch(value.value)}"
        case nodes.Text():
            return f"{'Forced' if value.forced else 'Text'}({sketch(value.value)})"
        case nodes.Node():
            parts = [
                sketch(part) if field.default is MISSING else f"{field.name}={sketch(part)}"
                for field in fields(value)[1:]
                if field.name != "suspicions"
                if (part := getattr(value, field.name)) != field.default and field.name != "in_tag"
            ]
            return f"{type(value).__name__}({' '.join(parts)})"
    return str(value)


def program(text, style=None):
    return parse(Source("cell", text), style)


def tree(text, style=None):
    return sketch(program(text, style).body)[1:-1]


def expression(text):
    return sketch(parse_expression(Source("expression", text)))


def error(text, style=None):
    with pytest.raises(ParseError) as caught:
        program(text, style)
    return caught.value

"""Ways to call a built-in without the dispatcher, when the call cannot be a step.

Each gives what the dispatcher would. Where its test fails, as for any error or limit, the dispatcher is asked.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from cfkernel.compiler.writer import Kind, Operand, Writer, boolean, number, string, whole
from cfkernel.library.dispatch import find_member
from cfkernel.library.registry import Builtin, Parameter
from cfkernel.values import casts
from cfkernel.values.containers import Array, Struct


class Shortcut(NamedTuple):
    """While `test` holds, a call is the statement `effect`, if any, and then the expression `result`."""

    test: str
    result: str
    effect: str = ""


_TEXT = "type({0}) is str"
_ARRAY = "not M.tracking and type({0}) is Array"
_KEYED = "not M.tracking and type({0}) is Struct and type({1}) is str"
_ROOM = _ARRAY + " and len({0}.items) < ARRAY_LIMIT and (type({1}) in SIMPLE or entrust({0}, {1}))"
_REPLACES = "type({0}) is type({1}) is type({2}) is str and {1}.isascii() and {1}"
_REPLACES += " and len({0}) * (len({2}) + 1) < STRING_LIMIT"
_ARRAY_LENGTH = Shortcut(_ARRAY, "len({0}.items) + 0.0")
_TEXT_LENGTH = Shortcut(_TEXT + " and {0}.isascii()", "len({0}) + 0.0")
# The busiest built-ins, written out, by name and number of arguments. tests/compiler holds them to the originals.
WRITTEN_OUT: dict[tuple[str, int], tuple[Shortcut, ...]] = {
    ("len", 1): (_TEXT_LENGTH, _ARRAY_LENGTH),
    ("stringLen", 1): (_TEXT_LENGTH,),
    ("uCase", 1): (Shortcut(_TEXT, "{0}.upper()"),),
    ("lCase", 1): (Shortcut(_TEXT, "{0}.lower()"),),
    ("replace", 3): (Shortcut(_REPLACES, "{0}.replace({1}, {2}, 1)"),),
    ("replace", 4): (Shortcut(_REPLACES + " and {3} in ('all', 'ALL')", "{0}.replace({1}, {2})"),),
    ("arrayLen", 1): (_ARRAY_LENGTH,),
    ("arrayIsEmpty", 1): (Shortcut(_ARRAY, "not {0}.items"),),
    ("arrayAppend", 2): (Shortcut(_ROOM, "True", "{0}.items.append({1})"),),
    ("arrayPush", 2): (Shortcut(_ROOM, "len({0}.items) + 0.0", "{0}.items.append({1})"),),
    ("arrayPop", 1): (Shortcut(_ARRAY + " and {0}.items and type({0}.items[-1]) is not int", "{0}.items.pop()"),),
    ("structKeyExists", 2): (Shortcut(_KEYED, "{0}.data.get({1}.upper()) is not None"),),
    ("structInsert", 3): (Shortcut(_KEYED + " and {1}.upper() not in {0}.data", "poke({0}, {1}, {2})"),),
    ("structDelete", 2): (Shortcut(_KEYED, "True", "{0}.delete({1})"),),
}
_KINDS: dict[str, Kind] = {
    "len": "number",
    "arrayLen": "number",
    "uCase": "string",
    "lCase": "string",
    "mid": "string",
    "structKeyExists": "boolean",
}
_INLINE_CASTS = {casts.to_string: string, casts.to_number: number, casts.to_int: whole, casts.to_boolean: boolean}
_RECEIVERS = (("str", ""), ("Array", Array()), ("Struct", Struct()))


def kind_of_result(builtin: Builtin) -> Kind:
    return _KINDS.get(builtin.name, "any")


def _cast(writer: Writer, parameter: Parameter, value: Operand) -> str:
    if parameter.cast is None:
        code = value.code
    elif parameter.cast in _INLINE_CASTS:
        code = _INLINE_CASTS[parameter.cast](value)
    else:
        code = f"{writer.unit.constant(parameter.cast)}({value.code})"
    if not parameter.defaults_null or value.kind != "any":
        return code
    return f"({writer.unit.constant(parameter.default)} if {value.code} is None else {code})"


def for_function(writer: Writer, builtin: Builtin, values: list[Operand]) -> list[Shortcut]:
    if written := WRITTEN_OUT.get((builtin.name, len(values))):
        codes = [value.code for value in values]
        return [Shortcut(*(part.format(*codes) for part in each)) for each in written]
    if builtin.takes_steps or builtin.mutates or builtin.needs_frame:
        return []
    arguments = [_cast(writer, *pair) for pair in zip(builtin.parameters, values, strict=False)]
    call = f"{writer.unit.constant(builtin.implementation)}({', '.join(['T'] * builtin.needs_thread + arguments)})"
    return [
        Shortcut(
            "not M.tracking" if builtin.looks_inside else "True", f"B if type(B := {call}) is not int else B + 0.0"
        )
    ]


def for_member(writer: Writer, owner: Operand, name: str, values: list[Operand]) -> list[Shortcut]:
    found = []
    for type_name, sample in _RECEIVERS:
        builtin = find_member(sample, name)
        if builtin is None or not builtin.fewest_as_member <= len(values) <= len(builtin.parameters) - 1:
            continue
        receiver = f"type({owner.code}) is {type_name}"
        if type_name == "Struct":
            # A function under that key would be called instead, and looking for one is an event.
            receiver += f" and not M.tracking and {name.upper()!r} not in {owner.code}.data"
        arguments = [*values[: builtin.receiver], owner, *values[builtin.receiver :]]
        for test, result, effect in for_function(writer, builtin, arguments):
            if builtin.chains:
                result, effect = owner.code, f"{effect}; {result}" if effect else result
            found.append(Shortcut(test if receiver in test else f"{receiver} and {test}", result, effect))
    return found


@contextmanager
def unless(writer: Writer, shortcuts: list[Shortcut], result: str) -> Iterator[None]:
    """Tries each shortcut, and then whatever is written inside."""
    for index, each in enumerate(shortcuts):
        effect = each.effect and f"{each.effect}; "
        writer.line(f"{'elif' if index else 'if'} {each.test}: {effect}{result} = {each.result}")
    with writer.under("else:") if shortcuts else nullcontext():
        yield

"""Gives meaning to lists of names with and without values: attributes, parameters and the short forms of `param`."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from cfkernel.syntax.nodes import Argument, Constant, Expression, Name, Parameter
from cfkernel.syntax.source import ParseError, Position

_PARAM_ATTRIBUTES = ("name", "type", "default", "min", "max", "pattern", "maxlength", "attributecollection")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[0-9]++(?:\.[0-9]++)?")


class Attribute(NamedTuple):
    at: Position
    name: str
    value: Expression | None

    def spelled_out(self, name: str) -> "Attribute":
        """This word as the value of the attribute `name`."""
        return Attribute(self.at, name, Constant(self.at, self.name))


def truth_of(literal: str) -> bool | None:
    """What an attribute that is needed before the page runs says. None if it is neither true nor false."""
    return float(literal) != 0 if _NUMBER.fullmatch(literal) else _BOOLEANS.get(literal.lower())


def tag_arguments(attributes: Sequence[Attribute], *, valueless: str | bool) -> tuple[Argument, ...]:
    """`valueless` is what a name alone stands for: true in a tag, and an empty string in script."""
    seen = set()
    for attribute in attributes:
        if "." in attribute.name or "[" in attribute.name:
            hint = "If this starts a new statement, end the tag before it with a semicolon."
            raise ParseError(f"{attribute.name} cannot be the name of an attribute.", attribute.at, hint)
        if attribute.name.lower() in seen:
            hint = "Remove one, or check that the tag before it is ended."
            raise ParseError(f"The attribute {attribute.name} is given twice.", attribute.at, hint)
        seen.add(attribute.name.lower())
    return tuple(Argument(at, name, value or Constant(at, valueless)) for at, name, value in attributes)


def function_attributes(attributes: Sequence[Attribute]) -> tuple[Argument, ...]:
    """A bare word is its own text here, as in `localmode=modern`."""
    literal = [
        Attribute(at, name.lower(), Constant(value.at, value.name) if isinstance(value, Name) else value)
        for at, name, value in attributes
    ]
    return tag_arguments(literal, valueless="")


def script_parameter(words: Sequence[Attribute]) -> Parameter:
    """`required numeric n = 1 hint="..."`. As in Lucee, what follows the name and its default is only a note."""
    at = words[0].at
    required = len(words) > 1 and words[0].value is None and words[0].name.lower() == "required"
    if required:
        words = words[1:]
    typed = len(words) > 1 and words[0].value is None
    named = words[1] if typed else words[0]
    if "." in named.name or "[" in named.name:
        raise ParseError(f"{named.name} cannot be the name of a parameter.", named.at, "Use a plain name.")
    notes = tuple(Argument(word.at, word.name, word.value or Constant(word.at, "")) for word in words[1 + typed :])
    return Parameter(at, named.name, words[0].name if typed else "any", required, named.value, notes)


def spell_out_param(words: Sequence[Attribute]) -> list[Attribute]:
    """`param numeric a = 1` and its shorter forms, as `type`, `name` and `default`."""

    def is_attribute(word: Attribute) -> bool:
        return word.value is not None and word.name.lower() in _PARAM_ATTRIBUTES

    rest = list(words)
    spelled = []
    has_name = any(is_attribute(word) and word.name.lower() == "name" for word in words)
    if len(rest) > 1 and rest[0].value is None and (has_name or not is_attribute(rest[1])):
        spelled.append(rest.pop(0).spelled_out("type"))
    if rest and not has_name and not is_attribute(rest[0]):
        variable = rest.pop(0)
        spelled.append(variable.spelled_out("name"))
        if variable.value is not None:
            spelled.append(Attribute(variable.at, "default", variable.value))
    return spelled + rest


def spell_out_property(words: Sequence[Attribute]) -> list[Attribute]:
    """`property numeric total` and `property total`, as `type` and `name`."""
    bare = list(takewhile(lambda word: word.value is None, words))[:2]
    named = any(word.value is not None and word.name.lower() == "name" for word in words)
    roles = ["type"] if named else ["type", "name"][2 - len(bare) :]
    spelled = [word.spelled_out(role) for word, role in zip(bare, roles, strict=False)]
    return spelled + list(words[len(spelled) :])

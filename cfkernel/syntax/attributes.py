"""Gives meaning to lists of names with and without values: attributes, parameters and the short forms of `param`."""

from collections.abc import Sequence
from typing import NamedTuple

from cfkernel.messages import Words, say
from cfkernel.syntax.nodes import Argument, Constant, Expression, Parameter
from cfkernel.syntax.source import ParseError, Position

_PARAM_ATTRIBUTES = ("name", "type", "default", "min", "max", "pattern", "maxlength", "attributecollection")


class Attribute(NamedTuple):
    at: Position
    name: str
    value: Expression | None

    def spelled_out(self, name: str) -> "Attribute":
        """This word as the value of the attribute `name`."""
        return Attribute(self.at, name, Constant(self.at, self.name))


def tag_arguments(attributes: Sequence[Attribute], *, valueless: str | bool) -> tuple[Argument, ...]:
    """`valueless` is what a name alone stands for: true in a tag, and an empty string in script."""
    seen = set()
    for attribute in attributes:
        if "." in attribute.name or "[" in attribute.name:
            hint = say("slip.semicolon.maybe")
            raise ParseError(Words("syntax.attribute.name", name=attribute.name), attribute.at, hint)
        if attribute.name.lower() in seen:
            hint = say("slip.semicolon.twice") if attribute.at.line > attributes[0].at.line else say("slip.twice")
            raise ParseError(Words("syntax.attribute.twice", name=attribute.name), attribute.at, hint)
        seen.add(attribute.name.lower())
    return tuple(Argument(at, name, value or Constant(at, valueless)) for at, name, value in attributes)


def last_of_each(attributes: Sequence[Attribute]) -> list[Attribute]:
    """`property` and `param` may name an attribute twice."""
    return list({attribute.name.lower(): attribute for attribute in attributes}.values())


def declared_attributes(attributes: Sequence[Attribute]) -> tuple[Argument, ...]:
    """Those of a function, a component or a property, with their names in lower case."""
    return tag_arguments([each._replace(name=each.name.lower()) for each in attributes], valueless="")


def script_parameter(words: Sequence[Attribute]) -> Parameter:
    """`required numeric n = 1 hint="..."`. As in Lucee, what follows the name and its default is only a note."""
    at = words[0].at
    required = len(words) > 1 and words[0].value is None and words[0].name.lower() == "required"
    if required:
        words = words[1:]
    typed = len(words) > 1 and words[0].value is None
    named = words[1] if typed else words[0]
    if "." in named.name or "[" in named.name:
        raise ParseError(Words("syntax.parameter.name", name=named.name), named.at, say("hint.syntax.plain-name"))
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
    strangers = [word for word in rest if word.value is not None and not is_attribute(word)]
    if len(strangers) > 1:
        hint = say("slip.semicolon.stranger")
        raise ParseError(Words("syntax.param.attribute", name=strangers[0].name), strangers[0].at, hint)
    if not strangers:
        return spelled + rest
    # Lucee takes it for the `a = 1` of the short form. A `name`, and a `default` that stands before it, count for more.
    rest = [word._replace(name="default") if word in strangers else word for word in rest]
    return last_of_each([*spelled, strangers[0].spelled_out("name"), *reversed(rest)])


def spell_out_property(words: Sequence[Attribute]) -> list[Attribute]:
    """`property numeric total` and `property total`, as `type` and `name`. Other words with no value are notes."""
    given = {word.name.lower() for word in words if word.value is not None}
    if words and words[0].value is None and "." in words[0].name:
        words, given = [words[0].spelled_out("type"), *words[1:]], given | {"type"}
    bare = [word for word in words if word.value is None][: 0 if "name" in given else 1 if "type" in given else 2]
    roles = dict(zip(bare, ["type", "name"][2 - len(bare) :], strict=True))
    return [word.spelled_out(roles[word]) if word in roles else word for word in words]

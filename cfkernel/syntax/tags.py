"""Lowers a tag, with its body, to the nodes that script has for the same thing."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.nodes import Argument, Block, Expression
from cfkernel.syntax.settings import Settings, literal_text
from cfkernel.syntax.source import ParseError, Position

_PARENTS = {
    "else": "if",
    "elseif": "if",
    "case": "switch",
    "defaultcase": "switch",
    "catch": "try",
    "finally": "try",
    "argument": "function",
}
_OF_A_PARAMETER = ("name", "type", "required", "default")


@dataclass(frozen=True, slots=True)
class Element:
    """A start tag. One that is a part of another, such as `cfcatch`, waits with its `body` for its parent."""

    at: Position
    name: str
    attributes: tuple[Argument, ...]
    expression: Expression | None
    self_closed: bool
    body: Block = ()

    @property
    def settings(self) -> Settings:
        return Settings(self.attributes)

    def get(self, name: str) -> Expression | None:
        return self.settings.get(name)

    def need(self, name: str) -> Expression:
        if (value := self.get(name)) is None:
            raise ParseError(
                Words("syntax.tag.needs", tag=self.name, name=name), self.at, say("hint.syntax.tag.needs", name=name)
            )
        return value

    def allow(self, *names: str) -> None:
        for given in self.attributes:
            if str(given.name).lower() not in names:
                listed = say("syntax.list.and").join(names)
                hint = say("hint.syntax.takes", names=listed) if names else say("hint.syntax.takes.none")
                if self.name == "else":
                    hint = say("hint.syntax.elseif")
                raise ParseError(Words("syntax.tag.attribute", tag=self.name, name=given.name), given.at, hint)

    def literal(self, name: str, default: str | None = None) -> str:
        """With no default, the attribute must be there."""
        if default is None:
            self.need(name)
        return self.settings.text(name, default or "")

    def test(self) -> Expression:
        if self.expression is None:
            hint = say("hint.syntax.tag.condition", tag=self.name)
            raise ParseError(Words("syntax.tag.condition", tag=self.name), self.at, hint)
        return self.expression


Child = Block | Element


def block_of(children: Iterable[Child]) -> Block:
    statements: list[nodes.Statement] = []
    for child in children:
        if isinstance(child, Element):
            message = Words("syntax.tag.parent", tag=child.name, parent=_PARENTS[child.name])
            raise ParseError(message, child.at, say("hint.syntax.tag.parent"))
        statements += child
    return tuple(statements)


def default_last(cases: Sequence[nodes.Case]) -> tuple[nodes.Case, ...]:
    """Lucee moves the default to the end, which shows when a case falls through."""
    defaults = [case for case in cases if case.values is None]
    if len(defaults) > 1:
        raise ParseError(Words("syntax.switch.default"), defaults[1].at, say("hint.syntax.switch.default"))
    return (*(case for case in cases if case.values is not None), *defaults)


def lower(tag: Element, children: Sequence[Child] | None, suspicions: tuple[nodes.Suspicion, ...] = ()) -> Child:
    """`children` is None for a tag with no body."""
    if tag.name in _PARENTS:
        return replace(tag, body=block_of(children or ()))
    if tag.name in _OWN_NODES:
        return (_OWN_NODES[tag.name](tag, children or ()),)
    if tag.name == "set":
        return () if tag.expression is None else (nodes.Evaluate(tag.at, tag.expression, in_tag=True),)
    if tag.name == "loop" and tag.get("condition"):
        return (_while(tag, children or ()),)
    body = None if children is None else block_of(children)
    if tag.name == "output" and not tag.attributes:
        return body or ()
    return (nodes.Tag(tag.at, tag.name, tag.attributes, body, suspicions),)


def _split(children: Sequence[Child], *names: str) -> tuple[list[Element], Block]:
    """The parts with these names, and everything else."""
    parts = [child for child in children if isinstance(child, Element) and child.name in names]
    return parts, block_of(child for child in children if not (isinstance(child, Element) and child.name in names))


def _if(tag: Element, children: Sequence[Child]) -> nodes.Statement:
    branches: list[tuple[Element, list[Child]]] = [(tag, [])]
    for child in children:
        if not isinstance(child, Element) or child.name not in ("else", "elseif"):
            branches[-1][1].append(child)
        elif (last := branches[-1][0]).name == "else":
            message = Words("syntax.else.last", tag=child.name, line=last.at.line)
            raise ParseError(message, child.at, say("hint.syntax.else.last"))
        else:
            child.allow()
            branches.append((child, []))
    otherwise: Block = ()
    for head, body in reversed(branches):
        block = block_of(body)
        otherwise = block if head.name == "else" else (nodes.If(head.at, head.test(), block, otherwise),)
    return otherwise[0]


def _while(tag: Element, children: Sequence[Child]) -> nodes.Statement:
    tag.allow("condition", "label")
    test = tag.need("condition") if tag.attributes else tag.test()
    return nodes.Loop(tag.at, test, block_of(children), label=tag.literal("label", "") or None)


def _switch(tag: Element, children: Sequence[Child]) -> nodes.Statement:
    tag.allow("expression")
    # Lucee runs nothing that stands between the cases.
    parts, _ = _split(children, "case", "defaultcase")
    return nodes.Switch(tag.at, tag.need("expression"), default_last([_case(part) for part in parts]), breakable=False)


def _case(tag: Element) -> nodes.Case:
    if tag.name == "defaultcase":
        tag.allow()
        return nodes.Case(tag.at, None, tag.body)
    tag.allow("value", "delimiters")
    if (given := tag.get("delimiters")) and literal_text(given) is None:
        refused = nodes.Refused(given.at, Words("syntax.case.delimiters"), say("hint.attribute.plain"))
        return nodes.Case(tag.at, (refused,), tag.body)
    delimiters = tag.literal("delimiters", ",")
    if not isinstance(computed := tag.need("value"), nodes.Constant):
        return nodes.Case(tag.at, (computed,), tag.body, delimiters)
    text = tag.literal("value")
    values = re.split(f"[{re.escape(delimiters)}]", text) if delimiters else [text]
    return nodes.Case(tag.at, tuple(nodes.Constant(tag.at, value) for value in values), tag.body)


def _try(tag: Element, children: Sequence[Child]) -> nodes.Statement:
    tag.allow()
    parts, body = _split(children, "catch", "finally")
    if not parts:
        raise ParseError(Words("syntax.try.alone"), tag.at, say("hint.syntax.try.alone"))
    finals = [part for part in parts if part.name == "finally"]
    if len(finals) > 1:
        raise ParseError(Words("syntax.try.finally"), finals[1].at, say("hint.syntax.try.finally"))
    for final in finals:
        final.allow()
    catches = tuple(_catch(part) for part in parts if part.name == "catch")
    return nodes.Try(tag.at, body, catches, finals[0].body if finals else None, in_tag=True)


def _catch(tag: Element) -> nodes.Catch:
    variable: Expression | None = None
    for name in filter(None, tag.literal("name", "").split(".")):
        variable = nodes.Name(tag.at, name) if variable is None else nodes.Member(tag.at, variable, name)
    return nodes.Catch(tag.at, tag.literal("type", "any"), variable, tag.body)


def _parameter(tag: Element) -> nodes.Parameter:
    notes = tuple(each for each in tag.attributes if str(each.name).lower() not in _OF_A_PARAMETER)
    name, kind = tag.literal("name"), tag.literal("type", "any")
    by_value = tag.settings.choice("passby", "reference", "ref", "value") == "value"
    return nodes.Parameter(tag.at, name, kind, tag.settings.flag("required"), tag.get("default"), notes, by_value)


def _function(tag: Element, children: Sequence[Child]) -> nodes.Statement:
    tag.settings.choice("modifier", "abstract", "final", "static")
    arguments, body = _split(_without_blanks_before_arguments(children), "argument")
    parameters = tuple(map(_parameter, arguments))
    named = (replace(given, name=str(given.name).lower()) for given in tag.attributes)
    attributes = tuple(given for given in named if given.name != "name")
    return nodes.Declare(tag.at, nodes.Function(tag.at, tag.literal("name"), parameters, body, attributes))


def _without_blanks_before_arguments(children: Sequence[Child]) -> list[Child]:
    """Lucee does not print the white space that lays out a function's `cfargument` tags."""
    last = max((index for index, child in enumerate(children) if isinstance(child, Element)), default=0)
    kept: list[Child] = []
    for index, child in enumerate(children[:last]):
        match child:
            case (nodes.Text(value=nodes.Constant(value=str(text))),) if text.isspace():
                continue
            case (nodes.Text(),):
                return [*kept, *children[index:]]
        kept.append(child)
    return [*kept, *children[last:]]


def _jump(tag: Element, _: Sequence[Child]) -> nodes.Statement:
    kind = nodes.Break if tag.name == "break" else nodes.Continue
    match tag.expression:
        case None:
            return kind(tag.at, in_tag=True)
        case nodes.Name(name=label) | nodes.Constant(value=str(label)):
            return kind(tag.at, label, in_tag=True)
    raise ParseError(Words("syntax.tag.label", tag=tag.name), tag.at, say("hint.syntax.tag.label", tag=tag.name))


def _rethrow(tag: Element, _: Sequence[Child]) -> nodes.Statement:
    tag.allow()
    return nodes.Rethrow(tag.at)


_OWN_NODES: dict[str, Callable[[Element, Sequence[Child]], nodes.Statement]] = {
    "if": _if,
    "while": _while,
    "switch": _switch,
    "try": _try,
    "function": _function,
    "break": _jump,
    "continue": _jump,
    "rethrow": _rethrow,
    "return": lambda tag, _: nodes.Return(tag.at, tag.expression),
}

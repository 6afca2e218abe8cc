"""Lowers the parse tree of statements and tags to nodes. Every statement becomes a block, so that blocks flatten."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

from lark import Token

from cfkernel.messages import Words, say
from cfkernel.syntax import nodes, slips, vocabulary
from cfkernel.syntax.attributes import (
    Attribute,
    declared_attributes,
    last_of_each,
    spell_out_param,
    spell_out_property,
    tag_arguments,
)
from cfkernel.syntax.checks import check
from cfkernel.syntax.expressions import ExpressionLowering, start_of
from cfkernel.syntax.nesting import EndTag, Piece, nest
from cfkernel.syntax.nodes import Block, Expression
from cfkernel.syntax.source import ParseError, Position
from cfkernel.syntax.tags import Element, default_last
from cfkernel.syntax.words import needs_semicolon

_ACCESS = ("public", "private", "package", "remote")
_MODIFIERS = {"static": "static", "final": "modifier", "abstract": "modifier"}
_OF_A_PROPERTY = ("name", "type", "default", "required", "getter", "setter", "hint")
# What follows a tag's attributes in script: a block, a semicolon, or nothing before the end of the block round it.
Body = Block | None | Literal["unended"]


class Lowering(ExpressionLowering):
    def script(self, body: Block) -> Block:
        return body

    def template(self, *pieces: Piece) -> Block:
        return nest(pieces)

    def template_text(self, forced: Token | None, value: Expression) -> Block:
        return (nodes.Text(start_of(value), value, forced is not None),)

    def start_tag(self, name: Token, attributes: Sequence[Attribute], end: Token) -> Element:
        return Element(self._at(name), name.value, tag_arguments(attributes, valueless=True), None, end == "/>")

    def expression_tag(self, name: Token, value: Expression | None, end: Token) -> Element:
        return Element(self._at(name), name.value, (), value, end == "/>")

    def end_tag(self, name: Token) -> EndTag:
        return EndTag(self._at(name), name.value)

    def statements(self, *blocks: Block) -> Block:
        return tuple(chain.from_iterable(blocks))

    def block(self, body: Block) -> Block:
        return body

    def empty(self) -> Block:
        return ()

    def evaluate(self, value: Expression) -> Block:
        return (nodes.Evaluate(start_of(value), value),)

    def if_else(self, keyword: Token, test: Expression, then: Block, otherwise: Block | None) -> Block:
        return (nodes.If(self._at(keyword), test, then, otherwise or ()),)

    def labelled(self, label: Token | None, loop: nodes.Loop | nodes.ForIn) -> Block:
        return (replace(loop, label=label.value) if label else loop,)

    def while_loop(self, keyword: Token, test: Expression, body: Block) -> nodes.Loop:
        return nodes.Loop(self._at(keyword), test, body)

    def do_loop(self, keyword: Token, body: Block, _: Token, test: Expression) -> nodes.Loop:
        return nodes.Loop(self._at(keyword), test, body, test_first=False)

    def for_loop(
        self, keyword: Token, start: Expression | None, test: Expression | None, update: Expression | None, body: Block
    ) -> nodes.Loop:
        return nodes.Loop(self._at(keyword), test, body, start, update)

    def for_in(self, keyword: Token, target: Expression, collection: Expression, body: Block) -> nodes.ForIn:
        return nodes.ForIn(self._at(keyword), target, collection, body)

    def switch(self, keyword: Token, subject: Expression, *cases: nodes.Case) -> Block:
        return (nodes.Switch(self._at(keyword), subject, default_last(cases)),)

    def case(self, keyword: Token, value: Expression, body: Block) -> nodes.Case:
        return nodes.Case(self._at(keyword), (value,), body)

    def default(self, keyword: Token, body: Block) -> nodes.Case:
        return nodes.Case(self._at(keyword), None, body)

    def try_catch(self, keyword: Token, body: Block, catches: tuple[nodes.Catch, ...], final: Block | None) -> Block:
        return (nodes.Try(self._at(keyword), body, catches, final),)

    def try_finally(self, keyword: Token, body: Block, final: Block) -> Block:
        return (nodes.Try(self._at(keyword), body, (), final),)

    def catches(self, *catches: nodes.Catch) -> tuple[nodes.Catch, ...]:
        return catches

    def catch(self, keyword: Token, first: Token | Expression, rest: Sequence[Token], body: Block) -> nodes.Catch:
        at = self._at(keyword)
        match first, rest:
            case Token(), []:
                return nodes.Catch(at, "any", self._variable([first]), body)
            case ((Token(value=str(caught)) | nodes.Constant(value=str(caught))), _):
                return nodes.Catch(at, caught, self._variable(rest) if rest else None, body)
        raise ParseError(Words("syntax.catch.computed"), at, say("hint.syntax.catch.computed"))

    def words(self, *words: Token) -> Sequence[Token]:
        return words

    def _variable(self, words: Sequence[Token]) -> Expression:
        """`e`, `local.e` or `var e`."""
        at = self._at(words[-1])
        declared = len(words) == 2 and words[0].lower() == "var"
        if (len(words) > 1 and not declared) or "[" in words[-1]:
            raise ParseError(Words("syntax.catch.form"), at, say("hint.syntax.catch.form"))
        first, *members = words[-1].split(".")
        variable: Expression = nodes.Var(at, first) if declared else nodes.Name(at, first)
        for member in members:
            variable = nodes.Member(at, variable, member)
        return variable

    def return_value(self, keyword: Token, value: Expression | None) -> Block:
        return (nodes.Return(self._at(keyword), value),)

    def jump(self, keyword: Token, label: Token | None) -> Block:
        return (_jump(self._at(keyword), keyword.lower(), label.value if label else None),)

    def unended_word(self, word: Token) -> Block:
        return nodes.refusal(self._at(word), *needs_semicolon(word.lower()))

    def declare(
        self, head: Token, parameters: tuple[nodes.Parameter, ...], attributes: Sequence[Attribute], body: Body
    ) -> Block:
        at = self._at(head)
        *modifiers, _, name = head.split()
        implied: dict[str, Attribute] = {}
        for word in modifiers:
            key = "access" if word.lower() in _ACCESS else _MODIFIERS.get(word.lower(), "returntype")
            if key in implied:
                hint = say("hint.syntax.function.both")
                raise ParseError(
                    Words("syntax.function.both", name=name, first=implied[key].name, second=word), at, hint
                )
            implied[key] = Attribute(at, word, None)
        if body == "unended":
            self._notice(at, "semicolon")
        if not isinstance(body, tuple):
            implied["modifier"], body = Attribute(at, "abstract", None), ()
        if "static" in implied:
            implied["static" if "modifier" in implied else "modifier"] = implied.pop("static")
        written = {attribute.name.lower() for attribute in attributes}
        spelled = [word.spelled_out(key) for key, word in implied.items() if key not in written]
        declared = declared_attributes([*spelled, *self._function_attributes(attributes)])
        return (nodes.Declare(at, nodes.Function(at, name, parameters, body, declared)),)

    def modified(self, words: Token, assignment: Expression) -> Block:
        """`final a = 1` becomes a tag round the assignment."""
        body = self.evaluate(assignment)
        for word in words.split():
            body = (nodes.Tag(self._at(words), word, (), body),)
        return body

    def inline_component(self, token: Token, attributes: Sequence[Attribute], body: Block) -> Expression:
        program = nodes.Program(self._at(token), self.script_tag(token, attributes, body))
        check(program)
        return nodes.InlineComponent(program.at, program)

    def tag_body(self, body: Block | None = None) -> Block | None:
        return body

    def no_end(self) -> Body:
        return "unended"

    def more_attributes(self, *attributes: Attribute) -> Sequence[Attribute]:
        return attributes

    def unbraced_tag(self, token: Token, attributes: Sequence[Attribute], body: Block) -> Block:
        """Lucee takes the next statement for the body. Where a tag needs none, nobody means that."""
        if token in vocabulary.NEEDS_END_TAG:
            return self.script_tag(token, attributes, body)
        message = Words("syntax.tag.takes-next", name=token)
        return nodes.refusal(self._at(token), message, Words("hint.tag.semicolon")) + body

    def script_tag(self, token: Token, attributes: Sequence[Attribute], body: Body = None) -> Block:
        at, (*modifiers, name) = self._at(token), token.split()
        if body == "unended":
            self._notice(at, "semicolon")
            body = None
        if name == "output":
            self._notice(at, "output")
        suspicions = tuple(slips.swallowed(at, name, attributes)) if token.type == "TAG" else ()
        if body is not None:
            # Before a block, only a word alone can start a statement, as `lock` does.
            alone = {each.name.lower() for each in attributes if each.value is None}
            suspicions = tuple(each for each in suspicions if each.attribute in alone)
        if name == "property":
            # It is never run, and it can have any attribute.
            likely = (
                each.slip for each in suspicions if each.like_a_statement and each.attribute not in _OF_A_PROPERTY
            )
            self.notices += [nodes.Notice(slip.at, "slip.semicolon.property") for slip in likely]
        attributes = [*(Attribute(at, word, None).spelled_out("modifier") for word in modifiers), *attributes]
        if name == "param" and token.type == "TAG":
            attributes = last_of_each(spell_out_param(attributes))
        elif name == "property" and token.type == "TAG":
            self._check_commas(attributes)
            attributes = last_of_each(spell_out_property(attributes))
        elif name == "silent" and len(attributes) == 1 and attributes[0].value is None:
            attributes = [attributes[0].spelled_out("bufferOutput")]
        declares = name in vocabulary.DECLARING_TAGS
        arguments = declared_attributes(attributes) if declares else tag_arguments(attributes, valueless="")
        if name in ("break", "continue", "rethrow") and not arguments:
            return (_jump(at, name, None),)
        if name == "loop" and any(attribute.name.lower() == "condition" for attribute in attributes):
            raise ParseError(Words("syntax.loop.condition"), at, say("hint.syntax.loop.condition"))
        if name == "output" and not arguments:
            return body or ()
        if name in vocabulary.NEEDS_END_TAG:
            body = body or ()
        return (nodes.Tag(at, name, arguments, body, suspicions),)

    def short_tag(self, token: Token, value: Expression | None, more: Sequence[Attribute] | None) -> Block:
        attributes = list(more or ())
        if more:
            self._notice(self._at(token), "short-tag")
        implied = vocabulary.SHORT_TAGS.get(token.value, "value")
        match value:
            # Lucee reads a lone `throw type="x"` as an assignment, whose value is the message.
            case nodes.Assign(target=nodes.Name(name=name), operator=None) if more or name.lower() == implied:
                attributes.insert(0, Attribute(value.at, name, value.value))
            case Expression():
                attributes.insert(0, Attribute(start_of(value), implied, value))
        return (nodes.Tag(self._at(token), token.value, tag_arguments(attributes, valueless=""), None),)


def _jump(at: Position, keyword: str, label: str | None) -> nodes.Statement:
    if keyword != "rethrow":
        return nodes.Break(at, label) if keyword == "break" else nodes.Continue(at, label)
    if label is not None:
        raise ParseError(Words("syntax.rethrow.value"), at, say("hint.syntax.rethrow.value"))
    return nodes.Rethrow(at)

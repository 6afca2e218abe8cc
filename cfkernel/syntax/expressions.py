"""Lowers the parse tree of expressions to nodes. A method has the name of its rule in the grammar."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from lark import Token, Tree

from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.attributes import Attribute, declared_attributes, script_parameter
from cfkernel.syntax.cursor import Locator
from cfkernel.syntax.nodes import Block, Expression
from cfkernel.syntax.settings import literal_text
from cfkernel.syntax.source import ParseError, Position

# How far before an attribute a comma is looked for.
_LONGEST_GAP = 200
_VARIABLES = (nodes.Name, nodes.Member, nodes.Index)
_NEVER_NULL = ("+", "-", "*", "/", "\\", "%", "^", "&")


class Pair(NamedTuple):
    key: Expression
    value: Expression


class ArrowHead(NamedTuple):
    at: Position
    parameters: tuple[nodes.Parameter, ...]


Item = Expression | Pair


def start_of(node: Expression) -> Position:
    """Where an expression's text starts, as opposed to where its own operator or name stands."""
    while True:
        match node:
            case nodes.Binary(left=first) | nodes.Member(owner=first) | nodes.Index(owner=first):
                node = first
            case nodes.Call(callee=first) | nodes.Assign(target=first) | nodes.Conditional(test=first):
                node = first
            case nodes.Increment(target=first, prefix=False):
                node = first
            case _:
                return node.at


def dotted_path(node: Expression) -> list[str] | None:
    """The names in `a.b.c`. None for any other expression."""
    names = []
    while isinstance(node, nodes.Member):
        names.append(node.name)
        node = node.owner
    return [node.name, *reversed(names)] if isinstance(node, nodes.Name) else None


def as_spelled(node: Expression) -> Expression:
    """A number literal that stands where text is wanted."""
    return nodes.Constant(node.at, node.spelling) if isinstance(node, nodes.Constant) and node.spelling else node


def as_pair(item: Item) -> Pair | None:
    if isinstance(item, nodes.Assign) and item.operator is None:
        return Pair(item.target, item.value)
    return item if isinstance(item, Pair) else None


class ExpressionLowering:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        # "#x#" lowers to x, but as a key or a target it names what x holds.
        self._quoted: dict[Expression, Position] = {}
        # What stands in parentheses, and what stands between two # outside a string.
        self._grouped: set[Expression] = set()
        self._hashed: set[Expression] = set()
        self.notices: list[nodes.Notice] = []

    def lower(self, root: Tree[Token]) -> Any:
        """From the leaves up, without recursion. Lark's own transformer wraps each method anew at every call."""
        parents_first: list[Tree[Token]] = []
        pending = [root]
        while pending:
            parents_first.append(tree := pending.pop())
            pending += [child for child in tree.children if isinstance(child, Tree)]
        lowered: dict[int, Any] = {}
        for tree in reversed(parents_first):
            parts = [lowered.pop(id(child)) if isinstance(child, Tree) else child for child in tree.children]
            lowered[id(tree)] = self._lower_one(tree, parts)
        return lowered[id(root)]

    def _lower_one(self, tree: Tree[Token], parts: list[Any]) -> Any:
        return getattr(self, tree.data)(*parts)

    def _at(self, token: Token) -> Position:
        return self._locator.position(token.start_pos or 0)

    def _requoted(self, node: Expression) -> Expression:
        return nodes.Interpolation(self._quoted[node], (node,)) if node in self._quoted else node

    def _notice(self, at: Position, key: str) -> None:
        self.notices.append(nodes.Notice(at, f"notice.lucee.{key}"))

    def _check_commas(self, attributes: Sequence[Attribute]) -> None:
        for attribute in attributes[1:]:
            offset = self._locator.offset(attribute.at)
            if attribute.at.source.text[max(0, offset - _LONGEST_GAP) : offset].rstrip().endswith(","):
                self._notice(attribute.at, "comma")

    def _function_attributes(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        """A bare word is its own text. Lucee has that only for `localmode`, and otherwise wants a literal."""
        self._check_commas(attributes)
        found = []
        for at, name, value in attributes:
            is_mode = name.lower() == "localmode"
            path = dotted_path(value) if value and (is_mode or value not in self._quoted) else None
            if value and not is_mode and (path or name.lower() != "cachedwithin") and literal_text(value) is None:
                self._notice(at, "attribute")
            found.append(Attribute(at, name, nodes.Constant(at, ".".join(path)) if path else value))
        return found

    def _check_owner(self, owner: Expression, at: Position) -> None:
        callee = owner.callee if isinstance(owner, nodes.Call) else None
        calls_a_value = callee is not None and (callee in self._grouped or not isinstance(callee, _VARIABLES))
        if (calls_a_value or owner in self._hashed or isinstance(owner, nodes.Function)) and owner not in self._grouped:
            self._notice(at, "owner")

    def _check_sign(self, operator: Token, operand: Expression) -> None:
        is_signed = isinstance(operand, nodes.Unary) or (isinstance(operand, nodes.Increment) and operand.prefix)
        if operator != "not" and is_signed and not self._is_enclosed(operand):
            self._notice(self._at(operator), "signs")

    def _is_enclosed(self, node: Expression) -> bool:
        return node in self._grouped or node in self._hashed or node in self._quoted

    def group(self, value: Expression) -> Expression:
        self._grouped.add(value)
        return value

    def bare_hashed(self, value: Expression) -> Expression:
        self._hashed.add(value)
        self._grouped.discard(value)
        return value

    def expression(self, value: Expression) -> Expression:
        return value

    def text(self, token: Token) -> Expression:
        return nodes.Constant(self._at(token), token.value)

    def string(self, quote: Token, *parts: Expression) -> Expression:
        at = self._at(quote)
        match parts:
            case []:
                return nodes.Constant(at, "")
            case [nodes.Constant(value=value, spelling=spelling)]:
                return nodes.Constant(at, value, spelling)
            case [only]:
                self._quoted[only] = at
                return only
        return nodes.Interpolation(at, tuple(map(as_spelled, parts)))

    def number(self, token: Token) -> Expression:
        if math.isinf(value := float(token)):
            raise ParseError(Words("syntax.number"), self._at(token), say("hint.syntax.number"))
        spelling = "0" * token.startswith(".") + token + "0" * token.endswith(".")
        return nodes.Constant(self._at(token), value, "" if spelling == f"{value:.12g}" else spelling)

    def name(self, token: Token) -> Expression:
        if token.lower() in ("true", "false"):
            return nodes.Constant(self._at(token), token.lower() == "true")
        return nodes.Name(self._at(token), token.value)

    def var(self, keyword: Token, name: Token) -> Expression:
        return nodes.Var(self._at(keyword), name.value)

    def member(self, owner: Expression, name: Token) -> Expression:
        self._check_owner(owner, self._at(name))
        return nodes.Member(self._at(name), owner, name.value, safe=name.type == "SAFE_MEMBER")

    def index(self, owner: Expression, bracket: Token, index: Expression) -> Expression:
        self._check_owner(owner, self._at(bracket))
        if isinstance(owner, nodes.Constant | nodes.Interpolation):
            self._notice(self._at(bracket), "string-index")
        return nodes.Index(self._at(bracket), owner, as_spelled(index))

    def unary(self, operator: Token, operand: Expression) -> Expression:
        self._check_sign(operator, operand)
        return nodes.Unary(self._at(operator), operator.value, operand)

    def binary(self, left: Expression, operator: Token, right: Expression) -> Expression:
        if operator == "&":
            left, right = as_spelled(left), as_spelled(right)
        is_product = isinstance(right, nodes.Binary) and right.operator in ("*", "/", "\\")
        if operator == "%" and is_product and not self._is_enclosed(right):
            self._notice(self._at(operator), "remainder")
        return nodes.Binary(self._at(operator), operator.value, left, right)

    def elvis(self, left: Expression, operator: Token, right: Expression) -> Expression:
        match left:
            case nodes.Binary(operator=sign) | nodes.Unary(operator=sign) if sign not in _NEVER_NULL and sign != "?:":
                # Lucee drops a ?: that follows a comparison or logic, so it hides no error there.
                return left
            case nodes.Constant(value=bool()):
                return left
            case nodes.Binary(operator="?:"):
                pass
            case nodes.Binary() | nodes.Unary() | nodes.Constant() | nodes.Interpolation():
                hint = say("hint.syntax.elvis")
                raise ParseError(Words("syntax.elvis"), self._at(operator), hint)
        return nodes.Binary(self._at(operator), "?:", left, right)

    def conditional(self, test: Expression, then: Expression, otherwise: Expression) -> Expression:
        return nodes.Conditional(start_of(test), test, then, otherwise)

    def assign(self, target: Expression, operator: Token, value: Expression) -> Expression:
        compound = cast(nodes.BinaryOperator, operator.value) if operator.type == "COMPOUND" else None
        return nodes.Assign(
            start_of(target), self._requoted(target), as_spelled(value) if compound == "&" else value, compound
        )

    def step_before(self, operator: Token, target: Expression) -> Expression:
        return _increment(self._at(operator), target, operator, prefix=True)

    def step_after(self, target: Expression, operator: Token) -> Expression:
        return _increment(start_of(target), target, operator, prefix=False)

    def pair(self, key: Expression, value: Expression) -> Item:
        key = self._requoted(key)
        return _listen(key, value) if isinstance(key, nodes.Call | nodes.New) else Pair(key, value)

    def items(self, *items: Item) -> Sequence[Item]:
        return items

    def arguments(self, *items: Item) -> tuple[nodes.Argument, ...]:
        arguments = tuple(map(_argument, items))
        for argument in arguments:
            if (argument.name is None) != (arguments[0].name is None):
                hint = say("hint.syntax.arguments.mixed")
                raise ParseError(Words("syntax.arguments.mixed"), argument.at, hint)
        return arguments

    def call(self, callee: Expression, arguments: tuple[nodes.Argument, ...]) -> Expression:
        return nodes.Call(callee.at, callee, arguments)

    def static_member(self, owner: Expression, name: Token) -> Expression:
        return nodes.Member(self._at(name), nodes.Statics(start_of(owner), owner), name.value)

    def new(self, keyword: Token, name: Expression, arguments: tuple[nodes.Argument, ...]) -> Expression:
        return nodes.New(self._at(keyword), name, arguments)

    def listen(self, call: Expression, listener: Expression) -> Expression:
        return _listen(call, listener)

    def array(self, bracket: Token, items: Sequence[Item]) -> Expression:
        pairs = [pair for item in items if (pair := as_pair(item))]
        if not pairs:
            return nodes.ArrayLiteral(self._at(bracket), tuple(cast(Sequence[Expression], items)))
        if len(pairs) < len(items):
            hint = say("hint.syntax.keys.mixed")
            raise ParseError(Words("syntax.keys.mixed"), self._at(bracket), hint)
        return nodes.StructLiteral(self._at(bracket), tuple(map(_entry, pairs)), ordered=True)

    def empty_ordered_struct(self, bracket: Token, *_: Token) -> Expression:
        return nodes.StructLiteral(self._at(bracket), (), ordered=True)

    def struct(self, brace: Token, items: Sequence[Item]) -> Expression:
        entries = []
        for item in items:
            if pair := as_pair(item):
                entries.append(_entry(pair))
            elif isinstance(item, nodes.Name) and item not in self._quoted:
                entries.append(nodes.Entry(item.at, nodes.Name(item.at, item.name), True, item))
            else:
                hint = say("hint.syntax.key.missing")
                raise ParseError(Words("syntax.key.missing"), start_of(cast(Expression, item)), hint)
        return nodes.StructLiteral(self._at(brace), tuple(entries), ordered=False)

    def attribute(self, name: Token, value: Expression | None = None) -> Attribute:
        return Attribute(self._at(name), name.value, value)

    def attributes(self, *attributes: Attribute) -> Sequence[Attribute]:
        return attributes

    def parameter(self, *words: Attribute) -> nodes.Parameter:
        return script_parameter(words)

    def parameters(self, *parameters: nodes.Parameter) -> tuple[nodes.Parameter, ...]:
        return parameters

    def closure(
        self, keyword: Token, parameters: tuple[nodes.Parameter, ...], attributes: Sequence[Attribute], body: Block
    ) -> Expression:
        declared = declared_attributes(self._function_attributes(attributes))
        return nodes.Function(self._at(keyword), None, parameters, body, declared)

    def arrow_head(self, start: Token, parameters: Token | tuple[nodes.Parameter, ...]) -> ArrowHead:
        if isinstance(parameters, Token):
            self._notice(self._at(start), "arrow")
            parameters = (nodes.Parameter(self._at(parameters), parameters.value),)
        return ArrowHead(self._at(start), parameters)

    def arrow(self, head: ArrowHead, body: Expression | Block) -> Expression:
        if isinstance(body, Expression):
            body = (nodes.Return(start_of(body), body),)
        return nodes.Function(head.at, None, head.parameters, body, arrow=True)


def _increment(at: Position, target: Expression, operator: str, *, prefix: bool) -> Expression:
    if isinstance(target, nodes.Constant):
        return nodes.Refused(
            at, Words("syntax.increment", operator=operator), Words("hint.syntax.increment", sign=operator[0])
        )
    return nodes.Increment(at, target, 1 if operator == "++" else -1, prefix)


def _listen(call: Expression, listener: Expression) -> Expression:
    at = start_of(call)
    if not isinstance(call, nodes.Call | nodes.New):
        raise ParseError(Words("syntax.listener"), at, say("hint.syntax.listener"))
    work, find_listener = (nodes.Function(at, None, (), (nodes.Return(at, each),)) for each in (call, listener))
    return nodes.Listen(at, work, find_listener)


def _argument(item: Item) -> nodes.Argument:
    pair = as_pair(item)
    if pair is None:
        value = cast(Expression, item)
        return nodes.Argument(start_of(value), None, value)
    at = start_of(pair.key)
    match pair.key:
        case nodes.Constant(value=str(name)):
            return nodes.Argument(at, name, pair.value)
        case nodes.Constant(value=float(number)) if number.is_integer():
            return nodes.Argument(at, str(int(number)), pair.value)
        case key if path := dotted_path(key):
            return nodes.Argument(at, ".".join(path), pair.value)
    refused = nodes.Refused(at, Words("syntax.arguments.computed"), Words("hint.syntax.arguments.computed"))
    return nodes.Argument(at, "argumentCollection", refused)


def _entry(pair: Pair) -> nodes.Entry:
    at = start_of(pair.key)
    bare = dotted_path(pair.key) is not None
    if not bare and isinstance(pair.key, nodes.Member | nodes.Index | nodes.Var):
        # Lucee reads `{ list[1]: 2 }` as nested keys, which nobody means.
        hint = Words("hint.syntax.key.computed")
        refused = nodes.Refused(at, Words("syntax.key.computed"), hint)
        return nodes.Entry(at, refused, False, pair.value)
    return nodes.Entry(at, as_spelled(pair.key), bare, pair.value)

"""The syntax tree. Tags and script lower to the same nodes; `in_tag` marks those that Lucee treats differently.

Names keep the spelling that was typed, unless a field says otherwise.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Literal, TypeGuard

from cfkernel.messages import Words
from cfkernel.syntax.source import Position, Slip

BinaryOperator = Literal[
    "+", "-", "*", "/", "\\", "%", "^", "&",
    "==", "!=", "===", "!==", "<", "<=", ">", ">=", "contains", "does not contain",
    "and", "or", "xor", "eqv", "imp", "?:",
]  # fmt: skip


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    at: Position


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


Block = tuple[Statement, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Constant(Expression):
    """A string, a number (always a float) or a boolean. Where a number is cast to text as it is compiled, Lucee keeps
    its `spelling`, as in `"$" & 1.50`. One that would print so anyway has none.
    """

    value: str | float | bool
    spelling: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Interpolation(Expression):
    """A string with `#...#` in it. One that is only `"#x#"` lowers to `x` itself, which keeps its type."""

    parts: tuple[Expression, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Name(Expression):
    """A bare name, scopes included."""

    name: str


@dataclass(frozen=True, slots=True, eq=False)
class Member(Expression):
    """`owner.name`, or `owner?.name` when `safe`. Its position is that of the name."""

    owner: Expression
    name: str
    safe: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Index(Expression):
    owner: Expression
    index: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Argument(Node):
    """An argument of a call, or an attribute of a tag. One with no value holds `true`, or `""` in script."""

    name: str | None
    value: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Call(Expression):
    """Its arguments are all named or all positional. Its position is the callee's."""

    callee: Expression
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, slots=True, eq=False)
class New(Expression):
    name: Expression
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, slots=True, eq=False)
class InlineComponent(Expression):
    """`new component { }`. It shares nothing with the code round it, so `walk` does not go into its `program`."""

    program: Program


@dataclass(frozen=True, slots=True, eq=False)
class Statics(Expression):
    """The `owner::` of `owner::name`, which is a `Member` of it."""

    owner: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Listen(Expression):
    """`work():listener`. Each side is wrapped in a closure, since the new thread evaluates both."""

    call: Expression
    listener: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Refused(Expression):
    """Stands for code that Lucee compiles and we cannot run. It stops the run, but only if it is reached."""

    message: Words
    hint: str | Words = ""


@dataclass(frozen=True, slots=True, eq=False)
class ArrayLiteral(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Entry(Node):
    """One pair of a struct literal. A bare key is a `Name`, and a dotted one a `Member`; neither is looked up."""

    key: Expression
    bare: bool
    value: Expression


@dataclass(frozen=True, slots=True, eq=False)
class StructLiteral(Expression):
    entries: tuple[Entry, ...]
    ordered: bool


@dataclass(frozen=True, slots=True, eq=False)
class Unary(Expression):
    operator: Literal["-", "+", "not"]
    operand: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Binary(Expression):
    """Its position is the operator's."""

    operator: BinaryOperator
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Conditional(Expression):
    test: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Assign(Expression):
    """`target = value`, or `target += value` when `operator` is set.

    The target is a `Name`, `Member` or `Index`; in `"a#n#" = 1` it is a `Constant` or an `Interpolation`.
    """

    target: Expression
    value: Expression
    operator: BinaryOperator | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Increment(Expression):
    target: Expression
    by: Literal[1, -1]
    prefix: bool


@dataclass(frozen=True, slots=True, eq=False)
class Var(Expression):
    """`var name`, as an assignment's target, as a for-in variable, or alone. `var a.b` is a `Member` of it."""

    name: str


@dataclass(frozen=True, slots=True, eq=False)
class Parameter(Node):
    """`notes` are its other attributes, such as `hint`, which only `getMetadata` reads. `by_value` is from `passby`."""

    name: str
    type: str = "any"
    required: bool = False
    default: Expression | None = None
    notes: tuple[Argument, ...] = ()
    by_value: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Function(Expression):
    """A closure or an arrow, or the subject of a `Declare`. An arrow's expression lowers to a `Return`.

    `attributes` has lower-case names: `returntype`, `access`, `output`, `localmode` and any others.
    """

    name: str | None
    parameters: tuple[Parameter, ...]
    body: Block
    attributes: tuple[Argument, ...] = ()
    arrow: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Text(Statement):
    """Template text. With `forced` it stands in `cfoutput`, so `enablecfoutputonly` does not hide it."""

    value: Expression
    forced: bool


@dataclass(frozen=True, slots=True, eq=False)
class Evaluate(Statement):
    expression: Expression
    in_tag: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Declare(Statement):
    function: Function


@dataclass(frozen=True, slots=True, eq=False)
class If(Statement):
    test: Expression
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True, slots=True, eq=False)
class Loop(Statement):
    """`while`, `for (;;)`, `cfwhile` and `cfloop condition`; `do ... while` when not `test_first`."""

    test: Expression | None
    body: Block
    start: Expression | None = None
    update: Expression | None = None
    test_first: bool = True
    label: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class ForIn(Statement):
    target: Expression
    collection: Expression
    body: Block
    label: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Case(Node):
    """`values` is None for the default. `cfcase` lowers to one value for each list element.

    A computed list stays one value, and has `delimiters`.
    """

    values: tuple[Expression, ...] | None
    body: Block
    delimiters: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Switch(Statement):
    """Cases fall through. Without `breakable` (`cfswitch`) they do not, and a `Break` belongs to the enclosing loop."""

    subject: Expression
    cases: tuple[Case, ...]
    breakable: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class Break(Statement):
    label: str | None = None
    in_tag: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Continue(Statement):
    label: str | None = None
    in_tag: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Return(Statement):
    value: Expression | None


@dataclass(frozen=True, slots=True, eq=False)
class Catch(Node):
    """`variable` is None for a `cfcatch` that names none."""

    type: str
    variable: Expression | None
    body: Block


@dataclass(frozen=True, slots=True, eq=False)
class Try(Statement):
    body: Block
    catches: tuple[Catch, ...]
    final: Block | None
    in_tag: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Rethrow(Statement):
    pass


@dataclass(frozen=True, slots=True, eq=False)
class Suspicion:
    """A tag's `slip`, unless it rests on an `attribute` that the tag has a use for. Only the compiler knows that."""

    slip: Slip
    attribute: str = ""
    # Whether that attribute is also laid out in every way as a statement is.
    like_a_statement: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Tag(Statement):
    """Any tag with no node of its own, known or not: `<cflock>`, `lock name="a" {}` and `cflock(name="a") {}`.

    `name` is lower case, without `cf`. `body` is None when it has none. Short forms are spelled out:
    `throw "x"` has `message`, and `param numeric a = 1` has `type`, `name` and `default`.
    """

    name: str
    attributes: tuple[Argument, ...]
    body: Block | None
    suspicions: tuple[Suspicion, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Notice(Node):
    """Marks code that runs here, but not on Lucee. `key` is that of a message which says what to write instead."""

    key: str


@dataclass(frozen=True, slots=True, eq=False)
class Program(Node):
    """`open_ended` says that it is script whose last statement is an expression with no semicolon."""

    body: Block
    open_ended: bool = False
    notices: tuple[Notice, ...] = ()


def is_tag(node: Node, *names: str) -> TypeGuard[Tag]:
    return isinstance(node, Tag) and node.name in names


def refusal(at: Position, message: Words, hint: str | Words = "") -> Block:
    return (Evaluate(at, Refused(at, message, hint)),)


_NO_PARTS = ("at", "program", "notes", "notices", "suspicions")
_PARTS: dict[type[Node], list[str]] = {}


def children(parent: Node) -> Iterator[Node]:
    if (names := _PARTS.get(type(parent))) is None:
        names = _PARTS[type(parent)] = [field.name for field in fields(parent) if field.name not in _NO_PARTS]
    for name in names:
        value = getattr(parent, name)
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from value


def walk(root: Node) -> Iterator[Node]:
    """Every node under `root`, itself included, in source order."""
    pending = [root]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(list(children(current))))

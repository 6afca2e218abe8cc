"""Writes Python generator functions, and remembers the CFML position of every line.

Generated code follows one rule: a value that lives across a yield is in a named local, never on Python's operand
stack, so that a thread's whole state can be read from its frames. `T` is the thread, `F` its frame, `M` the machine,
and `V`, `L` and `A` are the dictionaries of `variables`, `local` and `arguments`. User text enters only through `repr`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, Literal, NamedTuple

from cfkernel.machine.events import Site
from cfkernel.machine.lifecycle import POSITIONS
from cfkernel.machine.spinning import MOST_RETRACKS
from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.source import ParseError, Position
from cfkernel.values.casts import to_int
from cfkernel.values.functions import Parameter

# How bare names reach their scopes. A `sealed` call's own scopes can never be shared, so they need no check; an
# `open` one's can; and `unknown` code, such as that of evaluate(), may run in any frame.
Mode = Literal["page", "sealed", "open", "unknown"]
Kind = Literal["number", "string", "boolean", "any"]
# Python's tokenizer stops at 100.
MOST_INDENT = 95
# Python allows 20 nested loops and trys, but the compiler of 3.12.1 crashes on a generator with 19 trys.
MOST_NESTED_BLOCKS = 18
MOST_RELEASED = 24
# What the body of a CFML function takes.
CALL = "T, F, V, L, A"


class Operand(NamedTuple):
    """A literal or a local of the generated code, and what is known of its type."""

    code: str
    kind: Kind = "any"
    # The value of a literal.
    literal: str | float | None = None


class Jump(NamedTuple):
    kind: Literal["break", "continue", "return"]
    target: Barrier | None = None


@dataclass(eq=False)
class Barrier:
    """A Python loop or function that a jump must be relayed through. `exits` are the jumps that left it."""

    kind: Literal["loop", "switch", "guard", "outline"]
    signal: str
    label: str | None = None
    exits: list[Jump] = field(default_factory=list)


class Callee(NamedTuple):
    """A function of this unit whose body a call may enter by itself. `code` and `body` are names in generated code."""

    code: str
    body: str
    parameters: tuple[Parameter, ...]
    returns: str
    closure: bool
    silent: bool


class Unit:
    """One compilation: its functions' lines, and the constants that they name."""

    def __init__(self, namespace: dict[str, Any], *, in_component: bool = False, sees_columns: bool = False) -> None:
        self.imports: tuple[str, ...] = ()
        # A component's code has its definition as `D`.
        self.in_component = in_component
        # Whether its bare names may be the columns of a query that is being looped over.
        self.sees_columns = sees_columns
        self.namespace = dict(namespace)
        self.lines: list[tuple[str, Position]] = []
        self.spellings: dict[str, str] = {}
        self.misdirected: dict[nodes.Node, nodes.Break | nodes.Continue] = {}
        # The function that a name probably means. A call checks before it relies on that. None is one from elsewhere.
        self.callees: dict[str, Callee | None] = {}
        self.assigned_to: dict[nodes.Node, str] = {}
        self.sql_texts: set[nodes.Text] = set()
        # The `encodeFor` of the innermost `cfoutput` round a piece of text.
        self.encoded_for: dict[nodes.Text, nodes.Expression] = {}
        self._names = 0

    def fresh_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def constant(self, value: object) -> str:
        name = self.fresh_name("c")
        self.namespace[name] = value
        return name

    def key(self, name: str) -> str:
        """A name as a dictionary key. Its typed spelling is kept for the widget."""
        self.spellings.setdefault(name.upper(), name)
        return repr(name.upper())

    def load(self) -> dict[str, Any]:
        self.namespace[POSITIONS] = [None, *(at for _, at in self.lines)]
        exec(compile("\n".join(text for text, _ in self.lines), "<cfml>", "exec"), self.namespace)
        return self.namespace


@singledispatch
def compile_expression(node: nodes.Expression, writer: Writer) -> Operand:
    raise NotImplementedError(type(node).__name__)


@singledispatch
def compile_statement(node: nodes.Statement, writer: Writer) -> None:
    raise NotImplementedError(type(node).__name__)


class Writer:
    """One generator function in the making.

    `outermost` code is a page or a thread's body. `nested` code is a closure whose `variables` also covers the scopes
    of the function that made it.
    """

    def __init__(self, unit: Unit, at: Position, mode: Mode, *, outermost: bool, nested: bool = False) -> None:
        self.unit = unit
        self.at = at
        self.mode = mode
        self.outermost = outermost
        self.nested = nested
        self.name = unit.fresh_name("f")
        self.lines: list[tuple[str, Position]] = []
        self.indent = 1
        self.blocks = 0
        self.temporaries = 0
        self.barriers: list[Barrier] = []
        self.catching: str | None = None
        # The names of the enclosing tags that loop over a query.
        self.query_tags: tuple[str, ...] = ()
        # Where a bare name is likely to be, so that the fast path looks there first.
        self.parameters: frozenset[str] = frozenset()
        self.declared: set[str] = set()
        self.hoisted: set[nodes.Declare] = set()
        # Whether a bare write that finds no local or argument goes further out.
        self.writes_through = False
        self.may_have_locals = True
        # The variables that a fast loop keeps at hand, by key.
        self.held: dict[str, Operand] = {}
        # The expression whose value each temporary holds, to name it in a step.
        self.origins: dict[str, nodes.Expression] = {}
        # The latest expression that is a statement of its own.
        self.discarded: nodes.Expression | None = None
        self._most_temporaries = 0
        self._releases: list[tuple[int, int]] = []

    def line(self, text: str) -> None:
        self.lines.append((" " * self.indent + text, self.at))

    @contextmanager
    def under(self, header: str) -> Iterator[None]:
        counted = header.startswith(("while", "for", "try"))
        self.line(header)
        start = len(self.lines)
        self.indent += 1
        self.blocks += counted
        if self.indent > MOST_INDENT or self.blocks > MOST_NESTED_BLOCKS:
            limit = MOST_INDENT if self.indent > MOST_INDENT else MOST_NESTED_BLOCKS
            message = Words("syntax.nested.expression", limit=limit)
            raise ParseError(message, self.at, say("hint.nested.expression"))
        yield
        if len(self.lines) == start:
            self.line("pass")
        self.indent -= 1
        self.blocks -= counted

    def temporary(self) -> str:
        self.temporaries += 1
        self._most_temporaries = max(self._most_temporaries, self.temporaries)
        name = f"t{self.temporaries}"
        self.origins.pop(name, None)
        return name

    def store(self, code: str, kind: Kind = "any") -> Operand:
        name = self.temporary()
        self.line(f"{name} = {code}")
        return Operand(name, kind)

    def condition(self, node: nodes.Expression) -> str:
        """Code for an `if`, which must be written next. Python compares faster there than in an assignment."""
        in_use = self.temporaries
        value = self.expression(node)
        self.at, self.temporaries = node.at, in_use
        return self.test_of(value)

    def test_of(self, value: Operand) -> str:
        """Takes back the latest line, if all that it did was to store this boolean."""
        text, at = self.lines[-1] if self.lines else ("", self.at)
        stores = f"{' ' * self.indent}{value.code} = "
        if value.kind != "boolean" or not text.startswith(stores) or "yield" in text:
            return boolean(value)
        self.lines.pop()
        self.at = at
        return f"({text.removeprefix(stores)})"

    def release_temporaries(self) -> None:
        """Empties those that are not in use: Python extends a string in place only if nothing else refers to it."""
        self._releases.append((len(self.lines), self.temporaries))
        self.line("")

    def refuse(self, feature: Words) -> None:
        """Stops a run that reaches this line, since Lucee has the feature and we do not."""
        self.line(f"raise unsupported({self.unit.constant(feature)})")

    def site(self, owner: str = "", name: str = "") -> str:
        return self.unit.constant(Site(self.at, owner, name, name.upper()))

    def expression(self, node: nodes.Expression) -> Operand:
        outer, self.at = self.at, node.at
        operand = compile_expression(node, self)
        self.at, self.origins[operand.code] = outer, node
        return operand

    def statement(self, node: nodes.Statement) -> None:
        outer, self.at, in_use = self.at, node.at, self.temporaries
        compile_statement(node, self)
        self.at, self.temporaries = outer, in_use

    @property
    def in_loop(self) -> bool:
        return any(barrier.kind == "loop" for barrier in self.barriers)

    @property
    def may_repeat(self) -> bool:
        """Only such code repays the time that it takes to compile its fast paths."""
        return self.in_loop or not self.outermost

    def track_again(self) -> None:
        if not self.in_loop:
            has_turns = "" if self.outermost else f"T.retracked < {MOST_RETRACKS} and "
            self.line(f"if {has_turns}not M.tracking: track_again(T, {self.outermost})")

    def finish(self, parameters: str = "T, F") -> str:
        """Adds the function to its unit, and returns its name."""
        head = [f"def {self.name}({parameters}):", " M = T.machine"]
        if parameters != CALL:
            head += [" V = F.variables.data"]
            head += [" L = F.local.data", " A = F.arguments.data"] if self.mode in ("sealed", "open") else []
        for index, in_use in self._releases:
            indent, at = self.lines[index]
            spare = range(in_use + 1, min(self._most_temporaries, in_use + MOST_RELEASED) + 1)
            self.lines[index] = (f"{indent}{''.join(f't{each} = ' for each in spare)}None", at)
        self.unit.lines += [(text, self.at) for text in head] + self.lines + [(" if 0: yield", self.at)]
        return self.name


def number(operand: Operand) -> str:
    code = operand.code
    if operand.kind == "any":
        return f"({code} if type({code}) is float else to_number({code}))"
    return code if operand.kind == "number" else f"to_number({code})"


def whole(operand: Operand) -> str:
    code = operand.code
    if isinstance(operand.literal, float):
        return f"({to_int(operand.literal)})"
    return f"(floor({code}) if type({code}) is float and 0.0 <= {code} < 2e9 else to_int({code}))"


def string(operand: Operand) -> str:
    code = operand.code
    if operand.kind == "any":
        return f"({code} if type({code}) is str else to_string({code}))"
    return code if operand.kind == "string" else f"to_string({code})"


def boolean(operand: Operand) -> str:
    code = operand.code
    if operand.kind == "any":
        return f"({code} is True or ({code} is not False and to_boolean({code})))"
    return code if operand.kind == "boolean" else f"to_boolean({code})"

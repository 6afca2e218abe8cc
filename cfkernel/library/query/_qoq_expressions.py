"""The expressions of a query of queries, as Python functions of a group of rows."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlglot import exp

from cfkernel.library.query._column_types import kind_of
from cfkernel.library.query._qoq_parsing import only, refusal
from cfkernel.library.query._qoq_rules import BeyondEngine, OwnRules, illegal
from cfkernel.values import casts
from cfkernel.values.errors import CfmlError
from cfkernel.values.queries import Query, database_error

# For each table, a position in it; or None where an outer join found no row.
Row = tuple[int | None, ...]
# Outside an aggregate, a group stands for its first row.
Formula = Callable[[list[Row]], Any]
AGGREGATES = ("count", "sum", "avg", "min", "max")
_SIGNS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.DPipe: "||"}
_TESTS = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}
_CASTS: dict[str, Callable[[Any], Any]] = {"string": casts.to_string, "numeric": casts.to_number, "date": casts.to_date}


def failed() -> CfmlError:
    # verbatim: Lucee's message.
    return database_error("QoQ HSQLDB: error executing sql statement on query.")


def is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in AGGREGATES


class Table(NamedTuple):
    name: str
    query: Query


def _three_valued(decisive: bool, truths: Iterable[bool | None]) -> bool | None:
    unknown = False
    for truth in truths:
        if truth is decisive:
            return decisive
        unknown = unknown or truth is None
    return None if unknown else not decisive


@dataclass
class Formulas:
    """`select` gives the rows of a subquery."""

    rules: OwnRules
    tables: list[Table]
    params: list[Any]
    select: Callable[[exp.Expr], list[list[Any]]]

    def locate(self, node: exp.Column) -> tuple[int, Query]:
        for at, (name, query) in enumerate(self.tables):
            if (self.rules.is_own or node.table.upper() in ("", name)) and query.find(node.name) is not None:
                return at, query
        if self.rules.is_own and node.find_ancestor(exp.Where, exp.Group):
            names = ", ".join(self.tables[0].query.names()).upper()
            raise illegal(f"Column [{node.name}] not found in query, Columns are [{names}]")
        raise refusal(node) if node.find_ancestor(exp.Subquery, exp.Having, exp.Order) else failed()

    def cell(self, node: exp.Expr) -> Formula:
        """A column keeps its nulls here."""
        if not isinstance(node, exp.Column):
            return self.of(node)
        at, query = self.locate(node)
        cells = self.rules.cells(query, node.name)
        return lambda rows: cells[place] if rows and (place := rows[0][at]) is not None else None

    def test(self, node: exp.Expr) -> Formula:
        formula, truth = self.of(node), self.rules.truth
        return lambda rows: truth(formula(rows))

    def _compared(self, test: Callable[[int, int], bool], left: Any, right: Any) -> bool | None:
        return None if (order := self.rules.compare(left, right)) is None else test(order, 0)

    def _negated(self, formula: Formula, negated: object = True) -> Formula:
        return (lambda rows: None if (truth := formula(rows)) is None else not truth) if negated else formula

    def _subquery(self, node: exp.Expr) -> list[Any]:
        rows = [] if self.rules.is_own else self.select(node.unnest())
        if self.rules.is_own or any(len(each) != 1 for each in rows):
            raise BeyondEngine
        return [each[0] for each in rows]

    def of(self, node: exp.Expr) -> Formula:
        rules = self.rules
        match node:
            case exp.Paren():
                return self.of(node.this)
            case exp.Column():
                cell = self.cell(node)
                return lambda rows: rules.operand(cell(rows))
            case exp.Literal() | exp.Boolean() | exp.Null():
                value = rules.number(node.name) if node.is_number else node.this
                return lambda _: value
            case exp.Neg():
                operand = self.of(node.this)
                return lambda rows: rules.call("negative", [operand(rows)])
            case exp.Anonymous():
                return self._aggregate(node) if is_aggregate(node) else self._call(node.name.lower(), node.expressions)
            case exp.Cast() if rules.is_own and (cast := _CASTS.get(node.to.meta.get("written", ""))):
                operand = self.of(node.this)
                return lambda rows: cast(operand(rows))
            case exp.Subquery() if len(found := self._subquery(node)) <= 1:
                return lambda _: found[0] if found else None
            case exp.Binary() if type(node) in _SIGNS:
                return self._arithmetic(_SIGNS[type(node)], node)
        return self._condition(node)

    def _arithmetic(self, sign: str, node: exp.Binary) -> Formula:
        left, right, calculate = self.of(node.this), self.of(node.expression), self.rules.calculate
        if sign == "/" and not self.rules.is_own and any("." in each.name for each in node.find_all(exp.Literal)):
            # HyperSQL would cut the result to the literal's scale.
            raise BeyondEngine

        def formula(rows: list[Row]) -> Any:
            try:
                return calculate(sign, left(rows), right(rows))
            except ZeroDivisionError:
                where = f"[{node.sql()}] in row {(rows[0][0] or 0) + 1 if rows else 1}"
                raise illegal(f"Divide by zero not allowed.  Encountered while evaluating {where}") from None

        return formula

    def _condition(self, node: exp.Expr) -> Formula:
        match node:
            case exp.And() | exp.Or():
                parts = [self.test(each) for each in node.flatten(unnest=False)]
                return lambda rows: _three_valued(isinstance(node, exp.Or), (each(rows) for each in parts))
            case exp.Not():
                if self.rules.is_own and isinstance(node.this, exp.Between):
                    raise BeyondEngine
                return self._negated(self.test(node.this))
            case exp.Is() if isinstance(node.expression, exp.Null):
                cell = self.cell(node.this)
                return self._negated(lambda rows: cell(rows) is None, node.args.get("negate"))
            case exp.Binary() if test := _TESTS.get(type(node)):
                left, right = self.of(node.this), self.of(node.expression)
                return lambda rows: self._compared(test, left(rows), right(rows))
            case exp.Between():
                only(node, "this", "low", "high")
                subject = self.of(node.this)
                ends = [(operator.ge, self.of(node.args["low"])), (operator.le, self.of(node.args["high"]))]
                return lambda rows: _three_valued(
                    False, (self._compared(each, subject(rows), end(rows)) for each, end in ends)
                )
            case exp.In() if node.expressions or node.args.get("query"):
                subject, items = self.of(node.this), list(map(self.of, node.expressions))
                found = [] if items else self._subquery(node.args["query"])

                def is_among(rows: list[Row]) -> bool | None:
                    value, others = subject(rows), found or (each(rows) for each in items)
                    return _three_valued(True, (self._compared(operator.eq, value, each) for each in others))

                return is_among
            case exp.Like() | exp.Escape(this=exp.Like()):
                like, escape = (node.this, node.expression.name) if isinstance(node, exp.Escape) else (node, "")
                subject, pattern = self.of(like.this), self.of(like.expression)
                return self._negated(
                    lambda rows: self.rules.like(subject(rows), pattern(rows), escape), like.args.get("negate")
                )
        raise refusal(node)

    def _call(self, name: str, arguments: list[exp.Expr]) -> Formula:
        if name == "parameter__":
            if (at := int(arguments[0].name)) >= len(self.params):
                # verbatim: Lucee's message.
                raise database_error("Invalid SQL Statement. Not enough parameters provided.")
            return lambda _: self.params[at]
        if name == "date__":
            return lambda _: casts.to_date(arguments[0].name)
        if name == "coalesce" or (name == "isnull" and len(arguments) == 2):
            cells = list(map(self.cell, arguments))
            return lambda rows: next((value for each in cells if (value := each(rows)) is not None), None)
        operands = list(map(self.of, arguments))
        return lambda rows: self.rules.call(name, [each(rows) for each in operands])

    def _aggregate(self, node: exp.Anonymous) -> Formula:
        name, distinct = node.name.lower(), bool(node.expressions) and isinstance(node.expressions[0], exp.Distinct)
        arguments = node.expressions[0].expressions if distinct else node.expressions
        if (
            len(arguments) != 1
            or any(map(is_aggregate, arguments[0].walk()))
            or isinstance(node.find_ancestor(exp.Where, exp.Select), exp.Where)
        ):
            raise refusal(node)
        (argument,) = arguments
        cell = (lambda _: 1) if name == "count" and isinstance(argument, exp.Star) else self.cell(argument)
        kind = kind_of(self.locate(argument)[1], argument.name) if isinstance(argument, exp.Column) else None

        def formula(rows: list[Row]) -> Any:
            values = [value for each in rows if (value := cell([each])) is not None]
            numeric = kind == "numeric" if kind else bool(values) and casts.is_number(values[0])
            return self.rules.aggregate(name, values, numeric, distinct)

        return formula

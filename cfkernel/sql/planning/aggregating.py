"""Aggregates and window functions."""

from __future__ import annotations

import json
from typing import NamedTuple

from sqlglot import exp

from cfkernel.sql import types
from cfkernel.sql.errors import SqlError
from cfkernel.sql.planning import nodes
from cfkernel.sql.planning import typing_rules as rules
from cfkernel.sql.planning.calls import no_function, scalar_call
from cfkernel.sql.planning.expressions import condition, translate, translates
from cfkernel.sql.planning.scopes import Scope, Term, Use, collated
from cfkernel.sql.types import BIGINT, BOOLEAN, DOUBLE, INTERVAL, NUMERIC, TEXT

# For each aggregate, the types that it takes, with the type that it gives for each.
AGGREGATES: dict[str, dict[str, str]] = {
    "count": {},
    "sum": {
        types.SMALLINT: BIGINT,
        types.INTEGER: BIGINT,
        BIGINT: NUMERIC,
        **{name: name for name in (NUMERIC, *types.FLOATS, INTERVAL)},
    },
    "avg": {**dict.fromkeys(types.NUMBERS, NUMERIC), **dict.fromkeys(types.FLOATS, DOUBLE), INTERVAL: INTERVAL},
    **{
        aggregate: {name: name for name in (*types.NUMBERS, *types.MOMENTS, types.TIME, INTERVAL, *types.TEXTS)}
        | {types.VARCHAR: TEXT}
        for aggregate in ("min", "max")
    },
    **{aggregate: {BOOLEAN: BOOLEAN} for aggregate in ("bool_and", "every", "bool_or")},
    "string_agg": dict.fromkeys(types.TEXTS, TEXT),
}
_NATIVE_NAMES = {"bool_and": "min", "every": "min", "bool_or": "max"}
_RANKS = {"row_number": BIGINT, "rank": BIGINT, "dense_rank": BIGINT, "percent_rank": DOUBLE, "cume_dist": DOUBLE}
_PICKS = ("lag", "lead", "first_value", "last_value")
# verbatim: it is only compared.
_NESTED = "an aggregate"


class SortKey(NamedTuple):
    term: Term
    descending: bool = False
    nulls_first: bool = False

    @classmethod
    def of(cls, term: Term, node: exp.Expr) -> SortKey:
        nodes.only(node, "this", "desc", "nulls_first")
        return cls(term, bool(node.args.get("desc")), bool(node.args.get("nulls_first")))

    def sql(self, subject: str | None = None) -> str:
        direction, nulls = "DESC" if self.descending else "ASC", "FIRST" if self.nulls_first else "LAST"
        return f"{collated(self.term, subject)} {direction} NULLS {nulls}"


def _settled(scope: Scope, node: exp.Expr) -> Term:
    return rules.settled(scope.planner, translate(scope, node))


def _sort_keys(scope: Scope, order: exp.Expr | None) -> list[SortKey]:
    return [SortKey.of(_settled(scope, each.this), each) for each in order.expressions] if order else []


def _frame_end(spec: exp.Expr, end: str) -> str:
    bound, side = spec.args.get(end) or "CURRENT ROW", spec.text(f"{end}_side").upper()
    if isinstance(bound, exp.Expr) and spec.text("kind").upper() == "RANGE":
        raise nodes.refusal(spec)
    return f"{nodes.whole_number(bound) if isinstance(bound, exp.Expr) else bound.upper()} {side}"


def _window(scope: Scope, node: exp.Expr) -> str:
    if scope.clause:
        inside = scope.clause == _NESTED
        message = "aggregate function calls cannot contain window function calls"
        raise SqlError(
            *(("42803", message) if inside else ("42P20", f"window functions are not allowed in {scope.clause}"))
        )
    scope.windowed = True
    if (name := node.args.get("alias")) and nodes.name(name) in scope.windows:
        nodes.only(node, "this", "alias", "over")
        node = scope.windows[nodes.name(name)]
    nodes.only(node, "this", "partition_by", "order", "spec", "over")
    parts = []
    if partition := node.args.get("partition_by"):
        parts.append("PARTITION BY " + ", ".join(collated(_settled(scope, each)) for each in partition))
    if keys := _sort_keys(scope, node.args.get("order")):
        parts.append("ORDER BY " + ", ".join(each.sql() for each in keys))
    if spec := node.args.get("spec"):
        nodes.only(spec, "kind", "start", "start_side", "end", "end_side")
        parts.append(f"{spec.text('kind').upper()} BETWEEN {_frame_end(spec, 'start')} AND {_frame_end(spec, 'end')}")
    return f" OVER ({' '.join(parts)})"


def _window_function(scope: Scope, name: str, node: exp.Expr, over: str) -> Term:
    arguments = node.expressions
    if name in _RANKS and not arguments:
        return Term(f"{name}(){over}", _RANKS[name])
    if name == "ntile" and len(arguments) == 1 and (count := nodes.whole_number(arguments[0])) > 0:
        return Term(f"ntile({count}){over}", types.INTEGER)
    if name not in _PICKS or not 1 <= len(arguments) <= (3 if name in ("lag", "lead") else 1):
        raise nodes.refusal(node)
    value, *default = rules.unified(scope.planner, [translate(scope, each) for each in arguments[::2]], name)
    offsets = [nodes.whole_number(each) for each in arguments[1:2]]
    if min(offsets, default=0) < 0:
        raise nodes.refusal(node)
    parts = (value.sql, *map(str, offsets), *(each.sql for each in default))
    return Term(f"{name}({', '.join(parts)}){over}", value.type)


def _aggregate(scope: Scope, name: str, node: exp.Expr, suffix: str) -> Term:
    planner, arguments, order = scope.planner, list(node.expressions), None
    if arguments and isinstance(arguments[-1], exp.Order):
        order, arguments[-1] = arguments[-1], arguments[-1].this
    if distinct := bool(arguments) and isinstance(arguments[0], exp.Distinct):
        arguments = [*arguments[0].expressions, *arguments[1:]]
    if name == "count" and len(arguments) == 1 and isinstance(arguments[0], exp.Star) and not distinct:
        return Term(f"count(*){suffix}", BIGINT)
    terms, keys = [translate(scope, each) for each in arguments], _sort_keys(scope, order)
    if len(terms) != 1 + (name == "string_agg") or (distinct and "OVER" in suffix):
        raise nodes.refusal(node)
    value, *separator = (rules.settled(planner, each) for each in terms)
    word = "DISTINCT " if distinct else ""
    if name == "count":
        return Term(f"count({word}{rules.normal(planner, value, value.type)}){suffix}", BIGINT)
    if (result := AGGREGATES[name].get(value.type)) is None or any(each.type not in types.TEXTS for each in separator):
        doubtful = terms[0].type in (types.UNKNOWN, types.TIME, types.BYTEA)
        raise nodes.refusal(node) if doubtful else no_function(name, terms, node)
    if result == BIGINT or (name not in ("sum", "avg", "string_agg") and result not in types.ORDERINGS):
        return Term(f"{_NATIVE_NAMES.get(name, name)}({word}{value.sql}){suffix}", result)
    if any(each.term.type == types.BYTEA for each in keys):
        raise nodes.refusal(node)
    if name == "string_agg":
        value, *separator = (rules.converted(planner, each, TEXT) for each in (value, *separator))
    packed = rules.call("pack", value.sql, separator[0].sql if separator else "NULL", *(each.term.sql for each in keys))
    ordering = json.dumps([(each.term.type, each.descending, each.nulls_first) for each in keys])
    details = map(rules.constant, (name, value.type, distinct, ordering))
    return Term(rules.call("aggregate", f"group_concat({packed}){suffix}", *details), result)


@translates(
    exp.Anonymous, exp.Filter, exp.Window, having="this expression expressions partition_by order spec over alias"
)
def _call(scope: Scope, whole: exp.Expr) -> Term:
    over, node = (_window(scope, whole), whole.this) if isinstance(whole, exp.Window) else ("", whole)
    where, node = (node.expression.this, node.this) if isinstance(node, exp.Filter) else (None, node)
    if not isinstance(node, exp.Anonymous):
        raise nodes.refusal(whole)
    name = node.this.lower() if isinstance(node.this, str) else nodes.label(node.this)
    if name not in AGGREGATES:
        if where:
            raise nodes.refusal(whole)
        return _window_function(scope, name, node, over)._replace(name=name) if over else scalar_call(scope, name, node)
    if scope.clause:
        nested = scope.clause == _NESTED
        message = (
            "aggregate function calls cannot be nested"
            if nested
            else f"aggregate functions are not allowed in {scope.clause}"
        )
        raise SqlError("42803", message, position=nodes.position(node))
    loose, start = len(scope.loose), len(scope.planner.log)
    with scope.inside(None if over else _NESTED):
        suffix = f" FILTER (WHERE {condition(scope, where, 'FILTER')})" if where else ""
        term = _aggregate(scope, name, node, suffix + over)
    if not over:
        owners = {each.scope for each in scope.planner.log[start:] if isinstance(each, Use)}
        if scope not in owners and owners & set(scope.levels()):
            # It would belong to the outer query.
            raise nodes.refusal(whole)
        scope.aggregated = True
        del scope.loose[loose:]
    return term._replace(name=name)

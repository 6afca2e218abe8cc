"""The SELECT of a query of queries: its joins, groups, unions and order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlglot import exp

from cfkernel.library.checks import check_size
from cfkernel.library.query._column_types import kind_of, type_of
from cfkernel.library.query._qoq_expressions import Formulas, Row, Table, failed, is_aggregate
from cfkernel.library.query._qoq_parsing import only, path_of, refusal
from cfkernel.library.query._qoq_rules import BeyondEngine, OwnRules
from cfkernel.values.key_order import string_hash
from cfkernel.values.queries import Query, database_error

_MOST_PAIRS = 1_000_000


class Output(NamedTuple):
    name: str
    node: exp.Expr
    # Of a column that is selected as it is.
    type: str | None = None


class Found(NamedTuple):
    """A row may have more cells than there are outputs: those that it is sorted by."""

    outputs: list[Output]
    rows: list[list[Any]]


def _has_aggregate(node: exp.Expr) -> bool:
    return any(map(is_aggregate, node.walk(prune=lambda each: isinstance(each, exp.Subquery))))


def _in_table_order(keys: Iterable[str]) -> list[str]:
    """As Java's ConcurrentHashMap lists them. When it doubles, each bucket's last run keeps its order."""
    buckets: list[list[tuple[int, str]]] = [[] for _ in range(16)]
    for count, key in enumerate(keys, 1):
        code = (code := string_hash(key)) ^ code >> 16
        buckets[code % len(buckets)].append((code, key))
        if count * 4 >= len(buckets) * 3:
            size, old, buckets = 2 * len(buckets), buckets, [[] for _ in range(2 * len(buckets))]
            for chain in filter(None, old):
                last = buckets[chain[-1][0] % size]
                while chain and buckets[chain[-1][0] % size] is last:
                    last.insert(0, chain.pop())
                for entry in chain:
                    buckets[entry[0] % size].insert(0, entry)
    return [key for chain in buckets for _, key in chain]


@dataclass
class Engine:
    rules: OwnRules
    queries: dict[str, Query]
    params: list[Any]

    def _grouped(self, items: list[Any], values: Callable[[Any], list[Any]]) -> list[list[Any]]:
        """Lucee's own engine lists groups in the order of a hash table."""
        groups: dict[Any, list[Any]] = {}
        for item in items:
            key = tuple(map(self.rules.identity, values(item)))
            groups.setdefault("".join("_" * 14 + each for each in key) if self.rules.is_own else key, []).append(item)
        return [groups[key] for key in (_in_table_order(groups) if self.rules.is_own else groups)]

    def _source(self, node: exp.Select) -> tuple[Formulas, list[Row]]:
        formulas, rows = Formulas(self.rules, [], self.params, lambda inner: self.run(inner).rows), list[Row]([()])
        joins = node.args.get("joins") or []
        if not node.args.get("from_") or (joins and self.rules.is_own):
            raise BeyondEngine
        for join in (node.args["from_"], *joins):
            only(join, "this", "on", "side", "kind")
            side, query = join.text("side").upper(), self.queries[path_of(join.this)]
            if side not in ("", "LEFT") or join.text("kind").upper() not in ("", "INNER", "OUTER", "CROSS"):
                raise refusal(join)
            formulas.tables.append(Table(join.this.alias_or_name.upper(), query))
            if len(formulas.tables) > 1 and len(rows) * query.count > _MOST_PAIRS:
                raise refusal(f"{len(rows)} x {query.count} > {_MOST_PAIRS:,}")
            test = formulas.test(join.args["on"]) if join.args.get("on") else lambda _: True
            matches = ((row, [(*row, at) for at in range(query.count) if test([(*row, at)])]) for row in rows)
            rows = [each for row, found in matches for each in found or ([(*row, None)] if side else [])]
        if where := node.args.get("where"):
            test = formulas.test(where.this)
            rows = [each for each in rows if test([each])]
        return formulas, rows

    def _outputs(self, formulas: Formulas, items: list[exp.Expr]) -> Iterator[Output]:
        for at, item in enumerate(items):
            node, name = item.unalias(), item.alias
            if node.is_star:
                prefix = "" if self.rules.is_own else node.text("table").upper()
                tables = [each for each in formulas.tables if prefix in ("", each.name)]
                columns = [exp.column(each, table.name) for table in tables for each in table.query.names()]
                yield from self._outputs(formulas, list(columns))
            elif isinstance(node, exp.Column):
                yield Output(name or node.name, node, type_of(formulas.locate(node)[1], node.name))
            else:
                yield Output(name or (f"column_{at}" if self.rules.is_own else f"C{at + 1}"), node)

    def _sort_column(
        self, formulas: Formulas, outputs: list[Output], columns: list[Output], key: exp.Expr, at: int
    ) -> int:
        """It is added to the columns, unless it is there."""
        if isinstance(key, exp.Literal):
            if not (key.is_int and 1 <= int(key.name) <= len(outputs)):
                # verbatim: Lucee's message.
                rule = "cannot be a literal value unless it is an integer matching a select column's ordinal position."
                raise database_error(f"ORDER BY item [{key.name}] in position {at + 1} {rule}")
            return int(key.name) - 1
        names = [each.name.upper() for each in outputs]
        if isinstance(key, exp.Column) and not key.table and key.name.upper() in names:
            return names.index(key.name.upper())
        columns += self._outputs(formulas, [key])
        return len(columns) - 1

    def _groups(
        self, formulas: Formulas, node: exp.Select, columns: list[Output], rows: list[Row]
    ) -> list[list[Row]] | None:
        group, having = node.args.get("group"), node.args.get("having")
        if not (group or any(_has_aggregate(each.node) for each in columns)) and not having:
            return None
        if not group and having:
            raise refusal(having)
        keys = group.expressions if group else []
        if not self.rules.is_own:
            grouped = {
                (formulas.locate(each)[0], each.name.upper()) for key in keys for each in key.find_all(exp.Column)
            }
            bare = (
                each
                for column in columns
                for each in column.node.walk(prune=is_aggregate)
                if isinstance(each, exp.Column)
            )
            if any((formulas.locate(each)[0], each.name.upper()) not in grouped for each in bare):
                raise failed()
        parts = list(map(formulas.of, keys))
        groups = self._grouped(rows, lambda row: [each([row]) for each in parts]) if group else [rows]
        return list(filter(formulas.test(having.this), groups)) if having else groups

    def _sort(self, columns: list[Output], rows: list[list[Any]], keys: list[tuple[int, bool]]) -> None:
        for at, descending in reversed(keys):
            sample = Query([("cell", [each[at] for each in rows] if self.rules.is_own else [])])
            sample.declare("cell", None if columns[at].type == "OBJECT" else columns[at].type)
            numeric = kind_of(sample, "cell") == "numeric"
            rows.sort(key=lambda row: self.rules.sort_key(row[at], numeric, descending), reverse=descending)

    def _select(self, node: exp.Select) -> Found:
        only(node, "expressions", "distinct", "from_", "joins", "where", "group", "having", "order", "limit")
        formulas, rows = self._source(node)
        outputs, order = list(self._outputs(formulas, node.expressions)), node.args.get("order")
        columns = list(outputs)
        keys = [
            (self._sort_column(formulas, outputs, columns, each.this, at), bool(each.args.get("desc")))
            for at, each in enumerate(order.expressions if order else ())
        ]
        cells, groups = [formulas.cell(each.node) for each in columns], self._groups(formulas, node, columns, rows)
        check_size(len(rows) * len(columns))
        found = [[cell(group) for cell in cells] for group in ([[each] for each in rows] if groups is None else groups)]
        if node.args.get("distinct") and not (groups and self.rules.is_own):
            if len(columns) > len(outputs) and not self.rules.is_own:
                raise BeyondEngine
            found = [each[0] for each in self._grouped(found, lambda row: row)]
            keys += [] if self.rules.is_own else [(at, False) for at in range(len(outputs))]
        self._sort(columns, found, keys)
        if (limit := node.args.get("limit")) and not limit.expression.is_int:
            raise refusal(limit)
        return Found(outputs, [each[: len(outputs)] for each in found[: int(limit.expression.name) if limit else None]])

    def _union(self, node: exp.Union) -> Found:
        only(node, "this", "expression", "distinct", "order", "limit")
        if not self.rules.is_own:
            raise BeyondEngine
        # sqlglot takes the last query's TOP for the union's own.
        last = (
            node.expression.limit(node.args["limit"].expression.copy()) if node.args.get("limit") else node.expression
        )
        left, right = self.run(node.this), self.run(last)
        if not left.rows and not node.args.get("distinct"):
            left = Found(right.outputs, [])
        if len(left.outputs) != len(right.outputs):
            # verbatim: Lucee's message.
            raise database_error("Cannot perform union as number of columns in selects do not match.")
        rows, names, keys = left.rows + right.rows, [each.name.upper() for each in left.outputs], []
        if node.args.get("distinct"):
            rows = [each[0] for each in self._grouped(rows, lambda row: row)]
        for each in (node.args.get("order") or exp.Order()).expressions:
            if not isinstance(each.this, exp.Column) or each.this.name.upper() not in names:
                rule = "a column name/alias from the first select list if the statement contains a UNION operator"
                raise database_error(f"ORDER BY items must be {rule}")
            keys.append((names.index(each.this.name.upper()), bool(each.args.get("desc"))))
        self._sort(left.outputs, rows, keys)
        return Found(left.outputs, rows)

    def run(self, node: exp.Expr) -> Found:
        if not isinstance(node, exp.Select | exp.Union):
            raise refusal(node)
        return self._select(node) if isinstance(node, exp.Select) else self._union(node)

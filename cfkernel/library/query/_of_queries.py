"""Query of queries: SQL over the queries that variables hold, with no database."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cfkernel.library.query._column_types import as_typed, kind_of_type
from cfkernel.library.query._qoq_expressions import failed
from cfkernel.library.query._qoq_parsing import parse, refusal, table_names
from cfkernel.library.query._qoq_rules import INTEGERS, BeyondEngine, HyperSqlRules, OwnRules, illegal
from cfkernel.library.query._qoq_selects import Engine, Found
from cfkernel.machine.threads import Thread
from cfkernel.runtime.paths import is_path, named_site, read_path
from cfkernel.runtime.query_access import read_cells
from cfkernel.values import audits
from cfkernel.values.containers import Value
from cfkernel.values.dates import DateTime
from cfkernel.values.declared_types import fits
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.queries import Query

_READ = Effect("cfquery", Reads.ITEMS, lucee=audits.BY_CELL)


def _as_value(cell: Any) -> Value:
    return float(cell) if type(cell) is int else cell.copy() if isinstance(cell, DateTime) else cell


def _as_query(found: Found, max_rows: int, upper: bool) -> Query:
    """Of two columns with one name, the first stays."""
    rows = found.rows[: max_rows if max_rows >= 0 else None]
    query = Query((), len(rows))
    for at, (name, _, sql_type) in enumerate(found.outputs):
        if query.find(name) is None:
            query.add_column(name.upper() if upper else name, [_as_value(each[at]) for each in rows])
            query.declare(name, None if sql_type == "OBJECT" else sql_type)
    return query


def _as_it_is(query: Query) -> Query:
    copy = query.select(range(1, query.count + 1))
    for name in query.names():
        copy.declare(name, query.declared_type(name))
    return copy


def _parameter(position: int, value: Value, sql_type: str, rules: OwnRules) -> Any:
    if value is None:
        return None
    if not fits(value, kind_of_type(sql_type)):
        # verbatim: Lucee's message.
        raise illegal(f"CF_SQL_{sql_type} parameter in position {position} is invalid.")
    (typed,) = as_typed([value], kind_of_type(sql_type))
    if sql_type in INTEGERS:
        return float(int(typed)) if rules.is_own else int(typed)
    return typed


def _evaluate(sql: str, queries: dict[str, Query], items: Sequence[tuple[Value, str]], max_rows: int) -> Query:
    for rules in (OwnRules(), HyperSqlRules()):
        params = [_parameter(at, value, sql_type, rules) for at, (value, sql_type) in enumerate(items, 1)]
        try:
            return _as_query(Engine(rules, queries, params).run(parse(sql)), max_rows, not rules.is_own)
        except (BeyondEngine, RecursionError, OverflowError):
            continue
        except CfmlError as error:
            # A cast that fails sends Lucee to its other engine.
            if error.type != "expression":
                raise
    raise refusal(sql)


def query_of_queries(
    thread: Thread, frame: Frame, sql: str, items: Sequence[tuple[Value, str]], max_rows: int
) -> Steps:
    """`items` has each parameter's value and SQL type. A shared query is read cell by cell."""
    site, names, queries = thread.site, table_names(sql), dict[str, Query]()
    while names:
        thread.site = site
        if not is_path(names[0]):
            raise failed()
        found = yield from read_path(thread, frame, names[0])
        if not isinstance(found, Query):
            raise failed()
        thread.site = named_site(site, names[0])
        found = yield from read_cells(thread, found, _READ)
        # Later steps must not see it change.
        queries[names.pop(0)] = _as_it_is(found) if names[1:] and found.shared else found
    thread.site = site
    return _evaluate(sql, queries, items, max_rows)

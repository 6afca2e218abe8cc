"""FROM and WHERE: where a query's rows come from, and which conditions an index could serve."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from sqlglot import exp

from cfkernel.sql import modes, types
from cfkernel.sql.errors import SqlError
from cfkernel.sql.planning import nodes
from cfkernel.sql.planning import typing_rules as rules
from cfkernel.sql.planning.expressions import condition, translate
from cfkernel.sql.planning.predicates import COMPARISONS, list_type
from cfkernel.sql.planning.scopes import Rows, Scope, Source, Term, Use, Visible, columns_of
from cfkernel.sql.plans import Link, Probe, Scan

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def renamed(columns: list[Term], alias: exp.Expr | None) -> list[Term]:
    names = [nodes.name(each) for each in alias.args.get("columns") or ()] if alias else []
    if alias and len(names) > len(columns):
        message = f'table "{alias.name}" has {len(columns)} columns available but {len(names)} columns specified'
        raise SqlError("42P10", message)
    return [each._replace(name=names[at]) if at < len(names) else each for at, each in enumerate(columns)]


def alias_of(node: exp.Expr, otherwise: str) -> str:
    return nodes.name(alias.this) if (alias := node.args.get("alias")) else otherwise


def table_source(scope: Scope, node: exp.Expr, mode: int = modes.ACCESS_SHARE) -> Source:
    planner = scope.planner
    schema = planner.schema(node, mode)
    # Few names, since SQLite keeps a table for each.
    scan = Scan(f"s{len(planner.scans)}_{len(schema.fields)}", planner.fresh("t"), schema)
    planner.scans.append(scan)
    columns = renamed(columns_of(schema, f"{scan.alias}.c"), node.args.get("alias"))
    return Source(alias_of(node, schema.name), columns, f"{scan.slot} AS {scan.alias}", scan)


def _series(scope: Scope, node: exp.Expr) -> Rows:
    planner = scope.planner
    # verbatim: PostgreSQL's words.
    terms = [translate(Scope(planner, clause="functions in FROM"), each) for each in node.expressions[:2]]
    step = nodes.whole_number(node.expressions[2]) if len(node.expressions) == 3 else 1
    if len(node.expressions) not in (2, 3) or not step or any(each.type not in types.INTEGERS for each in terms):
        raise nodes.refusal(node)
    (first, last), sign, name = (each.sql for each in terms), "<=" if step > 0 else ">=", planner.fresh("w")
    planner.common[name] = (
        f"{name}(c0, c1) AS (SELECT * FROM (SELECT {first} AS c0, {last} AS c1 LIMIT 1) WHERE c0 {sign} c1"
        f" UNION ALL SELECT c0 + {step}, c1 FROM {name} WHERE c0 + {step} {sign} c1)"
    )
    result = types.BIGINT if any(each.type == types.BIGINT for each in terms) else types.INTEGER
    return Rows(name, [Term("", result, alias_of(node.parent or node, "generate_series"))])


def _source(scope: Scope, node: exp.Expr) -> Source:
    rows, name = None, ""
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Anonymous):
        nodes.only(node, "this", "alias", "joins")
        if (name := node.this.name.lower()) != "generate_series":
            raise nodes.refusal(node.this)
        rows = _series(scope, node.this)
    elif isinstance(node, exp.Table):
        name = nodes.table_name(node, "alias", "joins")
        rows = next((each.common[name] for each in scope.levels() if name in each.common and not node.db), None)
        if rows is None:
            return table_source(scope, node)
    elif isinstance(node, exp.Subquery | exp.Values) and not isinstance(node.this, exp.Table):
        if not node.args.get("alias"):
            kind = "VALUES" if isinstance(node, exp.Values) else "subquery"
            hint = f"For example, FROM ({'VALUES' if kind == 'VALUES' else 'SELECT'} ...) [AS] foo."
            raise SqlError("42601", f"{kind} in FROM must have an alias", hint=hint)
        # Its siblings are not in sight. The bounds keep SQLite from working out an expression twice.
        inner = scope.planner.subquery(node, Scope(scope.planner, scope.outer, common=scope.common))
        rows = inner._replace(sql=f"(SELECT * FROM ({inner.sql}) LIMIT -1 OFFSET 0)")
    else:
        raise nodes.refusal(node)
    alias = scope.planner.fresh("t")
    columns = [
        Term(f"{alias}.c{at}", types.TEXT if each.type == types.UNKNOWN else each.type, each.name)
        for at, each in enumerate(rows.outputs)
    ]
    columns = renamed(columns, node.args.get("alias"))
    return Source(alias_of(node, name), columns, f"{rows.sql} AS {alias}", is_subquery=isinstance(node, exp.Subquery))


def _using(scope: Scope, join: exp.Join, left: list[Visible], right: list[Visible]) -> tuple[str, list[Visible]]:
    names = [nodes.name(each) for each in join.args.get("using") or ()]
    if join.method:
        names = [each.term.name for each in left if any(other.term.name == each.term.name for other in right)]
    tests, merged = [], []
    for name in names:
        pair = []
        for side, columns in (("left", left), ("right", right)):
            found = [each for each in columns if each.term.name == name]
            if not found:
                raise SqlError("42703", f'column "{name}" specified in USING clause does not exist in {side} table')
            if found[1:]:
                raise SqlError("42702", f'common column name "{name}" appears more than once in {side} table')
            pair += found
        first, second = rules.unified(scope.planner, [scope.use(each) for each in pair], "JOIN/USING")
        tests.append(rules.compared(scope.planner, "=", first, second))
        if join.side in ("", "LEFT"):
            _link(scope, pair[0].term, pair[1].term, scope.sources[-1] if join.side else None)
        if join.side == "FULL":
            both = first._replace(sql=f"coalesce({first.sql}, {second.sql})")
            merged.append(Visible(both, pair[0].origins + pair[1].origins))
        else:
            merged.append(Visible(second, pair[1].origins) if join.side == "RIGHT" else Visible(first, pair[0].origins))
    return " AND ".join(tests) or "1", merged + [each for each in left + right if each.term.name not in names]


def from_clause(scope: Scope, first: exp.Expr, joins: list[exp.Join]) -> str:
    """A comma binds less tightly than JOIN, so `before` has what stands before the last one."""
    source = _source(scope, first)
    before, joined, sql = scope.visible, scope.add(source), source.sql
    for join in joins:
        nodes.only(join, "this", "on", "using", "side", "kind", "method")
        if join.kind not in ("", "INNER", "OUTER", "CROSS") or join.method not in ("", "NATURAL"):
            raise nodes.refusal(join)
        if join.this.args.get("joins") or (before and join.side in ("RIGHT", "FULL")):
            raise nodes.refusal(join)
        source = _source(scope, join.this)
        for each in scope.sources:
            each.nullable |= join.side in ("RIGHT", "FULL")
        source.nullable = join.side in ("LEFT", "FULL")
        added, test = scope.add(source), "1"
        if join.method or join.args.get("using"):
            test, joined = _using(scope, join, joined, added)
        elif on := join.args.get("on"):
            scope.visible = joined = joined + added
            with scope.inside("JOIN conditions"):
                test = condition(scope, on, "JOIN/ON")
            if join.side in ("", "LEFT"):
                _links(scope, on, source if join.side else None)
        elif join.kind:
            joined = joined + added
        else:
            before, joined = before + joined, added
        sql += f" {join.side} JOIN {source.sql} ON {test}"
    scope.visible = before + joined
    return sql


def _conjuncts(node: exp.Expr) -> Iterator[exp.Expr]:
    node = nodes.unwrapped(node)
    if isinstance(node, exp.And):
        for each in node.flatten(unnest=False):
            yield from _conjuncts(each)
    else:
        yield node


def _tests(node: exp.Expr) -> list[tuple[exp.Expr, str, list[exp.Expr]]]:
    """The ways to read a condition as: this compares so with one of those."""
    if (sign := COMPARISONS.get(type(node))) in _MIRRORED:
        return [(node.this, sign, [node.expression]), (node.expression, _MIRRORED[sign], [node.this])]
    if isinstance(node, exp.Between):
        return [(node.this, ">=", [node.args["low"]]), (node.this, "<=", [node.args["high"]])]
    if isinstance(node, exp.Or):
        parts = [_tests(nodes.unwrapped(each))[:1] for each in node.flatten(unnest=False)]
        if all(each and each[0][:2] == (parts[0][0][0], "=") for each in parts):
            return [(parts[0][0][0], "=", [value for each in parts for value in each[0][2]])]
    return [(node.this, "=", node.expressions)] if isinstance(node, exp.In) else []


def _link(scope: Scope, first: Term, second: Term, only: Source | None = None) -> None:
    """Notes that two columns are equal. An outer join narrows `only` the table that may have no match."""
    columns = {
        term.sql: (source, source.scan, at)
        for source in scope.sources
        for at, term in enumerate(source.columns)
        if source.scan and term.sql in (first.sql, second.sql)
    }
    kinds = {first.type, second.type}
    if len(columns) == 2 and (len(kinds) == 1 or kinds <= set(types.INTEGERS) or kinds == {types.TEXT, types.VARCHAR}):
        for (source, scan, at), (_, other, other_at) in permutations(columns.values()):
            if scan is not other and only in (None, source):
                scan.links.append(Link(at, other.slot, other_at))


def _links(scope: Scope, node: exp.Expr, only: Source | None = None) -> None:
    for part in _conjuncts(node):
        if isinstance(part, exp.EQ) and isinstance(part.this, exp.Column) and isinstance(part.expression, exp.Column):
            _link(scope, translate(scope, part.this), translate(scope, part.expression), only)


def _probes(scope: Scope, source: Source, node: exp.Expr) -> Iterator[Probe]:
    for subject, sign, others in _tests(node):
        if isinstance(subject, exp.Column) and not any(each.find(exp.Column, exp.Any, exp.All) for each in others):
            column, values = translate(scope, subject), [translate(scope, each) for each in others]
            at = next((at for at, each in enumerate(source.columns) if each.sql == column.sql), None)
            name = list_type(column, values) if column.type not in types.FLOATS else None
            # The index serves only if the column need not be converted.
            as_it_is = name and rules.converted(scope.planner, column, name).sql == column.sql
            if at is not None and name and as_it_is and (name == types.CHAR) == (column.type == types.CHAR):
                rows = ", ".join(f"({rules.converted(scope.planner, each, name).sql})" for each in values)
                yield Probe(at, sign, f"VALUES {rows}")


def where_clause(scope: Scope, where: exp.Expr | None) -> str:
    if where is None:
        return ""
    log, tests, parts = scope.planner.log, [], list(_conjuncts(where.this))
    with scope.inside("WHERE"):
        for part in parts:
            start = len(log)
            tests.append(condition(scope, part, "AND" if parts[1:] else "WHERE"))
            needs = {each.source if isinstance(each, Use) else each for each in log[start:]}
            for source in scope.sources:
                if source.scan and needs - {"clock"} == {source}:
                    source.scan.probes += _probes(scope, source, part)
                    if "clock" not in needs and not source.nullable:
                        source.scan.conditions.append(tests[-1])
    _links(scope, where.this)
    return " WHERE " + " AND ".join(tests)

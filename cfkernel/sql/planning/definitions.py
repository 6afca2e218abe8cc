"""Columns, constraints and indexes, as CREATE and ALTER write them, to a table's schema."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from sqlglot import exp

from cfkernel.sql import limits, types
from cfkernel.sql.catalog import Check, Field, ForeignKey, Index, Schema, Sequence
from cfkernel.sql.errors import OverLimit, SqlError
from cfkernel.sql.planning import nodes
from cfkernel.sql.planning import typing_rules as rules
from cfkernel.sql.planning.changes import index_terms, row_scope
from cfkernel.sql.planning.expressions import condition, translate
from cfkernel.sql.planning.queries import subquery
from cfkernel.sql.planning.scopes import Planner, Scope, Term, Use

_SERIALS = {
    **dict.fromkeys(("smallserial", "serial2"), types.SMALLINT),
    **dict.fromkeys(("serial", "serial4"), types.INTEGER),
    **dict.fromkeys(("bigserial", "serial8"), types.BIGINT),
}
_ACTIONS = ("NO ACTION", "RESTRICT", "CASCADE", "SET NULL")
_PRIMARY = (exp.PrimaryKey, exp.PrimaryKeyColumnConstraint)


def sequence(options: exp.Expr | None, name: str = types.BIGINT, owner: tuple[str, str] | None = None) -> Sequence:
    def option(key: str, otherwise: int) -> int:
        return nodes.whole_number(value) if options and (value := options.args.get(key)) else otherwise

    step, bound = option("increment", 1), types.BOUNDS[name]
    least, most = option("minvalue", 1 if step > 0 else -bound), option("maxvalue", bound - 1 if step > 0 else -1)
    start = option("start", least if step > 0 else most)
    if not (step and -bound <= least <= start <= most < bound and option("cache", 1) == 1):
        raise nodes.refusal(options)
    return Sequence(start, step, least, most, start, owner)


class Definition:
    """A schema in the making. `is_taken` tells the names of other tables, indexes and sequences."""

    def __init__(self, schema: Schema, find: Callable[[str], Schema | None], is_taken: Callable[[str], bool]) -> None:
        self.schema = schema
        self.sequences: dict[str, Sequence] = {}
        self._is_taken = is_taken
        self._planner = Planner(lambda name: self.schema if name == schema.name else find(name), (), subquery)
        # Each with its name, if it was given one, and the column that it stood beside.
        self._constraints: list[tuple[exp.Expr, str | None, list[exp.Expr]]] = []

    def _constraint_names(self) -> list[str]:
        schema = self.schema
        return [each.name for kind in (schema.indexes, schema.checks, schema.foreign_keys) for each in kind]

    def _free_name(self, *parts: str) -> str:
        stem = "_".join((self.schema.name, *parts))
        if len(stem) > 63:
            stem = _shortened(self.schema.name, "_".join(parts[:-1]), parts[-1])
        names = (f"{stem}{number or ''}" for number in count())
        return next(each for each in names if not (self._is_taken(each) or each in self._constraint_names()))

    def column(self, node: exp.Expr, complaint: str = "named in key ") -> int:
        if (at := self.schema.find(name := nodes.name(node))) is None:
            raise SqlError("42703", f'column "{name}" {complaint}does not exist')
        return at

    def set_field(self, at: int, field: Field) -> None:
        self.schema = self.schema._replace(fields=(*self.schema.fields[:at], field, *self.schema.fields[at + 1 :]))

    def default(self, field: Field, node: exp.Expr) -> str:
        if any(not nodes.is_default(each) for each in node.find_all(exp.Column)) and not node.find(exp.Select):
            raise SqlError("0A000", "cannot use column reference in DEFAULT expression")
        term = translate(Scope(self._planner, clause="DEFAULT expressions"), node)
        if (
            term.literal
            and term.literal.strip().lower() in ("now", "now()", "today")
            and field.type.name not in types.TEXTS
        ):
            # PostgreSQL would keep the time at which the table was made.
            raise nodes.refusal(f"DEFAULT '{term.literal}'")
        return rules.assigned(self._planner, term, field, "default expression")

    def _counted(self, field: Field, options: exp.Expr | None) -> Field:
        if field.type.name not in types.INTEGERS:
            raise SqlError("22023", "identity column type must be smallint, integer, or bigint")
        name = self._free_name(field.name, "seq")
        self.sequences[name] = sequence(options, field.type.name, (self.schema.name, field.name))
        term = Term(rules.call("nextval(text)", rules.constant(f'"{name}"')), types.BIGINT)
        return field._replace(required=True, default=rules.assigned(self._planner, term, field))

    def add_column(self, node: exp.ColumnDef) -> None:
        nodes.only(node, "this", "kind", "constraints", "exists")
        if node.kind is None:
            raise nodes.refusal(node)
        name, serial = nodes.name(node.this), _SERIALS.get(nodes.type_words(node.kind))
        if self.schema.find(name) is not None:
            raise SqlError("42701", f'column "{name}" specified more than once')
        if len(self.schema.fields) >= limits.COLUMNS:
            raise OverLimit("columns", limits.COLUMNS)
        field = (
            self._counted(Field(name, types.Type(serial)), None)
            if serial
            else Field(name, nodes.declared_type(node.kind))
        )
        for constraint in node.constraints:
            match kind := constraint.args.get("kind"):
                case exp.NotNullColumnConstraint():
                    field = field._replace(required=field.required or not kind.args.get("allow_null"))
                case exp.DefaultColumnConstraint() if field.default is None:
                    field = field._replace(default=self.default(field, kind.this))
                case exp.GeneratedAsIdentityColumnConstraint() if field.default is None:
                    nodes.only(kind, "this", "start", "increment", "minvalue", "maxvalue")
                    # verbatim: PostgreSQL's words.
                    field = self._counted(field, kind)._replace(identity="always" if kind.this else "by default")
                case _:
                    self._constraints.append(
                        (kind or constraint, constraint.this and nodes.name(constraint.this), [node.this])
                    )
        self.set_field(len(self.schema.fields), field)

    def add_constraint(self, node: exp.Expr) -> None:
        if isinstance(node, exp.Constraint) and len(node.expressions) == 1:
            self._constraints.append((node.expressions[0], nodes.name(node.this), []))
        else:
            self._constraints.append((node, None, []))

    def finish(self) -> Schema:
        """The primary key comes first and foreign keys last, as they may refer to the table itself."""
        constraints, self._constraints = self._constraints, []
        constraints.sort(
            key=lambda each: isinstance(each[0], exp.ForeignKey | exp.Reference) - isinstance(each[0], _PRIMARY)
        )
        for node, name, beside in constraints:
            if name in self._constraint_names():
                raise SqlError("42710", f'constraint "{name}" for relation "{self.schema.name}" already exists')
            if isinstance(node, (*_PRIMARY, exp.UniqueColumnConstraint)):
                nodes.only(node, "this", "expressions")
                self._add_key(name, beside or node.expressions or node.this.expressions, isinstance(node, _PRIMARY))
            elif isinstance(node, exp.CheckColumnConstraint):
                nodes.only(node, "this")
                self._add_check(name, node.this)
            elif isinstance(node, exp.ForeignKey | exp.Reference):
                nodes.only(node, "this", "expressions", "reference", *(["options"] if beside else []))
                self._add_foreign_key(name, beside or node.expressions, node.args.get("reference") or node)
            else:
                raise nodes.refusal(node)
        return self.schema

    def add_index(
        self,
        name: str | None,
        keys: list[exp.Expr],
        where: exp.Expr | None,
        unique: bool,
        constraint: str | None = None,
    ) -> None:
        index = index_terms(self._planner, self.schema, keys, where)
        if name and (self._is_taken(name) or self.schema.index_named(name) is not None):
            raise SqlError("42P07", f'relation "{name}" already exists')
        words = [each.strip('"').partition("(")[0] or "expr" for each in index.labels]
        name = name or self._free_name(
            *{"primary": ["pkey"], "unique": [*words, "key"], None: [*words, "idx"]}[constraint]
        )
        made: Index = index._replace(name=name, unique=unique, constraint=constraint)
        self.schema = self.schema._replace(indexes=(*self.schema.indexes, made))

    def _add_key(self, name: str | None, names: list[exp.Expr], primary: bool) -> None:
        columns = tuple(map(self.column, names))
        if primary and self.schema.primary_key:
            raise SqlError("42P16", f'multiple primary keys for table "{self.schema.name}" are not allowed')
        for at in columns if primary else ():
            self.set_field(at, self.schema.fields[at]._replace(required=True))
        if primary or name or all(each.columns != columns or not each.constraint for each in self.schema.indexes):
            keys: list[exp.Expr] = [exp.Column(this=each.copy()) for each in names]
            self.add_index(name, keys, None, True, "primary" if primary else "unique")

    def _add_check(self, name: str | None, node: exp.Expr) -> None:
        planner, start = self._planner, len(self._planner.log)
        sql = condition(row_scope(Scope(planner), self.schema, self.schema.name, "check constraints"), node, "CHECK")
        columns = {self.schema.fields[each.column].name for each in planner.log[start:] if isinstance(each, Use)}
        check = Check(name or self._free_name(*(columns if len(columns) == 1 else ()), "check"), sql)
        # PostgreSQL tries them in the order of their names.
        self.schema = self.schema._replace(checks=tuple(sorted((*self.schema.checks, check))))

    def _add_foreign_key(self, name: str | None, names: list[exp.Expr], reference: exp.Expr) -> None:
        complaint, target = "referenced in foreign key constraint ", reference.this
        table, others = (target.this, target.expressions) if isinstance(target, exp.Schema) else (target, [])
        columns, parent = tuple(self.column(each, complaint) for each in names), self._planner.schema(table)
        name = name or self._free_name(*(self.schema.fields[at].name for at in columns), "fkey")
        finder = Definition(parent, self._planner.find_schema, self._is_taken)
        if not (wanted := tuple(finder.column(each, complaint) for each in others) or parent.primary_key):
            raise SqlError("42704", f'there is no primary key for referenced table "{parent.name}"')
        if not any(
            each.unique and each.sql is None and sorted(each.columns) == sorted(wanted) for each in parent.indexes
        ):
            raise SqlError(
                "42830", f'there is no unique constraint matching given keys for referenced table "{parent.name}"'
            )
        if len(columns) != len(wanted):
            raise SqlError("42830", "number of referencing and referenced columns for foreign key disagree")
        for at, other in zip(columns, wanted, strict=True):
            _check_comparable(name, self.schema.fields[at], parent.fields[other])
        actions = {}
        for option in map(str.upper, reference.args.get("options") or ()):
            if option[:10] not in ("ON DELETE ", "ON UPDATE ") or option[10:] not in _ACTIONS:
                raise nodes.refusal(option)
            actions[f"on_{option[3:9].lower()}"] = option[10:]
        made = ForeignKey(name, columns, parent.name, wanted, **actions)
        self.schema = self.schema._replace(foreign_keys=(*self.schema.foreign_keys, made))


def _shortened(first: str, second: str, last: str) -> str:
    """To 63 letters, by cutting the longer part."""
    while len(name := "_".join(filter(None, (first, second, last)))) > 63:
        first, second = (first[:-1], second) if len(first) > len(second) else (first, second[:-1])
    return name


def _check_comparable(name: str, child: Field, parent: Field) -> None:
    pair = {child.type.name, parent.type.name}
    if types.category(child.type.name) != types.category(parent.type.name):
        kinds = " and ".join(types.spelled(each.type.name) for each in (child, parent))
        detail = f'Key columns "{child.name}" and "{parent.name}" are of incompatible types: {kinds}.'
        raise SqlError("42804", f'foreign key constraint "{name}" cannot be implemented', detail)
    if len(pair) > 1 and not (pair <= set(types.INTEGERS) or pair == {types.TEXT, types.VARCHAR}):
        raise nodes.refusal(f"{child.type.name} REFERENCES {parent.type.name}")

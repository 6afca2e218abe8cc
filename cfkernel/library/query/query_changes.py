"""Changes that move a query's rows or columns. Lucee makes none of them safe beside a thread that reads."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.collections.sorting import sort_by
from cfkernel.library.query._column_types import kind_of, typed_values
from cfkernel.library.query.query_building import LAST_ROW, check_cells, is_struct
from cfkernel.library.registry import builtin
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import inspect
from cfkernel.runtime.looks import look
from cfkernel.runtime.query_access import ROWS, note_read_of_all, read_cells, reshape, rewrite
from cfkernel.runtime.reporting import note_read
from cfkernel.values import audits
from cfkernel.values.casts import is_simple, to_date, to_function, to_number, to_string
from cfkernel.values.containers import Array, Value, share
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.queries import Query, database_error

_REWRITES = audits.several("It counts the rows, adds any new ones, and then sets the cells one by one.")
_TWO_LISTS = audits.several("It changes the lists of names and of columns apart.", audits.JUST_ONE_STEP)
_COLUMN_BY_COLUMN = audits.several(
    "It changes one column after another, and no reader waits for it.",
    "Here the change is one step, which can still come between two cells that a reader takes.",
)


def _mismatch(message: str) -> CfmlError:
    return CfmlError(message, "application")


def _cells_for(query: Query, value: Value) -> tuple[list[list[Value]], int]:
    """What a query, struct or array brings for each column, and how many rows that is."""
    names, listed = query.names(), ", ".join(query.names())
    if isinstance(value, Query):
        if len(value.names()) != len(names) or any(value.find(name) is None for name in names):
            theirs = f"the column names [{', '.join(value.names())}] of the second query"
            raise _mismatch(f"column names [{listed}] of the first query does not match {theirs}")
        return [list(value.column(name).items) for name in names], value.count
    if isinstance(value, Array):
        if len(value.items) != len(names):
            columns = f"as there are columns in the query [{len(names)}]."
            raise _mismatch(f"there is not the same amount of records in the array [{len(value.items)}] {columns}")
        return [[item] for item in value.items], 1
    if not is_struct(value):
        return [[] for _ in names], 0
    if value.size() != len(names):
        raise _mismatch(f"query column count [{len(names)}] and struct size [{value.size()}] are not same")
    if not all(map(value.has, names)):
        keys = ", ".join(value.keys())
        raise _mismatch(f"column names [{listed}] of the query does not match the keys [{keys}] of the struct")
    return [[value.get(name)] for name in names], 1


def _insert(thread: Thread, query: Query, effect: Effect, value: Value, row: int | None) -> Steps:
    """With no row, at the end."""

    def insert() -> Query:
        (note_read_of_all if isinstance(value, Query) else note_read)(thread, value)
        if row is not None and row > query.count + 1:
            reason = f"index [{row}] cannot be bigger than recordcount [{query.count}] of the query plus 1."
            raise invalid_argument("QueryInsertAt", 3, "index", reason)
        (brought, added), place = _cells_for(query, value), query.count if row is None else row - 1
        check_cells(query.count + added, len(brought))
        for (_, column), cells in zip(query.columns(), brought, strict=True):
            column.items[place:place] = cells
            if query.shared:
                share(Array(cells))
        query.resize(query.count + added)
        return query

    if not query.shared:
        yield from look(thread, thread.site, [(value, effect.reading(Reads.ITEMS))])
    return (yield from rewrite(thread, query, effect, insert))


@builtin("queryAppend", "query.append", reads=(Reads.SIZE, Reads.ITEMS), changes=Changes.ALL, lucee=_REWRITES)
def query_append(thread: Thread, effect: Effect, query1: Query, query2: Query) -> Steps:
    """Adds the rows of a second query with the same columns to the end of the first."""
    return (yield from _insert(thread, query1, effect, query2, None))


@builtin("queryPrepend", "query.prepend", reads=(Reads.SIZE, Reads.ITEMS), changes=Changes.ALL, lucee=_REWRITES)
def query_prepend(thread: Thread, effect: Effect, query1: Query, query2: Query) -> Steps:
    """Adds the rows of a second query with the same columns to the start of the first."""
    return (yield from _insert(thread, query1, effect, query2, 1))


@builtin("queryInsertAt", "query.insertAt", reads=(Reads.SIZE, Reads.ITEMS), changes=Changes.ALL, lucee=_REWRITES)
def query_insert_at(thread: Thread, effect: Effect, query: Query, value: Value, index: int) -> Steps:
    """Inserts a row (a struct or an array), or the rows of another query, before a row."""
    if index < 1:
        raise invalid_argument("QueryInsertAt", 3, "index", f"index most be at least one, now it is [{index}].")
    return (yield from _insert(thread, query, effect, value, index))


@builtin("queryClear", "query.clear", reads=Reads.TYPE, changes=Changes.ALL, lucee=_COLUMN_BY_COLUMN)
def query_clear(thread: Thread, effect: Effect, query: Query) -> Steps:
    """Removes every row."""
    yield from reshape(thread, query, effect, lambda: query.resize(0))
    return query


@builtin(
    "queryDeleteRow", "query.deleteRow", reads=Reads.SIZE, changes=Changes.ALL, lucee=_COLUMN_BY_COLUMN, chains=True
)
def query_delete_row(thread: Thread, effect: Effect, query: Query, row: int = LAST_ROW) -> Steps:
    """Removes a row: with no number, the last."""
    since = OLDEST_VERSION
    if row == LAST_ROW:
        yield from inspect(thread, query, ROWS)
        row, since = query.count, CONTAINER_STEPS

    def delete() -> bool:
        if not 1 <= row <= query.count and query.names():
            raise database_error(f"invalid row number [{row}]")
        for _, column in query.columns():
            del column.items[row - 1]
        query.resize(max(query.count - 1, 0))
        return True

    return (yield from reshape(thread, query, effect, delete, since=since))


@builtin(
    "queryRowSwap",
    "query.rowSwap",
    reads=Reads.SIZE,
    changes=Changes.ALL,
    lucee=_REWRITES,
    aliases=aliases(source="sourceRow src", destination="destinationRow dest target"),
)
def query_row_swap(thread: Thread, effect: Effect, query: Query, source: int, destination: int) -> Steps:
    """Exchanges two rows."""

    def swap() -> Query:
        for position, name, row in ((2, "source", source), (3, "destination", destination)):
            if row < 1:
                raise invalid_argument(
                    "QueryRowSwap", position, name, f"{name} most be at least one, now it is [{row}]."
                )
            if row > query.count:
                reason = f"{name} [{row}] cannot be bigger than recordcount [{query.count}] of the query."
                raise invalid_argument("QueryRowSwap", position, name, reason)
        for _, column in query.columns():
            cells = column.items
            cells[source - 1], cells[destination - 1] = cells[destination - 1], cells[source - 1]
        return query

    return (yield from rewrite(thread, query, effect, swap))


@builtin(
    "queryDeleteColumn",
    "query.deleteColumn",
    reads=Reads.ITEMS,
    changes=Changes.ALL,
    lucee=_TWO_LISTS,
    chains=True,
)
def query_delete_column(thread: Thread, effect: Effect, query: Query, column: str) -> Steps:
    """Removes a column, and gives its values."""

    def delete() -> Array:
        if query.find(column) is None:
            raise database_error(f"Cannot remove column [{column}], it doesn't exist")
        values = typed_values(query, column)
        query.declare(column, None)
        query.delete(column)
        return Array(values)

    return (yield from reshape(thread, query, effect, delete))


@builtin(
    "queryRenameColumn",
    "query.renameColumn",
    reads=Reads.SIZE,
    changes=Changes.ALL,
    lucee=_TWO_LISTS,
    aliases=aliases(column="columnName"),
    prints_null=True,
)
def query_rename_column(thread: Thread, effect: Effect, query: Query, column: str, new_column_name: str) -> Steps:
    """Gives a column another name."""

    def rename() -> None:
        if query.find(column) is None:
            raise CfmlError(f"Cannot rename Column [{column}] to [{new_column_name}], original column doesn't exist")
        if query.find(new_column_name) not in (None, query.find(column)):
            raise database_error(f"Column name [{new_column_name}] already exists")
        query.rename(column, new_column_name)

    return (yield from reshape(thread, query, effect, rename))


def _reorder(query: Query, places: list[int]) -> None:
    if len(places) != query.count:
        raise _mismatch(f"Query Sort row count is invalid, [{len(places)}] is not [{query.count}]")
    for _, column in query.columns():
        column.items[:] = [column.items[place] for place in places]


def _sort_key(kind: str) -> Callable[[Value], Value]:
    """Text is compared with its case. An empty cell counts as 0, or as the empty string."""
    if kind == "string":
        return to_string
    if kind in ("any", "binary"):
        return lambda _: 0
    return lambda cell: 0.0 if cell in (None, "") else to_date(cell).days if kind == "date" else to_number(cell)


def _sort_by_columns(query: Query, names: list[str], directions: list[str]) -> None:
    if len(names) != len(directions):
        raise database_error("column names and directions has not the same count")
    for name, direction in reversed(list(zip(names, directions, strict=True))):
        if direction not in ("asc", "desc"):
            raise database_error(f'argument direction of function querySort must be "asc" or "desc", now "{direction}"')
        keys = list(map(_sort_key(kind_of(query, name)), query.column(name).items))
        _reorder(query, sorted(range(query.count), key=keys.__getitem__, reverse=direction == "desc"))


def _parts(listed: str) -> list[str]:
    return [part.strip() for part in listed.split(",") if part]


@builtin(
    "querySort",
    "query.sort",
    reads=(Reads.ITEMS, Reads.TEXT),
    changes=Changes.ALL,
    lucee=_COLUMN_BY_COLUMN,
    chains=True,
    aliases=aliases(
        columnNameOrSortFunc="column_name columnNames columnName name names column_names sort function udf "
        "sortFunction sortFunc",
        direction="directions dir",
    ),
)
def query_sort(
    thread: Thread, effect: Effect, query: Query, column_name_or_sort_func: Value, direction: str = ""
) -> Steps:
    """Sorts the rows in place: by a list of columns, each "asc" or "desc", or by a function that compares two rows."""
    if is_simple(column_name_or_sort_func):
        names = _parts(to_string(column_name_or_sort_func))
        directions = _parts(direction.lower()) if direction else ["asc"] * len(names)
        yield from reshape(thread, query, effect, lambda: _sort_by_columns(query, names, directions))
        return True
    comparator = to_function(column_name_or_sort_func)
    seen = yield from read_cells(thread, query, effect.walking(audits.BY_CELL))
    rows = seen.rows()
    ordered = list(rows)
    yield from sort_by(thread, ordered, comparator)
    places = list(map({row: place for place, row in enumerate(rows)}.__getitem__, ordered))
    yield from reshape(thread, query, effect, lambda: _reorder(query, places))
    return True

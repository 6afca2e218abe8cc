"""Reading a query: its columns, rows and cells."""

from __future__ import annotations

from functools import partial

from cfkernel.library.checks import aliases, invalid_argument, joined
from cfkernel.library.query._column_types import as_typed, kind_of, type_of
from cfkernel.library.query.query_building import LAST_ROW
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.runtime import query_access
from cfkernel.runtime.access import inspect
from cfkernel.runtime.calls import call
from cfkernel.runtime.paths import is_path, read_path
from cfkernel.values import audits
from cfkernel.values.casts import cannot_cast, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Function, Steps
from cfkernel.values.key_order import CONCURRENT, TABLES
from cfkernel.values.queries import Column, Query, or_empty

_shape_reader = partial(builtin, reads=Reads.SIZE, lucee=audits.ONE_CALL)
_cell_reader = partial(builtin, reads=Reads.ITEMS, lucee=audits.BY_CELL)


@_shape_reader("queryRecordCount", "query.recordCount", "query.getRecordCount", "query.getRowCount")
def query_record_count(thread: Thread, query: Query) -> Steps:
    """Counts the rows."""
    yield from inspect(thread, query, query_access.ROWS)
    return query.count


@_shape_reader("queryIsEmpty", "query.isEmpty")
def query_is_empty(thread: Thread, query: Query) -> Steps:
    """Tells whether a query has no rows."""
    yield from inspect(thread, query, query_access.ROWS)
    return query.count == 0


@builtin("queryCurrentRow", "query.currentRow", reads=Reads.TYPE)
def query_current_row(thread: Thread, query: Query) -> Steps:
    """Gives the row that this thread's loop over the query has reached, or else 1."""
    assert thread.site is not None
    return (yield from query_access.read_property(thread, thread.site, query, "CURRENTROW"))


def _names(thread: Thread, query: Query) -> Steps:
    yield from inspect(thread, query, query_access.NAMES)
    return query.names()


@_shape_reader("queryColumnArray", "query.columnArray", "query.getColumnNames", "query.getColumns")
def query_column_array(thread: Thread, query: Query) -> Steps:
    """Gives the names of the columns."""
    names = yield from _names(thread, query)
    return Array(names)


@_shape_reader("queryColumnList", "query.columnList")
def query_column_list(thread: Thread, query: Query, delimiter: str = ",") -> Steps:
    """Lists the names of the columns, as they were spelled."""
    names = yield from _names(thread, query)
    return joined(names, delimiter)


@_shape_reader("getColumnList", "query.getColumnList", function=False)
def get_column_list(thread: Thread, query: Query, upper_case: bool = True) -> Steps:
    """Lists the names of the columns, in upper case or as they were spelled."""
    names = yield from _names(thread, query)
    return ",".join(names).upper() if upper_case else ",".join(names)


@_shape_reader("queryColumnCount", "query.columnCount", "query.getColumnCount", "query.size")
def query_column_count(thread: Thread, query: Query) -> Steps:
    """Counts the columns."""
    names = yield from _names(thread, query)
    return len(names)


def _has_column(thread: Thread, query: Query, column: str) -> Steps:
    yield from inspect(thread, query, query_access.NAMES)
    return query.find(column) is not None


@_shape_reader("queryColumnExists", "query.columnExists")
def query_column_exists(thread: Thread, query: Query, column: str) -> Steps:
    """Tells whether a query has a column."""
    return (yield from _has_column(thread, query, column))


@_shape_reader("queryKeyExists", "query.keyExists")
def query_key_exists(thread: Thread, query: Query, column: str) -> Steps:
    """Tells whether a query has a column, or a property such as recordCount."""
    found = yield from _has_column(thread, query, column)
    return found or column.upper() in query_access.PROPERTIES


def describe_columns(query: Query) -> Array:
    """What `getMetadata` gives."""
    return Array(
        [
            Struct((("typeName", type_of(query, name)), ("isCaseSensitive", False), ("name", name)))
            for name in query.names()
        ]
    )


@builtin("getMetadata", "query.getMetadata", reads=Reads.ITEMS, function=False)
def query_metadata(thread: Thread, effect: Effect, query: Query) -> Steps:
    """Gives the name and type of each column."""
    yield from query_access.read_cells(thread, query, effect)
    return describe_columns(query)


@_cell_reader("queryColumnData", "query.columnData", aliases=aliases(closure="function callback udf"))
def query_column_data(
    thread: Thread, effect: Effect, query: Query, column_name: str, closure: Function | None = None
) -> Steps:
    """Gives a column's values, or what a function returns for each, cast to the column's type."""
    query = yield from query_access.read_cells(thread, query, effect, column_name)
    values, kind, done = list(map(or_empty, query.column(column_name).items)), kind_of(query, column_name), 0
    while closure is not None and done < len(values):
        answer = yield from call(thread, closure, values[done])
        values[done] = answer
        done += 1
    return Array(as_typed(values, kind))


@builtin(
    "queryGetCell",
    "query.getCell",
    reads=Reads.SIZE,
    lucee=audits.FINDS_THE_LAST_ROW,
    shown_as=("column_name", "row_number"),
    aliases=aliases(columnName="column_name", rowNumber="row_number"),
)
def query_get_cell(thread: Thread, query: Query, column_name: str, row_number: int = LAST_ROW) -> Steps:
    """Gives a cell: with no row number, of the last row."""
    assert thread.site is not None
    if column_name.upper() in query_access.PROPERTIES:
        return (yield from query_access.read_property(thread, thread.site, query, column_name.upper()))
    if row_number == LAST_ROW:
        yield from inspect(thread, query, query_access.ROWS)
        row_number = query.count
    column = query_access.find_column(thread, query, column_name, "not found in query")
    value = yield from query_access.read_cell(
        thread, query_access.column_site(thread.site, column.name), column.cells, row_number
    )
    return or_empty(value)


@builtin(
    "queryRowData", "query.rowData", reads=Reads.SIZE, lucee=audits.ROW_BY_ROW, aliases=aliases(format="returnFormat")
)
def query_row_data(thread: Thread, effect: Effect, query: Query, row_number: int, format_: str = "struct") -> Steps:
    """Gives a copy of a row, as a "struct" or an "array"."""
    row = yield from query_access.read_row(thread, query, row_number, effect, ordered=False)
    if row is None:
        reason = f"The argument rowNumber [{row_number}] must be between 1 and the query's record count [{query.count}]"
        raise invalid_argument("QueryRowData", 2, "rowNumber", reason)
    return Array(list(row.data.values())) if format_.lower() == "array" else row


@builtin("queryGetRow", "query.getRow", reads=Reads.SIZE, lucee=audits.ROW_BY_ROW, aliases=aliases(rowNumber="rowNum"))
def query_get_row(thread: Thread, effect: Effect, query: Query, row_number: int) -> Steps:
    """Gives a copy of a row, as a struct."""
    return (yield from query_row_data(thread, effect, query, row_number))


@_cell_reader(
    "queryToStruct",
    "query.toStruct",
    aliases=aliases(columnKey="column columnName", structType="type", valueRowNumber="valueAsRowNumber"),
)
def query_to_struct(
    thread: Thread,
    effect: Effect,
    query: Query,
    column_key: str,
    struct_type: str = "ordered",
    value_row_number: bool = False,
) -> Steps:
    """Gives a struct of the rows, or of their numbers, keyed by one column."""
    kind = struct_type.strip().lower()
    if kind not in ("normal", "regular", "weak", "linked", "ordered", "soft", "synchronized", "synchronised", "sync"):
        reason = "valid struct types are [normal, weak, linked, soft, synchronized]"
        raise invalid_argument("queryToStruct", 3, "structType", reason)
    query = yield from query_access.read_cells(thread, query, effect)
    ordered = kind in ("linked", "ordered")
    keys = Array(list(query.column(column_key, "not found in query").items) if query.count else [])
    values = [float(row) if value_row_number else query.row(row) for row in range(1, query.count + 1)]
    yield from inspect(thread, keys, effect.reading(Reads.TEXTS))
    return Struct(zip(map(to_string, keys.items), values, strict=True), TABLES.get(kind, CONCURRENT), ordered=ordered)


@_cell_reader("querySlice", "query.slice", left_out={"length": 1.0})
def query_slice(thread: Thread, effect: Effect, query: Query, offset: int, length: int = 0) -> Steps:
    """Gives a new query of `length` rows from `offset` on. An offset of 0 is the last row, and -1 the one before."""
    query = yield from query_access.read_cells(thread, query, effect)
    count = query.count
    if count == 0:
        raise invalid_argument("querySlice", 1, "query", "Query cannot be empty")
    if offset > count:
        raise invalid_argument("querySlice", 2, "offset", "offset cannot be greater than the recordcount of the query")
    first = offset if offset > 0 else (offset - 1) % count + 1
    last = first + length - 1 if length > 0 else count + length
    if last > count:
        reason = "offset+length cannot be greater than the recordcount of the query"
        raise invalid_argument("querySlice", 3, "length", reason)
    return query.select(range(first, last + 1))


@_cell_reader("queryReverse", "query.reverse")
def query_reverse(thread: Thread, effect: Effect, query: Query) -> Steps:
    """Gives a new query with the rows in the opposite order."""
    query = yield from query_access.read_cells(thread, query, effect)
    return query.select(range(query.count, 0, -1))


@_cell_reader("queryConvertForGrid")
def query_convert_for_grid(thread: Thread, effect: Effect, query: Query, page: int, page_size: int) -> Steps:
    """Gives one page of the rows as `query`, and the number of all rows as `totalRowCount`."""
    if page < 1:
        raise invalid_argument("QueryConvertForGrid", 2, "page", f"page must be a positive number now ({page})")
    query = yield from query_access.read_cells(thread, query, effect)
    rows = range(1, query.count + 1)[(page - 1) * page_size : page * max(page_size, 0)]
    return Struct((("QUERY", query.select(rows)), ("TOTALROWCOUNT", float(query.count))))


# A call by name that leaves the default out gives null, where one by position fails.
_NULL = Struct()


def _unindexed(index: str, default: Value) -> Value:
    if default is None:
        raise CfmlError(f"Query is not indexed, index [{index}] not found", "application")
    return None if default is _NULL else default


@builtin("queryRowByIndex", "query.rowByIndex", reads=Reads.TYPE, left_out={"defaultValue": 1.0})
def query_row_by_index(query: Query, index: str, default_value: int | None = None) -> Value:
    """Gives the default, or fails: only a query from a database has an index."""
    return _unindexed(index, default_value)


@builtin("queryRowDataByIndex", "query.rowDataByIndex", reads=Reads.TEXT, left_out={"defaultValue": _NULL})
def query_row_data_by_index(query: Query, index: str, default_value: Struct | None = None) -> Value:
    """Gives the default, or fails: only a query from a database has an index."""
    return _unindexed(index, default_value)


@builtin(
    "queryGetCellByIndex",
    "query.getCellByIndex",
    reads=Reads.TEXT,
    shown_as=("column_name",),
    left_out={"defaultValue": _NULL},
    aliases=aliases(columnName="column_name"),
)
def query_get_cell_by_index(query: Query, column_name: str, index: str, default_value: Value = None) -> Value:
    """Gives the default, or fails: only a query from a database has an index."""
    return _unindexed(index, default_value)


@builtin("queryClose", reads=Reads.TYPE)
def query_close(query: Query) -> bool:
    """Fails: only a lazy query from a database can be closed."""
    # verbatim: Lucee's message.
    raise invalid_argument("queryClose", 1, "query", "you can only close lazy queries.")


def _column_named(thread: Thread, frame: Frame, given: Value) -> Steps:
    """The compiler hands over `q.name` as a column. A string spells one."""
    if isinstance(given, str):
        owner, _, name = given.strip().rpartition(".")
        query = None
        if is_path(owner):
            query = yield from read_path(thread, frame, owner)
        if not isinstance(query, Query):
            raise CfmlError(f"variable [{given}] doesn't exist")
        return query_access.find_column(thread, query, name)
    if not isinstance(given, Column):
        raise cannot_cast(given, "querycolumn")
    return given


def _column_texts(thread: Thread, frame: Frame, given: Value, effect: Effect) -> Steps:
    column = yield from _column_named(thread, frame, given)
    values = yield from query_access.column_values(thread, column, effect)
    yield from inspect(thread, values, effect.reading(Reads.TEXTS))
    return [to_string(value) for value in values.items]


_LIST_ALIASES = aliases(queryColumn="query_column", delimiter="delimiters")


@_cell_reader("valueList", shown_as=("query_column",), aliases=_LIST_ALIASES, takes_column=True, in_sql="kept")
def value_list(thread: Thread, frame: Frame, effect: Effect, query_column: Value, delimiter: str = ",") -> Steps:
    """Lists the values of a column, as in `valueList(q.name)`."""
    texts = yield from _column_texts(thread, frame, query_column, effect)
    return joined(texts, delimiter)


@_cell_reader("quotedValueList", shown_as=("query_column",), aliases=_LIST_ALIASES, takes_column=True, in_sql="kept")
def quoted_value_list(thread: Thread, frame: Frame, effect: Effect, query_column: Value, delimiter: str = ",") -> Steps:
    """Lists the values of a column, each between single quotes."""
    texts = yield from _column_texts(thread, frame, query_column, effect)
    return joined((f"'{text}'" for text in texts), delimiter)


@_cell_reader("valueList", "query.valueList", function=False)
def value_list_member(
    thread: Thread, frame: Frame, effect: Effect, query: Query, column_name: str, delimiter: str = ","
) -> Steps:
    """Lists the values of a column."""
    return (
        yield from value_list(thread, frame, effect, query_access.find_column(thread, query, column_name), delimiter)
    )


@_cell_reader(
    "valueArray",
    "query.valueArray",
    shown_as=("query_column",),
    aliases=aliases(queryColumn="query_column query"),
    takes_column=True,
)
def value_array(
    thread: Thread, frame: Frame, effect: Effect, query_column: Value, column_name: str | None = None
) -> Steps:
    """Gives the values of a column, as in `valueArray(q.name)` or `valueArray(q, "name")`."""
    if isinstance(query_column, Query) and column_name is not None:
        query_column = query_access.find_column(thread, query_column, column_name)
    column = yield from _column_named(thread, frame, query_column)
    return (yield from query_access.column_values(thread, column, effect, nulls=True))

"""Making a query, and adding to it."""

from __future__ import annotations

from cfkernel.library.checks import aliases, check_size, invalid_argument
from cfkernel.library.query._column_types import parse_type
from cfkernel.library.registry import REQUIRED, builtin
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import inspect
from cfkernel.runtime.looks import look, text_of
from cfkernel.runtime.query_access import ROWS, column_site, find_column, reshape, write_cell
from cfkernel.runtime.reporting import note_read
from cfkernel.values import audits
from cfkernel.values.casts import is_number, is_simple, parse_number, to_array, to_int, to_string, to_struct
from cfkernel.values.containers import Arguments, Array, Struct, Value
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import OUT_OF_ARRAY_BOUNDS, CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import COUNT, Query, database_error

# What a row number is when it is left out.
LAST_ROW = -9999
_ADDS_AND_FILLS = audits.several("Adding empty rows is one step. With data, it adds a row and sets its cells apart.")


def is_struct(value: Value) -> bool:
    return isinstance(value, Struct) and not isinstance(value, Opaque)


def check_cells(rows: int, columns: int) -> None:
    check_size(rows * max(columns, 1))


def _add_rows(thread: Thread, effect: Effect, query: Query, count: int) -> Steps:
    """Gives the number of the last new row."""

    def add() -> int:
        check_cells(query.count + count, len(query.data) - 2)
        query.resize(max(query.count + count, 0))
        return query.count

    return reshape(thread, query, effect.changing(Changes.APPEND if count >= 0 else Changes.ALL), add, moves=count < 0)


def _set_cells(thread: Thread, query: Query, row: int, pairs: list[tuple[str, Value]]) -> Steps:
    while pairs:
        name, value = pairs.pop(0)
        column = find_column(thread, query, name, "does not exist")
        yield from write_cell(thread, column_site(thread.site, column.name), column.cells, row, value)


def _known_cells(thread: Thread, query: Query, row: Array | Struct) -> list[tuple[str, Value]]:
    note_read(thread, row)
    note_read(thread, query, COUNT)
    if isinstance(row, Array):
        return list(zip(query.names(), row.items, strict=False))
    return [(name, row.get(name)) for name in query.names() if row.has(name)]


def _as_rows(data: Array) -> list[Value]:
    """An array of anything but arrays and structs is one row."""
    return list(data.items) if all(isinstance(each, Array) or is_struct(each) for each in data.items) else [data]


def _add_from_array(thread: Thread, effect: Effect, query: Query, data: Array) -> Steps:
    """Lucee adds a row, and then fills whichever row is the last by then."""
    rows = _as_rows(data)[::-1]
    while rows:
        yield from _add_rows(thread, effect, query, 1)
        yield from inspect(thread, query, effect)
        last, row = query.count, rows.pop()
        yield from look(thread, thread.site, [(row, effect.reading(Reads.ITEMS))])
        yield from _set_cells(thread, query, last, _known_cells(thread, query, row))


def _add_from_struct(thread: Thread, effect: Effect, query: Query, data: Struct) -> Steps:
    """Lucee picks the row first, and then adds one unless another thread has."""
    yield from inspect(thread, query, effect)
    row, pairs = query.count + 1, _known_cells(thread, query, data)
    if pairs:
        yield from inspect(thread, query, effect)
        if row > query.count:
            yield from _add_rows(thread, effect, query, 1)
        yield from _set_cells(thread, query, row, pairs)


def _not_rows() -> Exception:
    reason = "the date must be defined as array of structs , array of arrays or struct of arrays"
    return invalid_argument("QueryNew", 3, "data", reason)


def _listed(value: Value, position: int, argument: str) -> list[Value]:
    if isinstance(value, Array):
        return value.items
    if value is not None and not is_simple(value):
        raise invalid_argument("QueryNew", position, argument, "Cannot cast columnlist to an Array or a String list")
    text = to_string(value).strip(",")
    return list(text.split(",")) if text else []


def _from_structs(rows: list[Value]) -> Query:
    structs = [to_struct(row) for row in rows]
    names = Struct(((key, True) for row in structs for key in row.keys()), ordered=True).keys()  # noqa: SIM118
    check_cells(len(rows), len(names))
    return Query(((name, [row.get(name) for row in structs]) for name in names), len(rows))


def _fill_columns(query: Query, data: Struct) -> None:
    for name, value in data.items():
        if (column := query.find(name)) is not None:
            cells = value.items if isinstance(value, Array) else [value]
            check_cells(len(cells), len(query.names()))
            query.resize(max(query.count, len(cells)))
            column.items[: len(cells)] = cells


def _fill_rows(query: Query, data: Array) -> None:
    rows = _as_rows(data)
    check_cells(len(rows), len(query.names()))
    query.resize(len(rows))
    for place, (name, column) in enumerate(query.columns()):
        column.items = [
            row.get(name) if isinstance(row, Struct) else row.items[place] if place < len(row.items) else None
            for row in rows
        ]


@builtin(
    "queryNew",
    reads=Reads.DEEP,
    aliases=aliases(columnNames="names columns columnList", columnTypes="types columnTypeList"),
)
def query_new(column_names: Value, column_types: Value = "", data: Value = None) -> Query:
    """Makes a query. `data` is an array of rows (structs or arrays), one row, or a struct of columns."""
    names = _listed(column_names, 1, "columnNames")
    if names and is_struct(names[0]) and column_types == "" and data is None:
        return _from_structs(names)
    types = None if column_types == "" else _listed(column_types, 2, "columnTypes")
    if types is not None and len(types) != len(names):
        raise database_error("columns and types has not the same count")
    parsed = [parse_type(to_string(each)) for each in types or ()]
    query = Query((to_string(name).strip(), []) for name in names)
    for name, sql_type in zip(query.names(), parsed, strict=False):
        query.declare(name, sql_type)
    if isinstance(data, Array | Arguments):
        _fill_rows(query, to_array(data))
    elif is_struct(data):
        _fill_columns(query, data)
    elif data is not None:
        raise _not_rows()
    return query


@builtin("query", reads=Reads.DEEP, variadic=True)
def query_of(columns: Value = None) -> Query:
    """Makes a query from named arrays of equal length, as in `query(id=[1, 2], name=["a", "b"])`."""
    if isinstance(columns, Array) and columns.items:
        raise database_error("invalid argument for function query, only named argument are allowed")
    pairs = [] if isinstance(columns, Array) else columns.items()
    if not all(isinstance(cells, Array) for _, cells in pairs):
        raise database_error("invalid argument for function query, only array as value are allowed")
    if len({len(cells.items) for _, cells in pairs}) > 1:
        raise database_error("invalid parameter for query, all columns must have the same size")
    return Query((name, list(cells.items)) for name, cells in pairs)


@builtin(
    "queryAddRow",
    "query.addRow",
    reads=(Reads.SIZE, Reads.ITEMS),
    changes=Changes.APPEND,
    lucee=_ADDS_AND_FILLS,
    chains=True,
    aliases=aliases(numberOrData="number data"),
)
def query_add_row(thread: Thread, effect: Effect, query: Query, number_or_data: Value = 1.0) -> Steps:
    """Adds empty rows, or rows of data, and gives the row count. Only adding empty rows is safe between threads."""
    data = number_or_data
    if is_number(data) or (isinstance(data, str) and parse_number(data) is not None):
        return (yield from _add_rows(thread, effect, query, to_int(data)))
    yield from look(thread, thread.site, [(data, effect.reading(Reads.ITEMS))])
    if isinstance(data, Array | Arguments):
        yield from _add_from_array(thread, effect, query, to_array(data))
    elif is_struct(data):
        yield from _add_from_struct(thread, effect, query, data)
    else:
        raise _not_rows()
    note_read(thread, query, COUNT)
    return query.count


@builtin(
    "queryAddColumn",
    "query.addColumn",
    reads=(Reads.SIZE, Reads.ITEMS, Reads.ITEMS),
    changes=Changes.ALL,
    lucee=audits.several("It copies the list of columns with no lock, which throws beside another new column."),
    chains=True,
    shown_as=("datatype_or_array",),
    aliases=aliases(column="columnName", datatype="datatype_or_array"),
)
def query_add_column(
    thread: Thread, effect: Effect, query: Query, column: str, datatype: Value = "", array: Value = None
) -> Steps:
    """Adds a column, with a type or an array of values or both, and gives the number of columns."""
    if array is None and isinstance(datatype, Array):
        datatype, array = "", datatype
    yield from look(thread, thread.site, [(array, effect.reading(Reads.ITEMS))])
    values = [] if array is None else list(to_array(array).items)
    datatype = yield from text_of(thread, thread.site, datatype)
    sql_type = parse_type(datatype) if datatype else None
    yield from inspect(thread, query, effect.reading(Reads.SIZE))
    width = len(query.names())

    def add() -> int:
        if len(query.names()) > width:
            raise CfmlError(f"Index {width + 1} out of bounds for length {width + 1}", OUT_OF_ARRAY_BOUNDS)
        if query.find(column) is not None:
            raise database_error(f"Column name [{column}] already exists")
        check_cells(max(query.count, len(values)), len(query.names()) + 1)
        query.add_column(column, values)
        query.declare(column, sql_type)
        return len(query.names())

    return (yield from reshape(thread, query, effect, add, moves=False, since=CONTAINER_STEPS))


@builtin(
    "querySetCell",
    "query.setCell",
    reads=(Reads.SIZE, Reads.TYPE),
    changes=Changes.KEY,
    lucee=audits.FINDS_THE_LAST_ROW,
    shown_as=("column_name", "row_number"),
    chains=True,
    aliases=aliases(columnName="column_name", rowNumber="row_number row number"),
)
def query_set_cell(thread: Thread, query: Query, column_name: str, value: Value, row_number: int = LAST_ROW) -> Steps:
    """Sets a cell. With no row number it counts the rows first, and takes the last."""
    if row_number == LAST_ROW:
        yield from inspect(thread, query, ROWS)
        row_number = query.count
    yield from _set_cells(thread, query, row_number, [(column_name, value)])
    return True


@builtin(
    "querySetRow",
    "query.setRow",
    reads=(Reads.SIZE, Reads.ITEMS),
    changes=Changes.KEY,
    lucee=_ADDS_AND_FILLS,
    aliases=aliases(rowNumber="row", rowData="data"),
)
def query_set_row(
    thread: Thread, effect: Effect, query: Query, row_number: int = 0, row_data: Value = REQUIRED
) -> Steps:
    """Sets a row's cells from a struct or an array. Row 0 is a new row."""
    if not (isinstance(row_data, Array) or is_struct(row_data)):
        reason = "The argument [rowData] must be either a Struct or Array"
        raise invalid_argument("QuerySetRow", 2, "rowData", reason)
    if row_number < 1:
        yield from _add_rows(thread, effect, query, 1)
        yield from inspect(thread, query, ROWS)
        row_number = query.count
    yield from look(thread, thread.site, [(row_data, effect.reading(Reads.ITEMS))])
    known = _known_cells(thread, query, row_data)
    yield from _set_cells(thread, query, row_number, known if isinstance(row_data, Array) else row_data.items())
    return True

"""Reads and writes of a query, and each thread's own place in it. Each one on a shared query is a step."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cfkernel.machine.events import Site
from cfkernel.machine.steps import Read, Write
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.runtime.access import LOOP, inspect, mutate, note_read, read_member, report_change, report_read, store
from cfkernel.values.casts import parse_number, to_int, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.functions import Steps
from cfkernel.values.queries import COUNT, Column, Query, database_error, or_empty

# Reads of only the number of rows, of only the columns' names, and of every cell.
ROWS, NAMES, _CELLS = Effect(COUNT, Reads.SIZE), Effect("columnList", Reads.SIZE), Effect("query", Reads.ITEMS)
PROPERTIES = ("RECORDCOUNT", "CURRENTROW", "COLUMNLIST")


class Visit:
    """A loop's place in a query. With `lends_names`, the columns are bare names meanwhile.

    `Thread.visits` holds those under way, and whoever adds one puts the old tuple back however the loop ends.
    """

    __slots__ = ("label", "lends_names", "query", "row")

    def __init__(self, thread: Thread, query: Query, label: str = "", lends_names: bool = False) -> None:
        self.query = query
        self.label = label
        self.lends_names = lends_names
        self.row = 1
        thread.visits += (self,)


def current_row(thread: Thread, query: Query) -> int:
    return next((visit.row for visit in reversed(thread.visits) if visit.query is query), 1)


def lender_of(thread: Thread, key: str) -> Visit | None:
    """The innermost loop whose query answers to a bare name."""
    visits: tuple[Visit, ...] = thread.visits
    for visit in reversed(visits):
        if visit.lends_names and (key in PROPERTIES or visit.query.find(key) is not None):
            return visit
    return None


def column_site(site: Site | None, name: str) -> Site:
    """Names a cell `q.name[2]`, however the code reached it."""
    assert site is not None
    return Site(site.at, f"{site.owner}.{name}" if site.owner else name, "", "")


def find_column(thread: Thread, query: Query, name: str, complaint: str = "") -> Column:
    note_read(thread, query, name.upper())
    cells = query.column(name, complaint)
    return Column(query, query.spellings.get(name.upper(), name.upper()), cells)


def read_cell(thread: Thread, site: Site, cells: Array, row: int) -> Steps:
    """Null past either end."""
    machine = thread.machine
    observed = machine.tracking and cells.shared
    if observed and machine.preemptible:
        yield Read(site, cells, row)
    value = cells.items[row - 1] if 1 <= row <= len(cells.items) else None
    if observed:
        report_read(thread, "read", site, cells, row, value)
    return value


def write_cell(thread: Thread, site: Site, cells: Array, row: int, value: Value) -> Steps:
    machine = thread.machine
    if machine.tracking and cells.shared and machine.preemptible:
        yield Write(site, cells, row, value)
    if not 1 <= row <= len(cells.items):
        note_read(thread, cells, row)
        if row >= 1 and not cells.items:
            raise database_error("cannot set a value to an empty query, you first have to add a row")
        raise database_error(f"invalid row number [{row}]", say("hint.query.rows", count=len(cells.items)))
    store(thread, site, cells, row, value)


def read_property(thread: Thread, site: Site, query: Query, key: str) -> Steps:
    if key == "CURRENTROW":
        return float(current_row(thread, query))
    thread.site = site
    yield from inspect(thread, query, ROWS if key == "RECORDCOUNT" else NAMES)
    return float(query.count) if key == "RECORDCOUNT" else ",".join(query.names()).upper()


def _row_named(index: Value) -> int | None:
    return None if isinstance(index, str) and parse_number(index) is None else to_int(index)


def read(thread: Thread, site: Site, owner: Query | Column, index: Value, optional: bool, as_column: bool) -> Steps:
    """`query.name` or `column[row]`."""
    if isinstance(owner, Column):
        row = _row_named(index)
        value = yield from read_cell(
            thread, site, owner.cells, current_row(thread, owner.query) if row is None else row
        )
        if row is not None:
            return value if optional else or_empty(value)
        if isinstance(value, Struct):
            return (yield from read_member(thread, site, value, index, optional, as_column))
        if optional:
            return None
        raise database_error(f"key [{index}] not found")
    name = to_string(index)
    if name.upper() in PROPERTIES:
        return (yield from read_property(thread, site, owner, name.upper()))
    if optional and owner.find(name) is None:
        note_read(thread, owner, name.upper())
        return None
    column = find_column(thread, owner, name, "" if as_column else "not found in query")
    if as_column:
        return column
    value = yield from read_cell(thread, column_site(site, column.name), column.cells, current_row(thread, owner))
    return or_empty(value)


def write(thread: Thread, site: Site, owner: Query | Column, index: Value, value: Value) -> Steps:
    """`query.name = value` or `column[row] = value`."""
    if isinstance(owner, Column) and (row := _row_named(index)) is not None:
        return write_cell(thread, site, owner.cells, row, value)
    query = owner.query if isinstance(owner, Column) else owner
    column = find_column(thread, query, to_string(index), "does not exist")
    return write_cell(thread, column_site(site, column.name), column.cells, current_row(thread, query), value)


def _report_columns(thread: Thread, query: Query, effect: Effect, only: Iterable[str] | None, row: int | None) -> None:
    if thread.machine.tracking and query.shared:
        for name in query.names() if only is None else only:
            if (cells := query.find(name)) is not None and row is None:
                report_read(thread, "inspect", column_site(thread.site, name), cells, None, effect.reading(Reads.ITEMS))
            elif cells is not None and row is not None and 1 <= row <= query.count:
                report_read(thread, "read", column_site(thread.site, name), cells, row, cells.items[row - 1])


def survey(
    thread: Thread, query: Query, effect: Effect, only: Iterable[str] | None = None, row: int | None = None
) -> Steps:
    """The step before a built-in reads cells: all of them, or `only` those of some columns, or those of one row."""
    yield from inspect(thread, query, effect)
    _report_columns(thread, query, effect, only, row)


def read_row(thread: Thread, query: Query, row: int) -> Steps:
    """The step before a row is copied, or is found not to exist."""
    return survey(thread, query, LOOP, row=row)


def note_read_of_all(thread: Thread, query: Query) -> None:
    """Reports a read of every cell that is part of another step."""
    note_read(thread, query)
    _report_columns(thread, query, _CELLS, None, None)


def column_values(thread: Thread, column: Column, effect: Effect) -> Steps:
    yield from survey(thread, column.query, effect, (column.name,))
    return Array([or_empty(cell) for cell in column.cells.items])


def reshape(thread: Thread, query: Query, effect: Effect, action: Callable[[], Value], moves: bool = True) -> Steps:
    """Runs `action`, a change to the query's rows or columns, as one step. Unless it `moves` cells, it only adds."""

    def change() -> Value:
        before = query.columns()
        result = action()
        for name, cells in before if query.shared and thread.machine.tracking else ():
            if moves:
                report_change(thread, "mutate", column_site(thread.site, name), cells, None, effect)
            else:
                thread.machine.emit("bind", thread, None, cells, None, None)
        return result

    return mutate(thread, query, effect, change)

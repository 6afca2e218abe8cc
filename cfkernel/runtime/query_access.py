"""Reads and writes of a query, and each thread's own place in it. Each one on a shared query is a step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cfkernel.machine.events import Site
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.spinning import same_value
from cfkernel.machine.steps import Mutate, Read, Write
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.runtime.access import LOOP, inspect, mutate, read_member, store
from cfkernel.runtime.reporting import another_step, await_turn, may_split, note_read, report_change, report_read
from cfkernel.runtime.walks import SHORT_WALK, walk
from cfkernel.values import audits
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


def _report_columns(thread: Thread, query: Query, effect: Effect, only: str | None) -> None:
    if thread.machine.tracking and query.shared:
        for name in query.names() if only is None else (only,):
            if (cells := query.find(name)) is not None:
                report_read(thread, "inspect", column_site(thread.site, name), cells, None, effect.reading(Reads.ITEMS))


def read_cells(thread: Thread, query: Query, effect: Effect, only: str | None = None) -> Steps:
    """Reads every cell, or `only` those of one column. Gives the query, or a copy of it as it was seen."""
    yield from inspect(thread, query, effect)
    _report_columns(thread, query, effect, only)
    cells = None if only is None else query.find(only)
    if not (query.shared and effect.walks and may_split(thread)) or (only is not None and cells is None):
        return query
    root = (query, effect.reading(Reads.ITEMS)) if cells is None else (cells, effect.walking(audits.BY_POSITION))
    columns = query.columns() if cells is None else [each for each in query.columns() if each[1] is cells]
    types = [query.declared_type(name) for name, _ in columns]
    return (yield from walk(thread, [root], partial(_copy, columns, types, query.count)))


def _copy(columns: list[tuple[str, Array]], types: list[str | None], count: int) -> Query:
    copy = Query(((name, list(cells.items)) for name, cells in columns), count)
    for (name, _), sql_type in zip(columns, types, strict=True):
        copy.declare(name, sql_type)
    return copy


def read_row(
    thread: Thread, query: Query, row: int, effect: Effect = LOOP, ordered: bool = True, nulls: bool = False
) -> Steps:
    """Copies a row cell by cell, or gives null if there is none. Only with `nulls` can a cell be null."""
    yield from inspect(thread, query, effect)
    if not 1 <= row <= query.count:
        return None
    if not (thread.machine.tracking and query.shared):
        cells = [(name, column.items[row - 1]) for name, column in query.columns()]
    else:
        columns, cells = query.columns(), []
        while len(cells) < len(columns):
            name, column = columns[len(cells)]
            site = column_site(thread.site, name)
            if cells and may_split(thread):
                yield from another_step(thread, Read(site, column, row))
            cells.append((name, column.items[row - 1] if row <= len(column.items) else None))
            report_read(thread, "read", site, column, row, cells[-1][1])
    return Struct(cells if nulls else [(name, or_empty(cell)) for name, cell in cells], ordered=ordered)


def note_read_of_all(thread: Thread, query: Query) -> None:
    """Reports a read of every cell that is part of another step."""
    note_read(thread, query)
    _report_columns(thread, query, _CELLS, None)


def column_values(thread: Thread, column: Column, effect: Effect, nulls: bool = False) -> Steps:
    seen = yield from read_cells(thread, column.query, effect, column.name)
    cells = column.cells if seen is column.query else seen.column(column.name)
    return Array([cell if nulls else or_empty(cell) for cell in cells.items])


def reshape(
    thread: Thread,
    query: Query,
    effect: Effect,
    action: Callable[[], Value],
    moves: bool = True,
    since: int = OLDEST_VERSION,
) -> Steps:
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

    return mutate(thread, query, effect, change, since=since)


def rewrite(thread: Thread, query: Query, effect: Effect, action: Callable[[], Value]) -> Steps:
    """Like `reshape`, for a change that Lucee works out first, and then makes by adding rows and setting cells."""
    site = thread.site
    yield from await_turn(thread, Mutate(site, query, None, effect))
    if not (query.shared and may_split(thread)):
        return (yield from reshape(thread, query, effect, action, since=CONTAINER_STEPS))
    note_read_of_all(thread, query)
    result, added, writes = _work_out(query, action)
    yield from reshape(thread, query, effect, partial(_add_rows, query, added), since=CONTAINER_STEPS)
    while writes:
        name, cells, row, value = writes.pop()
        if len(writes) < SHORT_WALK:
            yield from another_step(thread, Write(column_site(site, name), cells, row, value))
        if row <= len(cells.items):
            store(thread, column_site(site, name), cells, row, value)
        else:
            note_read(thread, cells, row)
    return result


def _add_rows(query: Query, count: int) -> None:
    query.resize(query.count + count)


def _work_out(query: Query, action: Callable[[], Value]) -> tuple[Value, int, list[tuple[str, Array, int, Value]]]:
    """What `action` gives, how many rows it adds, and the cells that it sets, the first last. It is then undone."""
    count, columns = query.count, query.columns()
    before = [list(cells.items) for _, cells in columns]
    result = action()
    writes = [
        (name, cells, row, cells.items[row - 1])
        for row in range(query.count, 0, -1)
        for (name, cells), old in zip(reversed(columns), reversed(before), strict=True)
        if row > count or not same_value(old[row - 1], cells.items[row - 1])
    ]
    added = query.count - count
    for (_, cells), old in zip(columns, before, strict=True):
        cells.items[:] = old
    query.resize(count)
    return result, added, writes

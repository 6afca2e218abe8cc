"""`cfloop` and `cfoutput` over a query, or over a group of its rows."""

from __future__ import annotations

from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import LOOP, inspect
from cfkernel.runtime.looks import text_of
from cfkernel.runtime.paths import read_path
from cfkernel.runtime.query_access import Visit, read_cells
from cfkernel.runtime.reach import has_text
from cfkernel.values.casts import to_boolean, to_int, to_query, to_string
from cfkernel.values.containers import Struct, Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.queries import Query


def _group_text(cell: Value) -> str:
    if has_text(cell) and cell.shared:
        raise cell.misused(Words("misuse.group"))
    return to_string(cell)


class QueryLoop(Visit):
    """A pass begins at each row up to `last`, or with `group` at the first of each run of equal values.

    No run goes past `limit`. A loop inside this one, with no query of its own, goes from `row` to `reach`.
    """

    __slots__ = ("group", "keeps_case", "last", "limit", "next", "reach", "tag")

    def __init__(self, thread: Thread, query: Query, label: str, tag: str, rows: range, limit: int) -> None:
        super().__init__(thread, query, label, lends_names=True)
        self.tag = tag
        self.next, self.last = rows.start, rows.stop - 1
        self.limit = self.reach = limit
        self.group: str | None = None
        self.keeps_case = False

    def end_of_run(self, group: str) -> int:
        cells = self.query.column(group, "not found in query").items
        fold = str if self.keeps_case else str.lower
        first, end = fold(_group_text(cells[self.row - 1])), self.row
        while end < min(self.limit, len(cells)) and fold(_group_text(cells[end])) == first:
            end += 1
        return end


def _rows(given: Struct, count: int) -> range:
    first = to_int(given.get("startrow")) if given.has("startrow") else 1
    if first < 1:
        raise CfmlError(f"number must be greater than [1] now {first}")
    if given.has("endrow"):
        count = min(count, to_int(given.get("endrow")))
    elif given.has("maxrows"):
        count = min(count, first + to_int(given.get("maxrows")) - 1)
    return range(first, count + 1)


def open_query_loop(thread: Thread, frame: Frame, tag: str, given: Struct) -> Steps:
    """With no `query` among the attributes, it covers the group that the nearest tag of its own name has reached."""
    assert thread.site is not None
    label, subject = thread.site.owner, given.get("query")
    if "QUERY" in given.data:
        if isinstance(subject, str):
            label = subject
            subject = yield from read_path(thread, frame, label)
            if subject is None:
                raise CfmlError(f"variable [{label}] doesn't exist")
        query = to_query(subject)
        yield from inspect(thread, query, LOOP)
        loop = QueryLoop(thread, query, label, tag, _rows(given, query.count), query.count)
    else:
        around = [visit for visit in thread.visits if isinstance(visit, QueryLoop)]
        outer = next((visit for visit in reversed(around) if visit.tag == tag), around[-1])
        last = outer.reach if outer.tag == tag else outer.row
        loop = QueryLoop(thread, outer.query, outer.label, tag, range(outer.row, last + 1), last)
    if given.has("group"):
        loop.group = yield from text_of(thread, thread.site, given.get("group"))
        loop.keeps_case = given.has("groupcasesensitive") and to_boolean(given.get("groupcasesensitive"))
    return loop


def next_row(thread: Thread, loop: QueryLoop) -> Steps:
    """Says whether there is another pass. Rows that were added meanwhile get none."""
    if loop.next > loop.last:
        return False
    if loop.group is None:
        yield from inspect(thread, loop.query, LOOP)
    else:
        yield from read_cells(thread, loop.query, LOOP, loop.group)
    if loop.next > loop.query.count:
        return False
    loop.row = loop.next
    if loop.group is not None:
        loop.next = loop.reach = loop.end_of_run(loop.group)
    loop.next += 1
    return True

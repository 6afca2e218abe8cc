"""Loops over arrays, structs, lists and queries. A cursor keeps its place in plain fields, which a search sees."""

from __future__ import annotations

import re

from cfkernel.machine.events import Site
from cfkernel.machine.steps import Read
from cfkernel.machine.thread_table import ThreadTable
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import LOOP, inspect, read_member, report_read
from cfkernel.runtime.query_access import Visit, read_row
from cfkernel.values.casts import cannot_cast, is_simple, to_array, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.functions import Steps
from cfkernel.values.queries import Query
from cfkernel.values.text import units


class Cursor:
    """`key` is a position or a struct's key. `entries` is a struct's keys, or the array itself, read up to `last`."""

    __slots__ = ("collection", "entries", "key", "last", "position", "value")

    def __init__(self, collection: Array | Struct, entries: Array, last: float) -> None:
        self.collection = collection
        self.entries = entries
        self.last = last
        self.position = 0
        self.key: Value = None
        self.value: Value = None


class RowCursor(Cursor):
    """For `for (row in query)`, which moves the thread's current row along."""

    __slots__ = ("visit",)

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit.query, Array(), float("inf"))
        self.visit = visit


def split_list(text: str, delimiters: str = ",") -> Array:
    parts = re.split(f"[{re.escape(delimiters)}]", text) if delimiters else list(units(text))
    return Array([part for part in parts if part])


def open_cursor(thread: Thread, collection: Value, grows: bool) -> Steps:
    """With `grows`, as in `for (x in array)`, it also meets what is appended meanwhile."""
    if is_simple(collection):
        collection = split_list(to_string(collection))
    elif isinstance(collection, bytes):
        collection = to_array(collection)
    if not isinstance(collection, Array | Struct):
        raise cannot_cast(collection, "collection")
    if isinstance(collection, Query) and grows:
        return RowCursor(Visit(thread, collection))
    if isinstance(collection, Array) and grows:
        return Cursor(collection, collection, float("inf"))
    yield from inspect(thread, collection, LOOP)
    if isinstance(collection, Array):
        return Cursor(collection, collection, len(collection.items))
    keys = list(collection.own_keys() if isinstance(collection, ThreadTable) else collection.keys())
    return Cursor(collection, Array(keys), len(keys))


def advance(thread: Thread, site: Site, cursor: Cursor, wants_value: bool) -> Steps:
    """Moves to the next entry, and says whether there was one. Without `wants_value` a struct gives its key as both."""
    machine, collection = thread.machine, cursor.collection
    cursor.position += 1
    if cursor.position > cursor.last:
        return False
    if isinstance(cursor, RowCursor):
        thread.site = site
        yield from read_row(thread, cursor.visit.query, cursor.position)
        cursor.visit.row, cursor.value = cursor.position, cursor.visit.query.row(cursor.position)
        return cursor.position <= cursor.visit.query.count
    if isinstance(collection, Struct):
        cursor.key = cursor.value = cursor.entries.items[cursor.position - 1]
        if wants_value:
            cursor.value = yield from read_member(thread, site, collection, cursor.key, True)
        return True
    observed = machine.tracking and collection.shared
    if observed and machine.preemptible:
        yield Read(site, collection, cursor.position)
    if cursor.position > len(collection.items):
        if observed:
            report_read(thread, "inspect", site, collection, None, LOOP)
        return False
    cursor.key, cursor.value = float(cursor.position), collection.items[cursor.position - 1]
    if observed:
        report_read(thread, "read", site, collection, cursor.position, cursor.value)
    return True

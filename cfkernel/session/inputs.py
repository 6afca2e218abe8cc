"""A short digest of what a run read from earlier cells, so that a replay can tell when it began from other values."""

from __future__ import annotations

import zlib
from collections.abc import Iterable

from cfkernel.machine.events import Key
from cfkernel.machine.keyed import KeyedResource
from cfkernel.machine.sessions import DATED_KEYS
from cfkernel.machine.threads import Event, Job, Request, ThreadScope
from cfkernel.values.casts import is_simple
from cfkernel.values.containers import Array, Reference, Scope, Struct, Value

_SCOPES = (Scope, ThreadScope)
_ITEMS_AT_ONCE = 8


class Inputs:
    """An observer. What the run wrote before reading it is no input, so a cell that sets up its own state has none."""

    def __init__(self, job: Job, request: Request, others: Iterable[Struct]) -> None:
        self._job = job
        self._old: set[Reference] = {*request.scopes.values(), request.settings, *others}
        self._settled: set[tuple[Reference, Key]] = set()
        self._sum = 0

    @property
    def digest(self) -> str:
        components = " ".join(sorted(self._job.components_used))
        return f"{zlib.crc32(components.encode(), self._sum) & 0xFFFF:04x}"

    def __call__(self, event: Event) -> None:
        kind, target = event.kind, event.target
        if (type(target) not in _SCOPES and target not in self._old) or (target, event.key) in self._settled:
            return
        if type(target) is Scope and target.name == "session" and event.key in (None, *DATED_KEYS):
            # The schedule must then hold the date.
            self._job.read_date = True
        if self._job.threads[0].ended is not None:
            # A search goes on observing after the page has ended, and a replay of its schedule does not.
            return
        if kind not in ("read", "write", "inspect", "mutate"):
            return
        if target in self._old or (isinstance(target, ThreadScope) and target.thread.job is not self._job):
            self._settled.add((target, event.key))
            if kind == "read":
                self._add(event.key, event.value)
            elif isinstance(target, KeyedResource):
                self._add(event.key, repr(target.entry(event.thread, event.key)) if kind == "inspect" else None)
            elif kind != "write" and event.key is not None and isinstance(target, Struct):
                self._add(event.key, target.data.get(str(event.key)))
            elif kind != "write" and not isinstance(target, Scope):
                self._add(None, target)

    def _add(self, key: Key, value: Value) -> None:
        if isinstance(value, Array | Struct):
            self._old.add(value)
            if key is None:
                self._add_items([item for item in value.reachable() if is_simple(item)])
                return
            value = "object"
        elif not is_simple(value):
            return
        self._add_text(ascii((key, value)))

    def _add_items(self, items: list[Value]) -> None:
        """The text of `(None, items)`, in pieces: whole, it would take twice the memory that the items do."""
        self._add_text("(None, [")
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            self._add_text((", " if start else "") + ascii(items[start : start + _ITEMS_AT_ONCE])[1:-1])
        self._add_text("])")

    def _add_text(self, text: str) -> None:
        self._sum = zlib.crc32(text.encode(), self._sum)

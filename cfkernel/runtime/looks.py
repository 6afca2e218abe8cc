"""The step in which a cast or a type check reads shared containers."""

from __future__ import annotations

from collections.abc import Sequence

from cfkernel.machine.events import Site
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.steps import Inspect
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import AS_TEXT
from cfkernel.runtime.reach import Look, shared_in
from cfkernel.runtime.reporting import await_turn, report_read
from cfkernel.values.casts import to_array, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.functions import Steps

AS_ITEMS = Effect("cast", Reads.ITEMS)


def look(thread: Thread, site: Site | None, looks: Sequence[Look], since: int = CONTAINER_STEPS) -> Steps:
    """One step before all these reads, if any is of shared data. What follows, up to the next yield, is part of it."""
    first = next(shared_in(looks), None) if thread.machine.tracking else None
    if first is not None:
        yield from await_turn(thread, Inspect(site, first[0], None, first[1]), since)
        for container, effect in shared_in(looks):
            report_read(thread, "inspect", site, container, None, effect)


def text_of(thread: Thread, site: Site | None, value: Value) -> Steps:
    yield from look(thread, site, ((value, AS_TEXT),))
    return to_string(value)


def look_at_items(thread: Thread, site: Site | None, value: Value) -> Steps:
    return look(thread, site, ((value, AS_ITEMS),))


def array_of(thread: Thread, site: Site | None, value: Value) -> Steps:
    if isinstance(value, Struct):
        yield from look_at_items(thread, site, value)
    return to_array(value)


def looks_to_check(value: Value, declared: str) -> list[Look]:
    """What a check of a declared type reads. Most types ask only what the value is."""
    if declared == "array" and isinstance(value, Struct):
        return [(value, AS_ITEMS)]
    if declared.endswith("[]") and isinstance(value, Array):
        return [(value, AS_ITEMS.reading(Reads.DEEP) if declared.endswith(("[][]", "array[]")) else AS_ITEMS)]
    return []


def look_to_check(thread: Thread, site: Site | None, value: Value, declared: str) -> Steps:
    return look(thread, site, looks_to_check(value, declared))

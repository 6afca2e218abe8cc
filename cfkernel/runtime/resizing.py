"""The changes of a container's size that are not atomic on Lucee, each as the steps that follow its first.

With no other thread that could run, or in the replay of an older schedule, these take no step.
"""

from __future__ import annotations

from typing import NamedTuple

from cfkernel.machine.events import Site
from cfkernel.machine.steps import Access, Inspect, Mutate
from cfkernel.machine.threads import Thread
from cfkernel.runtime.reporting import SIZE_CHECK, another_step, may_split, note_size, report_change
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.functions import Steps
from cfkernel.values.guards import Guard

# Of a long stretch of empty places, only the last are added one by one.
MOST_PADDED_SINGLY = 4
_PADDING = Effect("padding", Reads.SIZE, Changes.GROW)
_LOSS = Effect("lostChange", Reads.TYPE, Changes.ALL)
_REHASH = Effect("rehash", Reads.TYPE, Changes.ALL)


def size_of(container: Array | Struct) -> int:
    return len(container.items if isinstance(container, Array) else container.data)


def pad(thread: Thread, site: Site | None, array: Array, size: int) -> Steps:
    """Lucee adds a null for as long as it finds the array too short, so two threads can add too many."""
    while len(array.items) < size and may_split(thread):
        yield from another_step(thread, Mutate(site, array, None, _PADDING))
        array.items += [None] * max(1, size - len(array.items) - MOST_PADDED_SINGLY)
        report_change(thread, "mutate", site, array, None, _PADDING)
        yield from another_step(thread, Inspect(site, array, None, SIZE_CHECK))
        note_size(thread, array)


def pad_for_write(thread: Thread, step: Access, position: int) -> Steps:
    """For a write past the end, gives the position where it lands: Lucee pads the array, and then appends."""
    array = step.target
    note_size(thread, array)
    if array.guard is Guard.GRID or not may_split(thread):
        return position
    yield from pad(thread, step.site, array, position - 1)
    if len(array.items) < position - 1:
        return position
    yield from another_step(thread, step)
    note_size(thread, array)
    return len(array.items) + 1


class Before(NamedTuple):
    """A container's size ahead of a change, and its contents if that change is to be lost."""

    size: int
    contents: tuple[Value, ...] | None


def before_unlocked_change(thread: Thread, step: Access) -> Steps:
    """With no lock, a change looks at the container first. It is lost if the size changes before it acts.

    On Lucee the damage varies: either change can be lost, or only its count.
    """
    container = step.target
    size = size_of(container)
    note_size(thread, container)
    if may_split(thread):
        yield from another_step(thread, step)
        note_size(thread, container)
    if size == size_of(container):
        return Before(size, None)
    if isinstance(container, Array):
        return Before(len(container.items), (list(container.items),))
    return Before(len(container.data), (dict(container.data), dict(container.spellings)))


def after_unlocked_change(thread: Thread, site: Site | None, container: Array | Struct, before: Before) -> Steps:
    size = size_of(container)
    if size != before.size and before.contents is not None:
        _restore(container, *before.contents)
        report_change(thread, "mutate", site, container, None, _LOSS)
    elif isinstance(container, Struct) and size > before.size and container.table.grows_for(size):
        yield from _rehash(thread, site, container)


def _restore(container: Array | Struct, contents: Value, spellings: Value = None) -> None:
    if isinstance(container, Array):
        container.items[:] = contents
        return
    # Compiled code holds a scope's dictionary itself.
    container.data.clear()
    container.data.update(contents)
    container.spellings = spellings


def _rehash(thread: Thread, site: Site | None, struct: Struct) -> Steps:
    """A HashMap that grows puts an empty table in place, and then fills it. No key is found meanwhile."""
    if may_split(thread):
        values = dict(struct.data)
        struct.data.update(dict.fromkeys(struct.data))
        thread.machine.emit("bind", thread, None, struct)
        try:
            yield from another_step(thread, Mutate(site, struct, None, _REHASH))
        finally:
            struct.data.update({key: values.get(key) for key, value in struct.data.items() if value is None})
    if len(thread.machine.alive) > 1 or thread.machine.preemptible:
        report_change(thread, "mutate", site, struct, None, _REHASH)

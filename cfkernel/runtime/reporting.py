"""What every access to shared data does beside its work: it tells observers and waiting loops, and takes its turn."""

from __future__ import annotations

from cfkernel.machine.events import EventKind, Key, Site
from cfkernel.machine.monitors import wait_until_free
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.spinning import changed
from cfkernel.machine.steps import Access
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import is_choice
from cfkernel.messages import Words, say
from cfkernel.values.containers import Array, Reference, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.functions import Steps
from cfkernel.values.opaque import Unguarded

_CONTAINERS = (Struct, Array)
SIZE_CHECK = Effect("len", Reads.SIZE, reads_to_change=True)


def report_read(thread: Thread, kind: EventKind, site: Site | None, target: Reference, key: Key, value: Value) -> None:
    if thread.watch is not None:
        thread.watch.add(target, key)
    thread.machine.emit(kind, thread, site, target, key, value)


def note_read(thread: Thread, value: Value, key: Key = None, effect: Effect | None = None) -> None:
    """Reports a read that is part of another step. Findings judge it only if it has an `effect`."""
    if thread.machine.tracking and isinstance(value, _CONTAINERS) and value.shared:
        report_read(thread, "implicit-read", thread.site, value, key, effect)


def _check_guard(thread: Thread, target: Unguarded) -> None:
    """On a JVM such a change can corrupt the container. As one safe step it would teach the opposite."""
    if target.maker not in ("", thread.path) and not any(
        resource.is_held_by(thread) for resource in thread.machine.resources.values()
    ):
        message = Words("refusal.java.unguarded", title=target.title)
        raise Refusal(message, hint=say("hint.java.unguarded"))


def report_change(
    thread: Thread, kind: EventKind, site: Site | None, target: Reference, key: Key, value: Value
) -> None:
    machine = thread.machine
    if thread.watch is not None:
        thread.progress()
    if target.shared:
        if isinstance(target, Unguarded) and not target.synchronised:
            _check_guard(thread, target)
        machine.emit(kind, thread, site, target, key, value)
        if machine.watchers:
            changed(machine, target, key)


def note_size(thread: Thread, container: Array | Struct, effect: Effect = SIZE_CHECK) -> None:
    """Reports a look that Lucee takes within an operation. With no other thread, nobody needs to know."""
    machine = thread.machine
    if machine.tracking and container.shared and (machine.preemptible or len(machine.alive) > 1):
        report_read(thread, "implicit-read", thread.site, container, None, effect)


def may_split(thread: Thread) -> bool:
    """Whether another thread could run, or be woken, between the parts of an operation on a container."""
    machine = thread.machine
    if not machine.tracking:
        return False
    wakes = machine.strategy.version >= CONTAINER_STEPS and len(machine.watchers) > (thread.watch is not None)
    return wakes or is_choice(thread, CONTAINER_STEPS)


def await_turn(thread: Thread, step: Access, since: int = OLDEST_VERSION) -> Steps:
    """Waits for the turn of a built-in's step on a container, and for the container's monitor."""
    if thread.machine.tracking and step.target.shared:
        if thread.machine.preemptible if since == OLDEST_VERSION else is_choice(thread, since):
            yield step
        if step.target.held:
            yield from wait_until_free(thread, [step.target])


def another_step(thread: Thread, step: Access) -> Steps:
    """A later part of an operation that older schedules have as one step."""
    return await_turn(thread, step, CONTAINER_STEPS)

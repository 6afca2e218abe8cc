"""Cycles of threads that wait for each other. In CFML a timeout usually ends one, and it is a deadlock all the same."""

from __future__ import annotations

from cfkernel.machine.scheduler import Machine
from cfkernel.machine.threads import Thread


def waits_for(thread: Thread) -> list[Thread]:
    """The threads that must move before this one can."""
    wait = thread.wait
    if wait is None or thread.ready_at >= 0:
        return []
    if wait.kind == "join":
        return [wait.on]
    if wait.kind == "sync":
        return [] if wait.on.provider is None else [wait.on.provider]
    if wait.kind != "lock":
        return []
    lock, exclusive = wait.on, wait.on.queue[thread]
    if not lock.admits(exclusive):
        return list(lock.holds)
    # Locks are fair, so a reader also waits behind a writer that came first.
    return [next(iter(lock.queue))]


def cycle_through(thread: Thread) -> list[Thread]:
    """A shortest cycle that starts at `thread`, each waiting for the next; or nothing."""
    came_from: dict[Thread, Thread] = {}
    frontier = [thread]
    for waiter in frontier:
        for other in waits_for(waiter):
            if other is thread:
                cycle = [waiter]
                while cycle[-1] is not thread:
                    cycle.append(came_from[cycle[-1]])
                return cycle[::-1]
            if other not in came_from:
                came_from[other] = waiter
                frontier.append(other)
    return []


def has_cycle(machine: Machine) -> bool:
    return any(cycle_through(thread) for thread in machine.alive)

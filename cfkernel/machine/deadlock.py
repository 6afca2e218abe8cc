"""Cycles of threads that wait for each other. In CFML a timeout usually ends one, and it is a deadlock all the same."""

from __future__ import annotations

from cfkernel.machine.threads import Machine, Thread


def waits_for(thread: Thread) -> list[Thread]:
    """The threads that must move before this one can."""
    wait = thread.wait
    if wait is None or thread.ready_at >= 0:
        return []
    if wait.kind == "join":
        return [wait.on]
    return wait.resource.blockers(thread) if wait.resource else []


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

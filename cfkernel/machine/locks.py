"""Fair, re-entrant read-write locks, as `cflock` has them."""

from __future__ import annotations

from collections import OrderedDict

from cfkernel.machine.events import Step
from cfkernel.machine.scheduler import Machine
from cfkernel.machine.threads import Thread, Wait
from cfkernel.values.errors import INTERRUPTED, CfmlError
from cfkernel.values.functions import Steps


class Lock:
    """`holds` has one entry for each `cflock` that a holder is inside: True for an exclusive one."""

    __slots__ = ("holds", "identity", "name", "queue", "released_by")

    def __init__(self, identity: object, name: str) -> None:
        self.identity = identity
        self.name = name
        self.holds: OrderedDict[Thread, list[bool]] = OrderedDict()
        # A plain dict takes longer to find its first key with each one that has left before it.
        self.queue: OrderedDict[Thread, bool] = OrderedDict()
        self.released_by: Thread | None = None

    @property
    def exclusive(self) -> bool:
        # A writer is the only holder, and a read lock is never upgraded, so the first hold tells.
        return bool(self.holds) and next(iter(self.holds.values()))[0]

    def admits(self, exclusive: bool) -> bool:
        return not self.holds or not (exclusive or self.exclusive)

    def hand_over(self, machine: Machine) -> None:
        while self.queue:
            thread, exclusive = next(iter(self.queue.items()))
            if not self.admits(exclusive):
                return
            self.holds[thread] = [exclusive]
            del self.queue[thread]
            machine.wake(thread)


def find_lock(machine: Machine, identity: object, name: str) -> Lock:
    if identity not in machine.locks:
        machine.locks[identity] = Lock(identity, name)
    return machine.locks[identity]


def acquire(thread: Thread, lock: Lock, exclusive: bool, timeout: int) -> Steps:
    """Call it after announcing the step. Returns whether it got the lock in time."""
    machine, site = thread.machine, thread.site
    if thread.interrupt_pending:
        raise _interrupted(thread)
    held = lock.holds.get(thread)
    if held is not None and (held[0] or not exclusive):
        held.append(exclusive)
    elif held is None and not lock.queue and lock.admits(exclusive):
        lock.holds[thread] = [exclusive]
    else:
        return (yield from _queue(thread, lock, exclusive, timeout))
    machine.emit("lock", thread, site, lock, value=(exclusive, None))
    return True


def _queue(thread: Thread, lock: Lock, exclusive: bool, timeout: int) -> Steps:
    machine, site = thread.machine, thread.site
    lock.queue[thread] = exclusive
    machine.block(thread, Wait("lock", machine.clock + timeout, lock, interruptible=True))
    machine.emit("lock-wait", thread, site, lock, value=(exclusive, None))
    try:
        yield None
    finally:
        thread.wait = None
        granted = lock.queue.pop(thread, None) is None
        lock.hand_over(machine)
    if granted:
        machine.emit("lock", thread, site, lock, value=(exclusive, lock.released_by))
        return True
    if thread.interrupt_pending:
        machine.emit("interrupted", thread, site, lock)
        raise _interrupted(thread)
    thread.progress()
    machine.emit("lock-timeout", thread, site, lock, value=(exclusive, None))
    return False


def _interrupted(thread: Thread) -> CfmlError:
    thread.interrupt_pending = False
    thread.progress()
    return CfmlError(INTERRUPTED, INTERRUPTED)


def release(thread: Thread, lock: Lock) -> Steps:
    machine, site = thread.machine, thread.site
    if len(machine.ready) > machine.uncontested:
        yield Step("unlock", site, lock)
    held = lock.holds[thread]
    exclusive = held.pop()
    if not held:
        del lock.holds[thread]
        lock.released_by = thread
        lock.hand_over(machine)
    machine.emit("unlock", thread, site, lock, value=(exclusive, None))


def release_all(threads: set[Thread], machine: Machine) -> None:
    """Frees whatever stopped threads held or waited for."""
    for lock in machine.locks.values():
        for thread in threads.intersection([*lock.holds, *lock.queue]):
            lock.holds.pop(thread, None)
            lock.queue.pop(thread, None)
        lock.hand_over(machine)

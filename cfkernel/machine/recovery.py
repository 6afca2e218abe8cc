"""Stopping a job. A keyboard interrupt can land in the middle of any update, so the machine is mended first."""

from __future__ import annotations

from cfkernel.machine.lifecycle import abandon
from cfkernel.machine.locks import release_all
from cfkernel.machine.scheduler import Machine
from cfkernel.machine.synchronisers import settle_waiters
from cfkernel.machine.threads import Job, Thread


def stop_job(machine: Machine, job: Job) -> None:
    """An interrupt kills whichever thread was running, so that one is stopped too, whatever its job."""
    broken = [] if machine.current is None else [machine.current]
    machine.rebuild()
    _finish_hand_overs(machine)
    abandon(machine, dict.fromkeys([*machine.threads_of(job), *broken]))
    users = {thread for lock in machine.locks.values() for thread in (*lock.holds, *lock.queue)}
    release_all({thread for thread in users if not thread.alive}, machine)
    for target, waiters in list(machine.waiters.items()):
        for gone in [thread for thread in waiters if not thread.alive]:
            del waiters[gone]
        if not waiters:
            del machine.waiters[target]
        settle_waiters(machine, target)
    for thread in filter(_wait_is_over, machine.alive):
        machine.wake(thread)


def _finish_hand_overs(machine: Machine) -> None:
    for lock in machine.locks.values():
        for thread in [each for each, exclusive in lock.queue.items() if lock.holds.get(each) == [exclusive]]:
            del lock.queue[thread]


def _wait_is_over(thread: Thread) -> bool:
    wait = thread.wait
    if wait is None or (wait.interruptible and thread.interrupt_pending):
        return True
    if wait.kind == "lock":
        return thread not in wait.on.queue
    if wait.kind in ("join", "terminate"):
        return not wait.on.alive
    return wait.kind == "spin" and thread.watch is None

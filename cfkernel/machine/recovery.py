"""Stopping a job. A keyboard interrupt can land in the middle of any update, so the machine is mended first."""

from __future__ import annotations

from cfkernel.machine.lifecycle import abandon
from cfkernel.machine.threads import Job, Machine, Thread


def stop_job(machine: Machine, job: Job) -> None:
    """An interrupt kills whichever thread was running, so that one is stopped too, whatever its job."""
    broken = [] if machine.current is None else [machine.current]
    machine.rebuild()
    for resource in machine.resources.values():
        resource.mend()
    abandon(machine, dict.fromkeys([*job.alive_in(machine), *broken]))
    for resource in machine.resources.values():
        resource.drop({thread for thread in (*resource.holders(), *resource.waiters()) if not thread.alive})
    for thread in filter(_wait_is_over, machine.alive):
        machine.wake(thread)


def _wait_is_over(thread: Thread) -> bool:
    wait = thread.wait
    if wait is None or (wait.interruptible and thread.interrupt_pending):
        return True
    if wait.resource is not None:
        return wait.resource.admits(thread)
    if wait.kind in ("join", "terminate"):
        return not wait.on.alive
    return wait.kind == "spin" and thread.watch is None

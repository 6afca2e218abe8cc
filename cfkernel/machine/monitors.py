"""An array's own monitor, which a thread keeps while it runs CFML code, as in a sort by a function.

Every other access takes the monitor too, but within one step, so it only has to wait until nobody else has it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cfkernel.machine.locks import Acquire, Lock, Release
from cfkernel.machine.resources import Touch
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.steps import Wait
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.values.containers import Array, Struct
from cfkernel.values.functions import Steps

# A read of this position touches the array's `held`, and none of its items.
_NO_ITEM = 0


class Monitor(Lock):
    """It has no timeout, ignores interrupts, and is not fair: all its waiters wake, and each looks again."""

    __slots__ = ()

    parks, guards_data = False, True

    @property
    def array(self) -> Array:
        assert isinstance(self.identity, Array)
        return self.identity

    @property
    def naming(self) -> str:
        return "monitor"

    def hand_over(self) -> None:
        if not self.holds:
            self.array.held = False
            while self.queue:
                waiter, _ = self.queue.popitem(last=False)
                waiter.machine.wake(waiter)

    def touches_on_waking(self, thread: Thread) -> Iterable[Touch]:
        return ()

    def wakers(self, waiter: Thread) -> list[Thread]:
        return list(self.holds)


def _keeping_out(thread: Thread, array: Array | Struct) -> Monitor | None:
    monitor = thread.machine.resources.get(array) if array.held else None
    return monitor if isinstance(monitor, Monitor) and not monitor.is_held_by(thread) else None


def wait_until_free(thread: Thread, arrays: Collection[Array | Struct]) -> Steps:
    """Call it after a step's announcement, if one of the arrays is `held`. That step goes on when it returns."""
    machine, site, announced = thread.machine, thread.site, None
    while True:
        for array in arrays:
            machine.emit("implicit-read", thread, site, array, _NO_ITEM)
        monitor = next(filter(None, [_keeping_out(thread, array) for array in arrays]), None)
        if monitor is None:
            return
        if monitor is not announced:
            announced = monitor
            yield from announce(thread, Acquire(site, monitor, None, True), CONTAINER_STEPS)
            continue
        thread.progress()
        monitor.queue[thread], announced = True, None
        machine.block(thread, Wait("resource", None, monitor))
        machine.emit("lock-wait", thread, site, monitor, value=(True, None))
        try:
            yield None
        finally:
            thread.wait = None
            monitor.queue.pop(thread, None)
        machine.emit("lock", thread, site, monitor, value=(True, monitor.released_by))
        machine.emit("unlock", thread, site, monitor, value=(True, None))


def holding(thread: Thread, array: Array, steps: Steps) -> Steps:
    """Takes `steps` with the monitor, which must be free or the thread's own. It tells nobody until somebody waits."""
    machine, site = thread.machine, thread.site
    if array.held:
        result = yield from steps
        return result
    monitor = machine.resources.get(array)
    if not isinstance(monitor, Monitor):
        monitor = machine.resources[array] = Monitor(array, f"{(site and site.owner) or 'array'}.sort")
    machine.emit("bind", thread, None, array)
    array.held, monitor.holds[thread] = True, [True]
    result, failure = None, None
    try:
        try:
            result = yield from steps
        except Exception as error:
            failure = error
        yield from announce(thread, Release(site, monitor, None), CONTAINER_STEPS)
    finally:
        _let_go(thread, monitor)
    if failure is not None:
        raise failure
    return result


def _let_go(thread: Thread, monitor: Monitor) -> None:
    machine, was_awaited = thread.machine, bool(monitor.queue)
    if monitor.holds.pop(thread, None) is None:
        return
    monitor.released_by = thread
    monitor.hand_over()
    machine.emit("bind", thread, None, monitor.array)
    if was_awaited:
        machine.emit("unlock", thread, thread.site, monitor, value=(True, None))
    elif not machine.preemptible:
        machine.resources.pop(monitor.array, None)

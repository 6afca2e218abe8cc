"""A task's way through a pool: accepted or rejected, queued, taken up by a worker, and perhaps repeated."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cfkernel.library.java.carriers import java_thread, renew_request
from cfkernel.library.java.methods import CONCURRENT
from cfkernel.library.java.pools import DUE, LEAVE, OPEN, TAKE_UP, WORKER, Pool
from cfkernel.library.java.rejection import ABORT, CALLER_RUNS, DISCARD_OLDEST
from cfkernel.library.java.tasks import FutureTask
from cfkernel.machine import waiting
from cfkernel.machine.coroutines import MS
from cfkernel.machine.scheduler import HORIZON
from cfkernel.machine.synchronisers import Operation, announce_call, carry_out, perform, queue_up
from cfkernel.machine.threads import REQUEST_TIMEOUT, Thread
from cfkernel.messages import say
from cfkernel.runtime.access import bind
from cfkernel.runtime.reporting import note_read
from cfkernel.runtime.spawning import begin
from cfkernel.runtime.workers import Promise
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps

_POOLS_MADE = "#POOLS"


class Work(NamedTuple):
    """`run` returns whether it may run again, and its error. An error that `escapes` ends the worker too.

    A `delay` and a `period` are in microseconds. The period counts from the end of a run if it is negative.
    """

    future: Promise
    run: Callable[[Thread], Steps]
    escapes: bool = False
    delay: int = 0
    period: int = 0


def _now(thread: Thread) -> int:
    thread.job.read_clock, thread.job.clock_site = True, thread.site
    return thread.machine.clock


def _name(thread: Thread, pool: Pool) -> None:
    """Java numbers the pools of the whole server."""
    if not pool.data["name"]:
        statics = thread.machine.statics
        note_read(thread, statics, _POOLS_MADE)
        number = statics.data.get(_POOLS_MADE, 0.0) + 1
        bind(thread, statics, _POOLS_MADE, number)
        pool.data["name"] = f"pool-{number:.0f}"


def _accept(thread: Thread, pool: Pool, work: Work, due: int | None) -> Thread | None:
    """As Java does: a core worker first, then the queue, then a further worker."""
    data = pool.data
    if data["state"] != OPEN:
        return None
    is_short = pool.worker_count < data["core"]
    queues = due is not None or (not is_short and len(pool.queue) < data["capacity"])
    hands_over = not is_short and not data["capacity"] and bool(data["idle"])
    if not (queues or hands_over or pool.worker_count < data["most"]):
        if data["policy"] != DISCARD_OLDEST or not pool.queue:
            return None
        pool.dequeue(next(iter(pool.queue)))
        queues = True
    task = java_thread(thread, "pool task")
    _name(thread, pool)
    thread.machine.resources[pool] = pool
    if is_short or not pool.worker_count or not (queues or hands_over):
        pool.add_worker()
    if queues:
        pool.enqueue(task, work.future, due)
    else:
        pool.assign(task, work.future, -1)
    return task


def _rejection(pool: Pool) -> CfmlError:
    state = "Running" if pool.data["state"] == OPEN else "Terminated" if pool.is_terminated else "Shutting down"
    counts = (pool.worker_count, len(pool.running), len(pool.queue), pool.data["completed"])
    facts = "pool size = {}, active threads = {}, queued tasks = {}, completed tasks = {}".format(*counts)
    hint = say("hint.java.rejected.full" if state == "Running" else "hint.java.rejected.closed")
    message = f"Task rejected from {pool.java_name()}[{state}, {facts}]"
    return CfmlError(message, f"{CONCURRENT}.RejectedExecutionException", hint=hint)


def submit(thread: Thread, pool: Pool, name: str, work: Work) -> Steps:
    """Returns the task's thread, if it has one. With no `name`, the code has not called the pool itself."""
    if name:
        pool.learn_name(thread)
    name = name or "execute"
    accepted: list[Thread | None] = []
    due = None
    operation = Operation(lambda: accepted.append(_accept(thread, pool, work, due)), takes=False)
    yield from announce_call(thread, pool, name, operation)
    due = _now(thread) + work.delay if pool.is_scheduled else None
    carry_out(thread, pool, name, operation)
    if (task := accepted.pop()) is not None:
        if isinstance(work.future, FutureTask):
            work.future.assign(thread, task)
        begin(thread, task, _serve(task, pool, work, task in pool.queue, due if work.delay or work.period else None))
    elif pool.data["policy"] == ABORT:
        raise _rejection(pool)
    elif pool.data["policy"] == CALLER_RUNS and pool.data["state"] == OPEN:
        _, error = yield from work.run(thread)
        if error is not None and work.escapes:
            raise error
    return task


def _follow_worker(task: Thread, pool: Pool, *, gives: bool) -> None:
    """The tasks of one worker come one after another."""
    operation = Operation(lambda: None, f"#worker {task.carrier[1]}", gives=gives, takes=not gives, event="quiet")
    carry_out(task, pool, "", operation)


def _await_time(task: Thread, pool: Pool, due: int, *, repeats: bool) -> Steps:
    """Returns whether it was interrupted.

    A delay can end a sleep at any step, but no request stalls past its timeout, so a longer wait counts as a timeout.
    Schedules with delays are searched to their end, so there a task is put off once no page is left to notice it.
    """
    machine = task.machine
    yield from announce_call(task, pool, "", Operation(lambda: None, event="quiet"))
    left = due - _now(task)
    if repeats and machine.strategy.delays:
        note_read(task, task.job.threads[0].scope, "STATUS")
        left = left if any(each.role == "page" for each in machine.alive) else max(left, 2 * HORIZON)
    if left <= 0:
        return False
    if left < REQUEST_TIMEOUT:
        return (yield from waiting.sleep(task, -(-left // MS)))
    if task not in pool.queue:
        return False
    interrupted, _, _ = yield from queue_up(task, pool, DUE, left, True)
    return interrupted


def _take_up(task: Thread, pool: Pool, due: int | None, *, repeats: bool) -> Steps:
    """Returns whether it has a worker. It has none if it was taken from the queue, or cancelled before it was due."""
    is_cancelled = False
    if due is not None:
        is_cancelled = yield from _await_time(task, pool, due, repeats=repeats)

    def take() -> bool:
        if task in pool.queue:
            future = pool.dequeue(task)
            if not is_cancelled:
                pool.assign(task, future, 0)
            pool.retire_idle()
        return task in pool.running

    operation = Operation(take, takes=False, need=None if is_cancelled else WORKER, interruptible=False, event="served")
    return (yield from perform(task, pool, TAKE_UP, operation))


def _leave(task: Thread, pool: Pool, work: Work, due: int | None, *, survives: bool) -> Steps:
    """With a `due` time, it joins the queue again. Returns whether it did."""
    requeued: list[bool] = []

    def leave() -> None:
        requeued.append(due is not None and pool.data["state"] == OPEN)
        if requeued[0]:
            pool.enqueue(task, work.future, due)
        pool.free(task, survives=survives)

    operation = Operation(leave, gives=True, takes=False, event="served")
    yield from announce_call(task, pool, LEAVE, operation)
    _follow_worker(task, pool, gives=True)
    carry_out(task, pool, LEAVE, operation)
    return requeued[0]


def _serve(task: Thread, pool: Pool, work: Work, is_queued: bool, due: int | None) -> Steps:
    again = False
    while True:
        if is_queued:
            has_worker = yield from _take_up(task, pool, due, repeats=again)
            if not has_worker:
                # A task that never ran must not be shown as completed.
                task.terminated = not again
                return
        _follow_worker(task, pool, gives=False)
        again, error = yield from work.run(task)
        if again and due is not None:
            due = due + work.period if work.period > 0 else _now(task) - work.period
        survives = error is None or not work.escapes
        requeued = yield from _leave(task, pool, work, due if again else None, survives=survives)
        if error is not None:
            raise error
        if not requeued:
            break
        renew_request(task)
    if again and isinstance(work.future, FutureTask):
        yield from work.future.cancel(task, False)

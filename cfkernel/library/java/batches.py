"""Several tasks at once: `invokeAll`, `invokeAny` and ExecutorCompletionService."""

from __future__ import annotations

from functools import partial

from cfkernel.library.java.clock import TimeUnit
from cfkernel.library.java.methods import JavaObject, illegal_argument, is_a, java_error, method, unsupported_here
from cfkernel.library.java.pools import Pool
from cfkernel.library.java.queues import BlockingQueue, LinkedBlockingQueue
from cfkernel.library.java.submitting import Work, submit
from cfkernel.library.java.tasks import TIMEOUT, FutureTask, future_of
from cfkernel.machine.synchronisers import Operation, perform
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.workers import FAILED
from cfkernel.values.casts import type_name
from cfkernel.values.containers import Array, Value, share
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Steps


def _futures_for(thread: Thread, tasks: list[Value]) -> list[FutureTask]:
    for task in tasks:
        if not is_a(task, "Callable"):
            error = java_error("java.lang.ClassCastException", f"{type_name(task)} cannot be cast to Callable")
            error.hint = say("hint.java.callables")
            raise error
    return [FutureTask(thread, task) for task in tasks]


def _left(thread: Thread, deadline: int | None) -> int | None:
    return None if deadline is None else deadline - thread.ticks()


def _cancelling_the_rest(thread: Thread, unfinished: list[FutureTask], steps: Steps) -> Steps:
    """However the steps end, what they leave in `unfinished` is cancelled."""
    result, failure = None, None
    try:
        result = yield from steps
    except Refusal:
        raise
    except CfmlError as error:
        failure = error
    while unfinished:
        yield from unfinished.pop(0).cancel(thread, True)
    if failure is not None:
        raise failure
    return result


def _all(thread: Thread, pool: Pool, unfinished: list[FutureTask], deadline: int | None) -> Steps:
    started = 0
    while started < len(unfinished):
        yield from submit(thread, pool, "invokeAll", Work(unfinished[started], unfinished[started].carry))
        started += 1
    while unfinished:
        is_done = yield from unfinished[0].wait(thread, "get", _left(thread, deadline))
        if not is_done:
            return
        del unfinished[0]


def invoke_all(thread: Thread, pool: Pool, tasks: list[Value], timeout: int | None) -> Steps:
    futures, deadline = _futures_for(thread, tasks), None if timeout is None else thread.ticks() + timeout
    unfinished = list(futures)
    yield from _cancelling_the_rest(thread, unfinished, _all(thread, pool, unfinished, deadline))
    return Array(list(futures))


def _carry_to(queue: BlockingQueue, future: FutureTask, thread: Thread) -> Steps:
    ending = yield from future.carry(thread)
    yield from perform(thread, queue, "", Operation(queue.add(thread, future).action, gives=True, event="quiet"))
    return ending


def _any(thread: Thread, pool: Pool, futures: list[FutureTask], deadline: int | None) -> Steps:
    """Java starts each further task only if none has ended meanwhile."""
    queue, started, ended = LinkedBlockingQueue(thread), 0, 0
    while True:
        wait = queue.take(thread) if started == len(futures) else queue.poll(thread)
        wait.timeout, wait.event = _left(thread, deadline) if wait.need else None, "quiet"
        future = None
        if started:
            future = yield from perform(thread, queue, "", wait)
        if future is not None:
            ended += 1
            yield from future.wait(thread, "get", None)
            if future.data["state"] != FAILED or ended == len(futures):
                return future.value(thread)
        elif started < len(futures):
            work = Work(futures[started], partial(_carry_to, queue, futures[started]))
            yield from submit(thread, pool, "invokeAny", work)
            started += 1
        else:
            raise java_error(TIMEOUT)


def invoke_any(thread: Thread, pool: Pool, tasks: list[Value], timeout: int | None) -> Steps:
    if not tasks:
        raise illegal_argument("tasks is empty")
    futures, deadline = _futures_for(thread, tasks), None if timeout is None else thread.ticks() + timeout
    return _cancelling_the_rest(thread, futures, _any(thread, pool, futures, deadline))


class ExecutorCompletionService(JavaObject):
    """It hands out the futures in the order in which their tasks end."""

    __slots__ = ()

    title, constructors = "ExecutorCompletionService", ("Executor", "Executor BlockingQueue")

    def __init__(self, thread: Thread, pool: Pool, queue: Value = None) -> None:
        super().__init__()
        if queue is not None and not isinstance(queue, BlockingQueue):
            raise unsupported_here(Words("feature.java.completion-queue", queue=queue.title))
        self.data.update(pool=pool, queue=queue or LinkedBlockingQueue(thread))
        share(self)

    @method("submit", "Callable", "Runnable any")
    def submit(self, thread: Thread, task: Value, *result: Value) -> Steps:
        future = FutureTask(thread, task, *result) if result else future_of(thread, task)
        yield from submit(thread, self.data["pool"], "", Work(future, partial(_carry_to, self.data["queue"], future)))
        return future

    @method("take")
    def take(self, thread: Thread) -> Steps:
        return perform(thread, self.data["queue"], "take", self.data["queue"].take(thread))

    @method("poll", "", "long unit")
    def poll(self, thread: Thread, amount: int = 0, unit: TimeUnit | None = None) -> Steps:
        return perform(thread, self.data["queue"], "poll", self.data["queue"].poll_within(thread, amount, unit))


OFFERED = (ExecutorCompletionService,)

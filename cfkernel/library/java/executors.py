"""The methods of pools."""

from __future__ import annotations

from functools import partial

from cfkernel.library.java.batches import invoke_all, invoke_any
from cfkernel.library.java.clock import TimeUnit, microseconds
from cfkernel.library.java.methods import (
    CONCURRENT,
    Given,
    JavaObject,
    illegal_argument,
    is_a,
    method,
    no_match,
    unsupported_here,
)
from cfkernel.library.java.pools import OPEN, SHUT_DOWN, STOPPED, TERMINATION, Pool
from cfkernel.library.java.queues import BlockingQueue
from cfkernel.library.java.rejection import ABORT, ThreadFactory
from cfkernel.library.java.submitting import Work, submit
from cfkernel.library.java.tasks import DELAYED, FutureTask, future_of
from cfkernel.machine import waiting
from cfkernel.machine.synchronisers import Operation, announce_call, carry_out, perform
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import INT_MAX
from cfkernel.values.containers import Array, Value, share
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps

_SERVICE: tuple[str, ...] = (f"{CONCURRENT}.Executor", f"{CONCURRENT}.ExecutorService")


def policy_among(parts: Given) -> str:
    for each in parts:
        if not (is_a(each, "RejectedExecutionHandler") or isinstance(each, ThreadFactory)):
            raise unsupported_here(Words("feature.java.own-factory"))
    return next((each.title for each in parts if not isinstance(each, ThreadFactory)), ABORT)


class ExecutorService(Pool):
    """By itself it is a pool that hides its workers, as a single-thread executor does."""

    __slots__ = ()

    title, supertypes = "ExecutorService", _SERVICE

    def __init__(self, core: int, most: int, capacity: int, keep_alive: int, policy: str = ABORT) -> None:
        if core < 0 or most <= 0 or keep_alive < 0:
            raise illegal_argument("maximumPoolSize must be positive" if core >= 0 >= most else None)
        if most < core:
            raise illegal_argument("maximumPoolSize must be greater than or equal to corePoolSize")
        self.set_up(core, most, capacity, keep_alive, policy)

    def lacks(self, name: str, given: Given) -> CfmlError:
        is_hidden = name.lower() in ThreadPoolExecutor.methods
        return no_match("method", f"{self.java_name()}.{name}", given) if is_hidden else super().lacks(name, given)

    def start(self, thread: Thread, name: str, work: Work) -> Steps:
        yield from submit(thread, self, name, work)
        return work.future

    @method("execute", "Runnable")
    def execute(self, thread: Thread, task: Value) -> Steps:
        future = FutureTask(thread, task, None)
        yield from self.start(thread, "execute", Work(future, future.carry, escapes=not self.is_scheduled))

    @method("submit", "Callable", "Runnable", "Runnable any")
    def submit(self, thread: Thread, task: Value, *result: Value) -> Steps:
        future = FutureTask(thread, task, *result) if result else future_of(thread, task)
        return self.start(thread, "submit", Work(future, future.carry))

    @method("invokeAll", "items", "items long unit")
    def invoke_all(self, thread: Thread, tasks: list[Value], *limit: Value) -> Steps:
        return invoke_all(thread, self, tasks, microseconds(*limit) if limit else None)

    @method("invokeAny", "items", "items long unit")
    def invoke_any(self, thread: Thread, tasks: list[Value], *limit: Value) -> Steps:
        return invoke_any(thread, self, tasks, microseconds(*limit) if limit else None)

    @method("shutdown")
    def shut_down(self, thread: Thread) -> Steps:
        """Queued tasks still run, but none is repeated."""

        def shut_down() -> None:
            self.data["state"] = SHUT_DOWN if self.data["state"] == OPEN else self.data["state"]
            repeated.extend(
                self.dequeue(task) for task, future in list(self.queue.items()) if isinstance(future, Cycle)
            )
            self.retire_idle()

        repeated: list[Value] = []
        self.learn_name(thread)
        yield from perform(thread, self, "shutdown", Operation(shut_down, takes=False))
        while repeated:
            yield from repeated.pop(0).cancel(thread, False)

    @method("shutdownNow")
    def stop(self, thread: Thread) -> Steps:
        """It gives the futures that were queued, which never complete."""

        def stop() -> Array:
            self.data["state"] = STOPPED
            drained = Array([self.dequeue(task) for task in list(self.queue)])
            self.retire_idle()
            return drained

        operation = Operation(stop, takes=False)
        self.learn_name(thread)
        yield from announce_call(thread, self, "shutdownNow", operation)
        disturbed = [*self.running, *self.due]
        drained = carry_out(thread, self, "shutdownNow", operation)
        for task in disturbed:
            waiting.interrupt(thread, task)
        return drained

    @method("awaitTermination", "long unit")
    def await_termination(self, thread: Thread, amount: int, unit: TimeUnit) -> Operation:
        return Operation(lambda: True, need=TERMINATION, timeout=microseconds(amount, unit), otherwise=False)

    @method("close")
    def close(self, thread: Thread) -> Steps:
        if thread.job.java == 17:
            raise no_match("method", f"{self.java_name()}.close", ())
        yield from self.shut_down(thread)
        yield from perform(thread, self, "close", Operation(lambda: None, need=TERMINATION, interruptible=False))

    @method("isShutdown")
    def is_shut_down(self, thread: Thread) -> Operation:
        return Operation(lambda: self.data["state"] != OPEN, takes=False)

    @method("isTerminated")
    def has_terminated(self, thread: Thread) -> Operation:
        return Operation(lambda: self.is_terminated)


def _figure(name: str, count: Value) -> Value:
    return method(name)(lambda self, thread: Operation(partial(count, self), takes=False))


class WorkQueue(JavaObject):
    """A pool's queue, as far as code may look at it."""

    __slots__ = ()

    title = "BlockingQueue"

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.data["pool"] = pool

    def _count(self, thread: Thread, name: str, count: Value) -> Steps:
        note_read(thread, self)
        pool = self.data["pool"]
        return perform(thread, pool, name, Operation(partial(count, pool), takes=False))

    length = method("size")(lambda self, thread: self._count(thread, "size", lambda pool: len(pool.queue)))
    is_empty = method("isEmpty")(lambda self, thread: self._count(thread, "isEmpty", lambda pool: not pool.queue))

    @method("remainingCapacity")
    def room(self, thread: Thread) -> Steps:
        return self._count(thread, "remainingCapacity", lambda pool: pool.data["capacity"] - len(pool.queue))


class ThreadPoolExecutor(ExecutorService):
    __slots__ = ()

    title = "ThreadPoolExecutor"
    constructors = tuple(f"int int long unit BlockingQueue{' any' * count}" for count in range(3))

    def __init__(self, thread: Thread, core: int, most: int, amount: int, unit: TimeUnit, *parts: Value) -> None:
        queue, *others = parts
        is_real = isinstance(queue, BlockingQueue)
        note_read(thread, queue)
        if is_real and (queue.queued or queue.stand_in() is not queue):
            raise unsupported_here(Words("feature.java.queue-in-use"))
        capacity = queue.data["capacity"] if is_real else 0
        super().__init__(core, most, capacity, unit.express(amount, "MICROSECONDS"), policy_among(others))
        if is_real:
            share(view := WorkQueue(self))
            queue.data["stand-in"] = view
            thread.machine.emit("bind", thread, None, queue, "stand-in")

    size_now = _figure("getPoolSize", lambda pool: pool.worker_count)
    active = _figure("getActiveCount", lambda pool: len(pool.running))
    largest = _figure("getLargestPoolSize", lambda pool: pool.data["largest"])
    completed = _figure("getCompletedTaskCount", lambda pool: pool.data["completed"])
    tasks = _figure("getTaskCount", lambda pool: pool.data["completed"] + len(pool.running) + len(pool.queue))
    core = _figure("getCorePoolSize", lambda pool: pool.data["core"])
    most = _figure("getMaximumPoolSize", lambda pool: pool.data["most"])
    is_terminating = _figure("isTerminating", lambda pool: pool.data["state"] != OPEN and not pool.is_terminated)
    core_expires = method("allowsCoreThreadTimeOut")(lambda self, thread: False)
    work_queue = method("getQueue")(lambda self, thread: WorkQueue(self))

    @method("getKeepAliveTime", "unit")
    def keep_alive(self, thread: Thread, unit: TimeUnit) -> Operation:
        micro = TimeUnit("MICROSECONDS")
        return Operation(lambda: micro.express(self.data["keep-alive"], unit.data["name"]), takes=False)


class Appointment(FutureTask):
    """What `schedule` gives."""

    __slots__ = ()

    is_periodic = method("isPeriodic")(lambda self, thread: isinstance(self, Cycle))


class Cycle(Appointment):
    """The future of a task that is repeated. It ends only by an error, or by being cancelled."""

    __slots__ = ()


class ScheduledExecutorService(ExecutorService):
    __slots__ = ()

    title, is_scheduled = "ScheduledExecutorService", True

    @method("schedule", "Runnable long unit", "Callable long unit")
    def schedule(self, thread: Thread, task: Value, amount: int, unit: TimeUnit) -> Steps:
        future, delay = future_of(thread, task, "Runnable", Appointment), max(0, unit.express(amount, "MICROSECONDS"))
        if delay:
            future.data["stage"] = DELAYED
        return self.start(thread, "schedule", Work(future, future.carry, delay=delay))

    def _repeat(self, thread: Thread, name: str, sign: int, given: Given) -> Steps:
        task, first, period, unit = given
        if period <= 0:
            raise illegal_argument()
        future = Cycle(thread, task, None)
        future.data["stage"] = DELAYED
        first, period = (unit.express(each, "MICROSECONDS") for each in (first, period))
        run = partial(future.carry, repeats=True)
        return self.start(thread, name, Work(future, run, delay=max(0, first), period=sign * max(1, period)))

    @method("scheduleAtFixedRate", "Runnable long long unit")
    def at_fixed_rate(self, thread: Thread, *given: Value) -> Steps:
        return self._repeat(thread, "scheduleAtFixedRate", 1, given)

    @method("scheduleWithFixedDelay", "Runnable long long unit")
    def with_fixed_delay(self, thread: Thread, *given: Value) -> Steps:
        return self._repeat(thread, "scheduleWithFixedDelay", -1, given)


class ScheduledThreadPoolExecutor(ScheduledExecutorService, ThreadPoolExecutor):
    __slots__ = ()

    title, methods = "ScheduledThreadPoolExecutor", ThreadPoolExecutor.methods | ScheduledExecutorService.methods
    supertypes = (*_SERVICE, ScheduledExecutorService.java_name())
    constructors = ("int", "int any", "int any any")

    def __init__(self, thread: Thread, core: int, *parts: Value) -> None:
        ExecutorService.__init__(self, core, INT_MAX, INT_MAX, 10_000, policy_among(parts))


OFFERED = (ThreadPoolExecutor, ScheduledThreadPoolExecutor)

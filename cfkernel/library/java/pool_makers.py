"""Executors, and the common ForkJoinPool."""

from __future__ import annotations

from cfkernel.library.java.executors import (
    ExecutorService,
    ScheduledExecutorService,
    ScheduledThreadPoolExecutor,
    ThreadPoolExecutor,
    policy_among,
)
from cfkernel.library.java.methods import (
    Given,
    Statics,
    method,
    no_static_match,
    unsupported_here,
)
from cfkernel.library.java.rejection import ThreadFactory
from cfkernel.machine.coroutines import SECOND
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.casts import INT_MAX
from cfkernel.values.containers import Array, Value

_MINUTE = 60 * SECOND


def _pool(kind: type[ExecutorService], limits: tuple[int, int, int, int], factory: Given) -> ExecutorService:
    made = kind.__new__(kind)
    ExecutorService.__init__(made, *limits, policy_among(factory))
    return made


class ForkJoinPool(ExecutorService):
    """It has a worker for each processor, and Java adds more while tasks wait for futures. Here each task has one."""

    __slots__ = ()

    title = "ForkJoinPool"


class Executors(Statics):
    __slots__ = ()

    title = "Executors"

    @method("newFixedThreadPool", "int", "int any")
    def fixed(self, thread: Thread, size: int, *factory: Value) -> Value:
        return _pool(ThreadPoolExecutor, (size, size, INT_MAX, 0), factory)

    @method("newSingleThreadExecutor", "", "any")
    def single(self, thread: Thread, *factory: Value) -> Value:
        return _pool(ExecutorService, (1, 1, INT_MAX, 0), factory)

    @method("newCachedThreadPool", "", "any")
    def cached(self, thread: Thread, *factory: Value) -> Value:
        return _pool(ThreadPoolExecutor, (0, INT_MAX, 0, _MINUTE), factory)

    @method("newVirtualThreadPerTaskExecutor")
    def per_task(self, thread: Thread) -> Value:
        if thread.job.java == 17:
            raise no_static_match(f"{self.java_name()}.newVirtualThreadPerTaskExecutor", ())
        return _pool(ExecutorService, (0, INT_MAX, 0, 0), ())

    @method("newScheduledThreadPool", "int", "int any")
    def scheduled(self, thread: Thread, size: int, *factory: Value) -> Value:
        return ScheduledThreadPoolExecutor(thread, size, *factory)

    @method("newSingleThreadScheduledExecutor", "", "any")
    def single_scheduled(self, thread: Thread, *factory: Value) -> Value:
        return _pool(ScheduledExecutorService, (1, 1, INT_MAX, 0), factory)

    @method("newWorkStealingPool", "", "int")
    def work_stealing(self, thread: Thread, *size: int) -> Value:
        if size:
            raise unsupported_here(Words("feature.java.sized-pool"))
        return _pool(ForkJoinPool, (0, INT_MAX, 0, 0), ())

    factory = method("defaultThreadFactory")(lambda self, thread: ThreadFactory())


class CommonPool(ForkJoinPool):
    """It cannot be shut down."""

    __slots__ = ()

    stay_open = method("shutdown close")(lambda self, thread: None)
    go_on = method("shutdownNow")(lambda self, thread: Array())


class ForkJoinPools(Statics):
    __slots__ = ()

    title = "ForkJoinPool"
    common = method("commonPool")(lambda self, thread: _pool(CommonPool, (0, INT_MAX, 0, 0), ()))


OFFERED = (Executors, ForkJoinPools)

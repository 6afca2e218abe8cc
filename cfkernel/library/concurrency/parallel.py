"""each, map, filter, some and every with `parallel=true`: a pool of workers, whose results are taken in order."""

from __future__ import annotations

from itertools import chain

from cfkernel.machine.steps import Spawn
from cfkernel.machine.synchronisers import Need, Operation, Synchroniser, perform
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.runtime.spawning import begin, check_room
from cfkernel.runtime.workers import Promise, fulfil, see_out
from cfkernel.values.casts import to_boolean
from cfkernel.values.containers import Value, share
from cfkernel.values.functions import Function, Steps

DEFAULT_THREADS = 20

# For each item: its promise, and the arguments of its call.
Tasks = tuple[tuple[Promise, tuple[Value, ...]], ...]


class Item(Promise):
    __slots__ = ()

    def progress(self, need: Need) -> dict[str, Value]:
        return {"item": self.data["number"]}


class Backlog(Synchroniser):
    """The items that no worker has taken yet."""

    __slots__ = ()

    title = "backlog"

    def take(self) -> int | None:
        if self.data["taken"] == self.data["count"]:
            return None
        self.data["taken"] += 1
        return int(self.data["taken"])


def _work(worker: Thread, closure: Function, tasks: Tasks, number: int, backlog: Backlog | None) -> Steps:
    while True:
        item, given = tasks[number - 1]
        error = yield from fulfil(worker, item, closure, given, "item-done")
        if backlog is None and error is not None:
            raise error
        if backlog is None:
            return
        taken = yield from perform(worker, backlog, "", Operation(backlog.take, takes=False, event="item"))
        if taken is None:
            return
        # Java's pool clears the flag between two tasks.
        number, worker.interrupt_pending = int(taken), False


def _start(thread: Thread, closure: Function, tasks: Tasks, width: int) -> Steps:
    backlog = Backlog(taken=width, count=len(tasks)) if width < len(tasks) else None
    workers: list[Thread] = []
    while len(workers) < width:
        name = worker_name(thread, "worker")
        yield from announce(thread, Spawn(thread.site, name))
        check_room(thread)
        worker = Thread(thread.machine, thread.job, thread.request, name, "worker", thread)
        worker.site, worker.output_only = thread.site, thread.output_only
        tasks[len(workers)][0].assign(thread, worker)
        workers.append(worker)
        begin(thread, worker, _work(worker, closure, tasks, len(workers), backlog))
    return workers


def worker_name(parent: Thread, kind: str) -> str:
    return f"{kind} {parent.path[2:]}.{parent.spawned + 1}".replace(" .", " ")


def run_in_parallel(
    thread: Thread, verb: str, closure: Function, calls: list[tuple[Value, ...]], max_threads: int
) -> Steps:
    """Returns the answers, up to the first that settles a `some` or an `every`.

    After that answer, or after an error, the caller goes on at once, and the workers still finish every item.
    """
    tasks: Tasks = tuple((Item(number=number), given) for number, given in enumerate(calls, 1))
    for value in (closure, thread.context, *chain.from_iterable(calls)):
        share(value)
    width = min(len(calls), max_threads if max_threads > 0 else DEFAULT_THREADS)
    workers = yield from _start(thread, closure, tasks, width)
    answers: list[Value] = []
    while len(answers) < len(tasks):
        item = tasks[len(answers)][0]
        yield from perform(thread, item, "", Operation(lambda: None, need=Need("item"), event="item-collected"))
        answer = item.value(thread)
        answers.append(answer if verb in ("each", "map") else to_boolean(answer))
        if verb in ("some", "every") and answers[-1] == (verb == "some"):
            return answers
        thread.write(item.data["output"], item.data["plain"])
    while workers:
        yield from see_out(thread, workers.pop(0))
    return answers

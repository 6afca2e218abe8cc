"""A thread that code makes with `new Thread(runnable)`, and starts itself."""

from __future__ import annotations

from cfkernel.library.java.carriers import call_back, java_thread
from cfkernel.library.java.methods import JavaObject, illegal_argument, java_error, method
from cfkernel.machine import waiting
from cfkernel.machine.coroutines import MS
from cfkernel.machine.synchronisers import Need, Operation, announce_call, carry_out, perform
from cfkernel.machine.threads import Thread
from cfkernel.runtime.spawning import begin
from cfkernel.runtime.workers import DONE, RUNNING, Promise, outcome_of
from cfkernel.values.containers import Value, share
from cfkernel.values.functions import Steps


class OwnThread(JavaObject, Promise):
    __slots__ = ()

    package, title, one_way = "java.lang", "Thread", False

    def __init__(self, thread: Thread, work: Value, name: str = "") -> None:
        share(work)
        super().__init__(work=work, name=name)

    @property
    def is_alive(self) -> bool:
        return self.provider is not None and self.data["state"] == RUNNING

    def satisfies(self, need: Need) -> bool:
        """One that has not been started is joined at once."""
        return not self.is_alive

    def _live(self, thread: Thread, work: Value) -> Steps:
        _, _, error = yield from outcome_of(thread, call_back(thread, work, "Runnable"))
        yield from perform(
            thread, self, "", Operation(lambda: self.resolve(DONE), gives=True, takes=False, event="quiet")
        )
        if error is not None:
            raise error

    @method("start")
    def start(self, thread: Thread) -> Steps:
        def start() -> None:
            if self.provider is not None:
                raise java_error("java.lang.IllegalThreadStateException")
            # verbatim: a thread's name, which CFML can read.
            self.data["worker"] = java_thread(thread, "Java thread", self.data["name"]).scope

        yield from perform(thread, self, "start", Operation(start, takes=False))
        started = self.data["worker"].thread
        begin(thread, started, self._live(started, self.data["work"]))

    @method("join", "", "long")
    def join(self, thread: Thread, ms: int = 0) -> Operation:
        if ms < 0:
            raise illegal_argument("timeout value is negative")
        return Operation(lambda: None, need=Need("future"), timeout=ms * MS or None)

    @method("interrupt")
    def interrupt(self, thread: Thread) -> Steps:
        look = Operation(lambda: None, takes=False)
        yield from announce_call(thread, self, "interrupt", look)
        carry_out(thread, self, "interrupt", look)
        if self.provider is not None:
            waiting.interrupt(thread, self.provider)

    alive = method("isAlive")(lambda self, thread: Operation(lambda: self.is_alive))

    @method("setDaemon", "boolean")
    def set_daemon(self, thread: Thread, is_daemon: bool) -> None:
        """It matters only when the JVM exits."""

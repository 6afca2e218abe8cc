"""The machine itself: who can run, who runs next, and the clock that jumps when nobody can."""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable, Hashable
from types import GeneratorType
from typing import Any, Generic, Protocol, TypeVar

from cfkernel.machine.coroutines import MS, SECOND, Coroutine
from cfkernel.machine.events import BaseEvent, EventKind, Key, Site
from cfkernel.machine.garbage import rarer_collections
from cfkernel.machine.limits import LIMITS, refusal
from cfkernel.machine.resources import BaseResource
from cfkernel.machine.steps import End, Start, Wait
from cfkernel.machine.watchdog import WATCHDOG
from cfkernel.machine.watches import Readers
from cfkernel.values.containers import Scope, Struct, Value
from cfkernel.values.errors import ForcedStop
from cfkernel.values.running import RUNNING

T = TypeVar("T", bound=Coroutine)
# A timer further away than this is only pending, unless the page waits for it.
HORIZON = 600 * SECOND
# A scheduled step costs about as much real time as this many passes of a loop.
STEP_EFFORT = 20


class RealCall(Protocol):
    """Work outside the machine, whose length is not known until it ends."""

    def elapsed(self) -> int:
        """Microseconds of real time since it began, or until it ended."""

    def done(self) -> bool: ...


class Strategy(Protocol[T]):
    # Whether the clock may move on while a thread could still run.
    delays: bool
    # The version of schedule that it makes or follows. A step that a later version added is no choice.
    version: int

    def choose(self, machine: Scheduler[T]) -> T | None:
        """One of `machine.ready`, or None for a delay. It is asked only when there is a choice."""


class Scheduler(Generic[T]):
    """`threads.Machine` is this, for CFML's threads."""

    def __init__(self, strategy: Strategy[T]) -> None:
        self.clock = 0
        # How much of the clock's time passed while some thread could have run.
        self.stalled = 0
        self.alive: dict[T, None] = {}
        self.ready: list[T] = []
        self.current: T | None = None
        self.previous: T | None = None
        # Those that have been used since nobody was alive, by their identities.
        self.resources: dict[Hashable, BaseResource[T]] = {}
        # Each component's `static` scope, by the key of its definition.
        self.statics: Struct = Scope("static")
        self.watchers: dict[T, None] = {}
        self.readers: Readers[T] = Readers()
        # Tasks run outside the page's application, in a nameless one that they all share.
        self.task_application: Scope = Scope("application", [("applicationname", "")])
        self.observers: list[Callable[[BaseEvent[T]], None]] = []
        self.real_calls: dict[T, tuple[int, RealCall]] = {}
        self.events = 0
        self.effort = 0
        # While `tracking`, shared accesses are steps and events. A long loop with no rival is untracked, for speed.
        self.tracking = True
        self.untracked: T | None = None
        self._timers: list[tuple[int, int, T, Wait]] = []
        self._timers_set = 0
        self.follow(strategy)

    def follow(self, strategy: Strategy[T]) -> None:
        self.strategy = strategy
        self.choices: list[tuple[T | None, int]] = []
        # Whether the run has met a step that is newer than its schedule's version.
        self.met_newer_step = False
        self._reconsider()
        if not self.alive:
            self.resources = {}

    def _reconsider(self) -> None:
        # Whether something else could happen before the running thread's next step. Only then is that announced.
        self.preemptible = len(self.ready) > 1 or self.strategy.delays

    def emit(
        self,
        kind: EventKind,
        thread: T,
        site: Site | None = None,
        target: Any = None,
        key: Key = None,
        value: Value = None,
    ) -> None:
        self.events += 1
        if self.observers:
            event = BaseEvent(self.events, kind, thread, site, target, key, value)
            for observer in self.observers:
                observer(event)

    def suspend_tracking(self, thread: T) -> None:
        if self.tracking:
            self.emit("tracking-off", thread)
            self.tracking, self.untracked = False, thread

    def resume_tracking(self) -> None:
        if self.untracked is not None:
            thread, self.tracking, self.untracked = self.untracked, True, None
            self.emit("tracking-on", thread)

    def wake(self, thread: T) -> None:
        """Lets it run. It finds out for itself, when it does, whether its wait was met, timed out or interrupted."""
        if thread.ready_at < 0 and thread.alive:
            thread.ready_at = len(self.ready)
            self.ready.append(thread)
            self._reconsider()
            if thread is not self.untracked:
                self.resume_tracking()

    def unready(self, thread: T) -> None:
        if thread.ready_at >= 0:
            last = self.ready.pop()
            if last is not thread:
                self.ready[thread.ready_at] = last
                last.ready_at = thread.ready_at
            thread.ready_at = -1
            self._reconsider()

    def block(self, thread: T, wait: Wait) -> None:
        """The thread must yield next, and clear its `wait` when it runs again."""
        thread.wait = wait
        if wait.kind != "work":
            self.resume_tracking()
        if wait.until is None or wait.until > self.clock:
            self.unready(thread)
            self._set_timer(thread, wait)

    def _set_timer(self, thread: T, wait: Wait) -> None:
        if wait.until is not None:
            self._timers_set += 1
            heapq.heappush(self._timers, (wait.until, self._timers_set, thread, wait))

    def next_timer(self) -> int | None:
        timers = self._timers
        while timers:
            until, _, thread, wait = timers[0]
            if thread.wait is wait and wait.until == until and thread.ready_at < 0 and thread.alive:
                return until
            heapq.heappop(timers)
        return None

    def move_clock(self, to: int) -> None:
        self.clock = to
        while (due := self.next_timer()) is not None and due <= to:
            self.wake(heapq.heappop(self._timers)[2])

    def step(self, thread: T) -> None:
        """Runs one thread up to its next announcement or wait."""
        self.current = self.previous = WATCHDOG.stepping = RUNNING.clock = thread  # type: ignore[assignment]
        RUNNING.zone = thread.zone
        if not WATCHDOG.awake:
            WATCHDOG.wake()
        self.effort += STEP_EFFORT
        stack = thread.stack
        sent: Value = None
        thrown: Exception | None = None
        usage = thread.usage
        usage.steps += 1
        if (usage.passed or usage.steps > LIMITS["steps"]) and _is_in_its_body(thread):
            thrown = refusal(usage.passed or "steps")
            self._reconsider()
        elif thread.force_stop:
            thread.force_stop, thrown = False, ForcedStop()
        while stack:
            try:
                yielded = stack[-1].send(sent) if thrown is None else stack[-1].throw(thrown)
            except StopIteration as returned:
                sent, thrown = returned.value, None
                del stack[-1:]
            except Exception as error:
                if len(stack) <= 1:
                    raise
                sent, thrown = None, error
                stack.pop()
            else:
                if type(yielded) is not GeneratorType:
                    thread.pending = yielded
                    break
                sent = thrown = None
                stack.append(yielded)
        self.current = RUNNING.clock = None

    def take(self, choice: T | None) -> None:
        """Carries out a choice: a ready thread's step or, for None, a delay until the next timer."""
        if len(self.ready) > 1 or self.can_delay():
            if self.choices and self.choices[-1][0] is choice:
                self.choices[-1] = (choice, self.choices[-1][1] + 1)
            else:
                self.choices.append((choice, 1))
        if choice is not None:
            self.step(choice)
        elif (due := self._next_sleeper()) is not None:
            self._stall(due)

    def _next_sleeper(self) -> int | None:
        waits = (thread.wait for thread in self.alive if thread.ready_at < 0)
        due = min(
            (wait.until for wait in waits if wait and wait.until is not None and not wait.is_timeout), default=None
        )
        return None if due is None or due - self.clock > HORIZON else due

    def _stall(self, until: int) -> None:
        """Time passes though threads could run. It is left out of timeouts, or any lock could time out."""
        self.stalled += until - self.clock
        for thread in self.alive:
            wait = thread.wait
            if wait is not None and wait.is_timeout and wait.until is not None:
                wait.until += until - self.clock
                self._set_timer(thread, wait)
        self.move_clock(until)

    def can_delay(self) -> bool:
        return self.strategy.delays and self._next_sleeper() is not None

    def next_wake(self, page: T | None) -> int | None:
        """When something can next run, or None when nothing will."""
        if self.ready:
            return self.clock
        due = self.next_timer()
        if self.real_calls:
            return min(due or math.inf, self.clock + 20 * MS)  # type: ignore[return-value]
        if due is None or page is None or not page.alive:
            return None if due is None or due - self.clock > HORIZON else due
        if self._only_polling(page):
            return None
        return due if due - self.clock <= HORIZON or _awaits_a_timer(page) else None

    def _only_polling(self, page: T) -> bool:
        """Whether every timer is that of a loop that sleeps and looks again, at data that nobody is left to change.

        An ordinary run first lets the page use up its request timeout, as it would on a server.
        """
        if not self.watchers or not (self.strategy.delays or self.clock - page.started > page.timeout):
            return False
        timed = (thread for thread in self.alive if thread.wait is not None and thread.wait.until is not None)
        return all(thread.polling for thread in timed)

    def advance(self, page: T | None, limit: float, deadline: float, effort: float = math.inf) -> None:
        """Runs until `page` ends, the clock reaches `limit`, real time reaches `deadline`, or nothing is left."""
        with rarer_collections():
            while (page is None or page.ended is None) and self.effort < effort:
                if self.ready:
                    self.take(self.strategy.choose(self) if len(self.ready) > 1 or self.can_delay() else self.ready[0])
                elif not self._idle(page, limit, deadline):
                    return
                if time.monotonic() > deadline:
                    return

    def pass_time(self, page: T | None) -> bool:
        """With nobody ready, moves the clock to the next timer, and says whether there was one."""
        return self._idle(page, math.inf, math.inf)

    def _idle(self, page: T | None, limit: float, deadline: float) -> bool:
        """Moves the clock on, and says whether there is more to do."""
        # The clock may pass a moment only once every real call is known to outlast it.
        while self._settle_real_calls() < min(self.next_timer() or math.inf, limit):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.002)
        due = self.next_timer() if self.real_calls else self.next_wake(page)
        if due is None and not self.real_calls:
            return False
        if due is None or due > limit:
            self.clock = max(self.clock, int(limit))
            return False
        self.move_clock(due)
        if page is not None and page.alive:
            self._count_wait(page)
        return True

    def _count_wait(self, page: T) -> None:
        """A page that is still in one sleep is sure to wake, however often other threads do meanwhile."""
        if page.ready_at < 0 and page.wait is not None and page.wait.kind == "sleep":
            return
        page.usage.add("waits", 1)
        # The refusal comes at the run's next step, and a page that waits for an earlier cell's thread has none.
        if page.usage.passed and not any(thread.usage is page.usage for thread in self.ready):
            self.wake(page)

    def _settle_real_calls(self) -> float:
        """Gives each finished call a timer, and returns the time that all the others have lasted until."""
        known = math.inf
        for thread, (started, call) in list(self.real_calls.items()):
            finished = call.done()
            reached = started + call.elapsed()
            if not finished:
                known = min(known, reached)
                continue
            del self.real_calls[thread]
            if thread.wait is not None:
                thread.wait.until = (max(self.clock, reached) // MS + 1) * MS
                self._set_timer(thread, thread.wait)
        return known

    def rebuild(self) -> None:
        """Derives the queues from the threads again: a keyboard interrupt can land in the middle of any update."""
        self.current, self.tracking, self.untracked = None, True, None
        was_ready = set(self.ready)
        self.alive = {thread: None for thread in self.alive if thread.alive}
        self.watchers = {thread: None for thread in self.alive if thread.watch is not None}
        self.readers.rebuild([thread.watch for thread in self.alive if thread.watch is not None])
        self.ready, self._timers = [], []
        self._reconsider()
        for thread in self.alive:
            thread.ready_at = -1
            wait = thread.wait
            if thread in was_ready or wait is None or (wait.until is not None and wait.until <= self.clock):
                self.wake(thread)
            else:
                self._set_timer(thread, wait)


def _is_in_its_body(thread: Coroutine) -> bool:
    return not isinstance(thread.pending, Start | End)


def _awaits_a_timer(thread: Coroutine) -> bool:
    """Follows untimed joins. A spinning thread may be waiting for anyone."""
    seen = set()
    while thread.wait is not None and thread.wait.kind == "join" and thread.wait.until is None:
        if thread in seen:
            return False
        seen.add(thread)
        thread = thread.wait.on
    return True

"""A shortcut for schedules with delays: the same program with sleeps that take no time.

A delay can end a sleep at any moment, so all that the length of a sleep decides is when a timeout fires. While all the
sleeps together are shorter than every timeout, one fires only after a standstill. This model then fires all of them
together, to run in any order, and so has every outcome of the real program. It has far fewer states, and may have more
outcomes. Each one must therefore be shown on the real machine, or the shortcut is given up.
"""

from __future__ import annotations

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search.model import Model
from cfkernel.analysis.search.packing import Trail, Transition
from cfkernel.analysis.search.world import Setting, World
from cfkernel.machine.scheduler import HORIZON
from cfkernel.machine.steps import Join, Use
from cfkernel.machine.strategies import DELAY
from cfkernel.machine.threads import Thread

# A thread that sleeps more often may be in a loop, whose states would here never repeat.
MOST_SLEEPS = 20


class TimeMatters(Exception):  # noqa: N818
    """The shortcut does not hold for this program."""


class _Lengths:
    """The longest that each thread sleeps in all, and the shortest timeout."""

    def __init__(self) -> None:
        self._longest: dict[str, int] = {}
        self._total = 0
        self._shortest = HORIZON

    def slept(self, path: str, in_all: int) -> None:
        more = max(0, in_all - self._longest.setdefault(path, 0))
        self._longest[path] += more
        self._total += more
        self.timeout(HORIZON)

    def timeout(self, length: int) -> None:
        self._shortest = min(self._shortest, length)
        if self._total >= self._shortest:
            raise TimeMatters


def _coming_timeout(thread: Thread) -> int:
    """The timeout of the lock that it is about to ask for. Raises TimeMatters for any other step with a timeout.

    It is read before the step, because a walk need not take an order in which the thread has to wait.
    """
    step = thread.pending
    if not isinstance(step, Join | Use) or not step.timeout:
        return HORIZON
    if isinstance(step, Join) or step.resource.allows_barging:
        raise TimeMatters
    return step.timeout


class _SleeplessWorld(World):
    def __init__(self, setting: Setting, lengths: _Lengths) -> None:
        self._lengths = lengths
        self._sleeps: dict[str, tuple[int, ...]] = {}
        self._begun = False
        super().__init__(setting)
        self._begun = True

    def repeat(self, choice: str) -> None:
        if choice == DELAY or not self._begun:
            super().repeat(choice)
            return
        thread, clock = self.execution.thread(choice), self.machine.clock
        self._lengths.timeout(_coming_timeout(thread))
        super().repeat(choice)
        if self.setting.reads_time_left:
            self._lengths.timeout(thread.timeout - (clock - thread.started))
        wait = thread.wait
        if wait is None or wait.until is None or (wait.resource and wait.is_timeout and not wait.may_recur):
            return
        sleeps = self._sleeps[choice] = (*self._sleeps.get(choice, ()), wait.until - clock)
        if not wait.is_latency or thread.polling or len(sleeps) > MOST_SLEEPS:
            raise TimeMatters
        self._lengths.slept(choice, sum(sleeps))
        wait.until = clock
        self.machine.wake(thread)

    def history(self, thread: Thread) -> object:
        return super().history(thread), self._sleeps.get(thread.path)


class Sleepless(Model):
    """Any of its methods can raise TimeMatters."""

    def __init__(self, setting: Setting) -> None:
        self._lengths = _Lengths()
        super().__init__(setting)

    def new_world(self) -> World:
        return _SleeplessWorld(self.setting, self._lengths)

    def _learn(self, state: int, choice: str, trail: Trail) -> tuple[Transition, int]:
        transition, mask = super()._learn(state, choice, trail)
        if transition.footprint.interrupts or self.setting.reads_clock:
            raise TimeMatters
        return transition, mask

    def pause(self, state: int, trail: Trail) -> Transition | None:
        pause = super().pause(state, trail)
        if state & self.layout.timers:
            after = state if pause is None else state & pause.keep | pause.bits
            # What is left of the request's time would be in the timeout's message.
            if after & self.layout.timers or not after & self.deadlocked or self.setting.reads_time_left:
                raise TimeMatters
        return pause


def with_sleeps(setting: Setting, prefix: list[str], choices: list[str]) -> Execution:
    """Follows a schedule of the sleepless model as far as it fits, with a delay to end each sleep."""
    execution = Execution(setting.scenario, setting.seed, raises_limits=True)
    execution.follow(prefix)
    for choice in choices:
        setting.budget.check()
        if choice not in execution.choices:
            break
        thread = None if choice == DELAY else execution.thread(choice)
        execution.take(choice)
        while thread and thread.wait and thread.wait.is_latency and thread.ready_at < 0 and DELAY in execution.choices:
            execution.take(DELAY)
    return execution

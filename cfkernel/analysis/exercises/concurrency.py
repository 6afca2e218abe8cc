"""Whether an answer is still concurrent: how long it can take, and how many threads can be at work together."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache

from cfkernel.analysis.execution import LONGEST_FINISH, Execution
from cfkernel.analysis.exercises.verdict import SEED
from cfkernel.analysis.search.budget import Budget
from cfkernel.analysis.search.model import Model
from cfkernel.analysis.search.packing import Trail, Transition
from cfkernel.analysis.search.walk import Visitor, Walker
from cfkernel.analysis.search.world import Setting
from cfkernel.analysis.survey import Survey
from cfkernel.analysis.witness import Witness
from cfkernel.machine.steps import Access
from cfkernel.machine.strategies import DELAY
from cfkernel.machine.threads import Machine, Thread
from cfkernel.session import Scenario

AtWork = Callable[[Thread], bool]


class _Found(Exception):  # noqa: N818
    def __init__(self, execution: Execution | None = None) -> None:
        self.execution = execution


def _exhaust(new_model: Callable[[], Model], visit: Visitor = lambda *_: None) -> None:
    """Walks every schedule with no delay. It has a visitor, since persistent sets need runs that go to their end."""
    for _ in Walker(new_model, visit):
        pass


class _Timed(Model):
    """The clock is part of its states. The real machine is brought to each later time that the page can see."""

    def __init__(self, setting: Setting, most_ms: int) -> None:
        super().__init__(setting)
        self._most_ms = most_ms
        self._latest = 0
        self._look_at_clock(None)

    def _look_at_clock(self, trail: Trail) -> None:
        self.loops.vouch_for(trail)
        execution = self._replayer.reach(trail).execution
        if execution.run.elapsed_ms > self._most_ms:
            raise _Found(execution)

    def pause(self, state: int, trail: Trail) -> Transition | None:
        pause = super().pause(state, trail)
        if pause and (clock := self.layout.field(("clock",)).of(pause.after(state))) > self._latest:
            self._latest = clock
            self._look_at_clock((trail, pause))
        return pause

    def _learn(self, state: int, choice: str, trail: Trail) -> tuple[Transition, int]:
        transition, mask = super()._learn(state, choice, trail)
        transition.final = transition.final or self._replayer.world.execution.run.page_done
        return transition, mask


def too_slow(scenario: Scenario, most_ms: int, budget: Budget) -> tuple[float, Witness] | None:
    """A schedule with no delay that takes longer, and its time. Raises Spent."""
    setting = Setting(scenario, SEED, budget, reads_clock=True)
    try:
        _exhaust(lambda: _Timed(setting, most_ms))
    except _Found as found:
        assert found.execution is not None
        found.execution.finish()
        return found.execution.run.elapsed_ms, Witness(scenario, tuple(found.execution.trail))
    return None


def work_rule(survey: Survey) -> AtWork:
    """A thread's work is the slowest kind of thing that it does, so a token read beside a queue is none."""

    @cache
    def slowest(path: str) -> str | None:
        return next((kind for kind in ("http", "sleep") if kind in survey.kinds_of_event(path)), None)

    def at_work(thread: Thread) -> bool:
        if thread.role == "page" or not thread.alive:
            return False
        if kind := slowest(thread.path):
            return thread.wait is not None and thread.wait.label == kind
        if thread.wait is not None:
            return thread.wait.kind == "work"
        return isinstance(thread.pending, Access)

    return at_work


def in_slow_call(names: frozenset[str]) -> AtWork:
    def at_work(thread: Thread) -> bool:
        log, wait = thread.job.calls, thread.wait
        assert log is not None
        return wait is not None and wait.is_latency and not names.isdisjoint(log.inside.get(thread, ()))

    return at_work


class _Staffed(Model):
    """It knows in which of its own states a thread is at work, and lets no step out of one go first."""

    def __init__(self, setting: Setting, at_work: AtWork, counts_woken: bool) -> None:
        super().__init__(setting)
        self._at_work, self._counts_woken = at_work, counts_woken
        self._working: dict[str, set[Hashable]] = {}
        self._note(self.start)

    def _note(self, state: int) -> None:
        for thread in filter(self._at_work, self._replayer.world.machine.alive):
            self._working.setdefault(thread.path, set()).add(state & self.layout.actors[thread.path].own)

    def _learn(self, state: int, choice: str, trail: Trail) -> tuple[Transition, int]:
        leaving = choice != DELAY and self._at_work(self._replayer.reach(trail).execution.thread(choice))
        transition, mask = super()._learn(state, choice, trail)
        if leaving:
            self.precedence.pinned.add(transition)
        self._note(transition.after(state))
        return transition, mask

    def busy(self, state: int) -> int:
        actors = self.layout.actors
        return sum(
            state & actors[path].own in states and (self._counts_woken or not state & actors[path].ready)
            for path, states in self._working.items()
        )


class _HoldAtWork:
    """Holds each thread at its work while the others catch up, which settles nearly every right answer in one run."""

    def __init__(self, at_work: AtWork) -> None:
        self._at_work = at_work

    def choose(self, machine: Machine) -> Thread | None:
        return min(machine.ready, key=lambda thread: (self._at_work(thread), thread.path), default=None)


def most_at_work(
    scenario: Scenario, at_work: AtWork, wanted: int, budget: Budget, *, counts_woken: bool = False
) -> tuple[int, Witness]:
    """The most threads at work together, up to `wanted`; and a run that tries for that. Raises Spent.

    With `counts_woken` a thread that is ready to run counts too, even if only for a sleep that has just ended.
    """
    execution, most = Execution(scenario, SEED, raises_limits=True), 0

    def enough() -> bool:
        nonlocal most
        machine = execution.machine
        most = max(most, sum(at_work(each) for each in machine.alive if counts_woken or each not in machine.ready))
        return most >= wanted or len(execution.trail) >= LONGEST_FINISH

    execution.play(_HoldAtWork(at_work), enough)

    def visit(model: Model, state: int, _trail: Trail, _transitions: list[Transition]) -> None:
        nonlocal most
        assert isinstance(model, _Staffed)
        most = max(most, model.busy(state))
        if most >= wanted:
            raise _Found

    if most < wanted:
        setting = Setting(scenario, SEED, budget)
        with suppress(_Found):
            _exhaust(lambda: _Staffed(setting, at_work, counts_woken), visit)
    return min(most, wanted), Witness(scenario, tuple(execution.trail))

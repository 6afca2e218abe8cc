"""The plan of a search: a proof, with random runs beside it, and a smaller claim if the proof cannot finish."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from cfkernel.analysis.search.budget import Budget, Full, Spent
from cfkernel.analysis.search.checking import Mismatch, StateCheck
from cfkernel.analysis.search.collector import Collector, Overlooked, TooMany
from cfkernel.analysis.search.coverage import cover
from cfkernel.analysis.search.hunting import Hunter
from cfkernel.analysis.search.proving import prove
from cfkernel.analysis.search.reductions import EVERY_REDUCTION, Reduction
from cfkernel.analysis.search.repeats import seek_repeats
from cfkernel.analysis.search.results import Exploration, Outcome
from cfkernel.analysis.search.retracing import retrace
from cfkernel.analysis.search.sampling import sample
from cfkernel.analysis.search.sizes import measure
from cfkernel.analysis.search.walk import Visitor
from cfkernel.analysis.search.world import Setting
from cfkernel.machine.driver import Slices, run_awaited, run_blocking
from cfkernel.machine.lifecycle import INTERNAL
from cfkernel.machine.strategies import WithoutPreemption
from cfkernel.session import Scenario
from cfkernel.values.errors import CfmlError, Refusal

DEFAULT_SEED = 1
# The plainest schedules come first, so that a long program has those outcomes at least.
PLAIN_RUNS_UNTIL = 0.15
# The share of the budget for coverage, with few threads and with many. In states it comes on top, as does such a share
# for the hunter.
LATE_SHARE, CROWDED_LATE_SHARE = 0.12, 0.2
# Of that, so much may go to tidying the hunter's schedules.
RETRACING_SHARE = 0.04
# In seconds: how long the proof runs alone, and for how much of its own time the hunter goes first.
HEAD_START, KEEN_FOR = 0.05, 1.4
# The time that the proof gets for each second of the hunter's. With many threads: at first, and later on. With few. And
# the most, when runs bring nothing new.
KEEN, STEADY, MODEST, WEARY = 0.15, 3, 9, 25
# Up to so many threads a proof is likely.
FEW_THREADS = 12
# So many runs with nothing new, for each thread, cost the hunter half its share.
PATIENCE = 8


def explore(
    scenario: Scenario,
    budget: Budget | None = None,
    *,
    delays: bool = True,
    visit: Visitor | None = None,
    check: StateCheck | None = None,
    reductions: Reduction = EVERY_REDUCTION,
    found: Callable[[Outcome], None] | None = None,
) -> Exploration:
    """A keyboard interrupt ends the search, and keeps what it found. With `check`, a mismatch is its `error`.

    `found` hears of each outcome at once. The result may have a simpler schedule for it.
    """
    return run_blocking(_Search(scenario, budget, delays, check, reductions, found).slices(visit), scenario.host)


def exploring(
    scenario: Scenario,
    budget: Budget | None = None,
    *,
    visit: Visitor | None = None,
    found: Callable[[Outcome], None] | None = None,
) -> Slices[Exploration]:
    """A search as a part of longer work."""
    return _Search(scenario, budget, True, None, EVERY_REDUCTION, found).slices(visit)


async def explore_async(
    scenario: Scenario,
    budget: Budget | None = None,
    *,
    delays: bool = True,
    visit: Visitor | None = None,
    reductions: Reduction = EVERY_REDUCTION,
    found: Callable[[Outcome], None] | None = None,
) -> Exploration:
    return await run_awaited(_Search(scenario, budget, delays, None, reductions, found).slices(visit), scenario.host)


def seed_of(scenario: Scenario) -> int:
    return DEFAULT_SEED if scenario.options.seed is None else scenario.options.seed


class _Search:
    """The proof never depends on the hunter, so a complete result is the same on every computer."""

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget | None,
        delays: bool,
        check: StateCheck | None,
        reductions: Reduction,
        found: Callable[[Outcome], None] | None,
    ) -> None:
        self._budget = budget = (budget or Budget()).start(scenario.host)
        seed = seed_of(scenario)
        self._delays = delays
        self._result = Exploration(scenario, seed)
        self._setting = Setting(scenario, seed, budget, check, reductions)
        self._collector = Collector(self._result, found)
        self._hunter = Hunter(replace(self._setting, budget=budget.beside(LATE_SHARE)))
        self._hunted, self._next_hunt = 0.0, HEAD_START

    def slices(self, visit: Visitor | None) -> Slices[Exploration]:
        result = self._result
        if isinstance(result.scenario.page, CfmlError):
            result.error = result.scenario.page
            return result
        yield from self._guarded(self._proving(visit))
        if result.stopped in ("budget", "memory"):
            yield from self._guarded(self._making_do())
        if result.complete:
            with suppress(Spent, Refusal, KeyboardInterrupt):
                yield from seek_repeats(self._unreduced(self._late_share), self._collector)
        yield from self._guarded(self._collector.finishing())
        if result.stopped not in (None, "interrupt") and result.error is None:
            with suppress(KeyboardInterrupt):
                result.sizes = yield from measure(result.scenario, result.seed, self._delays, self._budget)
        result.states, result.seconds, result.runs = self._budget.states, self._budget.elapsed, self._hunter.runs
        result.used_random = result.used_random or self._setting.used_random or self._hunter.setting.used_random
        return result

    @property
    def _is_crowded(self) -> bool:
        return self._hunter.most_threads > FEW_THREADS

    @property
    def _late_share(self) -> float:
        return CROWDED_LATE_SHARE if self._is_crowded else LATE_SHARE

    def _guarded(self, work: Slices[None]) -> Slices[None]:
        result = self._result
        try:
            yield from work
        except Full:
            result.stopped = "memory"
        except Spent:
            result.stopped = "budget"
        except TooMany:
            result.stopped = "outcomes"
        except KeyboardInterrupt:
            result.stopped = "interrupt"
        except Refusal as refusal:
            result.error = refusal
        except (Mismatch, Overlooked) as fault:
            result.error = Refusal.worded("searching.bug", INTERNAL, fault=fault)
        except (RecursionError, MemoryError):
            result.error = Refusal.worded("searching.too-large", "limit")

    def _proving(self, visit: Visitor | None) -> Slices[None]:
        setting, budget, result = self._setting, self._budget, self._result
        for stall in (False, True) if self._delays else (False,):
            plain = yield from sample(setting, WithoutPreemption(stall=stall), lambda: budget.used >= PLAIN_RUNS_UNTIL)
            self._collector.offer_run(plain)
        proof: Iterator[object] = prove(setting, self._collector, result, self._delays, visit)
        for _ in proof:
            # A verdict in states comes only at the end, so nothing is gained by hunting before that.
            if budget.is_timed:
                if not result.tried_delays and budget.used > 1 - self._late_share:
                    raise Spent
                yield from self._hunting_in_turn()
            yield 0

    def _hunting_in_turn(self) -> Slices[None]:
        budget = self._budget
        if (began := budget.elapsed) < self._next_hunt:
            return
        # One run must not take all the time, and the proof may have overstayed its turn.
        give_up_at = began + budget.seconds * LATE_SHARE
        while self._next_hunt <= began and budget.elapsed < give_up_at:
            before = budget.elapsed
            yield from self._hunt(lambda: budget.elapsed > give_up_at)
            took = budget.elapsed - before
            self._hunted += took
            self._next_hunt += took * self._proofs_due()
            yield 0
        self._next_hunt += budget.elapsed - began

    def _proofs_due(self) -> float:
        hunter = self._hunter
        due = (KEEN if self._hunted < KEEN_FOR else STEADY) if self._is_crowded else MODEST
        return min(WEARY, due * (1 + (hunter.dry / PATIENCE / hunter.most_threads) ** 2))

    def _hunt(self, give_up: Callable[[], bool] = bool) -> Slices[None]:
        self._collector.offer_hunted((yield from self._hunter.run(self._delays, give_up)))

    def _making_do(self) -> Slices[None]:
        budget, result = self._budget, self._result
        if not budget.is_timed:
            yield from self._hunting_on()
        with suppress(Spent):
            yield from retrace(self._unreduced(RETRACING_SHARE), self._collector)
        if not result.tried_delays:
            own = self._unreduced(self._late_share)
            with suppress(Spent):
                yield from cover(own, self._collector, result.covered)
            result.used_random = own.used_random

    def _hunting_on(self) -> Slices[None]:
        hunter = self._hunter
        with suppress(Spent):
            while hunter.dry <= 4 * PATIENCE * hunter.most_threads:
                yield from self._hunt()
                yield 0

    def _unreduced(self, share: float) -> Setting:
        return replace(self._setting, budget=self._budget.after(share), check=None, reductions=Reduction.NONE)

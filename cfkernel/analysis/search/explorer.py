"""The plan of a search: complete walks without and then with delays, and random runs when those cannot finish."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from dataclasses import replace
from random import Random

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search.budget import Budget, Full, Spent
from cfkernel.analysis.search.checking import Mismatch, StateCheck
from cfkernel.analysis.search.collector import Collector, TooMany
from cfkernel.analysis.search.model import Model, Reorder
from cfkernel.analysis.search.packing import transitions_of
from cfkernel.analysis.search.results import Exploration
from cfkernel.analysis.search.sleepless import Sleepless, TimeMatters, with_sleeps
from cfkernel.analysis.search.tidy import spelled_out, with_few_switches
from cfkernel.analysis.search.walk import Breath, Ending, Visitor, walk
from cfkernel.analysis.search.world import Relearn, Setting, shown
from cfkernel.machine.driver import Slices, run_awaited, run_blocking
from cfkernel.machine.lifecycle import INTERNAL
from cfkernel.machine.scheduler import Strategy
from cfkernel.machine.strategies import AtRandom, WithoutPreemption
from cfkernel.machine.threads import Thread
from cfkernel.session import Scenario
from cfkernel.values.errors import CfmlError, Refusal

DEFAULT_SEED = 1
# The shares of the budget between which an unfinished walk gives way to random runs.
HUNT_FROM, HUNT_UNTIL = 0.6, 0.8
# The plainest schedules come first, so that a long program has those outcomes at least.
PLAIN_RUNS_UNTIL = 0.15
LONGEST_RUN, MOST_AFTER_PAGE = 50_000, 2000


def explore(
    scenario: Scenario,
    budget: Budget | None = None,
    *,
    delays: bool = True,
    visit: Visitor | None = None,
    check: StateCheck | None = None,
) -> Exploration:
    """A keyboard interrupt ends the search, and keeps what it found. With `check`, a mismatch is its `error`."""
    return run_blocking(_exploring(scenario, budget, delays, visit, check), scenario.host)


async def explore_async(
    scenario: Scenario, budget: Budget | None = None, *, delays: bool = True, visit: Visitor | None = None
) -> Exploration:
    return await run_awaited(_exploring(scenario, budget, delays, visit), scenario.host)


def _exploring(
    scenario: Scenario, budget: Budget | None, delays: bool, visit: Visitor | None, check: StateCheck | None = None
) -> Slices[Exploration]:
    budget = (budget or Budget()).start(scenario.host)
    seed = DEFAULT_SEED if scenario.options.seed is None else scenario.options.seed
    result = Exploration(scenario, seed)
    if isinstance(scenario.page, CfmlError):
        result.error = scenario.page
        return result
    setting, collector = Setting(scenario, seed, budget, check), Collector(result)
    try:
        hunted = False
        for stall in (False, True) if delays else (False,):
            yield from _sample(setting, collector, WithoutPreemption(stall=stall), PLAIN_RUNS_UNTIL)
        for met in _walks(setting, collector, result, delays, visit):
            if not hunted and met is not Breath.AFTER_STEPS and budget.used > HUNT_FROM:
                hunted = True
                yield from _hunt(setting, collector, delays)
            yield 0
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
    except Mismatch as mismatch:
        result.error = Refusal(f"This is a bug in cfkernel, not in your code. {mismatch}", INTERNAL)
    except (RecursionError, MemoryError):
        result.error = Refusal("The program's data is too large, or nested too deeply, to search.", "limit")
    try:
        yield from collector.finishing()
    except Refusal as refusal:
        result.error = refusal
    result.states, result.seconds, result.used_random = budget.states, budget.elapsed, setting.used_random
    return result


def _walks(
    setting: Setting, collector: Collector, result: Exploration, delays: bool, visit: Visitor | None
) -> Iterator[Ending | Breath]:
    model = None
    while True:
        try:
            model = model or Model(setting)
            for ending in walk(model, visit):
                if isinstance(ending, Ending):
                    _collect(model, collector, ending)
                yield ending
        except Relearn:
            model = None
        except Reorder:
            yield Breath.COUNTED
        else:
            if model.delays or not (delays and model.has_sleepers):
                return
            result.tried_delays = True
            if visit is None and (yield from _walk_without_sleeps(setting, collector)):
                return
            model.allow_delays()


def _walk_without_sleeps(setting: Setting, collector: Collector) -> Generator[Ending | Breath, None, bool]:
    """Returns whether it settled the schedules with delays. It leaves `setting` as it was, since it may be given up."""
    model, own = None, replace(setting)
    while not own.reads_clock:
        try:
            model = model or Sleepless(own)
            for ending in walk(model):
                if isinstance(ending, Ending) and ending.final:
                    _confirm(model, collector, ending)
                yield ending
        except Relearn:
            model = None
        except Reorder:
            yield Breath.COUNTED
        except (TimeMatters, Refusal):
            break
        else:
            setting.used_random = own.used_random
            return True
    return False


def _confirm(model: Sleepless, collector: Collector, ending: Ending) -> None:
    identity = (ending.page, ending.deadlock)
    if ending.page is None:
        raise TimeMatters
    if collector.has(identity):
        return
    for order in (with_few_switches, list):
        execution = with_sleeps(model.setting, model.prefix, spelled_out(order(transitions_of(ending.trail))))
        if execution.over and (shown(execution), execution.deadlocked) == identity:
            collector.offer(identity, [execution.trail], final=True, delayed=True)
            return
    raise TimeMatters


def _collect(model: Model, collector: Collector, ending: Ending) -> None:
    trails = (model.prefix + spelled_out(order(transitions_of(ending.trail))) for order in (with_few_switches, list))
    collector.offer((ending.page, ending.deadlock), trails, final=ending.final, delayed=model.delays)


def _hunt(setting: Setting, collector: Collector, delays: bool) -> Slices[None]:
    """Random runs, from those that rarely switch to those that switch at every step."""
    random = Random(setting.seed)
    while setting.budget.used < HUNT_UNTIL:
        stay, stall = random.choice((0.0, 0.5, 0.8, 0.95, 0.99)), random.choice((0.0, 0.0, 0.1 if delays else 0.0))
        yield from _sample(setting, collector, AtRandom(random, stay, stall), HUNT_UNTIL)
        yield 0


def _sample(setting: Setting, collector: Collector, strategy: Strategy[Thread], until: float) -> Slices[None]:
    """One real run, which is given up when `until` of the budget is used."""
    budget, execution = setting.budget, Execution(setting.scenario, setting.seed, raises_limits=True)
    after_page = 0

    def enough() -> bool:
        nonlocal after_page
        after_page += execution.run.page_done
        if (
            execution.over
            or after_page >= MOST_AFTER_PAGE
            or len(execution.trail) >= LONGEST_RUN
            or budget.used >= until
        ):
            return True
        budget.check()
        return False

    yield from execution.playing(strategy, enough)
    if isinstance(execution.run.error, Refusal):
        raise execution.run.error
    setting.used_random = setting.used_random or execution.run.job.used_random
    if execution.run.page_done and not execution.run.traffic.waited_for_network:
        collector.offer(
            (shown(execution), execution.deadlocked), [execution.trail], final=execution.over, delayed=execution.delayed
        )

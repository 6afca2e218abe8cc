"""The plan of a search: complete walks without and then with delays, and random runs when those cannot finish."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from cfkernel.analysis.drive import Drive
from cfkernel.analysis.search.budget import Budget, Spent
from cfkernel.analysis.search.collector import Collector, TooMany
from cfkernel.analysis.search.model import Model, Reorder, effects_of
from cfkernel.analysis.search.results import Exploration
from cfkernel.analysis.search.tidy import spelled_out, with_few_switches
from cfkernel.analysis.search.walk import Ending, Visitor, walk
from cfkernel.analysis.search.world import Relearn, Setting, shown
from cfkernel.machine.strategies import DELAY
from cfkernel.session import Rehearsal
from cfkernel.values.errors import CfmlError, Refusal

DEFAULT_SEED = 1
# The shares of the budget between which an unfinished walk gives way to random runs.
HUNT_FROM, HUNT_UNTIL = 0.6, 0.8
LONGEST_HUNT = 50_000


def explore(
    rehearsal: Rehearsal, budget: Budget | None = None, *, delays: bool = True, visit: Visitor | None = None
) -> Exploration:
    """A keyboard interrupt ends the search, and keeps what it found."""
    budget = budget or Budget()
    seed = DEFAULT_SEED if rehearsal.options.seed is None else rehearsal.options.seed
    result = Exploration(rehearsal, seed)
    if isinstance(rehearsal.page, CfmlError):
        result.error = rehearsal.page
        return result
    setting, collector = Setting(rehearsal, seed, budget), Collector(result)
    try:
        hunted = False
        for _ in _walks(setting, collector, result, delays, visit):
            if not hunted and budget.used > HUNT_FROM:
                hunted = True
                _hunt(setting, collector, delays)
    except Spent:
        result.stopped = "budget"
    except TooMany:
        result.stopped = "outcomes"
    except KeyboardInterrupt:
        result.stopped = "interrupt"
    except Refusal as refusal:
        result.error = refusal
    except (RecursionError, MemoryError):
        result.error = Refusal("The program's data is too large, or nested too deeply, to search.", "limit")
    collector.finish()
    result.states, result.seconds, result.used_random = budget.states, budget.elapsed, setting.used_random
    return result


def _walks(
    setting: Setting, collector: Collector, result: Exploration, delays: bool, visit: Visitor | None
) -> Iterator[None]:
    model = None
    while True:
        try:
            model = model or Model(setting)
            for ending in walk(model, visit):
                if ending is not None:
                    _collect(model, collector, ending)
                yield None
        except Relearn:
            model = None
        except Reorder:
            yield None
        else:
            if model.delays or not (delays and model.has_sleepers):
                return
            result.tried_delays = True
            model.allow_delays()


def _collect(model: Model, collector: Collector, ending: Ending) -> None:
    identity = (ending.page, ending.deadlock)
    if collector.wants(identity, final=ending.final, delayed=model.delays):
        effects = effects_of(ending.trail)
        trails = (model.prefix + spelled_out(order(effects)) for order in (with_few_switches, list))
        collector.add(identity, trails, final=ending.final)


def _hunt(setting: Setting, collector: Collector, delays: bool) -> None:
    """Random runs, from those that rarely switch to those that switch at every step."""
    budget, random = setting.budget, Random(setting.seed)
    while budget.used < HUNT_UNTIL:
        drive = Drive(setting.rehearsal, setting.seed)
        stay, stall = random.choice((0.0, 0.5, 0.8, 0.95, 0.99)), random.choice((0.0, 0.0, 0.1 if delays else 0.0))
        choice, delayed = DELAY, False
        while not drive.over and len(drive.trail) < LONGEST_HUNT:
            budget.check()
            ready = [thread.path for thread in drive.machine.ready]
            if not ready or (random.random() < stall and drive.machine.can_delay()):
                choice, delayed = DELAY, delayed or bool(ready)
            elif choice not in ready or random.random() >= stay:
                choice = random.choice(ready)
            drive.take(choice)
        if isinstance(drive.run.error, Refusal):
            raise drive.run.error
        setting.used_random = setting.used_random or drive.run.job.used_random
        identity = (shown(drive), drive.deadlocked)
        repeatable = drive.run.page_done and not drive.run.traffic.waited_for_network
        if repeatable and collector.wants(identity, final=drive.over, delayed=delayed):
            collector.add(identity, [drive.trail], final=drive.over)

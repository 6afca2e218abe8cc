"""The learner is the scheduler. A move is one step that is a decision, and whatever follows it that is none."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.exercises import Goal
from cfkernel.analysis.findings import Findings
from cfkernel.analysis.next_steps import is_decision
from cfkernel.machine.coroutines import MS
from cfkernel.machine.driver import POLL_SECONDS, Slices, run_blocking
from cfkernel.machine.schedule import Schedule, fingerprint
from cfkernel.machine.strategies import DELAY, RoundRobin, Scripted, is_looping
from cfkernel.machine.threads import Thread
from cfkernel.session import Scenario

# Moves are made after their cell has returned, where no interrupt reaches them. So each one is bounded, and so is
# the whole run, which an undo plays again.
MOVE_CHOICES = 20_000
MOVE_SECONDS = 2.0
RUN_SECONDS = 6.0
MOST_AUTOMATIC_STEPS = 500
# When the run finishes by itself, a thread that never waits must not keep the clock from moving.
MOST_WITHOUT_TIME = 5_000


# What the notices can name.
NOTICE_LIMITS = {"steps": MOVE_CHOICES, "move": MOVE_SECONDS, "run": RUN_SECONDS}


class _Move(NamedTuple):
    """`start` is its place in the trail, and `told` is the place of the step that stands for it, if one does."""

    start: int
    told: int | None


class _Point(NamedTuple):
    events: int
    clock: int


class _Charted(Execution):
    """`points` has where the machine stood at first, and after each choice."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        super().__init__(scenario, seed, traced=True)
        self.points = [_Point(self.machine.events, self.machine.clock)]

    def carry_out(self, choice: Thread | None) -> None:
        super().carry_out(choice)
        self.points.append(_Point(self.machine.events, self.machine.clock))


class Stepper:
    """A move that is not possible does nothing, since a key can be pressed before the last move has been drawn."""

    def __init__(
        self, scenario: Scenario, seed: int | None = None, trail: Iterable[str] = (), goal: Goal | None = None
    ) -> None:
        self.goal = goal
        recorded = scenario.recorded
        seeds = (seed, recorded and recorded.seed, scenario.options.seed)
        self._scenario = scenario
        self._now = scenario.host.monotonic
        self._seed = next((each for each in seeds if isinstance(each, int)), scenario.host.fresh_seed())
        # The key of a message on the latest move.
        self.notice: str | None = None
        self._moves: list[_Move] = []
        self._skips_solo = True
        self._deadline = 0.0
        self._replay(())
        self._follow(self._recorded_choices(recorded) if recorded else trail)
        if self.execution.over and len(self.execution.run.job.threads) == 1:
            # With no threads, the page's own steps are all that there is to see.
            self._skips_solo = False
            self.restart()
        if recorded and recorded.code != fingerprint(scenario.source.text):
            self.notice = "step.notice.code"
        elif recorded and self.execution.run.began_otherwise_than(recorded):
            self.notice = "step.notice.state"

    @property
    def can_undo(self) -> bool:
        return bool(self._moves)

    @property
    def last_move(self) -> tuple[int, float] | None:
        """The number of the event before the step that stands for the latest move, and the ms since then."""
        told = self._moves[-1].told if self._moves else None
        if told is None or told >= len(self.execution.trail):
            return None
        before = self.execution.points[told]
        return before.events, (self.execution.machine.clock - before.clock) / MS

    @property
    def next_due(self) -> Thread | None:
        return self.execution.machine.next_due() if DELAY in self.execution.choices else None

    @property
    def all_due(self) -> list[Thread]:
        """Every thread whose wait ends when time passes. The first goes first if the schedule is copied now."""
        first = self.next_due
        return self.execution.machine.due_with(first) if first else []

    def step(self, path: str) -> None:
        if path != DELAY and path in self.execution.choices:
            self._move([path], tell="first")

    def run_thread(self, path: str) -> None:
        """Until it waits or ends."""
        if path != DELAY and path in self.execution.choices:
            self._move(self._while_ready(path), tell="last")

    def pass_time(self) -> None:
        if DELAY in self.execution.choices:
            self._move(self._until_someone_wakes(), tell="first")

    def run_to_end(self) -> None:
        if not self.execution.over:
            self._move(self._in_turns(), tell=None)

    def undo(self) -> None:
        if self._moves:
            self._go_back(self._moves[-1].start)

    def restart(self) -> None:
        self._go_back(0)

    def go_back_to(self, event: int) -> None:
        """Forgets what came after the step that made the event with this number."""
        self._go_back(bisect_left([point.events for point in self.execution.points], event))

    def _go_back(self, length: int) -> None:
        self.notice = None
        self._replay(self.execution.trail[:length])
        self._deadline = self._now() + MOVE_SECONDS
        self._play(self._to_next_decision())

    def _replay(self, trail: Iterable[str]) -> None:
        began = self._now()
        self.execution = _Charted(self._scenario, self._seed)
        self.findings = Findings(self.execution.run)
        self._play(self._fitting(trail))
        self._moves = [move for move in self._moves if move.start < len(self.execution.trail)]
        self._seconds = self._now() - began

    def _fitting(self, trail: Iterable[str]) -> Iterator[str]:
        for choice in trail:
            # A mock that was defined again in the meantime can lead elsewhere.
            if choice not in self.execution.choices:
                self.notice = "step.notice.state"
                return
            yield choice

    def _play(self, choices: Iterable[str]) -> None:
        run_blocking(self._playing(Scripted(choices)), self._scenario.host)

    def _playing(self, strategy: Scripted) -> Slices[None]:
        while True:
            calls = self.execution.machine.real_calls
            yield from self.execution.slices(strategy, partial(bool, calls))
            if not calls:
                return
            # Only once its latency is known is a real request a timer, as it will be in a replay.
            while not all(call.done() for _, call in calls.values()):
                yield POLL_SECONDS
            self._replay(self.execution.trail)

    def _move(self, choices: Iterable[str], *, tell: Literal["first", "last"] | None) -> None:
        began = self._now()
        self.notice = None
        self._deadline = began + min(MOVE_SECONDS, RUN_SECONDS - self._seconds)
        start = len(self.execution.trail)
        self._play(self._within_a_move(choices))
        self._moves.append(_Move(start, {"first": start, "last": len(self.execution.trail) - 1, None: None}[tell]))
        self._play(self._to_next_decision())
        self._seconds += self._now() - began

    def _within_a_move(self, choices: Iterable[str]) -> Iterator[str]:
        for count, choice in enumerate(choices):
            if count >= MOVE_CHOICES or (count and self._now() > self._deadline):
                self._pause()
                return
            yield choice

    def _pause(self) -> None:
        has_time = self._seconds + MOVE_SECONDS < RUN_SECONDS
        self.notice = self.notice or ("step.notice.paused" if has_time else "step.notice.long")

    def _follow(self, choices: Iterable[str]) -> None:
        """Takes someone else's choices, so that each decision among them can be undone."""
        began = self._now()
        self._deadline = began + RUN_SECONDS
        self._play(self._as_moves(choices))
        self._deadline = self._now() + MOVE_SECONDS
        self._play(self._to_next_decision())
        self._seconds = self._now() - began

    def _as_moves(self, choices: Iterable[str]) -> Iterator[str]:
        for choice in self._fitting(choices):
            if self._now() > self._deadline:
                self.notice = "step.notice.long"
                return
            if choice not in self._automatic_steps():
                self._moves.append(_Move(len(self.execution.trail), told=len(self.execution.trail)))
            yield choice

    def _automatic_steps(self) -> list[str]:
        """The choices that are no decision."""
        execution = self.execution
        machine, page = execution.machine, execution.run.page
        if execution.over or self._is_solo:
            return execution.choices
        if not machine.ready:
            return [DELAY] if machine.next_wake(page) is None else []
        return [thread.path for thread in machine.ready if not is_decision(thread)]

    @property
    def _is_solo(self) -> bool:
        return self._skips_solo and len(self.execution.machine.alive) == 1 and self.execution.run.page.alive

    def _to_next_decision(self) -> Iterator[str]:
        left, most = MOST_AUTOMATIC_STEPS, len(self.execution.trail) + MOVE_CHOICES
        while left and (automatic := self._automatic_steps()):
            if len(self.execution.trail) >= most or self._now() > self._deadline + MOVE_SECONDS * (not self._is_solo):
                self._pause()
                return
            left -= not self._is_solo
            # A thread that is started takes its bare start before the page goes on.
            yield max(automatic, key=len)

    def _while_ready(self, path: str) -> Iterator[str]:
        while path in self.execution.choices:
            yield path

    def _until_someone_wakes(self) -> Iterator[str]:
        ready = len(self.execution.machine.ready)
        while (due := self.next_due) is not None:
            looping = is_looping(due)
            yield DELAY
            while looping and (automatic := self._automatic_steps()) and not self._is_solo:
                yield automatic[0]
            if not looping or len(self.execution.machine.ready) > ready or self._is_solo:
                return

    def _in_turns(self) -> Iterator[str]:
        strategy = RoundRobin(patience=MOST_WITHOUT_TIME)
        while not self.execution.over:
            thread = strategy.choose(self.execution.machine)
            yield DELAY if thread is None else thread.path

    def _recorded_choices(self, recorded: Schedule) -> Iterator[str]:
        """A schedule holds a choice only where its run had one, and an ordinary run cannot let time pass."""
        names = (name for name, count in recorded.choices for _ in range(count))
        for name in names:
            while not self.execution.over and not self._had_choice(recorded):
                yield self.execution.choices[0]
            yield name
        # Only a schedule whose page had ended has a digest of its state.
        while recorded.state and not self.execution.run.page_done and not self._had_choice(recorded):
            yield self.execution.choices[0]

    def _had_choice(self, recorded: Schedule) -> bool:
        machine = self.execution.machine
        return len(machine.ready) > 1 or (recorded.delays and bool(machine.ready) and machine.can_delay())

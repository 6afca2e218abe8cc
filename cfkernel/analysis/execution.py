"""A run that moves only when it is told to, and keeps every choice."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import takewhile

from cfkernel.machine.deadlock import has_cycle
from cfkernel.machine.driver import POLL_SECONDS, Driver, Slices, run_blocking
from cfkernel.machine.scheduler import Strategy
from cfkernel.machine.strategies import DELAY, RoundRobin, Scripted, ready_thread
from cfkernel.machine.threads import Thread
from cfkernel.session import Scenario
from cfkernel.values.errors import Refusal

# A thread that never ends must not hold up a verdict.
LONGEST_FINISH = 5_000


class Execution(Driver):
    """A choice is the path of a ready thread, or DELAY to let time pass. `trail` lists those taken so far.

    With nobody ready, DELAY is the only choice: it moves the clock to the next timer, or finds that the run is over.

    A run that conclusions are drawn from `raises_limits`. Some limits are measured, so they can cut short a schedule
    that ran well before.
    """

    def __init__(self, scenario: Scenario, seed: int, *, traced: bool = False, raises_limits: bool = False) -> None:
        self.session, self.run = scenario.begin_by_hand(seed, traced=traced)
        super().__init__(self.run.page.machine, self.run.page)
        # A search must outlive the one schedule in which a loop never ends.
        self.run.job.usage.waived = "passes"
        self._raises_limits = raises_limits
        self.trail: list[str] = []
        # Whether time has passed while a thread could run.
        self.delayed = False
        # Whether everything has stood still while threads waited for each other in a cycle, or for ever.
        self.deadlocked = False

    @property
    def choices(self) -> list[str]:
        if self.over:
            return []
        ready = [thread.path for thread in self.machine.ready]
        return [*ready, DELAY] if not ready or self.machine.can_delay() else ready

    def thread(self, path: str) -> Thread:
        return next(thread for thread in self.machine.alive if thread.path == path)

    def carry_out(self, choice: Thread | None) -> None:
        machine, run = self.machine, self.run
        self.trail.append(DELAY if choice is None else choice.path)
        if choice is None:
            self.delayed = self.delayed or bool(machine.ready)
            self.deadlocked = self.deadlocked or (not machine.ready and has_cycle(machine))
        Driver.carry_out(self, choice)
        if self.over:
            self.deadlocked = self.deadlocked or run.page.alive
            self.session.settle()
            run.given_up = not run.ended
        halted_by = run.job.halted_by
        if halted_by and self._raises_limits and isinstance(halted_by, Refusal) and halted_by.type == "limit":
            raise halted_by

    def take(self, choice: str) -> None:
        """One choice, for a caller that looks at the machine after each."""
        machine = self.machine
        while machine.real_calls and machine.awaits_network():
            machine.host.sleep(POLL_SECONDS)
        self.carry_out(ready_thread(machine, choice))

    def playing(self, strategy: Strategy[Thread], until: Callable[[], bool] = bool) -> Slices[None]:
        """`until` is asked before each choice."""
        return self.slices(strategy, lambda: until() or self.over)

    def play(self, strategy: Strategy[Thread], until: Callable[[], bool] = bool) -> None:
        run_blocking(self.playing(strategy, until), self.machine.host)

    def follow(self, trail: Iterable[str]) -> None:
        """Goes as far as the trail fits: a measured limit, or a mock that was defined again, can lead elsewhere."""
        self.play(Scripted(takewhile(lambda choice: choice in self.choices, trail)))

    def in_turns(self) -> RoundRobin:
        return RoundRobin(self.trail[-1] if self.trail else DELAY)

    def finish(self) -> None:
        """Runs on from where a search left it, and delays no thread."""
        most = len(self.trail) + LONGEST_FINISH
        self.play(self.in_turns(), lambda: len(self.trail) >= most)

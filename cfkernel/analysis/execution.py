"""A run that moves only when it is told to, one choice at a time."""

from __future__ import annotations

from cfkernel.machine.deadlock import has_cycle
from cfkernel.machine.strategies import DELAY
from cfkernel.machine.threads import Thread
from cfkernel.session import Scenario


class Execution:
    """A choice is the path of a ready thread, or DELAY to let time pass. `trail` lists those taken so far.

    With nobody ready, DELAY is the only choice: it moves the clock to the next timer, or finds that the run is over.
    """

    def __init__(self, scenario: Scenario, seed: int, *, traced: bool = False) -> None:
        self.session, self.run = scenario.begin_by_hand(seed, traced=traced)
        self.machine = self.run.page.machine
        # A search must outlive the one schedule in which a loop never ends.
        self.run.job.usage.waived = "passes"
        self.trail: list[str] = []
        self.over = False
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

    def take(self, choice: str) -> None:
        machine, run = self.machine, self.run
        self.trail.append(choice)
        if choice != DELAY:
            machine.take(self.thread(choice))
        elif machine.ready:
            machine.take(None)
        else:
            self.deadlocked = self.deadlocked or has_cycle(machine)
            if not machine.pass_time(run.page):
                self.deadlocked = self.deadlocked or run.page.alive
                self.session.settle()
                self.over, run.given_up = True, not run.ended

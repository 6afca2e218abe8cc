"""A run that moves only when it is told to, one choice at a time."""

from __future__ import annotations

from cfkernel.machine.deadlock import has_cycle
from cfkernel.machine.strategies import DELAY
from cfkernel.machine.threads import Thread
from cfkernel.session import Rehearsal


class Drive:
    """A choice is the path of a ready thread, or DELAY to let time pass. `trail` lists those taken so far."""

    def __init__(self, rehearsal: Rehearsal, seed: int, *, traced: bool = False) -> None:
        self.session, self.run = rehearsal.begin_by_hand(seed, traced=traced)
        self.machine = self.run.page.machine
        self.trail: list[str] = []
        # Whether time has had to pass, or the run to end, while threads waited for each other in a cycle.
        self.deadlocked = False

    @property
    def ready(self) -> list[str]:
        return [thread.path for thread in self.machine.ready]

    def thread(self, path: str) -> Thread:
        return next(thread for thread in self.machine.alive if thread.path == path)

    @property
    def can_pass_time(self) -> bool:
        if self.machine.ready:
            return self.machine.can_delay()
        return self.run.page.alive or self.machine.next_wake(None) is not None

    def take(self, choice: str) -> None:
        machine = self.machine
        self.trail.append(choice)
        if choice != DELAY:
            machine.take(self.thread(choice))
        elif machine.ready:
            machine.take(None)
        else:
            machine.pass_time(self.run.page)
        if not machine.ready:
            self.deadlocked = self.deadlocked or has_cycle(machine)
            # This ends a page that can never go on.
            self.session.settle()
            self.deadlocked = self.deadlocked or (self.run.error is not None and self.run.error.type == "deadlock")

    @property
    def over(self) -> bool:
        return not self.machine.ready and not self.can_pass_time

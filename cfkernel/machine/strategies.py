"""Ways to choose who runs next. Choosing is kept apart from running."""

from __future__ import annotations

from random import Random

from cfkernel.machine.schedule import VERSION, Schedule
from cfkernel.machine.threads import Job, Machine, Thread

DELAY = "t"
# Uniform choice makes a race go wrong nearly every time. In life it goes wrong only sometimes.
STAY = 0.8


class Seeded:
    """Random, but tending to stay on one thread. Priority is only a hint to a JVM, and plays no part."""

    delays = False
    version = VERSION

    def __init__(self, seed: int) -> None:
        self._random = Random(seed).random

    def choose(self, machine: Machine) -> Thread:
        last = machine.previous
        if last is not None and last.ready_at >= 0 and self._random() < STAY:
            return last
        return machine.ready[int(self._random() * len(machine.ready))]


def choice_name(choice: Thread | None, job: Job) -> str:
    """A choice as a schedule spells it. A thread of an earlier cell is marked with an `e`."""
    if choice is None:
        return DELAY
    return choice.path if choice.job is job else f"e{choice.path}"


class Replay:
    """Follows recorded choices. Where they run out, or no longer fit, the current thread goes on."""

    def __init__(self, schedule: Schedule, job: Job) -> None:
        self.delays = schedule.delays
        self.version = schedule.version
        self.diverged = False
        self._job = job
        self._choices = iter(schedule.choices)
        self._name, self._left = "", 0

    def choose(self, machine: Machine) -> Thread | None:
        if self._left == 0:
            self._name, self._left = next(self._choices, ("", -1))
        last = machine.previous if machine.previous is not None and machine.previous.ready_at >= 0 else None
        if self._left > 0:
            self._left -= 1
            if self._name == DELAY and machine.can_delay():
                return None
            if last is not None and choice_name(last, self._job) == self._name:
                return last
            for thread in machine.ready:
                if choice_name(thread, self._job) == self._name:
                    return thread
            self.diverged, self._left = True, -1
        return last or machine.ready[0]

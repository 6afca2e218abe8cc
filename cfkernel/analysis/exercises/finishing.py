"""Runs a schedule on from where a search left it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

from cfkernel.analysis.execution import Execution
from cfkernel.machine.strategies import DELAY

# A thread that never waits must not hold up the others, and one that never ends must not hold up the verdict.
TURN = 200
LONGEST = 5_000


def turns(execution: Execution) -> Iterator[str]:
    """Choices that give the threads long turns, and delay none. The caller takes each."""
    last_turn: dict[str, int] = {}
    choice, turn = execution.trail[-1] if execution.trail else DELAY, 0
    for step in count():
        if execution.over:
            return
        ready = sorted(thread.path for thread in execution.machine.ready)
        if choice not in ready or turn >= TURN:
            choice, turn = min(ready, key=lambda path: last_turn.get(path, -1), default=DELAY), 0
        last_turn[choice], turn = step, turn + 1
        yield choice


def finish(execution: Execution) -> None:
    for choice in islice(turns(execution), LONGEST):
        execution.take(choice)

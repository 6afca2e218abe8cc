"""Counts a run's calls of the functions and mocks that an exercise watches.

The counts are state, so a search tells apart schedules that differ only in them. They order no threads, and no code
can read them.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cfkernel.machine.events import T
from cfkernel.machine.resources import GOES_ON, BaseResource, Names, Touch, Words
from cfkernel.machine.steps import Use
from cfkernel.values.fields import APART, DERIVED, GIVEN


class Quota(NamedTuple):
    """How many calls of `names` there may be: in all or, with `at_once`, in progress together."""

    label: str
    names: frozenset[str]
    least: int
    most: int | None
    at_once: bool = False

    @property
    def ceiling(self) -> int:
        """Higher counts are all alike, so that a loop that polls can come back to a state."""
        return self.least if self.most is None else self.most + 1


@dataclass(slots=True, eq=False)
class Count(Use):
    """It changes the counts of these quotas, or reads them all."""

    quotas: tuple[int, ...] | None

    def touches(self) -> Iterable[Touch]:
        return [Touch(None, False)] if self.quotas is None else [Touch(each, True) for each in self.quotas]

    def words(self, thread: Any) -> Words:
        return GOES_ON


class CallLog(BaseResource[T]):
    """`counts` has, for each quota, the calls so far, or the most that were in progress together."""

    __slots__ = {
        **dict.fromkeys(("quotas", "watched"), GIVEN),
        **dict.fromkeys(("counts", "_in_progress"), APART),
        # It follows from where each thread is in its code.
        "inside": DERIVED,
    }

    kind = "calls"

    def __init__(self, quotas: Sequence[Quota], watched: frozenset[str]) -> None:
        self.quotas, self.watched = quotas, watched
        self.counts = [0] * len(quotas)
        self._in_progress = [0] * len(quotas)
        self.inside: dict[T, list[str]] = {}

    def quotas_of(self, name: str, *, only_at_once: bool = False) -> tuple[int, ...]:
        return tuple(
            place for place, each in enumerate(self.quotas) if name in each.names and (each.at_once or not only_at_once)
        )

    def enter(self, thread: T, name: str) -> None:
        self.inside.setdefault(thread, []).append(name)
        for place in self.quotas_of(name):
            quota = self.quotas[place]
            self._in_progress[place] += quota.at_once
            count = self._in_progress[place] if quota.at_once else self.counts[place] + 1
            self.counts[place] = max(self.counts[place], min(count, quota.ceiling))

    def leave(self, thread: T) -> None:
        for place in self.quotas_of(self.inside[thread].pop(), only_at_once=True):
            self._in_progress[place] -= 1

    @property
    def identity(self) -> Hashable:
        return self.kind

    @property
    def label(self) -> str:
        return self.kind

    def state(self) -> object:
        return (*self.counts, *self._in_progress) if any(self.counts) else None

    def waiters(self) -> Collection[T]:
        return ()

    def admits(self, waiter: T) -> bool:
        return False

    def drop(self, threads: Collection[T]) -> None:
        for thread in threads:
            while self.inside.get(thread):
                self.leave(thread)

    def wait_card(self, waiter: T, names: Names[T]) -> None:
        """Nobody waits at it."""

"""The search checks itself: each state that its model arrives at is reached on a real machine too."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import zip_longest
from reprlib import Repr
from typing import TYPE_CHECKING

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search.model import Model
from cfkernel.analysis.search.packing import Trail, transitions_of
from cfkernel.analysis.search.replaying import Replayer
from cfkernel.analysis.search.world import ABSENT, World, shown

if TYPE_CHECKING:
    from cfkernel.analysis.search.inventory import Inventory

_BRIEF = Repr()
_BRIEF.maxlevel, _BRIEF.maxtuple, _BRIEF.maxstring, _BRIEF.maxother = 8, 12, 80, 80


class Mismatch(Exception):  # noqa: N818
    """The search's model is wrong, so it could lose an outcome. `path` leads to the first difference."""

    def __init__(self, what: str, path: str, values: tuple[object, object], schedules: tuple[str, str]) -> None:
        first, second = map(_BRIEF.repr, values)
        # verbatim: it is for a bug report.
        super().__init__(
            f"{what} at {path}: {first} after the schedule {schedules[0]}, and {second} after {schedules[1]}"
        )
        self.path, self.schedules = path, schedules


@dataclass(eq=False)
class StateCheck:
    """Give one to `explore`. It checks the first `most` steps that the walks take, and counts what it has compared.

    `steps`: the state after a step, against the real machine's. `pairs`: two ways to one key, in all that they hold.
    """

    most: float = math.inf
    steps: int = 0
    pairs: int = 0
    unchecked: int = 0
    mismatch: Mismatch | None = None
    _checker: _Checker | None = field(default=None, repr=False)

    def __call__(self, model: Model, state: int, trail: Trail) -> None:
        if self.steps >= self.most:
            self.unchecked += 1
            return
        budget = model.setting.budget
        spent = budget.steps
        try:
            if self._checker is None or self._checker.model is not model:
                self._checker = _Checker(model)
            if not self._checker.is_new(trail):
                return
            if trail is not None:
                self._checker.check_step(state, trail)
                self.steps += 1
            self.pairs += self._checker.check_key(state, trail)
        except Mismatch as mismatch:
            self.mismatch = mismatch
            raise
        finally:
            # A budget in states must cover as much with the check as without.
            budget.steps = spent

    def as_json(self) -> dict[str, object]:
        mismatch = self.mismatch and {"path": self.mismatch.path, "schedules": self.mismatch.schedules}
        return {"steps": self.steps, "pairs": self.pairs, "unchecked": self.unchecked, "mismatch": mismatch}


class _Checker:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._replayer = Replayer(model.new_world)
        # A part of the heap that no step has written is 0 in a state, and stands for this.
        self._unwritten = self._replayer.world.heap()
        # For each key, the first way to it and, once there has been a second, the hash of its inventory.
        self._ways: dict[int, Trail] = {}
        self._hashes: dict[int, int] = {}
        # The first way on which each transition was taken.
        self._origins: dict[Hashable, Trail] = {}
        self._walked: set[int] = set()

    def is_new(self, trail: Trail) -> bool:
        """A walk that starts again goes many of the same ways."""
        count = len(self._walked)
        self._walked.add(hash(tuple(transitions_of(trail))))
        return len(self._walked) > count

    def check_step(self, state: int, trail: Trail) -> None:
        """Takes the trail's last step for real. The whole heap is compared, in case a write went unreported."""
        assert trail is not None
        before, transition = trail
        origin = self._origins.setdefault(transition, trail)
        world = self._replayer.reach(before)

        def expect(path: object, remembered: object, real: object) -> None:
            if remembered != real:
                while isinstance(remembered, tuple) and isinstance(real, tuple) and len(remembered) == len(real):
                    index = next(index for index, each in enumerate(real) if each != remembered[index])
                    path, remembered, real = f"{path}[{index}]", remembered[index], real[index]
                schedules = (_schedule(self._replayed(origin)), _schedule(world))
                raise Mismatch("A remembered step differs from the real one", str(path), (remembered, real), schedules)

        footprint, parts = world.step(transition.choice, alone=transition.footprint.alone)
        self._replayer.moved_to(trail)
        expect("the run's end", transition.final, world.execution.over)
        if transition.page is not None:
            expect("the page's outcome", transition.page, shown(world.execution))
        if transition.final:
            return
        expect("its accesses", transition.footprint.accesses, transition.footprint.accesses | footprint.accesses)
        layout = self.model.layout
        for part, value in parts.items():
            if part[0] not in ("cleared", "keys", "at"):
                expect(part, layout.value(part, state), value)
        for part, value in world.heap().items():
            packed = layout.field(part)
            expect(part, packed.of(state) if state & packed.mask else self._unwritten.get(part, ABSENT), value)

    def check_key(self, state: int, trail: Trail) -> bool:
        """Returns whether another way had led to this key."""
        first = self._ways.setdefault(state, trail)
        if first is trail or (trail is not None and trail[1].final):
            return False
        if state not in self._hashes:
            self._hashes[state] = hash(tuple(_inventory(self._replayed(first)).rows))
        world = self._replayer.reach(trail)
        ours = _inventory(world)
        if hash(tuple(ours.rows)) == self._hashes[state]:
            return True
        other = self._replayed(first)
        theirs = _inventory(other)
        index, rows = next(each for each in enumerate(zip_longest(theirs.rows, ours.rows)) if each[1][0] != each[1][1])
        # Where one holder has more than the other, the rows part at the extra item.
        holder = min(row.parent for row in rows if row)
        label = next(row.label for row in rows if row and row.parent == holder)
        values = [row.value if row and row[:2] == (holder, label) else "nothing" for row in rows]
        path = (ours if values[0] == "nothing" else theirs).path_to(index)
        schedules = (_schedule(other), _schedule(world))
        raise Mismatch("Two states with one key differ", path, (values[0], values[1]), schedules)

    def _replayed(self, trail: Trail) -> World:
        return Replayer(self.model.new_world).reach(trail)


def _schedule(world: World) -> str:
    """A world does not note what it reads from earlier cells, which a schedule holds."""
    execution = Execution(world.setting.scenario, world.setting.seed)
    execution.follow(world.execution.trail)
    return execution.run.schedule


def _inventory(world: World) -> Inventory:
    # It imports every kind of resource, which would slow the kernel's start.
    from cfkernel.analysis.search.inventory import Inventory

    return Inventory(world.execution, world.setting)

"""The program as a graph of packed states, learned from the real machine one unknown step at a time.

A state is one integer with a field for each part. A step depends only on the parts that it read, so its effect is
remembered under those fields and used again in every state that agrees on them. A generator cannot be copied, so an
unknown step costs a replay; there are hundreds of those where there are tens of thousands of states.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TypeAlias

from cfkernel.analysis.search.budget import Spent
from cfkernel.analysis.search.contention import Contention
from cfkernel.analysis.search.footprint import DATA_STEPS, STATUS, Footprint, Part
from cfkernel.analysis.search.world import ABSENT, Setting, Shown, World, shown
from cfkernel.machine.strategies import DELAY

FIELD_BITS = 20
_FLAGS = ("ready", "asleep", "deadlocked")
_NOT_CONTROL = ("own", "keys", "at")
EVERYTHING = -1


@dataclass(slots=True, eq=False)
class Effect:
    """What a choice does: `state & keep | bits`. `page` is what the page showed, if this ended it or the run."""

    choice: str
    keep: int
    bits: int
    footprint: Footprint
    woken: frozenset[str]
    page: Shown | None = None
    final: bool = False
    # Whether the order of this step and others' can matter; and whether a search has relied on it not mattering.
    matters: bool = True
    went_first: bool = False


# The way to a state, as a chain back to the start: the chain so far, the last effect, and the chain's length.
Trail: TypeAlias = "tuple[Trail, Effect, int] | None"


class Reorder(Exception):  # noqa: N818
    """A step that a search let go first has turned out to matter."""


def effects_of(trail: Trail) -> list[Effect]:
    effects = []
    while trail is not None:
        trail, effect, _ = trail
        effects.append(effect)
    return effects[::-1]


@dataclass(slots=True, eq=False)
class Field:
    shift: int
    mask: int
    # A heap part that no step has written is 0, whatever it holds.
    numbers: dict[Hashable, int] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Actor:
    """A thread's remembered steps: for each of its own states, tables of effects by the fields that they read."""

    path: str
    own: int
    tables: dict[int, dict[int, dict[int, Effect]]] = field(default_factory=dict)


class Model:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.delays = False
        self.asleep = self.deadlocked = 0
        self._fields: dict[Part, Field] = {}
        self._keys_of: dict[Hashable, list[Part]] = {}
        self._width = self._control = self._ready = 0
        self._actors: dict[int, Actor] = {}
        self._ready_sets: dict[int, tuple[Actor, ...]] = {}
        self._pauses: dict[int, Effect | None] = {}
        self._effects: list[Effect] = []
        self._contention = Contention()
        self._interrupts = self._delicate = False
        self._world = World(setting)
        self._world_at: tuple[Trail, Effect, int] | None = None
        self.prefix = self._world.prefix
        self.start = sum(self._bits(part, value) for part, value in self._world.root_parts.items())
        self.over_at_start = self._world.drive.over
        self.page_at_start = None if self._world.drive.run.page.alive else shown(self._world.drive)

    def _field(self, part: Part) -> Field:
        found = self._fields.get(part)
        if found is None:
            kind = part[0]
            width = 1 if kind in _FLAGS else FIELD_BITS
            found = self._fields[part] = Field(self._width, ((1 << width) - 1) << self._width)
            self._width += width
            if kind not in _NOT_CONTROL:
                self._control |= found.mask
            if kind == "at":
                self._keys_of.setdefault(part[1], []).append(part)
            elif kind == "ready":
                self._ready |= found.mask
                self._actors[found.mask] = Actor(part[1], self._field(("own", part[1])).mask)
            elif kind == "asleep":
                self.asleep |= found.mask
            elif kind == "deadlocked":
                self.deadlocked = found.mask
        return found

    def _bits(self, part: Part, value: Hashable) -> int:
        found = self._field(part)
        if part[0] in _FLAGS:
            return found.mask if value else 0
        if value is None and part[0] != "at":
            return 0
        number = found.numbers.setdefault(value, len(found.numbers) + 1)
        if number >> FIELD_BITS:
            raise Spent
        return number << found.shift

    def ready(self, state: int) -> tuple[Actor, ...]:
        flags = state & self._ready
        actors = self._ready_sets.get(flags)
        if actors is None:
            actors = self._ready_sets[flags] = tuple(actor for flag, actor in self._actors.items() if flags & flag)
        return actors

    def effect(self, state: int, actor: Actor, trail: Trail) -> Effect:
        tables = actor.tables.get(state & actor.own)
        if tables is not None:
            for mask, table in tables.items():
                effect = table.get(state & mask)
                if effect is not None:
                    return effect
        effect, mask = self._learn(state, actor.path, trail)
        actor.tables.setdefault(state & actor.own, {}).setdefault(mask, {})[state & mask] = effect
        self._weigh(effect)
        return effect

    def pause(self, state: int, trail: Trail) -> Effect | None:
        """The effect of letting time pass, if it can."""
        key = state & self._control
        if key not in self._pauses:
            possible = DELAY in self._reach(trail).drive.choices
            self._pauses[key] = self._learn(state, DELAY, trail)[0] if possible else None
        return self._pauses[key]

    @property
    def has_sleepers(self) -> bool:
        return bool(self.start & self.asleep) or any(effect.bits & self.asleep for effect in self._effects)

    def allow_delays(self) -> None:
        self.delays = True
        self._reconsider()

    def _reach(self, trail: Trail) -> World:
        """Brings the real machine to the end of a trail: onwards if it stands on it, and otherwise from the start."""
        at, effects, link = self._world_at, [], trail
        while link is not None and not (at is not None and link[0] is at[0] and link[1] is at[1]):
            effects.append(link[1])
            link = link[0]
        if link is None and at is not None:
            self._world = World(self.setting)
        self._world_at = trail
        for effect in reversed(effects):
            if effect.footprint.names_objects:
                self._world.step(effect.choice, single=not effect.footprint.everything)
                continue
            for _ in range(max(1, effect.footprint.steps)):
                self.setting.budget.check()
                self._world.drive.take(effect.choice)
        return self._world

    def _learn(self, state: int, choice: str, trail: Trail) -> tuple[Effect, int]:
        world = self._reach(trail)
        page_was_alive = world.drive.run.page.alive
        footprint, parts = world.step(choice)
        for _, name in [part for part in parts if part[0] == "cleared"]:
            del parts["cleared", name]
            for part in self._keys_of.get(name, ()):
                parts.setdefault(part, ABSENT)
            footprint.reads.update(self._keys_of.get(name, ()))
        mask = sum(self._field(part).mask for part in footprint.reads)
        written = bits = 0
        woken = set()
        for part, value in parts.items():
            new, place = self._bits(part, value), self._field(part).mask
            if part in footprint.overwritten or new != state & place:
                written |= place
                bits |= new
                mask |= 0 if part in footprint.overwritten else place
                if part[0] == "ready" and value:
                    woken.add(part[1])
        effect = Effect(choice, ~written, bits, footprint, frozenset(woken), final=world.drive.over)
        if effect.final or (page_was_alive and not world.drive.run.page.alive):
            effect.page = shown(world.drive)
        footprint.reads, footprint.written = set(), {}
        self._world_at = (trail, effect, 0)
        return effect, EVERYTHING if footprint.everything else mask

    def _weigh(self, effect: Effect) -> None:
        self._effects.append(effect)
        footprint = effect.footprint
        grew = self._contention.add(footprint.accesses)
        if grew or (footprint.interrupts and not self._interrupts):
            self._interrupts = self._interrupts or footprint.interrupts
            self._delicate = self._interrupts or any(key == STATUS for _, key in self._contention.places)
            if self._reconsider():
                raise Reorder
        effect.matters = self._matters(footprint)

    def _reconsider(self) -> bool:
        """Returns whether a step that went first now matters."""
        mistaken = False
        for effect in self._effects:
            effect.matters = self._matters(effect.footprint)
            mistaken = mistaken or (effect.matters and effect.went_first)
            effect.went_first = effect.went_first and not effect.matters
        return mistaken

    def _matters(self, footprint: Footprint) -> bool:
        contended = self._contention.places
        if footprint.ties or (self.delays and footprint.timing):
            return True
        if self._interrupts and self._world.job.java == 17:
            return True
        if self._delicate and footprint.kind not in DATA_STEPS and footprint.kind != "start":
            return True
        return any(
            access.place in contended or (self._interrupts and access.place[1] == STATUS)
            for access in footprint.accesses
        )

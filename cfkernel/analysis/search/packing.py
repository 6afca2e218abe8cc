"""A state as one integer, with a field for each part."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from cfkernel.analysis.search.budget import Spent
from cfkernel.analysis.search.footprint import Footprint, Part
from cfkernel.analysis.search.world import Shown

FIELD_BITS = 20
_FLAGS = ("alive", "ready", "asleep", "deadlocked")
_NOT_CONTROL = ("own", "keys", "at")


@dataclass(slots=True, eq=False)
class Transition:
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


# The way to a state, as a chain back to the start: the chain so far, the last transition, and the chain's length.
Trail: TypeAlias = "tuple[Trail, Transition, int] | None"


def transitions_of(trail: Trail) -> list[Transition]:
    transitions = []
    while trail is not None:
        trail, transition, _ = trail
        transitions.append(transition)
    return transitions[::-1]


@dataclass(slots=True, eq=False)
class Field:
    shift: int
    mask: int
    # A heap part that no step has written is 0, whatever it holds.
    numbers: dict[Hashable, int] = field(default_factory=dict)
    values: list[Any] = field(default_factory=lambda: [None])

    def of(self, state: int) -> Any:
        return self.values[(state & self.mask) >> self.shift]

    def holding(self, value: Hashable) -> int:
        number = self.numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            if number >> FIELD_BITS:
                raise Spent
            self.values.append(value)
        return number << self.shift


@dataclass(slots=True, eq=False)
class Actor:
    """Where a thread's parts lie. For each of its own states, it has transitions by the fields that they read."""

    path: str
    own: int
    alive: int
    ready: int
    asleep: int
    control: Field
    timer: Field
    tables: dict[int, dict[int, dict[int, Transition]]] = field(default_factory=dict)


class Layout:
    """It grows as parts are met. Its masks each cover one kind of part, of all threads."""

    def __init__(self) -> None:
        self.own = self.alive = self.ready = self.asleep = self.timers = self.control = 0
        self.actors: dict[str, Actor] = {}
        self.keys_of: dict[Hashable, list[Part]] = {}
        self._fields: dict[Part, Field] = {}
        self._width = 0

    def field(self, part: Part) -> Field:
        found = self._fields.get(part)
        if found is None:
            kind = part[0]
            width = 1 if kind in _FLAGS else FIELD_BITS
            found = self._fields[part] = Field(self._width, ((1 << width) - 1) << self._width)
            self._width += width
            if kind not in _NOT_CONTROL:
                self.control |= found.mask
            if kind == "at":
                self.keys_of.setdefault(part[1], []).append(part)
            elif kind == "alive":
                self._add_actor(part[1])
        return found

    def _add_actor(self, path: str) -> None:
        own, alive, ready, asleep = (self.field((kind, path)).mask for kind in ("own", "alive", "ready", "asleep"))
        timer = self.field(("timer", path))
        self.actors[path] = Actor(path, own, alive, ready, asleep, self.field(("control", path)), timer)
        self.own |= own
        self.alive |= alive
        self.ready |= ready
        self.asleep |= asleep
        self.timers |= timer.mask

    def bits(self, part: Part, value: Hashable) -> int:
        found = self.field(part)
        if part[0] in _FLAGS:
            return found.mask if value else 0
        return 0 if value is None and part[0] != "at" else found.holding(value)

    def value(self, part: Part, state: int) -> Hashable:
        found = self.field(part)
        return bool(state & found.mask) if part[0] in _FLAGS else found.of(state)

    def blockers(self, actor: Actor, state: int) -> list[str] | None:
        """The threads whose steps can end its wait, timeouts and interrupts aside; or None if any thread's can."""
        awaited = actor.control.of(state).waits_for
        if isinstance(awaited, str):
            return [awaited]
        if not awaited:
            return None if awaited is None else []
        wakers = dict(self.field(awaited).of(state).wakers)[actor.path]
        return None if wakers is None else list(wakers)

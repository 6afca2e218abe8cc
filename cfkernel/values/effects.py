"""What a built-in does to a container, as it declares it. Steps and events carry this, so no analysis knows a name."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from functools import cache

from cfkernel.values.containers import Array, Struct
from cfkernel.values.guards import Guard


class Reads(IntEnum):
    """How far it looks into a container. An access that names a key reads only that key, whatever this says."""

    # It only asks for the type, which never changes, or keeps the container or hands it on.
    TYPE = auto()
    # It casts it to a simple value. That fails, unless it is a Java object that makes a text of all that it holds.
    TEXT = auto()
    # The key that the next argument names.
    KEY = auto()
    # Its size, or which of its keys or positions are filled.
    SIZE = auto()
    ITEMS = auto()
    # Its items, each of which it casts as `TEXT` does.
    TEXTS = auto()
    # Its items or, where it is compared with another container, all that it leads to.
    MATCHES = auto()
    # All that it leads to.
    DEEP = auto()


class Changes(IntEnum):
    NOTHING = 0
    KEY = auto()
    APPEND = auto()
    PREPEND = auto()
    INSERT = auto()
    # It removes an item of an array, and those after it move up.
    TAKE = auto()
    # It adds empty places for as long as it finds the array too short.
    GROW = auto()
    ALL = auto()


class Commutes(Enum):
    """Whether two such changes to one object leave it, and their callers, the same in either order."""

    NEVER = auto()
    ALWAYS = auto()
    IF_RESULT_DISCARDED = auto()
    IF_ITEMS_UNREAD = auto()


# verbatim: each value is its name in the docs.
class Atomicity(Enum):
    ATOMIC = "one step"
    MONITOR = "holds the monitor"
    SEVERAL_STEPS = "several steps"
    # These three are walks, which the dispatcher and `runtime.walks` carry out as they are declared.
    ITEM_BY_ITEM = "item by item"
    FAILS_FAST = "item by item, and throws if the size changes"
    LISTS_FIRST = "lists the keys, which throws if the size changes; then item by item"
    UNAUDITED = "not audited"


THROWING_WALKS = (Atomicity.FAILS_FAST, Atomicity.LISTS_FIRST)
WALKS = (Atomicity.ITEM_BY_ITEM, *THROWING_WALKS)


@dataclass(frozen=True, slots=True)
class Audit:
    """What Lucee does on containers with these `guards` or, if it names none, on any other."""

    atomicity: Atomicity
    reason: str
    guards: tuple[Guard, ...] = ()
    # Lucee does not go into the containers inside, so a walk through them cannot fail.
    only_outermost: bool = False
    # What is left out here, for the docs.
    simplified: str = ""


_UNAUDITED = Audit(Atomicity.UNAUDITED, "")


@dataclass(frozen=True, slots=True, eq=False)
class Effect:
    """What one access does to its container. Each is made once, as a constant, and is compared by its identity.

    `name` is only for display. `shows`: it uses every value, so a trace may show them all. `reads_to_change`: its
    reads serve only its own change, which is what findings judge. `lucee`: of these, the first that fits counts.
    `only_appends`: it adds one item at the end, whatever the others are, and gives nothing back.
    `prepares`: it is a first step of a change whose last step findings judge, or a change that is right in any order.
    `continues`: it is a later step of a change that takes several.
    """

    name: str
    reads: Reads
    changes: Changes = Changes.NOTHING
    shows: bool = False
    reads_to_change: bool = False
    lucee: tuple[Audit, ...] = ()
    only_appends: bool = False
    prepares: bool = False
    continues: bool = False
    walks: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "walks", any(each.atomicity in WALKS for each in self.lucee))

    def audit(self, guard: Guard) -> Audit:
        return next((each for each in self.lucee if guard in each.guards or not each.guards), _UNAUDITED)

    @property
    def shallow(self) -> bool:
        """Whether, of the containers inside, Lucee goes only into the arrays that lie directly in the first."""
        return bool(self.lucee) and self.lucee[0].only_outermost

    def atomicity(self, container: Array | Struct) -> Atomicity:
        return self.audit(container.guard).atomicity

    @cache  # noqa: B019 (effects are constants)
    def reading(self, reads: Reads, *, to_change: bool = False) -> Effect:
        """The same built-in's effect in a step that only reads, as of another of its arguments."""
        return replace(self, reads=reads, changes=Changes.NOTHING, reads_to_change=to_change)

    @cache  # noqa: B019
    def walking(self, lucee: tuple[Audit, ...]) -> Effect:
        """The same built-in's effect as it goes through the items of another of its arguments."""
        return replace(self.reading(Reads.ITEMS), lucee=lucee)

    @cache  # noqa: B019
    def appending(self) -> Effect:
        """The same built-in's effect in a step that only appends."""
        return replace(self, only_appends=True)

    @cache  # noqa: B019
    def changing(self, changes: Changes) -> Effect:
        """The same built-in's effect in a step that makes another kind of change."""
        return replace(self, changes=changes)

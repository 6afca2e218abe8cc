"""What a built-in does to a container, as it declares it. Steps and events carry this, so no analysis knows a name."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cache

from cfkernel.values.components import Component, ComponentScope
from cfkernel.values.containers import Arguments, Array, Reference, Scope
from cfkernel.values.opaque import Opaque, Unguarded
from cfkernel.values.queries import Query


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
    ALL = auto()


class Kind(Enum):
    """The kinds of container that Lucee guards in ways of their own. Each value is its name in the docs."""

    ARRAY = "array"
    UNSYNCHRONIZED_ARRAY = "unsynchronized array"
    STRUCT = "struct"
    ORDERED_STRUCT = "ordered struct"
    SCOPE = "shared scope"
    ARGUMENTS = "`arguments`"
    THIS = "component's `this`"
    COMPONENT_VARIABLES = "component's `variables`"
    QUERY = "query"
    JAVA = "Java object"


_KINDS = (
    (Query, Kind.QUERY),
    (Opaque | Unguarded, Kind.JAVA),
    (Component, Kind.THIS),
    (ComponentScope, Kind.COMPONENT_VARIABLES),
    (Arguments, Kind.ARGUMENTS),
    (Scope, Kind.SCOPE),
)


def kind_of(container: Reference) -> Kind:
    if found := next((kind for classes, kind in _KINDS if isinstance(container, classes)), None):
        return found
    if isinstance(container, Array):
        return Kind.ARRAY if container.synchronized else Kind.UNSYNCHRONIZED_ARRAY
    return Kind.ORDERED_STRUCT if getattr(container, "ordered", False) else Kind.STRUCT


class Atomicity(Enum):
    ATOMIC = "one atomic step"
    MONITOR = "holds the container's monitor"
    SEVERAL_STEPS = "several steps"
    UNAUDITED = "not audited"


@dataclass(frozen=True, slots=True)
class Audit:
    """What Lucee does on these `kinds` of container or, if it names none, on any other. The docs give the `reason`."""

    atomicity: Atomicity
    reason: str
    kinds: tuple[Kind, ...] = ()


_UNAUDITED = Audit(Atomicity.UNAUDITED, "")


@dataclass(frozen=True, slots=True, eq=False)
class Effect:
    """What one access does to its container. Each is made once, as a constant, and is compared by its identity.

    `name` is only for display. `shows`: it uses every value, so a trace may show them all. `reads_to_change`: its
    reads serve only its own change, which is what findings judge. `lucee`: of these, the first that fits counts.
    """

    name: str
    reads: Reads
    changes: Changes = Changes.NOTHING
    shows: bool = False
    reads_to_change: bool = False
    lucee: tuple[Audit, ...] = ()

    def audit(self, kind: Kind) -> Audit:
        return next((each for each in self.lucee if kind in each.kinds or not each.kinds), _UNAUDITED)

    def atomicity(self, container: Reference) -> Atomicity:
        return self.audit(kind_of(container)).atomicity

    @cache  # noqa: B019 (effects are constants)
    def reading(self, reads: Reads, *, to_change: bool = False) -> Effect:
        """The same built-in's effect in a step that only reads, as of another of its arguments."""
        return replace(self, reads=reads, changes=Changes.NOTHING, reads_to_change=to_change)

    @cache  # noqa: B019
    def changing(self, changes: Changes) -> Effect:
        """The same built-in's effect in a step that makes another kind of change."""
        return replace(self, changes=changes)

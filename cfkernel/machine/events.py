"""The machine's one event stream. Observers read it, and never steer a run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cfkernel.syntax.source import Position
from cfkernel.values.containers import Value
from cfkernel.values.functions import Frame

if TYPE_CHECKING:
    from cfkernel.machine.threads import Thread

# A struct's key in upper case, an array's position, or None for the whole object.
Key: TypeAlias = str | int | None


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    """A place in the code where a step can happen.

    For `a.b.c`, `owner` is "a.b" and `name` is "c". A bare name has no owner, and an index has no name.
    """

    at: Position
    owner: str = ""
    name: str = ""
    key: str = ""


class Step(NamedTuple):
    """What a thread will do when it next runs. It is announced first, so that the scheduler can switch before it."""

    kind: str
    site: Site | None = None
    target: Any = None
    key: Key = None
    # For a bare name, where the search for it starts.
    frame: Frame | None = None


@dataclass(slots=True, eq=False)
class Event:
    """Something that has just happened. `target` is the object, lock or thread that it happened to.

    The kinds are those of docs/trace-format.md. `tracking-off` and `tracking-on` bracket unreported accesses.
    `bind` is a change that is no step: Lucee's own `cflock`, `cfcatch` or catch variable, in a shared scope.
    `implicit-read` is a read that is no step. `timed-join` follows a join with a timeout, with its threads.
    `shadow` comes before a bare write makes a private local that hides one of `variables`.
    `bare-interval` comes before a task's `spawn`, and has the days of a retry interval that was given as a number.
    """

    number: int
    kind: str
    thread: Thread
    site: Site | None
    target: Any
    key: Key
    value: Value


Observer: TypeAlias = Callable[[Event], None]

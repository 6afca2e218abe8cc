"""An event as a story needs it: what it touched, and what it came to, in terms that two runs can compare."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from cfkernel.machine import steps
from cfkernel.machine.events import Key, Purpose
from cfkernel.machine.keyed import KeyedResource
from cfkernel.machine.resources import BaseResource
from cfkernel.machine.synchronisers import Call
from cfkernel.machine.threads import Event, Thread
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError

# A thread, what it does, where, and how often it has done that before. It is the same in every run that gets there.
Name = tuple[Hashable, ...]
TIMEOUTS = ("join-timeout", "lock-timeout", "sync-timeout", "use-timeout")
_READS = ("read", "inspect", "implicit-read")
_CHANGES = ("write", "mutate", "bind", "flush")
_MOST_COMPARED = 40
# Each run has objects of its own, so any two compare as the same.
OBJECT = object()


class Contact(NamedTuple):
    """A use of one key of an object or a resource, or with None of all of it.

    One that is `incidental` stands for what could cut a wait short: a timeout, or an interrupt.
    """

    target: Hashable
    key: Key
    writes: bool
    incidental: bool = False

    def overlaps(self, other: Contact) -> bool:
        if self.incidental or other.incidental:
            return self[:2] == other[:2] and self.incidental == other.incidental and (self.writes or other.writes)
        return self.target == other.target and (self.key == other.key or self.key is None or other.key is None)


@dataclass(slots=True, eq=False)
class Deed:
    """`number` is the event's, `step` the place of its step in the trail, and `index` its own among the deeds.

    `reads`: its thread learned something by it. `only_updates`: what it learned goes straight back, as in `n++`.
    """

    name: Name
    number: int
    kind: str
    thread: str
    step: int
    index: int
    contacts: list[Contact]
    target: object = None
    value: Value = None
    result: Hashable = None
    reads: bool = False
    only_updates: bool = False
    # Those of a resource's tables that it touched or waits for.
    rows: frozenset[Hashable] = frozenset()

    @property
    def writes(self) -> bool:
        return any(contact.writes and not contact.incidental for contact in self.contacts)

    @property
    def is_on_data(self) -> bool:
        """Otherwise it only takes or waits for its turn, as at a lock."""
        if self.kind in ("use-wait", "use-timeout"):
            return False
        return any(_holds_data(each.target) and not each.incidental for each in self.contacts)

    def is_twin_of(self, other: Deed) -> bool:
        """Whether the same piece of code did both."""
        return self.name[1:-1] == other.name[1:-1]

    def shares_a_place(self, other: Deed) -> bool:
        return any(mine.overlaps(theirs) for mine in self.contacts for theirs in other.contacts)

    def conflicts(self, other: Deed) -> bool:
        return self.thread != other.thread and any(
            (mine.writes or theirs.writes) and mine.overlaps(theirs)
            for mine in self.contacts
            for theirs in other.contacts
        )


def _holds_data(target: object) -> bool:
    return isinstance(target, Struct | Array) or (isinstance(target, BaseResource) and target.holds_data)


def deed_of(event: Event, name: Name, step: int, index: int) -> Deed:
    kind, value = event.kind, event.value
    deed = Deed(name, event.number, kind, event.thread.path, step, index, list(_contacts(event)), event.target, value)
    purpose = event.site and event.site.purpose
    if isinstance(value, Call):
        deed.value, overwrites = value.result, value.operation.overwrites
        # A store counts even where it found that value there already.
        deed.contacts += [Contact(event.target, event.key, True)] * overwrites
        deed.only_updates = purpose is Purpose.DISCARD
        deed.reads = not deed.writes or (value.result is not None and not deed.only_updates)
        parts = event.target.parts() if deed.writes else ()
        deed.result = (_comparable(value.result), *map(_contents, parts))
    elif kind in ("use", "use-wait") and event.target.holds_data and (caption := event.target.caption(event)):
        deed.reads, deed.result, deed.rows = caption.access == "read", repr(caption.phrase), frozenset(caption.rows)
        # A read may change the resource, as by beginning a transaction, and leaves its data as it was.
        deed.contacts = [each._replace(writes=False) for each in deed.contacts] if deed.reads else deed.contacts
    else:
        deed.reads = kind in _READS
        deed.only_updates = purpose in (Purpose.UPDATE, Purpose.COUNT)
        if isinstance(event.target, KeyedResource):
            deed.result = deed.value = event.target.entry(event.thread, event.key)
        else:
            deed.result = _contents(event.target) if kind in ("inspect", "mutate") else _comparable(value)
    return deed


def announced_contacts(step: steps.Step) -> list[Contact]:
    """Those that no event may tell of: a step that fails has none, and a claim on a lock is known beforehand."""
    resource = step.wait.resource if isinstance(step, steps.Resume) else None
    if isinstance(step, steps.Use):
        resource = step.resource
        if claims := [Contact(resource, *touch) for touch in step.touches()]:
            return claims
    if resource is not None:
        # Whether it gets through, or is interrupted there, rests on the state that it finds.
        return [Contact(resource, None, False)] if resource.parts() else []
    if isinstance(step, steps.Read | steps.Write | steps.Inspect | steps.Mutate):
        return [Contact(step.target, step.key, False)]
    return []


def _contacts(event: Event) -> Iterator[Contact]:
    kind, thread, target = event.kind, event.thread, event.target
    if kind in _READS or kind in _CHANGES:
        yield Contact(target, event.key, kind in _CHANGES)
    elif isinstance(target, BaseResource) and kind != "redraw":
        yield from (Contact(target, *touch) for touch in target.touches_of(event))
        # Whatever else happens there could have come just in time, or just too late.
        yield Contact(target, "timeout", kind in TIMEOUTS, incidental=True)
    elif kind in ("end", "fail"):
        yield from (Contact(thread.scope, key, True) for key in ("STATUS", "OUTPUT", "ERROR", "ELAPSEDTIME"))
    elif kind == "spawn":
        yield Contact(thread.children, target.name.upper(), True)
    elif isinstance(target, Thread) and kind != "joined":
        yield Contact(target.scope, "STATUS", False)
        if kind in ("interrupt", "terminate"):
            yield Contact(target.scope, "INTERRUPTED", True)
    if kind in ("sleep", "wake", "interrupted", "lock", "joined", "call", "call-result"):
        yield Contact(thread, "interrupt", False, incidental=True)
    elif kind in ("interrupt", "terminate"):
        yield Contact(target, "interrupt", True, incidental=True)


def _comparable(value: Value) -> Hashable:
    if isinstance(value, CfmlError):
        return value.shown_message
    return value if value is None or isinstance(value, str | float | int | bytes) else OBJECT


def _contents(container: Value) -> Hashable:
    if isinstance(container, Array):
        return len(container.items), *map(_comparable, container.items[-_MOST_COMPARED:])
    if isinstance(container, Struct):
        entries = islice(container.data.items(), _MOST_COMPARED)
        return len(container.data), frozenset((key, _comparable(value)) for key, value in entries)
    return None

"""What one step depended on and touched, worked out from the machine's events."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cfkernel.analysis.search.encoding import Encoder
from cfkernel.machine.events import Event, Key
from cfkernel.machine.locks import Lock
from cfkernel.machine.synchronisers import CALLS, SETTINGS, STATE, Call, Synchroniser
from cfkernel.machine.thread_scope import ThreadScope
from cfkernel.machine.threads import Thread
from cfkernel.runtime.names import search_order
from cfkernel.syntax.source import Position
from cfkernel.values.casts import is_simple
from cfkernel.values.containers import Array, Struct
from cfkernel.values.effects import Reads

# One piece of the state, such as ("at", object, key) or ("lock", name).
Part = tuple[Any, ...]
# Something that two threads could contend for: an object, lock or table, and a key of it or None for all of it.
Place = tuple[Hashable, Key]
ORDER, STATUS, NAMES = "#order", "#status", "#names"
DATA_STEPS = frozenset(("read", "write", "inspect", "mutate"))
# An array's first items are parts of their own, so that a step on one of them does not depend on the others.
SEPARATE_ITEMS = 32
LOCK_STEPS = frozenset(("lock", "unlock"))
_CHANGING_METADATA = frozenset(("STATUS", "OUTPUT", "ERROR", "ELAPSEDTIME", "INTERRUPTED", "STARTTIME"))


class Access(NamedTuple):
    """`spawned` and `joined` say which threads it surely comes before and after. `locks` are those held meanwhile."""

    place: Place
    writes: bool
    thread: str
    spawned: int
    joined: frozenset[str]
    locks: frozenset[tuple[Hashable, bool]]


class Mark(NamedTuple):
    """That a thread made a kind of event at a place in the code. It is the same in every run."""

    thread: str
    kind: str
    at: Position | None


def mark_of(event: Event) -> Mark:
    return Mark(event.thread.path, event.kind, event.site.at if event.site else None)


@dataclass(eq=False)
class Footprint:
    steps: int = 0
    kind: str = ""
    reads: set[Part] = field(default_factory=set)
    # Parts whose new value does not depend on their old one.
    overwritten: set[Part] = field(default_factory=set)
    # The threads in the queue of its lock. A handover ends a wait whatever is left of its timeout.
    queued: set[str] = field(default_factory=set)
    written: dict[tuple[Struct | Array, Key], None] = field(default_factory=dict)
    accesses: set[Access] = field(default_factory=set)
    # Locks and threads that it dealt with, whether or not it contends for them.
    dealt_with: set[Hashable] = field(default_factory=set)
    # Its events, each with the simple value that it wrote, if any.
    marks: dict[Mark, Hashable] = field(default_factory=dict)
    everything: bool = False
    # It stands for all the steps of a thread while no other is alive.
    alone: bool = False
    names_objects: bool = False
    # It races with a timeout that is due; it depends on the clock; it interrupts or terminates a thread.
    ties: bool = False
    timing: bool = False
    interrupts: bool = False


class Watcher:
    """An observer that fills in `footprint`, while there is one."""

    def __init__(self, encoder: Encoder) -> None:
        self.footprint: Footprint | None = None
        self._encoder = encoder
        self._joined: dict[Thread, frozenset[str]] = {}
        self._spawned = 0
        self._key_counts: dict[Struct | Array, int] = {}

    def joined(self, thread: Thread) -> frozenset[str]:
        return self._joined.get(thread, frozenset())

    def __call__(self, event: Event) -> None:
        kind, thread, target = event.kind, event.thread, event.target
        if kind == "spawn":
            self._joined[target] = self.joined(thread)
        elif kind == "joined" and target.job is thread.job:
            self._joined[thread] = self.joined(thread) | self.joined(target) | {target.path}
        footprint = self.footprint
        if footprint is None:
            return
        footprint.marks[mark_of(event)] = (
            self._encoder.value(event.value) if kind == "write" and is_simple(event.value) else None
        )
        if kind in CALLS:
            self._call(footprint, thread, target, event.key, event.value)
        elif kind in ("sync-wait", "item-wait"):
            self._queue_at(footprint, thread, target)
        elif kind == "sync-timeout":
            self._access(footprint, thread, (self._encoder.name(target), STATE), False)
        elif kind == "implicit-read" and event.key == SETTINGS:
            self._depend_on(footprint, target)
        elif kind in ("read", "inspect", "implicit-read"):
            shallow = kind == "read" or (kind == "inspect" and event.value.reads is Reads.SIZE)
            self._read(footprint, thread, target, event.key, deep=not shallow)
        elif kind in ("write", "mutate", "bind"):
            self._write(footprint, thread, target, event.key, blind=kind == "write")
        elif kind == "spawn":
            self._spawn(footprint, thread, target)
        elif kind in ("interrupt", "terminate"):
            footprint.interrupts = footprint.everything = True
        elif kind == "interrupted" and footprint.kind not in ("sleep", "http"):
            # It did not wait, so no event says what it found that it would have waited for.
            footprint.everything = True
        elif isinstance(target, Thread):
            self._deal_with(footprint, target)
            footprint.ties = footprint.ties or kind == "join-timeout"
        elif kind == "lock-timeout":
            footprint.ties = True

    def before_step(self, thread: Thread) -> None:
        footprint, step, wait = self.footprint, thread.pending, thread.wait
        assert footprint is not None
        footprint.steps += 1
        footprint.kind = kind = step.kind if step else wait.kind if wait else ""
        target = step.target if step else wait.on if wait else None
        footprint.reads |= {
            ("own", thread.path),
            ("control", thread.path),
            ("ready", thread.path),
            ("timer", thread.path),
            ("watches",),
            ("time",),
        }
        if thread.role in ("page", "request"):
            footprint.reads.add(("output", thread.path))
        if thread.role == "page" and kind == "end" and any(each.role == "request" for each in thread.job.threads):
            # What the run showed includes the output and errors of its requests.
            footprint.everything = True
        self._key_counts.clear()
        self._spawned = thread.spawned
        if step and kind in DATA_STEPS:
            self._before_data(footprint, thread, step)
        elif isinstance(target, Lock):
            self._before_lock(footprint, thread, target, kind)
        elif kind == "sync":
            self._before_call(footprint, thread, target)
        elif kind == "http":
            footprint.reads.add(("http",))
            self._access(footprint, thread, ("http", None), True)
        elif kind == "work":
            # Whether it is untracked next depends on who else is alive.
            footprint.everything = True
        elif kind in ("join", "spawn", "interrupt", "terminate", "check-interrupt"):
            footprint.reads.add(("names",))
            if isinstance(target, Thread):
                self._deal_with(footprint, target)
            else:
                self._access(footprint, thread, (NAMES, target and target.upper()), False)
        if kind in ("end", "join"):
            self._access(footprint, thread, (self._encoder.name(thread.scope), STATUS), True)
        if kind == "end":
            self._deal_with(footprint, thread)
            for joiner in thread.joiners:
                self._deal_with(footprint, joiner)
                footprint.ties = footprint.ties or joiner.ready_at >= 0

    def after_step(self, thread: Thread, clock_matters: bool) -> None:
        footprint = self.footprint
        assert footprint is not None
        if thread.job.read_time_left or thread.spawned or thread.role == "task":
            # A thread's start, and each new attempt of a task, is stamped with it.
            footprint.reads.add(("elapsed",))
        if thread.error is not None and thread.role in ("page", "request"):
            # The outcome has the error's message, which is not in the thread's own state if the error is shared.
            footprint.everything = True
        timed = thread.wait is not None and thread.wait.until is not None
        stamped = clock_matters and footprint.kind in ("spawn", "end", "retry")
        footprint.timing = footprint.timing or timed or stamped or thread.job.read_clock

    def _before_data(self, footprint: Footprint, thread: Thread, step: Any) -> None:
        """A step that fails emits no event, and a search for a name looks into scopes where it finds nothing."""
        if step.kind in ("write", "mutate"):
            self._key_counts[step.target] = _size(step.target)
        if step.frame is not None:
            scopes = search_order(thread, step.frame)
            for scope in scopes[: scopes.index(step.target) + (step.kind == "read")]:
                self._read(footprint, thread, scope, step.key)
            if step.kind == "read" and step.target.get(step.key) is None:
                for scope in scopes:
                    self._read(footprint, thread, scope, step.key)
        if step.kind != "write":
            self._read(footprint, thread, step.target, step.key)

    def _before_lock(self, footprint: Footprint, thread: Thread, lock: Lock, kind: str) -> None:
        name = ("lock", self._encoder.lock_id(lock))
        footprint.reads.add(name)
        footprint.dealt_with.add(name)
        for waiter in lock.queue:
            footprint.reads |= {("control", waiter.path), ("ready", waiter.path)}
            footprint.queued.add(waiter.path)
            footprint.ties = footprint.ties or waiter.ready_at >= 0
        # A release contends with nobody, and nor does taking up a lock that was handed over.
        if kind != "unlock" and (thread.pending is not None or thread in lock.queue):
            self._access(footprint, thread, (name, None), True)

    def _depend_on(self, footprint: Footprint, target: Struct) -> None:
        for part in target.parts() if isinstance(target, Synchroniser) else (target,):
            name = self._encoder.name(part)
            footprint.reads.add(("keys", name))
            footprint.reads.update(("at", name, key) for key in keys_in(part, None))

    def _before_call(self, footprint: Footprint, thread: Thread, target: Any) -> None:
        self._depend_on(footprint, target)
        footprint.reads.add(("waiters",))
        footprint.dealt_with.add(self._encoder.name(target))
        for waiter in thread.machine.waiters.get(target, ()):
            footprint.reads |= {("control", waiter.path), ("ready", waiter.path)}
        if thread.wait is not None:
            self._queue_at(footprint, thread, target)

    def _queue_at(self, footprint: Footprint, thread: Thread, target: Synchroniser) -> None:
        """It begins or ends a wait. Like a join, one with no timeout at a one-way gate contends with nobody."""
        assert thread.wait is not None
        self._access(footprint, thread, (self._encoder.name(thread.scope), STATUS), True)
        if not target.one_way:
            self._access(footprint, thread, (self._encoder.name(target), None), True)
        elif thread.wait.until is not None:
            self._access(footprint, thread, (self._encoder.name(target), STATE), False)

    def _call(self, footprint: Footprint, thread: Thread, target: Synchroniser, key: Key, call: Call) -> None:
        if call.changed:
            footprint.written.update(dict.fromkeys((part, None) for part in target.parts()))
        if not (target.one_way and call.operation.need and call.operation.timeout is None):
            self._access(footprint, thread, (self._encoder.name(target), key), call.changed)

    def _deal_with(self, footprint: Footprint, other: Thread) -> None:
        id = self._encoder.thread_id(other)
        footprint.reads |= {("control", id), ("ready", id), ("joiners", id)}
        footprint.dealt_with.add(id)

    def _spawn(self, footprint: Footprint, parent: Thread, child: Thread) -> None:
        key = child.name.upper()
        if child.role == "thread":
            self._key_counts[parent.children] = -1
            self._write(footprint, parent, parent.children, key, blind=False)
            self._access(footprint, parent, (NAMES, key), True)
            self._access(footprint, parent, (NAMES, ORDER), True)
        # Until here it was the moment before the spawn, which comes before all that the child does.
        self._spawned = parent.spawned

    def _access(self, footprint: Footprint, thread: Thread, place: Place, writes: bool) -> None:
        lock_id = self._encoder.lock_id
        held = frozenset(
            (lock_id(lock), lock.exclusive) for lock in thread.machine.locks.values() if thread in lock.holds
        )
        footprint.accesses.add(Access(place, writes, thread.path, self._spawned, self.joined(thread), held))

    def _read(self, footprint: Footprint, thread: Thread, target: Any, key: Key, deep: bool = False) -> None:
        found = [target] if target.shared else []
        for shared in found:
            name = self._encoder.name(shared)
            footprint.reads.add(("keys", name))
            footprint.reads.update(("at", name, each) for each in keys_in(shared, key))
            self._access(footprint, thread, (name, key), False)
            inner = list(shared.reachable()) if deep and key is None else []
            if isinstance(shared, ThreadScope) and (key is None or key in _CHANGING_METADATA):
                footprint.reads.add(("control", self._encoder.thread_id(shared.thread)))
                self._access(footprint, thread, (name, STATUS), False)
                inner += [shared.thread.children] if deep and key is None else []
            found += [each for each in inner if isinstance(each, Struct | Array) and each not in found]

    def _write(self, footprint: Footprint, thread: Thread, target: Any, key: Key, blind: bool) -> None:
        name = self._encoder.name(target)
        resized = self._key_counts.get(target) != _size(target)
        footprint.reads.add(("keys", name))
        if isinstance(target, Array):
            key = None if resized else key
            if blind and not thread.machine.watchers and keys_in(target, key) == (key,):
                footprint.overwritten.add(("at", name, key))
            else:
                footprint.reads.update(("at", name, each) for each in keys_in(target, key))
        elif key is not None:
            if blind and not thread.machine.watchers:
                footprint.overwritten.add(("at", name, key))
            else:
                footprint.reads.add(("at", name, key))
            if resized:
                self._access(footprint, thread, (name, ORDER), True)
        footprint.written[target, key] = None
        self._access(footprint, thread, (name, key), True)


def keys_in(shared: Struct | Array, key: Key) -> Iterable[Key]:
    """The keys of the parts that an access covers. An array's further items go with its length."""
    if isinstance(shared, Struct):
        return shared.data if key is None else (key,)
    separate = range(1, min(len(shared.items), SEPARATE_ITEMS) + 1)
    return (key,) if key in separate else separate


def _size(container: Struct | Array) -> int:
    return len(container.items if isinstance(container, Array) else container.data)

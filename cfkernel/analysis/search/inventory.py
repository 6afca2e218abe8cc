"""All that a running machine holds, listed without the help of the state key or of the declared roles.

It follows every slot, dictionary, closure and generator frame, and so sees a field that nobody told it of. What it
leaves out is in the tables below, each entry with its reason.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterable, Iterator
from decimal import Decimal
from enum import Enum
from functools import cache, partial
from random import Random
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any, NamedTuple

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search.liveness import liveness_of
from cfkernel.analysis.search.world import Setting, folded
from cfkernel.library.http.traffic import Traffic
from cfkernel.library.registry import Builtin
from cfkernel.machine.calls import CallLog
from cfkernel.machine.keyed import KeyedResource
from cfkernel.machine.locks import Lock
from cfkernel.machine.outbox import Outbox
from cfkernel.machine.scheduler import Scheduler
from cfkernel.machine.spinning import Lap
from cfkernel.machine.steps import Wait
from cfkernel.machine.synchronisers import Synchroniser
from cfkernel.machine.threads import Job, Request, Thread
from cfkernel.machine.watches import Watch
from cfkernel.server.database.resource import DatabaseServer
from cfkernel.server.files.table import FileTable
from cfkernel.server.tenancies import Tenancy
from cfkernel.syntax.source import Position
from cfkernel.values.components import Definition
from cfkernel.values.effects import Effect
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Code, Function, LightFrame
from cfkernel.values.templates import Template

# Made by the compiler or at import, and the same object in every run.
_CONSTANTS = (type, CodeType, ModuleType, Enum, Position, Builtin, Code, Effect, Definition, Template)
# verbatim: these reasons are for maintainers.
_LEFT_OUT: dict[type, dict[str, str]] = {
    Scheduler: {
        "strategy choices previous observers met_newer_step _context _viewer": "They drive or record the run.",
        "host watched least_fuel countdown": "They serve the host, which measures time and memory.",
        "events effort _timers_set": "They count, for limits and for numbering.",
        "ready _timers _cutoffs readers": "They index what the threads' own fields say.",
        "clock stalled": "Absolute times. See `_times`.",
    },
    Job: {
        "usage": "It counts, for limits.",
        "logs notices components_used components staged": "Only people read them, or they are the notebook's files.",
        "outbox": "No code can read it.",
        "read_date read_clock read_stamps read_time_left read_identity used_random": "They tell what to watch.",
        "titles": "It only names objects for the search.",
        "least_limit was_served": "They tell when to watch the time, and what a schedule must say.",
        "clock_site": "Only advice reads it.",
    },
    Thread: {
        "usage written": "They count, for limits.",
        "noticed spinning": "They decide only what the trace and findings say.",
        "started ended stalled_before": "Absolute times. See `_times`.",
    },
    Request: {"zone": "Only the next cell reads it."},
    Tenancy: {"visited": "Only later runs read it."},
    Lock: {"released_by name": "Only the trace and findings read them."},
    CallLog: {"quotas watched inside": "The rules are fixed, and the rest follows from the threads' code."},
    Outbox: {"posted _copies": "Only people read them."},
    Synchroniser: {"_crowd": "It indexes `needs`, and only under a seed.", "nickname": "Only people read it."},
    FileTable: {"by_folder used touched job": "An index, a count for limits, and what the panel shows."},
    Traffic: {"_web _recording _requests _awaited secrets waited_for_network": "Real replies are held fixed."},
    DatabaseServer: {"in_view": "Only the trace reads it."},
    Watch: {"number readers sleeps": "An order among watches, an index, and a count that each `Lap` is compared with."},
    CfmlError: {"hint shown_message thread": "Only people read them."},
    LightFrame: {"function own passed": "Its scopes are made from these when they are first asked for, as here."},
}
# Nothing reads these once their thread has ended.
_WHILE_ALIVE = frozenset(
    (
        *("frame", "context", "depth", "fuel", "retracked", "site"),
        *("visits", "open_tags", "output_only", "timed", "generator", "cached_results", "included"),
        *("thread_locals", "lent", "timed_out"),
    )
)


class Unordered(tuple[Any, ...]):
    """Things whose order means nothing."""

    __slots__ = ()


class Row(NamedTuple):
    """`parent` is the index of the row that holds it."""

    parent: int
    label: Hashable
    value: Hashable


Fields = Iterable[tuple[Hashable, Any]]


@cache
def _slots_of(kind: type) -> tuple[tuple[str, ...], frozenset[str]]:
    """Those that count, and all the names that are left out."""
    names = " ".join(names for base in kind.__mro__ for names in _LEFT_OUT.get(base, ()))
    slots = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
    left_out = frozenset((*names.split(), "__weakref__", "__dict__"))
    return tuple(name for name in slots if name not in left_out), left_out


def _attributes(subject: object) -> dict[Hashable, Any]:
    kind: Any = type(subject)
    slots, left_out = _slots_of(kind)
    found: dict[Hashable, Any] = {name: getattr(subject, name, None) for name in slots}
    return found | {
        name: each for name, each in sorted(getattr(subject, "__dict__", {}).items()) if name not in left_out
    }


def _frame(generator: Any) -> Fields:
    """Its live locals, and its operand stack, which only the garbage collector can see."""
    frame = generator.gi_frame
    if frame is None:
        return ()
    code, variables = frame.f_code, frame.f_locals
    held = gc.get_referents(generator)
    plain = [each for name, each in variables.items() if name not in (*code.co_cellvars, *code.co_freevars)]
    for known in (generator.__name__, generator.__qualname__, *plain):
        held.pop(next(index for index, each in enumerate(held) if each is known))
    stack = [
        each
        for each in held
        if not (each is None or each is frame or each is variables or isinstance(each, CellType | CodeType))
        and getattr(each, "__code__", None) is not code
    ]
    live = ((name, variables.get(name)) for name in liveness_of(code).at(frame.f_lasti))
    return (("code", code), ("offset", frame.f_lasti), *live, *((f"stack {n}", each) for n, each in enumerate(stack)))


class Inventory:
    """Objects are numbered as they are met, so two runs' rows are equal if the runs are, up to a renaming."""

    def __init__(self, execution: Execution, setting: Setting) -> None:
        self._machine = execution.machine
        self._setting = setting
        self._numbers: dict[int, int] = {}
        # All that has a number is held, so that its id is not used again.
        self._held: list[Any] = []
        roots = (("page", execution.run.page), ("machine", execution.machine), ("deadlocked", execution.deadlocked))
        self.rows = self._list(roots)

    def path_to(self, index: int) -> str:
        labels = []
        while index >= 0:
            index, label, _ = self.rows[index]
            labels.append(f".{label}" if isinstance(label, str) and label.isidentifier() else f"[{label!r}]")
        return "".join(reversed(labels)).lstrip(".")

    def _list(self, roots: Fields) -> list[Row]:
        """The nearest first. What is unordered comes last, when what it holds has mostly been given a number."""
        rows: list[Row] = []
        numbers = self._numbers
        pending: list[tuple[int, Fields]] = [(-1, roots)]
        unordered: list[tuple[int, Unordered]] = []
        while pending:
            for parent, fields in pending:
                for label, value in fields:
                    kind: Any = type(value)
                    atom, inside = _way_into(kind)
                    if inside is None:
                        rows.append(Row(parent, label, atom(value)))
                    elif id(value) in numbers:
                        rows.append(Row(parent, label, f"object {numbers[id(value)]}"))
                    else:
                        if not isinstance(value, tuple | frozenset | float | str | MethodType):
                            numbers[id(value)] = len(numbers)
                            self._held.append(value)
                        if isinstance(value, Unordered | set | frozenset):
                            unordered.append((len(rows), Unordered(value)))
                        else:
                            pending.append((len(rows), inside(self, value)))
                        rows.append(Row(parent, label, atom(value)))
            pending = [(parent, enumerate(self._sorted(items))) for parent, items in unordered]
            unordered = []
        return rows

    def _sorted(self, items: Unordered) -> list[Any]:
        def rank(item: Any) -> str:
            numbers, self._numbers = self._numbers, dict(self._numbers)
            rows = self._list([("", item)])
            self._numbers = numbers
            return repr(rows)

        return sorted(items, key=rank) if len(items) > 1 else list(items)

    def _times(self, thread: Thread) -> dict[Hashable, Any]:
        """Unless the code asks for the time, only how long a wait has left can matter."""
        times: dict[Hashable, Any] = {"alive": thread.alive}
        if self._setting.reads_clock:
            times["clock"] = self._machine.clock
        if self._setting.reads_stamps:
            times |= {"started": thread.started, "ended": thread.ended}
        if self._setting.reads_time_left and thread.alive:
            machine = self._machine
            times["used"] = machine.clock - machine.stalled - (thread.started - thread.stalled_before)
        return times

    def _thread(self, thread: Thread) -> Fields:
        fields = _attributes(thread) | self._times(thread)
        # The order of the queue and of joiners is the scheduler's to choose, and output is read only as a whole.
        fields |= {"ready_at": thread.ready_at >= 0, "joiners": Unordered(thread.joiners)}
        fields |= {"output": "".join(thread.output), "plain_output": "".join(thread.plain_output)}
        if thread.role in ("page", "request"):
            fields |= {name: folded(fields[name]) for name in ("output", "plain_output", "flushed")}
        if not self._setting.keeps_loops:
            # loops.py makes sure that these decide nothing.
            fields |= {"fuel": None, "watch": thread.watch is None}
        fields["captures"] = tuple(map("".join, thread.captures))
        return [(name, each) for name, each in fields.items() if thread.alive or name not in _WHILE_ALIVE]

    def _wait(self, wait: Wait) -> Fields:
        """A thread that has been woken looks at its deadline again only if it joins, or may go back to waiting."""
        waiter = next((each for each in self._machine.alive if each.wait is wait), None)
        counts = waiter is not None and (waiter.ready_at < 0 or wait.kind == "join" or wait.may_recur)
        left = None if wait.until is None else max(0, wait.until - self._machine.clock) if counts else 0
        return (_attributes(wait) | {"until": left}).items()

    def _scheduler(self, machine: Scheduler[Thread]) -> Fields:
        """A lock that nobody holds or wants is as good as a new one, and a synchroniser is met where it is held."""
        in_use = (each for each in machine.resources.values() if isinstance(each, Lock) and (each.holds or each.queue))
        sets = {"alive": machine.alive, "watchers": machine.watchers, "resources": in_use}
        return (_attributes(machine) | {name: Unordered(each) for name, each in sets.items()}).items()

    def _job(self, job: Job) -> Fields:
        """Threads that were started independently may have come in either order."""
        return (_attributes(job) | {"threads": {each.path: each for each in sorted(job.threads, key=_path)}}).items()

    def _lock(self, lock: Lock) -> Fields:
        """Only readers hold it together, and none of them comes before another."""
        return (_attributes(lock) | {"holds": Unordered(lock.holds.items())}).items()

    def _synchroniser(self, subject: Synchroniser) -> Fields:
        """Unless it is fair, any waiter may be the first to pass. A map lists its keys sorted."""
        fields = _attributes(subject) | ({} if subject.fair else {"needs": Unordered(subject.needs.items())})
        fields |= {name: Unordered(getattr(subject, name).items()) for name in subject.unordered}
        return (fields | ({"data": dict(sorted(subject.data.items()))} if subject.by_key else {})).items()

    def _keyed(self, subject: KeyedResource[Thread]) -> Fields:
        stamps = sorted(subject.stamps.items()) if self._setting.reads_stamps else None
        return (_attributes(subject) | {"data": dict(sorted(subject.data.items())), "stamps": stamps}).items()

    def _traffic(self, traffic: Traffic) -> Fields:
        """A mock counts its requests only until it stops failing."""
        fields = _attributes(traffic)
        counts = ((id(mock), min(count, mock.fail_first)) for mock, count in fields["_mocked"].items())
        return (fields | {"_mocked": Unordered(each for each in counts if each[1])}).items()

    def _database(self, server: DatabaseServer) -> Fields:
        """Its value holds counters, which its own key leaves out."""
        waiters = {name: Unordered(getattr(server, name).items()) for name in ("waiting", "woken")}
        return (_attributes(server) | waiters | {"database": server.database.key()}).items()

    def _lap(self, lap: Lap) -> Fields:
        """It is compared only while its watch lasts, and then only for whether the thread has slept since."""
        if lap.watch.thread.watch is not lap.watch:
            return ()
        return (_attributes(lap) | {"sleeps": lap.sleeps < lap.watch.sleeps, "watch": None}).items()

    def _function(self, function: Function) -> Fields:
        """A declared function is one object for all runs, whichever of them marked it as shared."""
        return (_attributes(function) | ({} if function.made_in else {"shared": None})).items()


def _path(thread: Thread) -> str:
    return thread.path


def _entries(table: dict[Any, Any]) -> Iterator[tuple[Hashable, Any]]:
    for index, (key, value) in enumerate(table.items()):
        if type(key) is str:
            yield key, value
        else:
            yield from ((f"key {index}", key), (index, value))


def _closure(function: FunctionType) -> Fields:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    held = ((name, gc.get_referents(cell)) for name, cell in cells)
    return (("code", function.__code__), ("defaults", function.__defaults__), *held)


Inside = Callable[[Inventory, Any], Fields]
_INSIDE: tuple[tuple[Any, Inside], ...] = (
    (Thread, Inventory._thread),
    (Wait, Inventory._wait),
    (Scheduler, Inventory._scheduler),
    (Job, Inventory._job),
    (Lock, Inventory._lock),
    (Synchroniser, Inventory._synchroniser),
    (KeyedResource, Inventory._keyed),
    (Traffic, Inventory._traffic),
    (DatabaseServer, Inventory._database),
    (Lap, Inventory._lap),
    (Function, Inventory._function),
    (GeneratorType, lambda _, each: _frame(each)),
    (FunctionType, lambda _, each: _closure(each)),
    (MethodType, lambda _, each: (("function", each.__func__), ("self", each.__self__))),
    (BuiltinFunctionType, lambda _, each: (("name", each.__name__), ("self", each.__self__))),
    (partial, lambda _, each: (("function", each.func), ("args", each.args), ("keywords", each.keywords))),
    (Random, lambda _, each: (("state", hash(each.getstate())),)),
    (dict, lambda _, each: _entries(each)),
    (list | tuple | set | frozenset, lambda _, each: enumerate(each)),
    (float, lambda _, each: (("number", float(each)), *_attributes(each).items())),
    (str, lambda _, each: (("text", "".join(each)), *_attributes(each).items())),
)


@cache
def _way_into(kind: type) -> tuple[Callable[[Any], Hashable], Inside | None]:
    """How to show a value of this type in one row, and how to list what it holds, if anything."""
    if kind in (str, float, int, bool, bytes, type(None), Decimal):
        return repr, None
    if issubclass(kind, _CONSTANTS):
        return lambda each: (getattr(each, "co_name", kind.__name__), id(each)), None
    inside = next((inside for bases, inside in _INSIDE if issubclass(kind, bases)), None)
    if inside is None and (kind.__module__.startswith("cfkernel.") or kind.__dictoffset__):
        return lambda _: kind.__name__, lambda _, each: _attributes(each).items()
    if inside is None and hasattr(kind, "__next__"):
        return lambda _: kind.__name__, lambda _, each: enumerate(each.__reduce__()[1:])
    return (repr, None) if inside is None else (lambda _: kind.__name__, inside)

"""The machine's data as plain hashable values that are equal exactly when the data would behave alike."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from types import CodeType, FunctionType, GeneratorType, MethodType
from typing import Any

from cfkernel.analysis.search.liveness import Liveness, liveness_of
from cfkernel.library.http.network import Call
from cfkernel.library.http.traffic import Exchange, Traffic
from cfkernel.library.registry import Builtin
from cfkernel.machine.events import Site
from cfkernel.machine.lifecycle import POSITIONS
from cfkernel.machine.locks import Lock
from cfkernel.machine.scheduler import Scheduler
from cfkernel.machine.spinning import Lap
from cfkernel.machine.steps import Wait
from cfkernel.machine.threads import Job, Request, Resource, Thread, ThreadScope
from cfkernel.values.components import Component, Definition
from cfkernel.values.containers import Array, Struct
from cfkernel.values.dates import TimeSpan
from cfkernel.values.effects import Effect
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Code, Frame, Function

# A shared struct or array is named by the thread that shared it, and by how many that thread had shared before.
Name = tuple[str, int]
ROOT = ""
# Python takes True for 1, and NaN for different from itself.
_TRUE, _FALSE, _NAN = ("true",), ("false",), ("nan",)
# Generated code's aliases of what its frame already holds.
_ALIASES = frozenset("TMVLAF")
LONGEST_KEPT = 200


def text_key(text: str | bytes) -> Hashable:
    """Long text counts by its hash, or a search would keep every version of a string that grows."""
    return text if len(text) <= LONGEST_KEPT else ("text", len(text), hash(text))


class Encoder:
    """A shared object becomes its name. All else is private to one thread, and is spelled out."""

    def __init__(self, job: Job, places: dict[tuple[int, int], tuple[CodeType, Liveness]]) -> None:
        self.names: dict[Struct | Array, Name] = {}
        self.counts: dict[str, int] = {}
        # Objects that have been named, and whose contents nobody has encoded yet.
        self.fresh: list[Struct | Array] = []
        self.namer = ROOT
        self._job = job
        self._places = places
        self._seen: dict[int, int] = {}
        self._owner: Thread | None = None

    def thread_id(self, thread: Thread) -> str:
        return thread.path if thread.job is self._job else f"earlier {thread.name.upper()}"

    def name(self, shared: Struct | Array) -> Name:
        name = self.names.get(shared)
        if name is None:
            count = self.counts.get(self.namer, 0)
            name = self.names[shared] = (self.namer, count)
            self.counts[self.namer] = count + 1
            self.fresh.append(shared)
            if isinstance(shared, Struct) and shared.partner is not None:
                self.name(shared.partner)
            if isinstance(shared, ThreadScope):
                self.name(shared.thread.children)
                if shared.thread.error is not None and not shared.thread.alive:
                    self.name(shared.thread.error.as_struct())
        return name

    def resource_id(self, resource: Resource) -> tuple[str, Hashable]:
        return ("resource", self.value(resource.identity))

    def private(self, thread: Thread) -> Hashable:
        """All that only this thread can see or change."""
        self._seen, self._owner = {}, thread
        stream = thread.generator
        return (
            self.value(thread.stack),
            self.value(thread.open_tags),
            self.value(thread.visits),
            text_key("".join(thread.output)),
            tuple(text_key("".join(capture)) for capture in thread.captures),
            (thread.fuel, thread.retracked, thread.output_only, thread.timeout, thread.spawned, thread.attempt),
            thread.zone,
            None if stream is None else hash(stream.getstate()),
        )

    def value(self, value: Any) -> Hashable:
        kind = type(value)
        if kind is str:
            return text_key(value)
        if kind is float or kind is int or value is None:
            plain: Hashable = value
            return plain if value == value else _NAN
        if kind is bool:
            return _TRUE if value else _FALSE
        return _RULES.get(kind, Encoder._other)(self, value)

    def _again(self, value: object) -> Hashable:
        """A private object that has been met before, as its number; or else None."""
        count = len(self._seen)
        number = self._seen.setdefault(id(value), count)
        return None if number == count else ("again", number)

    def _sequence(self, items: Any) -> Hashable:
        return ("list", *map(self.value, items))

    def _container(self, value: Struct | Array) -> Hashable:
        if value.shared:
            return self.name(value)
        if again := self._again(value):
            return again
        if isinstance(value, Array):
            return ("array", value.variety, *map(self.value, value.items))
        return (type(value).__name__, self.keys(value), *map(self.value, value.reachable()))

    @staticmethod
    def keys(struct: Struct) -> Hashable:
        kind = (struct.lineage, struct.table) if isinstance(struct, Component) else struct.variety
        return (kind, *struct.data, *struct.spellings.values())

    def _generator(self, generator: Any) -> Hashable:
        if again := self._again(generator):
            return again
        frame = generator.gi_frame
        if frame is None:
            return "finished"
        place = (id(frame.f_code), frame.f_lasti)
        if place not in self._places:
            # Holding the code keeps its id from being used again.
            self._places[place] = frame.f_code, liveness_of(frame.f_code)
        live, variables = self._places[place][1].at(frame.f_lasti), frame.f_locals
        if POSITIONS in frame.f_globals:
            values = [variables["F"], *(variables.get(name) for name in live if name not in _ALIASES)]
        else:
            values = [variables.get(name) for name in live]
        return (place, *map(self.value, values), self.value(generator.gi_yieldfrom))

    def _frame(self, frame: Frame) -> Hashable:
        return ("frame", frame.keeps_writes, *map(self.value, frame.reachable()))

    def _lap(self, lap: Lap) -> Hashable:
        if self._owner is None or lap.watch is not self._owner.watch:
            return None
        return ("lap", lap.sleeps < lap.watch.sleeps, self._sequence(lap.locals))

    def _python_function(self, function: FunctionType) -> Hashable:
        return (id(function.__code__), *(self.value(cell.cell_contents) for cell in function.__closure__ or ()))

    def _error(self, error: CfmlError) -> Hashable:
        return self._again(error) or (error.catchable, error.position, self.value(error.as_struct()))

    def _other(self, value: Any) -> Hashable:
        if isinstance(value, Struct | Array):
            return self._container(value)
        if isinstance(value, str):
            return (type(value), text_key(value))
        if isinstance(value, CfmlError):
            return self._error(value)
        if isinstance(value, list | tuple):
            return self._sequence(value)
        if isinstance(value, dict):
            return self._sequence(value.items())
        kind = type(value)
        if kind.__module__.startswith("cfkernel."):
            fields = getattr(value, "__dict__", None) or {name: getattr(value, name) for name in _slots(kind)}
            return self._again(value) or (kind, *map(self.value, fields.values()))
        if isinstance(value, set):
            return frozenset(map(self.value, value))
        if hasattr(value, "__next__") or not isinstance(value, Hashable):
            raise TypeError(f"a search cannot see inside a {kind.__name__} that lives across a yield")
        return (kind.__name__, value)


def _slots(kind: type) -> list[str]:
    return [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]


def _constant(_: Encoder, value: Any) -> Hashable:
    return ("constant", id(value))


def _elsewhere(_: Encoder, value: Any) -> Hashable:
    """Its state is a part of its own, or makes no difference to an outcome."""
    return (type(value).__name__,)


_RULES: dict[type, Callable[[Encoder, Any], Hashable]] = {
    Struct: Encoder._container,
    Array: Encoder._container,
    list: Encoder._sequence,
    tuple: Encoder._sequence,
    GeneratorType: Encoder._generator,
    FunctionType: Encoder._python_function,
    MethodType: lambda encoder, value: (id(value.__func__), encoder.value(value.__self__)),
    Frame: Encoder._frame,
    Lap: Encoder._lap,
    Function: lambda encoder, value: (value.code, encoder.value(value.made_in)),
    Thread: lambda encoder, value: ("thread", encoder.thread_id(value)),
    Lock: lambda encoder, value: encoder.resource_id(value),
    Site: lambda _, value: (id(value.at), value.name),
    bytes: lambda _, value: (bytes, text_key(value)),
    TimeSpan: lambda _, value: (TimeSpan, value),
    Code: lambda _, value: value,
    Builtin: _constant,
    Effect: _constant,
    Definition: _constant,
    Call: _constant,
    **dict.fromkeys((Scheduler, Job, Request, Wait, Traffic, Exchange), _elsewhere),
}

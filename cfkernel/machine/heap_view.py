"""What a trace has shown of the heap so far, and the changes that bring it up to date."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from operator import is_
from typing import Any

from cfkernel.machine.events import Key
from cfkernel.values.casts import number_text
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Scope, Struct, Value
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque

MOST_ENTRIES = 100
MOST_CHARACTERS = 500
# How many objects one value may bring into view, and how many private ones are searched for changes after a step.
MOST_AT_ONCE = 300
MOST_OBJECTS = 100_000
# What Lucee itself keeps among the locals.
_IMPLICIT = ("ATTRIBUTES", "CFLOCK", "CFCATCH")

Change = list[Any]
Container = Struct | Array


@dataclass(slots=True, eq=False)
class Shadow:
    """An object as the trace has shown it. `label` is the path by which it was first seen."""

    id: int
    label: str
    private: bool
    hidden: tuple[str, ...] = ()
    entries: dict[Key, Value] = field(default_factory=dict)
    names: dict[Key, str | int] = field(default_factory=dict)
    size: int | None = None


def cut(text: str, most: int = MOST_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _description(container: Container) -> list[str]:
    """Its type and, for what is a struct only on the inside, what the learner knows it as."""
    if isinstance(container, Component):
        return ["struct", cut(f"component {container.name}")]
    if isinstance(container, Opaque):
        return ["struct", container.title]
    return ["array" if isinstance(container, Array) else "struct"]


class HeapView:
    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.shadows: dict[Container, Shadow] = {}
        self._spellings = spellings
        self._changes: list[Change] = []
        self._unfilled: deque[Container] = deque()
        self._room = MOST_AT_ONCE

    def add(self, change: Change) -> None:
        self._changes.append(change)

    def take(self) -> list[Change]:
        while self._unfilled:
            self.refresh(self._unfilled.popleft())
        changes, self._changes, self._room = self._changes, [], MOST_AT_ONCE
        return changes

    def shadow(self, container: Container, label: str, *, locals_scope: bool = False) -> Shadow:
        shadow = self.shadows.get(container)
        if shadow is None:
            label = container.name if isinstance(container, Scope) else label
            hidden = _IMPLICIT if locals_scope else ()
            shadow = self.shadows[container] = Shadow(len(self.shadows) + 1, label, not container.shared, hidden)
            self.add(["object", shadow.id, *_description(container)])
            self._unfilled.append(container)
        return shadow

    def encode(self, value: Value, label: str) -> Any:
        if isinstance(value, str):
            return cut(value)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, float | int):
            if abs(value) < 1e15 and value == int(value):
                return int(value)
            text = number_text(value)
            return value if text == repr(float(value)) else {"type": "number", "text": text}
        if isinstance(value, Struct | Array):
            if value not in self.shadows:
                self._room -= 1
                if self._room < 0 or len(self.shadows) > MOST_OBJECTS:
                    return {"type": "omitted", "text": "[…]" if isinstance(value, Array) else "{…}"}
            shadow = self.shadow(value, label)
            if shadow.private and value.shared:
                self._unfilled.append(value)
            return {"ref": shadow.id}
        if isinstance(value, Function):
            parameters = ", ".join(parameter.name for parameter in value.code.parameters)
            return {"type": "function", "text": f"{value.code.name}({parameters})"}
        return {"type": "date", "text": str(value)}

    def spell(self, container: Container, key: Key) -> str | int:
        if isinstance(key, int):
            return key
        assert isinstance(container, Struct) and key is not None
        return cut(container.spellings.get(key) or self._spellings.get(key, "variables" if key == "VARIABLES" else key))

    def put(self, container: Container, key: Key, value: Value) -> None:
        """Shows one entry. A shared scope shows only the entries that come through here."""
        shadow = self.shadows[container]
        if key not in shadow.entries:
            if len(shadow.entries) >= MOST_ENTRIES and not isinstance(container, Scope):
                self._resize(shadow, container)
                return
            shadow.names[key] = self.spell(container, key)
        elif shadow.entries[key] is value:
            return
        before = shadow.entries.get(key, shadow)
        shadow.entries[key] = value
        if type(before) is not type(value) or before != value:
            name = shadow.names[key]
            label = f"{shadow.label}[{name}]" if isinstance(name, int) else f"{shadow.label}.{name}"
            self.add(["set", shadow.id, name, self.encode(value, cut(label, 80))])

    def _resize(self, shadow: Shadow, container: Container) -> None:
        size = len(container.items) if isinstance(container, Array) else len(container.on_show())
        if size != shadow.size and (size > MOST_ENTRIES or shadow.size is not None):
            shadow.size = size
            self.add(["size", shadow.id, size])

    def refresh(self, container: Container) -> None:
        shadow = self.shadows[container]
        shadow.private = not container.shared
        now: dict[Key, Value]
        if isinstance(container, Array):
            now = dict(enumerate(container.items[:MOST_ENTRIES], 1))
        elif isinstance(container, Scope):
            now = {key: container.data[key] for key in shadow.entries if key in container.data}
        else:
            now = dict(islice(container.on_show().items(), MOST_ENTRIES))
            for key in shadow.hidden:
                now.pop(key, None)
        shown = shadow.entries
        if now.keys() != shown.keys() or not all(map(is_, now.values(), shown.values())):
            for gone in [key for key in reversed(shown) if key not in now]:
                del shown[gone]
                self.add(["delete", shadow.id, shadow.names.pop(gone)])
            for kept, value in now.items():
                self.put(container, kept, value)
        if not isinstance(container, Scope):
            self._resize(shadow, container)

    def refresh_private(self, roots: list[Container]) -> None:
        """Finds a thread's changes to its own data, which are no steps and so no events."""
        found = [root for root in roots if root in self.shadows]
        for container in islice(found, MOST_AT_ONCE):
            self.refresh(container)
            for value in self.shadows[container].entries.values():
                shadow = self.shadows.get(value) if isinstance(value, Struct | Array) else None
                if shadow is not None and shadow.private and value not in found:
                    found.append(value)

    def refresh_all(self) -> None:
        for container in list(self.shadows):
            self.refresh(container)

"""The structs and arrays that a run did not fill itself. Its trace is saved, so it shows only what the run touched."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import Any

from cfkernel.machine.synchronisers import STATE, Synchroniser
from cfkernel.machine.threads import Event
from cfkernel.values.containers import Array, Scope, Struct, Value, reached_from
from cfkernel.values.effects import Changes, Effect
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

MOST_ENTRIES = 100
# It keeps the place of an array's item.
UNTOUCHED = object()
_NEW_ITEM_AT = {Changes.APPEND: -1, Changes.PREPEND: 0}
# What describes an object, and is none of its contents.
_OUTLINE = ("class", "size", "capacity", "instance")


class Withheld(dict[Struct | Array, dict[Any, Value]]):
    """For each, the keys that were touched. An array's items can move, so for it they are the items, by their ids.

    A shared scope is never here: it shows only touched keys whoever filled it. Nor is a query: its columns are.
    """

    def add(self, roots: Iterable[Value], known: Container[Value] = ()) -> None:
        """Withholds all that the roots lead to, short of what is `known`."""
        for container in reachable_from(roots, known):
            self.seal(container, {})

    def seal(self, container: Struct | Array, shown: dict[Any, Value]) -> None:
        """From now on it shows no more than `shown`, and what is touched later."""
        if container not in self and not isinstance(container, Scope | Query):
            is_array = isinstance(container, Array)
            self[container] = {id(item): item for item in shown.values()} if is_array else dict.fromkeys(shown)

    def add_copy(self, copy: Struct, original: Struct) -> None:
        """What is withheld stays so in the copy of `request` that a task gets."""
        for key, value in copy.data.items():
            if any(source in self for source in reachable_from([original.data.get(key)])):
                self.add([value])

    def touch(self, event: Event) -> None:
        """Takes the run's own accesses and calls."""
        target, key = event.target, event.key
        touched = self[target]
        of_all = event.value if key is None and isinstance(event.value, Effect) else None
        if isinstance(target, Opaque):
            if "size" not in target.on_show():
                del self[target]
            elif key not in (None, STATE) and len(touched) < MOST_ENTRIES:
                touched[key] = None
        elif of_all and of_all.shows:
            del self[target]
        elif isinstance(target, Array):
            new_at = _NEW_ITEM_AT.get(of_all.changes) if of_all else None
            index = key - 1 if isinstance(key, int) and key > 0 else new_at
            if index is not None:
                self._touch_item(target, index)
        elif key is not None and len(touched) < MOST_ENTRIES:
            touched[key] = None

    def _touch_item(self, array: Array, index: int) -> None:
        touched = self[array]
        for item in array.items[index : index + 1 or None]:
            touched[id(item)] = item
        if len(touched) > 10 * MOST_ENTRIES:
            self[array] = {id(item): item for item in array.items[:MOST_ENTRIES] if id(item) in touched}

    def items_shown(self, array: Array) -> list[Value]:
        touched = self[array]
        return [item if id(item) in touched else UNTOUCHED for item in array.items[:MOST_ENTRIES]]

    def keys_shown(self, struct: Struct) -> dict[Any, Value]:
        everything = struct.on_show()
        always = _OUTLINE if isinstance(struct, Opaque) else ("VARIABLES",) if struct.partner else ()
        keys = (*always, *self[struct])
        return {key: everything[key] for key in keys if key in everything}


def reachable_from(roots: Iterable[Value], known: Container[Value] = ()) -> Iterator[Struct | Array]:
    """The structs and arrays that hold anything, short of what is `known`."""
    return (each for each in reached_from(roots, known) if isinstance(each, Struct | Array) and not _is_empty(each))


def _is_empty(container: Struct | Array) -> bool:
    if isinstance(container, Opaque):
        return container.on_show().get("size") == 0
    return not (container.items if isinstance(container, Array) else container.data)


def brought_by(event: Event) -> Iterable[Value]:
    """The values that a change may have stored, without going through a long array for each item that it gains."""
    target = event.target
    if event.kind == "write":
        return (event.value,)
    if isinstance(target, Struct) and event.key in target.data:
        return (target.data[str(event.key)],)
    if isinstance(target, Synchroniser) and isinstance(queue := target.parts()[-1], Array):
        return queue.items[-1:]
    if event.kind == "mutate" and isinstance(target, Array) and event.value.changes in _NEW_ITEM_AT:
        return (*target.items[:1], *target.items[-1:])
    values: Iterable[Value] = target.reachable()
    return values

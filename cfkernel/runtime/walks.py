"""A walk: how Lucee reads a whole container, item by item, while other threads may be changing it.

The walk gathers what it sees, and the built-in then runs on that, in one go. So no built-in needs its own steps.

A short walk takes a step for each item. A long one, and any through a concurrent struct, takes a step and looks
whether what lies ahead has changed. If so, it has read the first such item just before; if not, it is done.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import TypeAlias

from cfkernel.machine.monitors import wait_until_free
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.spinning import same_value
from cfkernel.machine.steps import Inspect
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import say
from cfkernel.runtime.reporting import may_split, report_read
from cfkernel.values.components import ComponentScope
from cfkernel.values.containers import Arguments, Array, Struct, Value
from cfkernel.values.effects import THROWING_WALKS, WALKS, Atomicity, Effect, Reads
from cfkernel.values.errors import NULL_POINTER, OUT_OF_ARRAY_BOUNDS, CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.guards import Guard
from cfkernel.values.key_order import in_order
from cfkernel.values.queries import Query

Container: TypeAlias = Array | Struct
Roots: TypeAlias = Sequence[tuple[Container, Effect]]
# One read of a container: at a position, at a key as it is spelled, or at one of the three below.
_Read: TypeAlias = tuple[Container | None, int | str, Value]
_Seen: TypeAlias = dict[Container, dict[int | str, Value]]

SHORT_WALK = 12
# Its size or keys; the end of its listing of those; and the end of a concurrent struct.
_SHAPE, _LISTED, _END = -1, -2, -3
# The value of a key that came when the walk had passed its place.
_MISSED = ("missed",)


def concurrent_modification() -> CfmlError:
    name = "java.util.ConcurrentModificationException"
    return CfmlError(name, name, hint=say("hint.collection.changed"))


def _failure(container: Container, count: int) -> CfmlError:
    """A component's `variables` lists its keys into an array of the size that it saw first."""
    if not isinstance(container, ComponentScope):
        return concurrent_modification()
    hint = say("hint.collection.changed")
    if len(container.data) > count:
        return CfmlError(f"Index {count} out of bounds for length {count}", OUT_OF_ARRAY_BOUNDS, hint=hint)
    return CfmlError(NULL_POINTER, NULL_POINTER, hint=hint)


def _spelled(struct: Struct, slots: dict[str, Value]) -> tuple[str, ...]:
    ordered = struct.ordered or isinstance(struct, Arguments)
    return tuple([struct.spellings.get(slot, slot) for slot in (slots if ordered else in_order(slots, struct.table))])


def _item(container: Container, place: Value) -> Value:
    if isinstance(container, Struct):
        return container.data.get(container.slot(place))
    return container.items[place - 1] if place <= len(container.items) else None


def _reads_of_concurrent(struct: Struct, known: dict[int | str, Value], values: bool) -> Iterator[_Read]:
    """It meets the keys that lie ahead of it in the table, whenever they came."""
    yield from ((struct, key, value) for key, value in known.items())
    if _END not in known:
        passed = dict.fromkeys(struct.slot(str(key)) for key in known)
        keys = _spelled(struct, struct.data | passed)
        start = list(map(struct.slot, keys)).index(next(reversed(passed))) + 1 if passed else 0
        ahead = (key for key in keys[start:] if struct.slot(key) not in passed)
        yield from ((struct, key, _item(struct, key) if values else None) for key in ahead)
        yield struct, _END, None


def _columns(shape: Value) -> list[Array]:
    return [each for each in shape[0].values() if type(each) is Array]


def _reads_of_query(query: Query, seen: _Seen) -> Iterator[_Read]:
    shape = seen.get(query, {}).get(_SHAPE) or (dict(query.data), dict(query.spellings), query.count)
    yield query, _SHAPE, shape
    columns = _columns(shape)
    for row in range(1, shape[2] + 1):
        yield from ((column, row, seen.get(column, {}).get(row, _item(column, row))) for column in columns)


def _reads_of(container: Container, atomicity: Atomicity, values: bool, seen: _Seen) -> Iterator[_Read]:
    """In Lucee's order, with the values that were seen, or else with those of now."""
    known = seen.get(container, {})
    if isinstance(container, Query):
        yield from _reads_of_query(container, seen)
        return
    if isinstance(container, Struct) and atomicity is Atomicity.ITEM_BY_ITEM:
        yield from _reads_of_concurrent(container, known, values)
        return
    now: Value = len(container.items) if isinstance(container, Array) else _spelled(container, container.data)
    shape: Value = known.get(_SHAPE, now)
    places: Sequence[int | str] = range(1, shape * values + 1) if isinstance(container, Array) else shape
    yield container, _SHAPE, shape
    if atomicity is Atomicity.LISTS_FIRST:
        if shape != now and _LISTED not in known:
            raise _failure(container, len(places))
        yield container, _LISTED, None
    for place in places:
        if place in known:
            yield container, place, known[place]
        elif atomicity is Atomicity.FAILS_FAST and shape != now:
            raise concurrent_modification()
        else:
            yield container, place, _item(container, place) if values else None


def _ahead(roots: Roots, seen: _Seen, entered: dict[Container, Effect]) -> list[_Read]:
    """The reads that are left, depth first, as things stand. `entered` gets each container on the way."""
    ahead: list[_Read] = []
    stack: list[tuple[Iterator[_Read], Effect, bool]] = [
        (iter([(None, 0, root)]), effect, True) for root, effect in reversed(roots)
    ]
    while stack:
        reads, effect, may_throw = stack[-1]
        for read in reads:
            owner, place, value = read
            if owner is not None and place not in seen.get(owner, ()):
                ahead.append(read)
            descends = isinstance(value, Array | Struct) and (owner is None or effect.reads is Reads.DEEP)
            if descends and value not in entered:
                entered[value] = effect
                stack += _enter(value, effect, may_throw, seen)
                break
        else:
            stack.pop()
    return ahead


def _enter(
    container: Container, effect: Effect, may_throw: bool, seen: _Seen
) -> list[tuple[Iterator[_Read], Effect, bool]]:
    audit, deep = effect.audit(container.guard), effect.reads is Reads.DEEP
    atomicity = audit.atomicity if may_throw or audit.atomicity not in THROWING_WALKS else Atomicity.ITEM_BY_ITEM
    if not (container.shared and atomicity in WALKS):
        return [(((None, 0, each) for each in (container.reachable() if deep else ())), effect, may_throw)]
    reads = _reads_of(container, atomicity, effect.reads is not Reads.SIZE, seen)
    # What a component shows or copies of its `variables` comes straight from the concurrent table.
    partner = container.partner if deep and isinstance(container, Struct) else None
    inside: Iterator[_Read] = iter([(None, 0, partner)])
    return [(inside, effect, False), (reads, effect, may_throw and not audit.only_outermost)]


def _read_again(thread: Thread, roots: Roots, seen: _Seen) -> Steps:
    """What is left to see depends on every container on the way, so each counts as read."""
    entered: dict[Container, Effect] = {}
    while True:
        try:
            ahead = _ahead(roots, seen, entered)
        finally:
            for container, effect in entered.items():
                if container.shared:
                    reading = effect.reading(min(effect.reads, Reads.ITEMS), to_change=True)
                    report_read(thread, "implicit-read", thread.site, container, None, reading)
        held = held_arrays(list(entered.items()))
        if not held or all(thread.machine.resources[array].is_held_by(thread) for array in held):
            return ahead
        ahead, entered = [], {}
        yield from wait_until_free(thread, held)


def held_arrays(reads: Roots) -> list[Array]:
    """Those whose monitors a reader needs, and that are held. An array's iterator takes no monitor."""
    return [
        container
        for container, effect in reads
        if isinstance(container, Array) and container.held and effect.atomicity(container) is not Atomicity.FAILS_FAST
    ]


def _remember(seen: _Seen, reads: Sequence[_Read]) -> None:
    for owner, place, value in reads:
        assert owner is not None
        seen.setdefault(owner, {})[place] = value


def _is_concurrent(read: _Read) -> bool:
    return read[0] is not None and read[0].guard is Guard.CONCURRENT


def _same(first: _Read, second: _Read) -> bool:
    return first[:2] == second[:2] and same_value(first[2], second[2])


def _just_before_a_change(watched: list[_Read], now: list[_Read]) -> list[_Read] | None:
    """The reads up to the first that would now see something else; or None if none would."""
    index = next((at for at, pair in enumerate(zip(watched, now, strict=False)) if not _same(*pair)), None)
    if index is None:
        return None
    owner, place, _ = now[index]
    is_new = isinstance(place, str) and all(read[:2] != (owner, place) for read in watched)
    return [*watched[:index], (owner, place, _MISSED) if is_new and _is_concurrent(now[index]) else watched[index]]


def walk(thread: Thread, roots: Roots, action: Callable[[], Value]) -> Steps:
    """Goes on from the step in which a built-in began to read `roots`, and gives what `action` makes of what it saw."""
    if not (may_split(thread) and any(effect.walks for _, effect in roots)):
        return action()
    seen: _Seen = {}
    ahead = _ahead(roots, seen, {})
    while any(place != _END for _, place, _ in ahead):
        watched = ahead if len(ahead) > SHORT_WALK else list(takewhile(_is_concurrent, ahead))
        if not watched and len(ahead) == 1:
            break
        target = ahead[0][0]
        _remember(seen, [] if watched else ahead[:1])
        yield from announce(thread, Inspect(thread.site, target, None, roots[0][1]), CONTAINER_STEPS)
        ahead = yield from _read_again(thread, roots, seen)
        if watched:
            stale = _just_before_a_change(watched, ahead)
            if stale is None and len(watched) == len(ahead):
                break
            _remember(seen, stale or watched)
            ahead = _ahead(roots, seen, {})
    if not seen:
        return action()
    _remember(seen, ahead)
    return _as_seen(seen, action)


def _as_seen(seen: _Seen, action: Callable[[], Value]) -> Value:
    """The containers hold what the walk saw while `action` runs, and no thread runs meanwhile."""
    for shape in [known[_SHAPE] for container, known in seen.items() if isinstance(container, Query)]:
        _remember(seen, [(column, _SHAPE, shape[2]) for column in _columns(shape)])
    real: list[tuple[Container, str, Value]] = []
    try:
        for container, known in seen.items():
            for field, value in _fields(container, known).items():
                real.append((container, field, getattr(container, field)))
                setattr(container, field, value)
        return action()
    finally:
        for container, field, value in real:
            setattr(container, field, value)


def _fields(container: Container, known: dict[int | str, Value]) -> dict[str, Value]:
    if isinstance(container, Query):
        return {"data": known[_SHAPE][0], "spellings": known[_SHAPE][1]}
    if isinstance(container, Array):
        # A walk for its size alone has seen no item.
        return {"items": [known.get(at, _item(container, at)) for at in range(1, known[_SHAPE] + 1)]}
    keys = {container.slot(key): key for key, value in known.items() if isinstance(key, str) and value is not _MISSED}
    # An unordered struct works out its order from that in which its keys came.
    came = keys if container.ordered else [slot for slot in container.data | keys if slot in keys]
    return {"data": {slot: known[keys[slot]] for slot in came}, "spellings": keys}

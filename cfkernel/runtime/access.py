"""Reads and writes of struct keys and array elements. Each one on a shared object is a step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from types import ModuleType

from cfkernel.machine.events import Key, Site
from cfkernel.machine.monitors import wait_until_free
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.spinning import same_value
from cfkernel.machine.steps import Inspect, Mutate, Read, Write
from cfkernel.machine.synchronisers import Synchroniser
from cfkernel.machine.threads import Machine, Thread, ThreadScope
from cfkernel.machine.waiting import announce, is_choice
from cfkernel.messages import Words, say
from cfkernel.runtime.reach import Look, first_shared, has_text, shared_in, with_reads
from cfkernel.runtime.reporting import await_turn, report_change, report_read
from cfkernel.runtime.resizing import after_unlocked_change, before_unlocked_change, pad_for_write
from cfkernel.runtime.walks import walk
from cfkernel.values.casts import is_number, parse_boolean_word, parse_number, to_int, to_string, type_name
from cfkernel.values.components import Component, ComponentScope
from cfkernel.values.containers import ARRAY_LIMIT, Arguments, Array, Reference, Scope, Struct, Supplier, Value, share
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Steps
from cfkernel.values.guards import UNLOCKED
from cfkernel.values.opaque import Keyed
from cfkernel.values.queries import Column, Query
from cfkernel.values.text import units

# A loop's look at the size of its collection.
LOOP = Effect("loop", Reads.SIZE)
AS_TEXT = Effect("cast", Reads.TEXT)
# A string is their key as it stands, and they compute none.
_PLAIN = (Struct, Scope)
_KEYED_BY_TEXT = (*_PLAIN, ThreadScope, ComponentScope)
_SIMPLE_KEYS = (str, float)
_CONTAINERS = (Struct, Array)
_BARE = (Array, *_PLAIN)
_ON_THE_SURFACE = (Reads.SIZE, Reads.KEY, Reads.TYPE, Reads.ITEMS)
_TABULAR = (Query, Column)


@cache
def _query_access() -> ModuleType:
    """It builds on this module, so it is imported late."""
    return import_module("cfkernel.runtime.query_access")


def _position(index: Value) -> int:
    if isinstance(index, str) and parse_number(index) is None and parse_boolean_word(index) is None:
        raise CfmlError(f"cannot cast [{index}] string to a number value")
    return to_int(index)


def _place(owner: Value, index: Value) -> str | int:
    if type(index) is str and type(owner) in _KEYED_BY_TEXT:
        return index
    if isinstance(owner, Array):
        position = _position(index)
        return position + len(owner.items) + 1 if 0 > position >= -len(owner.items) else position
    if isinstance(owner, bytes):
        return _position(index)
    if isinstance(owner, Arguments) and is_number(index):
        return owner.key_at(to_int(index))
    return to_string(index)


def _key(owner: Value, place: str | int) -> Key:
    return owner.slot(place) if isinstance(place, str) else place


def key_of(owner: Value, index: Value) -> Key:
    """The key that a read of `owner[index]` would come to now."""
    return _key(owner, _place(owner, index))


def _fetch(owner: Value, place: str | int) -> Value:
    if isinstance(place, int):
        if isinstance(owner, bytes):
            return float(memoryview(owner).cast("b")[place - 1]) if 1 <= place <= len(owner) else None
        return owner.items[place - 1] if 1 <= place <= len(owner.items) else None
    if isinstance(owner, Struct):
        return owner.get(place)
    if isinstance(owner, str) and place.isascii() and place.isdigit() and 1 <= float(place) <= len(units(owner)):
        return units(owner)[to_int(place) - 1]
    return None


def _missing(owner: Value, place: str | int, site: Site) -> CfmlError:
    if isinstance(owner, bytes):
        return CfmlError(f"Key [{place}] doesn't exist in Native Array")
    if isinstance(place, int):
        if 1 <= place <= len(owner.items):
            return CfmlError(f"Element at position [{place}] does not exist in list")
        hint = say("hint.array.first") if place == 0 else ""
        return CfmlError(f"Array index [{place}] out of range, array size is [{len(owner.items)}]", hint=hint)
    if isinstance(owner, Struct):
        hint = _why_missing(owner.thread) if isinstance(owner, ThreadScope) else ""
        known = [key.lower() if key.isupper() else key for key in owner.keys()]  # noqa: SIM118
        return CfmlError(owner.missing(place), hint=did_you_mean(site.name or place, known) or hint)
    if owner is None:
        return CfmlError(f"No matching property [{place}] found")
    kind = "int" if is_number(owner) else type_name(owner).lower()
    return CfmlError(f"there is no property with name [{place}]  found in [{kind}]", "application")


def _why_missing(other: Thread) -> str:
    if other.error:
        return say("hint.thread.failed", thread=other.name, message=other.error.shown_message)
    if other.alive and other is not other.machine.current:
        return say("hint.thread.unfinished", thread=other.name)
    return ""


def read_member(
    thread: Thread, site: Site, owner: Value, index: Value, optional: bool = False, as_column: bool = False
) -> Steps:
    """`owner[index]`. With `optional`, what is missing gives null. With `as_column`, a query gives a `Column`."""
    machine = thread.machine
    if type(owner) in _PLAIN and type(index) in _SIMPLE_KEYS and machine.tracking and owner.shared:
        key = (index if type(index) is str else to_string(index)).upper()
        if machine.preemptible:
            yield Read(site, owner, key, index)
        value = owner.data.get(key)
        report_read(thread, "read", site, owner, key, value)
        if value is None and not optional:
            raise _absent(machine, owner, to_string(index), site)
        return value
    if isinstance(index, Struct):
        index = yield from _text_of_key(thread, site, owner, index)
    if type(owner) in _TABULAR:
        return (yield from _query_access().read(thread, site, owner, index, optional, as_column))
    if isinstance(owner, Keyed):
        thread.site = site
        value = yield from owner.read_key(thread, to_string(index))
        if value is None and not optional:
            raise CfmlError(owner.missing(to_string(index)))
        return value
    if optional and isinstance(owner, Array) and isinstance(index, str) and parse_number(index) is None:
        return None
    observed = machine.tracking and isinstance(owner, _CONTAINERS) and owner.shared
    if observed and machine.preemptible:
        yield Read(site, owner, key_of(owner, index), index)
    if observed and owner.held:
        yield from wait_until_free(thread, [owner])
    place = _place(owner, index)
    value = _fetch(owner, place)
    if observed:
        report_read(thread, "read", site, owner, _key(owner, place), value)
    if value is None and isinstance(owner, Supplier):
        thread.site = site
        value = yield from owner.supply(thread, place)
    if value is None and isinstance(owner, Component):
        value = yield from _static_member(thread, site, owner, index)
    if value is None and not optional and not _is_declared(owner, place):
        raise _absent(machine, owner, place, site)
    return value


def _is_declared(owner: Value, place: str | int) -> bool:
    """`arguments.name` gives null for a parameter that was left out."""
    return type(owner) is Arguments and str(place).upper() in owner.data


def _text_of_key(thread: Thread, site: Site, owner: Value, index: Struct) -> Steps:
    if isinstance(owner, Array | bytes) or not has_text(index):
        return index
    thread.site = site
    yield from inspect(thread, index, AS_TEXT, since=CONTAINER_STEPS)
    return to_string(index)


def _static_member(thread: Thread, site: Site, component: Component, index: Value) -> Steps:
    """An instance also answers for the `static` scopes of its lineage."""
    scopes = (thread.machine.statics.get(each.key) for each in component.lineage)
    holder = next((scope for scope in scopes if scope is not None and scope.has(to_string(index))), None)
    if holder is None:
        return None
    return (yield from read_member(thread, site, holder, index, True))


def _absent(machine: Machine, owner: Value, place: str | int, site: Site) -> CfmlError:
    error = _missing(owner, place, site)
    if owner is machine.task_application:
        error.hint = say("hint.task.application")
    return error


def write_member(thread: Thread, site: Site, owner: Value, index: Value, value: Value) -> Steps:
    """`owner[index] = value`."""
    machine = thread.machine
    if type(owner) in _PLAIN and type(index) in _SIMPLE_KEYS and machine.tracking and owner.shared:
        text = index if type(index) is str else to_string(index)
        key: Key = text.upper()
        if owner.table.guard not in UNLOCKED:
            if machine.preemptible:
                yield Write(site, owner, key, value, index)
            store(thread, site, owner, text, value, key)
            return
    if isinstance(index, Struct):
        index = yield from _text_of_key(thread, site, owner, index)
    if isinstance(owner, Array):
        place: str | int = _position(index)
    elif type(owner) in _TABULAR:
        yield from _query_access().write(thread, site, owner, index, value)
        return
    elif isinstance(owner, Keyed):
        thread.site = site
        yield from owner.write_key(thread, to_string(index), value)
        return
    elif isinstance(owner, Struct):
        place = _place(owner, index)
    elif isinstance(owner, bytes):
        raise Refusal(Words("refusal.binary.change"), hint=say("hint.binary.change"))
    else:
        raise CfmlError(
            f"Can't assign value to an Object of this type [{type_name(owner)}] with key [{to_string(index)}]"
        )
    key = None
    if machine.tracking and owner.shared:
        key = _key(owner, place)
        if machine.preemptible:
            yield Write(site, owner, key, value, index)
        if owner.held:
            yield from wait_until_free(thread, [owner])
        if (place > len(owner.items)) if isinstance(place, int) else owner.guard in UNLOCKED:
            yield from store_resizing(thread, Write(site, owner, key, value, index), place)
            return
    store(thread, site, owner, place, value, key)


def store_resizing(thread: Thread, step: Write, place: str | int) -> Steps:
    """The rest of a write past the end of an array, or to a struct with no lock."""
    site, owner, before = step.site, step.target, None
    assert site is not None
    if isinstance(place, int) and place <= ARRAY_LIMIT:
        owner.admit(step.value)
        place = yield from pad_for_write(thread, step, place)
    elif isinstance(place, str) and step.key not in owner.data:
        before = yield from before_unlocked_change(thread, step)
    store(thread, site, owner, place, step.value)
    if before is not None:
        yield from after_unlocked_change(thread, site, owner, before)


def store(thread: Thread, site: Site, owner: Value, place: str | int, value: Value, key: Key = None) -> None:
    """The write itself, once its step has come. A caller that has worked out the `key` can pass it."""
    machine = thread.machine
    unchanged = machine.watchers and value is not None and same_value(_fetch(owner, place), value)
    if isinstance(place, str):
        owner.set(place, value)
    else:
        value = owner.admit(value)
        _store_element(owner, place, value)
    if owner.shared and isinstance(value, Reference):
        share(value)
    if not machine.tracking:
        return
    key = key or _key(owner, place)
    if not unchanged:
        report_change(thread, "write", site, owner, key, value)
    elif owner.shared:
        # The loop is only waiting for as long as nobody else writes something different here.
        report_read(thread, "write", site, owner, key, value)


def _store_element(array: Array, position: int, value: Value) -> None:
    if position < 1:
        raise CfmlError(f"can not set Element at position [{position}]", hint=say("hint.array.first"))
    if position > ARRAY_LIMIT:
        raise Refusal(Words("refusal.array.position", position=position, limit=ARRAY_LIMIT), "limit")
    if position > len(array.items):
        array.items += array.filler(position - len(array.items))
    array.items[position - 1] = value


def bind(thread: Thread, scope: Struct, key: str, value: Value) -> None:
    """Sets one of Lucee's own variables, or with null removes it. As a step, it would make every lock a write."""
    if value is None:
        scope.delete(key)
    else:
        scope.set(key, value)
    if scope.shared:
        share(value)
        thread.machine.emit("bind", thread, None, scope, key.upper(), value)


def touch_member(thread: Thread, site: Site, owner: Value, index: Value) -> Steps:
    """The `a.b` of `a.b.c = 1`, which becomes a struct if it is missing."""
    value = yield from read_member(thread, site, owner, index, True, True)
    if value is None:
        value = Struct()
        yield from write_member(thread, site, owner, index, value)
    return value


def _inside(container: Reference, effect: Effect, key: Key, sought: Value = None) -> Sequence[Look]:
    """The looks by which an access reaches further than its container. A query's columns are reported with it."""
    if effect.reads is Reads.MATCHES and isinstance(sought, Array | Struct):
        return [(each, effect.reading(Reads.DEEP)) for each in (container, sought)]
    reaches = effect.reads in (Reads.TEXT, Reads.TEXTS, Reads.DEEP) or isinstance(container, Synchroniser)
    return [(container, effect)] if reaches and key is None and type(container) is not Query else ()


def _report_inside(thread: Thread, site: Site | None, container: Reference, looks: Sequence[Look]) -> None:
    for inner, effect in shared_in(looks):
        if inner is not container:
            report_read(
                thread, "inspect", site, inner, None, effect.reading(effect.reads) if effect.changes else effect
            )


def inspect(
    thread: Thread,
    container: Array | Struct,
    effect: Effect,
    key: Key = None,
    since: int = OLDEST_VERSION,
    sought: Value = None,
) -> Steps:
    """The step before a built-in reads a struct or array. `sought` is what an effect that `MATCHES` compares with."""
    if thread.machine.tracking:
        site, looks = thread.site, _inside(container, effect, key, sought)
        if container.shared:
            yield from await_turn(thread, Inspect(site, container, key, effect), since)
            report_read(thread, "inspect", site, container, key, effect)
        elif looks and first_shared(looks):
            yield from announce(thread, Inspect(site, container, key, effect), CONTAINER_STEPS)
        if looks:
            _report_inside(thread, site, container, looks)


def read_whole(
    thread: Thread, container: Array | Struct, effect: Effect, action: Callable[[], Value], sought: Value = None
) -> Steps:
    """Gives what `action` makes of a struct or array, which is read in as many steps as `effect` declares."""
    if thread.machine.tracking:
        yield from inspect(thread, container, effect, sought=sought)
    if not (thread.machine.tracking and container.shared):
        return action()
    action = partial(with_reads, thread, _inside(container, effect, None, sought), action)
    return (yield from walk(thread, [(container, effect)], action))


def mutate(
    thread: Thread,
    container: Array | Struct,
    effect: Effect,
    action: Callable[[], Value],
    key: Key = None,
    since: int = OLDEST_VERSION,
) -> Steps:
    """Runs `action`, a built-in's change to a struct or array. It shares no new value by itself.

    That is one step, unless the container has no lock.
    """
    machine, site, before = thread.machine, thread.site, None
    is_shallow = effect.reads in _ON_THE_SURFACE and type(container) in _BARE
    looks = () if is_shallow or not machine.tracking else _inside(container, effect, key)
    if machine.tracking and container.shared:
        step = Mutate(site, container, key, effect)
        if machine.preemptible if since == OLDEST_VERSION else is_choice(thread, since):
            yield step
        if container.held:
            yield from wait_until_free(thread, [container])
        if container.guard in UNLOCKED:
            before = yield from before_unlocked_change(thread, step)
    elif looks and first_shared(looks):
        yield from announce(thread, Mutate(site, container, key, effect), CONTAINER_STEPS)
    if looks:
        _report_inside(thread, site, container, looks)
    result = action()
    if machine.tracking:
        report_change(thread, "mutate", site, container, key, effect)
    if before is not None:
        yield from after_unlocked_change(thread, site, container, before)
    return result

"""The functions that change an array.

Lucee locks an array for one elementary operation at a time: add, insert, remove at a position, get, set, size. A
function that is made of several takes a step for each, so the races that it has on a server happen here too.
"""

from __future__ import annotations

from functools import partial

from cfkernel.library.checks import aliases, check_size
from cfkernel.library.collections._varieties import UnsynchronizedArray
from cfkernel.library.collections.arrays import item_at, matching, search
from cfkernel.library.registry import ABSENT, builtin
from cfkernel.library.shortcuts import HAS_ROOM, IS_ARRAY, Shortcut
from cfkernel.machine.steps import Mutate
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.runtime.access import inspect, mutate, read_whole
from cfkernel.runtime.looks import look
from cfkernel.runtime.reporting import await_turn, note_size, report_change
from cfkernel.runtime.resizing import pad, pad_for_write
from cfkernel.values import audits
from cfkernel.values.casts import to_array
from cfkernel.values.containers import Arguments, Array, Reference, Value, share
from cfkernel.values.copying import duplicate
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function, Steps
from cfkernel.values.guards import Guard

# More items than this are not worth an event each.
_MANY = 1000
_THEN_COUNTS = audits.several("It adds the item in one call, and then reads the size.")
_removal = partial(builtin, changes=Changes.TAKE, reads_to_change=True)
_addition_with_count = partial(builtin, reads=(Reads.SIZE, Reads.TYPE), lucee=_THEN_COUNTS, reads_to_change=True)


def _splice(array: Array, start: int | None, count: int, values: list[Value]) -> bool:
    """Puts `values` in the place of `count` items from index `start`, or at the end."""
    items = array.items
    start = len(items) if start is None else start
    check_size(max(len(items), start + count) + len(values) - count)
    if type(array) is not Array:
        values = [array.admit(value) for value in values]
    if array.shared:
        for value in values:
            share(value)
    items += array.filler(start - len(items))
    items[start : start + count] = values
    return True


def _append(array: Array, value: Value) -> None:
    check_size(len(array.items) + 1)
    if array.shared and isinstance(value, Reference):
        share(value)
    array.items.append(value)


def _remove(array: Array, position: int) -> Value:
    if not 1 <= position <= len(array.items):
        raise CfmlError(f"can not remove Element at position [{position}]")
    return array.pop(position - 1)


def _takes_steps(thread: Thread, array: Array) -> bool:
    return bool(array.shared and thread.machine.tracking)


def _is_unobserved(thread: Thread) -> bool:
    """Whether no other thread could run, or be woken, between two of its changes."""
    machine = thread.machine
    return not machine.preemptible and all(each is thread for each in machine.watchers)


def _one_by_one(thread: Thread, array: Array, count: int) -> bool:
    return _takes_steps(thread, array) and not (count > _MANY and _is_unobserved(thread))


def _listed(source: Array | Arguments) -> list[Value]:
    return list(to_array(source).items)


def _items_of(thread: Thread, effect: Effect, source: Array | Arguments) -> Steps:
    return read_whole(thread, source, effect.walking(audits.BY_POSITION), partial(_listed, source))


def _add(thread: Thread, effect: Effect, array: Array, start: int | None, value: Value, merge: bool) -> Steps:
    """Adds at index `start`, or at the end: `value` or, with `merge`, each of its items in turn."""
    values = [value]
    if merge and isinstance(value, Array | Arguments):
        values = yield from _items_of(thread, effect, value)
    elif merge and isinstance(value, bytes):
        values = to_array(value).items
    if not _one_by_one(thread, array, len(values)):
        yield from mutate(thread, array, effect, partial(_splice, array, start, 0, values[:: -1 if start == 0 else 1]))
        return True
    done = 0
    if start is None and type(array) is Array:
        effect = effect.appending()
    while done < len(values):
        place, replaced = start, 0
        if start is None and isinstance(array, UnsynchronizedArray):
            yield from inspect(thread, array, effect.reading(Reads.SIZE))
            place, replaced = len(array.items), 1
        yield from mutate(thread, array, effect, partial(_splice, array, place, replaced, [values[done]]))
        done += 1
    return True


def add_items(thread: Thread, effect: Effect, array: Array, start: int | None, others: Array) -> Steps:
    """Adds them in their order: at the end one by one, or at index `start` all at once."""
    if start is None:
        yield from _add(thread, effect, array, None, others, merge=True)
    else:
        values = yield from _items_of(thread, effect, others)
        yield from mutate(thread, array, effect.changing(Changes.INSERT), partial(_splice, array, start, 0, values))


@builtin(
    "arrayAppend",
    "array.append",
    reads=(Reads.SIZE, Reads.ITEMS),
    changes=Changes.APPEND,
    lucee=audits.ADDS,
    chains=True,
    aliases=aliases(value="object obj"),
    shortcuts=(Shortcut(2, HAS_ROOM, "True", "{0}.items.append({1})"),),
)
def array_append(thread: Thread, effect: Effect, array: Array, value: Value, merge: bool = False) -> Steps:
    """Adds an item at the end, in one step; with `merge`, adds the items of an array one by one."""
    if merge or type(array) is not Array:
        yield from _add(thread, effect, array, None, value, merge)
    else:
        yield from mutate(thread, array, effect.appending(), partial(_append, array, value))
    return True


@builtin(
    "arrayPrepend",
    "array.prepend",
    reads=(Reads.TYPE, Reads.ITEMS),
    changes=Changes.PREPEND,
    lucee=audits.ADDS,
    chains=True,
)
def array_prepend(thread: Thread, effect: Effect, array: Array, value: Value, merge: bool = False) -> Steps:
    """Adds an item at the start, in one step; with `merge`, adds the items of an array one by one."""
    yield from _add(thread, effect, array, 0, value, merge)
    return True


@_addition_with_count(
    "arrayPush",
    "array.push",
    changes=Changes.APPEND,
    shortcuts=(Shortcut(2, HAS_ROOM, "len({0}.items) + 0.0", "{0}.items.append({1})"),),
)
def array_push(thread: Thread, effect: Effect, array: Array, value: Value) -> Steps:
    """Adds an item at the end and then gives the size, which another thread may have changed by then."""
    yield from _add(thread, effect, array, None, value, merge=False)
    yield from inspect(thread, array, effect)
    return float(len(array.items))


@_addition_with_count("arrayUnshift", "array.unshift", changes=Changes.PREPEND)
def array_unshift(thread: Thread, effect: Effect, array: Array, value: Value) -> Steps:
    """Adds an item at the start and then gives the size, which another thread may have changed by then."""
    yield from _add(thread, effect, array, 0, value, merge=False)
    yield from inspect(thread, array, effect)
    return float(len(array.items))


def _take(array: Array, position: int | None, default: Value) -> Value:
    """With no position, it takes the last item."""
    position = len(array.items) if position is None else position
    if 1 <= position <= len(array.items):
        return array.pop(position - 1)
    if default is not ABSENT:
        return default
    if array.items:
        hint = say("hint.array.pop")
        raise CfmlError("can not pop Element from array", hint=hint)
    raise CfmlError("can not pop Element from array, array is empty")


@_removal(
    "arrayPop",
    "array.pop",
    reads=(Reads.SIZE, Reads.TYPE),
    lucee=audits.several("It reads the size, and then removes by position.", unless_grid=True),
    shortcuts=(Shortcut(1, IS_ARRAY + " and {0}.items and type({0}.items[-1]) is not int", "{0}.items.pop()"),),
)
def array_pop(thread: Thread, effect: Effect, array: Array, default_value: Value = ABSENT) -> Steps:
    """Removes and gives the last item; it reads the size first, so threads that share the array need a lock."""
    yield from inspect(thread, array, effect)
    size = None if array.guard is Guard.GRID else len(array.items)
    return (yield from mutate(thread, array, effect, partial(_take, array, size, default_value)))


@_removal("arrayShift", "array.shift", reads=(Reads.SIZE, Reads.TYPE), lucee=audits.ONE_CALL)
def array_shift(array: Array, default_value: Value = ABSENT) -> Value:
    """Removes and gives the first item, in one step; an empty array gives `defaultValue` or an error."""
    return _take(array, 1, default_value)


@_removal(
    "arrayDeleteAt",
    "array.deleteAt",
    reads=Reads.SIZE,
    lucee=audits.ONE_CALL,
    chains=True,
    aliases=aliases(position="index"),
)
def array_delete_at(array: Array, position: int) -> bool:
    """Removes the item at a position."""
    _remove(array, position)
    return True


def _delete(thread: Thread, effect: Effect, array: Array, value: Value, scope: str, ignore_case: bool) -> Steps:
    every = scope.lower() == "all"
    if isinstance(value, Function) and not ignore_case:
        passed = yield from search(thread, effect, array, value, every)
        positions = [int(position) for position in passed]
    else:
        positions = yield from read_whole(
            thread, array, effect, partial(matching, array, value, ignore_case, every), value
        )
    found = bool(positions)
    while positions:
        position = positions.pop()
        yield from mutate(thread, array, effect, partial(_remove, array, position))
    return found


@_removal("arrayDelete", "array.delete", reads=Reads.MATCHES, lucee=audits.FINDS_AND_REMOVES, chains=True)
def array_delete(thread: Thread, effect: Effect, array: Array, value: Value, scope: str = "one") -> Steps:
    """Finds the first item that equals `value`, or all of them, and then removes it by position."""
    return (yield from _delete(thread, effect, array, value, scope, ignore_case=False))


@_removal("arrayDeleteNoCase", "array.deleteNoCase", reads=Reads.MATCHES, lucee=audits.FINDS_AND_REMOVES, chains=True)
def array_delete_no_case(thread: Thread, effect: Effect, array: Array, value: Value, scope: str = "one") -> Steps:
    """Finds the first item that equals `value` in any case, or all of them, and then removes it by position."""
    return (yield from _delete(thread, effect, array, value, scope, ignore_case=True))


@builtin("arrayClear", "array.clear", reads=Reads.TYPE, changes=Changes.ALL, lucee=audits.ONE_CALL, chains=True)
def array_clear(array: Array) -> bool:
    """Removes all the items."""
    array.items.clear()
    return True


@builtin(
    "arrayInsertAt",
    "array.insertAt",
    reads=(Reads.SIZE, Reads.TYPE),
    changes=Changes.INSERT,
    lucee=audits.ONE_CALL,
    chains=True,
)
def array_insert_at(array: Array, position: int, value: Value) -> bool:
    """Adds an item before the one at a position."""
    if not 1 <= position <= len(array.items) + 1:
        bounds = f"array goes from 1 to {len(array.items)}"
        raise CfmlError(f"can't insert value to array at position {position}, {bounds}")
    return _splice(array, position - 1, 0, [value])


@builtin(
    "arraySwap",
    "array.swap",
    reads=Reads.SIZE,
    changes=Changes.KEY,
    lucee=audits.several("It reads both items, and then writes both."),
    chains=True,
)
def array_swap(thread: Thread, effect: Effect, array: Array, position1: int, position2: int) -> Steps:
    """Exchanges two items by reading both and then writing both, so threads that share the array need a lock."""
    yield from inspect(thread, array, effect, position1)
    for position in (position1, position2):
        if not 1 <= position <= len(array.items):
            raise CfmlError(f"invalid index [{position}]")
    first = item_at(array, position1)
    yield from inspect(thread, array, effect, position2)
    second = item_at(array, position2)
    yield from mutate(thread, array, effect, partial(_splice, array, position1 - 1, 1, [second]), position1)
    yield from mutate(thread, array, effect, partial(_splice, array, position2 - 1, 1, [first]), position2)
    return True


@builtin(
    "arraySet",
    "array.set",
    reads=(Reads.SIZE, Reads.DEEP),
    changes=Changes.KEY,
    lucee=audits.several("It sets each position in turn, as `a[i] = x` does."),
    chains=True,
    aliases=aliases(start="start_pos startPos", end="end_pos endPos"),
    shown_as=("start_pos", "end_pos"),
)
def array_set(thread: Thread, effect: Effect, array: Array, start: int, end: int, value: Value) -> Steps:
    """Puts a copy of `value` at each position from `start` to `end`, one by one."""
    if start < 1:
        raise CfmlError(f"Start index of the function arraySet must be greater than zero; now [{start}]")
    if end < start:
        now = f"now [start:{start}, end:{end}]"
        raise CfmlError(f"End index of the function arraySet must be greater than the Start index; {now}")
    if array.dimension > 1:
        has = f"this array has {array.dimension} dimensions"
        raise CfmlError(f"Function arraySet can only be used with a one-dimensional array; {has}")
    check_size(end)
    stride = 1 if _one_by_one(thread, array, end - start + 1) else end - start + 1
    while start <= end:
        yield from look(thread, thread.site, [(value, effect.reading(Reads.DEEP))])
        copies = _copies(value, stride)
        site, place = thread.site, start
        if _takes_steps(thread, array):
            step = Mutate(site, array, start, effect)
            yield from await_turn(thread, step)
            if stride == 1 and start > len(array.items):
                place = yield from pad_for_write(thread, step, start)
        _splice(array, place - 1, stride, copies)
        if thread.machine.tracking:
            report_change(thread, "mutate", site, array, place, effect)
        start += stride
    return True


def _copies(value: Value, count: int) -> list[Value]:
    first = duplicate(value, trims=True)
    return [value] * count if first is value else [first, *(duplicate(value, trims=True) for _ in range(count - 1))]


@builtin(
    "arrayResize",
    "array.resize",
    reads=Reads.SIZE,
    changes=Changes.GROW,
    lucee=audits.several("It adds a null for as long as it finds the array too short.", unless_grid=True),
    chains=True,
    aliases=aliases(size="minimum_size minimum"),
    shown_as=("minimum_size",),
)
def array_resize(thread: Thread, effect: Effect, array: Array, size: int) -> Steps:
    """Adds empty places until the array has at least `size` of them."""
    site, takes_steps = thread.site, _takes_steps(thread, array)
    if takes_steps:
        yield from await_turn(thread, Mutate(site, array, None, effect))
        note_size(thread, array)
    check_size(size)
    if takes_steps and array.guard is not Guard.GRID:
        yield from pad(thread, site, array, size)
    array.items += array.filler(max(0, size - len(array.items)))
    if thread.machine.tracking:
        report_change(thread, "mutate", site, array, None, effect)
    return True


@_removal(
    "arraySplice",
    "array.splice",
    reads=(Reads.SIZE, Reads.ITEMS),
    lucee=audits.several("It reads the size, and then removes and inserts by position."),
    aliases=aliases(index="offset", length="len elementCountForRemoval", replacements="replacement"),
    left_out={"length": 1.0},
)
def array_splice(
    thread: Thread, effect: Effect, array: Array, index: int, length: int = -1, replacements: Array | None = None
) -> Steps:
    """Removes `length` items from position `index` one by one, puts `replacements` there, and gives what it removed."""
    yield from inspect(thread, array, effect.reading(Reads.SIZE, to_change=True))
    size = len(array.items)
    index = min(index, size + 1) if index > 0 else size + index + 1
    count = size - index + 1 if length == -1 else min(length, size - index + 1)
    removed: list[Value] = []
    while len(removed) < count:
        item = yield from mutate(thread, array, effect, partial(_remove, array, index))
        removed.append(item)
    if replacements is not None:
        values = yield from _items_of(thread, effect, replacements)
        done = 0
        while done < len(values):
            yield from mutate(thread, array, effect, partial(array_insert_at, array, index + done, values[done]))
            done += 1
    return Array(removed)

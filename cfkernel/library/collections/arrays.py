"""Making, reading and searching arrays. The functions that change one are in `array_changes`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from cfkernel.library.checks import aliases, check_size, invalid_argument, joined
from cfkernel.library.collections._equality import same, same_simple, simple_key
from cfkernel.library.collections._varieties import TypedArray, UnsynchronizedArray, array_of
from cfkernel.library.registry import builtin
from cfkernel.library.shortcuts import ARRAY_LENGTH, IS_ARRAY, Shortcut
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.access import inspect, read_whole
from cfkernel.runtime.calls import call
from cfkernel.runtime.walks import concurrent_modification
from cfkernel.values import audits
from cfkernel.values.casts import cannot_cast, is_simple, parse_boolean_word, to_boolean, to_number, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.copying import up_to_last_item
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function, Steps
from cfkernel.values.guards import Guard
from cfkernel.values.operators import compare

_size_reader = partial(builtin, reads=Reads.SIZE, lucee=audits.ONE_CALL)
_item_search = partial(builtin, reads=Reads.MATCHES, lucee=audits.BY_POSITION)


def item_at(array: Array, position: int) -> Value:
    return array.items[position - 1] if 1 <= position <= len(array.items) else None


def positions_of(array: Array, value: Value, ignore_case: bool) -> Iterator[int]:
    simple = is_simple(value)
    matches = same_simple if simple else same
    for position, item in enumerate(array.items, 1):
        if item is not None and is_simple(item) == simple and matches(item, value, ignore_case):
            yield position


@builtin("arrayNew", aliases=aliases(dimension="dimensions", type="typename", synchronized="isSynchronized"))
def array_new(dimension: int = 1, type_: str = "", synchronized: bool = True) -> Array:
    """Makes an empty array of 1 to 3 dimensions, or one that casts its items to a `type`."""
    if type_.strip() and parse_boolean_word(type_) is None:
        if dimension > 1:
            raise CfmlError("multi dimensional arrays are not supported with typed arrays", "application")
        return TypedArray(type_.strip())
    if dimension > 3:
        raise CfmlError("Array Dimension must be between 1 and 3")
    return array_of(dimension) if synchronized or dimension > 1 else UnsynchronizedArray()


@builtin("array", reads=Reads.TYPE, variadic=True)
def array_from(items: Value = None) -> Array:
    """Makes an array of its arguments."""
    if isinstance(items, Struct):
        raise Refusal(Words("refusal.array.named"))
    return items if isinstance(items, Array) else Array()


@_size_reader("arrayLen", "array.len", "array.size", gives="number", shortcuts=(ARRAY_LENGTH,))
def array_len(array: Array) -> float:
    """Counts the items of an array."""
    return float(len(array.items))


@_size_reader("arrayIsEmpty", "array.isEmpty", shortcuts=(Shortcut(1, IS_ARRAY, "not {0}.items"),))
def array_is_empty(array: Array) -> bool:
    """Tells whether an array has no items."""
    return not array.items


@_size_reader("arrayIsDefined", "array.isDefined", "array.indexExists", also=["arrayIndexExists"])
def array_is_defined(array: Array, index: int) -> bool:
    """Tells whether an array has a value at a position; every row of an array of several dimensions has."""
    return item_at(array, index) is not None or (array.dimension > 1 and index >= 1)


def _existing(array: Array, position: int) -> Value:
    if position > len(array.items):
        raise CfmlError(f"Array index [{position}] out of range, array size is [{len(array.items)}]")
    if array.items[position - 1] is None:
        raise CfmlError(f"Element at position [{position}] does not exist in list")
    return array.items[position - 1]


@builtin("arrayFirst", "array.first", reads=Reads.ITEMS, lucee=audits.CHECKS_THE_SIZE)
def array_first(array: Array) -> Value:
    """Gives the first item."""
    if not array.items:
        raise CfmlError("Cannot return first element of array; array is empty")
    return _existing(array, 1)


@builtin(
    "arrayLast", "array.last", reads=Reads.SIZE, lucee=audits.several("It reads the size, and then the last item.")
)
def array_last(thread: Thread, effect: Effect, array: Array) -> Steps:
    """Gives the last item; it reads the size first, so it can fail while another thread removes items."""
    yield from inspect(thread, array, effect)
    size = len(array.items)
    if not size:
        raise CfmlError("Cannot return last element of array; array is empty")
    yield from inspect(thread, array, effect, size)
    return _existing(array, size)


def matching(array: Array, value: Value, ignore_case: bool, every: bool) -> list[int]:
    return list(islice(positions_of(array, value, ignore_case), None if every else 1))


def search(thread: Thread, effect: Effect, array: Array, wanted: Value, every: bool) -> Steps:
    """The positions of the items that equal `wanted` or, if it is a function, that pass it."""
    if not isinstance(wanted, Function):
        positions = yield from read_whole(thread, array, effect, partial(matching, array, wanted, False, every), wanted)
        return list(map(float, positions))
    yield from inspect(thread, array, effect)
    found: list[float] = []
    size, position = len(array.items), 0
    while position < size and (every or not found):
        position += 1
        yield from inspect(thread, array, effect, position)
        item = item_at(array, position)
        if item is not None:
            verdict = yield from call(thread, wanted, item)
            try:
                found += [float(position)] if to_boolean(verdict) else []
            except CfmlError:
                reason = f"return value of the function [{wanted.code.name}] cannot be casted to a boolean value."
                raise invalid_argument("ArrayFind", 2, "function", reason) from None
    return found


def _check_comparable(array: Array, value: Value) -> None:
    """Unlike a search for the first, a search for all fails when it meets a collection while looking for text."""
    for item in array.items if is_simple(value) else ():
        if isinstance(item, Array | Struct):
            compare(item, value)


_WANTED = aliases(value="value_or_closure object closure function udf callback")


@_item_search("arrayFind", "array.find", aliases=_WANTED, shown_as=("value_or_closure",))
def array_find(thread: Thread, effect: Effect, array: Array, value: Value) -> Steps:
    """Gives the position of the first item that equals `value`, or passes it if it is a function, or 0."""
    found = yield from search(thread, effect, array, value, every=False)
    return found[0] if found else 0.0


@_item_search("arrayFindAll", "array.findAll", aliases=_WANTED, shown_as=("value_or_closure",))
def array_find_all(thread: Thread, effect: Effect, array: Array, value: Value) -> Steps:
    """Gives the positions of all the items that equal `value`, or pass it if it is a function."""
    found = yield from search(thread, effect, array, value, every=True)
    _check_comparable(array, value)
    return Array(found)


@_item_search("arrayFindNoCase", "array.findNoCase", aliases=aliases(value="object"))
def array_find_no_case(array: Array, value: Value) -> float:
    """Gives the position of the first item that equals `value` in any case, or 0."""
    return float(next(positions_of(array, value, ignore_case=True), 0))


@_item_search("arrayFindAllNoCase", "array.findAllNoCase")
def array_find_all_no_case(array: Array, value: Value) -> Array:
    """Gives the positions of all the items that equal `value` in any case."""
    _check_comparable(array, value)
    return Array([float(position) for position in positions_of(array, value, ignore_case=True)])


def _text_of(item: Value) -> str:
    return to_string(item) if is_simple(item) else ""


@_item_search("arrayContains", "array.contains", aliases=aliases(haystack="array arr", needle="object obj o"))
def array_contains(haystack: Array, needle: Value, substring_match: bool = False) -> float:
    """Gives the position of the first item that equals `needle`, or 0; case matters."""
    if isinstance(needle, Function):
        raise Refusal(Words("refusal.array.contains"), hint=say("hint.array.contains"))
    if substring_match:
        part = to_string(needle)
        return next((at + 1.0 for at, item in enumerate(haystack.items) if part in _text_of(item)), 0.0)
    return float(next(positions_of(haystack, needle, ignore_case=False), 0))


@_item_search(
    "arrayContainsNoCase", "array.containsNoCase", aliases=aliases(haystack="array arr", needle="value object obj o")
)
def array_contains_no_case(haystack: Array, needle: Value, substring_match: bool = False) -> float:
    """Gives the position of the first item that equals `needle` in any case, or 0."""
    if substring_match:
        part = to_string(needle).lower()
        return next(
            (at + 1.0 for at, item in enumerate(haystack.items) if part and part in _text_of(item).lower()), 0.0
        )
    return array_find_no_case(haystack, needle)


def _holding(model: Array, items: list[Value]) -> Array:
    array = array_of(model.dimension)
    array.items = items
    return array


@builtin(
    "arraySlice",
    "array.slice",
    reads=Reads.ITEMS,
    reads_in_v2=Reads.ITEMS,
    lucee=audits.several(audits.CHECKS_THE_SIZE[0].reason, "Lucee can also throw an IndexOutOfBoundsException."),
    left_out={"length": 1.0},
)
def array_slice(thread: Thread, effect: Effect, array: Array, offset: int, length: int = 0) -> Steps:
    """Gives a new array of `length` items from position `offset`, or of all the rest."""
    yield from inspect(thread, array, effect.reading(Reads.SIZE))
    size = len(array.items)
    if not size:
        raise invalid_argument("arraySlice", 1, "array", "Array cannot be empty")
    if offset > size:
        raise invalid_argument("arraySlice", 2, "offset", "Offset cannot be greater than size of the array")
    # Lucee counts back from the last item, not from past it: -1 is the last but one.
    start = (offset - 1) % size
    if start + length > size:
        raise invalid_argument("arraySlice", 3, "length", "Offset+length cannot be greater than size of the array")
    end = start + length if length > 0 else size + length
    yield from inspect(thread, array, effect, since=CONTAINER_STEPS)
    if len(array.items) != size:
        raise concurrent_modification()
    return _holding(array, array.items[start : end if end > 0 else size])


@builtin("arrayMid", "array.mid", reads=Reads.ITEMS, lucee=audits.BY_POSITION, left_out={"count": 1.0})
def array_mid(array: Array, start: int, count: int = -1) -> Array:
    """Gives a new array of at most `count` items from position `start`."""
    if start < 1:
        raise invalid_argument("ArrayMid", 2, "start", f"Parameter which is now [{start}] must be a positive integer")
    if count < -1:
        reason = f"Parameter which is now [{count}] must be a non-negative integer or -1 (for string length)"
        raise invalid_argument("ArrayMid", 3, "count", reason)
    return Array(array.items[start - 1 : None if count == -1 else start - 1 + count])


@builtin("arrayReverse", "array.reverse", reads=Reads.ITEMS, lucee=audits.BY_POSITION, shows=True)
def array_reverse(array: Array) -> Array:
    """Gives a new array with the items in the opposite order. Unlike most arrays, it has no lock of its own."""
    items = up_to_last_item(array.items[::-1])
    return _holding(array, items) if array.dimension > 1 else Array(items, Guard.UNSYNCHRONIZED_ARRAY)


@builtin("arrayMerge", "array.merge", reads=Reads.ITEMS, lucee=audits.POSITIONS_FIRST)
def array_merge(array1: Array, array2: Array, leave_index: bool = False) -> Array:
    """Gives a new array with the items of both; with `leaveIndex`, the second only fills the first's gaps."""
    if not leave_index:
        check_size(len(array1.items) + len(array2.items))
        return Array([item for item in array1.items + array2.items if item is not None])
    kept = [item_at(array2, at) if item is None else item for at, item in enumerate(array1.items, 1)]
    return Array(up_to_last_item(kept + array2.items[len(kept) :]))


@builtin(
    "arrayRemoveDuplicates",
    "array.removeDuplicates",
    reads=Reads.DEEP,
    reads_in_v2=Reads.ITEMS,
    lucee=audits.BY_POSITION,
)
def array_remove_duplicates(array: Array, ignore_case: bool = False) -> Array:
    """Gives a new array with only the first of each value."""
    kept, keys, collections = Array(), set(), Array()
    for position in range(1, len(array.items) + 1):
        item = _existing(array, position)
        if is_simple(item):
            if (key := simple_key(item, ignore_case)) not in keys:
                keys.add(key)
                kept.items.append(item)
        elif not any(positions_of(collections, item, ignore_case)):
            collections.items.append(item)
            kept.items.append(item)
    return kept


@builtin(
    "arrayToList",
    "array.toList",
    reads=Reads.TEXTS,
    lucee=audits.BY_POSITION,
    shows=True,
    aliases=aliases(delimiter="delimiters"),
    takes_column=True,
)
def array_to_list(array: Array, delimiter: str = ",") -> str:
    """Joins the items into a string."""
    return joined(map(to_string, array.items), delimiter)


@builtin("arrayToStruct", "array.toStruct", reads=Reads.TEXTS, lucee=audits.POSITIONS_FIRST)
def array_to_struct(array: Array, value_as_key: bool = False) -> Struct:
    """Gives an ordered struct from position to item, or with `valueAsKey` from item to position."""
    filled = [(float(at), item) for at, item in enumerate(array.items, 1) if item is not None]
    pairs = ((to_string(item), at) if value_as_key else (to_string(at), item) for at, item in filled)
    return Struct(pairs, ordered=True)


def _numbers(array: Array) -> list[float]:
    numbers = []
    for position, item in enumerate(array.items, 1):
        if item is None:
            raise CfmlError(f"there is no element at position [{position}] or the element is null")
        try:
            numbers.append(to_number(item))
        except CfmlError:
            raise cannot_cast(item, "numeric") from None
    return numbers


@builtin("arraySum", "array.sum", reads=Reads.ITEMS, lucee=audits.BY_POSITION, shows=True)
def total(array: Array) -> float:
    """Adds up the items."""
    # From Python 3.12, `sum` corrects rounding errors, which Java keeps.
    result = 0.0
    for number in _numbers(array):
        result += number
    return result


@builtin("arrayAvg", "array.avg", reads=Reads.ITEMS, lucee=audits.BY_POSITION, shows=True)
def mean(array: Array) -> float:
    """Gives the mean of the items, or 0 for an empty array."""
    return total(array) / (len(array.items) or 1)


@builtin("arrayMedian", "array.median", reads=Reads.ITEMS, lucee=audits.BY_POSITION)
def median(array: Array) -> float:
    """Gives the middle value of the items, or 0 for an empty array."""
    numbers = sorted(_numbers(array)) or [0.0]
    return (numbers[len(numbers) // 2] + numbers[(len(numbers) - 1) // 2]) / 2


@builtin("arrayMin", "array.min", reads=Reads.ITEMS, lucee=audits.BY_POSITION, shows=True)
def smallest(array: Array) -> float:
    """Gives the smallest item, or 0 for an empty array."""
    return min(_numbers(array), default=0.0)


@builtin("arrayMax", "array.max", reads=Reads.ITEMS, lucee=audits.BY_POSITION, shows=True)
def largest(array: Array) -> float:
    """Gives the largest item, or 0 for an empty array."""
    return max(_numbers(array), default=0.0)

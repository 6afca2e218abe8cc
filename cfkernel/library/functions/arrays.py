"""Making, reading and searching arrays. The functions that change one are in `array_changes`."""

from __future__ import annotations

from collections.abc import Iterator

from cfkernel.library.functions._checks import aliases, check_size, invalid_argument, joined
from cfkernel.library.registry import builtin
from cfkernel.machine.access import inspect
from cfkernel.machine.calls import call
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import cannot_cast, is_simple, to_boolean, to_number, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function, Steps
from cfkernel.values.operators import equals


def item_at(array: Array, position: int) -> Value:
    return array.items[position - 1] if 1 <= position <= len(array.items) else None


def _same(first: Value, second: Value, ignore_case: bool) -> bool:
    """Compares content to any depth: simple values as text or, with `ignore_case`, as `==` does."""
    pending, seen = [(first, second)], {}
    while pending:
        one, other = pair = pending.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        # Holding the pair keeps its ids from being reused.
        seen[id(one), id(other)] = pair
        if isinstance(one, Array) and isinstance(other, Array) and len(one.items) == len(other.items):
            pending += zip(one.items, other.items, strict=True)
        elif isinstance(one, Struct) and isinstance(other, Struct) and one.size() == other.size():
            pending += [(value, other.get(key)) for key, value in one.items()]
        elif not (is_simple(one) and is_simple(other) and _same_simple(one, other, ignore_case)):
            return False
    return True


def _same_simple(first: Value, second: Value, ignore_case: bool) -> bool:
    return equals(first, second) if ignore_case else to_string(first) == to_string(second)


def positions_of(array: Array, value: Value, ignore_case: bool) -> Iterator[int]:
    same = _same_simple if is_simple(value) else _same
    for position, item in enumerate(array.items, 1):
        if item is not None and is_simple(item) == is_simple(value) and same(item, value, ignore_case):
            yield position


@builtin("arrayNew", aliases=aliases(dimension="dimensions", type="typename", synchronized="isSynchronized"))
def array_new(dimension: int = 1, type_: str = "", synchronized: bool = True) -> Array:
    """Makes an empty array."""
    if dimension > 3:
        raise CfmlError("Array Dimension must be between 1 and 3")
    if dimension > 1:
        raise Refusal(f"arrayNew({dimension}) is not supported.", hint=say("hint.array.dimensions"))
    if type_.lower() not in ("", "any") or not synchronized:
        raise Refusal("Typed and unsynchronized arrays are not supported.", hint=say("hint.array.plain"))
    return Array()


@builtin("arrayLen", "array.len", "array.size")
def array_len(array: Array) -> float:
    """Counts the items of an array."""
    return float(len(array.items))


@builtin("arrayIsEmpty", "array.isEmpty")
def array_is_empty(array: Array) -> bool:
    """Tells whether an array has no items."""
    return not array.items


@builtin("arrayIsDefined", "array.isDefined", "array.indexExists", also=["arrayIndexExists"])
def array_is_defined(array: Array, index: int) -> bool:
    """Tells whether an array has a value at a position."""
    return item_at(array, index) is not None


def _existing(array: Array, position: int) -> Value:
    if position > len(array.items):
        raise CfmlError(f"Array index [{position}] out of range, array size is [{len(array.items)}]")
    if array.items[position - 1] is None:
        raise CfmlError(f"Element at position [{position}] does not exist in list")
    return array.items[position - 1]


@builtin("arrayFirst", "array.first")
def array_first(array: Array) -> Value:
    """Gives the first item."""
    if not array.items:
        raise CfmlError("Cannot return first element of array; array is empty")
    return _existing(array, 1)


@builtin("arrayLast", "array.last")
def array_last(thread: Thread, array: Array) -> Steps:
    """Gives the last item; it reads the size first, so it can fail while another thread removes items."""
    yield from inspect(thread, array, "arrayLast")
    size = len(array.items)
    if not size:
        raise CfmlError("Cannot return last element of array; array is empty")
    yield from inspect(thread, array, "arrayLast", size)
    return _existing(array, size)


def _search(thread: Thread, name: str, array: Array, wanted: Value, every: bool) -> Steps:
    """The positions of the items that equal `wanted` or, if it is a function, that pass it."""
    yield from inspect(thread, array, name)
    if not isinstance(wanted, Function):
        return [float(position) for position in positions_of(array, wanted, ignore_case=False)]
    found: list[float] = []
    size, position = len(array.items), 0
    while position < size and (every or not found):
        position += 1
        yield from inspect(thread, array, name, position)
        item = item_at(array, position)
        if item is not None:
            verdict = yield from call(thread, wanted, item)
            try:
                found += [float(position)] if to_boolean(verdict) else []
            except CfmlError:
                reason = f"return value of the function [{wanted.code.name}] cannot be casted to a boolean value."
                raise invalid_argument("ArrayFind", 2, "function", reason) from None
    return found


_WANTED = aliases(value="value_or_closure object closure function udf callback")


@builtin("arrayFind", "array.find", aliases=_WANTED)
def array_find(thread: Thread, array: Array, value: Value) -> Steps:
    """Gives the position of the first item that equals `value`, or passes it if it is a function, or 0."""
    found = yield from _search(thread, "arrayFind", array, value, every=False)
    return found[0] if found else 0.0


@builtin("arrayFindAll", "array.findAll", aliases=_WANTED)
def array_find_all(thread: Thread, array: Array, value: Value) -> Steps:
    """Gives the positions of all the items that equal `value`, or pass it if it is a function."""
    found = yield from _search(thread, "arrayFindAll", array, value, every=True)
    return Array(found)


@builtin("arrayFindNoCase", "array.findNoCase", aliases=aliases(value="object"))
def array_find_no_case(array: Array, value: Value) -> float:
    """Gives the position of the first item that equals `value` in any case, or 0."""
    return float(next(positions_of(array, value, ignore_case=True), 0))


@builtin("arrayFindAllNoCase", "array.findAllNoCase")
def array_find_all_no_case(array: Array, value: Value) -> Array:
    """Gives the positions of all the items that equal `value` in any case."""
    return Array([float(position) for position in positions_of(array, value, ignore_case=True)])


@builtin("arrayContains", "array.contains", aliases=aliases(haystack="array arr", needle="object obj o"))
def array_contains(haystack: Array, needle: Value, substring_match: bool = False) -> float:
    """Gives the position of the first item that equals `needle`, or 0; case matters."""
    if substring_match:
        part = to_string(needle)
        return next((at + 1.0 for at, item in enumerate(haystack.items) if part in to_string(item)), 0.0)
    return float(next(positions_of(haystack, needle, ignore_case=False), 0))


@builtin(
    "arrayContainsNoCase", "array.containsNoCase", aliases=aliases(haystack="array arr", needle="value object obj o")
)
def array_contains_no_case(haystack: Array, needle: Value, substring_match: bool = False) -> float:
    """Gives the position of the first item that equals `needle` in any case, or 0."""
    if substring_match:
        part = to_string(needle).lower()
        return next((at + 1.0 for at, item in enumerate(haystack.items) if part in to_string(item).lower()), 0.0)
    return array_find_no_case(haystack, needle)


@builtin("arraySlice", "array.slice")
def array_slice(array: Array, offset: int, length: int = 0) -> Array:
    """Gives a new array of `length` items from position `offset`, or of all the rest."""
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
    return Array(array.items[start : end if end > 0 else size])


@builtin("arrayMid", "array.mid")
def array_mid(array: Array, start: int, count: int = -1) -> Array:
    """Gives a new array of at most `count` items from position `start`."""
    if start < 1:
        raise invalid_argument("ArrayMid", 2, "start", f"Parameter which is now [{start}] must be a positive integer")
    if count < -1:
        reason = f"Parameter which is now [{count}] must be a non-negative integer or -1 (for string length)"
        raise invalid_argument("ArrayMid", 3, "count", reason)
    return Array(array.items[start - 1 : None if count == -1 else start - 1 + count])


@builtin("arrayReverse", "array.reverse")
def array_reverse(array: Array) -> Array:
    """Gives a new array with the items in the opposite order."""
    return Array(array.items[::-1])


@builtin("arrayMerge", "array.merge")
def array_merge(array1: Array, array2: Array, leave_index: bool = False) -> Array:
    """Gives a new array with the items of both; with `leaveIndex`, the second only fills the first's gaps."""
    if not leave_index:
        check_size(len(array1.items) + len(array2.items))
        return Array(array1.items + array2.items)
    kept = [item_at(array2, at) if item is None else item for at, item in enumerate(array1.items, 1)]
    return Array(kept + array2.items[len(kept) :])


@builtin("arrayRemoveDuplicates", "array.removeDuplicates")
def array_remove_duplicates(array: Array, ignore_case: bool = False) -> Array:
    """Gives a new array with only the first of each value."""
    kept, texts = Array(), set()
    for item in array.items:
        if is_simple(item):
            text = to_string(item).lower() if ignore_case else to_string(item)
            if text not in texts:
                texts.add(text)
                kept.items.append(item)
        elif item is not None and not any(positions_of(kept, item, ignore_case)):
            kept.items.append(item)
    return kept


@builtin("arrayToList", "array.toList", aliases=aliases(delimiter="delimiters"))
def array_to_list(array: Array, delimiter: str = ",") -> str:
    """Joins the items into a string."""
    return joined(map(to_string, array.items), delimiter)


@builtin("arrayToStruct", "array.toStruct")
def array_to_struct(array: Array, value_as_key: bool = False) -> Struct:
    """Gives a struct from position to item, or with `valueAsKey` from item to position."""
    filled = [(float(at), item) for at, item in enumerate(array.items, 1) if item is not None]
    return Struct((to_string(item), at) if value_as_key else (to_string(at), item) for at, item in filled)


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


@builtin("arraySum", "array.sum")
def total(array: Array) -> float:
    """Adds up the items."""
    # From Python 3.12, `sum` corrects rounding errors, which Java keeps.
    result = 0.0
    for number in _numbers(array):
        result += number
    return result


@builtin("arrayAvg", "array.avg")
def mean(array: Array) -> float:
    """Gives the mean of the items, or 0 for an empty array."""
    return total(array) / (len(array.items) or 1)


@builtin("arrayMedian", "array.median")
def median(array: Array) -> float:
    """Gives the middle value of the items, or 0 for an empty array."""
    numbers = sorted(_numbers(array)) or [0.0]
    return (numbers[len(numbers) // 2] + numbers[(len(numbers) - 1) // 2]) / 2


@builtin("arrayMin", "array.min")
def smallest(array: Array) -> float:
    """Gives the smallest item, or 0 for an empty array."""
    return min(_numbers(array), default=0.0)


@builtin("arrayMax", "array.max")
def largest(array: Array) -> float:
    """Gives the largest item, or 0 for an empty array."""
    return max(_numbers(array), default=0.0)

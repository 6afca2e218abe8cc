"""Arrays, Collections, Random and UUID."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cfkernel.library.checks import check_size
from cfkernel.library.java.contents import SLOTS, Contents, natural_order
from cfkernel.library.java.lists import ArrayList, Iterator
from cfkernel.library.java.maps import ConcurrentTable
from cfkernel.library.java.methods import (
    JavaObject,
    Statics,
    equals,
    illegal_argument,
    java_error,
    java_text,
    method,
    no_static_match,
    table,
    unsupported_here,
)
from cfkernel.library.java.tables import HashMap, HashSet
from cfkernel.library.numbers._java_random import congruential, first_state
from cfkernel.library.numbers.randomness import random_uuid
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import mutate
from cfkernel.values.casts import type_name
from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import NO_SUCH_ELEMENT, OUT_OF_BOUNDS
from cfkernel.values.functions import Steps
from cfkernel.values.guards import UNLOCKED, Guard
from cfkernel.values.integers import wrapped
from cfkernel.values.opaque import Unguarded, is_collection


def _range_of(items: list[Value], start: int, end: int) -> Array:
    if not 0 <= start <= min(end, len(items)):
        raise illegal_argument(f"{start} > {end}") if start > end else java_error(OUT_OF_BOUNDS)
    check_size(end - start)
    return Array(items[start:end] + [None] * (end - len(items)))


def _same_items(first: list[Value], second: list[Value]) -> bool:
    return len(first) == len(second) and all(map(equals, first, second))


def _extreme(choose: Callable[..., Value]) -> tuple[Value, ...]:
    def apply(items: list[Value]) -> Value:
        if not items:
            raise java_error(NO_SUCH_ELEMENT)
        return choose(items, key=natural_order(items))

    return apply, "items"


def _copies(count: int, value: Value) -> Array:
    if count < 0:
        raise illegal_argument(f"List length = {count}")
    check_size(count)
    return Array([value] * count)


def _swapped(items: list[Value], first: int, second: int) -> list[Value]:
    if not (0 <= first < len(items) and 0 <= second < len(items)):
        raise java_error(OUT_OF_BOUNDS)
    items[first], items[second] = items[second], items[first]
    return items


def _rotated(items: list[Value], by: int) -> list[Value]:
    cut = -by % len(items) if items else 0
    return items[cut:] + items[:cut]


def _rearrange(thread: Thread, array: Array, effect: Effect, arranged: Callable[[list[Value]], list[Value]]) -> Steps:
    def change() -> None:
        array.items[:] = arranged(array.items)
        for item in array.items if array.shared else ():
            share(item)

    return mutate(thread, array, effect, change)


def _in_place(name: str, arranged: Callable[..., list[Value]], kinds: str = "") -> Value:
    effect = Effect(name, Reads.ITEMS, Changes.ALL)

    def apply(self: Statics, thread: Thread, array: Array, *given: Value) -> Steps:
        return _rearrange(thread, array, effect, lambda items: arranged(items, *given))

    return method(name, f"array {kinds}")(apply)


_SORT = _in_place("sort", lambda items: sorted(items, key=natural_order(items)))
_FILL = _in_place("fill", lambda items, value: [value] * len(items), "any")


def _give_a_lock(container: Value) -> None:
    if isinstance(container, Unguarded):
        container.synchronised = True  # type: ignore[misc]
    elif type(container) is Struct:
        container.table = container.table._replace(guard=Guard.SYNCHRONIZED)
    else:
        raise unsupported_here(Words("feature.java.synchronizing", type=type_name(container)))


class Arrays(Statics):
    __slots__ = ()

    package, title = "java.util", "Arrays"
    plain = table(
        asList=(Array, "items"),
        equals=(_same_items, "items items"),
        copyOf=(lambda items, length: _range_of(items, 0, length), "items int"),
        copyOfRange=(_range_of, "items int int"),
    )
    as_a_text = table(Reads.DEEP, toString=(lambda items: java_text(Array(items)), "items"))
    sort, fill = _SORT, _FILL


class Collections(Statics):
    __slots__ = ()

    package, title = "java.util", "Collections"
    plain = table(
        max=_extreme(max),
        min=_extreme(min),
        frequency=(lambda items, value: sum(equals(each, value) for each in items), "items any"),
        nCopies=(_copies, "int any"),
    )
    sort, fill = _SORT, _FILL
    reverse = _in_place("reverse", lambda items: items[::-1])
    swap = _in_place("swap", _swapped, "int int")
    rotate = _in_place("rotate", _rotated, "int")

    empty = table(
        emptyList=(Array, ""),
        emptyMap=(lambda: HashMap.made_by(None), ""),
        emptySet=(lambda: HashSet.made_by(None), ""),
        enumeration=(Iterator, "items"),
    )
    single = table(singletonList=(lambda value: Array([value]), "any"))

    @method("list", "Enumeration")
    def listed(self, thread: Thread, enumeration: Iterator) -> Steps:
        items = yield from enumeration.rest(thread)
        return ArrayList.made_by(thread).start(thread, items)

    @method("synchronizedMap synchronizedList synchronizedSet synchronizedCollection synchronizedSortedMap", "any")
    def synchronised(self, thread: Thread, container: Value) -> Steps:
        """Java wraps it. Here it gets the lock itself, which differs only for code that goes round the wrapper."""
        if not (is_collection(container) or isinstance(container, HashSet | ConcurrentTable)):
            raise no_static_match(f"{self.java_name()}.synchronizedMap", [container])
        if isinstance(container, Unguarded) or container.guard in UNLOCKED:
            effect = self.methods["synchronizedmap"].effect.changing(Changes.ALL)
            yield from mutate(thread, container, effect, partial(_give_a_lock, container))
        return container

    @method("shuffle", "array")
    def shuffle(self, thread: Thread, array: Array) -> Steps:
        return _rearrange(
            thread,
            array,
            self.methods["shuffle"].effect.changing(Changes.ALL),
            lambda items: thread.random.sample(items, len(items)),
        )


class Random(Contents, JavaObject):
    """With a seed it gives Java's numbers. Without one, it takes its seed from the thread that first uses it."""

    __slots__ = SLOTS

    title = "Random"

    def _next(self, thread: Thread, bits: int) -> int:
        state = int(self.data["state"]) if self.data else thread.random.getrandbits(48)
        state, result = congruential(state, bits)
        self.data["state"] = float(state)
        return result

    @method("init", "", "long")
    def init(self, thread: Thread, *seed: int) -> Value:
        made = self.start(thread)
        for each in seed:
            made.set_seed(thread, each)
        return made

    @method("setSeed", "long", changes=Changes.ALL)
    def set_seed(self, thread: Thread, seed: int) -> None:
        self.data["state"] = float(first_state(seed))

    @method("nextInt", "", "int", changes=Changes.TAKE)
    def next_int(self, thread: Thread, bound: int | None = None) -> int:
        if bound is None:
            return wrapped(self._next(thread, 32), 32)
        if bound <= 0:
            raise illegal_argument("bound must be positive")
        if bound.bit_count() == 1:
            return bound * self._next(thread, 31) >> 31
        while (drawn := self._next(thread, 31)) - drawn % bound + bound > 2**31:
            pass
        return drawn % bound

    @method("nextDouble", changes=Changes.TAKE)
    def next_double(self, thread: Thread) -> float:
        return ((self._next(thread, 26) << 27) + self._next(thread, 27)) / 2**53

    @method("nextBoolean", changes=Changes.TAKE)
    def next_boolean(self, thread: Thread) -> bool:
        return bool(self._next(thread, 1))


class Identifier(JavaObject):
    __slots__ = ()

    package, title = "java.util", "UUID"

    def as_text(self) -> str:
        return str(self.data["text"])

    text = method("toString")(lambda self, thread: self.as_text())


class Identifiers(Statics):
    __slots__ = ()

    package, title = "java.util", "UUID"

    @method("randomUUID")
    def random_uuid(self, thread: Thread) -> Identifier:
        made = Identifier()
        made.data["text"] = str(random_uuid(thread))
        return made


OFFERED = (Arrays, Collections, Random, Identifiers)

"""ConcurrentLinkedQueue, LinkedBlockingQueue and ArrayBlockingQueue."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.library.java.clock import TimeUnit, microseconds
from cfkernel.library.java.contents import end_of
from cfkernel.library.java.methods import (
    CONCURRENT,
    Given,
    JavaObject,
    JavaType,
    equals,
    illegal_argument,
    java_error,
    method,
    no_match,
    not_null,
)
from cfkernel.machine.events import Key
from cfkernel.machine.synchronisers import Need, Operation, Synchroniser, perform
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.access import mutate
from cfkernel.values.casts import INT_MAX, to_string
from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.effects import Changes, Commutes, Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Steps

MOST_SHOWN = 50


class Queue(JavaObject, Synchroniser):
    __slots__ = ()

    copied, settings = True, ("capacity", "stand-in")

    def __init__(self, thread: Thread, given: int | Array = INT_MAX) -> None:
        if isinstance(given, int) and given <= 0:
            raise illegal_argument()
        items = Array(list(map(not_null, given.items)) if isinstance(given, Array) else [])
        share(items)
        super().__init__(items=items, capacity=given if isinstance(given, int) else INT_MAX)

    @property
    def queued(self) -> list[Value]:
        items: list[Value] = self.data["items"].items
        return items

    @property
    def bounded(self) -> bool:
        return bool(self.data["capacity"] != INT_MAX)

    def parts(self) -> tuple[Struct | Array, ...]:
        return self, self.data["items"]

    def mark(self, key: Key) -> tuple[Value, ...]:
        return (len(self.queued),)

    def on_show(self) -> dict[str, Value]:
        shown = {"class": self.title} | ({"capacity": self.data["capacity"]} if self.bounded else {})
        items = {f"item {position}": item for position, item in enumerate(self.queued[:MOST_SHOWN], 1)}
        return shown | {"size": len(self.queued)} | items

    def satisfies(self, need: Need) -> bool:
        return bool(self.queued if need.reason == "take" else len(self.queued) < self.data["capacity"])

    def progress(self, need: Need) -> dict[str, Value]:
        return {"count": len(self.queued)}

    def _offer(self, item: Value) -> bool:
        if has_room := self.satisfies(Need("put")):
            share(item)
            self.queued.append(item)
        return has_room

    def _adding(self, item: Value, action: Callable[[], Value], need: Need | None = None) -> Operation:
        not_null(item)
        operation = Operation(action, gives=True, takes=self.bounded, need=need)
        operation.reads, operation.changes = Reads.SIZE, Changes.APPEND
        operation.commutes = Commutes.NEVER if self.bounded else Commutes.IF_ITEMS_UNREAD
        return operation

    def _poll(self) -> Value:
        return self.queued.pop(0) if self.queued else None

    def _head(self) -> Value:
        return end_of(self.queued, 0)

    def _find(self, item: Value) -> int | None:
        return next((index for index, each in enumerate(self.queued) if equals(each, item)), None)

    @method("add", "any")
    def add(self, thread: Thread, item: Value) -> Operation:
        def add() -> bool:
            if not self._offer(item):
                raise java_error("java.lang.IllegalStateException", "Queue full")
            return True

        return self._adding(item, add)

    @method("offer", "any")
    def offer(self, thread: Thread, item: Value) -> Operation:
        return self._adding(item, lambda: self._offer(item))

    @method("poll", runs_out="quietly")
    def poll(self, thread: Thread) -> Operation:
        return Operation(self._poll, gives=self.bounded, consumes=True)

    @method("remove", "", "any", runs_out="by error")
    def remove(self, thread: Thread, *item: Value) -> Operation:
        def remove() -> Value:
            index = self._find(item[0] if item else self._head())
            removed = None if index is None else self.queued.pop(index)
            return removed is not None if item else removed

        return Operation(remove, gives=self.bounded)

    @method("peek")
    def peek(self, thread: Thread) -> Operation:
        return Operation(lambda: self.queued[0] if self.queued else None, looks=True)

    @method("element", runs_out="by error")
    def element(self, thread: Thread) -> Operation:
        return Operation(self._head)

    @method("contains", "any")
    def contains(self, thread: Thread, item: Value) -> Operation:
        return Operation(lambda: self._find(item) is not None)

    @method("size")
    def length(self, thread: Thread) -> Operation:
        return Operation(lambda: len(self.queued), looks=True, reads=Reads.SIZE)

    @method("isEmpty")
    def is_empty(self, thread: Thread) -> Operation:
        return Operation(lambda: not self.queued, looks=True, reads=Reads.SIZE)

    @method("clear")
    def empty(self, thread: Thread) -> Operation:
        return Operation(lambda: self.queued.clear(), takes=False)

    @method("toArray")
    def to_array(self, thread: Thread) -> Operation:
        return Operation(lambda: Array(list(self.queued)))

    @method("toString")
    def text(self, thread: Thread) -> Operation:
        return Operation(lambda: f"[{', '.join(map(to_string, self.queued))}]")


class BlockingQueue(Queue):
    __slots__ = ()

    supertypes = (f"{CONCURRENT}.BlockingQueue",)

    def stand_in(self) -> JavaType:
        """Once a pool has it, its tasks are that pool's state."""
        found: JavaType = self.data.get("stand-in", self)
        return found

    @method("put", "any")
    def put(self, thread: Thread, item: Value) -> Operation:
        def put() -> None:
            self._offer(item)

        return self._adding(item, put, Need("put"))

    @method("take", runs_out="quietly")
    def take(self, thread: Thread) -> Operation:
        return Operation(self._poll, gives=self.bounded, consumes=True, need=Need("take"))

    @method("offer", "any", "any long unit")
    def offer_within(self, thread: Thread, item: Value, amount: int = 0, unit: TimeUnit | None = None) -> Operation:
        operation = self.offer(thread, item)
        if unit is not None:
            operation.need, operation.timeout, operation.otherwise = Need("put"), microseconds(amount, unit), False
        return operation

    @method("poll", "", "long unit", runs_out="quietly")
    def poll_within(self, thread: Thread, amount: int = 0, unit: TimeUnit | None = None) -> Operation:
        operation = self.poll(thread)
        if unit is not None:
            operation.need, operation.timeout = Need("take"), microseconds(amount, unit)
        return operation

    @method("remainingCapacity")
    def remaining_capacity(self, thread: Thread) -> Operation:
        return Operation(lambda: self.data["capacity"] - len(self.queued), reads=Reads.SIZE)

    @method("drainTo", "array", "array int", runs_out="quietly")
    def drain_to(self, thread: Thread, target: Array, most: int = INT_MAX) -> Steps:
        def drain() -> Array:
            drained = Array(self.queued[: max(0, most)])
            del self.queued[: max(0, most)]
            return drained

        taken = yield from perform(thread, self, "drainTo", Operation(drain, gives=self.bounded))
        if taken.items:
            yield from mutate(
                thread,
                target,
                self.methods["drainto"].effect.changing(Changes.APPEND),
                lambda: target.items.extend(taken.items),
            )
        return len(taken.items)


class ConcurrentLinkedQueue(Queue):
    __slots__ = ()

    title = "ConcurrentLinkedQueue"
    constructors = ("", "array")

    def lacks(self, name: str, given: Given) -> CfmlError:
        if name.lower() not in BlockingQueue.methods:
            return super().lacks(name, given)
        error = no_match("method", f"{self.java_name()}.{name}", given)
        error.hint = say("hint.java.never-blocks")
        return error


class LinkedBlockingQueue(BlockingQueue):
    __slots__ = ()

    title = "LinkedBlockingQueue"
    constructors = ("", "int", "array")


class ArrayBlockingQueue(BlockingQueue):
    __slots__ = ()

    title = "ArrayBlockingQueue"
    constructors = ("int", "int boolean", "int boolean array")

    def __init__(self, thread: Thread, capacity: int, fair: bool = False, items: Array | None = None) -> None:
        if fair or items is not None:
            raise Refusal(
                Words("refusal.java.fair-queue"),
                hint=say("hint.use-lucee"),
            )
        super().__init__(thread, capacity)

"""AtomicInteger, AtomicLong, AtomicBoolean and AtomicReference."""

from __future__ import annotations

from typing import ClassVar

from cfkernel.library.java.methods import CONCURRENT, Given, JavaObject, equals, method, no_match
from cfkernel.machine.synchronisers import Operation, Synchroniser
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.access import AS_TEXT
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Value, share
from cfkernel.values.effects import Commutes
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.integers import wrapped

_TAKE_A_LAMBDA = ("updateandget", "getandupdate", "accumulateandget", "getandaccumulate")
_EXACT = 2**53


def _takes_a_lambda(name: str, given: Given) -> bool:
    """Lucee would take a component there, which we refuse."""
    return name.lower() in _TAKE_A_LAMBDA and any(isinstance(each, Function) for each in given)


class Atomic(JavaObject, Synchroniser):
    __slots__ = ()

    package = f"{CONCURRENT}.atomic"
    contested, settings = True, ()
    initial: ClassVar[Value]
    constructors = ("", "own")

    def __init__(self, thread: Thread, *value: Value) -> None:
        super().__init__(value=None)
        self.swap(value[0] if value else self.initial)

    def swap(self, value: Value) -> Value:
        share(value)
        old, self.data["value"] = self.data["value"], value
        return old

    def lacks(self, name: str, given: Given) -> CfmlError:
        if not _takes_a_lambda(name, given):
            return super().lacks(name, given)
        error = no_match("method", f"{self.java_name()}.{name}", given)
        error.hint = say("hint.java.lambda.atomic")
        return error

    @method("get")
    def read(self, thread: Thread) -> Operation:
        return Operation(lambda: self.data["value"], looks=True)

    @method("toString")
    def text(self, thread: Thread) -> Operation:
        def describe() -> str:
            note_read(thread, self.data["value"], effect=AS_TEXT)
            return "null" if self.data["value"] is None else to_string(self.data["value"])

        return Operation(describe)

    @method("set lazySet", "own")
    def write(self, thread: Thread, value: Value) -> Operation:
        def store() -> None:
            self.swap(value)

        return Operation(store, gives=True, takes=False, overwrites=True)

    @method("getAndSet", "own")
    def get_and_set(self, thread: Thread, value: Value) -> Operation:
        return Operation(lambda: self.swap(value), gives=True)

    @method("compareAndSet", "own own")
    def compare_and_set(self, thread: Thread, expected: Value, value: Value) -> Operation:
        def attempt() -> bool:
            if matches := equals(self.data["value"], expected):
                self.swap(value)
            return matches

        return Operation(attempt, gives=True, compares=True)


class AtomicNumber(Atomic):
    """To Lucee it is a number, which `duplicate` leaves alone."""

    __slots__ = ()

    initial = 0
    passes_for_simple = True
    passes_for_object = False
    fits = ("string", "numeric", "number", "boolean", "bool", "date")

    def swap(self, value: Value) -> Value:
        if self.holds == "int":
            value = wrapped(value, 32)
        elif abs(value) > _EXACT:
            raise Refusal(Words("refusal.java.atomic-long", limit=_EXACT), "limit")
        return super().swap(value)

    def lacks(self, name: str, given: Given) -> CfmlError:
        if not _takes_a_lambda(name, given):
            return super().lacks(name, given)
        return CfmlError(f"The function [{name}] does not exist in the Numeric.", hint=say("hint.java.lambda.atomic"))

    def as_text(self) -> str:
        return str(self.data["value"])

    def _add(self, amount: int, *, then_get: bool) -> Operation:
        def add() -> Value:
            old = self.swap(self.data["value"] + amount)
            return self.data["value"] if then_get else old

        return Operation(add, gives=True, commutes=Commutes.IF_RESULT_DISCARDED)

    @method("intValue longValue doubleValue")
    def number(self, thread: Thread) -> Operation:
        return self.read(thread)

    @method("addAndGet", "own")
    def add_and_get(self, thread: Thread, amount: int) -> Operation:
        return self._add(amount, then_get=True)

    @method("getAndAdd", "own")
    def get_and_add(self, thread: Thread, amount: int) -> Operation:
        return self._add(amount, then_get=False)

    @method("incrementAndGet")
    def increment_and_get(self, thread: Thread) -> Operation:
        return self._add(1, then_get=True)

    @method("getAndIncrement")
    def get_and_increment(self, thread: Thread) -> Operation:
        return self._add(1, then_get=False)

    @method("decrementAndGet")
    def decrement_and_get(self, thread: Thread) -> Operation:
        return self._add(-1, then_get=True)

    @method("getAndDecrement")
    def get_and_decrement(self, thread: Thread) -> Operation:
        return self._add(-1, then_get=False)


class AtomicInteger(AtomicNumber):
    __slots__ = ()

    title, holds = "AtomicInteger", "int"


class AtomicLong(AtomicNumber):
    __slots__ = ()

    title, holds = "AtomicLong", "long"

    @method("intValue")
    def low_bits(self, thread: Thread) -> Operation:
        return Operation(lambda: wrapped(self.data["value"], 32), looks=True)


class AtomicBoolean(Atomic):
    __slots__ = ()

    title, holds, initial, copied = "AtomicBoolean", "boolean", False, True


class AtomicReference(Atomic):
    __slots__ = ()

    title, holds, initial, copied = "AtomicReference", "any", None, True

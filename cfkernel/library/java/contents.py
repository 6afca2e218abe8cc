"""What Java's ordinary containers have in common: each call is one step, as a built-in's is on an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from cfkernel.library.java.methods import JavaType, Method, java_error, java_text, method
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import inspect, mutate
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import is_number, type_name
from cfkernel.values.containers import Reference, Value, share
from cfkernel.values.effects import Changes, Reads
from cfkernel.values.errors import NO_SUCH_ELEMENT
from cfkernel.values.fields import FIXED, STATE
from cfkernel.values.functions import Steps
from cfkernel.values.text import units

SLOTS = {"awaits_init": STATE, "maker": FIXED, "synchronised": STATE}
_INSTANCE = "#instance"


class Contents(JavaType):
    """`createObject` gives an empty one, which its first `init` fills. Each later `init` makes another.

    A subclass is also an array, a struct or an opaque value, and has `SLOTS`.
    """

    __slots__ = ()

    package = "java.util"

    @classmethod
    def made_by(cls, thread: Thread | None, *, awaits_init: bool = False) -> Self:
        made: Value = cls()
        made.synchronised = False
        made.maker, made.awaits_init = "" if thread is None else thread.path, awaits_init
        return made  # type: ignore[no-any-return]

    def blank(self) -> Value:
        return self.made_by(None)

    empty_twin = blank

    def fill(self, source: Value) -> None:
        """Takes what the constructor was given."""
        raise NotImplementedError

    def only_key(self, thread: Thread, name: str, arguments: Sequence[Value]) -> str | None:
        """The key of the one entry that a call touches, if it disturbs no other."""
        return None

    def start(self, thread: Thread, source: Value = 0) -> Value:
        made = self if getattr(self, "awaits_init", False) else self.made_by(thread)
        if not isinstance(source, int):
            made.fill(source)
        return made

    @method("toString", reads=Reads.DEEP)
    def describe(self, thread: Thread) -> str:
        return java_text(self)


def constructor(*overloads: str) -> Callable[..., Value]:
    """Declares `init`. A number is a capacity, which makes no difference here."""
    return method("init", "", *overloads, "int")(lambda self, thread, *source: self.start(thread, *source))


def awaits_init(thread: Thread, value: Value) -> bool:
    """Whether it still stands for its class."""
    if not isinstance(value, Contents):
        return False
    note_read(thread, value, _INSTANCE)
    return getattr(value, "awaits_init", False)


def call_on_contents(thread: Thread, owner: Value, called: Method, arguments: Sequence[Value]) -> Steps:
    def act() -> Value:
        result = called.implementation(owner, thread, *arguments)
        if owner.awaits_init:
            # Any first call makes the instance, even one that only reads.
            owner.awaits_init = False
            if owner.shared:
                thread.machine.emit("bind", thread, None, owner, _INSTANCE)
        for each in _parts(arguments) if effect.changes and owner.shared else ():
            share(each)
        return result

    effect = (
        called.effect.changing(Changes.ALL) if called.name == "init" and awaits_init(thread, owner) else called.effect
    )
    if (key := owner.only_key(thread, called.name, arguments)) is not None:
        effect = effect.reading(Reads.KEY).changing(Changes.KEY if effect.changes else Changes.NOTHING)
    if effect.changes:
        return (yield from mutate(thread, owner, effect, act, key))
    if called.name != "init":
        yield from inspect(thread, owner, effect, key)
    return act()


def _parts(values: Sequence[Value]) -> list[Value]:
    found = list(values)
    for each in found:
        found += each if isinstance(each, list | tuple) else ()
    return [each for each in found if isinstance(each, Reference)]


def end_of(items: Sequence[Value], index: int) -> Value:
    """The first item or the last, which an empty container has not."""
    if not items:
        raise java_error(NO_SUCH_ELEMENT)
    return items[index]


def natural_order(items: Sequence[Value]) -> Callable[[Value], Value]:
    """The key by which Java sorts these, which must be all text or all numbers."""
    if all(isinstance(each, str) for each in items):
        return units
    if odd := [each for each in items if not is_number(each)]:
        raise java_error("java.lang.ClassCastException", Words("failure.java.incomparable", type=type_name(odd[0])))
    return float

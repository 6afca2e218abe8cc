"""Java objects and futures, which CFML code reaches only through their methods."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, ClassVar, Self

from cfkernel.messages import Words, say
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import Refusal
from cfkernel.values.guards import Guard


class Opaque(Struct):
    """It is a struct only so that sharing, snapshots, the search and the widget see its state, all of it in `data`.

    `copied`: `duplicate` copies it, where Lucee would otherwise hand back the same object.
    `fits`: the declared types that take it. `may_fit`: those that take it or not by what it holds, which we refuse.
    """

    __slots__ = ()

    title: ClassVar[str]
    copied: ClassVar[bool] = False
    passes_for_struct: ClassVar[bool] = False
    passes_for_simple: ClassVar[bool] = False
    passes_for_object: ClassVar[bool] = True
    fits: ClassVar[tuple[str, ...]] = ("string",)
    may_fit: ClassVar[tuple[str, ...]] = ("binary",)

    def empty_twin(self) -> Self:
        twin = type(self).__new__(type(self))
        Struct.__init__(twin)
        return twin

    @property
    def guard(self) -> Guard:
        return Guard.JAVA

    def misused(self, as_what: str | Words) -> Refusal:
        hint = say("hint.java.opaque")
        return Refusal(Words("refusal.misuse", title=self.title, what=as_what), hint=hint)

    def as_text(self) -> str:
        raise self.misused(Words("misuse.type", type="string"))

    def as_array(self) -> Array | None:
        """A copy of its items, if it is a collection."""
        return None

    def on_show(self) -> dict[str, Value]:
        return {"class": self.title} | self.data

    def kept_in_a_copy(self) -> dict[str, Value]:
        return self.data

    def items(self) -> list[tuple[str, Value]]:
        return list(self.on_show().items())

    def get(self, key: str) -> Value:
        raise self.misused(Words("misuse.struct"))

    def set(self, key: str, value: Value) -> None:
        raise self.misused(Words("misuse.struct"))

    def keys(self) -> list[str]:
        raise self.misused(Words("misuse.collection"))

    def size(self) -> int:
        """`len` takes it for text."""
        return len(self.as_text())


def is_collection(value: Value) -> bool:
    """Whether it is one of CFML's own structs or arrays: no query, future or other opaque value."""
    return isinstance(value, Struct | Array) and not isinstance(value, Opaque)


class Keyed:
    """An opaque value whose entries CFML reads and writes as a struct's. Each is a call of its own."""

    __slots__ = ()

    def missing(self, key: str) -> str:
        raise NotImplementedError

    def read_key(self, thread: Any, key: str) -> Generator[Any, Any, Value]:
        raise NotImplementedError

    def write_key(self, thread: Any, key: str, value: Value) -> Generator[Any, Any, Value]:
        raise NotImplementedError


class Portrait(Opaque):
    """What a Java object or a future showed at one moment."""

    __slots__ = ()

    # verbatim: it stands for a class's name.
    title = "Java object"

    def on_show(self) -> dict[str, Value]:
        return self.data


class Unguarded:
    """A Java container that is not made for threads. `maker` is the path of the thread that made it."""

    __slots__ = ()

    title: ClassVar[str]
    maker: str
    # `Collections.synchronizedMap` and its kin make it safe.
    synchronised: bool

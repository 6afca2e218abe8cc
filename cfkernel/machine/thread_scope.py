"""A thread as CFML code sees it: its `thread` scope with Lucee's metadata, and the `cfthread` table."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cfkernel.messages import say
from cfkernel.values.containers import Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import CfmlError
from cfkernel.values.key_order import LINKED, listing

if TYPE_CHECKING:
    from cfkernel.machine.threads import Thread


def _elapsed(thread: Thread) -> float:
    if thread.status == "TERMINATED":
        return 0.0
    if thread.machine.current is not None:
        thread.machine.current.ticks()
    until = thread.machine.clock if thread.ended is None else thread.ended
    return float((until - thread.started + thread.job.drift) // 1000)


_METADATA: dict[str, Callable[[Thread], Value]] = {
    "ELAPSEDTIME": _elapsed,
    "NAME": lambda thread: thread.name,
    "OUTPUT": lambda thread: "" if thread.alive else "".join(thread.output),
    "PRIORITY": lambda thread: thread.priority,
    "STARTTIME": lambda thread: DateTime(thread.date_at(thread.started)),
    "STATUS": lambda thread: thread.status,
    "STACKTRACE": lambda _: "",
    "CHILDTHREADS": lambda thread: thread.children,
    "INTERRUPTED": lambda thread: thread.interrupted,
}


def is_metadata(key: object) -> bool:
    return key in _METADATA or key == "ERROR"


class ThreadScope(Struct):
    """`data` holds the thread's own keys; the metadata is computed when it is read."""

    __slots__ = ("thread",)

    def __init__(self, thread: Thread) -> None:
        super().__init__()
        self.thread = thread
        self.shared = True

    def get(self, key: str) -> Value:
        key, thread = key.upper(), self.thread
        if thread.error and key in ("ERROR", "STATUS") and thread.machine.current is not None:
            thread.noticed = True
        if key in _METADATA:
            return _METADATA[key](thread)
        if key == "ERROR" and thread.error:
            return thread.error.as_struct()
        return self.data.get(key)

    def set(self, key: str, value: Value) -> None:
        if self.thread.machine.current is not self.thread:
            hint = say("hint.thread.scope.owner")
            raise CfmlError(
                "The thread scope cannot be modified from outside the owner thread", "application", hint=hint
            )
        if key.upper() in _METADATA:
            hint = say("hint.thread.scope.reserved", key=key.lower())
            raise CfmlError(f"The metadata [{key}] of the thread scope is readonly", "application", hint=hint)
        super().set(key, value)

    def keys(self) -> list[str]:
        computed = ["childThreads" if key == "CHILDTHREADS" else key for key in _METADATA]
        failed = ["ERROR"] if self.thread.error and "ERROR" not in self.data else []
        own = [key for key, _ in super().items()]
        return own + computed + failed if listing() == "written" else computed + failed + own

    def items(self) -> list[tuple[str, Value]]:
        return [(key, self.get(key)) for key in self.keys()]

    def size(self) -> int:
        return len(self.keys())


class ThreadTable(Struct):
    """The threads that one page or thread started.

    Those of `earlier` cells are always found by name. They are listed only in a cell that has started none itself.
    """

    __slots__ = ("earlier", "used")

    def __init__(self) -> None:
        super().__init__((), LINKED)
        self.shared = True
        self.earlier: dict[str, Value] = {}
        self.used = False

    def blank(self) -> Struct:
        return Struct((), LINKED)

    def own_keys(self) -> list[str]:
        return [key for key, _ in super().items()]

    def items(self) -> list[tuple[str, Value]]:
        return super().items() if self.used else [(scope.thread.name, scope) for scope in self.earlier.values()]

    def size(self) -> int:
        return len(self.data if self.used else self.earlier)

    def set(self, key: str, value: Value) -> None:
        self.used = True
        super().set(key, value)

    def get(self, key: str) -> Value:
        return self.data.get(key.upper()) or self.earlier.get(key.upper())

"""The `cfthread` scope."""

from __future__ import annotations

from cfkernel.values.containers import Struct, Value
from cfkernel.values.fields import STATE
from cfkernel.values.key_order import LINKED


class ThreadTable(Struct):
    """The threads that one page or thread started.

    Those of `earlier` cells are always found by name. They are listed only in a cell that has started none itself.
    """

    __slots__ = {"earlier": STATE, "used": STATE}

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

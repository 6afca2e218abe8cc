"""The exceptions that CFML code makes in order to throw them."""

from __future__ import annotations

from cfkernel.library.java.methods import Statics, java_error, method
from cfkernel.machine.threads import Thread
from cfkernel.values.containers import Value


class Exceptions(Statics):
    __slots__ = ()

    package, title = "java.lang", "Exception"

    @method("init", "", "string")
    def init(self, thread: Thread, message: str | None = None) -> Value:
        return java_error(self.java_name(), message).as_struct()


_NAMES = ("Exception", "RuntimeException", "IllegalArgumentException", "IllegalStateException")
OFFERED = tuple(type(name, (Exceptions,), {"__slots__": (), "title": name}) for name in _NAMES)

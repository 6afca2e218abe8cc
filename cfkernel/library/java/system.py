"""The parts of java.lang.System that are simulated."""

from __future__ import annotations

from cfkernel.library.collections._varieties import CaseSensitiveStruct
from cfkernel.library.java.hashes import identity_hash
from cfkernel.library.java.methods import JavaObject, Statics, method, table, unsupported_here
from cfkernel.library.registry import FUNCTIONS
from cfkernel.machine.coroutines import MS
from cfkernel.machine.threads import FIRST_TICK, Thread
from cfkernel.messages import Words
from cfkernel.runtime.environment import SEPARATORS
from cfkernel.values.containers import Value
from cfkernel.values.key_order import PLAIN

_PROPERTIES = {f"{name}.separator": each for name, each in SEPARATORS.items()} | {
    "os.name": "Linux",
    "file.encoding": "UTF-8",
}
_OF_THE_JVM = ("java.", "jdk.", "sun.", "os.", "user.", "file.", "native.", "stdout.", "stderr.", "catalina.")


class Console(JavaObject):
    __slots__ = ()

    package, title = "java.io", "PrintStream"

    @method("println print", "", "printed")
    def log(self, thread: Thread, text: str = "") -> None:
        FUNCTIONS["systemoutput"].implementation(thread, text)


class System(Statics):
    __slots__ = ()

    package, title = "java.lang", "System"
    plain = table(lineSeparator=(lambda: "\n", ""))

    def get(self, key: str) -> Value:
        return Console() if key.upper() in ("OUT", "ERR") else super().get(key)

    @method("getProperty", "text", "text any")
    def read_property(self, thread: Thread, name: str, default: Value = None) -> Value:
        """Nobody has set one of an application's own."""
        java = {"java.version": f"{thread.job.java}.0.0", "java.specification.version": str(thread.job.java)}
        known = _PROPERTIES | java
        if name not in known and name.startswith(_OF_THE_JVM):
            raise unsupported_here(Words("feature.java.property", name=name))
        return known.get(name, default)

    @method("getenv", "", "text")
    def read_environment(self, thread: Thread, *name: str) -> Value:
        """The simulated server's is empty."""
        return None if name else CaseSensitiveStruct((), PLAIN)

    @method("identityHashCode", "any")
    def identity(self, thread: Thread, value: Value) -> int:
        return identity_hash(thread, value)

    @method("gc")
    def collect_garbage(self, thread: Thread) -> None:
        """It is only a request, which a JVM may ignore too."""

    @method("currentTimeMillis")
    def current_time_millis(self, thread: Thread) -> int:
        return thread.ticks() // MS

    @method("nanoTime")
    def nano_time(self, thread: Thread) -> int:
        """Its origin is arbitrary. A near one keeps differences exact in a float."""
        return (thread.ticks() - FIRST_TICK) * 1000 + 10**12

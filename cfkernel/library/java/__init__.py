"""The Java classes that are simulated."""

from cfkernel.library.dispatch import unsupported
from cfkernel.machine.threads import Thread
from cfkernel.values.containers import Value


def java_class(thread: Thread, name: str) -> Value:
    raise unsupported(f"the Java class {name}")

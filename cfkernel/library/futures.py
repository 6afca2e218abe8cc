"""Futures and function listeners."""

from cfkernel.library.dispatch import unsupported
from cfkernel.machine.threads import Thread
from cfkernel.values.containers import Value
from cfkernel.values.functions import Frame, Function, Steps


def listen(thread: Thread, frame: Frame, call: Function, listener: Value) -> Steps:
    raise unsupported("function listeners")

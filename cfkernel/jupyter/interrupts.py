"""Lets the interrupt button land between steps.

A `KeyboardInterrupt` kills whichever CFML thread is taking a step, and that may be another cell's.
"""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

# One step can be long, such as a regular expression that backtracks, and the button must still work.
PATIENCE_SECONDS = 0.4


class Reminder(Protocol):
    """Once started, it presses the button again after its seconds."""

    def start(self) -> None: ...

    def cancel(self) -> None: ...


def _timer(seconds: float) -> Reminder:
    return threading.Timer(seconds, _thread.interrupt_main)


# A process that has no OS threads puts its own here.
new_reminder: Callable[[float], Reminder] = _timer


@contextmanager
def interrupt_held(*, insist: bool = True) -> Iterator[None]:
    """Raises an interrupt when the block ends, or, with `insist`, inside it if it does not end soon."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    again = new_reminder(PATIENCE_SECONDS)
    pressed = False

    def hold(_number: int, _frame: object) -> None:
        nonlocal pressed
        pressed = True
        if insist:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            again.start()

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        again.cancel()
    if pressed:
        raise KeyboardInterrupt

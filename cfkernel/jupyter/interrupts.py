"""Lets the interrupt button land between steps.

A `KeyboardInterrupt` kills whichever CFML thread is taking a step, and that may be another cell's.
"""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# One step can be long, such as a regular expression that backtracks, and the button must still work.
PATIENCE_SECONDS = 0.4


@contextmanager
def interrupt_held(*, insist: bool = True) -> Iterator[None]:
    """Raises an interrupt when the block ends, or, with `insist`, inside it if it does not end soon."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    again = threading.Timer(PATIENCE_SECONDS, _thread.interrupt_main)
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

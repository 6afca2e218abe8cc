"""The browser's Stop button, on a clock of the test's own."""

import signal
import sys
import time

import pytest

from cfkernel.browser.button import StopButton


def test_an_interrupt_that_a_finaliser_swallowed_comes_again_at_once(monkeypatch):
    now, button = [0.0], StopButton(lambda: True)

    def closing():
        try:
            yield
        finally:
            button.look()

    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: now[0])
        patch.setattr(signal, "getsignal", lambda _: signal.default_int_handler)
        patch.setattr(sys, "unraisablehook", button.on_dropped)
        with button.working():
            now[0] = 1
            next(closing())
            now[0] += 0.02
            with pytest.raises(KeyboardInterrupt):
                button.look()
            # This one arrived, so the cell has time to tidy up.
            now[0] += 1
            button.look()

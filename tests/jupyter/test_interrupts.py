"""Holding an interrupt back."""

import signal

import pytest

from cfkernel.jupyter.interrupts import interrupt_held


def test_an_interrupt_waits_for_the_block_to_end(monkeypatch):
    monkeypatch.setattr("cfkernel.jupyter.interrupts.PATIENCE_SECONDS", 60)
    steps = []
    with pytest.raises(KeyboardInterrupt), interrupt_held():
        signal.raise_signal(signal.SIGINT)
        steps.append("finished")
    assert steps == ["finished"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_block_that_never_ends_is_interrupted_all_the_same():
    with pytest.raises(KeyboardInterrupt), interrupt_held():
        signal.raise_signal(signal.SIGINT)
        while True:
            pass

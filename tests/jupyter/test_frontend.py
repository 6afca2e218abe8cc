"""The places among a cell's outputs."""

import signal
from types import SimpleNamespace

import pytest

from cfkernel.jupyter.frontend import Area, Frontend


def test_an_interrupt_as_an_output_appears_leaves_no_second_one():
    sent = []

    def publish(data, _metadata, *, transient, update):
        sent.append((data["text/plain"], transient["display_id"], update))
        if len(sent) == 1:
            signal.raise_signal(signal.SIGINT)

    shell = SimpleNamespace(display_pub=SimpleNamespace(publish=publish))
    area = Area(Frontend(shell, "cell", redraws=True, may_be_console=False))
    with pytest.raises(KeyboardInterrupt):
        area.draw({"text/plain": "RUNNING"})
    area.settle({"text/plain": "TERMINATED"})
    place = sent[0][1]
    assert sent == [("RUNNING", place, False), ("TERMINATED", place, True)]

"""The host in a browser. It has CPython's files and dates, and a signal in place of the watchdog's OS thread."""

from __future__ import annotations

from types import FrameType
from typing import TYPE_CHECKING

from cfkernel.browser.button import StopButton
from cfkernel.browser.page import Page
from cfkernel.cpython import LOOK_SECONDS, CPythonHost
from cfkernel.machine import alarms
from cfkernel.machine.host import RealCall
from cfkernel.machine.meter import Metered
from cfkernel.messages import say
from cfkernel.values.errors import Refusal

if TYPE_CHECKING:
    from cfkernel.library.http.exchange import HttpRequest


class _Turn:
    """A signal's handler cannot wait for the code that it has cut into, so it keeps out until its next time."""

    def __init__(self) -> None:
        self.depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_error: object) -> None:
        self.depth -= 1


class BrowserHost(CPythonHost):
    hurries_after_stop = True

    def __init__(self, page: Page, button: StopButton) -> None:
        self._page, self._button, self._turn = page, button, _Turn()
        super().__init__()

    def new_lock(self) -> _Turn:  # type: ignore[override]
        return self._turn

    def processor_time(self) -> float:
        """A browser has no such clock. Only time in a step counts for the limit, and a step never waits."""
        return self.monotonic()

    def memory(self) -> int:
        return int(self._page.memory())

    def sleep(self, seconds: float) -> None:
        ends = self.monotonic() + seconds
        while (left := ends - self.monotonic()) > 0:
            self._page.pause(min(left, LOOK_SECONDS))
            with self._turn:
                self._button.look()

    def send(self, request: HttpRequest, timeout: int) -> RealCall:
        from cfkernel.library.http.exchange import without_query

        raise Refusal.worded("engine.http", "http", hint=say("hint.http.mock", url=without_query(request.url)))

    def watch(self, machine: Metered) -> None:
        machine.least_fuel, machine.watched = 1, True
        self.meter.add(machine)

    def on_signal(self, _number: int, _frame: FrameType | None) -> None:
        """The worker has this called 50 times a second, wherever Python is, and at once when memory grows."""
        if self._turn.depth:
            return
        with self._turn:
            self.meter.look()
            self._button.look()
        alarms.ring_if_due(self.monotonic())

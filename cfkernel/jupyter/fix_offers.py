"""The offer of a fix under an output, and the search that takes it up. docs/outputs.md describes the messages."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.jupyter.interrupts import interrupt_held
from cfkernel.jupyter.live import Line
from cfkernel.machine.driver import SLICE_SECONDS, Slices, run_awaited, run_blocking
from cfkernel.machine.host import Host
from cfkernel.messages import say
from cfkernel.values.usage import UsageError
from cfkernel.view import saved_fixes
from cfkernel.view.errors import bug_report
from cfkernel.view.summary import Json

if TYPE_CHECKING:
    from cfkernel.analysis.fixes import Repair

# The kernel never hears that a cell was deleted.
MOST_OFFERS = 50
_PROGRESS_SECONDS = 0.2
# A request takes several turns of the event loop, and would otherwise wait for a slice at each.
_BREATH_SECONDS = 0.002


@dataclass(frozen=True)
class Searched:
    """`notes` say where the search began."""

    repair: Repair
    notes: Sequence[str] = ()


Report = Callable[[float, str], None]
# It reports the share of its time that is used, and what it is doing. A UsageError says why it cannot be done.
FixSearch = Callable[[Report], Slices[Searched]]


def can_ask(frontend: Frontend) -> bool:
    """In a terminal or under nbconvert, nobody will click."""
    return frontend.cell_id is not None


class FixOffer:
    """A recording of its own. It is `alone` where no player has a button for it."""

    def __init__(self, search: FixSearch, host: Host, frontend: Frontend, *, alone: bool) -> None:
        self._search, self._host, self._alone = search, host, alone
        self._area = Area(frontend)
        self._state: Json = {}
        self._turn = 0
        self._task: asyncio.Task[None] | None = None
        self._stop_pressed = False
        self._next_report = 0.0
        self._line = Line(frontend, [self._area], self._answer, urgent=False) if can_ask(frontend) else None

    def show(self) -> None:
        self._area.settle(self._recording())

    def search_now(self) -> bool:
        """While the cell is busy. Returns whether the interrupt button ended it."""
        self._tell({"progress": {"share": 0, "text": "", "busy": True}})
        self._area.draw(self._recording())
        found: Json = {}
        try:
            searched = run_blocking(self._search(partial(self._report, busy=True)), self._host)
            # People press the button twice, and that must not lose the fixes.
            with interrupt_held(insist=False):
                found = run_blocking(_describing(searched), self._host)
        finally:
            self._tell(found)
            self.show()
        return searched.repair.stopped == "interrupt"

    def _recording(self) -> dict[str, str]:
        offer = self._state | {"turn": self._turn, "alone": self._alone}
        return saved_fixes.bundle(offer, self._line.address if self._line else None)

    def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
        if self._line is not None:
            line, self._line = self._line, None
            line.close()

    def _answer(self, request: Json) -> None:
        match request.get("type"):
            case "fix" if self._task is None:
                self._stop_pressed = False
                self._tell({"progress": {"share": 0, "text": ""}})
                self._task = asyncio.ensure_future(self._search_awaited())
            case "stop":
                self._stop_pressed = True
            case _ if self._line is not None:
                self._line.tell({"type": "fixes", "turn": self._turn, **self._state})

    async def _search_awaited(self) -> None:
        try:
            searched = await run_awaited(self._stoppable(self._search(self._report)), self._host)
            self._end(await run_awaited(_describing(searched), self._host))
        except UsageError as refusal:
            self._tell({"refusal": str(refusal)})
        except Exception as fault:
            self._tell({"refusal": bug_report(fault)})
        finally:
            self._task = None

    def _stoppable(self, slices: Slices[Searched]) -> Slices[Searched]:
        """The Stop button is an interrupt. One that got out would end the kernel's event loop."""
        try:
            while True:
                wait, ends = 0.0, time.monotonic() + SLICE_SECONDS
                if self._stop_pressed:
                    self._stop_pressed = False
                    wait = slices.throw(KeyboardInterrupt())
                while not wait and time.monotonic() < ends:
                    wait = next(slices)
                yield wait or _BREATH_SECONDS
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        except KeyboardInterrupt:
            raise UsageError(say("offered.stopped")) from None
        finally:
            slices.close()

    def _report(self, share: float, text: str, *, busy: bool = False) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            self._tell({"progress": {"share": share, "text": text, "busy": busy}})

    def _end(self, state: Json) -> None:
        """The recording goes first, so that whatever the learner has seen is there to be saved."""
        self._state, self._turn = state, self._turn + 1
        self._area.draw(self._recording())
        self._tell(state)

    def _tell(self, state: Json) -> None:
        """What an earlier search found stays until a later one has ended."""
        self._state = ({"found": self._state["found"]} if "found" in self._state else {}) | state
        self._turn += 1
        if self._line is not None:
            self._line.tell({"type": "fixes", "turn": self._turn, **self._state})


def _describing(searched: Searched) -> Slices[Json]:
    # It imports the search, which a cell that only shows the offer must not wait for.
    from cfkernel.view.fixes import described, masking

    repair = searched.repair
    found = described(repair, (yield from masking(repair)), searched.notes)
    return {"found": found | {"unfinished": repair.stopped is not None}}


class FixOffers:
    """Keeps the offer of each cell until that cell is run again."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._offers: dict[str | None, FixOffer] = {}

    def make(self, search: FixSearch, frontend: Frontend, *, alone: bool = False) -> FixOffer:
        offer = FixOffer(search, self._host, frontend, alone=alone)
        if can_ask(frontend):
            self._offers[frontend.cell_id] = offer
        if len(self._offers) > MOST_OFFERS:
            self._offers.pop(next(iter(self._offers))).close()
        return offer

    def forget(self, frontend: Frontend) -> None:
        if offer := self._offers.pop(frontend.cell_id, None):
            offer.close()

    def close(self) -> None:
        while self._offers:
            self._offers.popitem()[1].close()

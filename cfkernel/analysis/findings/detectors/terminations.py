"""`terminate-ignored`: on Java 21 and later `terminate` only interrupts, and a thread can run on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from cfkernel.analysis.findings.code.spots import Spot, Spots
from cfkernel.analysis.findings.finding import Draft
from cfkernel.analysis.findings.ordering.happens_before import Actor, Order
from cfkernel.analysis.findings.wording import Wording, sentence
from cfkernel.machine.threads import Event, Thread
from cfkernel.machine.waiting import PATIENCE
from cfkernel.syntax import nodes
from cfkernel.syntax.source import Position
from cfkernel.values.errors import INTERRUPTED

# A busy thread that ends in no time, and in fewer passes of a loop than this, was as good as finished.
FEWEST_PASSES = 3


@dataclass(slots=True, eq=False)
class _Request:
    """`woken`: the interrupt has ended a wait. `aware`: the thread has caught it, or asked about it."""

    event: Event
    clock: int
    woken: bool
    aware: bool = False
    changes: Counter[Position | None] = field(default_factory=Counter)
    resumed: bool = False
    ignored: bool = False


class Terminations:
    def __init__(self, order: Order, spots: Spots) -> None:
        self._order, self._spots = order, spots
        self.pending: dict[Thread, _Request] = {}
        self._requests: list[_Request] = []

    def terminate(self, event: Event, actor: Actor) -> None:
        thread = event.target
        if thread.alive and thread not in self.pending and self._order.concerns_us(event.thread, thread):
            self.pending[thread] = _Request(event, thread.machine.clock, woken=thread is event.thread)
            self._requests.append(self.pending[thread])

    def timeout(self, event: Event, actor: Actor) -> None:
        if event.value == "terminate" and (request := self.pending.get(event.target)) is not None:
            request.ignored = request.resumed or not request.aware

    def watch(self, event: Event) -> None:
        """Takes every event of a thread that has been told to stop."""
        thread, kind = event.thread, event.kind
        request = self.pending[thread]
        if kind == "interrupted":
            request.woken = True
        elif (kind == "catch" and event.value.type == INTERRUPTED) or (event.key == "INTERRUPTED" and event.value):
            request.woken = request.aware = True
        elif kind in ("write", "mutate", "output", "log"):
            request.changes[event.site.at if event.site else None] += 1
        elif kind in ("sleep", "http", "spin") and request.woken:
            request.resumed = request.resumed or not _cleans_up(self._spots.of(event))
        elif kind in ("end", "fail", "stopped"):
            del self.pending[thread]
            request.ignored = request.ignored or (kind == "end" and _ran_to_its_end(thread, request))

    def drafts(self, words: Wording) -> Iterator[Draft]:
        for request in self._requests:
            event = request.event
            if request.ignored and event.site is not None:
                at = event.site.at
                variant = ".itself" if event.target is event.thread else ".swallowed" if request.woken else ""
                message = sentence(
                    f"finding.terminate-ignored{variant}",
                    thread=words.who(event.target),
                    handle=words.quote(event.target.name),
                    by=words.who(event.thread),
                    line=words.line(at),
                )
                yield Draft("terminate-ignored", words.place(at), at, event.number, message)


def _ran_to_its_end(thread: Thread, request: _Request) -> bool:
    elapsed = thread.machine.clock - request.clock
    if thread.job.java == 17 and elapsed >= PATIENCE[17]:
        return False
    if request.resumed or request.aware:
        return request.resumed
    return elapsed > 0 or max(request.changes.values(), default=0) >= (1 if request.woken else FEWEST_PASSES)


def _cleans_up(spot: Spot) -> bool:
    trail = spot.trail
    return any(
        isinstance(node, nodes.Catch)
        or (isinstance(node, nodes.Try) and any(each in trail for each in node.final or ()))
        for node in trail
    )

"""`unseen-error` and `retry-days`: threads and tasks that fail where nobody looks."""

from __future__ import annotations

from collections.abc import Iterator

from cfkernel.analysis.findings.finding import Draft
from cfkernel.analysis.findings.ordering.happens_before import Actor, Order
from cfkernel.analysis.findings.wording import Wording, sentence
from cfkernel.machine.scheduler import HORIZON
from cfkernel.machine.threads import Event, Thread
from cfkernel.syntax.source import Position
from cfkernel.values.casts import to_string
from cfkernel.values.errors import INTERRUPTED, CfmlError

# A smaller number, such as 1 / 24 or a timespan times two, shows that its writer was counting in days.
FEWEST_DAYS = 0.1


class Failures:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._failed: dict[Thread, int] = {}
        self._caught: dict[Thread, CfmlError] = {}
        self._intervals: dict[Thread, tuple[Position, float]] = {}
        self._tasks: list[tuple[Event, Position, float]] = []

    def fail(self, event: Event, actor: Actor) -> None:
        """A task's failure counts once it has no retry left, or none that is near."""
        thread = event.thread
        soon = thread.wait is not None and (thread.wait.until or 0) - thread.machine.clock <= HORIZON
        if self._order.concerns_us(thread) and not soon:
            self._failed[thread] = event.number

    def catch(self, event: Event, actor: Actor) -> None:
        # A task must throw its error on to be retried, so to catch it on the way is all that it can do.
        if event.thread.role == "task":
            self._caught[event.thread] = event.value

    def bare_interval(self, event: Event, actor: Actor) -> None:
        if event.value >= FEWEST_DAYS and event.site is not None:
            self._intervals[event.thread] = (event.site.at, event.value)

    def spawn(self, event: Event, actor: Actor) -> None:
        at, days = self._intervals.pop(event.thread, (None, 0))
        is_its_own = at is not None and event.site is not None and event.site.at is at
        if at and is_its_own and event.target.role == "task" and self._order.concerns_us(event.target):
            self._tasks.append((event, at, days))

    def drafts(self, words: Wording, deadlocked: set[tuple[Thread, Position]]) -> Iterator[Draft]:
        for event, at, days in self._tasks:
            args = {"task": words.who(event.target), "line": words.line(at), "number": to_string(days)}
            message = sentence("finding.retry-days.one" if days == 1 else "finding.retry-days", **args)
            yield Draft("retry-days", words.place(at), at, event.number, message)
        # Until the page ends, it may still look.
        looking = self._order.page.thread.alive or self._order.page.thread.stopped
        first: dict[Position, Draft] = {}
        # Where many threads fail in one place, to see one of the errors is to see them all.
        seen = {each.error.position for each in self._failed if each.error and each.noticed and not each.interrupted}
        for thread, moment in self._failed.items():
            error = thread.error
            if error is None or error.position is None or (looking and thread.role != "task"):
                continue
            asked_to_stop = thread.interrupted and error.type == INTERRUPTED
            at = error.position
            noticed = thread.noticed or at in seen or self._caught.get(thread) is error
            if noticed or asked_to_stop or (thread, at) in deadlocked:
                continue
            if at in first:
                first[at].count += 1
                continue
            message = sentence(
                f"finding.unseen-error.{'java' if thread.carrier else thread.role}",
                thread=words.who(thread),
                handle=words.quote(thread.name),
                line=words.line(at),
                error=words.quote(error.shown_message or error.type),
            )
            first[at] = Draft("unseen-error", words.place(at), at, moment, message)
        yield from first.values()

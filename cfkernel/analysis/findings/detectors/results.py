"""`unjoined-read` and `join-timeout`: using what a thread leaves behind, without being sure that it has finished."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from cfkernel.analysis.findings.code.spots import Spot
from cfkernel.analysis.findings.finding import Draft
from cfkernel.analysis.findings.naming import variable
from cfkernel.analysis.findings.ordering.happens_before import Actor, Order
from cfkernel.analysis.findings.ordering.records import Read
from cfkernel.analysis.findings.wording import Wording, sentence
from cfkernel.machine.threads import is_metadata


@dataclass(slots=True, eq=False)
class _Early:
    kind: str
    read: Read
    owner: Actor
    count: int = 1


class Results:
    def __init__(self, order: Order) -> None:
        self._order = order
        # For a reader and a thread, its latest check of that thread's status.
        self._status_checks: dict[tuple[Actor, Actor], Read] = {}
        self._early: dict[tuple[str, Spot, object], _Early] = {}
        self.pairs: set[tuple[Actor, Actor]] = set()

    def settles(self, read: Read, owner: Actor) -> bool:
        """Deals with the reads of a thread's scope that cannot race: by its owner, after a join, or of metadata."""
        actor, key = read.actor, read.event.key
        if owner is actor and key == "INTERRUPTED" and read.value:
            actor.follow(actor.interrupt, read.number)
        if owner is actor or actor.knows_end_of(owner):
            return True
        if not is_metadata(key) or key in owner.thread.scope.data:
            return False
        if key == "STATUS" or (key == "ERROR" and read.reading.checks):
            if read.reading.checks:
                self._status_checks[actor, owner] = read
            if not read.reading.only_printed and (key == "STATUS" or owner.thread.error):
                actor.follow(owner.end, read.number)
        elif key in ("OUTPUT", "ERROR"):
            if read.reading.polls:
                actor.follow(owner.end or (owner.flush if key == "OUTPUT" else None), read.number)
            elif not (read.reading.samples or self.excuses(read, owner)):
                self.note(read, owner)
        return True

    def excuses(self, read: Read, owner: Actor) -> bool:
        """Whether the reader shows that it knows that the thread may still be running."""
        check = self._status_checks.get((read.actor, owner))
        if read.reading.repeats or (check is not None and check.reading.guards(read.spot)):
            return True
        dumps_the_status_too = read.event.key is None and read.reading.only_printed
        return owner.thread in read.actor.gave_up and (
            read.reading.asks_if_it_exists or read.reading.has_a_default or dumps_the_status_too
        )

    def found_nothing(self, read: Read, owner: Actor) -> None:
        """The write that such a read races with may never come."""
        signalled = read.holds or read.past.time_of(owner.slot) > read.past.floor
        if owner.thread.alive and not (read.excused or read.polled or signalled):
            self.note(read, owner)

    def note(self, read: Read, owner: Actor) -> bool:
        """Says whether it is a fault."""
        gave_up = read.actor.gave_up.get(owner.thread)
        late = gave_up is not None and gave_up[0] < read.number
        check = self._status_checks.get((read.actor, owner))
        informed = gave_up is not None and check is not None and gave_up[0] < check.number < read.number
        breaks = read.value is None and read.event.key is not None and not read.reading.may_find_nothing
        if informed and not breaks:
            return False
        kind = "join-timeout" if late else "unjoined-read"
        if self._order.concerns_us(read.actor.thread, owner.thread):
            self.pairs.add((read.actor, owner))
            key = (kind, read.spot, owner.births[:1] or owner)
            if key in self._early:
                self._early[key].count += 1
            else:
                self._early[key] = _Early(kind, read, owner)
        return True

    def drafts(self, words: Wording) -> Iterator[Draft]:
        """One missing join is one finding, at the first line that suffers from it."""
        first: dict[object, _Early] = {}
        for (kind, _, origin), early in sorted(self._early.items(), key=lambda item: _position(item[1].read)):
            best = first.setdefault((kind, origin), early)
            read, thread = best.read, best.owner.thread
            slip = words.slip_at(read.spot.at)
            message = sentence(
                "slip.unjoined-read" if slip else f"finding.{kind}",
                slip=slip,
                reader=words.who(read.actor.thread),
                name=variable(read, words),
                line=words.line(read.spot.at),
                thread=words.who(thread),
                handle=words.quote(thread.name),
                join=words.line(read.actor.gave_up[thread][1]) if kind == "join-timeout" else "",
            )
            count = early.count if early is best else 0
            yield Draft(kind, words.place(read.spot.at), read.spot.at, read.number, message, count)


def _position(read: Read) -> tuple[int, int]:
    return read.spot.at.line, read.spot.at.column

"""`deadlock`: threads that wait for each other in a cycle, or a page that waits for what can never come."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from cfkernel.analysis.findings.finding import Draft
from cfkernel.analysis.findings.ordering.happens_before import Actor, Order
from cfkernel.analysis.findings.wording import Wording, sentence
from cfkernel.machine.deadlock import cycle_through
from cfkernel.machine.resources import Label
from cfkernel.machine.threads import Event, Resource, Thread
from cfkernel.messages import say
from cfkernel.syntax.source import Position
from cfkernel.values.errors import CfmlError

MOST_SPELLED_OUT = 3


@dataclass(frozen=True, slots=True)
class Link:
    """One thread of a cycle. It `holds` what the one before it waits for, unless that one waits for its end or turn."""

    thread: Thread
    holds: Resource | Label | None
    waits_for: Resource | Label | Thread
    at: Position
    is_timed: bool = True
    # What it waits at, if any of several threads could end its wait.
    pool: Resource | None = None


def cycle_draft(kind: str, links: list[Link], moment: int, count: int, words: Wording) -> Draft:
    start = min(range(len(links)), key=lambda index: (links[index].at.line, links[index].thread.path))
    links = links[start:] + links[:start]
    clauses = [_clause(kind, link, words) for link in links[:MOST_SPELLED_OUT]]
    if len(links) > MOST_SPELLED_OUT:
        clauses.append(say("finding.cycle.more", count=len(links)))
    joins = [isinstance(link.waits_for, Thread) for link in links]
    if kind == "lock-order":
        key = kind
    elif len(links) == 1 and not joins[0]:
        key = "deadlock.upgrade"
    else:
        key = "deadlock.joins" if all(joins) else "deadlock.join" if any(joins) else "deadlock"
    if key != "deadlock.joins" and not any(link.is_timed for link in links):
        key += ".untimed"
    if all(isinstance(link.waits_for, Label) and link.waits_for.naming.startswith("db.") for link in links):
        key = "deadlock.rows"
    first, pooled = links[0], {}
    if (index := next((index for index, link in enumerate(links) if link.pool), None)) is not None:
        queued, first = links[index], links[(index + 1) % len(links)]
        assert queued.pool is not None
        key = "deadlock.own-pool" if first is queued else "deadlock.starved"
        pooled = {"pool": words.quote(queued.pool.label), "queued": words.who(queued.thread)}
    message = sentence(
        f"finding.{key}",
        **pooled,
        awaited=_awaited(first, words),
        cycle="; ".join(clauses),
        thread=words.who(first.thread),
        lock=_awaited(first, words),
        line=words.line(first.at),
    )
    subject = tuple(sorted({words.place(link.at) for link in links}))
    return Draft(kind, subject, first.at, moment, message, count, cycle=[_drawn(link, words) for link in links])


def _awaited(link: Link, words: Wording) -> str:
    awaited = link.waits_for
    return say("finding.cycle.end", thread=words.who(awaited)) if isinstance(awaited, Thread) else words.lock(awaited)


def _clause(kind: str, link: Link, words: Wording) -> str:
    key = "takes" if kind == "lock-order" else "holds" if link.holds else "waits"
    held = words.lock(link.holds) if link.holds else ""
    who, line = words.who(link.thread), words.line(link.at)
    return say(f"finding.cycle.{key}", thread=who, held=held, awaited=_awaited(link, words), line=line)


def _drawn(link: Link, words: Wording) -> dict[str, Any]:
    awaited = link.waits_for
    return {
        "thread": words.quote(link.thread.name),
        "holds": link.holds and words.quote(link.holds.label),
        "waits_for": words.quote(awaited.name if isinstance(awaited, Thread) else awaited.label),
        "wait": "join" if isinstance(awaited, Thread) else "lock",
        "line": link.at.line,
    }


class Deadlocks:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._cycles: dict[Hashable, tuple[list[Link], int, int]] = {}
        self._hang: tuple[CfmlError, int] | None = None
        # The waits that were part of a cycle. Their timeouts are its effects.
        self.waits: set[tuple[Thread, Position]] = set()

    def wait_at_lock(self, event: Event, actor: Actor) -> None:
        """Every chain of waits from here leads to a holder, and ends there if that one can run."""
        for holder in event.target.holds:
            if holder.ready_at < 0:
                self.wait(event, actor)
                return

    def wait(self, event: Event, actor: Actor) -> None:
        threads = cycle_through(event.thread)
        if not threads or not self._order.concerns_us(*threads):
            return
        links: list[Link] = []
        for before, thread in zip([threads[-1], *threads], threads, strict=False):
            assert before.wait and thread.wait and thread.site
            wanted, resource = before.wait.resource, thread.wait.resource
            holds = wanted.awaited_by(before) if wanted and wanted.is_held_by(thread) else None
            # What nobody holds, such as a future, stands for the thread that is to provide it.
            awaited = thread.wait.on
            if resource is not None:
                awaited = resource.awaited_by(thread) if resource.holders() else resource.blockers(thread)[0]
            pool = resource if resource and resource.needs_any_blocker else None
            if pool is not None:
                awaited = threads[(len(links) + 1) % len(threads)]
            is_timed = thread.wait.until is not None and (resource is None or resource.gives_up(thread))
            links.append(Link(thread, holds, awaited, thread.site.at, is_timed, pool))
        self.waits.update((link.thread, link.at) for link in links)
        key = frozenset(link.at for link in links)
        links, moment, count = self._cycles.get(key, (links, event.number, 0))
        self._cycles[key] = (links, moment, count + 1)

    def fail(self, event: Event, actor: Actor) -> None:
        error = actor.thread.job.halted_by
        if actor is self._order.page and error is not None and error.type == "deadlock":
            self._hang = (error, event.number)

    def drafts(self, words: Wording, *, explained: bool) -> Iterator[Draft]:
        """With `explained`, another finding already tells why a page would wait for ever."""
        for links, moment, count in self._cycles.values():
            yield cycle_draft("deadlock", links, moment, count, words)
        if self._hang is not None and not (self._cycles or explained):
            error, moment = self._hang
            if error.position is not None:
                message = sentence("finding.deadlock.forever", waits=words.quote(error.shown_message, most=600))
                yield Draft("deadlock", (words.place(error.position),), error.position, moment, message)

"""Turns the schedules that a search finds into outcomes, by running each one for real."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.findings import KINDS, Finding, Findings
from cfkernel.analysis.findings.finding import Clash
from cfkernel.analysis.search.results import Exploration, Outcome
from cfkernel.analysis.search.world import Shown, shown
from cfkernel.machine.driver import Slices
from cfkernel.messages import Caveat, Words, english
from cfkernel.session.run import ErrorReport, error_report

MOST_OUTCOMES = 5000
# The steps for which the hunter's outcomes are run again, for their findings, once the budget is spent.
MOST_STEPS_REVISITED = 4000
# The runs that show nothing new but leave other rows in the database, whose findings are looked at all the same.
MOST_RECONSIDERED = 200
ENDLESS = "endless"
# An outcome's identity: what the page showed, or None if it never ends; and whether there was a deadlock.
Identity = tuple[Shown | None, bool]


class TooMany(Exception):  # noqa: N818
    """There are more outcomes than anyone could read."""


class Overlooked(Exception):  # noqa: N818
    """A random run had an outcome that a finished proof lacks."""


def _outcome(execution: Execution, identity: Identity) -> Outcome:
    run = execution.run
    error = error_report(run.error, run.source)
    if identity[0] is None:
        never = Words("searching.endless")
        error = ErrorReport({"type": ENDLESS, "message": english(never), "line": None, "column": None}, str(never))
    return Outcome(run.shown_output, error, identity[1], execution.delayed, run.schedule, tuple(execution.trail))


def _identity(execution: Execution) -> Identity | None:
    """None for a run that cannot be repeated, or that was given up before the page ended."""
    counts = execution.run.page_done and not execution.run.traffic.waited_for_network
    return (shown(execution), execution.deadlocked) if counts else None


def _improves(known: Outcome | None, delayed: bool) -> bool:
    return known is None or (known.needs_delay and not delayed)


def _reading_order(outcome: Outcome) -> tuple[object, ...]:
    pieces = re.split(r"([0-9]{1,15})", outcome.output)
    natural = [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
    return (outcome.needs_delay, outcome.deadlock, outcome.error is not None, natural)


class Collector:
    def __init__(self, result: Exploration, found: Callable[[Outcome], None] | None = None) -> None:
        self._result = result
        self._found = found
        self._suspected: set[str] = set()
        self._final: dict[Identity, Outcome] = {}
        # Where the page has ended and threads go on. It stands only if that page is never seen in a finished run,
        # or only with a delay. Few do, so they are not run until the end. Each has whether it may need a delay.
        self._provisional: dict[Identity, tuple[Iterable[list[str]], bool]] = {}
        # The hunter's are kept apart: a proof neither relies on them nor keeps their untidy schedules.
        self._hunted: dict[Identity, Outcome] = {}
        self._hunted_provisional: dict[Identity, list[str]] = {}
        self._findings: dict[Identity, list[Finding]] = {}
        # Findings of one identity can be about other lines in other runs.
        self._clashes: dict[Hashable, frozenset[Clash]] = defaultdict(frozenset)
        self._reconsidered = 0

    def has(self, identity: Identity) -> bool:
        return identity in self._final

    @property
    def needs_delays(self) -> bool:
        """Whether some outcome is known only with a delay."""
        return any(outcome.needs_delay for outcome in self._final.values())

    @property
    def hunted(self) -> list[Outcome]:
        """Those that only the hunter has found: failures first, and then the ones that took it longest."""
        return sorted(self._hunted.values(), key=lambda outcome: outcome.failed)[::-1]

    def offer(self, identity: Identity, trails: Iterable[list[str]], *, final: bool, delayed: bool) -> None:
        """Takes an outcome that is new, or that was known only with a delay. `trails` is read only if it is needed."""
        if final:
            if _improves(self._final.get(identity), delayed):
                self._add(identity, trails)
        elif identity not in self._provisional or (self._provisional[identity][1] and not delayed):
            self._provisional[identity] = (trails, delayed)
        self._check_room()

    def reconsider(self, identity: Identity, trail: list[str]) -> None:
        """A run with a known outcome stands for it, if it has a finding that no other has shown."""
        self._reconsidered += 1
        if self._reconsidered > MOST_RECONSIDERED:
            return
        execution = Execution(self._result.scenario, self._result.seed, raises_limits=True)
        findings = Findings(execution.run)
        execution.follow(trail)
        known = {each.identity for found in self._findings.values() for each in found}
        if _identity(execution) == identity and any(each.identity not in known for each in findings.list()):
            needs_delay = self._final[identity].needs_delay
            self._add(identity, [execution.trail])
            self._final[identity] = replace(self._final[identity], needs_delay=needs_delay and execution.delayed)

    def offer_run(self, execution: Execution) -> None:
        if identity := _identity(execution):
            self.offer(identity, [execution.trail], final=execution.over, delayed=execution.delayed)

    @property
    def unconfirmed(self) -> set[str]:
        """The kinds of finding that the runs have left room for, and that none has."""
        return self._suspected - {finding.kind for findings in self._findings.values() for finding in findings}

    def prefer(self, execution: Execution) -> None:
        """Makes it its outcome's run, if it has one of those, and all the findings of the run that it replaces."""
        identity, sought = _identity(execution), self.unconfirmed
        if identity is None or identity not in self._final or execution.delayed:
            return
        outcome, findings = self._final[identity], self._findings[identity]
        self._add(identity, [execution.trail])
        lost = {each.identity for each in findings} - {each.identity for each in self._findings[identity]}
        if lost or self.unconfirmed >= sought:
            self._final[identity], self._findings[identity] = outcome, findings

    def offer_hunted(self, execution: Execution) -> None:
        if (identity := _identity(execution)) is None:
            return
        if not execution.over:
            self._hunted_provisional.setdefault(identity, execution.trail)
        elif _improves(self._hunted.get(identity) or self._final.get(identity), execution.delayed):
            self._keep(self._hunted, identity, _outcome(execution, identity))
            self._check_room()

    def _keep(self, outcomes: dict[Identity, Outcome], identity: Identity, outcome: Outcome) -> None:
        is_new = identity not in self._final and identity not in self._hunted
        outcomes[identity] = outcome
        if identity in self._final and not _improves(
            self._final[identity], self._hunted.get(identity, outcome).needs_delay
        ):
            self._hunted.pop(identity, None)
        if is_new and self._found is not None:
            self._found(outcome)

    def _check_room(self) -> None:
        if len(self._final) + len(self._hunted) >= MOST_OUTCOMES and len(self._final | self._hunted) >= MOST_OUTCOMES:
            raise TooMany

    def _add(self, identity: Identity, trails: Iterable[list[str]]) -> None:
        """Keeps the first of `trails` that really leads to this outcome. The last one must."""
        for trail in trails:
            execution = Execution(self._result.scenario, self._result.seed, raises_limits=True)
            findings = Findings(execution.run)
            execution.follow(trail)
            if execution.trail == trail and (
                identity[0] is None or (shown(execution), execution.deadlocked) == identity
            ):
                break
        else:
            raise AssertionError(f"the search's model and the machine disagree on {identity}")
        self._keep(self._final, identity, _outcome(execution, identity))
        caveats = (each for each in execution.run.job.notices if isinstance(each, Caveat))
        self._result.caveats = [*dict.fromkeys((*self._result.caveats, *caveats))]
        self._suspected |= findings.suspected()
        self._findings[identity] = findings.list(tentative=True)
        for finding in self._findings[identity]:
            self._clashes[finding.identity] |= finding.clashes

    def finishing(self) -> Slices[None]:
        """Raises Overlooked."""
        try:
            if not self._result.complete:
                yield from self._adopting()
            elif self._hunted:
                raise Overlooked(f"The search overlooked the schedule {next(iter(self._hunted.values())).schedule}.")
            yield from self._settling()
        finally:
            self._publish()

    def _adopting(self) -> Slices[None]:
        for identity, trail in self._hunted_provisional.items():
            self._provisional.setdefault(identity, ([trail], True))
        left = MOST_STEPS_REVISITED
        identities = {id(outcome): identity for identity, outcome in self._hunted.items()}
        for outcome in self.hunted:
            if left > 0:
                left -= len(outcome.trail)
                self._add(identities[id(outcome)], [list(outcome.trail)])
                yield 0

    def _settling(self) -> Slices[None]:
        pages = {page for page, _ in self._final | self._hunted}
        unfinished = [
            identity
            for identity, (_, delayed) in self._provisional.items()
            if identity[0] not in pages or (identity in self._final and _improves(self._final[identity], delayed))
        ]
        for identity in unfinished[: MOST_OUTCOMES - len(self._final | self._hunted)]:
            self._add(identity, self._provisional[identity][0])
            yield 0

    def _heaviest_findings(self) -> Iterable[tuple[Finding, Identity]]:
        """A tentative finding counts if the runs of some outcomes have it, and those of others do not."""
        found = [(finding, at) for at, run in self._findings.items() if at not in self._hunted for finding in run]
        runs_with = Counter(finding.identity for finding, _ in found)
        heaviest: dict[Hashable, tuple[Finding, Identity]] = {}
        for finding, at in found:
            if finding.tentative and not (self._result.complete and runs_with[finding.identity] < len(self._findings)):
                continue
            known = heaviest.get(finding.identity)
            if known is None or finding.weight > known[0].weight:
                heaviest[finding.identity] = (finding, at)
        return heaviest.values()

    def _publish(self) -> None:
        outcomes = self._final | self._hunted
        self._result.outcomes = sorted(outcomes.values(), key=_reading_order)
        found = [
            (replace(finding, clashes=self._clashes[finding.identity]), outcomes[at])
            for finding, at in self._heaviest_findings()
        ]
        # A warning of opposite lock orders adds nothing to the deadlock that it foretells.
        happened = {finding.identity[1:] for finding, _ in found if finding.kind == "deadlock"}
        found = [each for each in found if each[0].kind != "lock-order" or each[0].identity[1:] not in happened]
        self._result.findings = sorted(found, key=lambda each: KINDS.index(each[0].kind))

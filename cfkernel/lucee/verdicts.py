"""What an outcome of Lucee's means, given what our machine can do."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cfkernel.analysis.search import Budget, Exploration, explore
from cfkernel.lucee.answers import Answer
from cfkernel.lucee.jars import Progress
from cfkernel.lucee.ours import Identity, Ours, identity, identity_of, uses_database
from cfkernel.lucee.pages import without_dump_code
from cfkernel.messages import say
from cfkernel.session import Run
from cfkernel.values.errors import Refusal

Kind = Literal["same", "allowed", "not-comparable", "undecided", "different"]
# From host/NoNetwork.java.
# verbatim: host/NoNetwork.java throws it, where CFML can read it.
_KEPT_OFF_THE_NETWORK = "cfkernel lets only cfhttp reach the network"
_SAMPLES = 20
_SAMPLES_PROBED = 4
# The share of the budget for sampling, and for the search of a page that is likely to be not comparable.
_SMALL_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Kind
    reason: str


def identity_of_answer(answer: Answer) -> Identity:
    error = answer.error or {}
    return identity(
        " ".join(without_dump_code(answer.output).split()) or answer.value, error.get("type"), error.get("message")
    )


class Judge:
    """`run` is the one that is shown, or None if it did not finish. Further runs are made only when needed."""

    def __init__(self, ours: Ours, run: Run | None, progress: Progress) -> None:
        self._ours = ours
        self._run = run
        self._progress = progress

    def verdict(self, answer: Answer) -> Verdict:
        run = self._run
        if run is not None and isinstance(run.error, Refusal):
            return Verdict("not-comparable", say("why.refused", message=run.error.shown_message))
        if run is not None and uses_database(run):
            return Verdict("not-comparable", say("why.database"))
        if answer.stopped == "http":
            return Verdict("not-comparable", say("why.stopped"))
        if answer.error is not None and _KEPT_OFF_THE_NETWORK in answer.error["message"]:
            return Verdict("not-comparable", say("why.no-network"))
        if run is None:
            return Verdict("undecided", say("why.ours-unfinished"))
        if answer.stopped == "timeout" and run.error is not None and run.error.type == "deadlock":
            return Verdict("same", say("why.both-hang"))
        if answer.stopped:
            return Verdict("undecided", say("why.lucee-unfinished"))
        theirs = identity_of_answer(answer)
        if theirs == identity_of(run):
            return Verdict("same", say("why.same"))
        return self._allowed(theirs) or self._unmatched(theirs)

    def _allowed(self, theirs: Identity) -> Verdict | None:
        if run := self._samples.get(theirs) or self._in_turn.get(theirs):
            return Verdict("allowed", say("why.allowed", replay=run.replay_options))
        for outcome in self._search.outcomes:
            error = outcome.error or {}
            if identity(outcome.output, error.get("type"), error.get("message")) == theirs:
                key = "why.delayed" if outcome.needs_delay else "why.allowed"
                return Verdict("allowed", say(key, replay=f"--schedule {outcome.schedule}"))
        return None

    def _unmatched(self, theirs: Identity) -> Verdict:
        search = self._search
        error_types = {each[1] for each in self._samples} | {each[1] for met in self._causes.values() for each in met}
        error_types |= {each.error["type"].lower() if each.error else None for each in search.outcomes}
        # A time in the output does not excuse an error that we never give, nor the lack of one that we always do.
        if self._causes and theirs[1] in error_types:
            causes = say("cause.and").join(say(f"cause.{cause}") for cause in self._causes)
            return Verdict("not-comparable", say("why.unstable", causes=causes))
        if isinstance(search.error, Refusal):
            return Verdict("not-comparable", say("why.refused", message=search.error.shown_message))
        if search.stopped is not None:
            return Verdict("undecided", say("why.search"))
        wording = any(each[:2] == theirs[:2] for each in self._samples)
        return Verdict("different", say("why.wording" if wording else "why.different"))

    @cached_property
    def _samples(self) -> dict[Identity, Run]:
        """Other seeds give other random values too, which the search keeps fixed."""
        first = self._run
        assert first is not None
        found = {identity_of(first): first}
        deadline = time.monotonic() + self._ours.seconds * _SMALL_SHARE
        for seed in range(first.seed + 1, first.seed + _SAMPLES) if first.has_threads or first.job.used_random else ():
            if time.monotonic() > deadline:
                break
            if run := self._ours.run(seed):
                found.setdefault(identity_of(run), run)
        return found

    @cached_property
    def _in_turn(self) -> dict[Identity, Run]:
        """A JVM often lets each thread finish before the next starts. Over a long loop, no seed of ours does."""
        runs = (self._ours.run_in_turn(newest_first) for newest_first in (False, True))
        return {identity_of(run): run for run in runs if run is not None}

    @cached_property
    def _causes(self) -> dict[str, set[Identity]]:
        found: dict[str, set[Identity]] = {}
        for run in list(self._samples.values())[:_SAMPLES_PROBED]:
            for cause, outcomes in self._ours.causes(run).items():
                found.setdefault(cause, set()).update(outcomes)
        return found

    @cached_property
    def _search(self) -> Exploration:
        seconds = self._ours.seconds * (_SMALL_SHARE if self._causes else 1)
        budget = Budget(seconds, report=lambda used: self._progress(say("progress.search"), used))
        return explore(self._ours.scenario, budget)

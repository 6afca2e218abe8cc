"""Applies a check's rules to an answer, in the order of the table of verdicts."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from cfkernel.analysis.exercises.cases import Case, cases
from cfkernel.analysis.exercises.concurrency import in_slow_call, most_at_work, too_slow, work_rule
from cfkernel.analysis.exercises.effort import effort_of
from cfkernel.analysis.exercises.names import lacking_a_name, lacks_a_component
from cfkernel.analysis.exercises.rules import Rules
from cfkernel.analysis.exercises.staging import Staged, stage
from cfkernel.analysis.exercises.verdict import Reason, Verdict
from cfkernel.analysis.findings import Finding
from cfkernel.analysis.search import Budget, Exploration, Outcome, explore, shortfall
from cfkernel.analysis.search.budget import Spent
from cfkernel.analysis.search.collector import ENDLESS
from cfkernel.analysis.survey import Survey
from cfkernel.analysis.witness import Witness
from cfkernel.machine.host import Host
from cfkernel.machine.lifecycle import INTERNAL
from cfkernel.messages import say
from cfkernel.runtime.watching import CROWDED, WRONG_COUNT
from cfkernel.session import Mock
from cfkernel.session.run import shown_message
from cfkernel.values.errors import CfmlError, Refusal

_QUOTED_LENGTH = 200
_QUOTAS: dict[str, Reason] = {WRONG_COUNT: "calls", CROWDED: "crowded"}
_GRAVEST_FIRST = ("deadlock", "error", "output", "calls", "crowded")
Progress = Callable[[float], None]


def check(
    rules: str | Rules,
    answer: str,
    *,
    mocks: Iterable[Mock] = (),
    components: Mapping[str, str] | None = None,
    given: Mapping[str, str] | None = None,
    sql: Iterable[str] = (),
    folder: Path | None = None,
    progress: Progress | None = None,
    host: Host | None = None,
    withheld: Collection[Path] = (),
) -> Verdict:
    """`given` has the `%%cfgiven` cells by name. `folder` and `withheld` are a session's.

    `progress` hears what share of the present search's budget is used.
    """
    rules = Rules.parse(rules) if isinstance(rules, str) else rules
    passes = []
    for case in cases(Case.example(rules, mocks, components or {}, given or {}, sql), answer, host):
        try:
            verdict = _Judge(case.rules, answer, stage(case, answer, folder, host, withheld), progress).verdict()
        except CfmlError as error:
            verdict = lacking_a_name(error, answer, in_every_schedule=True) or _could_not_run(error)
        if verdict.status != "passed":
            return _about(case, verdict)
        passes.append(verdict.message)
    # The longest has every assumption.
    said = [max(passes, key=len), *[say("check.ok.cases", count=len(passes))] * (len(passes) > 1)]
    return Verdict("ok", " ".join(said))


def _about(case: Case, verdict: Verdict) -> Verdict:
    changes = [say("check.case.change", old=old, new=new) for old, new in case.changes.items() if old != new]
    if not changes:
        return verdict
    return replace(verdict, message=f"{say('check.case', changes='; '.join(changes))} {verdict.message}")


def _could_not_run(error: CfmlError) -> Verdict:
    reason: Reason = "syntax" if isinstance(error, Refusal) or error.type == "template" else "error"
    if isinstance(error, Refusal) and error.type in ("limit", INTERNAL):
        reason = "limit"
    key = "check.limit" if reason == "limit" else "check.cannot-run"
    message = error.shown_message
    if at := error.position:
        message = say("check.at-line", message=message, source=at.source.shown_name, line=at.line)
    return Verdict(reason, say(key, message=message), error=error)


def _quoted(text: str) -> str:
    return f"“{text[:_QUOTED_LENGTH]}{'…' * (len(text) > _QUOTED_LENGTH)}”" if text else say("check.nothing")


class _Judge:
    def __init__(self, rules: Rules, answer: str, staged: Staged, progress: Progress | None) -> None:
        self._rules = rules
        self._answer = answer
        self._scenario, self._watched = staged
        self._progress = progress
        self._survey = Survey()

    def _budget(self) -> Budget:
        return Budget(math.inf, self._rules.states, self._progress).start(self._scenario.host)

    def verdict(self) -> Verdict:
        rules = self._rules
        result = explore(self._scenario, self._budget(), delays=not rules.no_delays, visit=self._survey)
        if result.stopped == "interrupt":
            raise KeyboardInterrupt
        if result.error is not None:
            raise result.error
        assert result.outcomes or not result.complete, "a search that found nothing must not pass an answer"
        sure = [(finding, at) for finding, at in result.findings if not finding.tentative]
        found = [(finding, self._witness(at)) for finding, at in sure if not rules.allows(finding.kind)]
        failure = self._wrong_outcome(result) or self._first_finding(found)
        if failure is not None:
            return replace(failure, findings=tuple(dict.fromkeys(finding.kind for finding, _ in found)))
        # What a thread's work is can be told only from a complete search.
        tests = [self._hidden_finding, *([self._serial] if result.complete else []), self._apart, self._slow]
        if complete := result.complete:
            tests += [self._shortcut, lambda: self._never(result)]
        for test in tests:
            try:
                if failure := test():
                    return failure
            except Spent:
                complete = False
        if not complete:
            advice = shortfall.to_make_smaller(result) or [say("check.budget.advice")]
            said = [say("check.budget", states=f"{rules.states:,}"), *shortfall.covered(result), *advice]
            return Verdict("budget", " ".join(said))
        passed = say("check.ok.no-delays" if rules.no_delays else "check.ok")
        return Verdict("ok", f"{passed} {say('explore.no-timeout')}" if result.assumes_no_timeout else passed)

    def _witness(self, outcome: Outcome) -> Witness:
        return Witness(self._scenario, outcome.trail)

    def _wrong_outcome(self, result: Exploration) -> Verdict | None:
        faults = [(fault, outcome) for outcome in result.outcomes if (fault := self._fault_in(outcome))]
        if not faults:
            return None
        (reason, message), outcome = min(faults, key=lambda each: _GRAVEST_FIRST.index(each[0][0]))
        if reason == "error":
            saw_all = result.complete and not self._rules.no_delays
            always = saw_all and all(each.error == outcome.error for each in result.outcomes)
            if verdict := lacking_a_name(error := self._error_of(outcome), self._answer, in_every_schedule=always):
                return verdict
            if error and error.hint and error.hint not in message:
                message += f" {error.hint}"
            if error and lacks_a_component(error):
                return Verdict(reason, f"{message} {say('check.component')}", self._witness(outcome), wants_hint=False)
        if outcome.needs_delay and result.complete:
            message += " " + say("check.delay")
        return Verdict(reason, message, self._witness(outcome))

    def _fault_in(self, outcome: Outcome) -> tuple[Reason, str] | None:
        rules, error = self._rules, outcome.error
        if outcome.deadlock or (error is not None and error["type"] == ENDLESS):
            if not rules.allows("deadlock"):
                return "deadlock", say("check.deadlock" if outcome.deadlock else "check.endless")
        elif error is not None and error["type"] not in _QUOTAS and not rules.allows("error"):
            return "error", say("check.error", message=_quoted(shown_message(error)))
        key, output = "check.output" if rules.then is None else "check.output.then", _quoted(outcome.output)
        if missing := rules.not_shown(outcome.output):
            return "output", say(key, output=output, wanted=say("check.shows", text=_quoted(missing[0])))
        if not rules.accepts(outcome.output):
            pattern = [say("check.pattern", pattern=rules.matches)] * bool(rules.matches)
            return "output", say(
                key, output=output, wanted=say("check.or").join([*map(_quoted, rules.outputs), *pattern])
            )
        if error is not None and error["type"] in _QUOTAS:
            return _QUOTAS[error["type"]], shown_message(error)
        return None

    def _error_of(self, outcome: Outcome) -> CfmlError | None:
        return self._witness(outcome).replay()[0].run.error

    @staticmethod
    def _first_finding(found: list[tuple[Finding, Witness]]) -> Verdict | None:
        if not found:
            return None
        finding, witness = found[0]
        reason: Reason = "deadlock" if finding.kind == "deadlock" else "finding"
        return Verdict(reason, say("check.finding", message=finding.message), witness, (finding.kind,))

    def _hidden_finding(self) -> Verdict | None:
        for findings, witness in self._survey.runs(self._scenario, self._budget()):
            found = [(finding, witness) for finding in findings.list() if not self._rules.allows(finding.kind)]
            if findings.fault is not None:
                raise findings.fault
            if found:
                return self._first_finding(found)
        return None

    def _serial(self) -> Verdict | None:
        if (wanted := self._rules.concurrent) is None:
            return None
        most, witness = most_at_work(self._scenario, work_rule(self._survey), wanted, self._budget(), counts_woken=True)
        message = say("check.serial" if most else "check.serial.none", wanted=wanted, most=most)
        return None if most >= wanted else Verdict("serial", message, witness)

    def _apart(self) -> Verdict | None:
        for rule in self._watched.together:
            most, witness = most_at_work(self._scenario, in_slow_call(rule.names), rule.least, self._budget())
            if most < rule.least:
                return Verdict("serial", say("check.apart", what=rule.label, wanted=rule.least, most=most), witness)
        return None

    def _slow(self) -> Verdict | None:
        most = self._rules.within
        if most is None or (slow := too_slow(self._scenario, most, self._budget())) is None:
            return None
        return Verdict("slow", say("check.slow", took=f"{math.ceil(slow[0]):,}", most=f"{most:,}"), slow[1])

    def _shortcut(self) -> Verdict | None:
        rules = self._rules
        if not (rules.work or rules.at_least or rules.results):
            return None
        effort = effort_of(self._scenario, self._budget())
        for key, least, found in (
            ("check.shortcut.work", rules.work, effort.work_ms),
            ("check.shortcut.time", rules.at_least, effort.took_ms),
            ("check.shortcut.results", rules.results, effort.results),
        ):
            if least is not None and found < least:
                return Verdict("shortcut", say(key, found=f"{int(found):,}", least=f"{least:,}"), effort.witness)
        return None

    def _never(self, result: Exploration) -> Verdict | None:
        written = {outcome.output for outcome in result.outcomes}
        missing = [output for output in self._rules.sometimes if output not in written]
        return Verdict("never", say("check.never", output=_quoted(missing[0]))) if missing else None

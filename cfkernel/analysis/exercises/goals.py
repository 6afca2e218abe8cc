"""What a learner must schedule a puzzle into."""

from __future__ import annotations

from dataclasses import dataclass

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search import Outcome
from cfkernel.machine.deadlock import has_cycle
from cfkernel.session.run import error_report


@dataclass(frozen=True, slots=True)
class Goal:
    """An output, `deadlock`, `error` or an error's type; or `not` and an output."""

    text: str

    @property
    def kind(self) -> str:
        folded = " ".join(self.text.lower().split())
        return folded if folded in ("deadlock", "error") else "not" if folded.startswith("not ") else "output"

    @property
    def output(self) -> str:
        return " ".join(self.text.split()[self.kind == "not" :])

    def fits(self, outcome: Outcome) -> bool:
        return not outcome.fits(self.output) if self.kind == "not" else outcome.fits(self.text)

    def reached_in(self, execution: Execution) -> bool | None:
        """None while the page goes on. A deadlock counts at once, without waiting for a timeout to end it."""
        run, machine = execution.run, execution.machine
        deadlock = execution.deadlocked or (not machine.ready and has_cycle(machine))
        if self.kind == "deadlock" and deadlock:
            return True
        if not (execution.over if self.kind == "deadlock" else run.page_done):
            return None
        return self.fits(
            Outcome(run.shown_output, error_report(run.error, run.source), execution.deadlocked, False, "", ())
        )

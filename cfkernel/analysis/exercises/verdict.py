"""What a check decided, and why."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.findings import Findings
from cfkernel.session import Scenario
from cfkernel.values.errors import CfmlError

Reason = Literal[
    "ok", "syntax", "deadlock", "error", "output", "finding", "serial", "slow", "shortcut", "never", "budget", "limit"
]
# Random numbers and the date are held fixed, so that a verdict repeats.
SEED = 1
DATE = datetime(2025, 1, 15, 12)
Trail = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Witness:
    """The schedule that breaks an answer."""

    scenario: Scenario
    trail: Trail

    def replay(self) -> tuple[Execution, Findings]:
        execution = Execution(self.scenario, SEED, traced=True)
        findings = Findings(execution.run)
        execution.follow(self.trail)
        return execution, findings

    def trace(self) -> dict[str, Any]:
        """It offers no line to replay it with, since a cell has neither the check's state nor its code."""
        execution, findings = self.replay()
        # The trace comes first: making it discovers credentials, which the findings must mask too.
        trace = execution.run.trace
        return trace | {"findings": [each.as_json() for each in findings.list()], "replay": None, "seed": None}


@dataclass(frozen=True, slots=True)
class Verdict:
    """`findings` has the kinds that were met and are not allowed. `error` is why the code could not be searched."""

    reason: Reason
    message: str
    witness: Witness | None = None
    findings: tuple[str, ...] = ()
    error: CfmlError | None = None

    @property
    def status(self) -> str:
        return {"ok": "passed", "budget": "undecided", "limit": "undecided"}.get(self.reason, "failed")

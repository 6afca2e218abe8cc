"""What a check decided, and why."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cfkernel.analysis.drive import Drive
from cfkernel.analysis.findings import Findings
from cfkernel.session import Rehearsal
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

    rehearsal: Rehearsal
    trail: Trail

    def replay(self) -> tuple[Drive, Findings]:
        drive = Drive(self.rehearsal, SEED, traced=True)
        findings = Findings(drive.run)
        for choice in self.trail:
            # A limit on seconds or memory may end the replay early.
            if choice not in drive.choices:
                break
            drive.take(choice)
        return drive, findings

    def trace(self) -> dict[str, Any]:
        """It offers no line to replay it with, since a cell has neither the check's state nor its code."""
        drive, findings = self.replay()
        # The trace comes first: making it discovers credentials, which the findings must mask too.
        trace = drive.run.trace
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

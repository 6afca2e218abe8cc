"""What a check decided, and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from cfkernel.analysis.drive import Drive
from cfkernel.analysis.findings import Findings
from cfkernel.session import Rehearsal
from cfkernel.values.errors import CfmlError

Reason = Literal["ok", "syntax", "deadlock", "error", "output", "finding", "serial", "slow", "budget", "limit"]
# Random numbers are held fixed, so that a verdict repeats.
SEED = 1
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
            drive.take(choice)
        return drive, findings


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

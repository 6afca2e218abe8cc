"""What a check decided, and why."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from cfkernel.analysis.witness import Witness
from cfkernel.values.errors import CfmlError

Reason = Literal[
    "ok", "syntax", "deadlock", "error", "output", "calls", "crowded", "finding", "serial", "slow", "shortcut", "never",
    "budget", "limit",
]  # fmt: skip
# Random numbers and the date are held fixed, so that a verdict repeats.
SEED = 1
DATE = datetime(2025, 1, 15, 12)


@dataclass(frozen=True, slots=True)
class Verdict:
    """`findings` has the kinds that were met and are not allowed. `error` is why the code could not be searched.

    Without `wants_hint`, the teacher's hint would point away from the fault.
    """

    reason: Reason
    message: str
    witness: Witness | None = None
    findings: tuple[str, ...] = ()
    error: CfmlError | None = None
    wants_hint: bool = True

    @property
    def status(self) -> str:
        return {"ok": "passed", "budget": "undecided", "limit": "undecided"}.get(self.reason, "failed")

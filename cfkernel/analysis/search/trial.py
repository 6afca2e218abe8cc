"""The runs that a search or a check draws its conclusions from."""

from __future__ import annotations

from cfkernel.analysis.execution import Execution
from cfkernel.values.errors import Refusal


class Trial(Execution):
    """It raises a limit that it meets. Some are measured, so they can cut short a schedule that ran well before."""

    def take(self, choice: str) -> None:
        super().take(choice)
        halted_by = self.run.job.halted_by
        if isinstance(halted_by, Refusal) and halted_by.type == "limit":
            raise halted_by

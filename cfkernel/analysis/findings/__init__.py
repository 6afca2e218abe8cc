"""What went wrong in one run, or could have: races, deadlocks and the traps of CFML. See docs/findings.md."""

from cfkernel.analysis.findings.engine import Findings
from cfkernel.analysis.findings.finding import KINDS, Finding

__all__ = ["KINDS", "Finding", "Findings"]

"""Findings, for the trace and as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfkernel.messages import say
from cfkernel.view.summary import Json
from cfkernel.view.wording import one_line

if TYPE_CHECKING:
    from cfkernel.analysis.findings import Finding, Findings
    from cfkernel.session import Run

MOST_LISTED = 12


def explained(run: Run, findings: Findings) -> tuple[Json, list[Finding]]:
    """The run's trace with its findings in it, and the findings themselves."""
    # The trace comes first: making it discovers credentials, which the findings must mask too.
    trace = run.trace
    found = findings.list()
    return trace | {"findings": [finding.as_json() for finding in found]}, found


def trace_with_findings(run: Run, findings: Findings) -> Json:
    return explained(run, findings)[0]


def finding_lines(findings: list[Json]) -> list[str]:
    """A heading, and a line for each finding; or nothing."""
    if not findings:
        return []
    lines = [say("found.title.one" if len(findings) == 1 else "found.title", count=len(findings))]
    for finding in findings[:MOST_LISTED]:
        kind, line = say(f"found.kind.{finding['kind']}"), say("card.line", line=finding["line"])
        lines.append("- " + one_line(say("found.row", kind=kind, line=line, message=finding["message"])))
    if len(findings) > MOST_LISTED:
        lines.append(say("found.more", count=len(findings) - MOST_LISTED))
    return lines

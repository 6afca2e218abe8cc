"""The checks' searches skip most schedules. On tiny programs, they must agree with running every one."""

from random import Random

import pytest

from cfkernel.analysis.drive import Drive
from cfkernel.analysis.exercises import check
from cfkernel.analysis.findings import KINDS, Findings
from cfkernel.session import Session

ANY_FINDING = "".join(f" --allow {kind}" for kind in KINDS)
LOCK = 'lock name="l" timeout=9 {{ {} }}'
PIECES = [
    "request.n = 1;",
    "request.n = 2;",
    "sleep(10);",
    LOCK.format("sleep(20);"),
    LOCK.format("request.n = 1;"),
    "if (request.n == 1) sleep(30);",
    LOCK.format("if (request.n == 0) sleep(40);"),
]


def program(seed):
    random = Random(seed)
    bodies = [" ".join(random.choices(PIECES, k=length)) for length in (1, random.choice((1, 2)))]
    return "request.n = 0; " + " ".join(f"thread {{ {body} }}" for body in bodies) + " threadJoin();"


def every_run(code):
    """The time, the most sleepers at once and the findings of each order of the two threads' steps, with no delay."""
    rehearsal, trails = Session().rehearse(code), [[]]
    while trails:
        trail, drive, sleepers = trails.pop(), Drive(rehearsal, 1), 0
        findings = Findings(drive.run)
        while not drive.over:
            if len(drive.trail) < len(trail):
                choice = trail[len(drive.trail)]
            else:
                ready = drive.machine.ready
                unimportant = [
                    each.path
                    for each in ready
                    if each.role == "page" or (each.pending and each.pending.kind in ("start", "end"))
                ]
                choice, *others = unimportant[:1] or [each.path for each in ready] or drive.choices
                trails += [[*drive.trail, other] for other in others]
            drive.take(choice)
            sleepers = max(sleepers, sum(bool(each.wait and each.wait.kind == "sleep") for each in drive.machine.alive))
        yield drive.run.elapsed_ms, sleepers, {finding.kind for finding in findings.list()}


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_every_run(seed):
    code = program(seed)
    times, sleepers, kinds = zip(*every_run(code), strict=True)
    assert check("x --no-delays", code).reason == ("finding" if any(kinds) else "ok")
    if slowest := max(times):
        assert check(f"x --within {slowest}{ANY_FINDING}", code).reason == "ok"
        assert check(f"x --within {slowest - 1}{ANY_FINDING}", code).reason == "slow"
    if all("sleep" in body and "if" not in body for body in code.split("thread {")[1:]):
        assert check(f"x --concurrent 2{ANY_FINDING}", code).reason == ("ok" if max(sleepers) == 2 else "serial")

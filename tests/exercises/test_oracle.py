"""The checks' searches skip most schedules. On tiny programs, they must agree with running every one."""

from random import Random

import pytest

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.exercises import check
from cfkernel.analysis.findings import KINDS, Findings
from cfkernel.machine.steps import End, Start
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
    scenario, trails = Session().scenario(code), [[]]
    while trails:
        trail, execution, sleepers = trails.pop(), Execution(scenario, 1), 0
        findings = Findings(execution.run)
        while not execution.over:
            if len(execution.trail) < len(trail):
                choice = trail[len(execution.trail)]
            else:
                ready = execution.machine.ready
                unimportant = [
                    each.path for each in ready if each.role == "page" or isinstance(each.pending, Start | End)
                ]
                choice, *others = unimportant[:1] or [each.path for each in ready] or execution.choices
                trails += [[*execution.trail, other] for other in others]
            execution.take(choice)
            sleepers = max(
                sleepers, sum(bool(each.wait and each.wait.kind == "sleep") for each in execution.machine.alive)
            )
        yield execution.run.elapsed_ms, sleepers, {finding.kind for finding in findings.list()}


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

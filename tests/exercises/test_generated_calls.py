"""The rules on calls, against every schedule of small generated answers. The given function keeps its own log."""

import math
import os
from random import Random

import pytest

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.exercises import Rules
from cfkernel.analysis.exercises.cases import Case
from cfkernel.analysis.exercises.concurrency import in_slow_call, most_at_work
from cfkernel.analysis.exercises.staging import stage
from cfkernel.analysis.search import EVERY_REDUCTION, Budget, Reduction, explore
from cfkernel.analysis.search.checking import StateCheck
from cfkernel.machine.strategies import DELAY
from cfkernel.runtime.watching import WRONG_COUNT

# More with CALL_SEEDS=200.
SEEDS = range(int(os.environ.get("CALL_SEEDS", "11")))
MOST_STATES, SAMPLES = 400, 10
GIVEN = """
function work(fails = false, again = 0) {
    writeLog("began");
    try { if (again) work(false, again - 1); else sleep(10); if (fails) throw "no"; } finally { writeLog("ended"); }
    return 1;
}
function kept() cachedWithin=1 { return work(); }
function quick() { return 1; }
"""
BODIES = [
    "work();",
    "work(); work();",
    "kept();",
    "work(false, 1);",
    "try { work(true); } catch (any e) {}",
    "lock name='a' timeout=9 { work(); }",
    "lock name='a' type='readonly' timeout=9 { work(); }",
    "if (isNull(application.v)) application.v = work();",
    "if (isNull(application.v)) lock name='a' timeout=9 { if (isNull(application.v)) application.v = work(); }",
    "var n = 0; try { work(n++ == 0); } catch (any e) { retry; }",
    "sleep(15); work();",
    "sleep(10); work();",
    "application.v = 1;",
]
SHAPES = [
    "for (t in ['a', 'b']) thread name=t { one(); } threadJoin();",
    "for (t in ['a', 'b', 'c']) thread name=t { one(); } threadJoin();",
    "thread name='a' { one(); } thread name='b' { two(); } threadJoin();",
    "thread name='a' { one(); } two();",
    "thread name='a' { one(); } threadJoin('a', 5); two(); threadJoin();",
    "thread name='a' { one(); } sleep(5); threadTerminate('a'); two(); threadJoin();",
    "thread name='a' { one(); } threadInterrupt('a'); two(); threadJoin();",
    "f = runAsync(() => one()); two(); f.get();",
    "[1, 2].each((n) => one(), true);",
    "[1, 2, 3].each((n) => one(), true, 2);",
    "one();",
]


def staged(seed):
    random = Random(seed)
    shape = SHAPES[seed % len(SHAPES)]
    given = GIVEN + f"function one() {{ {random.choice(BODIES)} }} function two() {{ {random.choice(BODIES)} }}"
    least = random.randint(1, 3)
    rule = random.choice([f"--calls work={least}", f"--calls work={least}..", "--crowd work=1", "--crowd work=2"])
    line = f"t --with g {rule} --java {random.choice([17, 21])}" + " --requests 2" * (shape == "one();")
    return stage(Case.example(Rules.parse(line), [], {}, {"g": given}, []), shape)


def ends(found):
    return {(each.error and each.error["type"], each.deadlock, each.needs_delay) for each in found.outcomes}


def sampled(scenario, random, *, delays):
    """One schedule, up to the page's end: its run, and the most threads that were asleep in the function."""
    execution, most = Execution(scenario, 1), 0
    while not execution.run.page_done and (choices := execution.choices):
        execution.take(random.choice([each for each in choices if delays or each != DELAY] or [DELAY]))
        asleep = (each for each in execution.machine.alive if each not in execution.machine.ready)
        most = max(most, sum(map(in_slow_call(frozenset({"work"})), asleep)))
    return execution.run, most


@pytest.mark.parametrize("seed", SEEDS)
def test_no_reduction_changes_what_the_rules_on_calls_see(seed):
    (scenario, watched), random = staged(seed), Random(seed)
    plain = explore(scenario, Budget(math.inf, MOST_STATES), reductions=Reduction.NONE)
    found = explore(scenario, Budget(math.inf, 50_000), reductions=EVERY_REDUCTION, check=StateCheck(60))
    assert found.error is None
    assert found.complete
    assert {each[:2] for each in ends(plain)} <= {each[:2] for each in ends(found)}
    assert not plain.complete or ends(found) == ends(plain)

    (quota,) = watched.quotas
    together, _ = most_at_work(scenario, in_slow_call(quota.names), 3, Budget(math.inf, 50_000).start(scenario.host))
    # A rare overlap takes many samples.
    overlaps = (sampled(scenario, random, delays=False)[1] for _ in range(SAMPLES * 100))
    assert together in overlaps
    for _ in range(SAMPLES):
        assert sampled(scenario, random, delays=False)[1] <= together
        run, _ = sampled(scenario, random, delays=True)
        error = run.error and run.error.type
        assert error in {each[0] for each in ends(found)}
        # A call is going on a little before its first line, and after its last, so the log can miss a crowd.
        if error in (None, WRONG_COUNT):
            assert bool(error) == breaks(quota, run.job.logs)


def breaks(quota, log):
    count = going = crowd = 0
    for line in log:
        count += "began" in line
        going += ("began" in line) - ("ended" in line)
        crowd = max(crowd, going)
    return not quota.least <= (crowd if quota.at_once else count) <= (math.inf if quota.most is None else quota.most)


@pytest.mark.parametrize(("calls", "error"), [(3000, None), (2999, WRONG_COUNT)])
def test_calls_in_a_hot_loop_all_count(calls, error):
    case = Case.example(Rules.parse(f"t --with g --calls quick={calls}"), [], {}, {"g": GIVEN}, [])
    scenario, _ = stage(case, "function all() { for (var i = 0; i < 1500; i++) quick(); } all(); all();")
    assert ends(explore(scenario)) == {(error, False, False)}

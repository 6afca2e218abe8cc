import pytest

from cfkernel.analysis.exercises import Goal
from cfkernel.analysis.search import explore
from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Session
from cfkernel.view import saved
from cfkernel.view.stepping import stepped_trace

COUNTER = "request.n = 0; thread { request.n++; } thread { request.n++; } threadJoin(); echo(request.n);"
LOCKS = """thread { lock name="a" timeout=5 { lock name="b" timeout=5 { } } }
thread { lock name="b" timeout=5 { lock name="a" timeout=5 { } } } threadJoin(); echo("done");"""
EARLY = "thread { request.late = 1; } echo(request.late);"


def state(stepper):
    return stepped_trace(stepper)["stepping"]["goal"]["state"]


@pytest.mark.parametrize(
    ("code", "text", "winner"),
    [
        (COUNTER, "1", lambda outcome: outcome.output == "1"),
        (COUNTER, "not  2", lambda outcome: outcome.output == "1"),
        (LOCKS, "deadlock", lambda outcome: outcome.deadlock),
        (EARLY, "Error", lambda outcome: outcome.error),
        (EARLY, "expression", lambda outcome: outcome.error),
    ],
)
def test_a_goal_is_won_by_its_outcome_and_missed_by_the_other(code, text, winner):
    scenario, goal = Session().scenario(code), Goal(text)
    assert state(Stepper(scenario, goal=goal)) == "open"
    outcomes = explore(scenario).outcomes
    states = [state(Stepper(scenario, 1, outcome.trail, goal)) for outcome in outcomes]
    assert states == ["won" if winner(outcome) else "missed" for outcome in outcomes]
    assert states == ["won" if goal.fits(outcome) else "missed" for outcome in outcomes]
    assert sorted(states) == ["missed", "won"]


def test_a_deadlock_wins_before_its_timeout_and_an_undo_takes_the_win_back():
    stepper = Stepper(Session().scenario(LOCKS), goal=Goal("deadlock"))
    stepper.run_thread("0")
    for path in ("0.1", "0.2", "0.1", "0.2"):
        stepper.step(path)
    assert (state(stepper), stepper.execution.machine.clock) == ("won", 0)
    assert "You won! Your goal: make it deadlock." in saved.bundle(stepped_trace(stepper))["text/plain"]
    stepper.undo()
    assert state(stepper) == "open"

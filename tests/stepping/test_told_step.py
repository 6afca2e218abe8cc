"""Which step the player's sentence tells after a move."""

from view import runs

from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options, Session
from cfkernel.view.stepping import steppable_trace


def test_running_a_thread_tells_its_own_last_step_and_not_the_pages_reaction():
    stepper = Stepper(Session().scenario(runs.RACE, Options()))
    stepper.run_thread("0.1")
    trace = steppable_trace(stepper)
    told, *after = (event for event in trace["events"] if event["n"] > trace["stepping"]["moves"]["since"])
    assert (told["by"], told["kind"]) == ("0.1", "end")
    assert {event["by"] for event in after} == {"0"}

    stepper.go_back_to(next(event["n"] for event in trace["events"] if event["kind"] == "read"))
    assert stepper.last_move is None

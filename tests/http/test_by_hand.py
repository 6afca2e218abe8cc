"""Real requests in a run that is driven by hand."""

from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options


def test_a_real_request_is_sent_once_whatever_is_undone(session, server):
    text = f"""thread name="a" {{ http url="{server.url}/reply"; request.last = "a"; }}
        thread name="b" {{ request.last = "b"; }} threadJoin(); echo(request.last);"""
    stepper = Stepper(session.scenario(text, Options(network=True)))
    stepper.step("0.1")
    stepper.undo()
    stepper.step("0.1")
    stepper.pass_time()
    stepper.run_thread("0.1")
    stepper.run_to_end()
    replay = session.run(text, Options(schedule=stepper.execution.run.schedule, network=True))
    assert (stepper.execution.run.output, replay.output, replay.notices, len(server.seen)) == ("b", "b", [], 1)

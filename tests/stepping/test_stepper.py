"""The learner as the scheduler."""

from copy import deepcopy
from random import Random

import generated
import pytest
from view import runs

from cfkernel.analysis import stepping
from cfkernel.analysis.search import explore
from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Mock, Options, Session
from cfkernel.view.stepping import steppable_trace, stepped_trace


def start(text, session=None, **options):
    return Stepper((session or Session()).scenario(text, Options(**options)))


def moves(stepper):
    return steppable_trace(stepper)["stepping"]["moves"]


def offered(stepper):
    return {
        stepper.execution.thread(path).name: "".join(step["words"]) for path, step in moves(stepper)["next"].items()
    }


def press(stepper, *names):
    for name in names:
        stepper.step(next(thread.path for thread in stepper.execution.machine.ready if thread.name == name))
    return stepper


def steps_of(body, set_up="", session=None):
    """The words for each step of a thread with this body."""
    stepper = start(f'{set_up} thread name="t" {{ {body} }} threadJoin();', session)
    said = []
    while not stepper.execution.over:
        if step := offered(stepper).get("t"):
            said.append(step)
            press(stepper, "t")
        else:
            stepper.pass_time()
    return said


def ending(run):
    return run.output, run.error and run.error.message


def test_it_opens_on_the_first_decision():
    stepper = start(runs.RACE)
    assert offered(stepper) == {"t1": "read request.n", "t2": "read request.n"}
    assert not stepper.can_undo


def test_an_update_is_lost_by_hand_and_the_schedule_replays():
    stepper = press(start(runs.RACE), "t1", "t2")
    assert offered(stepper) == {"t1": "write 1 to request.n", "t2": "write 1 to request.n"}
    trace = stepped_trace(press(stepper, "t1", "t2", "t1", "t2"))
    assert trace["stepping"]["result"] == {"output": "1", "error": "", "deadlock": False}
    assert "lost update" in trace["findings"][0]["message"]
    replay = Session().run(runs.RACE, Options(schedule=trace["replay"].split()[-1]))
    assert (replay.output, replay.notices) == ("1", [])


@pytest.mark.parametrize(
    ("set_up", "body", "steps"),
    [
        ("x = 1;", "variables.x = x + 1;", ["read variables.x", "write 2 to variables.x"]),
        ("function one() { return 1; }", "thread.a = one();", ["write 1 to thread.a"]),
        ("", 'request["k"] = "v"; request.s = {a: 1};', ['write "v" to request["k"]', "write {…} to request.s"]),
        ("request.a = [7];", "x = request.a[1];", ["read request.a", "read request.a[1]"]),
        ("request.a = [];", "request.a.append(1);", ["read request.a", "change request.a with arrayAppend"]),
        ("", 'structKeyExists(request, "k");', ["look at request with structKeyExists"]),
        ("", 'lock name="L" type="readonly" {}', ["take lock L read-only", "release lock L"]),
        ("", "sleep(1500);", ["sleep for 1.5 s"]),
        ("", "for (i = 0; i < 50000; i++) {} thread.i = i;", ["write 50000 to thread.i"]),
    ],
)
def test_each_step_is_said_in_words(set_up, body, steps):
    assert steps_of(body, set_up) == [*steps, "end"]


def test_steps_that_deal_with_other_threads_name_them():
    stepper = start("""thread name="t" { thread name="u" { sleep(50); } threadInterrupt("u"); threadJoin("u"); }""")
    assert offered(stepper) == {"t": "start u"}
    assert offered(press(stepper, "t", "u")) == {"t": "interrupt u"}
    assert offered(press(stepper, "t")) == {"t": "join u", "u": "notice the interrupt"}


def test_a_thread_that_is_about_to_fail_says_so():
    assert steps_of("throw(message='no');") == ["end with an error"]


def test_a_request_is_said_without_its_password():
    session = Session()
    session.mocks.define(Mock("https://a.example/x", "hi"))
    assert steps_of('http url="https://ana:hunter2@a.example/x";', "", session)[0] == (
        "send a request to https://a.example/x"
    )


def test_a_page_with_no_threads_shows_its_own_steps():
    stepper = press(start("x = 1; x = x + 1;"), "page")
    assert offered(stepper) == {"page": "read variables.x"}
    assert offered(press(stepper, "page")) == {"page": "write 2 to variables.x"}


def test_a_deadlock_ends_only_when_time_passes_and_the_learner_picks_who_gives_up():
    stepper = press(start(runs.DEADLOCK), "ana", "ben")
    assert offered(stepper)["ana"] == "ask for lock knife, and wait"
    press(stepper, "ana")
    assert moves(stepper)["time"] == {"possible": False, "text": "A timeout runs out only when no thread can move"}
    press(stepper, "ben")
    assert offered(stepper) == {}
    assert [finding.kind for finding in stepper.findings.list()] == ["deadlock"]
    stepper.pass_time()
    assert offered(stepper) == {"ana": "give up waiting for lock knife", "ben": "give up waiting for lock fork"}
    stepper.run_thread("0.2")
    stepper.run_to_end()
    assert stepped_trace(stepper)["stepping"]["result"] == {
        "output": "COMPLETED TERMINATED",
        "error": "",
        "deadlock": True,
    }


def test_time_can_pass_while_a_thread_is_held_up():
    stepper = press(start(runs.FIXED_WITH_SLEEP), "t1", "t2")
    assert moves(stepper)["time"] == {"possible": True, "text": "100 ms, until t2 wakes"}
    stepper.pass_time()
    assert offered(stepper) == {"t1": "write 1 to request.n", "t2": "read request.n"}
    press(stepper, "t2").run_to_end()
    assert stepper.execution.run.output == "1"


def test_undo_takes_back_one_move_whatever_its_size():
    stepper = start(runs.LOCKS)
    seen = []
    for move in (
        lambda: press(stepper, "ana"),
        lambda: stepper.run_thread("0.2"),
        stepper.pass_time,
        stepper.run_to_end,
    ):
        seen.append(deepcopy(steppable_trace(stepper)))
        move()
    while seen:
        stepper.undo()
        assert steppable_trace(stepper) == seen.pop()
    assert not stepper.can_undo


def test_a_move_that_is_not_possible_does_nothing():
    stepper = start(runs.RACE)
    before = steppable_trace(stepper)
    for path in ("0", "0.9", "t", ""):
        stepper.step(path)
        stepper.run_thread(path)
    stepper.pass_time()
    stepper.undo()
    assert steppable_trace(stepper) == before


def test_the_notebook_is_left_as_it_was():
    session = Session()
    session.run("request.n = 5;")
    stepper = start('thread name="t" { request.n++; } threadJoin(); echo(request.n);', session)
    stepper.run_to_end()
    assert (stepper.execution.run.output, session.get_variable("request")) == ("6", {"n": 5})


@pytest.mark.parametrize(
    "text",
    [
        'request.n = 0; thread name="t" { while (true) request.n++; } threadJoin();',
        'thread name="t" { i = 0; while (true) { i++; sleep(1); } }',
        'function f() {} thread name="t" { i = 0; while (true) { i++; f(); } } threadJoin();',
        "while (true) thread {}",
        "n = 0; while (true) n++;",
    ],
)
def test_an_endless_program_hands_control_back(text, monkeypatch):
    monkeypatch.setattr(stepping, "MOVE_CHOICES", 300)
    stepper = start(text)
    stepper.run_to_end()
    assert not stepper.execution.over
    assert "may never end" in moves(stepper)["notice"]


def test_running_to_the_end_lets_a_sleeper_stop_a_busy_thread():
    stepper = start("""request.n = 0; request.stop = false;
        thread name="t" { while (!request.stop) request.n++; }
        sleep(1000); request.stop = true; threadJoin(); echo("stopped");""")
    stepper.run_to_end()
    assert stepper.execution.run.output == "stopped"


def test_a_wait_that_can_never_end_is_the_result():
    stepper = press(start('request.go = false; thread name="t" { while (!request.go) {} } threadJoin();'), "t")
    stepper.run_to_end()
    assert "Nobody can go on" in stepped_trace(stepper)["stepping"]["result"]["error"]


def test_an_outcome_can_be_taken_over_at_any_step():
    result = explore(Session().scenario(runs.RACE))
    lost = next(outcome for outcome in result.outcomes if outcome.output == "1")
    events = result.replay(lost).run.trace["events"]
    outputs = []
    for index, event in enumerate(events):
        stepper = Stepper(result.scenario, result.seed, lost.trail)
        stepper.go_back_to(event["n"])
        assert stepper.execution.run.trace["events"][: index + 1] == events[: index + 1]
        stepper.run_to_end()
        outputs.append(stepper.execution.run.output)
    assert (outputs[0], outputs[-1]) == ("2", "1")


def test_a_schedule_for_other_code_or_another_state_is_called_so():
    schedule = Session().run(runs.RACE, Options(seed=1)).schedule
    assert moves(start(runs.RACE, schedule=schedule))["notice"] == ""
    assert "other code" in moves(start(runs.LOCKS, schedule=schedule))["notice"]
    first, second = Session(), Session()
    first.run("request.n = 1;")
    second.run("request.n = 2;")
    text = runs.RACE.partition("\n")[2]
    assert "does not fit" in moves(start(text, second, schedule=first.run(text).schedule))["notice"]


@pytest.mark.parametrize("seed", range(60))
def test_any_moves_give_a_schedule_that_replays(seed):
    text, random = generated.program(seed, size=2), Random(seed)
    stepper = start(text, seed=seed)
    for _ in range(40):
        path = random.choice([*moves(stepper)["next"], "0"])
        random.choice([*[lambda path=path: stepper.step(path)] * 6, stepper.pass_time, stepper.undo])()
    stepper.run_to_end()
    run = stepper.execution.run
    replay = Session().run(text, Options(schedule=run.schedule))
    assert (ending(replay), replay.notices) == (ending(run), [])


@pytest.mark.parametrize("seed", range(60))
def test_stepping_starts_where_an_ordinary_runs_schedule_ends(seed):
    text = generated.program(seed, size=2)
    run = Session().run(text, Options(seed=seed))
    stepper = start(text, schedule=run.schedule)
    assert stepper.notice is None
    stepper.run_to_end()
    assert ending(stepper.execution.run) == ending(run)

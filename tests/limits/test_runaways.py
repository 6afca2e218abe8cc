"""Code that never ends, or never stops growing, is refused by the name of a limit. Here the limits are lowered."""

import pytest
from hosts import FakeHost

from cfkernel.analysis import stepping
from cfkernel.jupyter.pacing import PACED_MS, Pacer
from cfkernel.machine import threads
from cfkernel.machine.limits import LIMITS
from cfkernel.session import Options, Session, UsageError, notebook
from cfkernel.view.stepping import steppable_trace

LOW = {"passes": 30_000, "steps": 2_000, "waits": 150, "threads": 60, "generations": 20, "megabytes": 80}
RUNAWAYS = {
    "counting": ("n = 0; while (true) n++;", "30,000 loop passes"),
    "a range": ("loop from=1 to=1e18 index='i' {}", "30,000 loop passes"),
    "sleeping": ("n = 0; while (true) { sleep(1000); n++; }", "150 waits"),
    "sleeping for days": ("n = 0; while (true) { sleep(1e9); n++; }", "150 waits"),
    "sleeping for no time": ("n = 0; while (true) { sleep(0); n++; }", "2,000 steps"),
    "watching the clock": ("while (getTickCount() > 0) {}", "150 waits"),
    "writing": ("while (true) echo(repeatString('x', 100));", "50,000 characters"),
    "logging": ("while (true) writeLog('x');", "30,000 loop passes"),
    "a growing struct": ("s = {}; i = 0; while (true) s[i++] = 1;", "30,000 loop passes"),
    "an array that grows as it is walked": ("a = [1]; for (x in a) a.append(x);", "30,000 loop passes"),
    "recursion that catches its overflow": ("f = () => { try { f(); } catch (any e) { f(); } }; f();", "30,000 loop"),
    "racing": ("request.n = 0; [1, 2].each(() => { while (true) request.n++; }, true);", "2,000 steps"),
    "threads in a loop": ("while (true) thread { sleep(1000); }", "60 threads"),
    "tasks in a loop": ("while (true) thread type='task' { sleep(1000); }", "60 threads"),
    "futures in a loop": ("while (true) runAsync(() => 1);", "60 threads"),
    "futures in a line": ("variables.f = () => runAsync(f).get(); f();", "limit of 20."),
    "threads in a line": ("function f() { thread { f(); } } f(); sleep(9);", "limit of 20."),
    "parallel loops in each other": ("f = () => [1, 2, 3, 4].each(f, true); f();", "60 threads"),
    "a doubling string": ("s = 'x'; while (true) s &= s;", "limit of"),
    "a doubling array": ("a = [1]; while (true) a.append(a, true);", "limit of"),
    "many large strings": ("a = []; loop times=500 { a.append(repeatString('x', 2e6)); } sleep(1);", "80 MB"),
}
HOARDERS = {"a doubling string", "a doubling array", "many large strings"}
PLACES = {
    "page": "CODE",
    "try": "try { CODE } catch (any e) { echo('caught'); } finally { echo('finally'); }",
    "joined": "thread name='t' { lock name='door' timeout=1 { try { CODE } catch (any e) {} } } threadJoin();",
}
NEXT = "lock name='door' timeout=1 { thread name='t' { thread.k = kept; } threadJoin(); echo(t.k); }"


@pytest.fixture
def session(monkeypatch):
    for name, limit in LOW.items():
        monkeypatch.setitem(LIMITS, name, limit)
    monkeypatch.setattr(threads, "OUTPUT_LIMIT", 50_000)
    session = Session()
    session.run("kept = 42;")
    return session


def check_refused(session, run, named):
    assert run.error.type == "limit"
    assert named in run.error.message
    assert run.error.position.line == 1
    assert run.ended
    assert "caught" not in run.output
    assert session.run(NEXT).output == "42"


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.memory) if name in HOARDERS else name for name in RUNAWAYS]
)
def test_a_runaway_is_refused_and_the_next_cell_works(session, name, place):
    code, named = RUNAWAYS[name]
    check_refused(session, session.run(PLACES[place].replace("CODE", code), Options(seed=1), traced=False), named)


def test_a_counted_limit_is_met_at_the_same_point_every_time(session):
    counts = set()
    for traced in (True, False):
        session.run("n = 0; while (true) n++;", traced=traced)
        counts.add(session.get_variable("n"))
    assert counts == {30_999}


def test_slow_passes_meet_the_limit_on_time_inside_one_step(session, monkeypatch):
    monkeypatch.setitem(LIMITS, "seconds", 0.1)
    run = session.run("s = repeatString('x', 5e6); n = 0; while (true) { n++; hash(s); }")
    assert session.get_variable("n") < 1000
    check_refused(session, run, "seconds of processor time")


@pytest.mark.memory
def test_a_long_loop_that_begins_to_swell_is_stopped_within_a_few_passes(session):
    run = session.run("s = repeatString('x', 1e6); a = []; for (i = 1; i < 1900; i++) if (i > 1100) a.append(s & i);")
    check_refused(session, run, "80 MB")
    assert session.get_variable("i") < 1900


def test_one_long_call_of_a_built_in_meets_the_limit_on_time(session, monkeypatch):
    session.run("a = listToArray(repeatString('a', 5e5), '');", traced=False)
    monkeypatch.setitem(LIMITS, "seconds", 0.1)
    check_refused(session, session.run("a.delete('a', 'all');"), "seconds of processor time")
    assert session.run("a.len()").value > 0


def test_a_busy_thread_is_stopped_after_its_cell_has_returned(session):
    run = session.start("thread name='t' { lock name='door' timeout=1 { n = 0; while (true) n++; } }")
    session.advance()
    assert run.error is None
    session.advance()
    check_refused(session, run, "30,000 loop passes")


def test_a_background_thread_may_sleep_and_wake_for_as_long_as_nobody_waits_for_it(session):
    beating = session.start("request.n = 0; thread name='beat' { while (true) { sleep(10); request.n++; } }")
    session.advance()
    session.advance(until=3000)
    assert session.run("sleep(3005); echo(request.n);").output == "600"
    check_refused(session, joining := session.run("threadJoin('beat');"), "150 waits")
    assert joining.error is not beating.error


def test_each_cell_has_limits_of_its_own(session):
    for _ in range(3):
        assert session.run("for (i = 0; i < 25000; i++) {} loop times=100 { sleep(600000); }").error is None


def test_a_paced_page_is_fast_forwarded_to_its_limit(session):
    session = Session(host=(host := FakeHost()))
    session.run("kept = 42;")
    run, pacer = session.start("n = 0; while (true) { sleep(1000); n++; }"), Pacer(session)
    while not run.page_done:
        host.sleep(pacer.tick(1, fast_forward=True))
    assert host.now == pytest.approx(PACED_MS / 1000, abs=0.1)
    assert pacer.fast_forwarded_ms == pytest.approx(run.elapsed_ms - PACED_MS, abs=100)
    check_refused(session, run, "150 waits")


def test_a_tally_stops_at_the_first_run_that_meets_a_limit(session):
    with pytest.raises(UsageError, match=r"run 1, which has --seed 7\. .* 30,000 loop passes .* line 2\."):
        session.tally("n = 0;\nwhile (true) n++;", 1000, Options(seed=7))


def test_a_tally_stops_at_a_thread_that_stays_busy(session, monkeypatch):
    monkeypatch.setattr(notebook, "EFFORT_AFTER_PAGE", 5000)
    with pytest.raises(UsageError, match="limit of 5,000 passes"):
        session.tally("thread { n = 0; while (true) n++; }", 1000)


@pytest.mark.parametrize("name", ["counting", "sleeping"])
def test_stepping_pauses_an_endless_page_and_names_its_limit(name, monkeypatch):
    monkeypatch.setattr(stepping, "MOVE_CHOICES", 200)
    stepper = stepping.Stepper(Session().scenario(RUNAWAYS[name][0]))
    assert "limit of one move" in steppable_trace(stepper)["stepping"]["moves"]["notice"]


@pytest.mark.memory
def test_stepping_stops_at_the_limit_on_memory(session):
    stepper = stepping.Stepper(session.scenario("a = []; loop times=500 { a.append(repeatString('x', 2e6)); }"))
    stepper.run_to_end()
    assert "80 MB" in stepper.execution.run.error.message


def test_an_unnamed_thread_never_takes_a_name_that_is_in_use():
    def names(code):
        run = Session().run(code, Options(seed=1))
        assert run.error is None
        return [thread.name for thread in run.job.threads[1:]]

    _, invented = names("thread name='first' {} thread {}")
    given, other = names(f"thread name='{invented}' {{}} thread {{}}")
    assert given == invented != other

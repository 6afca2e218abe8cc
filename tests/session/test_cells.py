"""The notebook as one long page, and how a run ends."""

import json
from datetime import datetime

import pytest

from cfkernel.session import Options, Session, ThreadsAlive, UsageError


def cell(session, text, cell_id=None):
    """Runs as a notebook does: until the page ends."""
    run = session.start(text, cell_id=cell_id)
    session.advance()
    return run


def test_variables_functions_and_finished_threads_stay():
    session = Session()
    cell(session, 'x = 1; request.y = 2; function f() { return 3; } thread name="w" { thread.z = 4; } threadJoin();')
    assert cell(session, "x + request.y + f() + w.z + cfthread.w.z").value == 14


@pytest.mark.parametrize("text", ["x = 1", "x = 1; x++", "writeOutput(1)", "1 + 1;", "<cfset 2>"])
def test_only_an_open_last_expression_has_a_value(text):
    assert Session().run(text).value is None


def test_a_later_cell_joins_a_background_thread():
    session = Session()
    first = cell(session, 'thread name="w" { sleep(500); thread.v = 1; }')
    assert (first.page_done, first.ended, first.trace["state"]) == (True, False, "background")
    second = cell(session, 'threadJoin("w"); w.v')
    assert (second.value, second.elapsed_ms, second.has_threads) == (1, 500, True)
    assert first.trace["state"] == "ended"


def test_a_join_with_no_name_and_a_loop_cover_this_cell_only():
    session = Session()
    cell(session, 'thread name="old" { sleep(9000); }')
    run = cell(session, 'thread name="fresh" { sleep(10); } threadJoin(); for (name in cfthread) echo(name);')
    assert (run.output, run.elapsed_ms) == ("fresh", 10)


def test_using_an_earlier_name_stops_that_thread_and_frees_its_lock():
    session = Session()
    cell(session, 'thread name="w" { try { lock name="L" { sleep(9000); } } finally { request.ran = 1; } } sleep(1);')
    run = cell(session, 'thread name="w" { lock name="L" timeout=1 { thread.got = true; } } threadJoin(); w.got')
    assert (run.value, run.notices) == (True, ["Stopped the earlier thread w, and freed its locks."])
    assert cell(session, "isNull(request.ran)").value is True


def test_running_a_cell_again_stops_its_unnamed_threads_and_tasks():
    session = Session()
    text = 'thread { while (true) sleep(10); } thread name="t" type="task" { sleep(9000); }'
    first = cell(session, text, "a")
    assert len(cell(session, text + " // edited", "a").notices) == 2
    assert first.ended


def test_a_cell_that_does_not_parse_stops_nothing():
    session = Session()
    first = cell(session, 'thread name="w" { sleep(9000); }', "a")
    error = session.start('thread name="w" {\n sleep(9000;\n}', cell_id="a").error
    assert (error.type, error.position.line, first.ended) == ("template", 2, False)


def test_a_cell_with_no_threads_of_its_own_lists_the_earlier_ones_but_does_not_loop_over_them():
    session = Session()
    cell(session, 'thread name="old" {} threadJoin();')
    run = cell(session, "for (name in cfthread) echo(name); structKeyList(cfthread) & structCount(cfthread)")
    assert (run.output, run.value) == ("", "old1")


def test_the_date_carries_on_from_cell_to_cell():
    session = Session()
    cell(session, "sleep(3600000); then = now();")
    assert cell(session, 'dateDiff("s", then, now())').value == 0


def test_a_tally_tells_last_expressions_of_any_type_apart():
    text = "r = []; for (n in [1, 2]) thread n=n { r.append(n); } threadJoin(); r"
    assert {each.output for each in Session().tally(text, 40, Options(seed=1)).outcomes} == {"[1, 2]", "[2, 1]"}


def test_a_tally_refuses_while_threads_live():
    session = Session()
    cell(session, 'thread name="w" { sleep(9000); }')
    with pytest.raises(ThreadsAlive, match="w"):
        session.tally("x = 1;", 3)
    session.stop_all()
    assert session.tally("w.status", 3).outcomes[0].output == "TERMINATED"


def test_stopping_keeps_variables_and_frees_locks():
    session = Session()
    run = session.start(
        'kept = 1; thread name="w" { lock name="L" { while (true) request.n = rand(); } } threadJoin();'
    )
    session.advance(until=2)
    session.stop(run)
    assert run.trace["state"] == "interrupted"
    assert cell(session, 'lock name="L" timeout=1 { echo(kept); }').output == "1"


def test_reset_forgets_everything():
    session = Session()
    cell(session, 'x = 1; application.y = 1; thread name="w" { sleep(9000); }')
    session.reset()
    assert cell(session, "[isNull(x), isNull(application.y), isNull(w)].toList()").value == "true,true,true"


def test_a_command_gives_threads_ten_minutes():
    report = Session().run('thread name="a" { sleep(599000); } thread name="b" { while (true) sleep(60000); }').report()
    assert [thread["status"] for thread in report["threads"]] == ["COMPLETED", "RUNNING"]
    assert report["elapsed_ms"] == 0


def test_the_clock_skips_to_a_far_timer_only_for_the_page():
    run = Session().run('thread name="w" { sleep(3600000); } threadJoin(); echo(w.status);')
    assert (run.output, run.elapsed_ms) == ("COMPLETED", 3_600_000)


def test_a_cycle_of_joins_is_a_deadlock_that_names_the_waits():
    run = Session().run(
        'thread name="a" { sleep(1); threadJoin("b"); } thread name="b" { threadJoin("a"); }\n'
        'thread type="task" retryInterval=2000 { throw "x"; }\nthreadJoin("a");'
    )
    assert (run.error.type, run.error.position.line, run.elapsed_ms) == ("deadlock", 3, 1)
    assert "the page waits for a to end; a waits for b to end; b waits for a to end" in run.error.message


@pytest.mark.parametrize("loop", ["while (true) {}", "while (!request.go) { seen = request.go; }", "for (;;) f();"])
def test_a_wait_that_cannot_end_is_a_deadlock(loop):
    run = Session().run("request.go = false; function f() { return request.go; }\n" + loop)
    assert (run.error.type, run.error.position.line) == ("deadlock", 2)


def test_polling_for_what_nobody_will_change_ends_with_the_request_timeout():
    run = Session().run(
        "setting requesttimeout=2; request.go = false;"
        'thread name="w" { while (!request.go) sleep(100); }\nthreadJoin();'
    )
    assert (run.error.type, run.elapsed_ms) == ("deadlock", 2100)
    assert "w loops at line 1" in run.error.message


def test_polling_outlasts_the_request_timeout_while_someone_may_still_answer():
    text = 'thread name="w" { sleep(90000); request.go = true; } while (isNull(request.go)) sleep(1000); echo("done");'
    assert Session().run(text).output == "done"


@pytest.mark.parametrize(
    "text",
    [
        "a = []; while (a.len() < 50) a.append(1); echo(a.len());",
        "function f() { var s = { n: 0 }; while (s.n < 50) s.n = s.n + 1; return s.n; } echo(f());",
        "function f() { var n = 0; while (n < 50) n = n + 1; return n; } echo(f());",
        "n = 0; function bump() { n = n + 1; } while (n < 50) bump(); echo(n);",
        "function f(n) { while (n < 50) { arguments.n = n + 1; } return n; } echo(f(0));",
        "while (randRange(1, 50) < 50) {} echo(50);",
        "until = getTickCount() + 50; while (getTickCount() < until) {} echo(getTickCount() - until + 50);",
    ],
)
def test_a_loop_that_works_is_not_taken_for_one_that_waits(text):
    assert Session().run(text).output == "50"


def test_work_costs_virtual_time_and_threads_work_side_by_side():
    alone = Session().run("for (i = 0; i < 50000; i++) {}")
    together = Session().run("for (t in [1, 2]) thread { for (i = 0; i < 50000; i++) {} } threadJoin();")
    assert alone.elapsed_ms == together.elapsed_ms == 10


def test_python_values_cross_as_copies():
    session = Session()
    data = {"Name": "é", "list": [1, 2.5, None, True], "when": datetime(2024, 1, 2)}
    session.set_variable("data", data)
    session.run("data.newKey = data.list[1] + 1;")
    assert session.get_variable("data") == data | {"newKey": 2}
    assert "newKey" not in data


@pytest.mark.parametrize("value", [object(), print, {1}, {"a": 1, "A": 2}, 2**60, 10**400])
def test_other_python_values_are_refused(value):
    with pytest.raises(UsageError):
        Session().set_variable("x", value)


@pytest.mark.parametrize(
    "text",
    [
        "a.map((n) => n).len()",
        "a.each((n) => n, true); a.len()",
        "a.swap(1, 2); a.pop() + a.last() - 1",
        "s.filter((k, v) => v).count()",
        "s.delete('x'); s.insert('z', 1); s.sort().len()",
        "n = 0; for (x in a) n++; n",
    ],
)
def test_built_ins_work_on_an_earlier_cells_data(text):
    session = Session()
    session.run("a = [1, 2]; s = { x: 1, y: 2 };")
    run = session.run(text)
    assert (run.error, run.value) == (None, 2)


def test_the_overview_keeps_a_task_that_was_stopped():
    session = Session()
    cell(session, 'thread name="job" type="task" { sleep(9000); }')
    session.stop_all()
    assert '"name": "job"' in json.dumps(session.overview())


def test_a_python_datetime_keeps_its_moment():
    session = Session()
    session.set_variable("when", datetime.fromisoformat("2024-01-02T12:00+08:00"))
    assert session.run("echo(when);").output == "{ts '2024-01-02 04:00:00'}"

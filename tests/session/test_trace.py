"""The trace, folded as the player folds it, against the real state."""

import json
from collections import Counter

import pytest
from pages import counter
from traces import Folded

from cfkernel.machine import locks
from cfkernel.session import Options, Session
from cfkernel.trace import recorder


def events_of(text, seed=1):
    return json.loads(json.dumps(Session().run(text, Options(seed=seed)).trace, allow_nan=False))["events"]


def until(events, kind):
    return Folded(events[: next(i for i, event in enumerate(events) if event["kind"] == kind) + 1])


def test_an_increment_is_a_read_and_then_a_write():
    steps = [
        (e["kind"], e["args"]["name"], e["args"]["value"], e["line"])
        for e in events_of(counter(1, 1))
        if e["by"] == "0.1" and "args" in e
    ]
    assert steps == [("read", "request.n", 0, 3), ("write", "request.n", 1, 3)]


def test_a_threads_private_changes_show_at_the_step_that_made_them():
    events = events_of(
        'request.n = 7; thread name="w" { seen = request.n; mine = { a: [1] }; sleep(5); mine.a.append(2); }'
    )
    assert until(events, "sleep").own("0.1", "local") == {"seen": 7, "mine": {"a": {1: 1}}}
    assert Folded(events).own("0.1", "local")["mine"] == {"a": {1: 1, 2: 2}}


def test_a_bare_write_that_hides_a_variable_is_a_moment_of_its_own():
    events = events_of('total = 1; thread name="w" {\n total = 2; total = 3; other = 1; }')
    (write,) = [event for event in events if event["by"] == "0.1" and event["kind"] == "write"]
    assert (write["line"], write["args"]["name"], write["args"]["hides"]) == (2, "local.total", "variables.total")


def test_a_struct_in_two_scopes_is_one_object():
    state = Folded(events_of('box = { n: 1 }; thread name="w" gift=box { attributes.gift.n = 2; } threadJoin();'))
    attributes = state.objects[state.threads["0.1"]["scopes"]["attributes"]]
    assert attributes["gift"] == state.objects[state.scopes["variables"]]["box"]
    assert state.shared("variables") == {"box": {"n": 2}}


def test_waits_give_the_real_reason():
    events = events_of('thread name="a" { lock name="X" { sleep(300); } } sleep(1); lock name="X" timeout=2 {}')
    state = until(events, "lock-wait")
    assert state.threads["0.1"]["wait"] == {"kind": "sleep", "until": 300}
    assert state.threads["0"]["wait"] == {"kind": "lock", "until": 2001, "lock": "L1", "mode": "exclusive"}
    assert state.locks["L1"] == {"name": "X", "mode": "exclusive", "holders": ["0.1"], "waiting": ["0"]}
    assert [event["args"].get("from") for event in events if event["kind"] == "lock"] == [None, "0.1"]


def test_a_spin_is_one_span():
    events = events_of(
        "function told() { return request.x ?: false; }"
        'thread name="w" { t = getTickCount(); while (getTickCount() < t + 400 && !told()) {} }'
    )
    assert [event["kind"] for event in events if event["by"] == "0.1"] == ["start", "read", "spin", "spin-end", "end"]


@pytest.mark.parametrize("text", [counter(2, 30), counter(3, 3000), counter(2, 1200, locked=True), counter(300, 2)])
def test_the_trace_ends_on_the_real_state_however_much_is_folded(text):
    run = Session().run(text + " for (i = 0; i < 3000; i++) { if (i == 2500) request.late = i; }", Options(seed=3))
    events = run.trace["events"]
    state = Folded(events)
    assert state.shared("request") == {"n": int(run.output), "late": 2500}
    assert state.output["0"] == run.output
    assert {thread["status"] for thread in state.threads.values()} == {"COMPLETED"}
    assert all(lock["holders"] == lock["waiting"] == [] for lock in state.locks.values())
    assert len(events) < 11_000
    assert [event["n"] for event in events] == sorted(event["n"] for event in events)


def test_reading_the_trace_while_it_grows_changes_no_event_that_was_read():
    session = Session()
    run = session.start(counter(2, 2500) + " sleep(5);", Options(seed=1))
    seen = []
    while not run.ended:
        session.advance(until=session.clock + 0.1)
        seen += json.loads(json.dumps(run.trace["events"][len(seen) :]))
    assert seen == run.trace["events"]
    assert Folded(seen).shared("request") == {"n": int(run.output)}


def test_only_what_the_cell_touched_is_in_its_trace():
    session = Session()
    session.run('secret = "hidden-1"; request.token = "hidden-2"; used = 1;')
    run = session.start(
        'thread name="w" { sleep(50); thread.all = variables; thread.v = used; structKeyExists(request, "x"); }'
    )
    session.advance()
    session.run('later = "hidden-3"; sleep(100);')
    assert "hidden" not in json.dumps(run.trace)
    assert Folded(run.trace["events"]).shared("variables") == {"used": 1}


def test_cycles_and_odd_numbers_are_written_as_json():
    state = Folded(events_of("s = {}; s.self = s; big = 10 ^ 400; third = 1 / 3; thread {}"))
    variables = state.objects[state.scopes["variables"]]
    assert state.objects[variables["s"]["ref"]] == {"self": variables["s"]}
    assert (variables["big"]["text"], variables["third"]["text"]) == ("∞", "0.333333333333")


def test_a_failed_task_shows_its_error_and_its_far_retry():
    task = Folded(
        events_of('thread name="t" type="task" retryInterval={ interval: 2000, tries: 3 } { work(); }')
    ).threads["0.1"]
    assert task["wait"] == {"kind": "retry", "until": 2000 * 86_400_000, "attempt": 1, "of": 3}
    assert (task["error"]["message"], task["noticed"]) == ("No matching function [WORK] found", False)


def test_a_trace_past_its_limit_keeps_its_start_and_its_end_and_says_so(monkeypatch):
    monkeypatch.setattr(recorder, "MOST_EVENTS", 100)
    monkeypatch.setattr(recorder, "MOST_LANDMARKS", 120)
    text = (
        counter(60, 5, locked=True)
        + """
        thread name="idle" { sleep(9999999); }
        for (i = 0; i < 300; i++) sleep(1);
        request.last = 1; writeOutput("!");"""
    )
    run = Session().run(text, Options(seed=1))
    events = run.trace["events"]
    assert run.output == Session().run(text, Options(seed=1), traced=False).output == "300!"
    assert events[0]["kind"] == "begin" and len(events) < 400
    assert [event["kind"] for event in events if event["by"] == "0"][-3:] == ["write", "output", "end"]
    skips = [event["args"] for event in events[100:] if event["kind"] == "skip" and "args" in event]
    assert skips and all(skip["limit"] == 100 and skip["count"] > 0 for skip in skips)
    assert Folded(events).shared("request") == {"n": 300, "last": 1}
    assert Counter(thread["status"] for thread in Folded(events).threads.values()) == {"COMPLETED": 61, "RUNNING": 1}


def test_a_crowded_lock_lists_the_head_of_its_queue_and_counts_the_rest(monkeypatch):
    monkeypatch.setattr(locks, "MOST_ON_PANEL", 3)
    events = events_of('for (t = 1; t <= 9; t++) thread { lock name="L" timeout=9 { sleep(5); } } threadJoin();')
    lock = until(events, "wake").locks["L1"]
    assert (len(lock["holders"]), len(lock["waiting"]), lock["more_waiting"]) == (1, 3, 5)
    assert Folded(events).locks["L1"]["more_waiting"] == 0


def test_cycles_through_arrays_private_data_and_earlier_cells_are_traced():
    session = Session()
    session.run("old = { list: [] }; old.list.append(old);")
    run = session.run("thread { a = {}; b = { a: a }; a.b = [b]; sleep(1); a.n = old.list[1].list.len(); } sleep(5);")
    state = Folded(run.trace["events"])
    local = state.objects[state.threads["0.1"]["scopes"]["local"]]
    a, old = state.objects[local["a"]["ref"]], state.objects[state.scopes["variables"]]["old"]
    assert (a["n"], state.objects[a["b"]["ref"]], state.objects[local["b"]["ref"]]) == (
        1,
        {1: local["b"]},
        {"a": local["a"]},
    )
    assert state.objects[state.objects[old["ref"]]["list"]["ref"]] == {1: old}


def test_a_large_scope_follows_deletions():
    events = events_of('for (i = 1; i <= 80; i++) request["k#i#"] = i; thread { request.delete("k7"); } threadJoin();')
    assert Folded(events).shared("request") == {f"k{i}": i for i in range(1, 81) if i != 7}


def test_a_crowd_at_a_barrier_costs_each_thread_a_few_changes_and_ends_up_true():
    events = events_of("""gate = createObject("java", "java.util.concurrent.CyclicBarrier").init(1000);
        loop times=400 { thread { gate.await(); } } sleep(1);""")
    waits = [
        change[2]["wait"]
        for e in events
        for change in e.get("changes", ())
        if change[0] == "thread" and "wait" in change[2]
    ]
    assert len(waits) < 400 * 10
    cards = [thread["wait"] for id, thread in Folded(events).threads.items() if id != "0"]
    assert len(cards) == 400
    assert all(card == cards[0] and 400 in card.values() for card in cards)

"""The trace, folded as the player folds it, against the real state."""

import json

import pytest
from pages import counter

from cfkernel.session import Options, Session


class Folded:
    def __init__(self, events):
        self.objects, self.scopes, self.threads, self.locks, self.output = {}, {}, {}, {}, {}
        for kind, subject, *rest in (change for event in events for change in event.get("changes", ())):
            if kind == "object":
                self.objects[subject] = {}
            elif kind == "scope":
                self.scopes[subject] = rest[0]
            elif kind == "set":
                self.objects[subject][rest[0]] = rest[1]
            elif kind == "delete":
                del self.objects[subject][rest[0]]
            elif kind == "output":
                self.output[subject] = self.output.get(subject, "") + rest[0]
            elif kind in ("thread", "lock"):
                getattr(self, kind + "s").setdefault(subject, {}).update(rest[0])

    def tree(self, id):
        entries = self.objects[id].items()
        return {key: self.tree(value["ref"]) if isinstance(value, dict) else value for key, value in entries}

    def shared(self, name):
        return self.tree(self.scopes[name])

    def own(self, thread, name):
        return self.tree(self.threads[thread]["scopes"][name])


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

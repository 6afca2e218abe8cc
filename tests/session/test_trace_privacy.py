"""A trace is saved with its notebook, so it holds nothing that its cell did not touch."""

import json

import pytest
from traces import Folded

from cfkernel.session import Options, Session

JAVA = 'createObject("java", "java.util.concurrent.{}").init()'.format
CONFIG = '{ port: 80, note: "hid" & "den", db: { host: "h", note: "hid" & "den" } }'
LONG_LOOP = "for (i = 0; i < 3000; i++) {{ if (i == 2500) {{ {} }} }}".format
PAST_THE_LIMIT = "request.n = 0; for (t in [1, 2]) thread { for (k = 0; k < 3000; k++) request.n++; } threadJoin();"

# An earlier cell, and a cell that touches a part of what it left.
PARTS = {
    "struct": (f"config = {CONFIG};", "x = config.port;"),
    "nested": (f"config = {CONFIG};", "x = config.db.host;"),
    "request": (f"request.config = {CONFIG};", "request.config.port++;"),
    "application": (f"application.config = {CONFIG};", "x = application.config.port;"),
    "alias": (f"config = {CONFIG};", "mine = { theirs: config };"),
    "alias in a long loop": (f"config = {CONFIG};", LONG_LOOP("mine = config.db;")),
    "attribute": (f"config = {CONFIG};", "thread given=config { thread.port = given.port; db = given.db; }"),
    "measures": (f"config = {CONFIG};", "config.count(); isStruct(config); config.keyExists('port'); config.len();"),
    "keys": (f"config = {CONFIG};", "for (key in config) x = key;"),
    "array": ('users = ["ann", "hid" & "den"];', "x = users[1]; users.append('bo'); users.len();"),
    "moved items": ('users = ["ann", "hid" & "den"];', "x = users[1]; users.shift(); users.prepend(1); users.len();"),
    "structs in an array": (f"all = [{CONFIG}, {CONFIG}];", "for (each in all) x = each.port;"),
    "copy for a task": (f"request.config = {CONFIG};", 'thread type="task" { x = request.config.port; } sleep(9);'),
    "runAsync": (f"request.config = {CONFIG};", "runAsync(() => request.config.port).get();"),
    "closure": (f"function make() {{ var c = {CONFIG}; var n = c.note; return () => c.port; }} f = make();", "f();"),
    "component": ("safe = new Safe();", "safe.getPort(); x = safe.name;"),
    "map": (f"map = {JAVA('ConcurrentHashMap')}; map.put('a', 1); map.put('b', 'hid' & 'den');", "map.get('a');"),
    "queue": (f"q = {JAVA('LinkedBlockingQueue')}; q.put(1); q.put('hid' & 'den');", "q.take();"),
    "ended thread": ('thread name="old" { thread.a = 1; thread.b = "hid" & "den"; } threadJoin();', "x = old.a;"),
    "live thread": (
        'thread name="old" { sleep(5); thread.b = "hid" & "den"; writeOutput(thread.b); sleep(1); thread.a = 1; }',
        'threadJoin("old"); x = old.a;',
    ),
    "filled meanwhile": (
        f'thread name="old" {{ sleep(5); mine.b = "hid" & "den"; list.append({CONFIG}); request.c = {CONFIG}; }}',
        "mine = { a: 1 }; list = []; sleep(9); x = mine.a + list[1].port + request.c.port;",
    ),
    "filled in a long loop": (
        f"thread {{ sleep(5); {LONG_LOOP(f'mine.b = {CONFIG}; request.c = {CONFIG};')} }}",
        "mine = { a: 1 }; sleep(9); x = mine.a + request.c.port;",
    ),
    "past the limit": (f"config = {CONFIG};", PAST_THE_LIMIT + "thread { x = config.port; } threadJoin();"),
}


def trace_after(earlier, cell):
    session = Session()
    session.components.define(
        "Safe",
        'component accessors=true { property name="port"; port = 80; key = "hid" & "den";'
        ' this.name = "safe"; this.note = key; }',
    )
    first = session.start(earlier, Options(seed=1))
    while not first.page_done:
        session.advance(until=session.clock + 1)
    run = session.run(cell, Options(seed=1))
    assert first.error is None and run.error is None and not run.unnoticed_errors
    return run.trace


@pytest.mark.parametrize("case", PARTS)
def test_what_the_cell_did_not_touch_is_not_in_its_trace(case):
    assert "hidden" not in json.dumps(trace_after(*PARTS[case]))


def test_a_struct_shows_the_keys_that_were_touched_and_its_real_size():
    state = Folded(trace_after(f"config = {CONFIG};", "config.tries = config.port; x = config.db.host;")["events"])
    assert state.shared("variables")["config"] == {"port": 80, "tries": 80, "db": {"host": "h"}}
    assert sorted(state.sizes.values()) == [2, 4]


def test_an_array_keeps_the_places_of_untouched_items():
    state = Folded(trace_after('users = ["ann", "bo", "cy"];', 'x = users[2]; users.append("di");')["events"])
    users = state.objects[state.objects[state.scopes["variables"]]["users"]["ref"]]
    gap = {"type": "omitted", "text": "…"}
    assert users == {1: gap, 2: "bo", 3: gap, 4: "di"}


def test_what_the_cell_made_or_used_whole_is_shown_whole():
    trace = trace_after(
        "log = []; old = { a: 1, b: [2] };", "log.append([1, 2], true); serializeJSON(old); s = {a: 1};"
    )
    assert Folded(trace["events"]).shared("variables") == {
        "log": {1: 1, 2: 2},
        "old": {"a": 1, "b": {1: 2}},
        "s": {"a": 1},
    }


def test_a_later_cell_adds_nothing_to_a_struct_on_show():
    session = Session()
    run = session.start("mine = { a: 1 }; thread { sleep(50); mine.b = 2; }")
    session.advance()
    session.run('mine.a = 5; mine.note = "hid" & "den"; sleep(100);')
    assert Folded(run.trace["events"]).shared("variables") == {"mine": {"a": 5, "b": 2}}


def test_the_list_of_threads_shows_their_results_and_no_variables():
    session = Session()
    session.run(f'config = {CONFIG}; thread name="w" {{ thread.sums = [3]; thread.used = config; }} threadJoin();')
    state = Folded(session.overview()["events"])
    (thread,) = state.threads
    assert state.own(thread, "thread") == {"sums": {1: 3}, "used": {}}


def test_an_earlier_cells_thread_is_seen_to_pass_a_latch():
    earlier = f"""gate = {JAVA("CountDownLatch").replace("()", "(1)")};
        thread name="old" {{ gate.await(); sleep(5); }} sleep(1);"""
    events = trace_after(earlier, 'threadJoin("old", 1); gate.countDown(); threadJoin("old");')["events"]
    changes = [change for event in events for change in event.get("changes", ()) if change[:2] == ["thread", "e1"]]
    waits = [fields["wait"] and fields["wait"]["kind"] for _, _, fields in changes if "wait" in fields]
    assert waits == ["sync", None, "sleep", None]

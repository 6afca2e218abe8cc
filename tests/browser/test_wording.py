"""The player and the text read one set of rules, and must make the same words of it."""

from itertools import product
from pathlib import Path

import pytest
from view import runs

from cfkernel import view
from cfkernel.messages import LANGUAGE_VARIABLE, LANGUAGES, catalogue
from cfkernel.view.embed import player_messages
from cfkernel.view.summary import Summary
from cfkernel.view.wording import RULES, duration, reason, value_text

VALUES = """list = [1, 2.5, "{value}", true, [[1, [2]]], {}, now(), 8, 9, 1e21]; list[12] = 0.00001;
    nested = ["b": 1, "a": {"deep": {"deeper": list}}, "10": 1, "2": 2]; nested.self = nested; nested.delete("b");
    count = new java.util.concurrent.atomic.AtomicInteger(3); queue = new java.util.concurrent.LinkedBlockingQueue();
    queue.put("x"); items = new java.util.ArrayList(); items.add(1); rows = queryNew("n", "integer", [[1]]);
    thread name="t" { thread.all = [list, nested, count, queue, items, rows, () => 1]; } threadJoin();"""
IN_PLAYER = """async ({ messages, events, now, durations, objects }) => {
    const names = ["wording", "words", "moment", "history"];
    const { reason, valueText, withPageNamed, Words, Moment, History } =
        Object.assign({}, ...(await Promise.all(names.map((name) => import(`/player/${name}.js`)))));
    const words = new Words(messages);
    const named = withPageNamed(words, events);
    const moment = new Moment(named);
    moment.seek(events.length - 1);
    const frame = { words, moment, history: new History(named), clock: now };
    return [
        [...moment.threads.values()].map((thread) => reason(frame, thread)),
        objects.flatMap((ref) => [0, 1, 2].map((depth) => valueText({ ref }, moment, depth))),
        durations.map((ms) => words.duration(ms)),
    ];
}"""
DURATIONS = [-5, 0.004, 1.005, 1e12, *(rule["from"] + off for rule in RULES["durations"] for off in (-0.4, 0, 777))]


def every_reason():
    """A trace with a thread in each state that has a message."""
    details = {"thread": "0", "url": "u", "name": "n", "count": 1, "wanted": 2, "item": 3, "attempt": 1, "of": 2}
    waits = [{"kind": kind} for kind in ("sleep", "join", "terminate", "http", "spin", "retry")]
    waits += [{"kind": "lock", "lock": lock} for lock in ("free", "held", "crowded")]
    waits += [{"kind": "sync", "for": key.split(".")[2]} for key in catalogue() if key.startswith("reason.sync.")]
    states = [{"wait": details | wait | {"until": until}} for wait, until in product(waits, (None, 0, 500, 3000))]
    statuses, error = ("RUNNING", "COMPLETED", "TERMINATED", "NOT_STARTED"), {"type": "t", "message": "m"}
    extras = ({}, {"error": error}, {"stopped": True}, {"attempt": [1, 3]})
    states += [{"status": status} | extra for status, extra in product(statuses, extras)]
    changes = [["thread", "0", {"name": "page", "role": "page", "status": "RUNNING"}]]
    for number, state in enumerate(states, 1):
        changes.append(["thread", str(number), {"name": f"t{number}", "role": "thread", "status": "RUNNING"} | state])
    changes += [
        ["lock", "free", {"name": "a"}],
        ["lock", "held", {"name": "b", "holders": ["0", "1"]}],
        ["lock", "crowded", {"name": "c", "holders": ["1", "2", "3", "4"], "more_holders": 1200}],
    ]
    return {"now": 500, "events": [{"n": 0, "at": 0, "by": "0", "kind": "start", "changes": changes}]}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_player_and_the_text_agree(page, language, monkeypatch):
    monkeypatch.setenv(LANGUAGE_VARIABLE, language)
    folder, address = Path(view.__file__).parent, "http://localhost/"
    page.route("**/*.js*", lambda route: route.fulfill(path=folder / route.request.url.removeprefix(address)))
    page.route(address, lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto(address)
    said = set()
    for trace in (every_reason(), runs.trace_of(VALUES)):
        summary = Summary(trace)
        given = {"messages": player_messages(), "durations": DURATIONS, "objects": list(summary.objects)}
        in_text = [
            [reason(thread, summary) for thread in summary.threads.values()],
            [value_text({"ref": ref}, summary, depth) for ref in summary.objects for depth in (0, 1, 2)],
            [duration(ms) for ms in DURATIONS],
        ]
        assert page.evaluate(IN_PLAYER, trace | given) == in_text
        said.update(*in_text)
    assert "AtomicInteger {value: 3}" in said
    if language == "en":
        assert "waiting for lock c, held by t1, t2, t3 and 1,201 more" in said
        assert "joining page, for at most 2.5 s more" in said

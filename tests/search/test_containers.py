"""What is not atomic on Lucee goes wrong in a search and gets a finding, and what is atomic there does neither."""

import tomllib
from pathlib import Path

import pytest

from cfkernel.analysis.findings import Findings
from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Options, Session

PROGRAMS = tomllib.loads(Path(__file__).with_name("containers.toml").read_text(encoding="utf-8"))
BOX = "component { function own() { return variables; } function statics() { return static; } }"


def session():
    fresh = Session()
    fresh.components.define("Box.cfc", BOX)
    return fresh


def search(script):
    found = explore(session().scenario(script, Options(), style="script"), Budget(1e9, 200_000))
    assert found.complete, found.error
    return found


def outcome(ending):
    """Of a run, or of an outcome of a search."""
    error = ending.error
    return "!" + (error["type"] if isinstance(error, dict) else error.type).split(".")[-1] if error else ending.output


def run(script, **options):
    fresh = session()
    started = fresh.start(script, Options(**options), style="script")
    findings = Findings(started)
    fresh.finish(started)
    assert findings.fault is None
    return started, findings.list()


def check(program):
    found, kinds = search(program["script"]), set()
    listed = {outcome(each) for each in found.outcomes}
    if "among" in program:
        assert listed > set(program["among"])
    else:
        assert listed == set(program["outcomes"])
    for each in found.outcomes[:6]:
        replay, findings = run(program["script"], schedule=each.schedule)
        assert (outcome(replay), replay.notices) == (outcome(each), [])
        kinds |= {finding.kind for finding in findings}
    for seed in range(5):
        seeded, findings = run(program["script"], seed=seed)
        assert outcome(seeded) in listed
        kinds |= {finding.kind for finding in findings}
    assert kinds == (set() if program.get("safe") else {"race"})


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_search_lists_what_lucee_can_give(name):
    check(PROGRAMS[name])


@pytest.mark.parametrize(
    "container",
    [
        *("{}", "[:]", 'deserializeJSON("{}")', "structCopy({})", "duplicate(request)", "duplicate(form)"),
        *(f'structNew("{kind}")' for kind in ("sync", "soft", "weak", "casesensitive", "ordered-casesensitive")),
        *("variables", "request", "application", "session", "server", "url", "form", "cookie"),
        *("new Box().own()", "new Box().statics()", "ownLocal()", "ownArguments()"),
    ],
)
def test_new_keys_are_safe_in(container):
    script = f"""function ownLocal() {{ return local; }} function ownArguments() {{ return arguments; }}
        s = {container}; thread {{ s["a"] = 1; }} s["z"] = 1; threadJoin(); echo(s["a"] + s["z"]);"""
    check({"script": script, "outcomes": ["2"], "safe": True})


def test_a_sort_that_waits_for_a_lock_can_deadlock():
    script = """a = [2, 1];
        thread name="t" { a.sort(function(x, y) { lock name="L" timeout=5 { return x - y; } }); }
        lock name="L" timeout=5 { a.append(3); }
        threadJoin(); echo(t.status);"""
    (stuck,) = [each for each in search(script).outcomes if each.deadlock]
    replay, findings = run(script, schedule=stuck.schedule)
    assert replay.output == "TERMINATED"
    assert "the array's own lock (held by a.sort)" in next(each.message for each in findings if each.kind == "deadlock")


def test_a_sort_that_joins_a_reader_of_its_array_waits_for_ever():
    script = 'a = [2, 1]; a.sort(function(x, y) { thread name="t" { a.len(); } threadJoin("t"); return 0; });'
    stuck, findings = run(script, seed=1)
    assert stuck.error.type == "deadlock"
    assert [each.kind for each in findings] == ["deadlock"]


def test_a_long_loop_still_waits_for_the_monitor():
    script = """a = [2, 1];
        thread { a.sort(function(x, y) { sleep(500); return x - y; }); }
        sleep(10); for (i = 1; i <= 5000; i++) if (i == 4000) first = a[1];
        echo(first);"""
    assert run(script, seed=1)[0].output == "1"


@pytest.mark.parametrize("call", ["duplicate(a)", "a.sum()", "serializeJSON(a)", "a[9000] = 1", "a.resize(9000)"])
def test_a_large_array_costs_no_step_for_each_item(call):
    def events(script):
        return run(script, seed=1)[0].page.machine.events

    start = "a = []; a.set(1, 5000, 1);"
    assert events(f"{start} {call};") < 30
    assert events(f"{start} thread {{ for (i = 1; i <= 9; i++) request.n = i; }} {call}; threadJoin();") < 80

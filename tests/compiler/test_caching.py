"""`cachedWithin` among threads. What one thread sees is in tests/cases/caching.toml."""

import pytest
from findings.support import run_with_findings
from generated import enumerate_outcomes

from cfkernel.analysis.search import explore
from cfkernel.session import Options, Session

CALLERS = """request.runs = [];
function load() cachedWithin=%s { request.runs.append(1); return "x"; }
for (name in ["a", "b"]) thread name=name { %s }
threadJoin();
echo(request.runs.len());"""
LOCKED = 'lock name="load" timeout=5 { load(); }'
CHANGING = """request.s = {n: 1};
function keep() cachedWithin=1 { return request.s; }
function look(s) cachedWithin="request" { return createUUID(); }
thread name="t" { request.s.n = 2; }
%s
threadJoin();"""


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (CALLERS % ("1", "load();"), {"1", "2"}),
        (CALLERS % ("1", LOCKED), {"1"}),
        (CALLERS % ('"request"', "load(); load();"), {"2"}),
        (CHANGING % "keep(); echo(keep().n);", {"1", "2"}),
        (CHANGING % "s = request.s; echo(look(s) == look(s));", {"true", "false"}),
    ],
    ids=["stampede", "locked", "own caches", "result", "key"],
)
def test_the_search_finds_every_outcome(page, expected):
    found = explore(Session().scenario(page, Options()))
    assert found.complete
    assert {each.output for each in found.outcomes} == expected
    for each in found.outcomes:
        assert Session().run(page, Options(schedule=each.schedule)).output == each.output


def test_the_search_agrees_with_plain_enumeration():
    page = """function load(who) cachedWithin=1 { return getTickCount() > 0 ? (request.who ?: "none") : ""; }
    thread name="t" { request.who = "t"; thread.got = load(); }
    got = load(); threadJoin(); echo(got & t.got & load());"""
    scenario = Session().scenario(page, Options())
    assert len(explore(scenario).outcomes) == len(enumerate_outcomes(scenario, 20_000)) > 2


def test_simultaneous_requests_can_stampede():
    session = Session()
    session.run("application.runs = []; function load() cachedWithin=1 { application.runs.append(1); }")
    found = explore(session.scenario("load(); echo(application.runs.len());", Options(requests=2)))
    assert {"11", "22"} <= {each.output for each in found.outcomes}


def test_the_cache_itself_is_no_race():
    page = (
        'function f() cachedWithin=1 { return {a: 1}; } for (n in ["a", "b"]) thread name=n { f().a++; } threadJoin();'
    )
    for seed in range(10):
        assert run_with_findings(page, seed)[1] == []


def test_a_timespan_outlasts_a_cell_and_an_edit_is_a_new_function():
    session = Session()
    session.run(
        'n = 0; function a() cachedWithin=1 { return ++n; } function b() cachedWithin="request" { return ++n; }'
    )
    assert [session.run("a() & b() & b()").value for _ in range(2)] == ["122", "133"]
    assert session.run("n = 8; function a() cachedWithin=1 { return ++n; } a()").value == 9


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('function f() cachedWithin="2090-01-01" {} f();', "value of cachedWithin"),
        ("function f() cachedWithin=-1 {} f();", "value of cachedWithin"),
        ('function f() cachedWithin="request" {} f(new java.util.concurrent.Semaphore(1));', "Java object"),
        ("n = 1; function f() cachedWithin=createTimespan(0, 0, n, 0) {}", "cannot be computed"),
    ],
)
def test_what_cannot_be_cached_is_refused(call, words):
    assert words in Session().run(call).error.message

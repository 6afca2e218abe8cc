"""No state is global: sessions never affect each other, and leave nothing behind."""

import ast
import gc
import sys
import weakref
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from itertools import count
from pathlib import Path

import pytest
from hosts import FakeHost

import cfkernel
from cfkernel.analysis.exercises import check
from cfkernel.analysis.findings import Findings
from cfkernel.analysis.next_steps import next_step
from cfkernel.analysis.search import explore
from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options, Session
from cfkernel.values.running import VIEWER

NOON = "{ts '2024-01-02 12:00:00'}"
DATED = "setTimeZone('ZONE'); d = createDateTime(2024, 1, 2, 12, 0, 0);"
TOKYO = DATED.replace("ZONE", "Asia/Tokyo")


def test_a_finished_run_is_shown_in_its_own_zone_whatever_has_run_since():
    session = Session()
    plain, nested = session.run(TOKYO + "d"), session.run("thread name='t' { thread.d = d; } threadJoin(); [d]")
    Session().run("setTimeZone('America/Lima');")
    session.run("clearTimeZone();")
    assert (plain.shown_output, nested.shown_output) == (NOON, f'["{NOON}"]')
    assert nested.report()["threads"][0]["scope"] == {"d": NOON}
    assert VIEWER.get() is None


def test_the_trace_and_the_overview_show_a_date_in_the_pages_zone():
    session = Session()
    run = session.run(TOKYO + "thread name='t' { thread.d = d; } threadJoin(); request.last = [d];")
    for shown in (str(run.trace), str(session.overview())):
        assert "12:00:00" in shown
        assert "03:00:00" not in shown


def test_a_next_step_is_worded_in_its_threads_zone():
    stepper = Stepper(
        Session().scenario(f"thread {{ {TOKYO.replace(' d =', ' request.d =')} }} thread {{ sleep(1); }}")
    )
    Session().run("1")
    assert next_step(stepper.execution.thread("0.1"), stepper.execution.run.recorder).args["value"] == NOON


def hours(zone):
    return DATED.replace("ZONE", zone) + "loop times=2 { thread { loop times=300 { request[hour(d)] = 1; } } }"


ZONES = ["Asia/Tokyo", "America/Lima", "UTC"]
SEEN = "threadJoin(); echo(request.keyList());"


def test_sessions_that_take_steps_in_turn_keep_their_zones():
    runs = {session: session.start(hours(zone) + SEEN) for zone in ZONES for session in [Session()]}
    while waiting := [session for session, run in runs.items() if not run.page_done]:
        for session in waiting:
            session.advance(seconds=0)
    assert [run.output for run in runs.values()] == ["12"] * 3


def test_sessions_on_several_os_threads_give_the_runs_that_they_give_alone():
    def run(zone):
        done = Session().run(hours(zone) + SEEN, Options(seed=1), traced=False)
        return done.output, done.schedule

    alone, interval, thresholds = [run(zone) for zone in ZONES], sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(run, ZONES * 3)) == alone * 3
    finally:
        sys.setswitchinterval(interval)
    assert gc.get_threshold() == thresholds


@pytest.mark.memory
def test_a_hoarder_does_not_use_up_the_memory_of_a_session_that_runs_between_its_steps():
    hoarder, modest = Session(), Session()
    greedy = hoarder.start("a = []; while (true) { a.append(repeatString('x', 2e7)); sleep(1); }", traced=False)
    other = modest.start("n = 0; while (true) n++;", traced=False)
    while not greedy.page_done:
        hoarder.advance(seconds=0)
        modest.advance(seconds=0.005)
    assert "500 MB" in greedy.error.message
    assert other.job.usage.megabytes < 50


def use_everything(variant):
    """Each variant has other names and values, but the same built-ins and syntax."""
    page = f"""setTimeZone('{ZONES[variant]}'); setLocale('{("de_DE", "fr_FR")[variant]}'); request.n{variant} = 0;
        loop times=2 {{ thread {{ lock name='k{variant}' timeout=1 {{ sleep(1); }} request.n{variant}++; }} }}
        threadJoin(); for (i = 0; i < 1500; i++) {{}}
        made = [new Box(), createUUID(), rand(), now(), evaluate('i + {variant}'), runAsync(() => 1).get()];
        http url='https://a.example/'; echo(request.n{variant});"""
    session = Session(host=FakeHost())
    session.components.define("Box", f"component {{ static {{ static.n = {variant}; }} }}")
    session.mocks.load('[{"url": "https://a.example/", "body": "x"}]')
    Stepper(session.scenario(page)).run_to_end()
    assert explore(session.scenario(page)).complete
    assert check("x --output 1", f"thread {{ request.m = {variant}; }} echo(1);").status == "passed"
    findings = Findings(run := session.start(page))
    assert (session.finish(run).error, len(findings.list())) == (None, 1)
    return [weakref.ref(each) for each in (session, session.host)]


def contents(value, seen):
    """What can be reached from a module's variable, short of code and of caches made by functools or weakref."""
    if isinstance(value, ContextVar):
        return value.get(None)
    if isinstance(value, str | bytes | int | float | None):
        return value
    if id(value) in seen:
        return id(value)
    seen[id(value)] = value
    if isinstance(value, dict):
        return [(contents(key, seen), contents(each, seen)) for key, each in value.items()]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [contents(each, seen) for each in value]
    kind = value if isinstance(value, type) else type(value)
    if not kind.__module__.startswith("cfkernel"):
        return repr(value) if isinstance(value, count) else id(value)
    fields = dict(getattr(value, "__dict__", {}))
    for base in () if kind is value else kind.__mro__:
        fields |= {name: getattr(value, name, None) for name in vars(base).get("__slots__", ())}
    return [(name, contents(each, seen)) for name, each in fields.items() if not name.startswith("__")]


def module_state():
    seen = {}
    return {
        f"{name}.{key}": contents(value, seen)
        for name, module in sorted(sys.modules.items())
        if name.startswith("cfkernel")
        for key, value in vars(module).items()
        if not key.startswith("__")
    }


def test_running_changes_no_module_and_leaves_nothing_alive():
    use_everything(0)
    before = module_state()
    session, host = use_everything(1)
    after = module_state()
    assert [name for name in after if after[name] != before.get(name)] == []
    gc.collect()
    assert (session(), host()) == (None, None)


def test_no_function_rebinds_a_modules_variable_or_asks_for_the_real_date():
    package = Path(cfkernel.__file__).parent
    for path in package.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        assert "global " not in text or not any(isinstance(node, ast.Global) for node in ast.walk(ast.parse(text))), (
            path
        )
        outside_core = path.relative_to(package).parts[0] in ("cpython", "browser", "cli", "jupyter", "view", "grading")
        assert outside_core or "datetime.now(" not in text, path

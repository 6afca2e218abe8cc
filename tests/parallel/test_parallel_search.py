"""The search over parallel loops, futures and Java's synchronisers."""

import tomllib
from pathlib import Path

import pytest
from generated_sync import compare_with_enumeration, compare_with_samples

from cfkernel.analysis.findings import Findings
from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Options, Session

RACES = tomllib.loads((Path(__file__).parents[1] / "cases" / "java_races.toml").read_text(encoding="utf-8"))
J = 'function j(name) { return createObject("java", "java.util.concurrent." & name); }\n'

CORRECT = {
    "map": ("echo([1, 2, 3].map((n) => n * 2, true, 2).toList());", "2,4,6"),
    "locked total": (
        'total = 0; [1, 2, 4].each((n) => { lock name="t" timeout=5 { total += n; } }, true); echo(total);',
        "7",
    ),
    "own slots": ("r = {}; [a: 1, b: 2].each((k, v) => { r[k] = v; }, true); echo(r.a + r.b);", "3"),
    "future": ("x = 1; f = runAsync(() => { x++; return 5; }).then((v) => v + x++); echo(f.get() & x);", "73"),
    "listener": (
        "function w() { x = 2; return 1; } n = w():function(result) { x += result; }; threadJoin(n); echo(x);",
        "3",
    ),
    "atomic": (
        'n = j("atomic.AtomicLong").init(); [1, 2, 3].each((x) => { n.addAndGet(x); }, true); echo(n.get());',
        "6",
    ),
    "compare and set": (
        'n = j("atomic.AtomicInteger").init(1);'
        "[2, 3].each((x) => { do { var old = n.get(); } while (!n.compareAndSet(old, old * x)); }, true);"
        "echo(n.get());",
        "6",
    ),
    "atomic flag": (
        'ready = j("atomic.AtomicBoolean").init(); thread name="a" { variables.data = 4; ready.set(true); }'
        "while (!ready.get()) {} echo(data);",
        "4",
    ),
    "spin lock": (
        'busy = j("atomic.AtomicBoolean").init(); total = 0;'
        "[1, 2].each((x) => { while (!busy.compareAndSet(false, true)) {} total += x; busy.set(false); }, true);"
        "echo(total);",
        "3",
    ),
    "get and set under a lock": (
        'n = j("atomic.AtomicInteger").init();'
        '[1, 2].each((x) => { lock name="n" timeout=5 { n.set(n.get() + x); } }, true); echo(n.get());',
        "3",
    ),
    "a look and an unrelated store": (
        'n = j("atomic.AtomicInteger").init(); [1, 2].each((x) => { var seen = n.get(); n.set(9); }, true);'
        "echo(n.get());",
        "9",
    ),
    "a flag that two may raise": (
        'up = j("atomic.AtomicBoolean").init(); [1, 2].each((x) => { if (!up.get()) up.set(true); }, true);'
        "echo(up.get());",
        "true",
    ),
    "put if absent": (
        'm = j("ConcurrentHashMap").init();'
        'echo([1, 2].filter((x) => isNull(m.putIfAbsent("k", { by: x })), true).len());',
        "1",
    ),
    "published through a map": (
        'm = j("ConcurrentHashMap").init(); box = {}; thread name="a" { box.v = 1; m.put("k", box); }'
        'while (!m.containsKey("k")) sleep(1); echo(m.get("k").v);',
        "1",
    ),
    "queue": (
        'q = j("ArrayBlockingQueue").init(1); jobs = [{}, {}];'
        'thread name="a" { for (job in jobs) { job.v = 2; q.put(job); } } echo(q.take().v + q.take().v);',
        "4",
    ),
    "mutex": (
        's = j("Semaphore").init(1); total = 0;'
        "[1, 2, 4].each((x) => { s.acquire(); try { total += x; } finally { s.release(); } }, true); echo(total);",
        "7",
    ),
    "latch": (
        'done = j("CountDownLatch").init(2); r = {};'
        'for (k in ["a", "b"]) thread name=k { r[thread.name] = 1; done.countDown(); } done.await(); echo(r.a + r.b);',
        "2",
    ),
    "barrier": (
        'gate = j("CyclicBarrier").init(2); r = [0, 0];'
        "echo([1, 2].map((x) => { r[x] = x; gate.await(); var v = r[3 - x]; gate.await(); r[x] = 0; return v; }, true)"
        ".toList());",
        "2,1",
    ),
}

FAULTY = {
    "total = 0; [1, 2].each((n) => { total += n; }, true); echo(total);": ("race", "total"),
    "function f(n) { tmp = n; return tmp; } echo([1, 2].map(f, true).toList());": ("missing-var", "tmp"),
    "x = 0; f = runAsync(() => { x = 1; }); echo(x); f.get();": ("race", "get() on its future"),
    'runAsync(() => { throw "boom"; }); sleep(1);': ("unseen-error", "boom"),
    '[1, 2].some((n) => { if (n == 2) throw "late"; return true; }, true);': ("unseen-error", "late"),
    'lock name="x" timeout=9 { [1].each((n) => { lock name="x" timeout=1 {} }, true); }': ("deadlock", "worker 1"),
    's = j("Semaphore").init(2); t = 0; [1, 2].each((n) => { s.acquire(); t += n; s.release(); }, true); echo(t);': (
        "race",
        "t",
    ),
    'c = j("atomic.AtomicLong").init(); t = 0; [1, 2].each((n) => { c.incrementAndGet(); t += n; }, true); echo(t);': (
        "race",
        "t",
    ),
    'n = j("atomic.AtomicInteger").init();'
    "[1, 2].each((x) => { var v = n.get(); n.set(v + x); }, true); echo(n.get());": ("race", "A lost update"),
    RACES["race-atomic-get-then-set"]["page"]: ("race", "compareAndSet"),
    RACES["race-map-check-then-put"]["page"]: ("race", "putIfAbsent"),
    RACES["race-latch-counted-too-soon"]["page"]: ("race", "result"),
}


def search(text, session=None):
    found = explore((session or Session()).scenario(text if text.startswith("<") else J + text), Budget(1e9, 100_000))
    assert found.complete, found.error
    return found


@pytest.mark.parametrize("name", RACES)
def test_all_that_lucee_was_seen_to_give_is_among_ours(name):
    seen = set(RACES[name]["seen"])
    assert len(seen) > 1
    assert seen <= {each.output for each in search(RACES[name]["page"]).outcomes}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_program_has_one_outcome_and_no_finding(name):
    text, output = CORRECT[name]
    found = search(text)
    assert [(each.output, each.error, each.deadlock) for each in found.outcomes] == [(output, None, False)]
    assert found.findings == []
    for seed in range(15):
        session = Session()
        run = session.start(J + text, Options(seed=seed), traced=False)
        findings = Findings(run)
        session.finish(run)
        assert (findings.list(), findings.fault) == ([], None)


@pytest.mark.parametrize("text", FAULTY, ids=range(len(FAULTY)))
def test_a_faulty_program_gets_its_finding(text):
    kind, words = FAULTY[text]
    findings = [finding for finding, _ in search(text).findings]
    assert {each.kind for each in findings} == {kind}
    assert any(words in each.message for each in findings)


def test_independent_work_costs_the_search_no_branching():
    items = list(range(1, 21))
    loop = f"echo({items}.map((n) => n * 2, true).sum());"
    futures = f"echo({items}.map((n) => runAsync(() => n * 2)).map((f) => f.get()).sum());"
    for text in (loop, futures):
        found = explore(Session().scenario(text), Budget(1e9, 500))
        assert (found.complete, [each.output for each in found.outcomes]) == (True, ["420"])


@pytest.mark.parametrize(("fair", "orders"), [("true", {"ab"}), ("false", {"ab", "ba"})])
def test_only_a_fair_semaphore_keeps_the_order_of_arrival(fair, orders):
    text = (
        f's = j("Semaphore").init(0, {fair}); request.log = "";'
        'for (k in ["a", "b"]) { waiting = s.getQueueLength();'
        "thread name=k { s.acquire(); request.log &= thread.name; s.release(); }"
        "while (s.getQueueLength() == waiting) {} } s.release(); threadJoin(); echo(request.log);"
    )
    assert {each.output for each in search(text).outcomes} == orders


def test_the_error_that_a_future_throws_can_depend_on_the_schedule():
    found = search("x = 1; f = runAsync(() => { throw(message=x); }); x = 2; f.get();")
    assert {each.error["message"] for each in found.outcomes} == {"1", "2"}


def test_a_future_can_fail_before_or_after_the_page_ends():
    text = "function ask(f) { echo(f.isDone()); echo(f.isCancelled()); }"
    text += "request.x = 0; ask(runAsync(() => 1 / request.x));"
    assert {each.output for each in search(text).outcomes} == {"truefalse", "falsefalse"}


def test_a_search_leaves_an_earlier_cells_objects_alone():
    session = Session()
    session.run(J + 'q = j("LinkedBlockingQueue").init([1, 2]); f = runAsync(() => { throw "old"; });')
    text = "echo([1, 2].map((x) => q.take(), true).toList() & f.error((e) => e.message).get());"
    assert {each.output for each in search(text, session).outcomes} == {"1,2old", "2,1old"}
    assert session.run("echo(q.size());").output == "2"


def test_the_search_agrees_with_enumeration():
    compared = {seed: faults for seed in range(40) if (faults := compare_with_enumeration(seed, 400)) is not None}
    assert len(compared) >= 8
    assert {seed: faults for seed, faults in compared.items() if faults} == {}


@pytest.mark.parametrize("seed", range(100, 112))
def test_random_schedules_of_larger_programs_find_nothing_new(seed):
    assert compare_with_samples(seed, 2) == []

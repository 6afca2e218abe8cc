"""Java's locks and pools in findings, in the search, and from one cell to the next."""

import pytest
from findings.support import listed, run_with_findings

from cfkernel.analysis.findings import Findings
from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Options, Session

J = 'function j(name) { return createObject("java", "java.util.concurrent." & name); }'
J += ' ms = j("TimeUnit").MILLISECONDS;\n'
WORK = """component {
    function init(f) { variables.f = f; return this; }
    function call() { return variables.f(); }
    function run() { variables.f(); }
    function get() { return variables.f(); }
    function apply(a, b) { return variables.f(arguments.a, arguments.b); }
}"""
LOCK = 'l = j("locks.ReentrantLock").init(); m = j("locks.ReentrantLock").init(); n = 0;\n'
SHARED = 'rw = j("locks.ReentrantReadWriteLock").init(); r = rw.readLock(); w = rw.writeLock(); n = 0;\n'
MAP = 'm = j("ConcurrentHashMap").init({"n": 0});\n'
FINISH = "p.shutdown(); p.awaitTermination(9000, ms);"


def new_session():
    session = Session()
    session.components.define("Work", WORK)
    return session


def threads(*bodies):
    return "".join(f'thread name="t{n}" {{ {body} }}\n' for n, body in enumerate(bodies)) + "threadJoin();"


def pool(size):
    return f'p = j("Executors").newFixedThreadPool({size}); n = 0;\n'


def found_in(code, seeds=12):
    scenario, found = new_session().scenario(J + code), []
    for seed in range(seeds):
        twin, run = scenario.begin(seed=seed, traced=seed == 0)
        findings = Findings(run)
        twin.finish(run)
        found += listed(findings)
    return found


def outcomes(code):
    search = explore(new_session().scenario(J + code), Budget(60))
    assert search.complete, search.error
    return {(each.output, each.deadlock) for each in search.outcomes}


COUNT = "l.lock(); try { variables.n++; } finally { l.unlock(); }"
CORRECT = {
    "a lock": (LOCK + threads(COUNT, COUNT) + "echo(n);", "2"),
    "a check and a change under one lock": (
        LOCK
        + threads(*["l.lock(); try { if (variables.n == 0) variables.n += 5; } finally { l.unlock(); }"] * 2)
        + "echo(n);",
        "5",
    ),
    "opposite orders, with no wait for the second": (
        LOCK
        + threads("l.lock(); if (m.tryLock()) m.unlock(); l.unlock();", "m.lock(); l.lock(); l.unlock(); m.unlock();")
        + "echo(1);",
        "1",
    ),
    "a condition in a loop": (
        LOCK
        + "c = l.newCondition();"
        + threads(
            "l.lock(); while (!variables.n) c.await(); variables.n *= 2; l.unlock();",
            "l.lock(); variables.n = 4; c.signalAll(); l.unlock();",
        )
        + "echo(n);",
        "8",
    ),
    "a downgrade": (
        SHARED
        + threads(
            "w.lock(); variables.n = 1; r.lock(); w.unlock(); sleep(5); thread.v = variables.n; r.unlock();",
            "sleep(1); r.lock(); thread.v = variables.n; r.unlock();",
        )
        + "echo(t0.v);",
        "1",
    ),
    "a pool of one": (
        pool(1) + "add = new Work(() => n++); p.execute(add); p.execute(add);" + FINISH + "echo(n);",
        "2",
    ),
    "a future": (pool(2) + "f = p.submit(new Work(() => n = 3)); f.get(); echo(n);", "3"),
    "a spare worker": (
        pool(2) + "i = new Work(() => 6); echo(p.submit(new Work(() => p.submit(i).get())).get());",
        "6",
    ),
    "a worker that will be free": (
        pool(2) + "p.execute(new Work(() => sleep(50))); i = new Work(() => 6);"
        "echo(p.submit(new Work(() => p.submit(i).get())).get());",
        "6",
    ),
    "stages": (
        'n = 1; f = j("CompletableFuture").supplyAsync(new Work(() => n *= 2)).thenApply(new Work(() => n += 1));'
        "f.thenApplyAsync(new Work(() => n *= 5)).join(); echo(n);",
        "15",
    ),
    "an object handed over through a map's key": (
        MAP
        + threads('var box = {}; box.n = 4; m["k"] = box;', 'while (!m.keyExists("k")) {} thread.v = m["k"].n;')
        + "echo(t1.v);",
        "4",
    ),
    "a synchronized map": (
        'm = createObject("java", "java.util.Collections").synchronizedMap(new java.util.HashMap());'
        + threads('m.put("a", 1);', 'm.put("b", 2);')
        + "echo(m.size());",
        "2",
    ),
    "a ThreadLocal": (
        "v = new ThreadLocal();" + threads("v.set(1); thread.v = v.get();", "v.set(2);") + "echo(t0.v);",
        "1",
    ),
    "an identity": (
        'S = createObject("java", "java.lang.System"); o = {};'
        + threads(*["thread.v = S.identityHashCode(o);"] * 2)
        + "echo(t0.v == t1.v);",
        "true",
    ),
    "a handled error": (
        'echo(j("CompletableFuture").supplyAsync(new Work(() => 1 / 0)).exceptionally(new Work(() => 2)).get());',
        "2",
    ),
}
NESTED = "i = new Work(() => 1); o = new Work(() => p.submit(i).get());\n"
FAULTS = {
    "a lock on one side": (LOCK + threads(COUNT, "variables.n++;"), "race", "Only one of them held the Java lock l"),
    "two locks": (LOCK + threads(COUNT, COUNT.replace("l.", "m.")), "race", "make one lock, once"),
    "writes under a read lock": (SHARED + threads(*[COUNT.replace("l.", "r.")] * 2), "race", "read-only"),
    "opposite orders": (
        LOCK + threads(f"m.lock(); {COUNT} m.unlock();", "sleep(9); l.lock(); m.lock(); m.unlock(); l.unlock();"),
        "lock-order",
        "the Java lock m",
    ),
    "a deadlock with a cflock": (
        LOCK
        + threads(
            f'lock name="x" timeout=1 {{ sleep(5); {COUNT} }}',
            'l.lock(); sleep(5); try { lock name="x" timeout=2 {} } finally { l.unlock(); }',
        ),
        "deadlock",
        "Only a timeout ends",
    ),
    "a deadlock": (
        LOCK + threads("l.lock(); sleep(1); m.lock();", "m.lock(); sleep(1); l.lock();"),
        "deadlock",
        "never ends: take the locks in the same order",
    ),
    "an upgrade": (SHARED + "r.lock(); w.lock();", "deadlock", "waits for itself for ever"),
    "no finally": (
        LOCK + threads("l.lock(); if (variables.n == 0) abort; l.unlock();") + COUNT,
        "unreleased-lock",
        "Thread t0 took the Java lock l at line 3",
    ),
    "a starved pool": (
        pool(1) + NESTED + "p.submit(o).get();",
        "deadlock",
        'The pool "p" is starved: pool task 1 keeps',
    ),
    "a pool starved by two": (
        pool(2) + 'go = j("CountDownLatch").init(1); i = new Work(() => 1);'
        "o = new Work(() => { go.await(); return p.submit(i).get(); });"
        "f = p.submit(o); p.submit(o); go.countDown(); f.get();",
        "deadlock",
        "is starved",
    ),
    "a pool starved by a stage": (
        pool(1) + 'C = j("CompletableFuture"); i = new Work(() => 1);'
        "C.supplyAsync(new Work(() => C.supplyAsync(i, p).thenApply(i).join()), p).join();",
        "deadlock",
        "is starved",
    ),
    "a pool starved at a latch": (
        pool(1) + 'go = j("CountDownLatch").init(1); f = p.submit(new Work(() => go.await()));'
        "p.execute(new Work(() => go.countDown())); f.get();",
        "deadlock",
        "queued in p, whose workers are all busy",
    ),
    "a map's key that is read and written back": (
        MAP + threads(*['var x = m["n"]; sleep(1); m["n"] = x + 1;'] * 2),
        "race",
        "get",
    ),
    "a map's key that is checked and then set": (
        MAP + threads(*['if (!structKeyExists(m, "k")) { sleep(1); m["k"] = thread.name; }'] * 2),
        "race",
        "putIfAbsent",
    ),
    "tasks that race": (pool(2) + "add = new Work(() => n++); p.execute(add); p.execute(add);" + FINISH, "race", "n"),
    "a read before get": (pool(1) + "p.submit(new Work(() => n = 3)); sleep(9); echo(n);", "race", "get()"),
    "an error that nobody gets": (pool(1) + "p.submit(new Work(() => 1 / n));", "unseen-error", "Pool task 1"),
}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_has_one_outcome_and_no_finding(name):
    code, output = CORRECT[name]
    assert [each.message for each in found_in(code)] == []
    assert outcomes(code) == {(output, False)}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_named(name):
    code, kind, words = FAULTS[name]
    found = found_in(code, seeds=4)
    assert {each.kind for each in found} - {"unseen-error"} <= {kind}
    assert any(each.kind == kind and words in each.message for each in found), [each.message for each in found]


def test_search_finds_the_orders_in_which_a_pool_starves():
    code = pool(2) + NESTED + "f = p.submit(o); g = p.submit(o); echo(f.get() + g.get());"
    assert outcomes(code) == {("2", False), ("", True)}


def test_search_ends_beside_a_task_that_repeats_for_ever():
    code = 'j("Executors").newScheduledThreadPool(1).scheduleAtFixedRate(new Work(() => n += 5), 0, 120000, ms);'
    assert outcomes(f"n = 0; {code} echo(n);") == {("0", False), ("5", False)}
    assert outcomes(f"n = 0; {code} sleep(130000); echo(n);") >= {("10", False)}
    run = new_session().run(f"{J} n = 0; {code} sleep(370000); echo(n);")
    assert run.output == "20"


def test_newcomer_passes_the_queue_only_of_an_unfair_lock():
    code = (
        'n = "page"; l = j("locks.ReentrantLock").init(FAIR); l.lock();'
        'thread name="a" { l.lock(); variables.n = "a"; l.unlock(); }'
        "while (!l.hasQueuedThreads()) {} l.unlock(); l.lock(); echo(n); l.unlock(); threadJoin();"
    )
    assert outcomes(code.replace("FAIR", "true")) == {("a", False)}
    assert outcomes(code.replace("FAIR", "false")) == {("a", False), ("page", False)}


def test_pools_locks_and_stages_last_between_cells_and_are_copied():
    session = new_session()
    session.run(
        J + LOCK + pool(1) + 'p.submit(new Work(() => l.lock())).get(); m.lock(); f = j("CompletableFuture").init();'
    )
    session.run("g = f.thenApply(new Work((x) => n += x));")
    later = "m.unlock(); f.complete(2); p.submit(new Work(() => l.unlock())).get(); sleep(1);"
    later += "echo([l.isLocked(), m.isLocked(), g.get(), p.getCompletedTaskCount()].toList());"
    for each in (session.fork(), session):
        run = each.run(later)
        assert (run.output, run.error) == ("false,false,2,2", None)


def test_stopping_a_cell_frees_its_locks_and_workers():
    session = new_session()
    session.run(J + LOCK + pool(1))
    run = session.run("f = p.submit(new Work(() => { l.lock(); sleep(9e6); })); g = p.submit(new Work(() => 1));")
    session.stop(run)
    run, found = run_with_findings(
        "echo(l.isLocked() & g.isCancelled() & p.submit(new Work(() => 5)).get());", 0, session
    )
    assert (run.output, found) == ("falsetrue5", [])


def test_schedule_replays_a_pool():
    code = J + pool(2) + "add = new Work(() => n++); for (i = 0; i < 3; i++) p.execute(add);" + FINISH + "echo(n);"
    runs = {run.output: run for run in (new_session().run(code, Options(seed=seed)) for seed in range(12))}
    assert len(runs) > 1
    for output, run in runs.items():
        assert new_session().run(code, Options(schedule=run.schedule)).output == output


def test_system_shows_nothing_of_the_real_environment(monkeypatch):
    monkeypatch.setenv("CANARY", "sings")
    run = Session().run('echo(isNull(System::getenv("CANARY")) & structCount(System::getenv()));')
    assert run.output == "true0"


def test_a_task_dropped_from_the_queue_is_not_shown_as_completed():
    code = 'p = j("Executors").newFixedThreadPool(1); p.submit(new Work(() => 1)).get();'
    code += "p.submit(new Work(() => sleep(500))); late = p.submit(new Work(() => 2)); sleep(100);"
    run = new_session().run(J + code + "p.shutdownNow();")
    statuses = {thread.name: thread.status for thread in run.job.threads}
    assert (statuses["pool task 1"], statuses["pool task 3"]) == ("COMPLETED", "TERMINATED")

import pytest

from cfkernel.analysis.exercises import Rules, check
from cfkernel.session import Mock, UsageError

COUNTER = 'tickets --given "request.sold = 0;" --then "writeOutput(request.sold);" --output 2'
LOCKED = 'lock name="sold" timeout=5 { request.sold++; }'
WINNER = 'x --then "echo(request.last);" --sometimes a --sometimes b'
MOCKS = [Mock("https://a.example/", "A", latency=300), Mock("https://b.example/", "B", latency=200)]
TILL = (
    'till --requests 2 --given "application.till = new Till();" --concurrent 2'
    ' --page "writeOutput(application.till.bill(url.request * 10) & \' \');" --output "10 20"'
)


def two(body, after="threadJoin();"):
    return f'for (name in ["a", "b"]) {{ thread name=name {{ {body} }} }} {after}'


def fetch(body, after="threadJoin();"):
    return f'for (name in ["a", "b"]) {{ thread name=name host=name {{ {body} }} }} {after}'


GET = 'cfhttp(url="https://#attributes.host#.example/", result="local.r");'
CASES = {
    "right": (COUNTER + " --concurrent 2 --within 150", two(f"sleep(100); {LOCKED}"), "ok"),
    "lost update": (COUNTER, two("request.sold++;"), "output"),
    "printing the answer": (COUNTER, "writeOutput(2);", "output"),
    "printing and aborting": (COUNTER, "writeOutput(2); abort;", "output"),
    "own output is not judged": (COUNTER, two(LOCKED) + 'writeOutput("done");', "ok"),
    "no join": (COUNTER, two(LOCKED, ""), "output"),
    "a sleep for a join": (COUNTER, two(LOCKED, "sleep(500);"), "output"),
    "a sleep without delays": (COUNTER + " --no-delays --allow race", two(LOCKED, "sleep(500);"), "ok"),
    "no threads": (COUNTER + " --concurrent 2", "request.sold = 2;", "serial"),
    "empty threads": (COUNTER + " --concurrent 2", two("") + "request.sold = 2;", "serial"),
    "giant lock": (COUNTER + " --concurrent 2", two('lock name="x" timeout=5 { sleep(9); request.sold++; }'), "serial"),
    "giant lock with no sleep": (COUNTER + " --concurrent 2", two(LOCKED), "serial"),
    "a token write beside a giant lock": (
        COUNTER + " --concurrent 2",
        two('thread.x = 1; lock name="x" timeout=5 { sleep(100); request.sold++; }'),
        "serial",
    ),
    "joined one by one": (
        COUNTER + " --concurrent 2",
        'for (n in ["a", "b"]) { thread name=n { sleep(100); request.sold++; } threadJoin(n); }',
        "serial",
    ),
    "one thread": ("x --concurrent 1", "thread { thread.x = 1; }", "ok"),
    "not even one": ("x --concurrent 1", "x = 1; sleep(5);", "serial"),
    "quick threads": ("x --concurrent 2", two("thread.x = 1;"), "ok"),
    "together only late": (
        "x --concurrent 2",
        'thread name="a" { sleep(10); } threadJoin("a"); thread name="b" { sleep(10); } thread name="c" { sleep(10); }',
        "ok",
    ),
    "together only if the second goes first": (
        "x --concurrent 2 --given \"request.first = '';\"",
        """function first(me) { lock name="l" timeout=5 { if (request.first == "") request.first = me;
            return request.first; } }
        thread name="a" { if (first("a") == "b") sleep(10); }
        thread name="b" { if (first("b") == "b") sleep(10); } threadJoin();""",
        "ok",
    ),
    "parallel map": ("x --concurrent 3 --within 150", "arrayMap([1, 2, 3], (n) => { sleep(100); }, true);", "ok"),
    "two calls": ("x --concurrent 2 --within 350", fetch(GET), "ok"),
    "a token sleep": ("x --concurrent 2", fetch(f'sleep(1); lock name="x" timeout=5 {{ {GET} }}'), "serial"),
    "calls in turn": ("x --within 350", fetch(f'lock name="x" timeout=5 {{ {GET} }}'), "slow"),
    "exactly in time": ("x --within 300", fetch(GET), "ok"),
    "slow with no threads": ("x --within 300", "sleep(301);", "slow"),
    "slow in one order, with the same output": (
        'x --within 150 --given "request.a = false;"',
        """thread name="a" { lock name="l" timeout=5 { request.a = true; } }
        thread name="b" { lock name="l" timeout=5 { var late = !request.a; } if (late) sleep(200); } threadJoin();""",
        "slow",
    ),
    "time after the page is free": ("x --within 10", "thread { sleep(5000); }", "ok"),
    "all the work": ("x --work 200", two("sleep(100);"), "ok"),
    "work as a tag, in pieces": ("x --work 200", two('thread action="sleep" duration=60; sleep(40);'), "ok"),
    "calls are work": ("x --work 500", fetch(GET), "ok"),
    "work in workers": ("x --work 200", "[1, 2].each((n) => { sleep(100); }, true);", "ok"),
    "work in requests": ("x --work 200 --requests 2", "sleep(100);", "ok"),
    "shrunken work": ("x --work 200", two("sleep(99);"), "shortcut"),
    "work in a dead branch": ("x --work 200", two("if (false) sleep(100); /* sleep(100); */"), "shortcut"),
    "work in the page": ("x --work 200", "sleep(200);", "shortcut"),
    "work that nobody waits for": ("x --work 200", two("sleep(100);", ""), "shortcut"),
    "a queue is no work": ("x --work 201", two('lock name="x" timeout=5 { sleep(100); }'), "shortcut"),
    "work that is cut short": (
        "x --work 51 --no-delays",
        'thread name="a" { try { sleep(900); } catch (any e) {} } sleep(50); threadInterrupt("a"); threadJoin();',
        "shortcut",
    ),
    "long enough": ("x --at-least 200", two('lock name="x" timeout=5 { sleep(100); }'), "ok"),
    "too quick": ("x --at-least 200", two("sleep(100);"), "shortcut"),
    "results in thread scopes": ("x --results 2", two("thread.n = 1;") + "n = a.n + b.n;", "ok"),
    "results in an array": ("x --results 2", "all = [];" + two("all.append(1);") + "n = all.len();", "ok"),
    "results in a counter": (COUNTER + " --results 2", two(LOCKED), "ok"),
    "results in a struct": ("x --results 2", "s = {};" + two("s[thread.name] = 1;") + "echo(s.count());", "ok"),
    "results in an atomic": (
        "x --results 2",
        'n = createObject("java", "java.util.concurrent.atomic.AtomicInteger").init(0);'
        + two("n.incrementAndGet();")
        + "echo(n.get());",
        "ok",
    ),
    "results as output": ("x --results 2", two("echo(1);") + "echo(a.output & b.output);", "ok"),
    "results of futures": ("x --results 2", "f = runAsync(() => 1); g = runAsync(() => 2); f.get() + g.get();", "ok"),
    "results of a map": ("x --results 2", "[1, 2].map((n) => { sleep(5); return n; }, true);", "ok"),
    "results passed on": (
        "x --results 3",
        two("thread.n = 1;")
        + 'p = a; q = b; thread name="c" { thread.n = variables.p.n + variables.q.n; } threadJoin(); echo(c.n);',
        "ok",
    ),
    "output that is not read": ("x --results 2", two("echo(1);"), "shortcut"),
    "taking a job is no result": (
        "x --results 1",
        'q = createObject("java", "java.util.concurrent.LinkedBlockingQueue").init(); q.put(1); q.put(2);'
        + two("q.take();")
        + "echo(q.size());",
        "shortcut",
    ),
    "results that are not read": ("x --results 2", two("thread.n = 1;") + "n = a.n + 1;", "shortcut"),
    "results that are overwritten": (COUNTER + " --results 2", two(LOCKED) + "request.sold = 2;", "shortcut"),
    "either can win": (WINNER, two('lock name="x" timeout=5 { request.last = thread.name; }'), "ok"),
    "a fixed winner": (WINNER, two("") + 'request.last = "a";', "never"),
    "neither wins": (WINNER, 'request.last = "c";', "output"),
    "a fixed date": (
        'x --given "began = now(); sleep(2000);" --output "2025-01-15 12:00:00 2025-01-15 12:00:02"',
        'for (at in [began, now()]) echo(dateTimeFormat(at, "yyyy-mm-dd HH:nn:ss") & " ");',
        "ok",
    ),
    "race with the right output": ("x --output hi", "request.n = 0;" + two("request.n++;") + "echo('hi');", "finding"),
    "allowed race": ("x --allow race", "request.n = 0;" + two("request.n++;"), "ok"),
    "unseen error": ("x", two("throw('no');"), "finding"),
    "error": ("x --output 1", "throw('no');", "error"),
    "allowed error": ("x --allow error --output 1", "echo(1); throw('no');", "ok"),
    "deadlock": (
        "x",
        """thread name="a" { lock name="p" timeout=1 { lock name="q" timeout=1 { } } }
        thread name="b" { lock name="q" timeout=1 { lock name="p" timeout=1 { } } } threadJoin();""",
        "deadlock",
    ),
    "waits for ever": ("x", "request.go = false; while (!request.go) sleep(10);", "deadlock"),
    "spins for ever": ("x", "while (true) { }", "deadlock"),
    "does not compile": ("x", "thread {", "syntax"),
    "no mock": ("x", 'cfhttp(url="https://c.example/");', "syntax"),
    "pattern": (r'x --matches "\d+ left"', "echo('12  left');", "ok"),
    "pattern fits the whole": (r'x --matches "\d+"', "echo('12 left');", "output"),
    "either output": ('x --output a --output "b  c"', "echo('b c');", "ok"),
    "out of budget": (COUNTER.replace("2", "6") + " --states 3", two(LOCKED * 3), "budget"),
    "never ends": ("x --states 200", "i = 0; while (true) i++;", "budget"),
    "missing var": (TILL, "%%cfc Till\ncomponent { function bill(p) { total = p; return total; } }", "output"),
    "var": (TILL, "%%cfc Till\ncomponent { function bill(p) { var total = p; return total; } }", "ok"),
    "another name": (TILL, "%%cfc Other\ncomponent { }", "error"),
    "requests": (
        'x --requests 2 --given "application.n = 0;" --then "echo(application.n);" --output 2',
        "echo('x'); application.n++;",
        "output",
    ),
    "locked requests": (
        'x --requests 2 --given "application.n = 0;" --then "echo(application.n);" --output 2',
        "echo('x'); lock scope='application' timeout=5 { application.n++; }",
        "ok",
    ),
    "functions as the answer": ('x --page "echo(twice(2));" --output 4', "function twice(n) { return 2 * n; }", "ok"),
}


@pytest.mark.parametrize("name", CASES)
def test_reason(name):
    rules, answer, reason = CASES[name]
    verdict = check(rules, answer, mocks=MOCKS)
    assert verdict.reason == reason, verdict.message
    assert verdict.status == {"ok": "passed", "budget": "undecided"}.get(reason, "failed")


@pytest.mark.parametrize("first", ["a", "b"])
@pytest.mark.parametrize(
    ("rare", "kind"), [("request.n++;", "race"), ("throw('no');", "unseen-error")], ids=["race", "error"]
)
def test_a_finding_on_one_branch_is_met_though_the_output_is_the_same(first, rare, kind):
    answer = f"""request.n = 0; request.first = "";
        function first(me) {{ lock name="l" timeout=5 {{ if (request.first == "") request.first = me;
            return request.first; }} }}
        thread name="a" {{ if (first("a") == "{first}") {{ {rare} }} }}
        thread name="b" {{ if (first("b") == "{first}") {{ {rare} }} }}
        threadJoin();"""
    verdict = check("x", answer)
    assert (verdict.reason, verdict.findings) == ("finding", (kind,))
    assert kind in [finding.kind for finding in verdict.witness.replay()[1].list()]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_race_that_a_lock_can_hide_is_met(order):
    threads = [
        'thread { request.n = 1; lock name="l" timeout=5 { } }',
        'thread { lock name="l" timeout=5 { } request.n = 2; }',
    ]
    assert check("x", " ".join(threads[order]) + " threadJoin();").findings == ("race",)


def test_the_witness_replays_the_failure():
    verdict = check(COUNTER, two("request.sold++;"))
    execution, findings = verdict.witness.replay()
    assert execution.run.shown_output == "1"
    assert verdict.findings == ("race",)
    assert "lost" in findings.list()[0].message.lower()
    assert verdict.message == "There is a schedule after which the check finds “1”. The exercise wants “2”."


def test_rules_run_over_lines_and_keep_backslashes():
    rules = Rules.parse('%cfcheck Sum --matches "\\d+"\n    --hint \'Say "#n#".\' --hint-ms Cuba')
    assert (rules.id, rules.matches, rules.hint_in("en"), rules.hint_in("ms")) == ("sum", r"\d+", 'Say "#n#".', "Cuba")


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("x --outptu 1", "Did you mean --output"),
        ("x --allow races", "invalid choice"),
        ("x --matches (", "not a regular expression"),
        ("x --concurrent 0", "from 1 up"),
        ("x --output two words", "straight quotes"),
        ('x --then "if ("', "--then does not compile"),
        ('x --given "nothing++;"', "--given failed"),
        ("x --java 8", "--java is 17"),
    ],
)
def test_wrong_rules_are_not_the_learners_fault(rules, complaint):
    with pytest.raises(UsageError, match=complaint):
        check(rules, "echo(1);")


@pytest.mark.parametrize("answer", ["echo('mine');", "echo('mi'); echo('n'); echo('e');"])
def test_the_schedule_shows_all_that_the_check_wrote_after_the_answer(answer):
    verdict = check(Rules.parse("x --then \"echo('a'); echo('b');\" --output c"), answer)
    changes = [change for event in verdict.witness.trace()["events"] for change in event.get("changes", [])]
    assert "".join(change[2] for change in changes if change[0] == "output") == "mine\nab"


@pytest.mark.parametrize("answer", ["new Job();", 'createObject("component", "Job");'])
def test_a_missing_component_is_put_down_to_a_skipped_cell(answer):
    verdict = check("x --output 1 --hint Lock", answer)
    assert (verdict.reason, verdict.wants_hint) == ("error", False)
    assert verdict.message.endswith("Has each cell above this one been run?")

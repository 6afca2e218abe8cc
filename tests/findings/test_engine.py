"""The findings as their callers use them: while a run goes on, across cells, at scale, and without harm to the run."""

import json
import tomllib
from pathlib import Path
from random import Random

import pytest
from findings.support import listed, run_with_findings, runs, table
from generated import program
from pages import counter

from cfkernel.analysis.findings import Findings
from cfkernel.analysis.findings.ordering import accesses
from cfkernel.analysis.findings.ordering.clocks import Past
from cfkernel.session import Options, Session

FAULTS = table("faults.toml")
CORRECT = table("correct.toml")


def kinds(found):
    return [each.kind for each in found]


@pytest.mark.parametrize("name", [name for name in FAULTS if "http" not in FAULTS[name]["code"]])
def test_a_finding_jumps_to_an_event_of_the_trace_and_leaves_the_run_as_it_was(name):
    run, found = run_with_findings(FAULTS[name]["code"], seed=5)
    for finding in found:
        event = next(event for event in run.trace["events"] if event["n"] >= finding.moment)
        assert event["n"] == finding.moment or event["kind"] == "skip"
    assert json.loads(json.dumps(found[0].as_json())).keys() >= {"kind", "line", "message"}
    assert len({*found}) == len(found)
    assert Session().run(FAULTS[name]["code"], Options(seed=5)).trace["events"] == run.trace["events"]


@pytest.mark.parametrize("topic", CORRECT)
def test_a_correct_program_raises_nothing_at_any_step(topic):
    for name, code in CORRECT[topic].items():
        if "http" not in code:
            session = Session()
            run = session.start(code, Options(seed=1), traced=False)
            findings = Findings(run)
            while not run.ended and session.next_wake is not None:
                session.advance(seconds=0)
                assert listed(findings) == [], name


def test_two_hundred_threads_that_race_on_one_line_are_one_finding():
    _, [race] = run_with_findings(counter(threads=200, times=20), traced=False)
    assert (race.kind, race.line) == ("race", 3)
    assert 1 < race.count < 200 * 20


def test_a_lost_update_is_claimed_exactly_when_the_count_is_short():
    outcomes = {(run.output != "6", "lost update" in race.message) for run, [race] in runs(counter(times=3), 60)}
    assert outcomes == {(True, True), (False, False)}


def test_a_deadlock_and_its_warning_draw_the_same_cycle():
    _, [deadlock] = run_with_findings(FAULTS["opposite-locks"]["code"])
    _, [warning] = run_with_findings(FAULTS["opposite-locks-that-got-away"]["code"])
    assert deadlock.cycle == [
        {"thread": "a", "holds": "X", "waits_for": "Y", "wait": "lock", "line": 1},
        {"thread": "b", "holds": "Y", "waits_for": "X", "wait": "lock", "line": 2},
    ]
    assert (warning.cycle, warning.identity[1:]) == (deadlock.cycle, deadlock.identity[1:])


def test_a_cycle_through_a_join_names_the_thread():
    _, [deadlock] = run_with_findings(FAULTS["join-inside-a-lock"]["code"])
    assert deadlock.cycle == [
        {"thread": "w", "holds": None, "waits_for": "c", "wait": "lock", "line": 2},
        {"thread": "page", "holds": "c", "waits_for": "w", "wait": "join", "line": 3},
    ]


def test_a_long_cycle_of_locks_is_found():
    code = FAULTS["philosophers-who-came-one-by-one"]["code"].replace("<= 5", "<= 100").replace("% 5", "% 100")
    _, [warning] = run_with_findings(code, traced=False)
    assert len(warning.cycle) == 100


def test_separate_faults_are_separate_findings_with_causes_first():
    code = """total = 0; request.a = 0; request.b = 0;
    for (i = 1; i <= 2; i++) thread { request.a++; request.b++; total++; thread.i = i; }
    threadJoin();"""
    assert kinds(run_with_findings(code)[1]) == ["loop-variable", "shadowed-write", "race", "race"]


def test_a_forced_stop_is_not_ignored():
    assert run_with_findings(FAULTS["terminating-a-busy-thread"]["code"], java=17)[1] == []


def test_code_that_does_not_compile_has_no_findings():
    assert run_with_findings("x = ;")[1] == []


def test_a_bug_in_the_findings_is_told_and_spares_the_run(monkeypatch):
    monkeypatch.setattr(accesses, "reading_at", lambda spot: 1 / 0)
    session = Session()
    run = session.start(counter(locked=True))
    findings = Findings(run)
    session.finish(run)
    assert (run.output, run.error, findings.list()) == ("20", None, [])
    assert isinstance(findings.fault, ZeroDivisionError)
    assert "A bug in cfkernel (ZeroDivisionError)" in run.notices[0]


def test_forgetting_raises_no_false_alarm(monkeypatch):
    programs = [code for topic in ("protocols", "double-checked", "containers") for code in CORRECT[topic].values()]
    for most in (30, 45, 60):
        monkeypatch.setattr(accesses, "MOST_RECORDS", most)
        for code in programs:
            assert [found for _, found in runs(code, 3) if found] == [], code


def test_more_threads_than_are_recorded_raise_no_false_alarm():
    code = """done = []; notes = {};
    for (t = 1; t <= 600; t++) thread { notes[thread.name] = 1; done.append(thread.name); }
    while (done.len() < 600) sleep(1);
    for (name in done) writeOutput(notes[name]);"""
    assert run_with_findings(code, traced=False)[1] == []


def test_clocks_agree_with_plain_vectors():
    random = Random(7)
    slots = [0, 1, 31, 32, 33, 1023, 1024, 5000]
    pasts, plain = dict.fromkeys(slots, Past()), {slot: {} for slot in slots}
    stamps = []
    for now in range(1, 3000):
        slot = random.choice(slots)
        if random.random() < 0.5 or not stamps:
            stamps.append((slot, now, pasts[slot], plain[slot] | {slot: now}))
            continue
        other, number, past, vector = random.choice(stamps[-30:])
        if other != slot:
            pasts[slot] = pasts[slot].after(other, number, past, now, slot)
            plain[slot] = {each: max(plain[slot].get(each, 0), vector.get(each, 0)) for each in slots}
            assert all(pasts[slot].time_of(each) == plain[slot][each] for each in slots if each != slot)


class TestCells:
    """A cell returns when its page ends, and its threads go on."""

    def start(self, session, code, name):
        run = session.start(code, Options(seed=1), name=name)
        findings = Findings(run)
        while not run.page_done:
            session.advance()
        return findings

    def cells(self, *codes):
        session = Session()
        started = [self.start(session, code, f"cell {number}") for number, code in enumerate(codes, 1)]
        session.advance(until=session.clock + 1000)
        return [listed(findings) for findings in started]

    def test_what_ended_before_a_cell_began_comes_before_it(self):
        first = 'thread name="w" { thread.v = 1; request.v = 1; } sleep(5);'
        assert self.cells(first, "writeOutput(w.v + request.v);") == [[], []]

    def test_a_later_cell_can_stop_and_join_a_thread(self):
        first = (
            'request.stop = false; thread name="w" { thread.n = 0; while (!request.stop) { thread.n++; sleep(5); } }'
        )
        assert self.cells(first, 'sleep(20); request.stop = true; threadJoin("w"); writeOutput(w.n);') == [[], []]

    def test_a_later_cells_threads_come_after_the_earlier_page(self):
        first = 'thread name="idle" { sleep(500); } request.n = 1; request.n++;'
        assert self.cells(first, 'thread name="w" { request.n++; } threadJoin("w");') == [[], []]

    def test_a_race_between_cells_belongs_to_the_later(self):
        first = 'request.n = 0;\nthread name="w" { sleep(10); request.n++; }'
        earlier, [race] = self.cells(first, "sleep(20); request.n++;")
        assert (earlier, race.line, race.source) == ([], 1, "cell 2")
        assert "line 2 of cell 1" in race.message

    def test_reading_an_earlier_cells_running_thread(self):
        _, found = self.cells('thread name="w" { sleep(100); thread.v = 1; }', 'writeOutput(w.v ?: "none");')
        assert kinds(found) == ["unjoined-read"]

    def test_a_later_cell_can_look_at_an_error(self):
        first = 'thread name="w" { throw "no"; } threadJoin();'
        assert kinds(self.cells(first, "x = 1;")[0]) == ["unseen-error"]
        assert self.cells(first, "writeOutput(w.error.message);") == [[], []]

    def test_an_earlier_cells_functions_are_understood(self):
        functions = "function stopping() { return request.stop; }\nfunction half(n) { part = n / 2; return part; }"
        threads = """request.stop = false;
        for (t in [1, 2]) thread { while (!stopping()) sleep(1); half(4); }
        request.stop = true; threadJoin();"""
        _, [found] = self.cells(functions, threads)
        assert (found.kind, found.line, found.source) == ("missing-var", 2, "cell 1")

    def test_running_a_cell_again_raises_nothing(self):
        code = """lock name="n" timeout=5 { request.n = 0; }
        thread name="w" { while (true) lock name="n" timeout=5 { request.n++; sleep(5); } }
        sleep(12);"""
        assert self.cells(code, code, code) == [[], [], []]


CASES = {
    name: case["page"]
    for path in sorted(Path(__file__).parents[1].glob("cases/*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def test_every_recorded_page_is_analysed_and_one_with_no_threads_or_locks_raises_nothing():
    for name, page in CASES.items():
        run, found = run_with_findings(page, style="tags", traced=False)
        assert found == [] or run.has_threads or "lock" in page, name


def test_generated_programs_are_analysed():
    found = set()
    for seed in range(80):
        session = Session()
        run = session.start(program(seed, 2), Options(seed=seed), traced=False)
        findings = Findings(run)
        # Some of them poll for ever.
        session.advance(until=200)
        found.update(kinds(listed(findings)))
    assert "race" in found


def test_the_count_of_a_lost_update_is_the_number_of_updates_that_overwrote_another():
    counts = {(run.output, race.count) for run, [race] in runs(counter(threads=2, times=1), 40)}
    assert counts == {("1", 1), ("2", 1)}
    lost = [(4 - int(run.output), race.count) for run, [race] in runs(counter(threads=4, times=1), 80)]
    assert all(count == 1 for missing, count in lost if missing == 0)
    assert all(count <= 3 for _, count in lost)
    assert max(count for _, count in lost) > 1


@pytest.mark.parametrize(
    ("reader", "writer", "said"),
    [
        (
            "x = Total;",
            "variables.total = 2;",
            "read Total at line 2 and thread w changed it at line 3 (as variables.total),",
        ),
        (
            "x = attributes.b.n;",
            "box.n = 2;",
            "read attributes.b.n at line 2 and thread w changed it at line 3 (as box.n),",
        ),
        ('x = box["n"];', 'box["n"] = 2;', 'read box["n"] at line 2 and thread w changed it at line 3,'),
        ("x = same.n;", "request.n = 2;", "read same.n at line 2 and thread w changed it at line 3 (as request.n),"),
    ],
)
def test_a_variable_is_spelled_as_on_each_line(reader, writer, said):
    _, [race] = run_with_findings(f"""total = 1; box = {{n: 1}}; request.n = 1; same = request;
        thread name="r" b=box {{ {reader} }}
        thread name="w" {{ {writer} }} threadJoin();""")
    assert said in race.message

"""The checking mode is clean on real programs, and names the difference when the key or a footprint is wrong."""

import json

import pytest
from pages import counter
from search import check_recorded
from search.plant_faults import FAULTS

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search import Budget, Reduction, StateCheck, explore
from cfkernel.analysis.search.inventory import Inventory
from cfkernel.analysis.search.world import Setting
from cfkernel.cli import main
from cfkernel.session import Options, Session
from cfkernel.values.containers import Array

SPELLINGS = """request.n = 0; thread name="a" { request.n = 1; request.n = 0; }
thread name="b" { thread.v = request.n ? { 'a': 1 } : { 'A': 1 }; } threadJoin(); echo(b.v.keyList());"""


def checked(text, most=1000):
    check = StateCheck(most)
    return explore(Session().scenario(text), Budget(1e9, 10_000), check=check), check


def test_it_changes_neither_the_outcomes_nor_the_states():
    found, check = checked(counter(2, 3))
    plain = explore(Session().scenario(counter(2, 3)), reductions=~(Reduction.LEFTOVERS | Reduction.BUCKETS))
    assert found.complete and (found.outcomes, found.states) == (plain.outcomes, plain.states)
    assert check.steps > found.states and check.pairs > 3 and not check.unchecked


def test_it_counts_what_it_leaves_unchecked():
    found, check = checked(counter(2, 1), most=5)
    assert found.complete and check.steps == 5 and check.unchecked > 10


def test_a_mismatch_names_its_path_and_two_schedules_that_differ_there():
    with FAULTS["key: a struct's spellings"]():
        found, check = checked(SPELLINGS)
    assert not found.complete and check.mismatch.path.endswith(".spellings.A")
    assert check.mismatch.path in found.error.message
    outputs = {Session().run(SPELLINGS, Options(schedule=each)).output for each in check.mismatch.schedules}
    assert outputs == {"a", "A"}


def test_a_remembered_step_that_reads_more_than_it_says_is_found():
    text = """request.a = [[0]]; thread name="a" { request.a[1][1] = 1; } thread name="b" { request.a[1][1] = 2; }
    threadJoin(); thread name="c" { thread.text = request.a.find([1]); } threadJoin(); echo(c.text);"""
    assert checked(text)[0].complete
    with FAULTS["footprint: a deep read"]():
        assert "remembered step" in str(checked(text)[1].mismatch)


def test_a_delay_tells_a_sleep_from_a_timeout_of_the_same_length():
    text = """request.a = [0, 0];
    thread { lock name="w" timeout=0.002 {
        thread.v = request.a[1]; lock name="w" timeout=0.002 type="readonly" { sleep(2); } } }
    thread { lock name="x" timeout=0.002 { sleep(2); lock name="w" timeout=0.002 type="readonly" { sleep(1); } } }
    thread { if (request.a[2] == 0) lock name="x" timeout=0.002 { thread.v = request.a[1]; } }
    threadJoin();"""
    found, _ = checked(text, most=500)
    assert found.complete, found.error


def test_the_inventory_sees_a_value_that_is_only_on_pythons_stack():
    def hiding(value):
        return [value.pop(), (yield)]

    def rows(number):
        execution, generator = Execution(Session().scenario("1"), 1), hiding([Array([number])])
        next(generator)
        execution.run.page.stack.append(generator)
        return Inventory(execution, Setting(Session().scenario("1"), 1, Budget()))

    first, second = rows(1.0), rows(2.0)
    paths = [first.path_to(index) for index, row in enumerate(first.rows) if row != second.rows[index]]
    assert "page.stack[1]['stack 0'].items[0]" in paths


@pytest.mark.parametrize("group", ["cases", "course", "answers"])
def test_a_sample_of_the_recorded_programs_is_clean(group):
    scenarios = getattr(check_recorded, group)(check_recorded.SAMPLES[group])
    mismatches, counts = check_recorded.check(scenarios, most=60)
    assert mismatches == [] and counts["pairs"] > 0


def test_the_command_reports_what_it_compared(tmp_path, capsys):
    page = tmp_path / "page.cfs"
    page.write_text(counter(2, 2))
    assert main(["explore", str(page), "--check-states", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["complete"] and report["check"]["pairs"] > 0 and report["check"]["mismatch"] is None
    assert main(["explore", str(page), "--check-states"]) == 0
    assert f"{report['check']['steps']} steps" in capsys.readouterr().out
    page.write_text(SPELLINGS)
    with FAULTS["key: a struct's spellings"]():
        assert main(["explore", str(page), "--check-states"]) == 1
    assert "spellings" in capsys.readouterr().err


def test_the_functions_of_a_requests_page_are_part_of_its_state():
    text = "function one() { return 1; } application.n = (application.n ?: 0) + one(); echo(application.n);"
    found = explore(Session().scenario(text, Options(requests=2)), check=StateCheck())
    assert found.complete, found.error

"""`cfkernel audit`, and the cheats that it makes."""

import re
from pathlib import Path

import nbformat
import pytest

from cfkernel.analysis.exercises import Rules, check
from cfkernel.analysis.exercises.cases import Case
from cfkernel.analysis.exercises.cheats import cheats
from cfkernel.cli import main

GIVEN = {"office": "function charge(n) { sleep(100); return 35 * n; } function stamp() { sleep(1); }"}
THREADS = "for (n in [1, 2]) thread name='t#n#' n=n { stamp(); thread.paid = charge(attributes.n); }\nthreadJoin();\n"
TAGS = """<cfloop list="1,2" item="n"><cfthread name="t#n#" n="#n#"><cfset thread.paid = charge(attributes.n)>
</cfthread></cfloop><cfthread action="join" /><cfset total = t1.paid + t2.paid><cfoutput>#total#</cfoutput>"""
FUTURES = "a = runAsync(() => charge(1)); b = runAsync(() => charge(2)); writeOutput(a.get() + b.get())"
PARALLEL = "function bill(items) { return items.map((n) => charge(n), true).sum(); }"
CALLED = "function pay(n) {\n    return charge(n);\n}"
CALLERS = "--then 'echo([1, 2].map((n) => pay(n), true).sum());'"


@pytest.mark.parametrize(
    ("solution", "look", "kinds"),
    [
        (THREADS + "echo(t1.paid + t2.paid); // done", "", "emptied typed-output no-work series"),
        (THREADS + "total = t1.paid + t2.paid;", "--then 'echo(total);'", "emptied typed-variables no-work series"),
        (TAGS, "", "emptied typed-output no-work series"),
        (TAGS, "--then 'echo(total);'", "emptied typed-variables no-work series"),
        (FUTURES, "", "emptied typed-output no-work series"),
        (PARALLEL, "--then 'echo(bill([1, 2]));'", "emptied typed-results no-work series"),
        (CALLED, CALLERS, "typed-results no-work one-lock"),
    ],
)
def test_cheats_pass_a_lax_check_and_fail_a_fair_one(solution, look, kinds):
    lax = f"%cfcheck t --with office {look} --output 105"
    fair = f"%cfcheck t --with office {look} --vary 35=10..99 --output '#35 * 3#' --calls charge=2 --together charge=2"
    assert check(fair, solution, given=GIVEN).status == "passed"
    made = cheats(Case.example(Rules.parse(lax), [], {}, GIVEN, []), solution)
    assert [each.kind for each in made] == kinds.split()
    for kind, answer in made:
        verdict = check(lax, answer, given=GIVEN)
        assert verdict.reason in (("error", "output") if kind == "emptied" else ("ok",)), (answer, verdict.message)
        assert check(fair, answer, given=GIVEN).status == "failed", answer


def notebook(path, *cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)]), path)
    return str(path)


def documented():
    """The first exercise of the manual, which teachers copy."""
    text = (Path(__file__).parents[2] / "docs" / "exercises.md").read_text(encoding="utf-8")
    given, starter, rules = re.findall(r"```\n(.*?)```", text, re.DOTALL)[:3]
    mended = "paid = charge(); lock name='takings' timeout=5 { request.takings += paid; }"
    return given, starter, starter.replace("request.takings += charge();", mended), rules


def test_the_documented_exercise_is_sound(tmp_path, capsys):
    given, starter, solution, rules = documented()
    handout = notebook(tmp_path / "handout.ipynb", given, starter, rules)
    assert main(["audit", notebook(tmp_path / "s.ipynb", given, solution, rules), "--starters", handout]) == 0
    assert capsys.readouterr().out.count("  ok ") == 6


def test_each_fault_is_named(tmp_path, capsys):
    given, starter, solution, rules = documented()
    lax = ["%%cfexercise lax\n" + solution.partition("\n")[2], "%cfcheck lax --with office --output 70 --concurrent 2"]
    solved = notebook(tmp_path / "s.ipynb", given, starter, rules, *lax)
    assert main(["audit", solved, "--starters", solved]) == 1
    faults = re.findall("FAULT +(.*)", out := capsys.readouterr().out)
    assert faults[:3] == ["The solution: fails (output)", "The starter: passes", "Output typed in: passes"]
    assert 'writeOutput("70")' in out and out.endswith("need mending: tickets, lax.\n")


def test_a_missing_solution_is_said(tmp_path, capsys):
    assert main(["audit", notebook(tmp_path / "s.ipynb", "%cfcheck a --output 1")]) == 2
    assert "no cell that starts with %%cfexercise a" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("solution", "look", "kinds"),
    [
        ("%%cffile notes.txt\nprice <cfif # {", "", ""),
        ("total = 1e308 * 10; stamp();", "--then 'total'", "no-work"),
        ("function pay$() { return charge(1); }", "--then 'echo(pay$());'", "typed-results no-work one-lock"),
    ],
)
def test_an_odd_solution_gives_the_cheats_that_can_be_made(solution, look, kinds):
    made = cheats(Case.example(Rules.parse(f"t --with office {look}"), [], {}, GIVEN, []), solution)
    assert [each.kind for each in made] == kinds.split()

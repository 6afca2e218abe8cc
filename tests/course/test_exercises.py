"""Solutions pass, other answers fail for their stated reason, and puzzles take some thought."""

import math
import tomllib
from pathlib import Path

import pytest

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.exercises import Goal, check
from cfkernel.analysis.search import Budget, Outcome, explore
from cfkernel.grading.audit import audit
from cfkernel.machine.strategies import DELAY
from cfkernel.session.run import error_report

from .lessons import NAMES, Reader, build, each_lesson, lesson

ANSWERS = Path(__file__).with_name("answers")
with_exercises = pytest.mark.parametrize("name", [name for name in NAMES if lesson(name).code("check")])


def surprises_in(name, answers_to):
    """`answers_to` gives, for a check, each answer's place, text and reason."""
    reader, surprises = Reader(), []
    for code in lesson(name).code("cfml", "given", "check"):
        if code.kind != "check":
            reader.read(code)
            continue
        for where, answer, why in answers_to(code.exercise):
            verdict = check(code.text, answer, **reader.set_up)
            if verdict.reason != why:
                surprises.append(f"{where}: {verdict.reason}, and not {why}: {verdict.message}")
    return "\n".join(surprises)


@each_lesson
@pytest.mark.notebooks
def test_each_answer_gets_its_verdict(name):
    def answers_to(exercise):
        found = (code for code in lesson(name).code("right", "wrong", "starter") if code.exercise == exercise)
        return [(code.where, code.text, code.settings.get("why", "ok")) for code in found]

    assert not (surprises := surprises_in(name, answers_to)), surprises


@with_exercises
@pytest.mark.notebooks
def test_answers_from_the_task_alone_get_their_verdicts(name):
    written = tomllib.loads((ANSWERS / f"{name}.toml").read_text(encoding="utf-8"))

    def answers_to(exercise):
        right, wrong = written[exercise]["right"], written[exercise]["wrong"]
        assert len(right) >= 3 and len(wrong) >= 4
        assert all(each["why"] not in ("ok", "syntax", "budget", "limit") for each in wrong)
        return [(f"{exercise}: {each['about']}", each["answer"], each.get("why", "ok")) for each in right + wrong]

    assert not (surprises := surprises_in(name, answers_to)), surprises


@with_exercises
@pytest.mark.notebooks
def test_the_solutions_pass_and_the_cheats_made_from_them_fail(name):
    found = audit(build.NOTEBOOKS / "solutions" / "en" / f"{name}.ipynb", None, jobs=1)
    faults = [
        (each.id, each.kind, each.mark) for probes in found.values() for each in probes if each.result == "faulty"
    ]
    assert not faults
    assert all(len(probes) > 1 for probes in found.values())


def in_order(scenario, seed):
    """The outcome when each thread runs for as long as it can, and then the oldest that is ready takes over."""
    execution, current = Execution(scenario, seed), None
    while choices := execution.choices:
        if current not in choices or current == DELAY:
            current = next((thread.path for thread in execution.run.job.threads if thread.path in choices), DELAY)
        execution.take(current)
    return Outcome(execution.run.shown_output, error_report(execution.run.error), execution.deadlocked, False, "", ())


@each_lesson
def test_each_puzzle_can_be_won_but_not_in_order(name):
    reader = Reader()
    for code in lesson(name).code("cfml", "given", "puzzle"):
        cell = reader.read(code)
        if code.kind == "puzzle":
            goal, scenario = Goal(cell.args.goal), reader.session.scenario(cell.body, cell.options)
            found = explore(scenario, Budget(math.inf, 50_000))
            assert any(map(goal.fits, found.outcomes)), f"{code.where} cannot be won: {found.error or found.outcomes}"
            assert not goal.fits(in_order(scenario, found.seed)), f"{code.where} wins itself"
        elif cell and cell.changes_state:
            reader.session.run(cell.body, cell.options, traced=False)

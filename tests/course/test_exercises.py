"""Solutions pass, other answers fail for their stated reason, and puzzles take some thought."""

import math

import pytest

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.exercises import Goal, check
from cfkernel.analysis.search import Budget, Outcome, explore
from cfkernel.machine.strategies import DELAY
from cfkernel.session.run import error_report

from .lessons import Reader, each_lesson, lesson


@each_lesson
@pytest.mark.notebooks
def test_each_answer_gets_its_verdict(name):
    reader, surprises = Reader(), []
    for code in lesson(name).code("cfml", "given", "starter", "solution", "right", "wrong"):
        if code.kind in ("cfml", "given"):
            reader.read(code)
            continue
        rules = lesson(name).part("check", code.exercise).text
        verdict = check(rules, code.text, **reader.set_up)
        if verdict.reason != code.settings.get("why", "ok"):
            surprises.append(f"{code.where}: {verdict.reason}: {verdict.message}")
    assert not surprises, "\n".join(surprises)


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

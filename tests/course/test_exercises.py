"""Solutions pass, other answers fail for their stated reason, and puzzles take some thought."""

import math

from cfkernel.analysis.drive import Drive
from cfkernel.analysis.exercises import Goal, check
from cfkernel.analysis.search import Budget, Outcome, explore
from cfkernel.machine.strategies import DELAY
from cfkernel.session.run import error_report

from .lessons import Reader, each_lesson, lesson


@each_lesson
def test_each_answer_gets_its_verdict(name):
    reader, surprises = Reader(), []
    for code in lesson(name).code("cfml", "starter", "solution", "right", "wrong"):
        if code.kind == "cfml":
            reader.read(code)
            continue
        rules = lesson(name).part("check", code.exercise).text
        verdict = check(rules, code.text, mocks=reader.mocks, components=reader.components)
        if verdict.reason != code.settings.get("why", "ok"):
            surprises.append(f"{code.where}: {verdict.reason}: {verdict.message}")
    assert not surprises, "\n".join(surprises)


def in_order(rehearsal, seed):
    """The outcome when each thread runs for as long as it can, and then the oldest that is ready takes over."""
    drive, current = Drive(rehearsal, seed), None
    while choices := drive.choices:
        if current not in choices or current == DELAY:
            current = next((thread.path for thread in drive.run.job.threads if thread.path in choices), DELAY)
        drive.take(current)
    return Outcome(drive.run.shown_output, error_report(drive.run.error), drive.deadlocked, False, "", ())


@each_lesson
def test_each_puzzle_can_be_won_but_not_in_order(name):
    reader = Reader()
    for code in lesson(name).code("cfml", "puzzle"):
        cell = reader.read(code)
        if code.kind == "puzzle":
            goal, rehearsal = Goal(cell.args.goal), reader.session.rehearse(cell.body, cell.options)
            found = explore(rehearsal, Budget(math.inf, 50_000))
            assert any(map(goal.fits, found.outcomes)), f"{code.where} cannot be won: {found.error or found.outcomes}"
            assert not goal.fits(in_order(rehearsal, found.seed)), f"{code.where} wins itself"
        elif cell and cell.changes_state:
            reader.session.run(cell.body, cell.options, traced=False)

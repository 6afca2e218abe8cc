"""A saved notebook's exercises and puzzles, and how far each has come."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from cfkernel.analysis.exercises import Rules
from cfkernel.progress.answers import contenders, digest, standing
from cfkernel.progress.outputs import is_won, own_trace, verdict_in
from cfkernel.session import UsageError
from cfkernel.session.magic_lines import CHECK, answer_in
from cfkernel.session.saved_cells import Cell

State = Literal["done", "open", "failed", "changed", "unconfirmed", "missing", "doubled"]
_HEADING = re.compile(r"^#{1,6} +(\S.*)", re.M)
_GOAL = re.compile(r"(?<!\S)--goal[\s=]")


@dataclass(frozen=True, slots=True)
class Task:
    """A puzzle's name is the heading above it, if it has one. `cell` is the id of the cell that sets the task."""

    kind: Literal["exercise", "puzzle"]
    name: str
    cell: str
    state: State


def headings(cell: Cell) -> list[str]:
    return _HEADING.findall(cell.text) if cell.kind == "markdown" else []


def tasks_in(cells: list[Cell]) -> list[Task]:
    answers: dict[str, list[tuple[Cell, str]]] = defaultdict(list)
    checks: dict[str, list[Cell]] = defaultdict(list)
    # A string is the id of an exercise, whose state is known only at the end.
    found: list[Task | str] = []
    heading = ""
    for cell in cells:
        heading = [heading, *headings(cell)][-1]
        if cell.kind != "code":
            continue
        if answer := answer_in(cell.text):
            answers[answer[0]].append((cell, answer[1]))
        for magic in cell.magics:
            if magic.name == CHECK and magic.line:
                checks[exercise := _checked_by(magic.line)].append(cell)
                found += [exercise] * (exercise not in found)
            elif magic.name == "%%cfstep" and _GOAL.search(magic.line):
                found.append(Task("puzzle", heading, _start(cell, cells), "done" if is_won(cell) else "open"))
    # An answer whose check was deleted is still to do. Beside a check with no answer, it is a mistyped id.
    if all(exercise in answers for exercise in checks):
        found += [exercise for exercise in answers if exercise not in checks]
    return [each if isinstance(each, Task) else _exercise(each, answers[each], checks[each], cells) for each in found]


def _start(cell: Cell, cells: list[Cell]) -> str:
    """The id of the nearest prose above, since the task and its set-up stand before the cell to work in."""
    above = takewhile(lambda each: each is not cell, cells)
    return [cell, *(each for each in above if each.kind == "markdown")][-1].id


def _checked_by(line: str) -> str:
    try:
        return Rules.parse(line).id
    except UsageError:
        return line.split()[0].lower()


def _exercise(name: str, answers: list[tuple[Cell, str]], checks: list[Cell], cells: list[Cell]) -> Task:
    if not answers:
        return Task("exercise", name, _start(checks[0], cells), "missing")
    kept = contenders(name, [text for _, text in answers])
    cell, text = next(each for each in answers if each[1] in kept)
    if standing(digest(text), kept) == "doubled":
        return Task("exercise", name, _start(cell, cells), "doubled")
    states: list[State] = []
    for check in checks:
        if (verdict := verdict_in(check, name)) is None:
            states.append("open")
        elif verdict.answer not in (None, digest(text)):
            states.append("changed")
        elif not verdict.passed:
            states.append("failed")
        else:
            states.append("done" if verdict.answer is not None or _ran_before(cell, check, cells) else "unconfirmed")
    state: State = next((each for each in states if each != "done"), "done" if states else "open")
    return Task("exercise", name, _start(cell, cells), state)


def _ran_before(answer: Cell, check: Cell, cells: list[Cell]) -> bool:
    """Whether the answer, as it is saved, is what was run before a check that does not say what it judged.

    Counts start again with each kernel, so the notebook must account for all that lie between the two.
    """
    if answer.count is None or check.count is None or answer.count >= check.count:
        return False
    between = sorted(each.count for each in cells if each.count is not None and answer.count < each.count < check.count)
    is_unbroken = len(set(between)) == len(between) == check.count - answer.count - 1
    is_alone = sum(each.count == answer.count for each in cells) == 1
    return is_unbroken and (is_alone or not between) and own_trace(answer) is not None

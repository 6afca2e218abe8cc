"""Tests a teacher's exercises: each solution must pass, and its starter and the cheats made from it must not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from cfkernel.analysis.exercises.cheats import cheats
from cfkernel.grading.exercises import Exercise, read_exercises
from cfkernel.grading.notebooks import answers_in, read_cells
from cfkernel.grading.workers import Limits, Mark, mark_all
from cfkernel.messages import say
from cfkernel.values.usage import UsageError


class _Attempt(NamedTuple):
    exercise: Exercise
    kind: str
    answer: str
    may_pass: bool = False


@dataclass(frozen=True, slots=True)
class Probe:
    """One answer to the exercise `id`. Its `kind` is solution, starter or that of a cheat."""

    id: str
    kind: str
    mark: Mark
    may_pass: bool

    @property
    def result(self) -> Literal["sound", "doubtful", "faulty"]:
        status = self.mark.status
        if self.kind == "solution":
            return "sound" if status == "passed" else "faulty"
        if status == "passed":
            return "doubtful" if self.may_pass else "faulty"
        return "sound" if status == "failed" else "doubtful"


def audit(notebook: Path, starters: Path | None, jobs: int) -> dict[str, list[Probe]]:
    """By exercise. Raises UsageError for a fault in a notebook."""
    exercises = read_exercises(notebook)
    handed_out = [] if starters is None else answers_in(read_cells(starters))
    attempts = []
    for exercise in exercises:
        id = exercise.rules.id
        if not exercise.answers:
            raise UsageError(say("audit.no-answer", file=notebook.name, id=id))
        own_starters = [text for each, text, _ in handed_out if each == id]
        if starters is not None and not own_starters:
            raise UsageError(say("audit.no-answer", file=starters.name, id=id))
        attempts += [_Attempt(exercise, "solution", text) for text in exercise.answers]
        attempts += [_Attempt(exercise, "starter", text) for text in own_starters]
    probes = _judged(attempts, jobs)
    # A cheat on a solution that fails would prove nothing.
    passed = [
        each
        for each, probe in zip(attempts, probes, strict=True)
        if probe.kind == "solution" and probe.result == "sound"
    ]
    # One that does not compile was made wrongly, and says nothing of the check.
    probes += [each for each in _judged([*_cheats_on(passed)], jobs) if each.mark.reason != "syntax"]
    return {each.rules.id: [probe for probe in probes if probe.id == each.rules.id] for each in exercises}


def _cheats_on(solutions: Sequence[_Attempt]) -> Iterator[_Attempt]:
    for exercise, _, solution, _ in solutions:
        for cheat in cheats(exercise.example, solution, exercise.folder):
            yield _Attempt(exercise, cheat.kind, cheat.answer, cheat.may_be_fair)


def _judged(attempts: Sequence[_Attempt], jobs: int) -> list[Probe]:
    marks = dict(mark_all([(each.exercise, each.answer) for each in attempts], jobs, Limits()))
    return [
        Probe(each.exercise.rules.id, each.kind, marks[place], each.may_pass) for place, each in enumerate(attempts)
    ]

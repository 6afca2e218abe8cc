"""The teacher's notebook: which rules apply to an answer, and whether its own answers are starters or solutions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cfkernel.grading import editions
from cfkernel.grading.exercises import Exercise, exercises_in
from cfkernel.grading.notebooks import answers_in, gist, is_blank, read_cells
from cfkernel.grading.workers import Mark
from cfkernel.messages import say
from cfkernel.values.usage import UsageError

_SOLUTION_MARK = "BEGIN SOLUTION"


@dataclass(frozen=True, slots=True)
class Trial:
    """How one of the teacher's own answers fared."""

    id: str
    text: str
    mark: Mark


def _blames_the_rules(trial: Trial, answers: Sequence[tuple[str, Mark]]) -> bool:
    """A wrong rule fails right answers all alike, and may pass a wrong one by chance."""
    worked = [mark for text, mark in answers if gist(text) != gist(trial.text)]
    alike = sum(mark.message == trial.mark.message for mark in worked)
    return not trial.mark.findings and alike > sum(mark.status == "passed" for mark in worked)


class Teacher:
    def __init__(self, notebook: Path, starters: Path | None = None, withheld: Collection[Path] = ()) -> None:
        """Raises UsageError for a fault in either notebook."""
        cells = read_cells(notebook)
        self._name, self._folder, self._withheld = notebook.name, notebook.parent, (notebook, *withheld)
        self._signs = editions.signs_of(cells)
        self.exercises = {each.rules.id: each for each in exercises_in(cells, self._name, self._folder, self._withheld)}
        self._shipped: dict[editions.Lesson, dict[str, Exercise]] = {}
        self._starters: dict[str, set[str]] = {id: set() for id in self.exercises}
        if starters is not None:
            handed_out = [(id, text) for id, text, _ in answers_in(read_cells(starters)) if id in self.exercises]
            if not handed_out:
                raise UsageError(say("grade.no-starters", file=starters.name, notebook=self._name))
            for id, text in handed_out:
                self._starters[id].add(gist(text))

    def other_edition(self, id: str, signs: frozenset[str]) -> editions.Lesson | None:
        """The lesson that a learner's notebook is, if that is another edition of the teacher's, with another task."""
        ours, theirs = (editions.closest(each, editions.lessons_with(id)) for each in (self._signs, signs))
        if ours is None or theirs is None or ours is theirs or self.exercise(id, ours) == self.exercise(id, theirs):
            return None
        return theirs

    def exercise(self, id: str, lesson: editions.Lesson | None) -> Exercise:
        if lesson is None:
            return self.exercises[id]
        if lesson not in self._shipped:
            found = exercises_in(lesson.cells, lesson.name, self._folder, self._withheld)
            self._shipped[lesson] = {each.rules.id: each for each in found}
        return self._shipped[lesson][id]

    def _is_course(self, id: str) -> bool:
        return any(self._signs & lesson.signs for lesson in editions.lessons_with(id))

    def _is_starter(self, id: str, text: str) -> bool:
        return gist(text) in self._starters[id] or editions.is_starter(id, text)

    def starter_test(self, id: str) -> Callable[[str], bool] | None:
        """None if the starter is not known."""
        known = self._starters[id] or self._is_course(id) or any(map(is_blank, self.exercises[id].answers))
        return (lambda text: self._is_starter(id, text)) if known else None

    def possible_solutions(self) -> list[tuple[str, str]]:
        own = ((id, text) for id, exercise in self.exercises.items() for text in exercise.answers)
        return [(id, text) for id, text in own if not is_blank(text) and not self._is_starter(id, text)]

    def weigh(self, trials: Sequence[Trial], handed_in: Mapping[str, Sequence[tuple[str, Mark]]]) -> list[str]:
        """Raises UsageError if a solution fails, and otherwise takes what fails for starters. Returns warnings.

        A notebook does not say which of the two it holds, so the class's answers to each exercise are evidence too.
        """
        solved = {trial.id for trial in trials if trial.mark.status == "passed"}
        passed = {id for id, answers in handed_in.items() if any(mark.status == "passed" for _, mark in answers)}
        failed = [trial for trial in trials if trial.mark.status == "failed"]
        # A finding is the kind of bug that a starter is meant to have, and no sign of a wrong rule.
        only_starters = not solved and bool(passed or any(trial.mark.findings for trial in failed))

        def is_starter(trial: Trial) -> bool:
            if trial.id in solved:
                return True
            if editions.is_solution(trial.id, trial.text) or _SOLUTION_MARK in trial.text or self._starters[trial.id]:
                return False
            if _blames_the_rules(trial, handed_in[trial.id]):
                return False
            came_back = any(gist(text) == gist(trial.text) for text, _ in handed_in[trial.id])
            if trial.id in passed and (came_back or not solved):
                return True
            return only_starters and not self._is_course(trial.id)

        if faults := [trial for trial in failed if not is_starter(trial)]:
            causes = [self._said("grade.solution-fails", trial) for trial in faults]
            raise UsageError("\n".join([*causes, say("grade.solution-fails.advice")]))
        for trial in failed:
            self._starters[trial.id].add(gist(trial.text))
        undecided = [trial for trial in trials if trial.mark.status == "undecided"]
        return [
            *(self._said("grade.taken-for-starter", trial) for trial in failed),
            *(self._said("grade.solution-undecided", trial) for trial in undecided),
        ]

    def _said(self, key: str, trial: Trial) -> str:
        return say(key, file=self._name, id=trial.id, cause=trial.mark.message)

"""A class's marks: one for each learner and exercise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from cfkernel.grading.notebooks import Exercise, Submission
from cfkernel.grading.workers import Limits, Mark, mark_all
from cfkernel.messages import say
from cfkernel.syntax.source import lines_above


@dataclass(frozen=True, slots=True)
class Marks:
    """`rows` has each learner's marks, in the order of `exercises`. Equal answers share one mark."""

    exercises: list[str]
    rows: dict[str, list[Mark]]

    @property
    def commonest_findings(self) -> list[tuple[str, int]]:
        """Each kind, with how many learners had it."""
        kinds = (dict.fromkeys(kind for mark in row for kind in mark.findings) for row in self.rows.values())
        return Counter(kind for learners in kinds for kind in learners).most_common()

    @property
    def cut_short(self) -> int:
        return sum(mark.depends_on_computer for row in self.rows.values() for mark in row)


def mark_class(
    exercises: list[Exercise],
    submissions: list[Submission],
    jobs: int,
    limits: Limits,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Marks:
    by_id = {exercise.rules.id: exercise for exercise in exercises}
    given = ((id, each.answers.get(id, [])) for each in submissions for id in by_id)
    # A mark's message can name a line, so answers are equal only if they start on the same one.
    distinct = list(
        dict.fromkeys((id, answers[0], lines_above(answers[0])) for id, answers in given if len(answers) == 1)
    )
    judged: dict[tuple[str, str, int], Mark] = {}
    progress(0, len(distinct))
    for index, mark in mark_all([(by_id[id], answer) for id, answer, _ in distinct], jobs, limits):
        judged[distinct[index]] = mark
        progress(len(judged), len(distinct))

    def mark_of(submission: Submission, id: str) -> Mark:
        match submission.answers.get(id, []):
            case [answer]:
                return judged[id, answer, lines_above(answer)]
            case [] if submission.problem:
                return Mark("unreadable", "", submission.problem)
            case []:
                return Mark("missing", "", say("grade.missing", id=id))
            case answers:
                return Mark("doubled", "", say("grade.doubled", id=id, count=len(answers)))

    return Marks(list(by_id), {each.name: [mark_of(each, id) for id in by_id] for each in submissions})

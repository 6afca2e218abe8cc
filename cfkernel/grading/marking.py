"""A class's marks: one for each learner and exercise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cfkernel.grading.choosing import chosen_mark, likely_starter
from cfkernel.grading.editions import Lesson
from cfkernel.grading.notebooks import is_blank
from cfkernel.grading.submissions import Answer, Submission
from cfkernel.grading.teacher import Teacher, Trial
from cfkernel.grading.workers import Limits, Mark, mark_all
from cfkernel.messages import say
from cfkernel.syntax.source import lines_above


@dataclass(frozen=True, slots=True)
class Marks:
    """`rows` has each learner's marks, in the order of `exercises`. Equal answers share one trace."""

    exercises: list[str]
    rows: dict[str, list[Mark]]
    warnings: list[str] = field(default_factory=list)

    @property
    def commonest_findings(self) -> list[tuple[str, int]]:
        """Each kind, with how many learners had it."""
        kinds = (dict.fromkeys(kind for mark in row for kind in mark.findings) for row in self.rows.values())
        return Counter(kind for learners in kinds for kind in learners).most_common()

    @property
    def cut_short(self) -> int:
        return sum(mark.depends_on_computer for row in self.rows.values() for mark in row)

    @property
    def notices(self) -> list[str]:
        """What the teacher should know before they trust the marks."""
        editions: dict[int, dict[str, None]] = {}
        for name, row in self.rows.items():
            for mark in row:
                if mark.edition is not None:
                    editions.setdefault(mark.edition, {})[name] = None
        in_conflict = [name for name, row in self.rows.items() if any(mark.status == "doubled" for mark in row)]
        return [
            *self.warnings,
            *(say("grade.editions", edition=edition, names=", ".join(names)) for edition, names in editions.items()),
            *[say("grade.conflicts", names=", ".join(in_conflict))] * bool(in_conflict),
            *[say("grade.cut-short", count=self.cut_short)] * bool(self.cut_short),
        ]


# The exercise, the other edition whose rules apply, and the answer. A message can name a line, so it has its first.
_Task = tuple[str, Lesson | None, str, int]


def mark_class(
    teacher: Teacher,
    submissions: list[Submission],
    jobs: int,
    limits: Limits,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Marks:
    """Raises UsageError if the teacher's own solution fails."""

    def task(id: str, answer: Answer) -> _Task:
        return id, teacher.other_edition(id, answer.signs), answer.text, lines_above(answer.text)

    ids = list(teacher.exercises)
    own: list[_Task] = [(id, None, text, lines_above(text)) for id, text in teacher.possible_solutions()]
    theirs = dict.fromkeys(
        task(id, answer)
        for each in submissions
        for id in ids
        for answer in each.answers.get(id, [])
        if not is_blank(answer.text)
    )
    tasks = list(dict.fromkeys([*own, *theirs]))
    judged: dict[_Task, Mark] = {}
    progress(0, len(tasks))
    for index, mark in mark_all([(teacher.exercise(id, lesson), text) for id, lesson, text, _ in tasks], jobs, limits):
        lesson = tasks[index][1]
        judged[tasks[index]] = mark if lesson is None else replace(mark, edition=lesson.edition)
        progress(len(judged), len(tasks))

    handed_in = {id: [(each[2], judged[each]) for each in theirs if each[:2] == (id, None)] for id in ids}
    warnings = teacher.weigh([Trial(each[0], each[2], judged[each]) for each in own], handed_in)

    def column(id: str) -> list[Mark]:
        def mark_of(answer: Answer) -> Mark:
            return judged[task(id, answer)]

        is_starter = teacher.starter_test(id)
        likely = likely_starter((each.answers.get(id, []) for each in submissions), mark_of)
        return [
            chosen_mark(id, each.answers.get(id, []), each.problem, is_starter, likely, mark_of) for each in submissions
        ]

    rows = zip(submissions, *map(column, ids), strict=True)
    return Marks(ids, {each.name: marks for each, *marks in rows}, warnings)

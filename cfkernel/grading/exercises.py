"""A notebook's exercises: each check, with the set-up cells above it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cfkernel.analysis.exercises import Rules, Verdict, check
from cfkernel.analysis.exercises.cases import Case, cases
from cfkernel.analysis.exercises.rules import CFGIVEN
from cfkernel.analysis.exercises.staging import session_with, stage
from cfkernel.grading.notebooks import answers_in, read_cells
from cfkernel.library.http.mocks import Mocks
from cfkernel.messages import say
from cfkernel.session import Mock, UsageError
from cfkernel.session.components import file_name
from cfkernel.session.magic_lines import CFC, CFFILE, CFMOCK, CFSQL, CHECK, mock_of
from cfkernel.session.saved_cells import Cell
from cfkernel.values.errors import CfmlError


@dataclass(frozen=True, slots=True)
class Exercise:
    """`folder` is the teacher's, and no answer may read what is `withheld` there. `answers` are the notebook's own."""

    rules: Rules
    mocks: list[Mock]
    components: dict[str, str]
    folder: Path
    withheld: tuple[Path, ...] = ()
    sql: tuple[str, ...] = ()
    given: dict[str, str] = field(default_factory=dict)
    answers: tuple[str, ...] = field(default=(), compare=False)

    @property
    def example(self) -> Case:
        return Case.example(self.rules, self.mocks, self.components, self.given, self.sql)

    def check(self, answer: str) -> Verdict:
        return check(
            self.rules,
            answer,
            mocks=self.mocks,
            components=self.components,
            given=self.given,
            sql=self.sql,
            folder=self.folder,
            withheld=self.withheld,
        )


def read_exercises(path: Path, withheld: Collection[Path] = ()) -> list[Exercise]:
    """Raises UsageError for a fault in the teacher's notebook, which must not be blamed on the class.

    No answer can read that notebook, nor what is `withheld`.
    """
    return exercises_in(read_cells(path), path.name, path.parent, (path, *withheld))


def exercises_in(cells: Sequence[Cell], file: str, folder: Path, withheld: tuple[Path, ...]) -> list[Exercise]:
    mocks, components, sql, given = Mocks(), dict[str, str](), list[str](), dict[str, str]()
    answers = answers_in(cells)
    exercises: dict[str, Exercise] = {}
    for number, cell in enumerate((cell for cell in cells if cell.kind == "code"), 1):
        try:
            for magic in cell.magics:
                if magic.name == CFMOCK.prog:
                    mocks.define(mock_of(CFMOCK.read(magic.line), magic.body))
                elif magic.name in (CFC.prog, CFFILE.prog):
                    is_file = magic.name == CFFILE.prog
                    name = f"/{file_name(CFFILE.read(magic.line).path)}" if is_file else CFC.read(magic.line).name
                    # As in a notebook, a file that does not compile leaves the earlier one in place.
                    with suppress(CfmlError):
                        session_with([], {name: magic.body}, None)
                        components.pop(name, None)
                        components[name] = magic.body
                elif magic.name == CFGIVEN.prog:
                    given[CFGIVEN.read(magic.line).name] = magic.body
                elif magic.name == CFSQL.prog:
                    sql.append(magic.body)
                elif magic.name == CHECK:
                    rules = Rules.parse(magic.line)
                    if rules.id in exercises:
                        raise UsageError(say("grade.second-check", id=rules.id))
                    own = tuple(text for id, text, _ in answers if id == rules.id)
                    exercises[rules.id] = _tried(
                        Exercise(rules, mocks.all(), dict(components), folder, withheld, tuple(sql), dict(given), own)
                    )
        except UsageError as error:
            raise UsageError(say("grade.in-cell", file=file, number=number, message=error)) from None
    if not exercises:
        raise UsageError(say("grade.no-checks", file=file))
    return list(exercises.values())


def _tried(exercise: Exercise) -> Exercise:
    for case in cases(exercise.example, "", None):
        # With no answer, set-up that needs the learner's component is bound to fail.
        with suppress(CfmlError):
            stage(case, "", exercise.folder, None, exercise.withheld)
    return exercise

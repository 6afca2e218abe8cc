"""Reads the teacher's exercises and the learners' answers. Nothing in a learner's notebook is run here."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cfkernel.analysis.exercises import Rules
from cfkernel.analysis.exercises.cases import Case, cases
from cfkernel.analysis.exercises.staging import session_with, stage
from cfkernel.library.http.mocks import Mocks
from cfkernel.messages import say
from cfkernel.session import Mock, UsageError
from cfkernel.session.components import file_name
from cfkernel.session.magic_lines import CFC, CFFILE, CFMOCK, CFSQL, CHECK, MagicCall, leading_magic, mock_of
from cfkernel.values.errors import CfmlError

LARGEST_NOTEBOOK = 100_000_000


@dataclass(frozen=True, slots=True)
class Exercise:
    """With the mocks, files and SQL above its check, the teacher's folder, and what no answer may read there."""

    rules: Rules
    mocks: list[Mock]
    components: dict[str, str]
    folder: Path
    withheld: tuple[Path, ...] = ()
    sql: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Submission:
    """`answers` has every answer to each exercise. `problem` is why a notebook could not be read."""

    name: str
    answers: dict[str, list[str]] = field(default_factory=dict)
    problem: str = ""


def _code_cells(path: Path) -> list[str]:
    try:
        if path.stat().st_size > LARGEST_NOTEBOOK:
            raise UsageError(say("grade.too-large", file=path.name, most=LARGEST_NOTEBOOK // 1_000_000))
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]).replace("\r\n", "\n") for cell in cells if cell["cell_type"] == "code"]
    except OSError as fault:
        raise UsageError(say("grade.cannot-read", file=path.name, reason=fault.strerror)) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(say("grade.not-a-notebook", file=path.name)) from None


def _magics(cell: str) -> Iterator[MagicCall]:
    while magic := leading_magic(cell):
        yield magic
        cell = "" if magic.name.startswith("%%") else magic.body


def read_exercises(path: Path, withheld: Collection[Path] = ()) -> list[Exercise]:
    """Raises UsageError for a fault in the teacher's notebook, which must not be blamed on the class.

    No answer can read that notebook, nor what is `withheld`.
    """
    mocks, components, sql = Mocks(), dict[str, str](), list[str]()
    exercises: dict[str, Exercise] = {}
    for number, cell in enumerate(_code_cells(path), 1):
        try:
            for magic in _magics(cell):
                if magic.name == "%%cfmock":
                    mocks.define(mock_of(CFMOCK.read(magic.line), magic.body))
                elif magic.name in (CFC.prog, CFFILE.prog):
                    is_file = magic.name == CFFILE.prog
                    name = f"/{file_name(CFFILE.read(magic.line).path)}" if is_file else CFC.read(magic.line).name
                    # As in a notebook, a file that does not compile leaves the earlier one in place.
                    with suppress(CfmlError):
                        session_with([], {name: magic.body}, None)
                        components.pop(name, None)
                        components[name] = magic.body
                elif magic.name == CFSQL.prog:
                    sql.append(magic.body)
                elif magic.name == CHECK:
                    rules = Rules.parse(magic.line)
                    if rules.id in exercises:
                        raise UsageError(say("grade.second-check", id=rules.id))
                    exercise = Exercise(
                        rules, mocks.all(), dict(components), path.parent, (path, *withheld), tuple(sql)
                    )
                    exercises[rules.id] = _tried(exercise)
        except UsageError as error:
            raise UsageError(say("grade.in-cell", file=path.name, number=number, message=error)) from None
    if not exercises:
        raise UsageError(say("grade.no-checks", file=path.name))
    return list(exercises.values())


def _tried(exercise: Exercise) -> Exercise:
    # With no answer, set-up that needs the learner's component is bound to fail.
    with suppress(CfmlError):
        example = Case.example(exercise.rules, exercise.mocks, exercise.components, {}, exercise.sql)
        stage(next(cases(example, "", None)), "", exercise.folder, None, exercise.withheld)
    return exercise


def read_submissions(folder: Path, teachers: Path, ignored: Collection[Path] = ()) -> list[Submission]:
    """Each file is a learner's, and so is each folder."""
    skipped = {path.resolve() for path in (teachers, *ignored)}
    try:
        entries = [path for path in folder.iterdir() if not _is_litter(path.name) and path.resolve() not in skipped]
    except OSError as fault:
        raise UsageError(say("grade.cannot-read", file=folder, reason=fault.strerror)) from None
    if not entries:
        raise UsageError(say("grade.no-submissions", folder=folder))
    return [_submission(path, teachers.name) for path in sorted(entries, key=lambda path: path.name.casefold())]


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _submission(path: Path, usual_name: str) -> Submission:
    name, notebooks = path.name, [path]
    if path.is_dir():
        name += "/"
        found = sorted(path.rglob("*.[iI][pP][yY][nN][bB]"))
        found = [each for each in found if not any(map(_is_litter, each.relative_to(path).parts))]
        notebooks = [each for each in found if each.name == usual_name] or found
    answers: dict[str, list[str]] = {}
    problems = [] if notebooks else [say("grade.no-notebook", folder=name)]
    for notebook in notebooks:
        try:
            if not notebook.is_file():
                raise UsageError(say("grade.not-a-notebook", file=notebook.name))
            cells = _code_cells(notebook)
        except UsageError as error:
            problems.append(str(error))
            continue
        for magic in (magic for cell in cells for magic in _magics(cell)):
            if magic.name == "%%cfexercise" and magic.line:
                answers.setdefault(magic.line.split()[0].strip("\"'").lower(), []).append(magic.body)
    return Submission(name, answers, " ".join(problems))

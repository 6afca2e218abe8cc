"""Finds each learner's answers in the folder of submissions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from cfkernel.grading.archives import is_archive, notebooks_in
from cfkernel.grading.editions import signs_of
from cfkernel.grading.notebooks import answers_in, read_cells
from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.session.saved_cells import Cell
from cfkernel.values.usage import UsageError

_MARKS = ("-marks.csv", "-marks.html")
_NAMED_FILES = 3


@dataclass(frozen=True, slots=True)
class Answer:
    """`place` is its file and cell. The rest is of its notebook, which is `usual` if it has the teacher's name."""

    text: str
    place: str
    usual: bool
    was_run: bool
    signs: frozenset[str]


@dataclass(frozen=True, slots=True)
class Submission:
    """`answers` has every answer to each exercise. `problem` is why a notebook could not be read."""

    name: str
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    problem: str = ""


class Handins:
    """Each file in the folder is a learner's, and so is each folder, but for the teacher's notebooks and marks."""

    def __init__(self, folder: Path, notebook: Path, starters: Path | None, out: Path) -> None:
        self._folder, self._notebook = folder, notebook
        self._teachers = {path.resolve() for path in (notebook, starters) if path is not None}
        self._out = out.resolve()
        try:
            entries = [path for path in folder.iterdir() if not _is_litter(path.name) and not self._is_ours(path)]
        except OSError as fault:
            raise UsageError(say("grade.cannot-read", file=folder, reason=reason_of(fault))) from None
        self._entries = sorted(entries, key=lambda path: path.name.casefold())
        self._left_out = [path for path in self._entries if self._is_teachers_folder(path)]
        for path in self._entries:
            if self._out.is_relative_to(path.resolve()) and path not in self._left_out:
                raise UsageError(say("grade.out-inside", out=out, name=path.name))

    def _is_ours(self, path: Path) -> bool:
        return path.resolve() in self._teachers or (path.name.endswith(_MARKS) and path.is_file())

    def _is_teachers_folder(self, path: Path) -> bool:
        if not path.is_dir():
            return False
        files = list(_files(path))
        others = [each for each in files if not self._is_ours(each)]
        if any(each.is_relative_to(path.resolve()) for each in self._teachers):
            return not any(map(_is_work, others))
        return not others and (bool(files) or self._out.is_relative_to(path.resolve()))

    def warnings(self) -> Iterator[str]:
        """On what is not marked, and on the teacher's files that no answer can read."""
        for path in self._left_out:
            yield say("grade.left-out", name=f"{path.name}/")
        home, folder = self._notebook.parent.resolve(), self._folder.resolve()
        if not (home.is_relative_to(folder) or folder.is_relative_to(home)):
            return
        inner = home if home.is_relative_to(folder) else folder
        files = [path for path in _files(inner) if not _is_work(path) and not self._is_ours(path)]
        hidden = [path.relative_to(home).as_posix() for path in files]
        if inner != home:
            # Learners hand in all sorts of files, so only those that the notebook speaks of are the teacher's.
            code = "\n".join(cell.text for cell in read_cells(self._notebook)).lower()
            spoken = ({name, name.replace("/", ".").removesuffix(".cfc")} for name in map(str.lower, hidden))
            hidden = [name for name, ways in zip(hidden, spoken, strict=True) if any(way in code for way in ways)]
        if hidden:
            names = ", ".join(hidden[:_NAMED_FILES] + ["…"] * (len(hidden) > _NAMED_FILES))
            yield say("grade.hidden-files", files=names, folder=self._folder)

    def read(self) -> list[Submission]:
        submissions = [self._submission(path) for path in self._entries if path not in self._left_out]
        if not submissions:
            raise UsageError(say("grade.no-submissions", folder=self._folder))
        return submissions

    def _submission(self, path: Path) -> Submission:
        name = path.name + "/" * path.is_dir()
        try:
            notebooks = list(self._notebooks(path))
        except UsageError as error:
            return Submission(name, problem=str(error))
        usual = [file for file, _ in notebooks if PurePosixPath(file).name.casefold() == self._notebook.name.casefold()]
        answers: dict[str, list[Answer]] = {}
        problems = [] if notebooks else [say("grade.no-notebook", folder=name)]
        for file, read in notebooks:
            try:
                cells = read()
            except UsageError as error:
                problems += [str(error)] * (file in usual or not usual)
                continue
            signs, was_run = signs_of(cells), any(cell.was_run for cell in cells)
            for number, cell in enumerate((cell for cell in cells if cell.kind == "code"), 1):
                for id, text, _ in answers_in([cell]):
                    place = say("grade.place", file=file, number=number)
                    answers.setdefault(id, []).append(Answer(text, place, file in usual, was_run, signs))
        return Submission(name, answers, " ".join(problems))

    def _notebooks(self, path: Path) -> Iterator[tuple[str, Callable[[], list[Cell]]]]:
        """Each one's name, and its reader. An archive beside a notebook is taken for a backup."""
        files = [path]
        if path.is_dir():
            theirs = [each for each in _files(path) if not self._is_ours(each)]
            files = list(filter(_is_notebook, theirs)) or list(filter(is_archive, theirs))
        for file in files:
            name = file.relative_to(self._folder).as_posix()
            if is_archive(file):
                yield from notebooks_in(file, name, _is_handed_in)
            else:
                yield name, partial(read_cells, file, name)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _is_work(path: Path) -> bool:
    return _is_notebook(path) or is_archive(path)


def _is_handed_in(path: PurePath) -> bool:
    return _is_notebook(path) and not any(map(_is_litter, path.parts))


def _is_notebook(path: PurePath) -> bool:
    return path.suffix.lower() == ".ipynb"


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if not path.is_dir() and not any(map(_is_litter, path.relative_to(folder).parts)):
            yield path

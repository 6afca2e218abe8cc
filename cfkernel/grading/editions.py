"""The editions of the course, and which of them a notebook is. Only what we ship is trusted.

Today's edition is read from the packaged notebooks, and the earlier ones from released.json, which course/release.py
writes. Editions are numbered from 1.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from cfkernel.analysis.exercises.rules import CFGIVEN
from cfkernel.grading.notebooks import answers_in, gist, read_cells
from cfkernel.session.magic_lines import CFC, CFFILE, CFMOCK, CFSQL, CHECK
from cfkernel.session.saved_cells import Cell

RELEASED = Path(__file__).with_name("released.json")
# Only a site's copy of the package has this, in place of the notebooks.
TODAY = RELEASED.with_name("today.json")
_MARKING_MAGICS = ("%%cfexercise", CHECK, CFGIVEN.prog, CFMOCK.prog, CFC.prog, CFFILE.prog, CFSQL.prog)


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """One edition of a lesson, in every language, with and without its solutions.

    `cells` are its set-up cells, starters and checks. The rest are digests: `solutions` of those answers, `signs` of
    each cell but the answers, and `copies` of each whole notebook with its path.
    """

    edition: int
    name: str
    cells: list[Cell]
    solutions: frozenset[str]
    signs: frozenset[str]
    copies: frozenset[str]

    def starter(self, id: str) -> str | None:
        return next((text for each, text, _ in answers_in(self.cells) if each == id), None)


def packaged_notebooks() -> Path:
    """A wheel carries the notebooks inside the package; in a checkout they stand beside it."""
    package = Path(__file__).parent.parent
    inside = package / "notebooks"
    return inside if inside.is_dir() else package.parent / "notebooks"


def _digest(*parts: str, length: int = 10) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:length]


def signs_of(cells: Iterable[Cell]) -> frozenset[str]:
    """Answers are left out, since an old answer can be pasted into a new notebook."""
    return frozenset(_digest(gist(cell.text)) for cell in cells if not answers_in([cell]))


def copy_digest(path: str, cells: Iterable[Cell]) -> str:
    return _digest(path, *(part for cell in cells for part in (cell.kind, cell.text)), length=16)


def summarise(notebooks: Sequence[tuple[str, list[Cell]]]) -> dict[str, dict[str, list[str]]]:
    """An edition as plain data, from its notebooks and their paths in the course. The last of a path is the newest."""
    lessons: dict[str, dict[str, list[str]]] = {}
    for path, cells in notebooks:
        place = PurePosixPath(path)
        lesson = lessons.setdefault(place.stem, {"cells": [], "solutions": [], "signs": [], "copies": []})
        if place.parts[0] == "en":
            lesson["cells"] = [cell.text for cell in cells if any(m.name in _MARKING_MAGICS for m in cell.magics)]
        solved = answers_in(cells) if place.parts[0] == "solutions" else []
        found = {
            "solutions": {_digest(id, gist(text)) for id, text, _ in solved},
            "signs": signs_of(cells),
            "copies": {copy_digest(path, cells)},
        }
        lesson |= {key: sorted({*lesson[key], *digests}) for key, digests in found.items()}
    return lessons


def _lesson(edition: int, name: str, data: Mapping[str, list[str]]) -> Lesson:
    digests = (frozenset(data[key]) for key in ("solutions", "signs", "copies"))
    return Lesson(edition, name, [Cell("code", text) for text in data["cells"]], *digests)


def summarise_today() -> dict[str, dict[str, list[str]]]:
    root = packaged_notebooks()
    paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.ipynb"))
    return summarise([(path, read_cells(root / path)) for path in paths if ".ipynb_checkpoints" not in path])


@cache
def _editions() -> list[list[Lesson]]:
    today = json.loads(TODAY.read_bytes()) if TODAY.exists() else summarise_today()
    earlier: list[Any] = json.loads(RELEASED.read_bytes())
    return [
        [_lesson(number, name, data) for name, data in lessons.items()]
        for number, lessons in enumerate([*(each["lessons"] for each in earlier), today], 1)
    ]


def todays_edition() -> int:
    return len(_editions())


def lessons_named(name: str) -> list[Lesson]:
    return [lesson for edition in _editions() for lesson in edition if lesson.name == name]


@cache
def lessons_with(id: str) -> list[Lesson]:
    return [lesson for edition in _editions() for lesson in edition if lesson.starter(id) is not None]


def closest(signs: frozenset[str], lessons: Sequence[Lesson]) -> Lesson | None:
    """The lesson that has more of a notebook's cells than any other has.

    So a few edited, deleted or pasted cells do not change which edition a notebook is.
    """
    shared = [len(signs & lesson.signs) for lesson in lessons]
    most = max(shared, default=0)
    return lessons[shared.index(most)] if most and shared.count(most) == 1 else None


def starters_of(id: str) -> list[str]:
    return [lesson.starter(id) or "" for lesson in lessons_with(id)]


def is_starter(id: str, answer: str) -> bool:
    return gist(answer) in map(gist, starters_of(id))


def is_solution(id: str, answer: str) -> bool:
    return any(_digest(id, gist(answer)) in lesson.solutions for lesson in lessons_with(id))

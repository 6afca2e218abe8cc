"""Puts today's course in a learner's folder. A notebook with an edit or an output is never changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from cfkernel.grading import editions
from cfkernel.grading.notebooks import read_cells
from cfkernel.messages import say
from cfkernel.session.saved_cells import Cell
from cfkernel.values.usage import UsageError


@dataclass
class CourseCopy:
    """The lists have paths from `folder`. `kept` have been worked on, and are not of today's edition."""

    folder: Path
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    second_indexes: list[str] = field(default_factory=list)

    def bring(self, edition: str, index: str, tour: str) -> str:
        """Returns the path of today's index, which stands beside an earlier one that has been worked on."""
        source, was_there, added = editions.packaged_notebooks(), (self.folder / edition).exists(), len(self.added)
        for file in (*sorted((source / edition).rglob("*")), source / tour):
            parts = file.relative_to(source).parts
            if not file.is_file() or file.name == index or any(part.startswith((".", "__")) for part in parts):
                continue
            path = "/".join(parts)
            if not self._place(path, path):
                self.kept.append(path)
        place = usual = f"{edition}/{index}"
        others = (usual.replace(".ipynb", f"-{number}.ipynb") for number in count(2))
        while not self._place(usual, place):
            place = next(others)
        if place != usual:
            self.second_indexes.append(place)
        if not was_there:
            del self.added[added:]
        return place

    def _place(self, path: str, place: str) -> bool:
        """Whether today's edition of the course's `path` now stands at `place`.

        Only contents are copied, so a read-only installation still gives writable files.
        """
        target, contents = self.folder / place, (editions.packaged_notebooks() / path).read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), target.open("xb") as copy:
            copy.write(contents)
            self.added.append(place)
            return True
        cells, lessons = _cells(target), editions.lessons_named(Path(path).stem)
        digest = editions.copy_digest(path, cells)
        matches = [lesson.edition for lesson in lessons if digest in lesson.copies]
        if editions.todays_edition() in matches:
            return True
        if matches and not any(cell.was_run for cell in cells) and not target.is_symlink():
            # A folder that cannot be written keeps its earlier edition.
            with suppress(PermissionError):
                _replace(target, contents)
                self.updated.append(place)
                return True
        signs = editions.signs_of(cells)
        # Where no edition is closest, either they are alike or the notebook is none of ours.
        lesson = editions.closest(signs, lessons) or editions.closest(signs, lessons[-1:])
        return not lessons or (lesson is not None and lesson.edition == editions.todays_edition())

    def news(self) -> Iterator[str]:
        for key, paths in (("lab.added", self.added), ("lab.updated", self.updated), ("lab.kept", self.kept)):
            if paths:
                yield say(key, files=", ".join(paths), count=len(paths))
        for path in self.second_indexes:
            yield say("lab.second-index", file=path)


def _cells(path: Path) -> list[Cell]:
    try:
        return read_cells(path)
    except UsageError:
        return []


def _replace(target: Path, contents: bytes) -> None:
    """A full disk or a power cut leaves the old file whole."""
    draft = target.with_name(f".{target.name}.new")
    draft.write_bytes(contents)
    draft.replace(target)

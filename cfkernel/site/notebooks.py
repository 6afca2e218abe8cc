"""Gathers the notebooks that a site holds: the course, and a teacher's own."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cfkernel.grading import editions
from cfkernel.grading.notebooks import answers_in, read_cells
from cfkernel.messages import say
from cfkernel.site.folder import is_site
from cfkernel.values.usage import UsageError

# Whatever else a teacher's folder holds, such as a sheet of marks, is not published unless it is named.
_TEACHING_SUFFIXES = {".ipynb", ".cfc", ".cfm", ".cfml", ".cfs", ".sql", ".md", ".gif", ".jpeg", ".jpg", ".png", ".svg"}
_SOLUTIONS = "solutions"
_NAMED_AS_SOLUTIONS = re.compile("solution|penyelesaian", re.IGNORECASE)
_NBGRADERS_SECRETS = re.compile("BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
# JupyterLite puts a path in a URL as it is.
_BREAKS_A_URL = re.compile(r"[#%?\\]")
_MOST_NAMED = 10


def gather_course(target: Path, solutions: bool) -> None:
    source = editions.packaged_notebooks()
    for file in _files_under(source):
        place = file.relative_to(source)
        if solutions or place.parts[0] != _SOLUTIONS:
            _copy(file, target / place)


def gather_own(target: Path, source: Path, solutions: bool) -> Iterator[str]:
    """Copies a teacher's file or folder under its own name, and tells what was added and what was not."""
    source = Path(os.path.abspath(source.expanduser()))
    if not source.exists():
        raise UsageError(say("site.own.missing", path=source))
    # A learner's computer may not tell upper case from lower.
    if source.name.lower() in {_SOLUTIONS, *(each.name.lower() for each in target.iterdir())} or _is_hidden(
        source.name
    ):
        raise UsageError(say("site.own.name-taken", path=source, name=source.name))
    added, left_out, withheld = [], [], []
    for file in _files_under(source) if source.is_dir() else [source]:
        place = file.relative_to(source.parent)
        if file != source and (file.suffix.lower() not in _TEACHING_SUFFIXES or not _lies_in(file, source)):
            left_out.append(place.as_posix())
            continue
        if file != source and not solutions and _NAMED_AS_SOLUTIONS.search(str(file.relative_to(source))):
            withheld.append(place.as_posix())
            continue
        if sign := _BREAKS_A_URL.search(place.as_posix()):
            raise UsageError(say("site.own.sign", path=place.as_posix(), sign=sign[0]))
        if file.suffix.lower() == ".ipynb":
            _check_notebook(file, solutions)
        _copy(file, target / place)
        added.append(place.as_posix())
    if not added:
        raise UsageError(say("site.own.empty", path=source))
    for key, names in (("site.own.added", added), ("site.own.left-out", left_out), ("site.own.withheld", withheld)):
        if names:
            yield say(key, count=len(names), files=_some_of(names))


def _check_notebook(file: Path, solutions: bool) -> None:
    cells = read_cells(file, str(file))
    solved = [id for id, text, _ in answers_in(cells) if editions.is_solution(id, text)]
    if solved and not solutions:
        raise UsageError(say("site.own.solved", path=file, id=solved[0]))
    if not solutions and any(_NBGRADERS_SECRETS.search(cell.text) for cell in cells):
        raise UsageError(say("site.own.marked", path=file))
    match json.loads(file.read_bytes()):
        case {"metadata": {"kernelspec": {"name": str(kernel)}}} if not kernel.startswith("cfkernel"):
            raise UsageError(say("site.own.other-kernel", path=file, kernel=kernel))


def _files_under(source: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(source):
        below[:] = sorted(name for name in below if not _is_hidden(name) and not is_site(Path(folder, name)))
        yield from (Path(folder, name) for name in sorted(names) if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def _lies_in(file: Path, folder: Path) -> bool:
    return file.is_file() and file.resolve().is_relative_to(folder.resolve())


def _some_of(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")


def _copy(file: Path, target: Path) -> None:
    """Only contents are copied, so a read-only installation still gives writable files."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(file.read_bytes())

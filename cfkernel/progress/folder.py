"""The progress in a folder of notebooks. Nothing in them is run."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

from cfkernel.machine.host import Host
from cfkernel.progress.outputs import DAMAGED
from cfkernel.progress.tasks import Task, headings, tasks_in
from cfkernel.session.saved_cells import LARGEST_NOTEBOOK, parse_cells

# The course's extras are numbered before its last lessons, and taken after them.
_EXTRAS = ("13-puzzles", "14-from-python")


@dataclass(frozen=True, slots=True)
class Notebook:
    file: str
    title: str
    tasks: list[Task]


@dataclass(slots=True)
class Progress:
    """`others` are the files of notebooks with nothing to do, the indexes left out."""

    notebooks: list[Notebook] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def next(self) -> tuple[Notebook, Task] | None:
        """Exercises come first, so that a puzzle which was skipped holds nobody up."""
        left = [(each, task) for each in self.notebooks for task in each.tasks if task.state != "done"]
        return min(left, key=lambda pair: pair[1].kind == "puzzle", default=None)


def progress_in(folder: PurePath, host: Host) -> Progress:
    progress = Progress()
    files = [name for name, is_folder in host.entries(folder).items() if not is_folder and not name.startswith(".")]
    for file in sorted((name for name in files if name.lower().endswith(".ipynb")), key=_place):
        try:
            cells = parse_cells(host.read(folder / file)) if host.size(folder / file) <= LARGEST_NOTEBOOK else None
        except (OSError, *DAMAGED):
            cells = None
        if cells is None:
            progress.unreadable.append(file)
        elif tasks := tasks_in(cells):
            title = next((heading for cell in cells[:1] for heading in headings(cell)), file)
            progress.notebooks.append(Notebook(file, title, tasks))
        elif not any(magic.name == "%cfprogress" for cell in cells for magic in cell.magics):
            progress.others.append(file)
    return progress


def _place(file: str) -> tuple[bool, bool, str]:
    """Numbered notebooks come first, with 2 before 10, and a copy after its original."""
    stem = PurePath(file).stem.casefold()
    return not stem[0].isdigit(), stem.startswith(_EXTRAS), re.sub(r"\d+", lambda digits: digits[0].zfill(9), stem)

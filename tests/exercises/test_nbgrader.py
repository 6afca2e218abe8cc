"""The recipe of docs/grading.md, on real nbgrader."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from browser.jupyter_server import private_environment

from .classes import LOCKED, TICKETS, tickets

Gradebook = pytest.importorskip("nbgrader.api").Gradebook
DOC = Path(__file__).parents[2] / "docs" / "grading.md"


def cell(source, id, **flags):
    settings = {"schema_version": 3, "grade_id": id, "grade": False, "solution": False, "locked": False, "task": False}
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": settings | flags})


def test_nbgrader_gives_points_for_a_pass_only(tmp_path):
    def nbgrader(*args):
        command = [sys.executable, "-m", "nbgrader", *args]
        done = subprocess.run(command, cwd=tmp_path, env=private_environment(tmp_path), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    def save(notebook, *folders):
        (folder := tmp_path.joinpath(*folders, "week1")).mkdir(parents=True)
        nbformat.write(notebook, folder / "lesson.ipynb")

    (config,) = re.findall(r"```python\n(c = get_config.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "nbgrader_config.py").write_text(config, encoding="utf-8")
    cells = [
        cell(tickets(f"// BEGIN SOLUTION\n{LOCKED}\n// END SOLUTION"), "answer", solution=True),
        cell(TICKETS, "check", grade=True, locked=True, points=2),
        cell(TICKETS + " --states 2", "undecided", grade=True, locked=True, points=5),
    ]
    kernel = {"name": "cfkernel", "display_name": "CFML", "language": "cfml"}
    save(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), "source")
    nbgrader("generate_assignment", "week1")

    for learner, update in {"right": LOCKED, "racy": "request.sold++;"}.items():
        notebook = nbformat.read(tmp_path / "release" / "week1" / "lesson.ipynb", 4)
        assert LOCKED not in notebook.cells[0].source
        notebook.cells[0].source = notebook.cells[0].source.replace("// Your code here", update)
        notebook.cells[1].source = "%cfcheck tickets"
        save(notebook, "submitted", learner)
    nbgrader("autograde", "week1")

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        assert {name: book.find_submission("week1", name).score for name in ("right", "racy")} == {
            "right": 2,
            "racy": 0,
        }

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from safety.saved_text import executed

from cfkernel.progress.folder import progress_in
from cfkernel.session import Session
from cfkernel.view.progress import progress_bundle

from .classes import save

ANSWER, CHECK = "%%cfexercise one\necho(1);", "%cfcheck one --output 1"
WON = '%%cfstep --goal "1" --schedule SCHEDULE\nthread name="a" { request.n = 1; } threadJoin(); echo(request.n);'
OLD = Path(__file__).parents[1] / "stored" / "f04f2d3-worked.ipynb"


def read(folder):
    return progress_in(folder, Session().host)


def states(folder, notebook, change=None):
    notebook = json.loads(json.dumps(notebook))
    if change:
        change(notebook["cells"])
    (folder / "a.ipynb").write_text(json.dumps(notebook), encoding="utf-8-sig")
    return [task.state for task in read(folder).notebooks[0].tasks]


def source(index, text):
    return lambda cells: cells[index].update(source=text)


def edited(index):
    return lambda cells: cells[index].update(source="".join(cells[index]["source"]) + "\necho(2);")


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    schedule = Session().run(WON.partition("\n")[2]).schedule
    cells = [ANSWER, CHECK, WON.replace("SCHEDULE", schedule), "%%cfexercise two\necho(1);", "%cfcheck two --output 2"]
    notebook = executed(cells, tmp_path_factory.mktemp("worked"))
    nbformat.validate(notebook)
    return notebook


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (None, "done done failed"),
        (source(0, "\n%%CFEXERCISE One\r\necho(1);\r\n"), "done done failed"),
        (edited(0), "changed done failed"),
        (edited(2), "done open failed"),
        (edited(3), "done done changed"),
        (source(0, "echo(1);"), "missing done failed"),
        (source(0, "%%cfexercise won\necho(1);"), "missing done failed"),
        (lambda cells: cells[0].update(cell_type="markdown"), "missing done failed"),
        (lambda cells: cells.append(cells[0]), "done done failed"),
        (lambda cells: cells.append(cells[0] | {"source": ANSWER + "x;"}), "doubled done failed"),
        (lambda cells: cells.insert(0, cells[0] | {"source": "%%cfexercise one\n// to do"}), "done done failed"),
        (lambda cells: cells.pop(1), "done failed open"),
        (lambda cells: cells[4].update(outputs=cells[1]["outputs"]), "done done open"),
        (lambda cells: [cell.update(outputs=[]) for cell in cells], "open open open"),
        (lambda cells: [cell.update(outputs=[7, None]) for cell in cells], "open open open"),
    ],
)
def test_a_pass_counts_only_for_the_saved_answer(tmp_path, worked, change, expected):
    assert states(tmp_path, worked, change) == expected.split()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (None, "done done"),
        (edited(0), "unconfirmed done"),
        (edited(2), "done open"),
        (lambda cells: cells[0].update(execution_count=9), "unconfirmed done"),
        (lambda cells: cells[1].update(execution_count=9), "unconfirmed done"),
    ],
)
def test_a_notebook_of_the_first_release(tmp_path, change, expected):
    assert states(tmp_path, json.loads(OLD.read_bytes()), change) == expected.split()


def test_the_order_is_the_courses_and_an_exercise_is_next_before_a_puzzle(tmp_path):
    names = ["2-b", "12-a", "12-a-Copy1", "15-c", "13-puzzles", "mine"]
    for name in names:
        save(tmp_path / f"{name}.ipynb", ["%%cfstep --goal 1\necho(1);"] if name == "2-b" else [ANSWER, CHECK])
    progress = read(tmp_path)
    assert [each.file.removesuffix(".ipynb") for each in progress.notebooks] == names
    assert progress.next[0].file == "12-a.ipynb"


def test_a_link_leads_to_the_prose_that_sets_the_task(tmp_path):
    cells = [nbformat.v4.new_markdown_cell(f"# {id}", id=id) for id in ("Title", "Task")]
    cells += map(nbformat.v4.new_code_cell, [ANSWER, CHECK])
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    links = re.findall(r'<a href="([^"]+)"[^>]*>([^<]+)', progress_bundle(read(tmp_path))["text/html"])
    assert links == [("a.ipynb", "Title — one"), ("a.ipynb", "Title"), ("a.ipynb#cell-id=Task", "○ one")]


def test_damaged_and_foreign_notebooks_are_named(tmp_path):
    damaged = {"a": b"", "b": b"[1]", "c": b'{"cells": [3]}', "d": b"\xff\x00\xfe", "e": b"[" * 100_000}
    for name, content in damaged.items():
        (tmp_path / f"{name}.ipynb").write_bytes(content)
    save(tmp_path / "index.ipynb", ["%cfprogress"])
    save(tmp_path / "plots.ipynb", ["import this"])
    save(tmp_path / "._hidden.ipynb", [CHECK])
    assert progress_bundle(read(tmp_path))["text/plain"].splitlines()[:3] == [
        "No notebook in this folder has an exercise or a puzzle.",
        "Damaged or unreadable, and not counted: a.ipynb, b.ipynb, c.ipynb, d.ipynb, e.ipynb",
        "With no exercises or puzzles: plots.ipynb",
    ]


def test_names_stay_text_in_malay_too(tmp_path, monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    save(tmp_path / "a&b #1 $x$.ipynb", ["%cfcheck <img>"])
    shown = progress_bundle(read(tmp_path))
    assert shown["text/plain"].startswith("Latihan yang lulus: 0 daripada 1.\nSeterusnya: a&b #1 $x$.ipynb")
    assert 'href="a%26b%20%231%20%24x%24.ipynb"' in shown["text/html"]
    assert "<img" not in shown["text/html"]


def test_it_needs_nothing_that_a_browser_lacks():
    code = (
        "import sys, cfkernel.view.progress; print({'psutil', 'multiprocessing', 'cfkernel.cpython'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

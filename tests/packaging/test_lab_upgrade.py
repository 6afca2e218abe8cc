"""`cfkernel lab` on a folder that an earlier edition filled."""

import shutil

import pytest
from exercises.classes import EDITION_1, TODAY, edited

from cfkernel.cli import main

INDEX, LESSON = "en/00-index.ipynb", "en/01-first-thread.ipynb"


@pytest.fixture
def lab(monkeypatch, tmp_path, capsys):
    """Runs the command on an old folder, and gives the page that opens and what was said."""
    shutil.copytree(EDITION_1 / "en", tmp_path / "en")
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "en")

    def run():
        options = []
        monkeypatch.setattr("cfkernel.cli.lab_server.serve", options.extend)
        assert main(["lab", str(tmp_path)]) == 0
        (url,) = (option for option in options if "default_url" in option)
        return url.partition("/lab/tree/")[2], capsys.readouterr().err

    return run


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.glob("en/*")}


def test_untouched_notebooks_are_brought_up_to_date(lab, tmp_path):
    # Jupyter saves a notebook that was only looked at, in its own way.
    edited(EDITION_1 / LESSON, tmp_path / LESSON)
    shutil.copytree(EDITION_1 / "ms", tmp_path / "ms")
    shutil.copy(EDITION_1 / INDEX, tmp_path / "ms")
    opened, said = lab()
    assert (opened, contents(tmp_path)) == (INDEX, contents(TODAY))
    assert (tmp_path / "ms/01-first-thread.ipynb").read_bytes() == (TODAY / "ms/01-first-thread.ipynb").read_bytes()
    assert "Added: en/02-scopes.ipynb, " in said
    assert "Kept" not in said


@pytest.mark.parametrize("work", [{"run": True}, {"more": ["x = 1;"]}, None])
def test_work_is_kept_and_a_new_index_stands_beside_it(lab, tmp_path, work):
    for path in (INDEX, LESSON):
        edited(EDITION_1 / path, tmp_path / path, **work) if work else (tmp_path / path).write_bytes(b"{ damaged")
    theirs, second = contents(tmp_path), "en/00-index-2.ipynb"
    opened, said = lab()
    assert (opened, contents(tmp_path)) == (second, contents(TODAY) | theirs | {second: (TODAY / INDEX).read_bytes()})
    assert f"newer edition: {LESSON}\n" in said

    edited(TODAY / INDEX, tmp_path / second, run=True)
    before = contents(tmp_path)
    assert (lab()[0], contents(tmp_path)) == (second, before)


def test_work_in_todays_edition_needs_no_remark(lab, tmp_path):
    lab()
    for path in (INDEX, LESSON):
        edited(TODAY / path, tmp_path / path, more=["x = 1;"], run=True)
    before = contents(tmp_path)
    assert lab() == (INDEX, f"Your notebooks are in {tmp_path.resolve()}\n")
    assert contents(tmp_path) == before

"""What the kernel alone knows of an answer that is no longer the one that was checked."""

import pytest

from cfkernel.grading.editions import starters_of
from cfkernel.progress.answers import digest

from ..jupyter.client import Cell
from .test_magics import notebook  # noqa: F401

# ruff: noqa: F811

RIGHT, CHECK = "%%cfexercise one\necho(1);", "%cfcheck one --output 1"


@pytest.fixture
def check(notebook):
    notebook.run(RIGHT, cell_id="answer")
    cell = notebook.run(CHECK, cell_id="check")
    assert cell.text.startswith("✓ Passed: one")
    return cell


@pytest.mark.parametrize(
    "line", ["", "%%cfexercize one", "%cfexercise one", "%%cfexercise", "%%cfexercise won", "// mine\n%%cfexercise one"]
)
def test_a_cell_that_loses_its_line_holds_no_answer(notebook, check, line):
    notebook.run(f"{line}\necho(2);", cell_id="answer")
    assert check.text.startswith("? Not checked: one\nNo cell starts with %%cfexercise one")
    assert "Passed" not in check.html
    assert "There is no answer to one" in notebook.run(CHECK, cell_id="check").report


@pytest.mark.parametrize("answer", ["one\necho(2);", "one\necho(1", "one\nthrow('no');", "one --sede 3\necho(2);"])
def test_another_answer_withdraws_the_pass_until_the_first_is_back(notebook, check, answer):
    notebook.run(f"%%cfexercise {answer}", cell_id="answer")
    assert "The answer has changed" in check.text
    assert notebook.run(CHECK, cell_id="second check").error["ename"] == "CheckFailed"
    notebook.run("\ufeff%%CFEXERCISE One --speed 0\r\necho(1);\r\n", cell_id="answer")
    assert check.text.startswith("✓ Passed")


def test_an_interrupted_answer_withdraws_the_pass(notebook, check):
    cell = notebook.start("%%cfexercise one\necho('begun'); sleep(50000);", cell_id="answer")
    notebook.until(lambda: "begun" in cell.text)
    notebook.manager.interrupt_kernel()
    notebook.until(lambda: cell.done)
    assert "The answer has changed" in check.text


def run_after_deleting(notebook, deleted):
    metadata = {"cellId": "other", "deletedCells": [deleted]}
    cell = Cell(notebook.send("execute_request", {"code": "1", "silent": False}, metadata))
    notebook.cells[cell.request] = cell
    notebook.until(lambda: cell.done)


def test_a_deleted_cell_holds_no_answer(notebook, check):
    run_after_deleting(notebook, "answer")
    assert "No cell starts with" in check.text


def test_a_second_cell_with_another_answer_is_named_until_it_is_deleted(notebook, check):
    notebook.run(RIGHT, cell_id="copy")
    assert "Another cell" not in check.text
    notebook.run("%%cfexercise one\necho(2);", cell_id="copy")
    assert "The answer has changed" in check.text
    notebook.run(RIGHT, cell_id="answer")
    assert "Another cell was run with a different answer to one" in check.text
    run_after_deleting(notebook, "copy")
    assert check.text.startswith("✓ Passed") and "Another cell" not in check.text


def test_with_no_cell_ids_a_pass_says_what_it_is_about(notebook):
    notebook.run("%%cfexercise two\necho(2);", console=True)
    assert "as it was last run" in notebook.run("%cfcheck two --output 2", console=True).text


def test_the_digest_is_that_of_the_extension():
    """highlighter/test/answers.test.js has the same figure, and saved notebooks depend on it."""
    assert digest("\n echo('é😀');\r\nx = 1;\t\n") == 2956131150


@pytest.mark.parametrize("copy", ["", "// to do", *starters_of("juice")])
def test_a_blank_or_a_starter_gives_way_to_the_worked_cell_as_in_marking(notebook, copy):
    notebook.run("%%cfexercise juice\necho(1);", cell_id="answer")
    notebook.run(f"%%cfexercise juice --speed 0\n{copy}", cell_id="copy")
    assert notebook.run("%cfcheck juice --output 1", cell_id="check").text.startswith("✓ Passed")
    notebook.run(f"%%cfexercise juice --speed 0\n{copy}", cell_id="answer")
    assert notebook.run("%cfcheck juice --output 1", cell_id="check").error["ename"] == "CheckFailed"

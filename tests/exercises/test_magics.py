import pytest

from ..jupyter.client import notebook_on
from .classes import MOCK, STOCK, TICKETS, TILL, stock, tickets, till


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with notebook_on("cfkernel", tmp_path_factory.mktemp("exercises")) as running:
        yield running


def test_a_failure_is_a_cell_error_with_the_hint_and_the_schedule(notebook):
    assert notebook.run(tickets("request.sold++;")).error is None
    cell = notebook.run(TICKETS)
    assert (cell.error["ename"], cell.error["evalue"]) == ("CheckFailed", "Not yet: tickets")
    assert "Hint: Lock the update." in cell.texts[0]
    assert cell.report == "Not yet: tickets. The box above says why.\nHint: Lock the update."
    assert "data-cfkernel-recording" in cell.html
    assert "request.sold" in cell.texts[1]

    notebook.run(tickets())
    cell = notebook.run(TICKETS)
    assert cell.error is None
    assert cell.text.startswith("✓ Passed: tickets")
    assert "Hint" not in cell.text


def test_undecided_is_a_cell_error(notebook):
    notebook.run(tickets())
    cell = notebook.run(TICKETS + " --states 2")
    assert cell.error["ename"] == "CheckUndecided"
    assert "Passed" not in cell.text


def test_a_check_has_the_mocks_and_none_of_the_state(notebook):
    notebook.run(MOCK)
    notebook.run(stock())
    assert notebook.run(STOCK).error is None
    notebook.run("elsewhere = 1; thread name='left' { sleep(600000); }")
    assert notebook.run("%%cfexercise lean\necho(elsewhere);").text == "1"
    assert "doesn't exist" in notebook.run("%cfcheck lean --output 1").text
    notebook.run("%cfreset")


def test_a_component_as_the_answer(notebook):
    notebook.run("%%cfc Base\ncomponent { }")
    notebook.run(till(""))
    assert notebook.run(TILL).error["ename"] == "CheckFailed"
    notebook.run(till())
    assert notebook.run(TILL).error is None
    assert notebook.run("new Till().bill(4)").text == "4"


def test_an_answer_that_does_not_compile_replaces_one_that_passed(notebook):
    notebook.run("%%cfexercise one\necho(1);")
    assert notebook.run("%%cfexercise one\necho(1;").error is not None
    assert "2 | echo(1;" in notebook.run("%cfcheck one --output 1").report


def test_a_check_with_no_answer_says_what_to_run(notebook):
    assert "%%cfexercise absent" in notebook.run("%cfcheck absent").report


def test_in_a_python_kernel(tmp_path):
    with notebook_on("python3", tmp_path) as notebook:
        notebook.run("%load_ext cfkernel")
        notebook.run("%%cfexercise sum\necho('{a} $b');")
        cell = notebook.run("%cfcheck sum\n    --output '{a} $b'\nprint('after')")
        assert cell.text.startswith("✓ Passed")
        assert cell.outputs[-1]["text"] == "after\n"

"""What an execute request can ask for beside a cell's run."""

import pytest

from .client import Cell

THREADS = 'thread name="t" { sleep(150); } echo("hi"); cflog(text="note"); threadJoin(); 42'


@pytest.mark.parametrize("cell", ["1 + 1 // note;", "1 + 1 /* it's; */", "x = 'a\n'; 2", "%%cfml\n1 + 1 // note;"])
def test_a_comment_does_not_hide_the_value(notebook, cell):
    assert notebook.run(cell).texts == ["2"]


@pytest.mark.parametrize(
    "code",
    [THREADS, f"%%cfstep\n{THREADS}", f"%%cfexplore\n{THREADS}", "%cfthreads", "nothing()", "%%cfc A\ncomponent {}"],
)
def test_a_silent_request_publishes_nothing(notebook, code):
    cell = Cell(notebook.send("execute_request", {"code": code, "silent": True}, {"cellId": "quiet"}))
    notebook.cells[cell.request] = cell
    notebook.until(lambda: cell.done)
    assert {message["msg_type"] for message in cell.messages} == {"status"}


def test_a_silent_request_runs_and_has_its_error_in_the_reply(notebook):
    reply = notebook.ask("execute_request", code='kept = 7; throw(message="no");', silent=True)
    assert (reply["status"], reply["evalue"]) == ("error", "no")
    assert notebook.run("kept").texts == ["7"]


def test_user_expressions_are_cfml(notebook):
    asked = {"joined": 'n & "!"', "struct": "{a: n}", "python": "__import__('os').getpid()", "broken": "1 +"}
    found = notebook.ask("execute_request", code="n = 3;", silent=False, user_expressions=asked)["user_expressions"]
    assert found["joined"] == {"status": "ok", "data": {"text/plain": "3!"}, "metadata": {}}
    assert "text/html" in found["struct"]["data"]
    assert found["python"]["evalue"] == "No matching function [__IMPORT__] found"
    assert (found["broken"]["status"], found["broken"]["ename"]) == ("error", "template")

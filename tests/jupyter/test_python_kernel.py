"""`%load_ext cfkernel`, in a Python kernel and in a terminal's IPython."""

import re
import subprocess
import sys

import pytest
from browser.jupyter_server import private_environment

from .client import notebook_on


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    with notebook_on("python3", tmp_path_factory.mktemp("python")) as running:
        assert running.run("%load_ext cfkernel").outputs == []
        yield running


def test_values_pass_in_and_out(python):
    python.run("prices = {'tea': [1, 2.5]}; name = 'Ana'; extra = 1")
    cell = python.run("""%%cfml -i prices,name -i extra -o bill
        thread name="t" { thread.sum = arraySum(prices.tea) + extra; }
        thread action="join";
        bill = {"name": name, "sum": t.sum};""")
    assert cell.error is None
    assert python.run("bill").texts == ["{'name': 'Ana', 'sum': 4.5}"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%%cfml -i nowhere\n1", "Python has no such variable"),
        ("%%cfml -i get_ipython\n1", "get_ipython"),
        ("%%cfml -o nowhere\nx = 1;", "nowhere"),
        ("%%cfml -o x --runs 2\nx = 1;", "-o cannot go with --runs"),
        ("%%cfml\nx = nowhere;", "2 | x = nowhere;"),
        ("\n\n%%cfml --seed 1\n\nx = nowhere;", "5 | x = nowhere;"),
        ("%%cfexercise\n1", "required: ID"),
    ],
)
def test_a_mistake_has_no_python_traceback(python, code, message):
    report = python.run(code).report
    assert message in report
    assert "Traceback" not in report


def test_ipython_leaves_the_cell_alone(python):
    assert python.run("%%cfml\ndone = false; x = !done; // why?\nx").texts == ["true"]
    python.run("%%cfmock https://api.example/{name}\n... a\nIn [1]: b")
    cell = python.run('%%cfml\ncfhttp(url="https://api.example/{name}"); cfhttp.fileContent')
    assert cell.texts == ["... a\nIn [1]: b"]


def test_background_threads_go_on_between_cells(python):
    cell = python.run('%%cfml\nthread name="late" { sleep(300); }')
    python.until(lambda: re.search("late +COMPLETED", cell.text))
    assert re.search("late +COMPLETED", python.run("%cfthreads").text)


def test_a_fault_of_our_own_is_called_a_bug(python):
    python.run(
        "from unittest import mock; broken = mock.patch('cfkernel.session.Session.start', lambda *a, **k: 1 / 0)"
    )
    report = python.run("with broken: get_ipython().run_cell_magic('cfml', '', '1')").report
    assert report.startswith("This is a bug in cfkernel")
    assert len(report.splitlines()) == 2


def test_a_terminal_gets_the_output_once_and_a_table(tmp_path):
    cell = '%%cfml\nwriteOutput("one "); thread name="t" { sleep(300); } threadJoin(); writeOutput("two");'
    command = [sys.executable, "-m", "IPython", "--ext=cfkernel", "--no-term-title", "-c", cell]
    printed = subprocess.run(command, env=private_environment(tmp_path), capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines()[0] == "one two"
    assert len(re.findall(r"^t +COMPLETED", printed.stdout, re.M)) == 1


def test_a_tally_with_inputs_changes_nothing_and_its_replay_line_has_them(python):
    python.run("kept = 1")
    python.run("%%cfml\nkept = 100;")
    assert "-i kept" in python.run("%%cfml -i kept --runs 2\nthread {} writeOutput(kept);").text
    assert python.run("%%cfml\nkept").texts == ["100"]

"""`cfkernel run`."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cfkernel.cli import main

RACE = """request.n = 0;
for (name in ["a", "b"]) thread name=name { for (i = 0; i < 5; i++) request.n++; thread.mine = 1; }
threadJoin(); writeOutput(request.n);"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Saves a page, runs it, and gives the exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(name, content, *options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            status = main(["run", name, *options])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_standard_output_is_the_pages_output_alone(run):
    page = 'Hi <b><cfoutput>#1 + 1#</cfoutput></b><cflog text="noted"><cfthread name="t">own</cfthread>'
    status, out, err = run("page.cfm", page)
    assert (status, out) == (0, "Hi <b>2</b>")
    assert "noted" in err
    assert re.search(r"^t +COMPLETED", err, re.M)


def test_the_extension_decides_the_style(run):
    assert run("a.CFM", "writeOutput(1);") == (0, "writeOutput(1);", "")
    assert run("a.cfs", "writeOutput(1); 2") == (0, "1", "")
    assert run("a.txt", "writeOutput(1);") == (0, "1", "")


def test_a_file_from_notepad_runs_as_a_clean_one(run):
    assert run("a.cfm", b"\xef\xbb\xbfcaf\xc3\xa9\r\n<cfoutput>#1#</cfoutput>") == (0, "café\n1", "")


def test_an_error_keeps_the_output_and_shows_its_line(run):
    status, out, err = run("a.cfs", 'writeOutput("so far");\nx = nope;')
    assert (status, out) == (1, "so far")
    assert "a.cfs, line 2, column 5\n  2 | x = nope;\n    |     ^" in err


def test_a_threads_error_is_reported_but_is_not_the_pages(run):
    status, _, err = run("a.cfs", 'thread name="w" { x = nope; }')
    assert status == 0
    assert "failed unnoticed" in err
    assert "Error (expression) in thread w" in err


def test_json_holds_the_run_and_its_schedule_repeats_it(run):
    reports = [json.loads(run("a.cfs", RACE, "--json", "--seed", str(seed))[1]) for seed in range(8)]
    assert len({report["output"] for report in reports}) > 1
    for seed, report in enumerate(reports):
        assert (report["seed"], report["error"]) == (seed, None)
        assert [(thread["name"], thread["status"]) for thread in report["threads"]] == [
            ("a", "COMPLETED"),
            ("b", "COMPLETED"),
        ]
        assert run("a.cfs", RACE, "--schedule", report["schedule"])[1] == report["output"]


def test_json_holds_a_syntax_error(run):
    status, out, _ = run("a.cfs", "x = 1;\ny = );", "--json")
    error = json.loads(out)["error"]
    assert (status, error["line"], error["column"]) == (1, 2, 5)


def test_the_command_that_is_shown_repeats_the_run(run):
    _, out, err = run("my race.cfs", RACE + "writeOutput(rand());", "--java", "17")
    program, command, name, *options = shlex.split(err.rpartition("Repeat this run with: ")[2])
    assert (program, command) == ("cfkernel", "run")
    assert run(name, None, *options)[1] == out


def test_mocks_answer_and_a_missing_one_is_explained(run):
    page = 'cfhttp(url="https://api.example/a"); writeOutput(cfhttp.fileContent);'
    Path("m.json").write_text('[{"url": "https://api.example/a", "body": "é", "latency": 700}]', encoding="utf-8-sig")
    report = json.loads(run("a.cfs", page, "--mocks", "m.json", "--json")[1])
    assert (report["output"], round(report["elapsed_ms"])) == ("é", 700)
    status, _, err = run("a.cfs", page)
    assert status == 1
    assert "--mocks" in err


def test_html_is_written_beside_the_usual_output(run):
    assert run("a.cfs", RACE, "--seed", "1", "--html", "run.html")[0] == 0
    html = Path("run.html").read_text(encoding="utf-8")
    assert html.startswith("<!doctype html>")
    assert "cfkernel run a.cfs --s" in html


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("gone.cfm", None, [], "cannot read gone.cfm"),
        (".", None, [], "cannot read ."),
        ("a.cfm", b"one\ncaf\xe9", [], "a.cfm, line 2: this is not UTF-8"),
        ("a.cfm", "hi".encode("utf-16"), [], "Save the file as UTF-8"),
        ("a.ipynb", "{}", [], "is not a page"),
        ("a.cfm", "", ["--seed", "x"], "--seed"),
        ("a.cfm", "", ["--java", "8"], "17"),
        ("a.cfm", "", ["--schedule", "nonsense"], "schedule"),
        ("a.cfm", "", ["--requests", "0"], "--requests is a number from 1"),
        ("a.cfm", "{", ["--mocks", "a.cfm"], "a.cfm: "),
        ("a.cfm", "", ["--html", "no/such/folder.html"], "cannot write"),
        ("a.cfm", "mine", ["--html", "./a.cfm"], "would write over"),
    ],
)
def test_a_wrong_call_is_explained(run, name, content, options, message):
    status, out, err = run(name, content, *options)
    assert (status, out) == (2, "")
    assert message in err


def test_a_fault_of_our_own_is_called_a_bug(run, monkeypatch):
    monkeypatch.setattr("cfkernel.session.Session.start", lambda *args, **options: 1 / 0)
    status, _, err = run("a.cfm", "")
    assert status == 70
    assert err.startswith("This is a bug in cfkernel")
    assert "Traceback" not in err


def test_no_command_shows_the_commands(capsys):
    assert main([]) == 2
    assert {"lab", "run", "install"} <= set(capsys.readouterr().err.split())


def test_a_pipe_gets_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.cfm").write_text("茶\n", encoding="utf-8")
    command = [sys.executable, "-m", "cfkernel.cli", "run", str(tmp_path / "a.cfm")]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert printed.stdout == "茶\n".encode()


def test_requests_find_components_beside_the_page(run):
    Path("my site").mkdir()
    Path("my site/Echo.cfc").write_text("component { function say(n) { return n; } }")
    status, out, _ = run("my site/a.cfs", "writeOutput(new Echo().say(url.request));", "--requests", "2", "--json")
    report = json.loads(out)
    assert (status, report["output"]) == (0, "12")
    assert report["requests"] == [{"output": "1", "error": None}, {"output": "2", "error": None}]


def test_json_has_the_notice_of_a_replay_on_other_code(run):
    schedule = json.loads(run("a.cfs", RACE, "--json")[1])["schedule"]
    assert "other code" in json.loads(run("a.cfs", "x = 1;", "--json", "--schedule", schedule)[1])["notices"][0]

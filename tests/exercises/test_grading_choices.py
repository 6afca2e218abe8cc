"""Which answer is marked, and when marking stops."""

import pytest

from cfkernel.cli import main
from cfkernel.grading.notebooks import is_blank

from .classes import TICKETS, edited, grade, read, save, tickets

STARTER = tickets("request.sold++;")
SUM = "%cfcheck sum --output 3"


def answer(code):
    return f"%%cfexercise sum\n{code}"


def statuses(rows, id):
    return {name: row[f"{id} status"] for name, row in rows.items()}


@pytest.mark.parametrize("holds", ["starter", "solution"])
def test_the_worked_answer_is_marked(tmp_path, holds):
    starter, right, other = answer("echo(0);"), answer("x = 3;\necho(x);"), answer("echo(1 + 2);")
    handed_out = save(tmp_path / "out" / "t.ipynb", [starter, SUM])
    learners = {
        "both": {"en/t": [right], "ms/t": [starter]},
        "copy": {"t": [starter], "t-Copy1": [right]},
        "cells": {"t": [starter, right, answer("// to do")]},
        "same": {"en/t": [right], "ms/t": [answer("  x = 3;\r\n\r\n// mine\r\necho(x);\r\n")]},
        "named": {"t": [right], "draft": [answer("echo(4);")]},
        "conflict": {"en/t": [right], "ms/t": ["1", other], "old/t": [starter]},
        "untouched": {"en/t": [starter], "ms/t": [starter]},
        "blank": {"en/t": [answer("<!--- later --->")], "ms/t": [starter]},
        "damaged": {"ms/t": [starter]},
    }
    for name, files in learners.items():
        for file, cells in files.items():
            save(tmp_path / "in" / name / f"{file}.ipynb", cells)
    (tmp_path / "in/damaged/t.ipynb").write_text("{")
    if holds == "starter":
        rows = grade(handed_out, tmp_path)
    else:
        rows = grade(save(tmp_path / "t.ipynb", [right, SUM]), tmp_path, "--starters", handed_out)
    assert statuses(rows, "sum") == {
        **dict.fromkeys(["both/", "copy/", "cells/", "same/", "named/"], "passed"),
        "conflict/": "doubled",
        "untouched/": "failed",
        "blank/": "blank",
        "damaged/": "unreadable",
    }
    assert rows["conflict/"]["sum message"].endswith(
        ": conflict/en/t.ipynb, code cell 1; conflict/ms/t.ipynb, code cell 2."
    )
    assert "Not marked: named/draft.ipynb" in rows["named/"]["sum message"]
    assert rows["untouched/"]["sum message"].startswith("The starter was handed in unchanged.")


@pytest.mark.parametrize(("were_run", "status"), [([False], "passed"), ([True, True], "passed"), ([True], "doubled")])
def test_an_unknown_starter_gives_way_if_it_was_never_run_or_others_have_it(tmp_path, were_run, status):
    right, starter = (save(tmp_path / f"{n}.ipynb", [answer(f"echo({n});")]) for n in (3, 0))
    for learner, run in enumerate(were_run):
        edited(right, tmp_path / f"in/{learner}/en/t.ipynb", run=True)
        edited(starter, tmp_path / f"in/{learner}/ms/t.ipynb", run=run)
    row = grade(save(tmp_path / "t.ipynb", [answer("echo(3);"), SUM]), tmp_path)["0/"]
    assert row["sum status"] == status
    assert ("Not marked: 0/ms/t.ipynb" if status == "passed" else "--starters") in row["sum message"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\xa0\u200b",
        "// a",
        "/* a\nb */ ;",
        "<!--- <!--- a ---> --->",
        "<cfscript>\n// a\n</cfscript>",
        "%%cfc A\n",
    ],
)
def test_an_answer_with_no_code_is_blank(text):
    assert is_blank(text)
    assert not is_blank(f"{text}\nx = 1;")


@pytest.mark.parametrize(
    ("teacher", "learner"),
    [
        ([answer("echo(2);"), SUM], [answer("echo(2);")]),
        ([answer("echo(2);"), SUM, tickets(), TICKETS], [answer("echo(3);")]),
        ([answer("// BEGIN SOLUTION\necho(2);\n// END SOLUTION"), SUM], [answer("echo(3);")]),
    ],
)
def test_a_solution_that_fails_stops_the_marking(tmp_path, capsys, teacher, learner):
    save(tmp_path / "in/a.ipynb", learner)
    assert grade(save(tmp_path / "t.ipynb", teacher), tmp_path) is None
    assert "answer to sum in t.ipynb fails its check. There is a schedule that writes “2”" in capsys.readouterr().err


def test_starters_alone_mark_a_class_in_which_nobody_passes(tmp_path, capsys):
    save(tmp_path / "in/a.ipynb", [STARTER])
    rows = grade(save(tmp_path / "t.ipynb", [STARTER, TICKETS, answer("echo(0);"), SUM]), tmp_path)
    assert statuses(rows, "tickets") == {"a.ipynb": "failed"}
    assert "was taken for the starter" in capsys.readouterr().err


def test_the_set_up_is_the_teachers(tmp_path):
    check = "%cfcheck sum --with price --vary 30=40..90 --output 30"
    save(tmp_path / "in/right.ipynb", ["%%cfgiven price\nprice = 1;", answer("echo(price);")])
    save(tmp_path / "in/typed.ipynb", [answer("echo(30);")])
    rows = grade(save(tmp_path / "t.ipynb", ["%%cfgiven price\nprice = 30;", check]), tmp_path)
    assert statuses(rows, "sum") == {"right.ipynb": "passed", "typed.ipynb": "failed"}


@pytest.mark.parametrize("out", ["ali", "ali/marks"])
def test_the_marks_never_go_into_a_submission(tmp_path, capsys, out):
    save(tmp_path / "in/ali/t.ipynb", [answer("echo(3);")])
    assert grade(save(tmp_path / "t.ipynb", [SUM]), tmp_path, "--out", tmp_path / "in" / out) is None
    assert "inside the submission ali" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*-marks.*"))


@pytest.mark.parametrize("out", [".", "marks/week1"])
def test_earlier_marks_are_no_submission(tmp_path, out):
    save(tmp_path / "in/ali.ipynb", [answer("")])
    teacher, folder = save(tmp_path / "t.ipynb", [SUM]), tmp_path / "in"
    for _ in range(2):
        assert main(["grade", str(teacher), str(folder), "--out", str(folder / out)]) == 0
        assert list(read((folder / out / "t-marks.csv").read_bytes())) == ["ali.ipynb"]


@pytest.mark.parametrize(
    ("notebook", "file", "named"),
    [("in/t", "in/prices.txt", "prices.txt"), ("in/me/t", "in/me/a.txt", "a.txt"), ("t", "in/b.txt", "in/b.txt")],
)
def test_the_teachers_hidden_files_are_named(tmp_path, capsys, notebook, file, named):
    save(tmp_path / "in/ali.ipynb", [answer("")])
    teacher = save(tmp_path / f"{notebook}.ipynb", [f'fileRead("{named}");', SUM])
    (tmp_path / file).write_text("3")
    assert "me/" not in grade(teacher, tmp_path)
    for said in (capsys.readouterr().err, (tmp_path / "t-marks.html").read_text(encoding="utf-8")):
        assert f"No answer or check can read {named}," in said


def test_a_wrong_answer_that_fits_a_wrong_rule_does_not_make_the_solution_a_starter(tmp_path, capsys):
    for name, code in {"ali": "echo(2 + 2);", "mei": "echo(2 * 2);", "raj": "echo(3);"}.items():
        save(tmp_path / f"in/{name}.ipynb", [answer(code)])
    assert grade(save(tmp_path / "t.ipynb", [answer("echo(4);"), SUM]), tmp_path) is None
    assert "writes “4”" in capsys.readouterr().err

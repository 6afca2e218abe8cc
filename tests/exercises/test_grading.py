import csv
import multiprocessing
import re

import pytest

from cfkernel.analysis.exercises import Rules
from cfkernel.cli import main
from cfkernel.grading.exercises import Exercise
from cfkernel.grading.marking import Marks
from cfkernel.grading.workers import Limits, Mark, mark_all
from cfkernel.view.marks_csv import marks_csv
from cfkernel.view.marks_page import marks_page

from .classes import TEACHER, read, save, stock, tickets, till

RIGHT = [tickets(), stock(), till()]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    folder = root / "handed-in"
    teacher = save(folder / "lesson.ipynb", TEACHER)
    save(folder / "Zoë 李.ipynb", RIGHT)
    save(folder / "windows.ipynb", ["\n" + cell.replace("\n", "\r\n") for cell in RIGHT])
    save(folder / "wrong.ipynb", [tickets("request.sold++;"), stock("threadJoin();"), till("")])
    edits = ["%%cfmock https://stock.example/ --latency 1\n7", "%cfcheck stock"]
    save(folder / "edited.ipynb", [*edits, stock("threadJoin();"), tickets("request.sold++; ")])
    save(folder / "doubled.ipynb", [*RIGHT, stock("threadJoin();")])
    touch = f"open({str(root / 'touched')!r}, 'w')"
    save(folder / "python.ipynb", [touch, "%%lucee\nx = 1;", f"%%cfexercise stock\nimport os\n{touch}"])
    online = '%%cfexercise stock --network\ncfhttp(url="https://other.example/");'
    save(folder / "online.ipynb", [online])
    save(folder / "=1+1.ipynb", ["%%cfexercise stock\necho('<img src=x onerror=alert(1)>;=2+2');"])
    save(folder / "00123" / "work" / "lesson.ipynb", RIGHT)
    save(folder / "00123" / ".ipynb_checkpoints" / "lesson.ipynb", RIGHT)
    (folder / "empty").mkdir()
    (folder / "essay.docx").write_bytes(b"PK\x03\x04\xff\xfe")
    (folder / "cut.ipynb").write_text('{"cells": [{"cell_type": "co')
    (folder / "list.ipynb").write_text('{"cells": [1]}')
    (folder / ".DS_Store").write_bytes(b"\0")
    assert main(["grade", str(teacher), str(folder), "--out", str(root), "--jobs", "2"]) == 0
    assert not (root / "touched").exists()
    return read((root / "lesson-marks.csv").read_bytes()), (root / "lesson-marks.html").read_text(encoding="utf-8")


def test_each_submission_gets_its_verdicts(marked):
    rows, _ = marked
    verdicts = {
        name: " ".join(row[f"{id} reason"] or row[f"{id} status"] for id in ("tickets", "stock", "till"))
        for name, row in rows.items()
    }
    unreadable = "unreadable unreadable unreadable"
    assert verdicts == {
        "00123/": "ok ok ok",
        "'=1+1.ipynb": "missing output missing",
        "cut.ipynb": unreadable,
        "doubled.ipynb": "ok doubled ok",
        "edited.ipynb": "output slow missing",
        "empty/": unreadable,
        "essay.docx": unreadable,
        "list.ipynb": unreadable,
        "online.ipynb": "missing syntax missing",
        "python.ipynb": "missing error missing",
        "windows.ipynb": "ok ok ok",
        "wrong.ipynb": "output slow output",
        "Zoë 李.ipynb": "ok ok ok",
    }
    assert [rows["doubled.ipynb"][column] for column in ("passed", "undecided", "exercises")] == ["2", "0", "3"]


def test_the_report_counts_learners_by_finding_and_keeps_text_as_text(marked):
    _, page = marked
    commonest = page[page.index("Commonest findings") : page.index("<h2>Verdicts")]
    assert re.findall(r"<td>(\d+)</td>", commonest) == ["2", "1"]
    assert "<img src=x" not in page
    assert "&lt;img src=x onerror=alert(1)&gt;" in page
    assert not re.search(r'(src|href)="(?!#|data:)', page)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1", "a;=1", '";"=1', "\uff1d1"])
def test_no_cell_is_a_formula(text):
    content = marks_csv(Marks(["x"], {text: [Mark("failed", "output", text)]}))
    assert content.startswith(b"\xef\xbb\xbf")
    for separator in ",;":
        cells = [
            cell for row in csv.reader(content.decode("utf-8-sig").splitlines(), delimiter=separator) for cell in row
        ]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@\uff1d"))]


def tasks(*answers, folder):
    return [(Exercise(Rules.parse("x --output 1 --states 1000000000"), [], {}, folder), each) for each in answers]


ENDLESS = "i = 0; while (true) i++;"
GREEDY = 'all = []; while (true) all.append(repeatString("x", 5000000) & all.len());'


@pytest.mark.parametrize(
    ("answer", "limits", "reason"),
    [
        (ENDLESS, Limits(seconds=1.5), "time"),
        pytest.param(GREEDY, Limits(megabytes=150), "memory", marks=pytest.mark.memory),
    ],
)
def test_a_limit_is_undecided_says_so_and_spares_the_rest(tmp_path, answer, limits, reason):
    marks = dict(mark_all(tasks(answer, "echo(1);", folder=tmp_path), 1, limits))
    assert [(marks[index].status, marks[index].reason) for index in (0, 1)] == [("undecided", reason), ("passed", "ok")]
    assert b"cut short on this computer: 1." in marks_page(Marks(["x"], {"a": [marks[0]], "b": [marks[1]]}), "n")
    assert not multiprocessing.active_children()


def test_a_worker_that_dies_costs_one_answer(tmp_path):
    marking = mark_all(tasks("echo(1);", ENDLESS, "echo(2);", folder=tmp_path), 1, Limits())
    assert next(marking)[1].reason == "ok"
    (worker,) = multiprocessing.active_children()
    worker.kill()
    assert [mark.reason for _, mark in marking] == ["crash", "output"]


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        (["x = 1;"], "has no cell that starts with %cfcheck"),
        (["x = 1;", "%cfcheck a --outptu 1"], "code cell 2: %cfcheck: there is no option --outptu"),
        (["%cfcheck a", "%cfcheck A"], "a check for a already"),
        (['%cfcheck a --then "if ("'], "--then does not compile"),
    ],
)
def test_a_fault_in_the_teachers_notebook_marks_nobody(tmp_path, capsys, cells, complaint):
    save(tmp_path / "in" / "a.ipynb", RIGHT)
    assert main(["grade", str(save(tmp_path / "t.ipynb", cells)), str(tmp_path / "in"), "--out", str(tmp_path)]) == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "t-marks.csv").exists()


def test_marks_in_malay(tmp_path, monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "en")
    save(tmp_path / "in" / "a.ipynb", [stock("threadJoin();")])
    teacher = save(tmp_path / "t.ipynb", TEACHER)
    assert main(["grade", str(teacher), str(tmp_path / "in"), "--out", str(tmp_path), "--language", "ms"]) == 0
    row = read((tmp_path / "t-marks.csv").read_bytes())["a.ipynb"]
    assert (row["stock reason"], row["stock message"]) == (
        "slow",
        "Ada jadual yang mengambil 400 ms. Latihan ini membenarkan 250 ms.",
    )
    assert "Gagal: terlalu lambat" in (tmp_path / "t-marks.html").read_text(encoding="utf-8")

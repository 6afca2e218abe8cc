"""Notebooks of an earlier edition of the course, beside today's."""

import pytest

from cfkernel.grading import editions
from cfkernel.grading.exercises import exercises_in

from .classes import EDITION_1, TODAY, cell_of, edited, grade, save

LESSON = "01-first-thread.ipynb"
OLD, NEW = EDITION_1 / "en" / LESSON, TODAY / "en" / LESSON
OLD_SOLVED, NEW_SOLVED = (root / "solutions/en" / LESSON for root in (EDITION_1, TODAY))
OLD_ANSWER, NEW_ANSWER = ({"answer-juice": cell_of(path, "answer-juice")} for path in (OLD_SOLVED, NEW_SOLVED))
LOOSE = {"check-juice": "%cfcheck juice --allow error --allow race", "answer-juice": "%%cfexercise juice\nx = 1;"}


def verdicts(rows):
    return {name: (row["juice status"], row["edition"]) for name, row in rows.items()}


@pytest.mark.parametrize("teacher", [NEW, NEW_SOLVED])
def test_each_notebook_is_marked_by_its_own_edition(tmp_path, capsys, teacher):
    folder = tmp_path / "in"
    edited(EDITION_1 / "ms" / LESSON, folder / "old/ms" / LESSON, OLD_ANSWER)
    edited(OLD, folder / "old/en" / LESSON)
    edited(NEW, folder / "old/new" / LESSON)
    edited(NEW, folder / "new/en" / LESSON, NEW_ANSWER)
    edited(TODAY / "ms" / LESSON, folder / "new/ms" / LESSON, run=True)
    edited(OLD, folder / "loosened.ipynb", LOOSE)
    edited(OLD, folder / "unchecked.ipynb", OLD_ANSWER | {"check-juice": ""})
    edited(NEW, folder / "pasted.ipynb", OLD_ANSWER | {"check-juice": cell_of(OLD, "check-juice")})
    rows = grade(teacher, tmp_path)
    assert verdicts(rows) == {
        "old/": ("passed", "1"),
        "new/": ("passed", ""),
        "loosened.ipynb": ("failed", "1"),
        "unchecked.ipynb": ("passed", "1"),
        "pasted.ipynb": ("failed", ""),
    }
    assert rows["old/"]["juice message"].startswith("Marked by the rules of edition 1 ")
    for said in (capsys.readouterr().err, (tmp_path / "01-first-thread-marks.html").read_text(encoding="utf-8")):
        assert "marked by its rules: loosened.ipynb, old/, unchecked.ipynb" in said


def test_the_earlier_edition_marks_both(tmp_path):
    edited(OLD, tmp_path / "in/old.ipynb", OLD_ANSWER)
    edited(NEW, tmp_path / "in/new.ipynb", NEW_ANSWER)
    today = str(editions.todays_edition())
    assert verdicts(grade(OLD_SOLVED, tmp_path)) == {"old.ipynb": ("passed", ""), "new.ipynb": ("passed", today)}


def test_a_teachers_own_rules_are_never_replaced(tmp_path):
    edited(OLD, tmp_path / "in/old.ipynb", OLD_ANSWER)
    teacher = save(tmp_path / "own.ipynb", ["%cfcheck juice --output lime"])
    assert verdicts(grade(teacher, tmp_path)) == {"old.ipynb": ("failed", "")}


def test_a_rule_that_the_courses_solution_fails_stops_the_marking(tmp_path, capsys):
    edited(OLD, tmp_path / "in/old.ipynb", OLD_ANSWER)
    teacher = edited(OLD_SOLVED, tmp_path / LESSON, {"check-juice": "%cfcheck juice --within 10"})
    assert grade(teacher, tmp_path) is None
    assert "The exercise allows 10 ms." in capsys.readouterr().err


def test_every_check_of_the_first_edition_can_still_be_read(tmp_path):
    lessons = [editions.lessons_named(path.stem)[0] for path in sorted(TODAY.glob("en/*.ipynb"))[1:13]]
    assert [len(exercises_in(each.cells, each.name, tmp_path, ())) for each in lessons if each.edition == 1] == [2] * 12

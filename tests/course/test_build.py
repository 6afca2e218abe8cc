import re

import nbformat
import pytest

from .lessons import NAMES, build, each_lesson, lesson

PROSE = "<!-- en -->\n# Title\n<!-- ms -->\n# Tajuk\n"
EXERCISE = (
    "```starter sum why=output\nwriteOutput(1);\n```\n```solution sum\nwriteOutput(2);\n```\n"
    "```wrong sum why=output\nwriteOutput(3);\n```\n```check sum\n%cfcheck sum --output 2\n```\n"
)


def read(tmp_path, text):
    path = tmp_path / "01-sample.md"
    path.write_text(text, encoding="utf-8")
    return build.read(path)


@each_lesson
def test_the_notebooks_are_fresh(name):
    for path, text in build.editions(lesson(name)).items():
        assert path.is_file() and path.read_text(encoding="utf-8") == text, "run: python course/build.py"
        nbformat.validate(nbformat.reads(text, as_version=4))


@each_lesson
def test_each_hint_is_in_both_languages(name):
    for check in lesson(name).code("check"):
        assert ("--hint " in check.text) == ("--hint-ms " in check.text), check.where


@each_lesson
def test_links_lead_to_notebooks_that_exist(name):
    for path, text in build.editions(lesson(name)).items():
        for target in re.findall(r"\]\(([^):]+)\)", text):
            assert (path.parent / target).is_file(), f"{path.name} links to {target}"


def test_every_notebook_has_a_source():
    assert {path.stem for path in build.NOTEBOOKS.rglob("[0-9][0-9]-*.ipynb") if "checkpoint" not in path.stem} == {
        *NAMES
    }


def test_exercise_ids_are_unique():
    ids = [starter.exercise for name in NAMES for starter in lesson(name).code("starter")]
    assert len(ids) == len(set(ids))


def test_only_the_teacher_gets_the_solution_and_checks_are_locked(tmp_path):
    sample = read(tmp_path, PROSE + EXERCISE)
    _, answer, check = build.notebook(sample, "en", solutions=False).cells
    assert answer.source == "%%cfexercise sum\nwriteOutput(1);"
    assert answer.metadata.nbgrader.solution
    assert not check.metadata.editable
    assert check.metadata.nbgrader.grade
    assert build.notebook(sample, "en", solutions=True).cells[1].source == "%%cfexercise sum\nwriteOutput(2);"


def test_the_malay_edition_has_its_own_kernel_and_the_same_code(tmp_path):
    sample = read(tmp_path, PROSE + EXERCISE)
    english, malay = (build.notebook(sample, language, solutions=False) for language in ("en", "ms"))
    assert malay.metadata.kernelspec.name == "cfkernel-ms"
    assert malay.cells[0].source.startswith("# Tajuk\n\n*Terjemahan ini ditulis oleh mesin.")
    assert malay.cells[1:] == english.cells[1:]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("<!-- en -->\nAlone\n" + PROSE, "01-sample.md:1: expected"),
        (PROSE + "```cfml ouput=1\nx\n```\n", "01-sample.md:5: cfml does not take ouput"),
        (PROSE + "```cfml\nx\n", "01-sample.md:5: expected a closed fence"),
        (PROSE + "```starter sum why=output\nx\n```\n", "needs one solution"),
    ],
)
def test_a_faulty_source_is_refused(tmp_path, text, complaint):
    with pytest.raises(build.SourceError, match=complaint):
        read(tmp_path, text)

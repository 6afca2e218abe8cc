"""The solutions, in the site's JupyterLite. With CFKERNEL_ALL_LESSONS=1 it is every one, in both languages."""

import json
import os

import nbformat
import pytest
from browser.firefox import CONTROL, ENTER, firefox
from course.lessons import NAMES, lesson
from course.test_notebooks import assert_outputs, unpaced

from .course_page import course_on

ALL = [(name, language) for name in NAMES if not lesson(name).code("python") for language in ("en", "ms")]
SAMPLE = [("17-database", "ms")]


@pytest.mark.parametrize(("name", "language"), ALL if os.environ.get("CFKERNEL_ALL_LESSONS") else SAMPLE)
def test_a_solution_passes_over_plain_http(page, site_folder, lan_url, tmp_path, name, language):
    path = f"solutions/{language}/{name}.ipynb"
    notebook = json.loads((site_folder / "course/files" / path).read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"] = unpaced("".join(cell["source"]), "cfml")
    with course_on(page, lan_url) as course:
        course.replace(path, notebook)
        course.open(path)
        assert not page.evaluate("isSecureContext")
        course.run_each_cell()
        worked = nbformat.reads(course.download(tmp_path / "work.zip")[path], as_version=4)
    assert_outputs([cell for cell in worked.cells if cell.cell_type == "code"], name, language, "solutions")


@pytest.mark.browser
def test_a_solution_passes_in_firefox(firefox_executable, site_url, tmp_path):
    codes = lesson("01-first-thread").code("cfml", "given", "starter", "check")
    with firefox(firefox_executable, tmp_path / "profile") as page:
        page.open(f"{site_url}course/lab/index.html?path=solutions/en/01-first-thread.ipynb")
        page.find("#jp-main-statusbar", r"\| Idle")
        for number, code in enumerate(codes, 1):
            cell = f".jp-Cell:nth-child({number} of .jp-CodeCell)"
            page.click(f"{cell} .cm-line")
            page.press(CONTROL, ENTER)
            page.find(f"{cell} .jp-InputPrompt", rf"\[{number}\]")
            if code.kind == "check":
                page.find(f'{cell} [data-verdict="passed"]')
        page.find(".player")
        assert page.errors == []

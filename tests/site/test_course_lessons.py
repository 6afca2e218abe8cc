"""The solutions, in the site's JupyterLite. With CFKERNEL_ALL_LESSONS=1 it is every one, in both languages."""

import json
import os
import re

import nbformat
import pytest
from browser.firefox import CONTROL, ENTER, firefox
from course.lessons import NAMES, lesson
from course.test_notebooks import assert_outputs, unpaced

from .course_page import course_on

ALL = [(language, name) for language in ("en", "ms") for name in NAMES if not lesson(name).code("python")]
ESCAPE = "\ue00c"
SAMPLE = [("ms", "17-database")]


@pytest.fixture(scope="module")
def course(new_module_page, lan_url):
    with course_on(new_module_page(), lan_url) as course:
        yield course


@pytest.mark.parametrize(("language", "name"), ALL if os.environ.get("CFKERNEL_ALL_LESSONS") else SAMPLE)
def test_a_solution_passes_over_plain_http(course, site_folder, tmp_path, language, name):
    path, index = (f"solutions/{language}/{each}.ipynb" for each in (name, "00-index"))
    notebook = json.loads((site_folder / "course/files" / path).read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"] = unpaced("".join(cell["source"]), "cfml")
    course.replace(path, notebook)
    if course.name != index:
        course.open(index)
    assert not course.page.evaluate("isSecureContext")
    if path != index:
        course.follow(re.compile(rf"^{int(name[:2])}\. "), path)
    course.run_each_cell()
    worked = nbformat.reads(course.download(tmp_path / "work.zip")[path], as_version=4)
    if path != index:
        course.close_tab()
        course.expect_open(index)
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
            # Until a key is pressed, the notebook keeps scrolling to this cell's player.
            page.press(ESCAPE)
        page.find(".player")
        assert page.errors == []

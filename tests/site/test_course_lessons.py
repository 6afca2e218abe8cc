"""The solutions, in the site's JupyterLite. With CFKERNEL_ALL_LESSONS=1 it is every one, in both languages."""

import json
import os
import re

import nbformat
import pytest
from browser.firefox import firefox
from course.lessons import NAMES, lesson
from course.test_notebooks import assert_outputs, unpaced

from .course_page import course_on

ALL = [(language, name) for language in ("en", "ms") for name in NAMES if not lesson(name).code("python")]
VERDICT = "application/vnd.cfkernel.verdict+json"
SAMPLE = [("ms", "17-database")]


@pytest.fixture(scope="module")
def course(new_module_page, lan_url):
    with course_on(new_module_page(), lan_url) as course:
        yield course


@pytest.mark.parametrize(("language", "name"), ALL if os.environ.get("CFKERNEL_ALL_LESSONS") else SAMPLE)
def test_a_solution_passes_over_plain_http(course, site_folder, tmp_path, language, name):
    path, index = (f"solutions/{language}/{each}.ipynb" for each in (name, "00-index"))
    notebook = json.loads((site_folder / "course/files" / path).read_bytes())
    codes = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for cell in codes:
        cell["source"] = unpaced("".join(cell["source"]), "cfml")
        # Run All would stop at the errors that a lesson shows on purpose.
        cell["metadata"]["tags"] = ["raises-exception"]
    # A folded cell does not show its number, so one more tells when all have run.
    notebook["cells"].append(nbformat.v4.new_code_cell("1"))
    course.replace(path, notebook)
    if course.name != index:
        course.open(index)
    assert not course.page.evaluate("isSecureContext")
    if path != index:
        course.follow(re.compile(rf"^{int(name[:2])}\. "), path)
    course.run_all(len(codes) + 1)
    worked = nbformat.reads(course.download(tmp_path / "work.zip")[path], as_version=4)
    if path != index:
        course.close_tab()
        course.expect_open(index)
    ran = [cell for cell in worked.cells[:-1] if cell.cell_type == "code"]
    assert [cell.execution_count for cell in ran] == list(range(1, len(codes) + 1))
    assert_outputs(ran, name, language, "solutions")
    verdicts = [
        each.data[VERDICT]["status"] for cell in ran for each in cell.outputs if VERDICT in each.get("data", ())
    ]
    assert verdicts == ["passed"] * len(lesson(name).code("check"))


@pytest.mark.browser
def test_a_solution_passes_in_firefox(firefox_executable, site_url, tmp_path):
    with firefox(firefox_executable, tmp_path / "profile") as page:
        page.open(f"{site_url}course/lab/index.html?path=solutions/en/01-first-thread.ipynb")
        page.find("#jp-main-statusbar", r"\| Idle")
        page.find(".jp-CodeCell")
        page.click(".lm-MenuBar-itemLabel", "^Run$")
        page.click(".lm-Menu-itemLabel", "^Run All Cells$")
        for exercise in ("juice", "breakfast"):
            page.find('[data-verdict="passed"]', exercise)
        page.find(".player")
        assert page.errors == []

"""The CFML kernels in the site's JupyterLite. The tests share a page, since it takes seconds to start."""

import re

import pytest
from browser.test_highlight import expect_colours
from browser.test_lab import ENDLESS
from browser.test_lab_by_hand import expect_next, outcome, turn
from playwright.sync_api import expect
from view import runs
from view.stage import action, role

from .course_page import course_on, notebook_of

INDEX = "en/00-index.ipynb"
SCRATCH = "en/02-scopes.ipynb"
MOST_ENGINES = 4


@pytest.fixture(scope="module")
def opened(new_module_page, site_url):
    with course_on(new_module_page(viewport={"width": 1400, "height": 1500}), site_url) as course:
        course.replace(SCRATCH, notebook_of(["1", "2"]))
        course.page.goto(course.url)
        course.expect_open(INDEX)
        yield course


def to_index(course, name="Lessons", path=INDEX):
    course.page.locator("#cfkernel-bar").get_by_role("button", name=name).click()
    course.expect_open(path)


@pytest.fixture
def course(opened):
    to_index(opened)
    opened.follow(re.compile(r"^2\. "), SCRATCH)
    yield opened
    opened.menu("Edit", "Clear Outputs of All Cells")


def test_a_run_is_live_and_can_be_stepped_searched_and_fixed(course):
    course.run(0, ENDLESS)
    expect_colours(course.editor(0), {"thread": "keyword", "200": "number"})
    expect(course.stage).to_have_text(re.compile("[3-9]"))
    course.stop.click()
    expect(course.card).to_have_attribute("data-status", "TERMINATED")

    course.run(0, "%%cfstep\n" + runs.RACE)
    action(turn(course, "t1"), "step").click()
    expect_next(course, t1="write 1 to request.n")

    search = course.run(0, "%%cfexplore\n" + runs.RACE)
    outcome(course, "1").click()
    expect(role(search, "output")).to_have_text("1")
    action(search, "fix").first.click()
    expect(role(search.locator(".fix").first, "badge")).to_have_text("Proven")


def test_names_are_completed_and_explained(course):
    course.write(0, "arrayAppe")
    course.page.keyboard.press("Tab")
    course.page.locator(".jp-Completer-item", has_text="arrayAppend").click()
    expect(course.editor(0)).to_contain_text("arrayAppend")
    course.page.keyboard.press("Shift+Tab")
    expect(course.page.locator(".jp-Tooltip")).to_contain_text("arrayAppend(")
    course.page.keyboard.press("Escape")


@pytest.mark.parametrize("how", ["button", "keys"])
def test_stop_keeps_the_variables(course, how):
    endless = course.run(0, f'kept = "{how}"; echo("began"); cfflush(); while (true) sleep(1000);')
    expect(endless).to_contain_text("began")
    if how == "button":
        course.press("interrupt-kernel")
    else:
        course.page.keyboard.type("ii")
    expect(course.prompts.first).to_have_text(re.compile(r"\d"))
    expect(course.run(1, 'echo("still " & kept);')).to_contain_text(f"still {how}")


def test_a_restart_forgets_them_even_while_a_cell_runs(course):
    expect(course.run(0, 'old = 1; echo("began"); cfflush(); while (true) sleep(1000);')).to_contain_text("began")
    course.menu("Kernel", "Restart Kernel…")
    course.page.locator(".jp-Dialog button.jp-mod-accept").click()
    course.expect_open(SCRATCH)
    expect(course.run(1, 'echo("old: " & isDefined("old"));')).to_contain_text("old: false")
    expect(course.prompts.nth(1)).to_have_text("[1]:")


def test_a_verdict_follows_its_answer_and_counts_as_progress(course):
    answer = "%%cfexercise one\necho(1);"
    course.run(0, answer)
    verdict = course.run(1, "%cfcheck one --output 1").locator("[data-verdict]")
    expect(verdict).to_contain_text("Passed: one")
    course.write(0, answer + "echo(2);")
    expect(verdict).to_contain_text("The answer has changed")
    course.write(0, answer)
    to_index(course)
    expect(course.run(0)).to_contain_text(re.compile(r"Exercises passed: 1 of \d\d"))
    course.follow(re.compile(r"^2\. "), SCRATCH)


def test_a_cell_reads_a_file_beside_its_notebook(course, tmp_path):
    expect(course.page.locator(".jp-DirListing")).to_contain_text("02-scopes")
    (tmp_path / "Tea.cfc").write_text('component { function kind() { return "oolong é"; } }', encoding="utf-8")
    with course.page.expect_file_chooser() as asked:
        course.page.get_by_title("Upload Files").click()
    asked.value.set_files(tmp_path / "Tea.cfc")
    expect(course.page.locator(".jp-DirListing")).to_contain_text("Tea.cfc")
    expect(course.run(0, "echo(new Tea().kind());")).to_contain_text("oolong é")


def test_a_translation_has_its_own_kernel_and_words(opened):
    to_index(opened, "Pelajaran", "ms/00-index.ipynb")
    expect(opened.page.locator(".cfkernel-download")).to_have_text("Muat turun kerja saya")
    expect(opened.run(0)).to_contain_text("Latihan")
    opened.follow(re.compile(r"^14\. "), "ms/14-from-python.ipynb")
    expect(opened.notebook).to_contain_text("memerlukan kernel Python")
    opened.follow("Kembali", "ms/00-index.ipynb")


def test_many_open_lessons_share_a_few_engines(course):
    expect(course.run(0, 'early = 1; echo("set");')).to_contain_text("set")
    for number, name in enumerate(["two-apis", "failures", "races", "locks"], 3):
        course.replace(f"en/0{number}-{name}.ipynb", notebook_of([f"echo({number} * 111);"]))
        to_index(course)
        course.follow(re.compile(rf"^{number}\. "), f"en/0{number}-{name}.ipynb")
        expect(course.run(0)).to_contain_text(str(number * 111))
    to_index(course)
    course.follow("the tour", "tour.ipynb")
    to_index(course)
    course.follow(re.compile(r"^2\. "), SCRATCH)
    assert len(course.page.workers) <= MOST_ENGINES + 1
    again = course.run(0, 'echo("early: " & isDefined("early"));')
    expect(again).to_contain_text("early: false")
    expect(again).to_contain_text("dropped to save memory")

"""A learner's work in the site's JupyterLite: kept, kept apart, and handed in."""

import json
import re

from exercises.classes import grade
from playwright.sync_api import expect

from cfkernel.grading.editions import packaged_notebooks
from cfkernel.grading.notebooks import read_cells

from .course_page import course_on, notebook_of

LESSON = "en/05-races.ipynb"
ONLY_READ = "en/06-locks.ipynb"
TEACHERS = packaged_notebooks() / "solutions" / LESSON


def publish_revision(course, site_folder, paths):
    """What a new build changes, when these lessons have been rewritten."""
    config = json.loads((site_folder / "course/jupyter-lite.json").read_bytes())
    for path in paths:
        notebook = notebook_of(["// rewritten"])
        notebook.metadata.cfkernel_revision = config["jupyter-config-data"]["cfkernel"]["revisions"][path] = "new"
        course.replace(path, notebook)
    course.page.context.route(f"{course.url}jupyter-lite.json", lambda route: route.fulfill(json=config))


def serve_a_second_site(context, site_url):
    other = f"{site_url}other/"
    context.route(f"{other}**", lambda to: to.fulfill(response=to.fetch(url=to.request.url.replace(other, site_url))))
    return other


def test_work_is_kept_and_handed_in(page, site_url, site_folder, tmp_path):
    solved = [cell.text for cell in read_cells(TEACHERS) if cell.kind == "code"]
    first, second = (index for index, text in enumerate(solved) if text.startswith("%%cfexercise"))
    with course_on(page, site_url) as course:
        course.open(ONLY_READ)
        page.locator(".cfkernel-download").click()
        expect(page.get_by_text("There is nothing to download yet")).to_be_visible()
        course.open(LESSON)
        course.write(first, solved[first] + "\n// mine")
        expect(course.tab).to_have_class(re.compile("jp-mod-dirty"))
        expect(course.tab).not_to_have_class(re.compile("jp-mod-dirty"))
        publish_revision(course, site_folder, [LESSON, ONLY_READ])
    context = page.context
    page.close()

    with course_on(context.new_page(), site_url) as course:
        course.open(LESSON)
        expect(course.editor(first)).to_contain_text("// mine")
        course.write(second, solved[second])
        assert list(course.download(tmp_path / "in" / "aina.zip")) == [LESSON]
        course.page.get_by_role("button", name="Open the new one").click()
        course.expect_open("en/05-races-new.ipynb")
        expect(course.editor(0)).to_have_text("// rewritten")
        course.page.locator("#jp-main-dock-panel").get_by_role("tab", name="06-locks").click()
        course.expect_open(ONLY_READ)
        expect(course.editor(0)).to_have_text("// rewritten")
        assert course.page.get_by_role("link", name="Playground").get_attribute("href") == f"{site_url}index.html"
    course.page.close()

    with course_on(context.new_page(), serve_a_second_site(context, site_url)) as course:
        course.open(LESSON)
        expect(course.editor(first)).to_contain_text("%%cfexercise")
        expect(course.editor(first)).not_to_contain_text("// mine")

    marks = grade(TEACHERS, tmp_path)["aina.zip"]
    assert (marks["passed"], marks["exercises"]) == ("2", "2")


def test_two_tabs_on_one_notebook_lose_nothing(page, site_url, tmp_path):
    def type_in(course, index, text):
        course.write(index, text)
        expect(course.tab).to_have_class(re.compile("jp-mod-dirty"))
        expect(course.tab).not_to_have_class(re.compile("jp-mod-dirty"))

    with course_on(page, site_url) as one, course_on(page.context.new_page(), site_url) as other:
        one.replace(LESSON, notebook_of(["// first", "// second"]))
        for course in (one, other):
            course.open(LESSON)
            # Here every page has the focus, so the test says when a tab gains it.
            course.page.evaluate("addEventListener('focus', (e) => e.isTrusted && e.stopImmediatePropagation(), true)")
        type_in(one, 0, "// from one")
        type_in(other, 1, "// from other")
        expect(other.page.get_by_text("also changed in another tab").first).to_be_visible()
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(one.editor(1)).to_have_text("// from other")
        type_in(one, 0, "// later")
        files = one.download(tmp_path / "work.zip")
    assert {name: re.findall(r"// [a-z ]+", text) for name, text in files.items()} == {
        LESSON: ["// later", "// from other"],
        "en/05-races (copy).ipynb": ["// from one", "// second"],
    }

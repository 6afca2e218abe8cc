"""The site's JupyterLite, as a learner drives it."""

import json
import re
import zipfile
from contextlib import contextmanager

import nbformat
from browser.jupyter_server import KERNELSPECS
from browser.test_lab import PATIENCE, Lab
from playwright.sync_api import expect


def notebook_of(sources, kernel="cfkernel"):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPECS[kernel]})


class Course(Lab):
    def __init__(self, page, site_url):
        super().__init__(page, server=None, name=None)
        self.url = f"{site_url}course/"
        self.cells = self.notebook.locator(".jp-CodeCell")
        self.tab = page.locator("#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current")

    def replace(self, path, notebook):
        """The site now has this notebook in place of its own."""
        self.page.context.route(f"{self.url}files/{path}", lambda route: route.fulfill(body=json.dumps(notebook)))

    def open(self, path):
        self.page.goto(f"{self.url}lab/index.html?path={path}")
        self.expect_open(path)

    def expect_open(self, path):
        expect(self.tab).to_have_attribute("title", re.compile(f"Path: {re.escape(path)}"))
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        self.name = path

    def close_tab(self):
        expect(self.tab).not_to_have_class(re.compile("jp-mod-dirty"))
        self.tab.locator(".lm-TabBar-tabCloseIcon").click()

    def follow(self, words, path):
        self.notebook.get_by_role("link", name=words).first.click()
        self.expect_open(path)

    def editor(self, index):
        return self.cells.nth(index).locator(".cm-content")

    def write(self, index, text):
        self.editor(index).click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def run(self, index=0, text=None):
        """Returns the cell's outputs."""
        if text is None:
            self.cells.nth(index).locator(".jp-InputPrompt").click(position={"x": 10, "y": 10})
        else:
            self.write(index, text)
        self.page.keyboard.press("Control+Enter")
        return self.cells.nth(index).locator(".jp-OutputArea")

    def run_all(self, count):
        self.cells.first.wait_for(state="attached")
        self.menu("Run", "Run All Cells")
        expect(self.prompts.filter(has_text=f"[{count}]:")).to_have_count(1, timeout=120_000)

    def download(self, target):
        """Returns the files in the download."""
        with self.page.expect_download() as started:
            self.page.locator(".cfkernel-download").click()
        started.value.save_as(target)
        with zipfile.ZipFile(target) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}


@contextmanager
def course_on(page, site_url):
    expect.set_options(timeout=PATIENCE)
    page.set_default_timeout(PATIENCE)
    page.on("dialog", lambda dialog: dialog.accept())
    course = Course(page, site_url)
    try:
        yield course
    finally:
        expect.set_options(timeout=None)
    assert course.errors == []

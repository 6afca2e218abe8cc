"""The kernel and its widget in real JupyterLab: live, in the background, saved, untrusted and exported."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import nbformat
import pytest
from browser.jupyter_server import jupyter_server, private_environment
from playwright.sync_api import expect

WIDGET = "application/vnd.jupyter.widget-view+json"
PATIENCE = 60_000

# The page is paced for a whole minute, so that the cell is still busy however slow the browser is.
BUSY = """%%cfml --speed 0.25
thread name="tea" {
    thread.stage = "boiling";
    for (i = 1; i <= 4; i++) sleep(500);
    thread.stage = "ready";
}
thread action="join" name="tea";
writeOutput("joined");
while (true) sleep(2000);"""
BRIEF = 'thread name="tea" { thread.stage = "boiling"; sleep(500); thread.stage = "ready"; } threadJoin();'
ENDLESS = 'thread name="tea" { thread.stage = 0; while (true) { sleep(200); thread.stage++; } }'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("lab")) as running:
        yield running


class Lab:
    def __init__(self, page, server, name):
        self.page, self.server, self.name = page, server, name
        self.notebook = page.locator(".jp-Notebook:visible")
        self.player = self.notebook.locator(".player:visible")
        self.card = self.player.locator('[data-thread="tea"]')
        self.stage = self.card.locator('[data-scope="thread"] [data-key="stage" i] [data-role="value"]')
        self.stop = self.player.locator('[data-action="stop"]')
        self.prompts = self.notebook.locator(".jp-InputPrompt")
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(f"{error.message}\n{error.stack}"))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def create(self, sources, kernel="cfkernel"):
        self.server.write_notebook(self.name, sources, kernel)
        self.open()
        self.expect_idle()

    def expect_idle(self):
        if self.server.app == "lab":
            expect(self.page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        else:
            expect(self.page.locator(".jp-KernelName")).to_contain_text("CFML")
            expect(self.page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute("data-status", "idle")

    def open(self):
        self.page.goto(self.server.notebook_url(self.name) + "&reset")
        expect(self.prompts.first).to_be_visible()

    def run(self, index=0):
        self.notebook.locator(".jp-Cell .cm-content").nth(index).click()
        self.page.keyboard.press("Control+Enter")

    def expect_returned(self, index=0):
        expect(self.prompts.nth(index)).to_have_text(f"[{index + 1}]:")

    def press(self, command):
        self.page.locator(f'.jp-NotebookPanel:visible [data-command="notebook:{command}"]').first.click()

    def menu(self, title, *items):
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(title, exact=True).click()
        for item in items:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def restart(self):
        self.menu("Kernel", "Restart Kernel…")
        with self.page.expect_response(lambda response: "/restart" in response.url):
            self.page.locator(".jp-Dialog button.jp-mod-accept").click()

    def save(self):
        """Saves, and gives the file's text."""
        with self.page.expect_response(lambda r: r.request.method == "PUT" and f"contents/{self.name}" in r.url):
            self.menu("File", "Save Notebook")
        return (self.server.root / self.name).read_text(encoding="utf-8")

    def close(self):
        self.page.goto("about:blank")
        for session in self.server.get("api/sessions").json():
            url = f"{self.server.url}api/sessions/{session['id']}"
            httpx.delete(url, params={"token": self.server.token}, timeout=60, trust_env=False).raise_for_status()

    def reopen_with_no_kernel(self):
        self.close()
        self.page.route(
            "**/api/sessions*", lambda route: route.abort() if route.request.method == "POST" else route.fallback()
        )
        self.open()
        self.page.locator(".jp-Dialog button").last.click()
        # JupyterLab may complain of the missing kernel more than once.
        dialog = self.page.locator(".jp-Dialog")
        self.page.add_locator_handler(dialog, lambda: dialog.locator("button").last.click(), no_wait_after=True)
        assert self.server.get("api/kernels").json() == []

    def scrub_back_to_boiling(self):
        scrubber = self.player.locator('[data-role="scrubber"]')
        scrubber.fill("0")
        expect(self.card).to_have_count(0)
        for step in range(1, 8):
            scrubber.fill(str(step))
            if self.stage.count():
                break
        expect(self.stage).to_contain_text("boiling")
        expect(self.card).to_have_attribute("data-status", "RUNNING")


@contextmanager
def lab_on(page, server, name):
    expect.set_options(timeout=PATIENCE)
    page.set_default_timeout(PATIENCE)
    page.set_viewport_size({"width": 1400, "height": 1500})
    page.on("dialog", lambda dialog: dialog.accept())
    lab = Lab(page, server, name)
    try:
        yield lab
    finally:
        lab.close()
        expect.set_options(timeout=None)


@pytest.fixture
def lab(page, server, request):
    with lab_on(page, server, f"{request.function.__name__}.ipynb") as opened:
        yield opened


def test_a_run_is_live_and_still_plays_when_reopened(lab):
    lab.create([BUSY])
    lab.run()
    expect(lab.card).to_have_attribute("data-status", "RUNNING")
    expect(lab.stage).to_contain_text("boiling")
    expect(lab.card).to_have_attribute("data-status", "COMPLETED")
    expect(lab.stage).to_contain_text("ready")
    expect(lab.notebook.locator(".cf-output")).to_have_text("joined")
    lab.scrub_back_to_boiling()
    expect(lab.prompts.first).to_have_text("[*]:")

    lab.press("interrupt-kernel")
    lab.expect_returned()
    expect(lab.player).to_have_attribute("data-state", "interrupted")
    expect(lab.stage).to_contain_text("boiling")
    assert WIDGET not in lab.save()

    lab.reopen_with_no_kernel()
    expect(lab.card).to_have_attribute("data-status", "COMPLETED")
    lab.scrub_back_to_boiling()


@pytest.mark.parametrize("kernel", ["cfkernel", "python3"])
def test_background_threads_stay_live_until_stop_is_pressed(lab, kernel):
    lab.create(["%load_ext cfkernel", "%%cfml\n" + ENDLESS], kernel)
    lab.run(0)
    lab.run(1)
    lab.expect_returned(1)
    expect(lab.stop).to_be_visible()
    same_element = lab.player.element_handle()
    seen = int(lab.stage.inner_text())
    lab.page.wait_for_function(
        "([value, goal]) => Number(value.textContent) > goal", arg=[lab.stage.element_handle(), seen + 15]
    )
    assert same_element.is_visible(), "renewing the recording must not disturb the viewer"
    lab.stop.click()
    expect(lab.stop).to_have_count(0)
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")


def test_a_notebook_saved_while_threads_go_on_needs_no_kernel(lab):
    lab.create([ENDLESS])
    lab.run()
    lab.expect_returned()
    expect(lab.stop).to_be_visible()
    assert WIDGET not in lab.save()

    lab.open()
    expect(lab.stop).to_be_visible()

    lab.reopen_with_no_kernel()
    expect(lab.card).to_have_attribute("data-status", "RUNNING")
    expect(lab.player).to_contain_text("Not finished")
    expect(lab.stop).to_have_count(0)


def test_a_restart_leaves_a_recording(lab):
    lab.create([ENDLESS])
    lab.run()
    expect(lab.stop).to_be_visible()
    lab.restart()
    expect(lab.stop).to_have_count(0)
    expect(lab.player).to_contain_text("Not finished")


def test_page_output_keeps_its_lines_and_loads_nothing(lab):
    requests = []
    lab.page.on("request", lambda request: requests.append(request.url))
    text = f'$5 and $6\n1 < 2 <img src="{lab.server.url}never.png">'
    lab.create([f"<cfoutput>\n\n{text}\n\n</cfoutput>", "$x$"])
    lab.run()
    lab.expect_returned()
    # Once a later formula has been typeset, MathJax has had its chance at the output.
    lab.prompts.nth(1).click()
    lab.page.keyboard.press("m")
    lab.page.keyboard.press("Control+Enter")
    expect(lab.notebook.locator(".jp-MarkdownCell mjx-container")).to_be_visible()
    assert lab.notebook.locator(".cf-output").inner_text() == text
    assert not any("never.png" in url for url in requests)


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    """A folder with a notebook that nbconvert ran, and its HTML."""
    folder = tmp_path_factory.mktemp("nbconvert")
    cells = [nbformat.v4.new_code_cell(source) for source in (BRIEF, 'writeOutput("one#chr(10)#two");')]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "run.ipynb")
    for options in (["--execute", "--inplace", "--ExecutePreprocessor.kernel_name=cfkernel"], ["--to=html"]):
        command = [sys.executable, "-m", "nbconvert", *options, "run.ipynb"]
        subprocess.run(command, cwd=folder, env=private_environment(folder), check=True, capture_output=True)
    return folder


def test_an_untrusted_notebook_shows_a_picture_and_a_table(lab, executed):
    text = (executed / "run.ipynb").read_text(encoding="utf-8")
    assert WIDGET not in json.dumps(json.loads(text)["cells"])
    (lab.server.root / lab.name).write_text(text, encoding="utf-8")
    lab.open()
    expect(lab.notebook.get_by_text(re.compile("tea +COMPLETED"))).to_be_visible()
    picture = lab.notebook.locator(".jp-OutputArea img")
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.naturalWidth") > 0
    expect(lab.player).to_have_count(0)
    expect(lab.notebook.locator(".cf-output")).to_be_visible()
    assert lab.notebook.locator(".cf-output").inner_text() == "one\ntwo"


def test_exported_html_plays_offline(lab, executed):
    lab.page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
    lab.page.goto((executed / "run.html").as_uri())
    expect(lab.card).to_have_attribute("data-status", "COMPLETED")
    lab.scrub_back_to_boiling()

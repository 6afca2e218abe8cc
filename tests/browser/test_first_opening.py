"""What a newcomer sees after `cfkernel lab`, with no settings of their own."""

import sys

from browser.jupyter_server import quiet_lines, serve
from playwright.sync_api import expect


def test_the_index_opens_with_no_pop_up_nothing_remote_and_no_noise(page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serve([sys.executable, "-m", "cfkernel.cli", "lab", "course"], tmp_path) as server:
        page.goto(f"{server.url}?token={server.token}")
        expect(page.locator(".cm-content[data-language=cfml]").first).to_be_visible(timeout=90_000)
        expect(page).to_have_title("00-index.ipynb - JupyterLab")
        expect(page.get_by_text("CFML (cfkernel) | Idle")).to_be_visible(timeout=90_000)
        assert page.locator(".Toastify__toast, .jp-Dialog").count() == 0
        page.goto(server.notebook_url(server.write_notebook("python.ipynb", ["6 * 7"], kernel="python3")) + "&reset")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible(timeout=90_000)
        page.locator(".jp-CodeCell .cm-content:visible").click()
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-OutputArea-output:visible")).to_have_text("42", timeout=90_000)
        page.close()
    assert server.log.read_text(encoding="utf-8").splitlines() == quiet_lines(server)
    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []


def test_the_launcher_lists_the_editions_own_kernel_first(page, tmp_path):
    with serve([sys.executable, "-m", "cfkernel.cli", "lab", "course", "--language", "ms"], tmp_path) as server:
        page.goto(f"{server.url}lab?token={server.token}")
        first = page.locator(".jp-LauncherCard[data-category=Notebook]").first
        expect(first).to_have_attribute("title", "CFML (cfkernel, Bahasa Melayu)", timeout=90_000)

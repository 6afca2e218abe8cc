"""What a newcomer sees after `cfkernel lab`, with no settings of their own."""

import sys

from browser.jupyter_server import serve
from playwright.sync_api import expect


def test_the_index_opens_with_no_pop_up_and_nothing_remote(page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serve([sys.executable, "-m", "cfkernel.cli", "lab", "course"], tmp_path) as server:
        page.goto(f"{server.url}?token={server.token}")
        expect(page.locator(".cm-content[data-language=cfml]").first).to_be_visible(timeout=90_000)
        expect(page).to_have_title("00-index.ipynb - JupyterLab")
        expect(page.get_by_text("CFML (cfkernel) | Idle")).to_be_visible(timeout=90_000)
        assert page.locator(".Toastify__toast, .jp-Dialog").count() == 0
        page.close()
    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []

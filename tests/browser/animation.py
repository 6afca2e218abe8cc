"""Records the README's animation in real JupyterLab: `uv run --with pillow python tests/browser/animation.py`."""

import io
import os
import shutil
import tempfile
from pathlib import Path

from jupyter_server import jupyter_server
from PIL import Image
from playwright.sync_api import expect, sync_playwright

TARGET = Path(__file__).parents[2] / "docs/animation.webp"
CELL = """%%cfml --seed 4 --speed 0.25
request.seats = 10;
for (who in ["ali", "mei", "raj"]) {
    thread name=who {
        sleep(randRange(2, 6) * 100);
        var left = request.seats;
        sleep(400);
        request.seats = left - 1;
        thread.booked = true;
    }
}
threadJoin();
writeOutput("Three were booked, and #request.seats# are left.");"""
LIVE_FRAME_MS = 350
STEP_MS = 1300


def scenes(page):
    """Acts as a user does, and yields how long to show each frame for."""
    player = page.locator(".player:visible")
    page.locator(".jp-Cell .cm-content").click()
    yield 2000
    page.keyboard.press("Control+Enter")
    expect(player).to_be_in_viewport(ratio=0.9)
    while player.get_attribute("data-state") != "ended":
        yield LIVE_FRAME_MS
        page.wait_for_timeout(LIVE_FRAME_MS)
    expect(page.locator(".jp-InputPrompt")).to_have_text("[1]:")
    expect(player).to_be_in_viewport(ratio=0.99)
    yield 1500
    player.locator('[data-action="steps"]').click()
    player.locator('[data-action="zoom"]').click()
    page.keyboard.press("Home")
    for _ in range(int(player.locator('[data-role="scrubber"]').get_attribute("max"))):
        page.keyboard.press("ArrowRight")
        sentence = player.locator('[data-role="sentence"]').inner_text()
        if "request.seats" in sentence and not sentence.startswith("page"):
            yield STEP_MS
    player.locator('[data-action="findings"]').click()
    yield 4000


def main():
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, jupyter_server(Path(folder)) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM") or "chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(server.notebook_url(server.write_notebook("seats.ipynb", [CELL])))
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        panel = page.locator(".jp-NotebookPanel").bounding_box()
        shots = [(page.screenshot(clip=panel), ms) for ms in scenes(page)]
    first, *rest = (Image.open(io.BytesIO(shot)) for shot, _ in shots)
    durations = [ms for _, ms in shots]
    first.save(TARGET, save_all=True, append_images=rest, duration=durations, quality=85, minimize_size=True)
    print(f"{TARGET.name}: {len(shots)} frames, {TARGET.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()

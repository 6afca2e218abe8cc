"""How soon the site gives a first result in a new Chromium, what it downloads, and how fast it searches."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from pages import counter, peterson, philosophers
from playwright.sync_api import Page

from benchmarks import Figure, Row
from benchmarks._chromium import chromium
from benchmarks.starting import CELL, CELL_PRINTS, kernel
from cfkernel.site import serving
from cfkernel.site.build import build_site
from tests.site.engine_page import EnginePage

ONLY_WHEN_NAMED = True
ROUNDS = 3
PATIENCE_MS = 120_000
FIRST_PAGE = CELL.partition("\n")[2].replace("sleep(100);", "")
SEARCHES = {
    "2 threads x 10 increments": counter(2, 10),
    "8 philosophers": philosophers(8),
    "8 philosophers with ordered locks": philosophers(8, ordered=True),
    "Peterson's algorithm": peterson(),
}


@contextmanager
def served(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """The address, and the size of each body as it is sent."""
    sizes: list[int] = []

    def count_and_send(_, body, connection) -> None:
        sizes.append(len(body.getvalue()))
        connection.write(body.getvalue())

    with (
        serving.SiteServer(folder, "127.0.0.1", 0) as server,
        patch.object(serving._Handler, "copyfile", count_and_send),
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.addresses()[0], sizes
        server.shutdown()


@contextmanager
def cold_page() -> Iterator[Page]:
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page
        browser.close()


def wait_for_text(page: Page, selector: str, text: str) -> None:
    """Playwright's own waits look again only twice a second."""
    found = page.locator(selector).get_by_text(text)
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not found.count():
        assert time.monotonic() < deadline, f"{text!r} never appeared"
        page.wait_for_timeout(25)


def visit_playground(url: str, sizes: list[int]) -> tuple[float, float, float]:
    with cold_page() as page:
        sizes.clear()
        began = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.locator(".player").first.wait_for()
        example = time.perf_counter() - began
        page.locator(".cm-content").fill(FIRST_PAGE)
        page.locator("[data-command=run]").click()
        wait_for_text(page, "#outputs[data-state=done]", CELL_PRINTS)
        return example, time.perf_counter() - began, sum(sizes) / 1e6


def visit_course(url: str, sizes: list[int]) -> tuple[float, float]:
    with cold_page() as page:
        sizes.clear()
        began = time.perf_counter()
        page.goto(f"{url}course/lab/index.html?path=en/01-first-thread.ipynb", wait_until="commit")
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(FIRST_PAGE)
        wait_for_text(page, "#jp-main-statusbar", "| Idle")
        page.keyboard.press("Control+Enter")
        wait_for_text(page, ".jp-OutputArea", CELL_PRINTS)
        return time.perf_counter() - began, sum(sizes) / 1e6


def medians(visit: Callable[[], tuple[float, ...]]) -> list[float]:
    return [median(figures) for figures in zip(*(visit() for _ in range(ROUNDS)), strict=True)]


def time_search(run: Callable[[str], str], cell: str) -> float:
    began = time.perf_counter()
    text = run(cell)
    seconds = time.perf_counter() - began
    assert "The search is complete" in text, text
    return seconds


def search_rows(engine_url: str, folder: Path) -> Iterator[Row]:
    with cold_page() as page, kernel("cfkernel", folder) as notebook:
        places = (EnginePage(page, engine_url).text, lambda cell: notebook.run(cell).text)
        for name, program in SEARCHES.items():
            cell = f"%%cfexplore --budget 100 --seed 1\n{program}"
            browser, cpython = zip(*([time_search(run, cell) for run in places] for _ in range(ROUNDS)), strict=True)
            ours, baseline = Figure(min(browser)), Figure(min(cpython), of="CPython")
            yield Row(f"All outcomes of {name} in the browser", ours, baseline, "2.5x at most")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "site")
        build_site(folder)
        with served(folder) as (url, sizes):
            example, first_page, megabytes = medians(partial(visit_playground, url, sizes))
            yield Row("The playground shows its example", Figure(example), target="1 s")
            yield Row("The playground runs a visitor's first page, from cold", Figure(first_page), target="5 s")
            yield Row("Downloaded by then", Figure(megabytes, "MB"), target="10 MB")
            first_cell, megabytes = medians(partial(visit_course, url, sizes))
            yield Row("The course runs its first cell, from cold", Figure(first_cell), target="10 s")
            yield Row("Downloaded by then", Figure(megabytes, "MB"))
            yield from search_rows(f"{url}engine/{next((folder / 'engine').iterdir()).name}/", Path(name))

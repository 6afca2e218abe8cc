"""What a JupyterLab page holds after a cell with a live widget has run a thousand times, beside its first runs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from browser import reruns
from browser.jupyter_server import jupyter_server

from benchmarks import Figure, Row
from benchmarks._chromium import chromium

ONLY_WHEN_NAMED = True
FIRST_RUNS = 5
RUNS = 1000


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, jupyter_server(Path(name)) as server, chromium() as browser:
        cell = reruns.Reruns(browser.new_page(), server, "again.ipynb", reruns.BACKGROUND)
        cell.run(FIRST_RUNS)
        before = cell.counts()
        cell.run(RUNS)
        for kind, count in cell.counts().items():
            baseline = Figure(before[kind], "", f"after {FIRST_RUNS} runs")
            yield Row(f"JupyterLab after {RUNS:,} more runs of a cell: {kind}", Figure(count, ""), baseline)

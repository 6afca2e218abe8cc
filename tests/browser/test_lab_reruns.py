"""Running a cell again leaves nothing behind in the page. `python -m benchmarks rerunning` does it 1,000 times."""

import pytest
from browser import reruns
from browser.jupyter_server import jupyter_server

RUNS = 6


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("reruns")) as running:
        yield running


@pytest.mark.parametrize("name", ["BACKGROUND", "STEPPED"])
def test_nothing_grows_with_the_runs(page, server, name):
    cell = reruns.Reruns(page, server, f"{name}.ipynb", getattr(reruns, name))
    cell.run(2)
    before = cell.counts()
    cell.run(RUNS)
    growth = {kind: count - before[kind] for kind, count in cell.counts().items()}
    assert page.evaluate("modelsMade()") >= RUNS
    # The counts wander, since the last run is still live. A leak adds one of its kind in each run, or 400 nodes.
    assert growth["DOM nodes"] < 150 * RUNS, growth
    assert [kind for kind in ("listeners", "observers", "timers", "widget models") if growth[kind] >= RUNS] == [], (
        growth
    )

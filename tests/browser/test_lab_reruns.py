"""Running a cell again leaves nothing behind in the page. `python -m benchmarks rerunning` does it 1,000 times."""

import pytest
from browser import reruns
from browser.jupyter_server import jupyter_server

RUNS = 6
ROUNDS = 3


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("reruns")) as running:
        yield running


@pytest.mark.parametrize("name", ["BACKGROUND", "STEPPED"])
def test_nothing_grows_with_the_runs(page, server, name):
    cell = reruns.Reruns(page, server, f"{name}.ipynb", getattr(reruns, name))
    cell.run(2)
    # JupyterLab builds parts of itself late, once. A leak shows in every round, with one of its kind for each run.
    growing, counts = ["DOM nodes", "listeners", "observers", "timers", "widget models"], [cell.counts()]
    while growing and len(counts) <= ROUNDS:
        cell.run(RUNS)
        counts.append(cell.counts())
        growing = [kind for kind in growing if counts[-1][kind] - counts[-2][kind] >= RUNS]
    assert growing == [], counts
    assert page.evaluate("modelsMade()") <= 2, "the kernel's one channel, and its layout"

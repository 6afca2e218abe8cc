"""How soon a first result comes: from a new kernel, from a warm one, and from the command line."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from unittest.mock import patch

from browser.jupyter_server import private_environment
from jupyter_client import KernelManager

from benchmarks import Figure, Row
from cfkernel.lucee.engine import Lucee, Site
from cfkernel.lucee.errors import Unavailable
from cfkernel.lucee.jars import missing_jars
from cfkernel.lucee.java import find_java
from tests.jupyter.client import PATIENCE, Notebook

STARTS = 3
WARM_RUNS = 50
SMALL_PAGE = """<cfscript>
request.n = 0;
for (name in ["a", "b"]) thread name=name { lock name="n" timeout=5 { request.n++; } }
threadJoin();
writeOutput(request.n);
</cfscript>"""
CELL = """%%cfml --speed 0
request.sold = 0;
request.buyers = [];
function sell(buyer) {
    lock name="till" timeout=5 {
        request.sold++;
        arrayAppend(request.buyers, uCase(buyer));
    }
}
for (name in ["ana", "ben", "cai"]) {
    thread name=name buyer=name {
        for (k = 1; k <= 3; k++) {
            sleep(100);
            sell(attributes.buyer);
        }
        thread.bought = k - 1;
    }
}
threadJoin();
writeOutput("#request.sold# sold to #arrayLen(request.buyers)#");
writeOutput(", #ana.bought# of them to Ana");"""
CELL_PRINTS = "9 sold to 9, 3 of them to Ana"


@contextmanager
def kernel(name: str, folder: Path) -> Iterator[Notebook]:
    """`wait_for_ready` ends with a fixed wait, which would flatter a ratio. This ends with the first output."""
    manager = KernelManager(kernel_name=name)
    manager.start_kernel(cwd=str(folder), env=private_environment(folder), stderr=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels()
        while not client.iopub_channel.msg_ready():
            client.kernel_info(reply=True, timeout=PATIENCE)
        yield Notebook(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def seconds_for_cell(notebook: Notebook, code: str, prints: str) -> float:
    began = time.perf_counter()
    cell = notebook.run(code)
    seconds = time.perf_counter() - began
    assert prints in cell.text, cell.outputs
    notebook.cells.clear()
    return seconds


def first_cell(name: str, code: str, prints: str, folder: Path) -> float:
    began = time.perf_counter()
    with kernel(name, folder) as notebook:
        seconds_for_cell(notebook, code, prints)
        return time.perf_counter() - began


def warm_cell(name: str, code: str, prints: str, folder: Path) -> float:
    with kernel(name, folder) as notebook:
        return median(seconds_for_cell(notebook, code, prints) for _ in range(WARM_RUNS))


def command(page: Path) -> float:
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "cfkernel.cli", "run", page], capture_output=True, check=True)
    assert done.stdout.strip() == b"2"
    return time.perf_counter() - began


def cold_lucee() -> float:
    with Lucee() as lucee:
        began = time.perf_counter()
        assert lucee.run(Site(SMALL_PAGE)).output.strip() == "2"
        return time.perf_counter() - began


def has_lucee() -> bool:
    """A benchmark downloads nothing."""
    with suppress(Unavailable):
        return bool(find_java()) and not missing_jars()
    return False


def in_turn(*works: Callable[[], float]) -> list[float]:
    """Median times. The works take turns, so that a busy spell slows them alike. A first round fills caches."""
    rounds = [[work() for work in works] for _ in range(STARTS + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, PYTHONPYCACHEPREFIX=f"{name}/bytecode"):
        # Python keeps its bytecode, as it does for an installed package.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = Path(name)
        cfml, python = ("cfkernel", CELL, CELL_PRINTS, folder), ("python3", "6 * 7", "42", folder)

        ours, stock = in_turn(lambda: first_cell(*cfml), lambda: first_cell(*python))
        work = "Kernel start to the first thread cell's result"
        yield Row(work, Figure(ours), Figure(stock, of="Python kernel"), "2x at most")

        page = folder / "page.cfm"
        page.write_text(SMALL_PAGE, encoding="utf-8")
        ours, *lucee = in_turn(lambda: command(page), *[cold_lucee] * has_lucee())
        baseline = Figure(lucee[0], of="Lucee from cold") if lucee else None
        yield Row("`cfkernel run` on a small thread page", Figure(ours), baseline, "0.25x at most")

        baseline = Figure(warm_cell(*python), of="`6 * 7` in a Python kernel")
        sleepless = CELL.replace("%%cfml --speed 0\n", "").replace("sleep(100);", "price = k * 5;")
        for how, cell in (("with no sleeps", sleepless), ("with `--speed 0`", CELL)):
            ours = warm_cell("cfkernel", cell, CELL_PRINTS, folder)
            yield Row(f"A 20-line thread cell in a warm kernel, {how}", Figure(ours), baseline, "50 ms")

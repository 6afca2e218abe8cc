"""What a class costs a server: one kernel, and then many that start and run a lesson at the same moment."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from threading import Barrier
from typing import NamedTuple

import nbformat
import psutil
from browser.jupyter_server import jupyter_server, private_environment
from jupyter_client import KernelManager

from benchmarks import ROOT, Figure, Row

ONLY_WHEN_NAMED = True
KERNELS = 30
LESSON = ROOT / "notebooks/solutions/en/07-deadlock.ipynb"
PATIENCE = 900
MB = 1e6


class Reading(NamedTuple):
    """`own` is the memory that a process shares with no other, and so what one more of them costs."""

    wall: float
    cpu: float
    resident: float
    own: float


def read(process: psutil.Process, began: float, cpu_before: float = 0.0) -> Reading:
    wall, times, memory = time.monotonic() - began, process.cpu_times(), process.memory_full_info()
    return Reading(wall, times.user + times.system - cpu_before, memory.rss / MB, memory.uss / MB)


def learner(cells: list[str], folder: Path, together: Barrier) -> tuple[Reading, Reading]:
    """Readings once the kernel is ready, and once it has run every cell."""
    manager = KernelManager(kernel_name="cfkernel")
    began = time.monotonic()
    manager.start_kernel(cwd=str(folder), env=private_environment(folder))
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(PATIENCE)
        process = psutil.Process(manager.provisioner.pid)
        started = read(process, began)
        together.wait()
        began = time.monotonic()
        for cell in cells:
            reply = client.execute_interactive(cell, timeout=PATIENCE, output_hook=lambda _: None)["content"]
            if reply["status"] != "ok":
                raise RuntimeError(f"A cell failed with {reply.get('evalue')}:\n{cell}")
        finished = read(process, began, started.cpu)
        together.wait()
        return started, finished
    except BaseException:
        together.abort()
        raise
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def measure(count: int, cells: list[str], folder: Path) -> list[Reading]:
    """The median readings of `count` learners, after start-up and after the lesson."""
    together = Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(learner, cells, folder, together) for _ in range(count)]
    if errors := {repr(error) for future in futures if (error := future.exception())}:
        raise RuntimeError("\n".join(errors))
    stages = zip(*(future.result() for future in futures), strict=True)
    return [Reading(*map(median, zip(*readings, strict=True))) for readings in stages]


def rows() -> Iterator[Row]:
    cells = [cell.source for cell in nbformat.read(LESSON, as_version=4).cells if cell.cell_type == "code"]
    with tempfile.TemporaryDirectory() as name:
        alone, crowded = measure(1, cells, Path(name)), measure(KERNELS, cells, Path(name))
        began = time.monotonic()
        with jupyter_server(Path(name)):
            server = read(psutil.Process().children()[-1], began)
    measures = [("wall time", "s"), ("processor time", "s"), ("resident memory", "MB"), ("unshared memory", "MB")]
    for stage, one, many in zip(("start-up", "lesson 7"), alone, crowded, strict=True):
        for (what, unit), baseline, value in zip(measures, one, many, strict=True):
            work = f"Each of {KERNELS} kernels at once: {stage}, {what}"
            yield Row(work, Figure(value, unit), Figure(baseline, unit, "one kernel"))
    yield Row("An idle JupyterLab: start-up, processor time", Figure(server.cpu))
    yield Row("An idle JupyterLab: unshared memory", Figure(server.own, "MB"))

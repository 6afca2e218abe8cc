"""What a class costs a server: one kernel, and then many that start and run a lesson at the same moment.

python tests/course/bench_class.py [--kernels 30] [--lesson 07-deadlock]
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from threading import Barrier
from typing import NamedTuple

import nbformat
import psutil
from jupyter_client import KernelManager

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS))

from browser.jupyter_server import jupyter_server, private_environment  # noqa: E402

PATIENCE = 900
MB = 1e6


class Reading(NamedTuple):
    """`own` is the memory that a process shares with no other, and so what one more of them costs."""

    wall: float
    cpu: float
    resident: float
    own: float


def read(process, began, cpu_before=0.0):
    wall, times, memory = time.monotonic() - began, process.cpu_times(), process.memory_full_info()
    return Reading(wall, times.user + times.system - cpu_before, memory.rss / MB, memory.uss / MB)


def learner(cells, folder, together):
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


def measure(count, cells, folder):
    load, together = psutil.getloadavg()[0], Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(learner, cells, folder, together) for _ in range(count)]
    if errors := {repr(error) for future in futures if (error := future.exception())}:
        sys.exit("\n".join(errors))
    print(f"{count} at once; load average {load:.1f} before and {psutil.getloadavg()[0]:.1f} after")
    for stage, readings in zip(("start", "lesson"), zip(*(f.result() for f in futures), strict=True), strict=True):
        wall, cpu, resident, own = zip(*readings, strict=True)
        print(
            f"  {stage}: wall {median(wall):.1f} s (slowest {max(wall):.1f}),"
            f" CPU {median(cpu):.1f} s each ({sum(cpu):.0f} in all),"
            f" resident {median(resident):.0f} MB each, own {median(own):.0f} MB each ({sum(own):.0f} in all)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=30)
    parser.add_argument("--lesson", default="07-deadlock")
    args = parser.parse_args()
    notebook = nbformat.read(TESTS.parent / "notebooks/solutions/en" / f"{args.lesson}.ipynb", as_version=4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    print(f"{args.lesson}, {len(cells)} cells; {psutil.cpu_count()} cores; Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as name:
        for count in (1, args.kernels):
            measure(count, cells, Path(name))
        began = time.monotonic()
        with jupyter_server(Path(name)):
            server = read(psutil.Process().children()[0], began)
        print(f"An idle JupyterLab: wall {server.wall:.1f} s, CPU {server.cpu:.1f} s, own {server.own:.0f} MB")


if __name__ == "__main__":
    main()

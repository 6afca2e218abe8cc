"""Times the whole `cfkernel explore` command, beside `cfkernel run` on the same file:  python bench_search.py"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from pages import counter, peterson, philosophers

PROGRAMS = {
    "2 threads x 10 increments": counter(2, 10),
    "3 threads x 3 increments": counter(3, 3),
    "5 philosophers": philosophers(),
    "5 philosophers, ordered locks": philosophers(ordered=True),
    "8 philosophers": philosophers(8),
    "Peterson": peterson(),
    "Peterson, writes swapped": peterson(swapped=True),
}


def timed(command, path):
    """The best of three."""
    best = float("inf")
    for _ in range(3):
        began = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "cfkernel.cli", command, path, "--json"], capture_output=True)
        best = min(best, time.perf_counter() - began)
    return best, json.loads(done.stdout)


def main():
    print("| Program | Outcomes | States | Complete | Seconds | Times one run |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "program.cfs")
        for name, text in PROGRAMS.items():
            path.write_text(text, encoding="utf-8")
            (one_run, _), (seconds, found) = timed("run", path), timed("explore", path)
            counts = f"{len(found['outcomes'])} | {found['states']:,} | {'yes' if found['complete'] else 'no'}"
            print(f"| {name} | {counts} | {seconds:.1f} | {seconds / one_run:.1f} |", flush=True)


if __name__ == "__main__":
    main()

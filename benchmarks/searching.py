"""The whole `cfkernel explore` command, beside `cfkernel run` on the same file."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pages import counter, peterson, philosophers

from benchmarks import Figure, Row, best_time

TARGET = "2 s, complete"
PROGRAMS = [
    ("2 threads x 10 increments", counter(2, 10), TARGET),
    ("8 philosophers", philosophers(8), TARGET),
    ("8 philosophers with ordered locks", philosophers(8, ordered=True), TARGET),
    ("8 philosophers who sleep between forks", philosophers(8, between="sleep(10);"), TARGET),
    ("Peterson's algorithm", peterson(), ""),
]


def _command(name: str, path: Path, printed: list[str]) -> None:
    arguments = [sys.executable, "-m", "cfkernel.cli", name, str(path), "--json"]
    printed.append(subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True).stdout)


def rows() -> Iterator[Row]:
    printed: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "program.cfs")
        for name, text, target in PROGRAMS:
            path.write_text(text, encoding="utf-8")
            one_run, search = (
                best_time(partial(_command, command, path, printed), clock=time.perf_counter)
                for command in ("run", "explore")
            )
            found = json.loads(printed[-1])
            work = f"{'All' if found['complete'] else 'Only some'} outcomes of {name} ({found['states']:,} states)"
            yield Row(work, Figure(search), Figure(one_run, of="one run"), target)

"""Marks 100 submissions of three exercises. No two answers are the same text, so each of the 300 is judged."""

import io
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from random import Random

from exercises.classes import LOCKED, TEACHER, save, stock, tickets, till

from benchmarks import Figure, Row
from cfkernel.cli import main

ONLY_WHEN_NAMED = True
CHOICES = [
    [tickets(), tickets(), tickets("request.sold++;"), tickets(f'lock name="all" timeout=5 {{ {LOCKED} }}')],
    [stock(), stock(), stock("threadJoin();")],
    [till(), till(), till("")],
]


def rows() -> Iterator[Row]:
    random = Random(1)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for number in range(100):
            save(root / "in" / f"{number}.ipynb", [f"{random.choice(each)}\n// {number}" for each in CHOICES])
        began, used = time.monotonic(), sum(os.times()[:4])
        with redirect_stdout(io.StringIO()):
            main(["grade", str(save(root / "lesson.ipynb", TEACHER)), str(root / "in"), "--out", name])
        wall, cpu = time.monotonic() - began, sum(os.times()[:4]) - used
        size = (root / "lesson-marks.html").stat().st_size
    yield Row("Marking 100 submissions, wall time", Figure(wall), Figure(cpu, of="processor time"))
    yield Row("The report of their marks", Figure(size / 1e6, "MB"))

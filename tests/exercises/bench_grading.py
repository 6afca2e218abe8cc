"""Marks 100 submissions of three exercises. No two answers are the same text, so each of the 300 is judged."""

import os
import tempfile
import time
from pathlib import Path
from random import Random

import psutil
from classes import LOCKED, TEACHER, save, stock, tickets, till

from cfkernel.cli import main

CHOICES = [
    [tickets(), tickets(), tickets("request.sold++;"), tickets(f'lock name="all" timeout=5 {{ {LOCKED} }}')],
    [stock(), stock(), stock("threadJoin();")],
    [till(), till(), till("")],
]

if __name__ == "__main__":
    random = Random(1)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for number in range(100):
            save(root / "in" / f"{number}.ipynb", [f"{random.choice(each)}\n// {number}" for each in CHOICES])
        load, began = psutil.getloadavg()[0], time.monotonic()
        main(["grade", str(save(root / "lesson.ipynb", TEACHER)), str(root / "in"), "--out", name])
        seconds, size = time.monotonic() - began, (root / "lesson-marks.html").stat().st_size
    print(f"{seconds:.1f} s on {os.cpu_count()} cores, with a load of {load:.1f} at the start")
    print(f"{sum(os.times()[:4]):.1f} s of processor time; a report of {size / 1e6:.1f} MB")

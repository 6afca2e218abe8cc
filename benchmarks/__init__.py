"""The project's benchmarks: `python -m benchmarks [NAME ...]`. docs/speed.md gives the method.

Each module here is a topic, unless its name starts with `_`. A topic has `rows()`, which yields `Row`s. One that takes
long sets `ONLY_WHEN_NAMED = True`. Topics may import the helpers in tests/, as the tests do.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))


@dataclass(frozen=True)
class Figure:
    """`unit` is "s" for any time, or such as "MB" or "a second". `of` says what a baseline is: "plain Python"."""

    value: float
    unit: str = "s"
    of: str = ""

    def __str__(self) -> str:
        value, unit = (self.value * 1000, "ms") if self.unit == "s" and self.value < 1 else (self.value, self.unit)
        number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return f"{number} {unit}".rstrip() + (f" ({self.of})" if self.of else "")


@dataclass(frozen=True)
class Row:
    """The baseline is measured in the same run and in the same unit. The target is in words: "10x at most"."""

    work: str
    measured: Figure
    baseline: Figure | None = None
    target: str = ""

    def cells(self) -> list[str]:
        ratio = f"{self.measured.value / self.baseline.value:.2f}x" if self.baseline and self.baseline.value else ""
        return [self.work, str(self.measured), str(self.baseline or ""), ratio, self.target]


def best_time(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time) -> float:
    """The least of several timings, in seconds, since other jobs on the machine can only add to one."""
    timings = []
    for _ in range(repeats):
        began = clock()
        work()
        timings.append(clock() - began)
    return min(timings)

"""Measures the memory and processor time of whichever run is taking steps.

One step can hold a thousand passes of a loop, and each can take a hundred megabytes. So the measuring is done from an
OS thread, which ends by itself when no steps are taken. It changes nothing in a run that is within its limits.
"""

from __future__ import annotations

import gc
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psutil import Process

LOOK_SECONDS = 0.02
_IDLE_LOOKS = 10
_MEGABYTE = 1_000_000
_GROWTH_BETWEEN_COLLECTIONS = 200 * _MEGABYTE


class Watchdog:
    __slots__ = ("_least_memory", "awake", "countdown", "stepping")

    def __init__(self) -> None:
        # The thread that last began a step. It is forgotten at the first look after that step.
        self.stepping: Any = None
        # The passes that are left to the latest fast loop, which is a loop that counts its own fuel.
        self.countdown: Iterator[int] = iter(())
        self.awake = False
        self._least_memory = math.inf

    def wake(self) -> None:
        import psutil

        process = psutil.Process()
        first = (process, process.memory_info().rss, time.process_time())
        threading.Thread(target=self._watch, args=first, name="cfkernel watchdog", daemon=True).start()
        self.awake = True

    def _watch(self, process: Process, memory: int, seconds: float) -> None:
        idle = 0
        try:
            while idle < _IDLE_LOOKS:
                time.sleep(LOOK_SECONDS)
                memory_before, seconds_before = memory, seconds
                memory, seconds = process.memory_info().rss, time.process_time()
                idle = 0 if self._charge(memory - memory_before, seconds - seconds_before) else idle + 1
                if not idle:
                    self._collect_if_grown(memory)
        finally:
            self.awake = False

    def _collect_if_grown(self, memory: int) -> None:
        """Python collects by the number of new objects, so a few huge strings of past runs could pile up unseen."""
        self._least_memory = min(self._least_memory, memory)
        if memory > self._least_memory + _GROWTH_BETWEEN_COLLECTIONS:
            self._least_memory = memory
            gc.collect()

    def _charge(self, memory: int, seconds: float) -> bool:
        """Returns whether there was a run to charge."""
        thread = self.stepping
        if thread is None:
            return False
        usage = thread.job.usage
        usage.add("megabytes", memory / _MEGABYTE)
        if thread.machine.current is not thread:
            # Time between steps goes on drawing, or on other cells.
            self.stepping = None
            return True
        usage.add("seconds", seconds)
        if usage.passed:
            # Its step now ends at the next pass, call or shared access. The machine puts this right as it refuses.
            thread.fuel, thread.machine.preemptible = 0, True
            deque(self.countdown, maxlen=0)
        return True


WATCHDOG = Watchdog()

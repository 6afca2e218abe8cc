"""A host with no OS thread, no psutil and no real clock, as a browser's would be but repeatable."""

import asyncio
from datetime import datetime
from itertools import count
from pathlib import PurePath

from cfkernel.machine.host import Host
from cfkernel.values.errors import Refusal


class FakeHost(Host):
    """Each reading of a clock moves it by `tick`. Memory in use is whatever `weigh` says."""

    def __init__(self, tick=0.0, files=None):
        super().__init__()
        self.tick = tick
        self.now = self.processor = 0.0
        self.weigh = lambda: 0
        self.interrupt_at = None
        self.pauses = []
        self.files = {PurePath(name): text.encode() for name, text in (files or {}).items()}
        self._seeds = count(7)

    def monotonic(self):
        self.now += self.tick
        return self.now

    def processor_time(self):
        self.processor += self.tick
        return self.processor

    def date(self):
        return datetime(2031, 5, 6, 7, 8, 9)

    def memory(self):
        return self.weigh()

    def sleep(self, seconds):
        self.now += seconds

    async def sleep_async(self, seconds):
        self.pauses.append(self.now)
        self.sleep(seconds)
        await asyncio.sleep(0)

    def fresh_seed(self):
        return next(self._seeds)

    def entries(self, folder):
        inside = [file.relative_to(folder).parts for file in self.files if folder in file.parents]
        return {parts[0]: len(parts) > 1 for parts in inside}

    def read(self, file):
        return self.files[file]

    def send(self, request, timeout):
        raise Refusal("There is no network here.", "http")

    def interrupted(self):
        if self.interrupt_at is None or self.now < self.interrupt_at:
            return False
        self.interrupt_at = None
        return True

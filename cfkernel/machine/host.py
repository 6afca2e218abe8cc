"""All that a session needs of the real world. `cfkernel.cpython` is the usual host."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import PurePath
from typing import Any

from cfkernel.machine.meter import Meter, Metered


class RealCall(ABC):
    """Work outside the machine, whose length is not known until it ends."""

    @abstractmethod
    def elapsed(self) -> int:
        """Microseconds of real time since it began, or until it ended."""

    @abstractmethod
    def done(self) -> bool: ...

    @property
    @abstractmethod
    def outcome(self) -> Any:
        """It must be done."""


class Host(ABC):
    """A session shares its host with its forks and searches, and with no other session."""

    # One pass can double a string, so a run can overshoot its memory by two to the power of this.
    passes_between_looks = 1
    # A slow host shows an interrupted search at once, and leaves its runs and their stories until they are opened.
    hurries_after_stop = False

    def __init__(self) -> None:
        self.meter = Meter(self.memory, self.processor_time, self.new_lock())

    @staticmethod
    def new_lock() -> AbstractContextManager[object]:
        """A host that looks at the meter from an OS thread gives a re-entrant lock."""
        return nullcontext()

    @abstractmethod
    def monotonic(self) -> float:
        """Seconds."""

    @abstractmethod
    def processor_time(self) -> float:
        """Seconds."""

    @abstractmethod
    def date(self) -> datetime:
        """In UTC, with no zone attached."""

    @abstractmethod
    def memory(self) -> int:
        """Bytes in use."""

    @abstractmethod
    def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def sleep_async(self, seconds: float) -> None:
        """Even for no time, it lets the event loop run."""

    @abstractmethod
    def fresh_seed(self) -> int: ...

    @abstractmethod
    def entries(self, folder: PurePath) -> Mapping[str, bool]:
        """A folder's files and folders, each with whether it is a folder. It is empty if there is no such folder."""

    @abstractmethod
    def read(self, file: PurePath) -> bytes:
        """Raises OSError."""

    def size(self, file: PurePath) -> int:
        """Raises OSError."""
        return len(self.read(file))

    def resolved(self, path: PurePath) -> PurePath:
        """Where a path really leads. A host whose files can be links must follow them here."""
        return path

    @abstractmethod
    def send(self, request: Any, timeout: int) -> RealCall:
        """Starts an `HttpRequest`, which may take `timeout` microseconds. A host with no network raises a Refusal."""

    def interrupted(self) -> bool:
        """Whether the user has asked to stop since the last call. It is for a host that has no signals."""
        return False

    def watch(self, machine: Metered) -> None:
        """Enforces the measured limits. It is called in a step: at its start, and when fuel is under `least_fuel`.

        This way needs no OS thread. A host that can look at the meter from one sets `machine.watched` instead.
        """
        machine.least_fuel = max(1, machine.current.fuel + 1 - self.passes_between_looks)
        self.meter.add(machine)
        self.meter.look()

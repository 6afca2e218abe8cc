"""Judges answers in other processes, which can be stopped when one takes too much time or memory."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from cfkernel.grading.exercises import Exercise
from cfkernel.machine.limits import MEGABYTE
from cfkernel.messages import say

_POLL_SECONDS = 0.05
Task = tuple[Exercise, str]


@dataclass(frozen=True, slots=True)
class Limits:
    """For one answer. The seconds are the processor's, so a busy computer does not use them up."""

    seconds: float = 60
    megabytes: int = 1000


@dataclass(frozen=True, slots=True, eq=False)
class Mark:
    """A verdict as plain data. `trace` is the breaking schedule's.

    `note` is on the choice of answer. `edition` is that of the course whose rules were used in place of the teacher's.
    """

    status: str
    reason: str
    message: str
    answer: str | None = None
    findings: tuple[str, ...] = ()
    trace: dict[str, Any] | None = None
    note: str = ""
    edition: int | None = None

    @property
    def remarks(self) -> list[str]:
        by_edition = "" if self.edition is None else say("grade.edition", edition=self.edition)
        return [remark for remark in (by_edition, self.note) if remark]

    @property
    def depends_on_computer(self) -> bool:
        return self.reason in ("time", "memory", "limit", "crash")


def _mark(exercise: Exercise, answer: str) -> Mark:
    try:
        verdict = exercise.check(answer)
        trace = verdict.witness.trace() if verdict.witness else None
    except Exception as fault:
        return Mark("undecided", "crash", say("grade.fault", fault=f"{type(fault).__name__}: {fault}"), answer)
    return Mark(verdict.status, verdict.reason, verdict.message, answer, verdict.findings, trace)


def _serve(pipe: Connection) -> None:
    # Ctrl-C reaches every process of the terminal, and it is the parent that stops the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            pipe.send(_mark(*pipe.recv()))


class _Worker:
    """It is spawned on every system, as it must be on Windows. Its first message says that it is ready."""

    def __init__(self, limits: Limits) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._usage = psutil.Process(self._process.pid)
        self._limits = limits
        self._seconds_before = 0.0
        self.index: int | None = None

    @property
    def _seconds(self) -> float:
        times = self._usage.cpu_times()
        return times.user + times.system

    @property
    def _megabytes(self) -> float:
        return self._usage.memory_info().rss / MEGABYTE

    def give(self, index: int, task: Task) -> None:
        self.index = index
        # If it has just died, its pipe says so next.
        with suppress(OSError, psutil.Error):
            self._seconds_before = self._seconds
            self.pipe.send(task)

    def excess(self) -> tuple[str, str] | None:
        """The limit that its answer has passed, and a sentence on it."""
        limits = self._limits
        with suppress(psutil.Error):
            if self._megabytes > limits.megabytes:
                return "memory", say("grade.memory", most=limits.megabytes)
            if self._seconds - self._seconds_before > limits.seconds:
                return "time", say("grade.time", most=f"{limits.seconds:g}")
        return None

    @property
    def bloated(self) -> bool:
        """What one answer left behind must not count against the next."""
        with suppress(psutil.Error):
            return self._megabytes > self._limits.megabytes / 2
        return True

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def mark_all(tasks: Sequence[Task], jobs: int, limits: Limits) -> Iterator[tuple[int, Mark]]:
    """Each task's number and mark, as they come."""
    waiting = list(enumerate(tasks))[::-1]
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.index is not None for worker in workers):
            while waiting and len(workers) < min(jobs, len(tasks)):
                workers.append(_Worker(limits))
            ready = wait([worker.pipe for worker in workers], _POLL_SECONDS)
            for worker in list(workers):
                index, mark, stopped = worker.index, None, None
                if worker.pipe in ready:
                    try:
                        mark = worker.pipe.recv()
                    except (EOFError, OSError):
                        if index is None:
                            raise RuntimeError(say("grade.no-worker")) from None
                        stopped = "crash", say("grade.crash")
                elif index is None or (stopped := worker.excess()) is None:
                    continue
                if stopped or not waiting or (index is not None and worker.bloated):
                    worker.stop()
                    workers.remove(worker)
                else:
                    worker.give(*waiting.pop())
                if index is not None and stopped is not None:
                    yield index, Mark("undecided", *stopped, tasks[index][1])
                elif index is not None and mark is not None:
                    yield index, mark
    finally:
        for worker in workers:
            worker.stop()

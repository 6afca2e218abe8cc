"""The options of a run."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import dataclass, fields, replace

from cfkernel.machine.schedule import Schedule
from cfkernel.messages import say
from cfkernel.server.addresses import Address
from cfkernel.values.usage import UsageError

__all__ = ["Options", "ThreadsAlive", "UsageError"]
MOST_REQUESTS = 1000


class ThreadsAlive(UsageError):  # noqa: N818
    def __init__(self, names: list[str]) -> None:
        listed = ", ".join(names[:10]) + ", …" * (len(names) > 10)
        super().__init__(say("usage.threads-running", threads=listed))
        self.names = names


@dataclass(frozen=True, slots=True)
class Options:
    seed: int | None = None
    schedule: str | None = None
    java: int = 21
    network: bool = False
    requests: int | None = None
    # The Python variables that were copied in, which a replay must copy in again.
    inputs: tuple[str, ...] = ()
    # Each as `--request` takes it.
    pages: tuple[str, ...] = ()
    # A longer schedule is unwieldy to copy, and the seed repeats the run as well.
    longest_replay: int = 160

    @staticmethod
    def given(args: Namespace) -> Options:
        """Those of a magic's or a command's arguments that are options of a run."""
        options = Options(**{each.name: getattr(args, each.name) for each in fields(Options) if each.name in args})
        return replace(options, inputs=tuple(options.inputs), pages=tuple(options.pages))

    def as_recorded(self) -> Options:
        """With the options that its schedule stands for, in place of that schedule."""
        if (was := self.checked_schedule()) is None:
            return self
        return replace(self, schedule=None, seed=was.seed, java=was.java, requests=was.requests, pages=was.pages)

    def page_options(self) -> list[str]:
        return [word for page in self.pages for word in ("--request", page)]

    def checked_schedule(self) -> Schedule | None:
        """Raises UsageError for options that make no sense."""
        if self.java != 17 and self.java < 21:
            raise UsageError(say("usage.java"))
        if self.seed is not None and not 0 <= self.seed < 10**20:
            raise UsageError(say("usage.seed"))
        if self.requests is not None and not 1 <= self.requests <= MOST_REQUESTS:
            raise UsageError(say("usage.requests", most=MOST_REQUESTS))
        if self.pages and self.requests is not None:
            raise UsageError(say("usage.request.or-requests"))
        _check_pages(self.pages)
        if self.schedule is None:
            return None
        schedule = Schedule.parse(self.schedule)
        if self.seed not in (None, schedule.seed):
            raise UsageError(say("usage.seed-or-schedule"))
        if self.java == 17 and schedule.java != 17:
            raise UsageError(say("usage.schedule.java"))
        if self.requests not in (None, schedule.requests):
            raise UsageError(say("usage.schedule.requests", requests=self.requests))
        if self.pages and self.pages != schedule.pages:
            raise UsageError(say("usage.schedule.pages"))
        _check_pages(schedule.pages)
        return schedule


def _check_pages(pages: tuple[str, ...]) -> None:
    if len(pages) > MOST_REQUESTS:
        raise UsageError(say("usage.request.many", most=MOST_REQUESTS))
    for page in pages:
        Address.parse(page)

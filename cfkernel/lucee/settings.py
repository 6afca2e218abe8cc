"""The options that `%%lucee` and `cfkernel lucee` share."""

from __future__ import annotations

import argparse
import math
from dataclasses import dataclass

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.values.usage import UsageError

DEFAULT_TIMEOUT = 60.0
MOST_RUNS = 100_000


@dataclass(frozen=True, slots=True)
class Settings:
    """`timeout` is the seconds for one run on Lucee. `budget` is those for one of ours, and for our search."""

    runs: int = 1
    seed: int | None = None
    network: bool = False
    timeout: float = DEFAULT_TIMEOUT
    budget: float = 10.0
    requests: int | None = None
    pages: tuple[str, ...] = ()

    @staticmethod
    def given(args: argparse.Namespace) -> Settings:
        return Settings(args.runs, args.seed, args.network, args.timeout, args.budget, args.requests, tuple(args.pages))

    def __post_init__(self) -> None:
        if not 1 <= self.runs <= MOST_RUNS:
            raise UsageError(say("option.runs", most=f"{MOST_RUNS:,}"))
        for option, seconds in (("--timeout", self.timeout), ("--budget", self.budget)):
            if not 0 < seconds < math.inf:
                raise UsageError(say("option.seconds", option=option))


def add_lucee_options(parser: argparse.ArgumentParser) -> None:
    usual = Settings()
    parser.add_argument("--runs", type=int, default=usual.runs, metavar="N", help=Later("help.lucee.runs"))
    parser.add_argument("--seed", type=int, metavar="N", help=Later("help.lucee.seed"))
    for name, default, key in (
        ("--timeout", usual.timeout, "help.lucee.timeout"),
        ("--budget", usual.budget, "help.lucee.budget"),
    ):
        parser.add_argument(name, type=float, default=default, metavar="SECONDS", help=Later(key, default=default))

"""The options that the magics and the commands share. Every command's start waits for this module's imports."""

import math
from argparse import ArgumentParser, Namespace

from cfkernel.messages import say
from cfkernel.values.usage import UsageError


def add_server_options(parser: ArgumentParser) -> None:
    parser.add_argument("--requests", type=int, metavar="N", help="run it as N simultaneous requests")
    parser.add_argument(
        "--java", type=int, default=21, metavar="N", help="17 makes terminate a forced stop (default: 21)"
    )
    add_network_option(parser)


def add_network_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--network", action="store_true", help="let cfhttp send real requests to URLs that have no mock"
    )


def add_replay_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="repeat the run that has this seed")
    parser.add_argument("--schedule", metavar="S", help="repeat the run that has this schedule")


def add_search_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--predict",
        nargs="+",
        action="extend",
        default=[],
        metavar="TEXT",
        help="the outputs you expect, deadlock or error",
    )
    parser.add_argument("--budget", type=float, default=10.0, metavar="SECONDS", help="when to give up (default: 10)")
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers (default: 1)")


def search_seconds(args: Namespace) -> float:
    if not 0 < args.budget < math.inf:
        raise UsageError(say("option.seconds", option="--budget"))
    return float(args.budget)

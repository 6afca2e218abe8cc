"""The options that the magics and the commands share. Every command's start waits for this module's imports."""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from cfkernel.messages import LANGUAGES, language, say
from cfkernel.messages.parsers import Later
from cfkernel.values.usage import UsageError

if TYPE_CHECKING:
    from cfkernel.analysis.search import Reduction


def add_language_option(parser: ArgumentParser) -> None:
    """For a command. `cli.main` has acted on it before any parser runs, so that help and complaints follow it too."""
    parser.add_argument("--language", choices=LANGUAGES, default=language(), help=Later("help.language"))


def add_server_options(parser: ArgumentParser) -> None:
    add_requests_options(parser)
    parser.add_argument("--java", type=int, default=21, metavar="N", help=Later("help.java"))
    add_network_option(parser)


def add_requests_options(parser: ArgumentParser) -> None:
    parser.add_argument("--requests", type=int, metavar="N", help=Later("help.requests"))
    add_request_option(parser)


def add_request_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--request",
        dest="pages",
        action="append",
        default=[],
        metavar="[USER@]PATH[?QUERY]",
        help=Later("help.request"),
    )


def add_network_option(parser: ArgumentParser) -> None:
    parser.add_argument("--network", action="store_true", help=Later("help.network"))


def add_replay_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help=Later("help.seed"))
    parser.add_argument("--schedule", metavar="S", help=Later("help.schedule"))


def add_search_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--predict",
        nargs="+",
        action="extend",
        default=[],
        metavar="TEXT",
        help=Later("help.predict"),
    )
    parser.add_argument("--fix", action="store_true", help=Later("help.fix"))
    parser.add_argument("--budget", type=float, default=10.0, metavar="SECONDS", help=Later("help.budget"))
    parser.add_argument("--seed", type=int, metavar="N", help=Later("help.search-seed"))
    parser.add_argument("--without", action="append", default=[], metavar="NAME", help=Later("help.without"))


def search_seconds(args: Namespace) -> float:
    if not 0 < args.budget < math.inf:
        raise UsageError(say("option.seconds", option="--budget"))
    return float(args.budget)


def search_reductions(args: Namespace) -> Reduction:
    from cfkernel.analysis.search import EVERY_REDUCTION

    known = {str(each.name).lower(): each for each in EVERY_REDUCTION} | {"all": EVERY_REDUCTION}
    left = EVERY_REDUCTION
    for name in args.without:
        if name.lower() not in known:
            raise UsageError(say("option.without", name=repr(name), names=", ".join(known)))
        left &= ~known[name.lower()]
    return left

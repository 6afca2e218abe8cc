"""`cfkernel explore`: list every outcome that a page can have."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from cfkernel.cli.pages import INTERRUPTED, open_page, print_output, run_command, take_a_page
from cfkernel.run_options import add_search_options, search_seconds

if TYPE_CHECKING:
    from cfkernel.analysis.search import Exploration

_BAR_CHARACTERS = 30


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "explore",
        help="list every outcome that a page can have",
        description="List every outcome that a page can have. Ctrl+C stops the search and keeps what it has found.",
        epilog="Exit status: 0 whatever the outcomes are, or 1 for a page that cannot be run, or 2 for a wrong call.",
        allow_abbrev=False,
    )
    add_search_options(parser)
    parser.add_argument("--check-states", action="store_true", help="check the search itself against real runs (slow)")
    take_a_page(parser, explore_file)


def explore_file(args: argparse.Namespace) -> int:
    from cfkernel.analysis.search import Budget, StateCheck, explore
    from cfkernel.session import Options

    seconds = search_seconds(args)
    session, text, style = open_page(args)
    options = Options.given(args)
    scenario = session.scenario(text, options, name=args.file.name, style=style)
    has_bar = sys.stderr.isatty()
    check = StateCheck() if args.check_states else None
    result = explore(scenario, Budget(seconds, report=_draw_bar if has_bar else None), check=check)
    if has_bar:
        print(" " * (_BAR_CHARACTERS + 2), end="\r", file=sys.stderr, flush=True)
    if args.json:
        print_output(json.dumps(_report(result, args.predict) | ({"check": check.as_json()} if check else {})) + "\n")
    else:
        _print_verdict(result, args)
        if check and not result.error:
            print_output(
                f"Checked against real runs: {check.steps} steps, and {check.pairs} pairs of states with one key.\n"
            )
    return 1 if result.error else INTERRUPTED if result.stopped == "interrupt" else 0


def _draw_bar(share: float) -> None:
    print(f"[{'#' * round(share * _BAR_CHARACTERS):{_BAR_CHARACTERS}}]", end="\r", file=sys.stderr, flush=True)


def _report(result: Exploration, guesses: list[str]) -> dict[str, Any]:
    from cfkernel.session.run import error_report

    report = result.as_json() | {"error": error_report(result.error, result.scenario.source)}
    if guesses:
        compared = result.compare(guesses)
        report["prediction"] = {
            "right": compared.right,
            "missed": [outcome.as_json() for outcome in compared.missed],
            "impossible": compared.not_found if result.complete else [],
            "not_found": [] if result.complete else compared.not_found,
        }
    return report


def _print_verdict(result: Exploration, args: argparse.Namespace) -> None:
    from cfkernel.messages import say
    from cfkernel.view import errors
    from cfkernel.view.verdict import verdict, verdict_text

    def replay(index: int) -> str:
        return run_command(args, ["--schedule", result.outcomes[index].schedule, *["--network"] * args.network])

    if result.error:
        print(errors.report(result.error), file=sys.stderr)
    else:
        content = verdict(result, args.budget, args.predict)
        print_output(verdict_text(content, replay, for_the_rest=say("explore.more.json")) + "\n")

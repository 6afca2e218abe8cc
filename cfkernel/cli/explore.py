"""`cfkernel explore`: list every outcome that a page can have."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from cfkernel.cli.pages import INTERRUPTED, open_page, print_output, run_command, take_a_page
from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.run_options import add_search_options, search_reductions, search_seconds

if TYPE_CHECKING:
    from cfkernel.analysis.fixes import Repair
    from cfkernel.analysis.search import Exploration, Outcome

_BAR_CHARACTERS, _MOST_SO_FAR = 20, 12


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "explore",
        help=Later("help.command.explore"),
        description=Later("help.command.explore.about"),
        epilog=Later("help.command.explore.status"),
    )
    add_search_options(parser)
    parser.add_argument("--check-states", action="store_true", help=Later("help.command.explore.check-states"))
    take_a_page(parser, explore_file)


def explore_file(args: argparse.Namespace) -> int:
    from cfkernel.analysis.search import Budget, StateCheck, explore
    from cfkernel.analysis.search.harmless import mark_harmless
    from cfkernel.session import Options

    seconds, reductions = search_seconds(args), search_reductions(args)
    session, text, style = open_page(args)
    options = Options.given(args)
    scenario = session.scenario(text, options, name=args.file.name, style=style)
    bar = _Bar() if sys.stderr.isatty() else None
    check = StateCheck() if args.check_states else None
    budget = Budget(seconds, report=bar.draw if bar else None)
    result = explore(scenario, budget, check=check, reductions=reductions, found=bar.add if bar else None)
    mark_harmless(result)
    if bar:
        bar.show("")
    if not args.json:
        _print_verdict(result, args)
        if check and not result.error:
            print_output(say("command.states-checked", steps=check.steps, pairs=check.pairs) + "\n")
    repair = _find_fixes(result, args, bar) if args.fix else None
    if args.json:
        extras = {"check": check.as_json()} if check else {}
        print_output(json.dumps(_report(result, args.predict) | extras | (repair.as_json() if repair else {})) + "\n")
    return 1 if result.error else INTERRUPTED if (repair or result).stopped == "interrupt" else 0


def _find_fixes(result: Exploration, args: argparse.Namespace, bar: _Bar | None) -> Repair:
    """Whoever interrupts the first search does not want a second."""
    from cfkernel.analysis.fixes import Repair, repair
    from cfkernel.view.fixes import progress_text, repair_text

    if result.error or result.stopped == "interrupt":
        return Repair(result, stopped=result.stopped)
    progress = None if bar is None else lambda now: bar.show(f"{_filled(now.share)} {progress_text(now)}")
    found = repair(result, args.predict, seconds=args.budget, progress=progress)
    if bar:
        bar.show("")
    if not args.json:
        print_output(f"\n{repair_text(found)}\n")
    return found


def _filled(share: float) -> str:
    return f"[{'#' * round(share * _BAR_CHARACTERS):{_BAR_CHARACTERS}}]"


class _Bar:
    """One line of a terminal: the share of the budget that is used, and the latest outcomes first."""

    def __init__(self) -> None:
        self._found: list[Outcome] = []
        self._width = 0

    def add(self, outcome: Outcome) -> None:
        self._found.append(outcome)

    def draw(self, share: float) -> None:
        from cfkernel.view.verdict import label

        line = _filled(share)
        if found := self._found:
            latest = "; ".join(map(label, reversed(found[-_MOST_SO_FAR:])))
            line += f" {say('hunt.so-far', count=f'{len(found):,}')} {latest}"
        self.show(line)

    def show(self, line: str) -> None:
        from shutil import get_terminal_size

        # A line that wraps cannot be drawn over, and any letter beyond ASCII may be two columns wide.
        line, room = line[: get_terminal_size().columns], get_terminal_size().columns - 1
        while (width := len(line) + sum(not each.isascii() for each in line)) > room:
            line = line[:-1]
        print(f"{' ' * self._width}\r{line}", end="\r", file=sys.stderr, flush=True)
        self._width = width


def _report(result: Exploration, guesses: list[str]) -> dict[str, Any]:
    from cfkernel.session.run import error_report
    from cfkernel.view.story import Stories

    report = result.as_json() | {"error": error_report(result.error, result.scenario.source)}
    report["story"] = Stories(result, guesses).first()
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
    from cfkernel.view import errors
    from cfkernel.view.story import Stories, story_text
    from cfkernel.view.verdict import verdict, verdict_text

    def replay(index: int) -> str:
        return run_command(args, ["--schedule", result.outcomes[index].schedule, *["--network"] * args.network])

    if result.error:
        print(errors.report(result.error), file=sys.stderr)
    else:
        content = verdict(result, args.budget, args.predict)
        story = story_text(Stories(result, args.predict).first())
        print_output(verdict_text(content, replay, for_the_rest=say("explore.more.json")) + story + "\n")

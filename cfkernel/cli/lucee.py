"""`cfkernel lucee`: run a page on real Lucee, and compare it with ours."""

from __future__ import annotations

import argparse
import json
import sys

from cfkernel.cli.pages import open_page, print_output, take_a_page
from cfkernel.lucee.settings import Settings, add_lucee_options
from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.values.usage import UsageError


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "lucee",
        help=Later("help.command.lucee"),
        description=Later("help.command.lucee.about"),
        epilog=Later("help.command.lucee.status"),
        conflict_handler="resolve",
    )
    take_a_page(parser, run_on_lucee)
    add_lucee_options(parser)
    # These two steer only our machine.
    for option in ("--java", "--sql"):
        parser.add_argument(option, help=argparse.SUPPRESS)


def run_on_lucee(args: argparse.Namespace) -> int:
    from cfkernel.lucee.comparison import compare
    from cfkernel.lucee.engine import Lucee
    from cfkernel.view import lucee as view

    for option in ("java", "sql"):
        if getattr(args, option) is not None:
            raise UsageError(say(f"option.{option}"))
    settings = Settings.given(args)
    session, text, style = open_page(args)
    line = _ProgressLine()
    try:
        with Lucee() as lucee:
            comparison = compare(lucee, session, text, settings, name=args.file.name, style=style, progress=line.draw)
    finally:
        line.clear()
    print_output(json.dumps(comparison.as_json()) + "\n" if args.json else comparison.seen[0].answer.output)
    if not args.json:
        print(view.text(comparison), file=sys.stderr)
    return 1 if any(each.answer.error for each in comparison.seen) else 0


class _ProgressLine:
    """Redrawn in place, so only a terminal gets it."""

    def __init__(self) -> None:
        self._shown = ""

    def draw(self, doing: str, share: float | None) -> None:
        from cfkernel.view.lucee import progress

        self._show(progress(doing, share)["text/plain"])

    def clear(self) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        if sys.stderr.isatty() and text != self._shown:
            print(f"\r{text:<{len(self._shown)}}", end="\r", file=sys.stderr, flush=True)
            self._shown = text

"""`cfkernel run`: run a page or a script at full speed."""

from __future__ import annotations

import argparse
import gc
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfkernel.cli.pages import open_page, print_output, run_command, take_a_page
from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.messages.system import reason_of
from cfkernel.run_options import add_replay_options
from cfkernel.values.usage import UsageError

if TYPE_CHECKING:
    from cfkernel.session import Run


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "run",
        help=Later("help.command.run"),
        description=Later("help.command.run.about"),
        epilog=Later("help.command.run.status"),
    )
    add_replay_options(parser)
    parser.add_argument("--html", type=Path, metavar="OUT", help=Later("help.command.run.html"))
    take_a_page(parser, run_file)


def run_file(args: argparse.Namespace) -> int:
    # What the imports make lives as long as the command, so looking there for garbage, now or later, is wasted time.
    gc.disable()
    from cfkernel.analysis.findings import Findings
    from cfkernel.session import Options
    from cfkernel.view.findings import trace_with_findings

    gc.freeze()
    gc.enable()

    session, text, style = open_page(args)
    if args.html and args.html.exists() and _may_be_read(args.html, args):
        raise UsageError(say("command.would-overwrite", file=args.html))
    options = Options.given(args)
    run = session.start(text, options, name=args.file.name, style=style)
    findings = Findings(run)
    session.finish(run)
    trace = trace_with_findings(run, findings) | {"replay": run_command(args, shlex.split(run.replay_options))}
    if args.json:
        print_output(json.dumps(run.report() | {"findings": trace["findings"]}) + "\n")
    else:
        print_output(_output(run))
        _print_messages(run, trace)
    if args.html:
        _write_player(trace, args)
    return 0 if run.error is None else 1


def _may_be_read(path: Path, args: argparse.Namespace) -> bool:
    from cfkernel.session.folder import CODE_SUFFIXES

    given = filter(None, (args.file, args.mocks, *(args.sql or ())))
    return path.suffix.lower() in CODE_SUFFIXES or any(map(path.samefile, given))


def _output(run: Run) -> str:
    from cfkernel.values.text import printable
    from cfkernel.view.wording import under_its_name

    if not run.requests:
        return run.plain_output
    outputs = ((page.shown_name, printable("".join(page.plain_output))) for page in run.pages)
    return "".join(f"{under_its_name(name, text)}\n" for name, text in outputs if text.strip())


def _print_messages(run: Run, trace: dict[str, Any]) -> None:
    from cfkernel.view import errors, findings, text
    from cfkernel.view.wording import harmless

    parts = [
        harmless("\n".join([*run.notices, *run.logs])),
        text.table(trace) if run.is_worth_showing else "\n".join(findings.finding_lines(trace["findings"])),
        errors.unnoticed_report(run.unnoticed_errors),
        errors.report(run.error) if run.error else "",
    ]
    if any(parts):
        print("\n\n".join(filter(None, parts)), file=sys.stderr)


def _write_player(trace: dict[str, Any], args: argparse.Namespace) -> None:
    from cfkernel.view import saved

    try:
        args.html.write_text(saved.page(trace, args.file.name), encoding="utf-8", errors="replace")
    except OSError as error:
        raise UsageError(say("command.cannot-write", file=args.html, reason=reason_of(error))) from None

"""`cfkernel run`: run a page or a script at full speed."""

from __future__ import annotations

import argparse
import io
import json
import os
import shlex
import sys
from pathlib import Path
from subprocess import list2cmdline
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cfkernel.session import Run
    from cfkernel.syntax import Style

_STYLES: dict[str, Style] = {".cfm": "tags", ".cfml": "tags", ".cfs": "script"}


class _WrongCallError(Exception):
    pass


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "run",
        help="run a .cfm page or a .cfs script",
        description="Run a page at full speed. Its output goes to standard output, and all else to standard error.",
        epilog="Exit status: 0, or 1 for a CFML error on the page, or 2 for a wrong call.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", type=Path, help="a .cfm page or a .cfs script, in UTF-8")
    parser.add_argument("--seed", type=int, metavar="N", help="repeat the run that has this seed")
    parser.add_argument("--schedule", metavar="S", help="repeat the run that has this schedule")
    parser.add_argument("--mocks", type=Path, metavar="FILE", help="a JSON list of replies for cfhttp")
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write the run's player, as one HTML file")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the page's output")
    parser.add_argument("--java", type=int, default=21, metavar="N", help="17 makes terminate a forced stop")
    parser.add_argument("--network", action="store_true", help="let cfhttp send real requests to URLs with no mock")
    parser.add_argument("--requests", help=argparse.SUPPRESS)
    parser.set_defaults(handler=run_file)


def run_file(args: argparse.Namespace) -> int:
    from cfkernel.session import UsageError

    # Windows would otherwise write to a pipe in a code page that lacks most characters, and add carriage returns.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        run = _run(args)
        _print_output(run, as_json=args.json)
        if not args.json:
            _print_messages(run, args)
        if args.html:
            _write_player(run, args)
    except (UsageError, _WrongCallError) as error:
        print(f"cfkernel run: {error}", file=sys.stderr)
        return 2
    return 0 if run.error is None else 1


def _run(args: argparse.Namespace) -> Run:
    from cfkernel.session import Options, Session, UsageError

    if args.requests is not None:
        raise _WrongCallError("--requests is not supported yet.")
    options = Options(seed=args.seed, schedule=args.schedule, java=args.java, network=args.network)
    if args.file.suffix.lower() in (".cfc", ".ipynb"):
        raise _WrongCallError(f"{args.file} is not a page. Give a .cfm page or a .cfs script.")
    text = _read(args.file)
    session = Session()
    if args.mocks:
        try:
            session.mocks.load(_read(args.mocks))
        except UsageError as error:
            raise _WrongCallError(f"{args.mocks}: {error}") from None
    if args.html and args.html.exists() and any(args.html.samefile(path) for path in (args.file, args.mocks) if path):
        raise _WrongCallError(f"--html would write over {args.html}, which this run reads. Give another name.")
    return session.run(text, options, name=args.file.name, style=_STYLES.get(args.file.suffix.lower()))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise _WrongCallError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _WrongCallError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def _print_output(run: Run, *, as_json: bool) -> None:
    text = json.dumps(run.report()) + "\n" if as_json else run.plain_output
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more on its way out, so give it a sink.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if sys.stdout.isatty() and text and not text.endswith("\n"):
        print(file=sys.stderr)


def _print_messages(run: Run, args: argparse.Namespace) -> None:
    from cfkernel.view import errors, text

    parts = [
        "\n".join([*run.notices, *run.logs]),
        text.table(_trace(run, args)) if run.has_threads else "",
        errors.unnoticed_report(run.unnoticed_errors),
        errors.report(run.error) if run.error else "",
    ]
    if any(parts):
        print("\n\n".join(filter(None, parts)), file=sys.stderr)


def _write_player(run: Run, args: argparse.Namespace) -> None:
    from cfkernel.view import saved

    try:
        args.html.write_text(saved.page(_trace(run, args), args.file.name), encoding="utf-8", errors="replace")
    except OSError as error:
        raise _WrongCallError(f"cannot write {args.html}: {error.strerror}") from None


def _trace(run: Run, args: argparse.Namespace) -> dict[str, Any]:
    """The run's trace, with a command in place of the magic line that repeats it."""
    words = ["cfkernel", "run", str(args.file), *run.replay_options.split()]
    words += ["--mocks", str(args.mocks)] if args.mocks else []
    return {**run.trace, "replay": list2cmdline(words) if os.name == "nt" else shlex.join(words)}

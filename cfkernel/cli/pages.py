"""What the commands that take a page share: its options, reading it, and printing."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.messages.system import reason_of
from cfkernel.run_options import add_language_option, add_server_options
from cfkernel.values.usage import UsageError

if TYPE_CHECKING:
    from cfkernel.session import Session
    from cfkernel.syntax import Style

INTERRUPTED = 130
Handler = Callable[[argparse.Namespace], int]


def take_a_page(parser: argparse.ArgumentParser, handler: Handler) -> None:
    """A `UsageError` from the handler is a wrong call."""
    parser.add_argument("file", metavar="FILE", type=Path, help=Later("help.command.file"))
    parser.add_argument("--mocks", type=Path, metavar="FILE", help=Later("help.command.mocks"))
    parser.add_argument("--sql", type=Path, action="append", metavar="FILE", help=Later("help.command.sql"))
    parser.add_argument("--json", action="store_true", help=Later("help.command.json"))
    add_server_options(parser)
    add_language_option(parser)
    parser.set_defaults(handler=partial(_handle, parser.prog, handler))


def _handle(command: str, handler: Handler, args: argparse.Namespace) -> int:
    # Windows would otherwise write to a pipe in a code page that lacks most characters, and add carriage returns.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        return handler(args)
    except UsageError as error:
        from cfkernel.view.wording import harmless

        print(f"{command}: {harmless(str(error))}", file=sys.stderr)
        return 2


def open_page(args: argparse.Namespace) -> tuple[Session, str, Style | None]:
    """A session with the mocks and the database, and the page's text and style."""
    from cfkernel.session import Session
    from cfkernel.session.components import STYLES

    if args.file.suffix.lower() in (".cfc", ".ipynb"):
        raise UsageError(say("command.no-page", file=args.file))
    text = _read(args.file)
    session = Session(args.file.parent)
    if args.mocks:
        mocks = _read(args.mocks)
        try:
            session.mocks.load(mocks)
        except UsageError as error:
            raise UsageError(f"{args.mocks}: {error}") from None
    for path in args.sql or ():
        script = _read(path)
        try:
            session.run_sql(script)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
    return session, text, STYLES.get(args.file.suffix.lower())


def _read(path: Path) -> str:
    from cfkernel.syntax.files import NotUtf8Error, read_text

    try:
        return read_text(path)
    except OSError as error:
        raise UsageError(say("command.cannot-read", file=path, reason=reason_of(error))) from None
    except NotUtf8Error as error:
        raise UsageError(say("command.not-utf8", file=path, line=error.line)) from None


def print_output(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more on its way out, so give it a sink.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if sys.stdout.isatty() and text and not text.endswith("\n"):
        print(file=sys.stderr)


def run_command(args: argparse.Namespace, options: list[str]) -> str:
    """The command that runs the same page, mocks and SQL with these options."""
    from subprocess import list2cmdline

    words = ["cfkernel", "run", str(args.file), *options, *(["--mocks", str(args.mocks)] if args.mocks else [])]
    words += [word for path in args.sql or () for word in ("--sql", str(path))]
    return list2cmdline(words) if os.name == "nt" else shlex.join(words)

"""The `cfkernel` command. Each subcommand is a module with `add_command`, which sets a `handler`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from itertools import pairwise, takewhile

from cfkernel.cli import audit, explore, grade, install, lab, lucee, run, site
from cfkernel.cli.pages import INTERRUPTED
from cfkernel.machine.garbage import rarer_collections
from cfkernel.messages import LANGUAGE_VARIABLE, LANGUAGES, say
from cfkernel.messages.parsers import Later, Parser
from cfkernel.run_options import add_language_option

INTERNAL_FAULT = 70


class _ShowVersion(argparse.Action):
    """The standard action needs the version beforehand, and finding it would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"cfkernel {version('cfkernel')}")
        parser.exit()


def _choose_language(words: Sequence[str]) -> None:
    """`--language` counts wherever it stands. The variable carries it to worker processes and to JupyterLab."""
    for word, following in pairwise([*takewhile(lambda word: word != "--", words), ""]):
        option, attached, value = word.partition("=")
        if option == "--language" and (chosen := value if attached else following) in LANGUAGES:
            os.environ[LANGUAGE_VARIABLE] = chosen


def main(argv: Sequence[str] | None = None) -> int:
    _choose_language(sys.argv[1:] if argv is None else argv)
    parser = Parser(prog="cfkernel", description=Later("help.cfkernel"))
    add_language_option(parser)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help=Later("help.cfkernel.version"))
    subparsers = parser.add_subparsers(title=Later("help.cfkernel.commands"), metavar="COMMAND")
    for command in (lab, site, run, explore, lucee, grade, audit, install):
        command.add_command(subparsers)
    args = parser.parse_args(argv)
    if "handler" not in args:
        parser.print_help(sys.stderr)
        return 2
    # Python would otherwise take a large run apart object by object as it exits.
    atexit.register(gc.freeze)
    try:
        with rarer_collections():
            status: int = args.handler(args)
    except KeyboardInterrupt:
        print(say("command.interrupted"), file=sys.stderr)
        return INTERRUPTED
    except Exception as fault:
        from cfkernel.view.errors import bug_report

        print(bug_report(fault), file=sys.stderr)
        return INTERNAL_FAULT
    return status

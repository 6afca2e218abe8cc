"""The `cfkernel` command. Each subcommand is a module with `add_command`, which sets a `handler`."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence

from cfkernel.cli import explore, grade, install, lab, lucee, run
from cfkernel.cli.pages import INTERRUPTED
from cfkernel.machine.garbage import rarer_collections

INTERNAL_FAULT = 70


class _ShowVersion(argparse.Action):
    """The standard action needs the version beforehand, and finding it would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"cfkernel {version('cfkernel')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cfkernel", description="Watch, rewind and replay CFML threads.", allow_abbrev=False
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in (lab, run, explore, lucee, grade, install):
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
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Exception as fault:
        from cfkernel.view.errors import bug_report

        print(bug_report(fault), file=sys.stderr)
        return INTERNAL_FAULT
    return status

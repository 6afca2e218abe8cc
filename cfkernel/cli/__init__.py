"""The `cfkernel` command. Each subcommand is a module with `add_command`, which sets a `handler`."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cfkernel.cli import explore, grade, install, lab, lucee, run
from cfkernel.cli.pages import INTERRUPTED

INTERNAL_FAULT = 70


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cfkernel", description="Watch, rewind and replay CFML threads.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"cfkernel {version('cfkernel')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in (lab, run, explore, lucee, grade, install):
        command.add_command(subparsers)
    args = parser.parse_args(argv)
    if "handler" not in args:
        parser.print_help(sys.stderr)
        return 2
    try:
        status: int = args.handler(args)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Exception as fault:
        from cfkernel.view.errors import bug_report

        print(bug_report(fault), file=sys.stderr)
        return INTERNAL_FAULT
    return status

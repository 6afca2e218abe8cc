"""`cfkernel audit`: tests a teacher's exercises."""

from __future__ import annotations

import argparse
import os
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.run_options import add_language_option
from cfkernel.values.usage import UsageError

if TYPE_CHECKING:
    from cfkernel.grading.audit import Probe


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("audit", help=Later("help.audit"), description=Later("help.audit.description"))
    parser.add_argument("notebook", type=Path, metavar="NOTEBOOK", help=Later("help.audit.notebook"))
    parser.add_argument("--starters", type=Path, metavar="NOTEBOOK", help=Later("help.audit.starters"))
    add_language_option(parser)
    parser.set_defaults(handler=_handle)


def _handle(args: argparse.Namespace) -> int:
    from cfkernel.grading.audit import audit
    from cfkernel.view.wording import harmless

    try:
        found = audit(args.notebook, args.starters, os.cpu_count() or 1)
    except UsageError as error:
        print(f"cfkernel audit: {harmless(str(error))}", file=sys.stderr)
        return 2
    faulty = [id for id, probes in found.items() if any(each.result == "faulty" for each in probes)]
    lines = [line for id, probes in found.items() for line in (id, *_report(probes), "")]
    lines += [say("audit.no-starters")] * (args.starters is None)
    lines.append(say("audit.faulty", ids=", ".join(faulty)) if faulty else say("audit.sound"))
    print(harmless("\n".join(lines)))
    return 1 if faulty else 0


def _report(probes: list[Probe]) -> Iterator[str]:
    for probe in probes:
        mark, result = probe.mark, say(f"audit.result.{probe.result}")
        verdict = say(f"audit.status.{mark.status}", reason=mark.reason)
        yield f"  {result:7}{say(f'audit.kind.{probe.kind}')}: {verdict}"
        if probe.result == "sound":
            continue
        details = [say(f"audit.advice.{probe.kind}") if mark.status == "passed" else mark.message]
        details += [mark.answer or ""] * (probe.kind not in ("solution", "starter") and probe.result == "faulty")
        yield textwrap.indent("\n".join(details).rstrip(), " " * 9)
    if probes[0].result == "sound" and all(each.kind in ("solution", "starter") for each in probes):
        yield f"  {say('audit.result.doubtful'):7}{say('audit.no-cheats')}"

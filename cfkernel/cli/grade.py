"""`cfkernel grade`: marks a folder of notebooks."""

from __future__ import annotations

import argparse
import math
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.messages.system import reason_of
from cfkernel.run_options import add_language_option
from cfkernel.values.usage import UsageError

# A worker needs about half of this before it has read an answer.
LEAST_MEGABYTES = 100


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("grade", help=Later("help.grade"), description=Later("help.grade.description"))
    add = parser.add_argument
    add("notebook", type=Path, metavar="NOTEBOOK", help=Later("help.grade.notebook"))
    add("folder", type=Path, metavar="FOLDER", help=Later("help.grade.folder"))
    add("--starters", type=Path, metavar="NOTEBOOK", help=Later("help.grade.starters"))
    add("--out", type=Path, default=Path(), metavar="DIR", help=Later("help.grade.out"))
    add("--jobs", type=int, default=os.cpu_count() or 1, metavar="N", help=Later("help.grade.jobs"))
    add("--seconds", type=float, default=60, metavar="S", help=Later("help.grade.seconds"))
    add("--memory", type=int, default=1000, metavar="MB", help=Later("help.grade.memory"))
    add_language_option(parser)
    parser.set_defaults(handler=_handle)


def _handle(args: argparse.Namespace) -> int:
    try:
        _grade(args)
    except UsageError as error:
        _tell(f"cfkernel grade: {error}")
        return 2
    return 0


def _tell(text: str) -> None:
    from cfkernel.view.wording import harmless

    print(harmless(text), file=sys.stderr)


def _grade(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from cfkernel.grading.marking import mark_class
    from cfkernel.grading.submissions import Handins
    from cfkernel.grading.teacher import Teacher
    from cfkernel.grading.workers import Limits
    from cfkernel.view.marks_csv import marks_csv
    from cfkernel.view.marks_page import marks_page

    if args.jobs < 1 or not 0 < args.seconds < math.inf or args.memory < LEAST_MEGABYTES:
        raise UsageError(say("grade.limits", least=LEAST_MEGABYTES))
    table, page = (args.out / f"{args.notebook.stem}-marks.{suffix}" for suffix in ("csv", "html"))
    handins = Handins(args.folder, args.notebook, args.starters, args.out)
    # Said first, since a hidden file can be why the teacher's notebook is refused.
    warnings = list(handins.warnings())
    for warning in warnings:
        _tell(warning)
    teacher = Teacher(args.notebook, args.starters, (args.folder, table, page))
    submissions = handins.read()
    for path in (table, page):
        # A spreadsheet that has the old marks open locks them, which is better heard now than after the wait.
        was_there = path.exists()
        _write(path, b"", "ab")
        if not was_there:
            path.unlink()

    with tqdm(desc=say("grade.progress"), unit="", disable=None, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        marks = mark_class(teacher, submissions, args.jobs, Limits(args.seconds, args.memory), progress)
    _write(table, marks_csv(marks))
    _write(page, marks_page(replace(marks, warnings=warnings + marks.warnings), args.notebook.name))
    _tell(say("grade.done", count=len(submissions), table=table, page=page))
    for notice in marks.notices:
        _tell(notice)


def _write(path: Path, content: bytes, mode: str = "wb") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(content)
    except OSError as fault:
        raise UsageError(say("grade.cannot-write", file=path, reason=reason_of(fault))) from None

"""Runs the search's checking mode on the recorded cases that have threads, and on all the course's code.

Each FILE adds a TOML file of tables with a `script`.
"""

import argparse
import math
import sys
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from course.lessons import NAMES, Reader, lesson
from recorded import CASES, session_for

from cfkernel.analysis.exercises.cases import Case
from cfkernel.analysis.exercises.cases import cases as cases_of
from cfkernel.analysis.exercises.rules import Rules
from cfkernel.analysis.exercises.staging import stage
from cfkernel.analysis.search import Budget, Reduction, StateCheck, explore
from cfkernel.session import Options, Session
from cfkernel.values.errors import CfmlError

# What the test suite checks.
SAMPLES = {
    "cases": ["cfc-static-block-runs-once", *[name for name in CASES if name.startswith("race-")][::4]],
    "course": NAMES[5:6],
    "answers": NAMES[5:6],
}


def cases(names=CASES):
    for name in names:
        session = session_for(case := CASES[name])
        if len(session_for(case).run(case["page"], style="tags", traced=False).job.threads) > 1:
            yield name, session.scenario(case["page"], style="tags")
            if "output_java17" in case:
                yield f"{name} on Java 17", session.scenario(case["page"], Options(java=17), style="tags")


def course(names=NAMES):
    for name in names:
        reader = Reader()
        for code in lesson(name).code("cfml", "puzzle"):
            if cell := reader.read(code):
                # A search starts from a notebook in which no thread is alive.
                reader.session.stop_all()
                options = Options(java=cell.args.java, requests=cell.args.requests)
                yield code.where, reader.session.scenario(cell.body, options)
                if cell.changes_state:
                    reader.session.run(cell.body, cell.options, traced=False)


def answers(names=NAMES):
    for name in names:
        reader = Reader()
        for code in lesson(name).code("cfml", "given", "starter", "solution", "right", "wrong"):
            if code.kind in ("cfml", "given"):
                reader.read(code)
                continue
            rules = Rules.parse(lesson(name).part("check", code.exercise).text)
            # Some wrong answers do not compile.
            with suppress(CfmlError):
                example = next(cases_of(Case.example(rules, **reader.set_up), code.text, None))
                yield code.where, stage(example, code.text).scenario


def scripts(files):
    for file in files:
        for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items():
            yield name, Session().scenario(case["script"])


def check(scenarios, most):
    """The mismatches, and how much was compared. `most` bounds each program's states and checked steps."""
    mismatches, counts = [], Counter()
    for name, scenario in scenarios:
        states = StateCheck(most)
        # Twins would be merged before two ways had led to the very same state.
        found = explore(scenario, Budget(math.inf, most), check=states, reductions=~Reduction.SYMMETRY)
        whole = found.complete and not states.unchecked
        counts.update(programs=1, whole=whole, refused=bool(found.error), steps=states.steps, pairs=states.pairs)
        if states.mismatch:
            mismatches.append(f"{name}: {states.mismatch}")
            print(mismatches[-1], flush=True)
    return mismatches, counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--most", type=int, default=1000, help="steps to check in each program")
    args = parser.parse_args()
    wrong = 0
    groups = {"files": scripts(args.files), "cases": cases(), "cells": course(), "answers": answers()}
    for group, scenarios in groups.items():
        mismatches, counts = check(scenarios, args.most)
        wrong += len(mismatches)
        print(
            f"{group}: {len(mismatches)} mismatches",
            *(f"{count} {name}" for name, count in counts.items()),
            sep=", ",
            flush=True,
        )
    sys.exit(bool(wrong))

"""Compares real Lucee and our machine on generated expressions and calls, or on those of a file.

python tests/differ.py 5000 --seed 7           everything
python tests/differ.py 2000 --only "^list"     some functions; the operators and casts are "^:"
python tests/differ.py --probe FILE            one case a line: an expression, or statements with a `return`
    python tests/differ.py 2100 --record           the sample that the tests check
"""

import argparse
import sys
from collections import Counter, defaultdict
from pathlib import Path

from differential import sample
from differential.engines import on_ours, remembered_or_on_lucee
from differential.generator import Case, generate

from cfkernel.lucee.engine import Lucee
from cfkernel.lucee.errors import Unavailable


def read_probes(path):
    lines = map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
    return [Case("probe", line) for line in dict.fromkeys(lines) if line and not line.startswith("//")]


def show(source, theirs, ours):
    print(f"  {source}")
    for engine, outcome in (("Lucee", theirs), ("ours ", ours)):
        print(f"      {engine} {outcome.text}{outcome.message and f'  ({outcome.message})'}")


def report(cases, theirs, ours, examples):
    tried, differing = Counter(case.topic for case in cases), defaultdict(list)
    for topic, source in cases:
        if theirs[source].text != ours[source].text:
            differing[topic].append(source)
    for topic, sources in sorted(differing.items(), key=lambda each: (-len(each[1]), each[0])):
        print(f"{topic}: {len(sources)} of {tried[topic]} differ")
        for source in sorted(sources, key=len)[:examples]:
            show(source, theirs[source], ours[source])


def report_probes(cases, theirs, ours, agreeing_too):
    for _, source in cases:
        if theirs[source].text != ours[source].text:
            show(source, theirs[source], ours[source])
        elif agreeing_too:
            print(f"= {source}  ->  {theirs[source].text}")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=2000, help="how many cases to generate")
    parser.add_argument("--seed", default="1", help="any text")
    parser.add_argument("--only", default="", metavar="REGEX", help="only functions in whose name this is found")
    parser.add_argument("--examples", type=int, default=3, metavar="N", help="how many to show for each function")
    parser.add_argument("--probe", type=Path, metavar="FILE", help="compare this file's lines")
    parser.add_argument("--all", action="store_true", help="with --probe, show the lines that agree too")
    parser.add_argument("--record", action="store_true", help="write Lucee's outcomes to differential/sample.tsv")
    args = parser.parse_args(argv)
    every = read_probes(args.probe) if args.probe else generate(args.count, args.seed, args.only)
    ours = {case.source: on_ours(case.source) for case in every}
    cases = [case for case in every if ours[case.source] is not None]
    if not cases:
        parser.error("there is no case to compare")
    with Lucee() as lucee:
        if args.record:
            print(f"{sample.record(lucee, [case.source for case in cases]):,} cases on Java {lucee.java.version}")
            return 0
        theirs = remembered_or_on_lucee(lucee, [case.source for case in cases])
    if args.probe:
        report_probes(cases, theirs, ours, args.all)
    else:
        report(cases, theirs, ours, args.examples)
    agreeing = [source for _, source in cases if theirs[source].text == ours[source].text]
    errors = sum(theirs[source].text.startswith("error") for source in agreeing)
    print(
        f"{len(agreeing):,} of {len(cases):,} agree ({len(agreeing) / len(cases):.2%}), {errors:,} of them on an error."
    )
    print(f"{len(every) - len(cases):,} more were random or changed with the day.")
    return 0 if len(agreeing) == len(cases) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Unavailable as reason:
        sys.exit(str(reason))

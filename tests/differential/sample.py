"""A recorded sample of generated cases, which the tests check without Java.

A line of sample.tsv is a case, a tab, and Lucee's outcome; then another tab and the outcome on Java 17, if it differs.
"""

import tomllib
from pathlib import Path

from differential.engines import on_lucee

FILE = Path(__file__).with_name("sample.tsv")
# By some words of their row in docs/differences.md, the cases in which we are known to differ.
KNOWN = tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))
KNOWN_CASES = {source for sources in KNOWN.values() for source in sources}


def read(java=21):
    """Lucee's outcomes by case."""
    rows = (line.split("\t") for line in FILE.read_text(encoding="utf-8").split("\n") if line)
    return {row[0]: row[-1 if java == 17 else 1] for row in rows}


def record(lucee, sources):
    """On Java 17 it keeps the recorded cases, and only adds where they differ."""
    later = read() if lucee.java.option == 17 else {}
    rows = []
    for source, outcome in sorted(on_lucee(lucee, list(later or sources)).items()):
        rows.append("\t".join([source, *dict.fromkeys([later.get(source, outcome.text), outcome.text])]))
    FILE.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")
    return len(rows)

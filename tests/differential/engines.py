"""Runs cases on our machine and on real Lucee."""

import hashlib
import json
import os
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from cfkernel.lucee.engine import Site
from cfkernel.lucee.jars import JARS, cache_folder
from cfkernel.session import Options, Session
from differential.canonical import Outcome, failure, outcome, tree
from differential.generator import body

PRELUDE = Path(__file__).with_name("canonical.cfs").read_text(encoding="utf-8")
CASES_TO_A_PAGE = 200
# Each case runs once, so Java's second compiler would cost more than it saves.
THRIFTY_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def _run(source, later):
    session = Session()
    run = session.start(f"function attempt() {{ {body(source)} }}\nresult = attempt();", Options(seed=0), traced=False)
    run.job.date += later
    session.finish(run)
    if run.error:
        return failure(run.error.type, run.error.message), run.job
    return outcome(tree(session.scopes()["variables"].get("result"))), run.job


def on_ours(source):
    """The outcome, or None if it is random or changes with the day."""
    try:
        result, job = _run(source, timedelta())
        varies = job.read_clock and _run(source, timedelta(days=400, seconds=25_031.5))[0].text != result.text
    except Exception as fault:
        return failure("in Python", repr(fault))
    return None if varies or job.used_random else result


def _page(sources):
    """The case at index n is on line n + 1."""
    functions = "\n".join(f"function attempt{at}() {{ {body(source)} }}" for at, source in enumerate(sources))
    every = f'for (n = 0; n < {len(sources)}; n++) arrayAppend(outcomes, canonicalOutcome(variables["attempt" & n]));'
    ending = f"outcomes = []; {every} writeOutput(chr(10) & serializeJSON(outcomes));"
    return f"<cfscript>{functions}\n{PRELUDE}\n{ending}</cfscript>"


def _batch(lucee, sources):
    """A case that spoils its page is run alone. The error's line points to it, or else halving finds it."""
    if not sources:
        return {}
    answer = lucee.run(Site(_page(sources)), timeout=120)
    if answer.error is None:
        trees = json.loads(answer.output.rpartition("\n")[2], strict=False)
        return dict(zip(sources, map(outcome, trees), strict=True))
    if len(sources) == 1:
        return {sources[0]: failure(answer.error["type"], answer.error["message"])}
    line = answer.error["line"] or 0
    if 1 <= line <= len(sources):
        parts = sources[: line - 1], sources[line - 1 : line], sources[line:]
    else:
        parts = sources[: len(sources) // 2], sources[len(sources) // 2 :]
    return {source: result for part in parts for source, result in _batch(lucee, part).items()}


def on_lucee(lucee, sources):
    """Outcomes by source."""
    found = {}
    for start in range(0, len(sources), CASES_TO_A_PAGE):
        found |= _batch(lucee, sources[start : start + CASES_TO_A_PAGE])
    return found


def remembered_or_on_lucee(lucee, sources):
    """Lucee's answers are kept beside its jars, so that trying the same cases after a fix starts no JVM."""
    os.environ.setdefault("JAVA_TOOL_OPTIONS", THRIFTY_JAVA)
    engine = hashlib.sha256(f"{JARS[0].name} {lucee.java.version} {PRELUDE}".encode()).hexdigest()[:16]
    cache_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder() / "differential.sqlite", timeout=60)) as store:
        store.execute(
            "CREATE TABLE IF NOT EXISTS outcomes (engine, source, text, message, PRIMARY KEY (engine, source))"
        )
        query = "SELECT text, message FROM outcomes WHERE engine = ? AND source = ?"
        found = {each: Outcome(*row) for each in sources for row in store.execute(query, (engine, each)).fetchall()}
        fresh = on_lucee(lucee, [source for source in sources if source not in found])
        with store:
            rows = [(engine, source, *result) for source, result in fresh.items()]
            store.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", rows)
    return found | fresh

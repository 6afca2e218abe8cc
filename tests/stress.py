"""Stresses containers on real Lucee, and records in stress.toml how often each probe went wrong.

    python tests/stress.py                  every probe, in about two minutes
    python tests/stress.py "ordered" sort   those whose names have one of these words

A probe's `c` starts as `start`. Either two workers each run `both` 5,000 times, with `w` and `i`, and `right` then
judges the round; or one thread repeats `rival`, with `n`, while another repeats `attempt`, which may set `right`.
"""

import json
import sys
from pathlib import Path

import tomlkit

from cfkernel.lucee.engine import Lucee, Site

PROBES = Path(__file__).with_suffix(".toml")
MILLISECONDS = 1500
FILES = {"Box.cfc": "component { function own() { return variables; } function statics() { return static; } }"}
HELPERS = """
function ownLocal() { var a = 1; return local; }
function ownArguments(a = 1) { return arguments; }
function keyed(c, n) { for (var i = 1; i <= n; i++) c["k#i#"] = 0; return c; }
function zeros(n) { var a = []; a.set(1, n, 0); return a; }
function rows(n) { var q = queryNew("a,b"); for (var i = 1; i <= n; i++) q.addRow([i, i]); return q; }
function whole(q) { for (var row in q) if (row.a != row.b || row.a == "") return false; return true; }
function drained(c) {
    var found = 0;
    for (var w in [1, 2]) for (var i = 1; i <= 5000; i++) found += structDelete(c, "w#w#_#i#", true);
    return found == 10000;
}
function meet(started) { started.incrementAndGet(); while (started.get() < 2) {} }
function sharedLocal() {
    var id = createUUID();
    var started = new java.util.concurrent.atomic.AtomicInteger();
    var i = 0; var j = 0;
    thread name="a#id#" separateScopes=false { meet(started); for (i = 1; i <= 5000; i++) local["w1_#i#"] = 1; }
    thread name="b#id#" separateScopes=false { meet(started); for (j = 1; j <= 5000; j++) local["w2_#j#"] = 1; }
    thread action="join" name="a#id#,b#id#";
    return drained(local);
}
function tally(attempt, c) {
    var seen = {tries: 0, faults: 0, errors: {}};
    var until = getTickCount() + %d;
    while (getTickCount() < until) {
        seen.tries++;
        try { if (!attempt(c)) seen.faults++; }
        catch (any e) { seen.faults++; seen.errors[listLast(e.type, ".")] = true; }
    }
    writeOutput(serializeJSON([seen.tries, seen.faults, seen.errors.keyArray()]));
}
"""
BOTH = """
tally(function() {
    var c = %(start)s;
    var started = new java.util.concurrent.atomic.AtomicInteger();
    [1, 2].each(function(w) {
        meet(started);
        for (var i = 1; i <= 5000; i++) { %(both)s }
    }, true);
    return %(right)s;
}, "");
"""
BESIDE = """
subject = %(start)s;
stop = new java.util.concurrent.atomic.AtomicBoolean();
function rival(c) { for (var n = 1; !stop.get(); n++) { %(rival)s } }
thread name="other" { rival(variables.subject); }
tally(function(c) { var right = true; %(attempt)s return right; }, subject);
stop.set(true);
thread action="join" name="other" throwOnError=true;
"""


def stress(lucee, probe):
    script = HELPERS % MILLISECONDS + (BOTH if "both" in probe else BESIDE) % probe
    (answer,) = lucee.runs(Site(f"<cfscript>{script}</cfscript>", FILES), 1)
    if answer.error:
        raise RuntimeError(answer.error["message"])
    tries, faults, errors = json.loads(answer.output)
    return {"tries": int(tries), "faults": int(faults), "errors": sorted(errors)}


def main(words):
    document, lucee = tomlkit.parse(PROBES.read_text(encoding="utf-8")), Lucee()
    for name, probe in document.items():
        if not words or any(word in name for word in words):
            probe["lucee"] = tomlkit.inline_table()
            probe["lucee"].update(stress(lucee, probe.unwrap()))
            print(name, probe["lucee"], flush=True)
            PROBES.write_text(tomlkit.dumps(document), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(sys.argv[1:])

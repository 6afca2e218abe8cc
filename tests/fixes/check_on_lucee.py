"""Runs the first fix of each finding's test program, and of each of starters.toml, on real Lucee under stress.

Lucee's copy pauses at random between its statements. The program as it was is run in the same way, to tell whether that
stress can show its bug at all.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import tomllib
from pathlib import Path

from course.lessons import fold
from findings.support import URL, table

from cfkernel.analysis.exercises import Rules, check
from cfkernel.analysis.exercises.staging import component_in, session_with
from cfkernel.analysis.fixes import repair
from cfkernel.analysis.search import Budget, explore
from cfkernel.analysis.search.harmless import mark_harmless
from cfkernel.lucee.engine import Lucee, Site
from cfkernel.lucee.pages import as_page
from cfkernel.session import Mock, Options

PAGE, MOST_STATES, SEARCH_SECONDS, SECONDS = "page.cfm", 10_000, 10, 30
# The starters that fail for these reasons are slow, and have no bug.
ONLY_SLOW = ("serial", "slow")
# Unlike a sleep, this neither throws at an interrupt nor clears it.
_PAUSE = 'createObject("java", "java.util.concurrent.locks.LockSupport").parkNanos(max(0, randRange(-9, 9)) * 100000)'
_TOKEN = re.compile(r"""//.*|"[^"]*"|'[^']*'|(?:[=(,:\[]|return)\s*\{|;\s*else\b|[(){};]""")
# The engines' own keys, and those of a thread that hold times, traces or a name that the engine may choose.
_SKIPPED_KEYS = (
    "applicationName,cfkernel_value,cflock,cfhttp,childThreads,elapsedTime,error,interrupted,name,priority,"
    "stackTrace,startTime,virtual"
)
# A race inside Lucee's cfhttp, which docs/http.md describes.
_LUCEES_OWN_RACE = "cannot be modified from outside the owner thread"
_LAST_LOOK = """
function lookAt(value) {
    if (isSimpleValue(value)) return value;
    var parts = [];
    if (isArray(value)) for (var item in value) parts.append(isNull(item) ? "null" : lookAt(item));
    else if (isStruct(value)) {
        for (var key in value) {
            if (listFindNoCase("SKIPPED", key) || isNull(value[key]) || isCustomFunction(value[key])) continue;
            if (isStruct(value[key]) && structKeyExists(value[key], "statusCode")) continue;
            parts.append(lcase(key) & "=" & lookAt(value[key]));
        }
        parts.sort("text");
    }
    return "(" & parts.toList(" ") & ")";
}
function lookLast() {
    threadJoin();
    var threads = [];
    if (isDefined("cfthread")) {
        for (var name in cfthread) threads.append(lookAt(cfthread[name]) & (cfthread[name].error.message ?: ""));
    }
    threads.sort("text");
    writeOutput(" | " & lookAt([variables, request, application]) & threads.toList(" "));
}
lookLast();
""".replace("SKIPPED", _SKIPPED_KEYS)


@dataclass(frozen=True)
class Patient:
    """A starter has `rules`, and the `solution` that its outputs are held to."""

    name: str
    code: str
    mocks: tuple
    components: dict = field(default_factory=dict)
    rules: Rules | None = None
    solution: str = ""
    has_bug: bool = True

    def answered(self, answer):
        if component := component_in(answer):
            return replace(self, code=self.rules.page, components=self.components | dict([component]))
        return replace(self, code=answer)

    def edited(self, files):
        components = {name: str(files.get(f"{name}.cfc", text)) for name, text in self.components.items()}
        return replace(self, code=str(files.get(PAGE, self.code)), components=components)

    @property
    def answer(self):
        name, _ = component_in(self.solution) or (None, None)
        return f"%%cfc {name}\n{self.components[name]}" if name else self.code

    def search(self):
        session, rules = session_with(self.mocks, self.components, None), self.rules
        if rules and rules.given:
            session.run(rules.given)
        scenario = session.scenario(self.code, Options(requests=rules and rules.requests), name=PAGE)
        return explore(scenario, Budget(SEARCH_SECONDS, MOST_STATES))

    def as_one_page(self):
        """With its results in sight. Threads stand in for requests, whose pages here share only `application`."""
        code, rules = self.code, self.rules
        if rules is None:
            return replace(self, code=code + (f"<cfscript>{_LAST_LOOK}</cfscript>" if _is_tags(code) else _LAST_LOOK))
        if rules.requests:
            numbers, body = [*range(1, rules.requests + 1)], code.replace("url.request", "attributes.number")
            code = f'for (n in {numbers}) thread name="r#n#" number=n {{ {body} }}\n'
            code += (
                f'thread action="join" throwOnError=true;\nfor (n in {numbers}) writeOutput(cfthread["r#n#"].output);'
            )
        return replace(self, code=(rules.given or "") + code, rules=None)


def patients():
    for name, case in table("faults.toml").items():
        yield Patient(name, case["code"], (Mock(URL, "42"),))
    for name, case in tomllib.loads(Path(__file__).with_name("starters.toml").read_text(encoding="utf-8")).items():
        mocks = tuple(Mock(**each) for each in case.get("mocks", ()))
        setting = (mocks, case.get("components", {}), Rules.parse(case["rules"]), case["solution"])
        yield Patient(f"starter/{name}", "", *setting, case["why"] not in ONLY_SLOW).answered(case["code"])


def _is_tags(code):
    return code.lstrip().startswith("<")


def with_pauses(code):
    if _is_tags(code):
        return re.sub(r"(?=<cf(?:set|lock|if|return|output)\b)", f"<cfset {_PAUSE}>", code)
    in_block = [True]

    def pause(match):
        token = match[0]
        if token[-1] in "({":
            in_block.extend([False] * token.count("(") + [token == "{"] * token.endswith("{"))
        elif token in ")}":
            in_block.pop()
        return f"{token} {_PAUSE};" if token in "{;" and in_block[-1] else token

    return _TOKEN.sub(pause, code)


def outcomes_on(lucee, page, runs):
    components = {name: with_pauses(text) for name, text in page.components.items()}
    session = session_with(page.mocks, {}, None)
    site = Site(as_page(with_pauses(page.code), None), {f"{n}.cfc": t for n, t in components.items()}, session.mocks)
    for answer in lucee.runs(site, runs):
        yield f"error: {answer.error['message']}" if answer.error else fold(answer.output)


def _on_lucee(lucee, patient, fixed, right, runs):
    """Its faults, and whether the program as it was gave something that the fix cannot."""
    page = fixed.as_one_page()
    search = page.search()
    if search.error:
        return [f"we cannot run it: {search.error}"], False
    listed = {outcome.output for outcome in search.outcomes if not outcome.failed}
    faults, partly = [], " in a search that did not finish" * (not search.complete)
    for output, count in Counter(outcomes_on(lucee, page, runs)).items():
        if _LUCEES_OWN_RACE in output:
            print(f"{patient.name}: {count} runs are left out, since they met Lucee's own race after cfhttp")
        elif output not in listed:
            faults.append(f"Lucee gave {output!r} {count} times, and we list {sorted(listed)[:3]}{partly}")
        elif right is not None and output not in right:
            faults.append(f"Lucee gave {output!r} {count} times, and the solution gives {sorted(right)}")
    return faults, any(each not in listed for each in outcomes_on(lucee, patient.as_one_page(), runs))


def examine(lucee, patient, runs):
    """For each way of asking: its first fix or None, what was seen of it, and its faults."""
    search, ways, right, seen = patient.search(), {"": []}, None, {}
    mark_harmless(search)
    if patient.rules:
        right = {outcome.output for outcome in patient.answered(patient.solution).search().outcomes}
        ways[" with a prediction"] = sorted(right)
    for way, guesses in ways.items():
        fix = next(iter(repair(search, guesses, seconds=SECONDS).fixes), None)
        if fix is None:
            yield way, None, ["no fix" if patient.has_bug else "no bug, and no fix"], []
            continue
        fixed = patient.edited(fix.files)
        if (texts := frozenset(fix.files.items())) not in seen:
            seen[texts] = _on_lucee(lucee, patient, fixed, right, runs)
        faults, bites = seen[texts]
        notes = ["proven" if fix.proven else "not proven", "not right on Lucee" if faults else "right on Lucee"]
        notes += ["the stress shows the bug"] * bites
        if patient.rules:
            verdict = check(patient.rules, fixed.answer, mocks=patient.mocks, components=patient.components)
            notes.append(f"the exercise's check says {verdict.reason}")
        yield way, fix, notes, faults + ["it had no bug"] * (not patient.has_bug)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the programs whose names have one of these")
    parser.add_argument("--runs", type=int, default=60)
    args, names, failed = parser.parse_args(), defaultdict(list), False
    with Lucee() as lucee:
        for patient in patients():
            if args.words and not any(word in patient.name for word in args.words):
                continue
            for way, fix, notes, faults in examine(lucee, patient, args.runs):
                print(f"{patient.name}{way}: {'; '.join([fix.title, *notes] if fix else notes)}", flush=True)
                print("".join(f"    FAULT {fault}\n" for fault in faults), end="")
                failed = failed or bool(faults)
                for note in notes:
                    names[f"starters{way}" if patient.rules else "findings' programs", note].append(patient.name)
    for (group, note), listed in sorted(names.items()):
        is_usual = note in ("proven", "right on Lucee", "the stress shows the bug") or note.endswith(" ok")
        print(f"{len(listed):4} {group}: {note}" + f" ({', '.join(listed)})" * (not is_usual))
    return failed


if __name__ == "__main__":
    sys.exit(main())

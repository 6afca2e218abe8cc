"""Writes atomic.md from the registry of built-ins and from tests/stress.toml:  uv run python docs/make_atomic.py"""

import tomllib
from collections import defaultdict
from pathlib import Path

import cfkernel.compiler  # noqa: F401 (it registers evaluate and its kin)
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS, Builtin
from cfkernel.runtime.iteration import ENTRY_LOOP, FOR_LOOP
from cfkernel.session import Session
from cfkernel.values.audits import THROUGH_KEYS
from cfkernel.values.effects import Audit, Reads
from cfkernel.values.guards import COPY_THEIR_KEYS, FAIL_FAST, UNLOCKED, Guard

PROBES = tomllib.loads((Path(__file__).parents[1] / "tests" / "stress.toml").read_text(encoding="utf-8"))
BOX = "component { function own() { return variables; } function statics() { return static; } }"
SET_UP = """function ownLocal() { return local; }
function ownArguments() { return arguments; }
thread name="t" { request.given = attributes; } threadJoin();"""
# Each is made, and asked for its guard. Where no code is given, the name is the code.
CONTAINERS = {
    **dict.fromkeys(("[]", "arrayNew(1)", 'arrayNew(1, "numeric")', 'arrayNew(1, "", false)', "arrayReverse([])")),
    **dict.fromkeys(("arrayNew(2)", "arrayNew(2)[1]", "{}", "structNew()", "[:]", 'deserializeJSON("{}")')),
    **dict.fromkeys(f'structNew("{kind}")' for kind in ("sync", "soft", "weak", "normal", "casesensitive")),
    **dict.fromkeys(("variables", "request", "session", "application", "server", "url", "form", "cookie")),
    **dict.fromkeys(("duplicate(request)", "duplicate(application)", 'queryNew("a")')),
    "`thread`": "t",
    "`attributes`": "request.given",
    "`local`": "ownLocal()",
    "`arguments`": "ownArguments()",
    "a copy of `local`": "duplicate(ownLocal())",
    "a copy of `arguments`": "duplicate(ownArguments())",
    "`static`": "new Box().statics()",
    "a component's `this`": "new Box()",
    "a component's `variables`": "new Box().own()",
}
_PAST_THE_END = "A write past the end adds nulls and then appends, so it can land in the wrong place"
HAZARDS = {
    (Guard.ARRAY, Guard.UNSYNCHRONIZED_ARRAY): _PAST_THE_END,
    UNLOCKED: "Two changes of size at once can lose one",
    UNLOCKED - {Guard.UNSYNCHRONIZED_ARRAY}: "While a new key makes the table grow, a read can miss any key",
    FAIL_FAST | COPY_THEIR_KEYS: "Going through it throws if a key comes or goes",
    (Guard.QUERY,): "See [queries](queries.md)",
}
LOOPS = {"`for (x in c)`, and `cfloop` over keys": FOR_LOOP, "`cfloop` over items, or keys and values": ENTRY_LOOP}

HEAD = """# What is atomic

What Lucee 7.0.2 does to a container in one piece, and what another thread can come between. The machine takes
[steps](schedules.md#steps) accordingly. `docs/make_atomic.py` writes this page from the registry of built-ins.

Every entry comes from reading Lucee's classes. Those in [the last table](#stress) were also stressed on it. **All the
others rest on the source alone.**

## Containers

Reading or replacing one value is atomic in every container. So is adding or removing one, except as noted.
"""
NOTES = """
A copy is otherwise of its original's kind. A function that shares its `local` and `arguments` through
`separateScopes=false` leaves them unsynchronized, unless it also makes a closure or uses one of them as a value.

## Operations

A member function is as its function. With no kind named, a row holds for every container that the operation takes.
On a container with no lock, even "one step" can be lost.
"""
LIMITS = """
## Where the machine is simpler

- On a container with no lock, the change that was overtaken is lost. On Lucee it may be the other one, or only the
  count, or there may be an exception.
- A read or write of an array's item checks the size first. Lucee can throw if the array shrinks just then. Here the
  two are one step.
- A walk notices a change of size, or of a struct's keys. Lucee also throws for a change that was undone, or for a sort.
- A walk of more than 12 items is cut only at items that change, so beside a shift or a sort a search lists some of the
  mixtures, not all. Likewise only the last 4 nulls of a long padding, and the last 12 cells that a query's change sets,
  are steps of their own.
- `each` and `cfloop` do not visit keys that come meanwhile. A parallel `each` reads every value before its first call.
- A sort in a long loop, with no other thread alive, takes no monitor. If its function starts a thread that changes the
  array, it starts again.
- `structClear` is one step. On a concurrent struct, Lucee can show a reader some keys gone and others still there.
- A `local` or `arguments` that is empty when it gets its lock is a concurrent struct on Lucee, and synchronized here.

## Stress

`uv run python tests/stress.py` runs each probe for 1.5 s, with two threads, and records the counts. These are from
Java 25 on two busy cores. A try is a round of up to 10,000 changes, or one read beside a thread that keeps changing
the container. A fault is a wrong result or an error. The counts show what can happen, not how likely it is.

| Probe | Tries | Faults | Errors |
|---|---|---|---|"""


def containers() -> list[str]:
    session, examples = Session(), defaultdict(list)
    session.components.define("Box.cfc", BOX)
    session.run(SET_UP, style="script")
    for name, code in CONTAINERS.items():
        session.run(f"sample = {code or name};", style="script")
        examples[session.scopes()["variables"].get("sample").guard].append(name if code else f"`{name}`")
    lines = ["| Kind | Such as | Not safe between threads |", "|---|---|---|"]
    for guard in (each for each in Guard if each in examples):
        hazards = ". ".join(text for guards, text in HAZARDS.items() if guard in guards)
        lines.append(f"| {guard} | {', '.join(examples[guard])} | {hazards} |")
    return lines


def builtins() -> list[Builtin]:
    """Those that read or change a container."""
    every = dict.fromkeys([*FUNCTIONS.values(), *MEMBERS.values(), *(each.builtin for each in TAGS.values())])
    return [each for each in every if each and (each.changes or any(e.reads > Reads.TEXT for e in each.effects))]


def spelled(builtin: Builtin) -> str:
    if FUNCTIONS.get(builtin.name.lower()) and not builtin.is_java_method:
        return f"`{builtin.name}`"
    return f"`{builtin.members[0]}`" if builtin.members else f"`cf{builtin.name}`"


def rows(audits: tuple[Audit, ...]) -> list[str]:
    """A walk through a struct is spelled out once."""
    found, covered = [], set[Guard]()
    if len(audits) > len(THROUGH_KEYS) and audits[: len(THROUGH_KEYS)] == THROUGH_KEYS:
        found, audits = ["struct | as `structKeyList` | "], audits[len(THROUGH_KEYS) :]
    for audit in audits:
        kinds = ", ".join(guard for guard in audit.guards if guard not in covered) or ("any other" if found else "")
        found.append(f"{kinds} | {audit.atomicity.value} | {audit.reason} {audit.simplified}".strip())
        covered.update(audit.guards)
    return found


def operations() -> list[str]:
    groups: dict[tuple[Audit, ...], set[str]] = defaultdict(set)
    for name, effect in LOOPS.items():
        groups[effect.lucee].add(name)
    for builtin in builtins():
        groups[builtin.lucee].add(spelled(builtin))
    unaudited = ", ".join(sorted(groups.pop((), ())))
    lines = ["| Operations | On | On Lucee | Why |", "|---|---|---|---|"]
    for audits, names in sorted(groups.items(), key=lambda group: sorted(group[1])):
        for index, row in enumerate(rows(audits)):
            lines.append(f"| {'' if index else ', '.join(sorted(names))} | {row} |")
    return [*lines, f"\nThese were not audited, and read a container in one step here: {unaudited}."]


def stress() -> list[str]:
    seen = {name: probe["lucee"] for name, probe in PROBES.items()}
    return [f"| {name} | {n['tries']:,} | {n['faults']:,} | {', '.join(n['errors'])} |" for name, n in seen.items()]


def page() -> str:
    return "\n".join([HEAD, *containers(), NOTES, *operations(), LIMITS, *stress()]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("atomic.md").write_text(page(), encoding="utf-8", newline="\n")

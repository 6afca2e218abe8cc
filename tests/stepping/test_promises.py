"""What a button says is what happens, and a schedule copied at any point replays the run so far."""

from random import Random

import generated
import generated_locks
import generated_sync
import pytest
from view import runs

from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options
from cfkernel.values.errors import Refusal
from cfkernel.view.stepping import steppable_trace

ACCOUNT = """component accessors=true {
    property name="owner";
    static { opened = 0; }
    total = 10; this.items = [1]; variables.byName = {};
    function add() { total = total + 1; variables.total++; this.items.append(total);
        byName[owner ?: "x"] = 1; }
    function open() { static.opened++; return opened; }
    function later() { var n = 0; return () => { n++; total++; }; }
}"""
SET_UP = """a = new Account(); b = a;
f = a.later(); box = {n: 1, inner: {list: [1, 2]}}; alias = box.inner; s = request;
q = queryNew("id,name", "integer,varchar", [[1, "a"], [2, "b"]]); key = "Some Key";
list = [3, 1, 2]; request.n = 0;
function make(start) { var own = 0; return () => { start++; own++; arguments.x = 1; }; } g = make(1);
function touch(thing) { thing.n++; arguments.thing.m = 1; }
count = createObject("java", "java.util.concurrent.atomic.AtomicInteger").init(0);
map = createObject("java", "java.util.concurrent.ConcurrentHashMap").init();"""
BODIES = [
    "a.add();",
    "b.open(); x = Account::opened;",
    'a.setOwner("me"); x = b.getOwner(); a.items[1]++;',
    "f(); g();",
    "touch(box); touch(attributes.box);",
    "attributes.box.n++; attributes.box.inner.list.append(1); box.inner.list[1] = 5; alias.list[2]++;",
    'box[key] = 1; x = box["some key"]; box["N"]++; box[1] = 2; x = box["Missing"] ?: 0;',
    'box["NEW"] = 1; box["aB"] = 1;',
    's.n++; request["n"]++; variables["key"] = key; variables.late = 1;',
    "x = late ?: 0; x = list[-1]; list[4] = 1; variables.key &= '';",
    'x = q.name; q.name[2] = "c"; x = q["id"][1]; x = q.recordCount; queryAddRow(q); querySetCell(q, "id", 3);',
    "for (row in q) x = row.id; loop query=q { x = name; }",
    "for (k in box) x = k; for (v in list) x = v; list.each((v) => v); box.each((k, v) => v);",
    'arrayAppend(alias.list, 1); list.sort("numeric"); structDelete(box, "m"); x = structKeyExists(s, "n");',
    "x = serializeJSON(box); x = duplicate(alias); x = arrayLen([list][1]); x = list.toList(); x = isArray(list);",
    'thread.v = [1]; thread.v.append(2); x = thread.status; x = thread["name"]; x = threadData().t1.status;',
    'attributes.count.incrementAndGet(); count.get(); map.put("k", 1); x = map.get("k");',
    'param name="request.p" default=1; x = isDefined("box.n"); setVariable("request.z", 1); x = evaluate("box.n");',
]
ACCESSES = {"read": "read", "write": "write", "look": "inspect", "change": "mutate", "call": "call"}


def session():
    made = generated.session().fork()
    made.components.define("Account", ACCOUNT)
    return made


def moves(stepper):
    return steppable_trace(stepper)["stepping"]["moves"]


def events_of(move, stepper):
    before = stepper.execution.machine.events
    move()
    return [event for event in stepper.execution.run.trace["events"] if event["n"] > before]


def places(text, seed):
    """For each step of one random run: the place on its button, and that of the event which followed."""
    stepper, random, pairs = Stepper(session().scenario(text), seed), Random(seed), []
    while not stepper.execution.over and len(pairs) < 150:
        if not (offers := moves(stepper)["next"]):
            stepper.pass_time()
            continue
        path = random.choice(sorted(offers))
        words = offers[path]["words"]
        events = events_of(lambda path=path: stepper.step(path), stepper)
        kind = ACCESSES.get(words[0].split()[0])
        told = next((event for event in events if event["by"] == path), None)
        if kind and told and told["kind"].startswith(kind):
            pairs.append((words[-2] if kind in ("write", "call") else words[1], told["args"]["name"]))
    # A race may throw, but code that we refuse would test nothing.
    assert not isinstance(stepper.execution.run.error, Refusal)
    return pairs


@pytest.mark.parametrize("index", range(len(BODIES)))
def test_a_button_names_the_place_that_the_sentence_will(index):
    bodies = [BODIES[index], BODIES[index], BODIES[index - 1]]
    threads = (f'thread name="t{n}" box=box count=count {{ {body} }}' for n, body in enumerate(bodies, 1))
    pairs = places(f"{SET_UP} {' '.join(threads)} thread action='join' throwOnError=true;", index)
    assert len(pairs) > 3
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


@pytest.mark.parametrize("make", [generated.program, generated_sync.program])
def test_so_it_does_in_generated_programs(make):
    pairs = [pair for seed in range(15) for pair in places(make(seed, 2), seed)]
    assert len(pairs) > 50
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


def test_a_components_variable_is_not_called_local():
    stepper = Stepper(session().scenario('a = new Account(); thread name="t" { a.add(); } threadJoin();'))
    offers = []
    while offer := moves(stepper)["next"].get("0.1"):
        offers.append(("".join(offer["words"]), offer.get("file")))
        stepper.step("0.1")
    assert ("write 11 to Account.variables.total", "Account.cfc") in offers


def test_two_equal_deadlines_are_both_named_and_the_first_gives_up_in_a_replay():
    stepper = Stepper(session().scenario(runs.DEADLOCK))
    for path in ("0.1", "0.2", "0.2", "0.1"):
        stepper.step(path)
    assert moves(stepper)["time"]["text"].endswith(
        "until the waits of ana and ben run out. You choose who gives up first"
    )
    replay = session().run(runs.DEADLOCK, Options(schedule=stepper.execution.run.schedule))
    assert replay.output == "TERMINATED COMPLETED"


def test_a_sleeper_is_named_before_a_timeout_that_it_may_prevent():
    stepper = Stepper(
        session().scenario("""thread name="waiter" { lock name="l" timeout=1 {} }
            thread name="holder" { lock name="l" timeout=1 { sleep(1000); } } threadJoin();""")
    )
    for path in ("0.2", "0.1", "0.2"):
        stepper.step(path)
    assert moves(stepper)["time"]["text"] == "1 s, until holder wakes"


def story(events):
    return [(event["n"], event["at"], event["by"], event["kind"]) for event in events if event["kind"] != "skip"]


def check_the_promise(stepper):
    promise, machine = moves(stepper)["time"]["text"], stepper.execution.machine
    names = {thread.path: thread.shown_name for thread in machine.alive}
    events = events_of(stepper.pass_time, stepper)
    if promise.endswith(" wakes"):
        assert promise.split()[-2] in {names[event["by"]] for event in events if event["kind"] == "wake"}
    elif " wait" in promise:
        named = promise.split(" of ")[1].split(" times out")[0].split(" run out")[0]
        named = [name for name in named.replace(" and ", ", ").split(", ") if not name.endswith(" more")]
        giving_up = [names[path] for path, offer in moves(stepper)["next"].items() if "give up" in offer["words"][0]]
        # A page that is alone gives up without being asked.
        assert (set(named) <= set(giving_up) and len(giving_up[:3]) == len(named)) or named == ["page"]


@pytest.mark.parametrize("make", [generated.program, generated_locks.program, generated_sync.program])
@pytest.mark.parametrize("seed", range(12))
def test_time_keeps_its_promise_and_any_schedule_replays_the_run_so_far(make, seed):
    text, random = make(seed, 2), Random(seed)
    stepper = Stepper(session().scenario(text), seed)
    for _ in range(40):
        offered = moves(stepper)
        if offered["time"]["possible"] and (not offered["next"] or random.random() < 0.2):
            check_the_promise(stepper)
        elif offered["next"]:
            stepper.step(random.choice(sorted(offered["next"])))
        else:
            break
        trace = stepper.execution.run.trace
        replay = session().run(text, Options(schedule=trace["replay"].split()[-1]))
        so_far = story(trace["events"])
        assert (story(replay.trace["events"])[: len(so_far)], replay.notices) == (so_far, [])

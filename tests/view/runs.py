"""Programs whose real traces the tests of the views draw."""

from functools import cache

from cfkernel.analysis.findings import Findings
from cfkernel.session import Options, Session
from cfkernel.view import embed, saved
from cfkernel.view.findings import trace_with_findings

RACE = """request.n = 0;
thread name="t1" {
    request.n++;
}
thread name="t2" {
    request.n++;
}
thread action="join" name="t1,t2";
writeOutput(request.n);"""

LOCKS = """application.stock = 1;
thread name="ana" priority="high" {
    lock name="till" timeout="5" {
        sleep(300);
        application.stock--;
    }
    thread.bought = true;
}
thread name="ben" {
    sleep(100);
    lock name="till" timeout="5" {
        thread.left = application.stock;
        sleep(200);
    }
    writeOutput("sold out");
}
thread action="join" name="ana,ben";"""

SCOPES = """total = 1;
basket = {owner: "ana", items: ["tea", "rice"]};
basket.self = basket;
thread name="t1" cart="#basket#" {
    total = 2;
    attributes.cart.owner = "ben";
    thread.draft = 1;
    thread.result = {a: {b: {c: 1}}};
    thread.result.a.b.c = 2;
    structDelete(thread, "draft");
}
thread action="join" name="t1";
writeOutput(total);"""

FAILURES = """thread name="quiet" {
    sleep(50);
    thread.result = missing + 1;
}
thread name="seen" {
    throw(type="stock", message="none left");
}
thread action="join" name="quiet,seen";
writeOutput(cfthread.seen.error.message);"""

RETRY = """function work() { return 1; }
thread name="job" type="task" retryInterval="#[{tries: 3, interval: 2000}]#" {
    thread.result = work();
}"""

LONG_GAP = """thread name="t1" {
    sleep(200);
    thread.a = 1;
    sleep(40000);
    thread.b = 2;
    sleep(300);
}
thread action="join" name="t1";"""

DEADLOCK = """thread name="ana" {
    lock name="fork" timeout="5" {
        lock name="knife" timeout="5" { thread.ate = true; }
    }
}
thread name="ben" {
    lock name="knife" timeout="5" {
        lock name="fork" timeout="5" { thread.ate = true; }
    }
}
thread action="join" name="ana,ben";
writeOutput("#ana.status# #ben.status#");"""

FIXED_WITH_SLEEP = """request.n = 0;
thread name="t1" { request.n++; }
thread name="t2" { sleep(100); request.n++; }
thread action="join";
writeOutput(request.n);"""

CROWD = """request.done = 0;
for (i = 1; i <= 200; i++) {
    thread name="w#i#" id="#i#" {
        sleep(100 + attributes.id * 3);
        if (attributes.id == 150) throw(message="bad luck");
        lock name="count" timeout="5" { request.done++; }
    }
}
thread action="join";
writeOutput(request.done);"""

FIVE = """request.seats = 10;
for (who in ["ali", "mei", "raj", "siti", "wen"]) {
    thread name=who wants=2 {
        var left = request.seats;
        sleep(100);
        request.seats = left - attributes.wants;
        thread.booked = true;
    }
}
thread action="join";
lock name="till" timeout=5 {
    writeOutput(request.seats);
}
writeOutput(" left");"""

MARKUP = "</script><img src=x onerror=alert(1)>$a$&amp;"
MARKED_UP = f"""text = "{MARKUP}";
thread name="<b>t</b>" text="#text#" {{
    lock name="<i>l</i>" timeout="1" {{ thread[attributes.text] = attributes.text; }}
    writeOutput(attributes.text);
    throw(type="<u>e</u>", message=attributes.text);
}}
thread action="join";"""


def counter(times):
    return RACE.replace("request.n++;", f"for (var i = 0; i < {times}; i++) request.n++;")


LESSONS = {
    "race": RACE,
    "locks": LOCKS,
    "scopes": SCOPES,
    "failures": FAILURES,
    "retry": RETRY,
    "long gap": LONG_GAP,
    "deadlock": DEADLOCK,
    "counter": counter(10),
}


def saved_size(source):
    shown = embed.outputs(saved.bundle(explained_trace(source)))
    return sum(len(str(part).encode()) for output in shown for part in output.values())


@cache
def trace_of(source, seed=1):
    return Session().run(source, Options(seed=seed)).trace


@cache
def lost_update():
    """A run of RACE in which both threads read 0."""
    seed = next(seed for seed in range(200) if Session().run(RACE, Options(seed=seed)).output.strip() == "1")
    return trace_of(RACE, seed)


def explained_trace(source, seed=1):
    """With its findings, as a notebook shows it."""
    session = Session()
    run = session.start(source, Options(seed=seed))
    findings = Findings(run)
    return trace_with_findings(session.finish(run), findings)


def first_event(trace, kind, by=None, **args):
    return next(
        event
        for event in trace["events"]
        if event["kind"] == kind and by in (None, event["by"]) and args.items() <= event.get("args", {}).items()
    )


def up_to(trace, event, state="running"):
    """The trace as it stood just after `event`."""
    return trace | {"events": trace["events"][: trace["events"].index(event) + 1], "now": event["at"], "state": state}

"""An interrupt can land on any line of ours. Afterwards no lock is held, and the next cell works."""

import sys
from collections import defaultdict
from pathlib import Path
from random import Random

import pytest

from cfkernel.analysis.findings import Findings
from cfkernel.session import Options, Session
from cfkernel.view.findings import trace_with_findings

# The generators of a thread that is stopped are closed, and must not fail as they are.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

UPDATERS = {
    *("scheduler", "lifecycle", "locks", "locking", "waiting", "spawning", "spinning", "watches", "threads"),
    *("synchronisers", "workers", "parallel", "futures", "<cfml>"),
}
EARLIER = """kept = 42; request.beats = 0; request.stop = false;
    thread name="old" { while (!request.stop) { lock name="door" timeout=9 { request.beats++; sleep(3); } sleep(1); } }
"""
CELLS = {
    "locks": """request.n = 0;
        for (name in ["a", "b", "c"]) thread name=name {
            lock name="door" timeout=9 { lock scope="request" type="readonly" timeout=9 { request.n++; sleep(2); } }
        }
        lock name="door" timeout=9 { try { throw "x"; } catch (any e) { sleep(1); } finally { request.n++; } }
        threadJoin();""",
    "waits": """request.go = false; latch = createObject("java", "java.util.concurrent.CountDownLatch").init(2);
        thread name="a" { while (!request.go) {} latch.countDown(); }
        thread name="b" { while (!request.go) sleep(1); lock name="door" timeout=9 { latch.countDown(); } }
        thread name="c" { lock scope="request" timeout=9 { sleep(50); } }
        sleep(3); request.go = true; latch.await(); threadTerminate("c"); threadJoin("old", 2);""",
    "workers": """function hold(n) { lock name="door" timeout=9 { sleep(n); } return n; }
        future = runAsync(() => hold(1));
        savecontent variable="text" { [1, 2, 3].each((n) => { echo(hold(n)); }, true, 2); }
        future.get();""",
}
NEXT = """lock name="door" timeout=1 { lock scope="request" timeout=1 { echo(kept); } }
    request.stop = true; threadJoin("old");
    thread name="a" { thread.said = "!"; } threadJoin(); echo(a.said);"""


def is_watched(frame):
    """The machine's own updates, and compiled code. The trace and the findings only look on."""
    return Path(frame.f_code.co_filename).stem in UPDATERS


def interrupted_at(point, cell, seed):
    """Raises an interrupt before the line with that number in the run. Returns the session, and the lines run."""
    session = Session()
    session.start(EARLIER, Options(seed=seed), traced=False)
    session.advance()
    run, lines = session.start(cell, Options(seed=seed), traced=point % 10 == 0), []
    findings = Findings(run) if point % 10 == 0 else None

    def count(frame, event, _):
        if event == "line":
            if len(lines) == point:
                raise KeyboardInterrupt
            lines.append((frame.f_code.co_filename, frame.f_lineno))
        return count

    before = sys.gettrace()
    sys.settrace(lambda frame, *_: count if is_watched(frame) else None)
    try:
        session.advance()
    except KeyboardInterrupt:
        session.stop(run)
    finally:
        sys.settrace(before)
    assert run.page_done
    assert findings is None or trace_with_findings(run, findings)["state"] in ("interrupted", "ended")
    return session, lines


def points_in(cell, seed, count):
    """Moments of the run, chosen so that a line which runs once is as likely as one which runs all the time."""
    moments, random = defaultdict(list), Random(seed)
    for point, line in enumerate(interrupted_at(-1, cell, seed)[1]):
        moments[line].append(point)
    return [random.choice(each) for each in random.sample(list(moments.values()), min(count, len(moments)))]


def check_recovery(point, cell, seed):
    session, _ = interrupted_at(point, cell, seed)
    after = session.run(NEXT, Options(seed=seed), traced=False)
    machine = after.page.machine
    assert (after.output, after.error) == ("42!", None), point
    assert not any(each.holders() or each.waiters() for each in machine.resources.values()), point
    assert not any((machine.alive, machine.watchers, machine.observers)), point


@pytest.mark.parametrize("name", CELLS)
def test_the_next_cell_works_wherever_the_interrupt_landed(name):
    for point in points_in(CELLS[name], 1, 50):
        check_recovery(point, CELLS[name], 1)

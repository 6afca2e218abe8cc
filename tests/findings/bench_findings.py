"""What the findings cost, as a ratio in one run: `python tests/findings/bench_findings.py`."""

import time
import tracemalloc

from cfkernel.analysis.findings import Findings
from cfkernel.session import Options, Session

COUNTER = "request.n = 0; for (t = 1; t <= {}; t++) thread {{ for (k = 1; k <= {}; k++) {{ {} }} }} threadJoin();"
LOCKED = 'lock name="n" timeout=600 { request.n++; }'
PROGRAMS = {
    "racy counter, 100 x 500": COUNTER.format(100, 500, "request.n++;"),
    "locked counter, 50 x 500": COUNTER.format(50, 500, LOCKED),
    "calls, 50 x 500": "s = {}; function f(k) { s[k] = (s[k] ?: 0) + 1; }" + COUNTER.format(50, 500, "f(thread.name);"),
    "10,000 threads, one lock": COUNTER.format(10_000, 1, LOCKED),
    "10,000 threads, appends": "log = [];" + COUNTER.format(10_000, 1, "log.append(1);"),
}


def measure(code, detect):
    session = Session()
    run = session.start(code, Options(seed=1))
    findings = Findings(run) if detect else None
    started = time.process_time()
    session.finish(run)
    if findings:
        findings.list()
        assert findings.fault is None
    return time.process_time() - started, run.page.machine.events


def peak_megabytes(code, detect):
    tracemalloc.start()
    measure(code, detect)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


if __name__ == "__main__":
    for name, code in PROGRAMS.items():
        (without, events), (detected, _) = (min(measure(code, detect) for _ in range(2)) for detect in (False, True))
        rates = f"{events / without:9,.0f} events/s traced, {events / detected:9,.0f} with findings"
        print(f"{name:26} {rates} ({detected / without:.2f}x)")
    peaks = [peak_megabytes(PROGRAMS["10,000 threads, one lock"], detect) for detect in (False, True)]
    print(f"10,000 threads: {peaks[0]:.0f} MB traced, {peaks[1]:.0f} MB with findings")

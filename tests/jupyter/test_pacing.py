"""Pacing, against a wall clock that only the test moves."""

import pytest
from hosts import FakeHost

from cfkernel.jupyter.pacing import Pacer
from cfkernel.session import Options, Session


def paced(code, speed, fast_forward=True, seed=1):
    """The run, the seconds that it was told to wait, and its pacer."""
    session = Session(host=(host := FakeHost()))
    run = session.start(code, Options(seed=seed))
    pacer = Pacer(session)
    while not run.page_done:
        host.sleep(pacer.tick(speed, fast_forward=fast_forward))
    return run, host.now, pacer


@pytest.mark.parametrize(("speed", "seconds"), [(1, 3), (2, 1.5), (0.1, 30), (0, 0)])
def test_speed_multiplies_the_clock(speed, seconds):
    _, waited, pacer = paced("sleep(1000); sleep(2000);", speed)
    assert waited == pytest.approx(seconds, abs=0.05)
    assert pacer.fast_forwarded_ms == 0


def test_a_long_gap_is_swept_and_the_usual_pace_returns():
    _, waited, pacer = paced("sleep(60000); sleep(2000);", 1)
    assert waited == pytest.approx(0.05 + 1.5 + 2, abs=0.06)
    assert pacer.fast_forwarded_ms == pytest.approx(60_000, abs=60)


def test_the_background_waits_a_long_gap_out():
    assert paced("sleep(60000);", 1, fast_forward=False)[1] == pytest.approx(60, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_pacing_never_changes_a_result(seed):
    code = """request.n = 0; began = getTickCount();
        for (i in [1, 2, 3]) thread name="t#i#" { for (k in [70, 4000, 1]) { sleep(k); request.n++; request.n++; } }
        threadJoin(); writeOutput("#request.n# #getTickCount() - began#");"""
    unpaced = Session().run(code, Options(seed=seed))
    for speed in (0, 0.3, 1, 50):
        run = paced(code, speed, seed=seed)[0]
        assert (run.output, run.schedule) == (unpaced.output, unpaced.schedule)

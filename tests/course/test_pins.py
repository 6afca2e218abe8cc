"""Each result that a lesson's prose states is pinned on its cell, and holds here and on real Lucee."""

import math

import pytest

from cfkernel.analysis.findings import Findings
from cfkernel.analysis.search import Budget, explore
from cfkernel.lucee.copies import copies_of
from cfkernel.lucee.engine import Lucee, Site
from cfkernel.lucee.pages import as_page

from .lessons import Reader, each_lesson, fold, lesson

SEEDS = 20
STATES = 50_000


def search(session, cell):
    found = explore(session.scenario(cell.body, cell.options), Budget(math.inf, STATES))
    assert found.complete, f"{cell.code.where}: the search did not finish: {found.error or found.stopped}"
    return found


def assert_run(run, cell):
    pins, where = cell.code.settings, f"{cell.code.where}, seed {run.seed}"
    if "outcomes" not in pins:
        assert (run.error and run.error.type) == pins.get("error"), f"{where}: {run.error and run.error.message}"
    if "output" in pins:
        assert run.shown_output == fold(pins["output"]), where


def assert_findings(kinds, cell):
    if (pinned := cell.code.settings.get("finding")) == "none":
        assert not kinds, cell.code.where
    elif pinned:
        assert set(pinned.split(",")) <= kinds, cell.code.where


def assert_search(found, cell):
    pins = cell.code.settings
    if guesses := pins.get("outcomes", pins.get("output")):
        verdict = found.compare(guesses.split("|") if "outcomes" in pins else [guesses])
        missed = [(outcome.output, outcome.error) for outcome in verdict.missed]
        assert (missed, verdict.not_found) == ([], []), cell.code.where
    assert_findings({finding.kind for finding, _ in found.findings}, cell)


def assert_cell(session, cell):
    if cell.magic in ("%%cfexplore", "%%cfstep") or "outcomes" in cell.code.settings:
        assert_search(search(session, cell), cell)
    elif session.next_wake is None and cell.args.seed is None and cell.args.schedule is None:
        scenario = (session.emptied() if cell.magic == "%%lucee" else session).scenario(cell.body, cell.options)
        for seed in range(SEEDS):
            twin, run = scenario.begin(seed=seed, traced=False)
            assert_run(twin.finish(run), cell)
    if cell.magic in ("%%cfexplore", "%%cfstep", "%%lucee"):
        return
    session = session if cell.changes_state else session.fork()
    run = session.start(cell.body, cell.options)
    findings = Findings(run)
    assert_run(session.finish(run), cell)
    if "outcomes" not in cell.code.settings:
        assert_findings({finding.kind for finding in findings.list()}, cell)


@each_lesson
def test_the_pins_hold(name):
    reader = Reader()
    for code in lesson(name).code("cfml", "given"):
        if cell := reader.read(code):
            assert_cell(reader.session, cell)


@pytest.fixture(scope="module")
def lucee():
    with Lucee() as engine:
        yield engine


def fits(answer, pins):
    output, error = fold(answer.output) or answer.value, answer.error and answer.error["type"]
    if "outcomes" in pins:
        # On Lucee a deadlock ends when a lock times out.
        seen = {"error", error, *["deadlock"] * (error == "lock")} if error else {output}
        return bool(seen & set(pins["outcomes"].split("|")))
    return (output, error) == (fold(pins.get("output", output)), pins.get("error"))


@pytest.mark.lucee
@each_lesson
def test_the_pins_hold_on_real_lucee(name, lucee):
    reader = Reader()
    for code in lesson(name).code("cfml", "given"):
        cell, pins = reader.read(code), code.settings
        if cell is None or pins.get("lucee") == "no" or not pins.keys() & {"output", "error", "outcomes"}:
            continue
        # The lessons' results for `terminate` are those of Java 21 and later.
        if lucee.java.option == 17 and "terminate" in cell.body.lower():
            continue
        session = reader.session
        files, _ = copies_of(session.components.view.afresh())
        site = Site(as_page(cell.body, None), files, session.mocks, requests=cell.args.requests or cell.args.pages)
        # After cfhttp, Lucee now and then refuses a thread its own scope: see docs/http.md.
        # A busy JVM can also overrun a sleep that orders two threads.
        tries = 8 if "cfhttp" in cell.body and "thread." in cell.body else 2
        for answer in lucee.runs(site, tries):
            if fits(answer, pins):
                break
        else:
            pytest.fail(f"{code.where}: {answer}")

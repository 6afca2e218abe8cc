"""The tour says what each cell will show, so each cell is held to it."""

import re

import nbformat
import pytest
from browser.jupyter_server import private_environment
from course.lessons import build
from nbclient import NotebookClient

from .client import WIDGET

pytestmark = pytest.mark.notebooks

TOUR = build.NOTEBOOKS / "tour.ipynb"
CODE_CELLS = (
    "first-thread mock-weather mock-ferry two-apis lost-update with-lock "
    "silent-failure ask-the-thread finding step explore"
)


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    tour = nbformat.read(TOUR, as_version=4)
    NotebookClient(tour, timeout=300, startup_timeout=120).execute(
        env=private_environment(tmp_path_factory.mktemp("tour"))
    )
    return dict(zip(CODE_CELLS.split(), (cell for cell in tour.cells if cell.cell_type == "code"), strict=True))


def texts(cell):
    return [text for output in cell.outputs if (text := output.data["text/plain"])]


def test_both_tours_are_fresh_and_have_the_same_code():
    built = build.tours(build.read(build.TOUR))
    assert all(path.read_text(encoding="utf-8") == text for path, text in built.items()), "run: python course/build.py"
    english, malay = (nbformat.reads(text, as_version=4) for text in built.values())
    assert malay.metadata.kernelspec.name == "cfkernel-ms"
    assert all(
        (ours == theirs) == (ours.cell_type == "code") for ours, theirs in zip(english.cells, malay.cells, strict=True)
    )


def test_no_output_depends_on_the_kernel(cells):
    assert not any(WIDGET in output.data for cell in cells.values() for output in cell.outputs)


def test_the_first_thread_is_joined(cells):
    page, table = texts(cells["first-thread"])
    assert page == "The toast is ready.\nThe tea is ready."
    assert re.search(r"^tea +COMPLETED", table, re.M)


def test_two_calls_take_as_long_as_the_slower(cells):
    assert texts(cells["two-apis"])[0] == "It is sunny, and the ferry leaves at 10:40. Asking took 2.5 seconds."


def test_updates_are_lost_until_there_is_a_lock(cells):
    totals = set(re.findall(r"^Visits: (\d)", texts(cells["lost-update"])[0], re.M))
    assert {"6"} < totals <= set("23456")
    [locked] = texts(cells["with-lock"])
    assert "All 200 runs gave the same outcome" in locked
    assert "Visits: 6" in locked


def test_a_thread_dies_unnoticed(cells):
    page, table = texts(cells["silent-failure"])
    assert page == "Thank you! Your receipt is on its way."
    assert "receipt failed unnoticed" in table
    assert texts(cells["ask-the-thread"])[0] == "TERMINATED: key [TOTL] doesn't exist"


def test_the_last_seat_is_a_race_that_a_sleep_does_not_fix(cells):
    assert "- Race, line" in texts(cells["finding"])[1]
    assert re.search(r"^ana +RUNNING", texts(cells["step"])[0], re.M)
    [verdict] = texts(cells["explore"])
    assert "The search is complete" in verdict
    assert "Right: booked, sold out" in verdict
    assert "booked, booked" in verdict.partition("Only if a thread is held up")[2]

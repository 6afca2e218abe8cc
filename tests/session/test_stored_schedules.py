"""Schedules that commit f04f2d3 stored, from seeded runs and from searches, with what each replayed as there."""

import json
from pathlib import Path

import pytest

from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options, Session

STORED = json.loads(Path(__file__).with_name("stored_schedules.json").read_text(encoding="utf-8"))


def result(run):
    return [run.shown_output, run.error and run.error.type]


@pytest.mark.parametrize("stored", STORED, ids=range(len(STORED)))
def test_a_version_2_schedule_replays_as_it_did(stored):
    for schedule, expected in stored["runs"].items():
        run = Session().run(stored["script"], Options(schedule=schedule))
        assert (result(run), run.notices) == (expected, []), schedule
        assert result(Session().run(stored["script"], Options(schedule=run.schedule), traced=False)) == expected


@pytest.mark.parametrize("stored", STORED, ids=range(len(STORED)))
def test_a_version_2_schedule_can_be_stepped(stored):
    for schedule, expected in stored["runs"].items():
        stepper = Stepper(Session().scenario(stored["script"], Options(schedule=schedule)))
        assert stepper.notice is None, schedule
        if stepper.execution.run.page_done:
            assert result(stepper.execution.run) == expected, schedule

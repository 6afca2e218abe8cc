"""Run, scrub, step, explore, save and reopen, in each front end that Chromium shows."""

import json
import re

import pytest
from browser.jupyter_server import jupyter_server
from browser.test_lab import ENDLESS, WIDGET, lab_on
from browser.test_lab_by_hand import expect_next, outcome, turn
from playwright.sync_api import expect
from view import runs
from view.stage import action, role


def journey(lab):
    lab.create(["%%cfstep\n" + runs.RACE, "%%cfexplore\n" + runs.RACE, ENDLESS])
    stepper, search, run = (lab.notebook.locator(".jp-Cell").nth(index) for index in range(3))
    lab.run(0)
    action(turn(lab, "t1"), "step").click()
    expect_next(lab, t1="write 1 to request.n")

    lab.run(1)
    outcome(lab, "1").click()
    expect(role(search, "output")).to_have_text("1")

    lab.run(2)
    expect(lab.stage).to_have_text(re.compile("[3-9]"))
    lab.stop.click()
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")
    role(run, "scrubber").fill("0")
    expect(role(run, "sentence")).to_have_text("page began")
    assert WIDGET not in lab.save()

    lab.open()
    action(turn(lab, "t1"), "step").click()
    expect(role(stepper, "sentence")).to_have_text("t1 set request.n to 1")
    outcome(lab, "2").click()
    expect(role(search, "output")).to_have_text("2")
    run.scroll_into_view_if_needed()
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")
    expect(lab.player).to_have_count(3)
    # Jupyter Notebook's own code throws this while a page loads.
    assert [error for error in lab.errors if not ("'schema'" in error and "notebook_core" in error)] == []


@pytest.mark.parametrize("app", ["lab", "notebook"])
def test_in_chromium(page, tmp_path, app):
    with jupyter_server(tmp_path, app) as server, lab_on(page, server, "journey.ipynb") as lab:
        journey(lab)


def test_with_widgets_but_without_our_extension(page, tmp_path):
    settings = tmp_path / "config/labconfig/page_config.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"disabledExtensions": {"cfkernel-highlighter": True}}), encoding="utf-8")
    with jupyter_server(tmp_path) as server, lab_on(page, server, "journey.ipynb") as lab:
        journey(lab)
        assert page.locator("[data-language=cfml]").count() == 0

"""Findings, stepping and exploring in real JupyterLab."""

import pytest
from browser.test_lab import WIDGET, lab, server  # noqa: F401
from playwright.sync_api import expect
from view import runs
from view.stage import action, role

from cfkernel.session import Options, Session

# ruff: noqa: F811


def turn(lab, name):
    return lab.player.locator(f'[data-turn="{name}"]')


def expect_next(lab, **steps):
    for name, words in steps.items():
        expect(role(turn(lab, name), "next")).to_have_text(words)


def press(lab, *keys):
    for key in keys:
        lab.page.keyboard.press(key)


def outcome(lab, label):
    return lab.notebook.locator(f'[data-outcome="{label}"]:visible')


def start(lab, source):
    lab.create([source])
    lab.run()
    lab.expect_returned()


@pytest.mark.parametrize("kernel", ["cfkernel", "python3"])
def test_an_update_is_lost_by_hand_and_replayed(lab, kernel):
    lab.create(["%load_ext cfkernel", "%%cfstep\n" + runs.RACE], kernel)
    lab.run(0)
    lab.run(1)
    expect_next(lab, page="joining t1", t1="read request.n", t2="read request.n")
    action(turn(lab, "t1"), "step").click()
    expect(role(lab.player, "sentence")).to_have_text("t1 read request.n and got 0")
    press(lab, "1")
    expect_next(lab, t1="end")
    action(lab.player, "undo").click()
    expect_next(lab, t1="write 1 to request.n")
    press(lab, "2", "2", "u", "Shift+Digit1")
    expect_next(lab, t1="finished", t2="write 1 to request.n")
    press(lab, "r")
    expect(role(lab.player, "result")).to_have_text("The page's output: 1")
    expect(lab.player.locator('[data-finding="race"]')).to_contain_text("lost update")
    expect(lab.notebook.locator(".jp-CodeCell")).to_have_count(2)

    action(lab.player, "copy").click()
    line = lab.page.evaluate("navigator.clipboard.readText()")
    lab.notebook.locator(".jp-Cell .cm-content").first.fill(f"{line}\n{runs.RACE}")
    lab.run(0)
    expect(lab.notebook.locator(".cf-output")).to_have_text("1")


def test_a_deadlock_is_drawn_and_time_ends_it(lab):
    start(lab, "%%cfstep\n" + runs.DEADLOCK)
    action(turn(lab, "ana"), "step").click()
    expect(action(lab.player, "pass-time")).to_be_disabled()
    press(lab, "2", "1", "2")
    expect_next(lab, ana="waiting for lock knife, held by ben", ben="waiting for lock fork, held by ana")
    expect(role(lab.player, "cycle")).to_have_text("ana holds fork waits for knife ben holds knife waits for fork")
    action(lab.player, "pass-time").click()
    expect(role(lab.player, "sentence")).to_have_text("5 s passed")
    expect_next(lab, ana="give up waiting for lock knife")

    press(lab, "u")
    expect_next(lab, ana="waiting for lock knife, held by ben")
    height = lab.player.locator(".moves").bounding_box()["height"]
    press(lab, "ArrowLeft", "ArrowLeft")
    assert lab.player.locator(".moves").bounding_box()["height"] == height, "the slider must stay under the mouse"
    expect(role(lab.player, "sentence")).to_have_text("ben took lock knife (exclusive)")
    action(lab.player, "go-back").click()
    expect_next(lab, ana="ask for lock knife, and wait")
    press(lab, "Backspace")
    expect_next(lab, ana="take lock knife", ben="take lock knife")
    action(lab.player, "restart").click()
    expect_next(lab, ana="take lock fork")


def test_a_restart_takes_the_controls_away(lab):
    start(lab, "%%cfstep\n" + runs.RACE)
    expect_next(lab, t1="read request.n")
    lab.restart()
    expect(role(lab.player, "offline")).to_be_visible()


def test_an_outcome_opens_and_is_taken_over(lab):
    start(lab, "%%cfexplore --predict 2 3\n" + runs.RACE)
    expect(lab.notebook.locator("[data-guesses]:visible")).to_have_text(["Right 2", "Missed 1", "Impossible 3"])
    outcome(lab, "1").click()
    expect(role(lab.player, "output")).to_have_text("1")
    schedule = role(lab.player, "replay").inner_text().split()[-1]
    assert Session().run(runs.RACE, Options(schedule=schedule)).output == "1"

    role(lab.player, "scrubber").fill("1")
    action(lab.notebook, "take-over").click()
    expect_next(lab, t1="read request.n", t2="read request.n")
    press(lab, "1", "1", "2")
    expect_next(lab, t2="write 2 to request.n")
    press(lab, "r")
    expect(role(lab.player, "result")).to_have_text("The page's output: 2")
    action(lab.notebook, "leave").locator("visible=true").click()
    expect(role(lab.player, "output")).to_have_text("1")

    for _ in range(2):
        action(lab.notebook, "take-over").click()
        action(lab.notebook, "leave").locator("visible=true").click()

    assert WIDGET not in lab.save()
    lab.reopen_with_no_kernel()
    outcome(lab, "2").click()
    expect(role(lab.player, "output")).to_have_text("2")
    expect(role(lab.notebook, "offline")).to_have_text("To take over at a step, run the cell again.")
    lab.notebook.locator(".search > .findings [data-finding]").click()
    expect(role(lab.player, "here")).to_contain_text("request.n")


def test_an_outcome_that_was_not_kept_comes_from_the_kernel(lab):
    no_room = "%load_ext cfkernel\nimport cfkernel.view.exploration as view\nview.TRACE_BUDGET = 0"
    lab.create([no_room, "%%cfexplore\n" + runs.RACE], "python3")
    lab.run(0)
    lab.run(1)
    expect(lab.notebook.locator(".search")).to_be_visible()
    lab.notebook.locator("[data-finding]:visible").click()
    expect(role(lab.player, "here")).to_contain_text("request.n")


def test_a_finding_appears_while_threads_go_on_and_jumps_to_its_moment(lab):
    start(lab, 'request.n = 0; thread name="a" { sleep(300); request.n = 1; sleep(500000); } request.n = 2;')
    expect(lab.stop).to_be_visible()
    action(lab.player, "findings").click()
    expect(role(lab.player, "sentence")).to_have_text("a set request.n to 1")

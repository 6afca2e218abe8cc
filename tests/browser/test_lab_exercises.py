"""Puzzles and checks in real JupyterLab, and the class report in a browser."""

from browser.test_lab import WIDGET, lab, server  # noqa: F401
from browser.test_lab_by_hand import start, turn
from exercises.classes import TEACHER, TICKETS, save, tickets
from playwright.sync_api import expect
from view.stage import action, role

from cfkernel.cli import main
from cfkernel.progress.tasks import tasks_in
from cfkernel.session.saved_cells import parse_cells

# ruff: noqa: F811

PUZZLE = """%%cfstep --goal "not 2"
request.n = 0;
thread name="a" { request.n++; }
thread name="b" { request.n++; }
threadJoin();
writeOutput(request.n);"""


def test_a_puzzle_says_when_it_is_won(lab):
    start(lab, PUZZLE)
    goal = role(lab.player, "goal")
    expect(goal).to_have_text("Your goal: make it end with anything but “2”.")
    action(lab.player, "finish").click()
    expect(goal).to_contain_text("Not this time.")
    action(lab.player, "restart").click()
    expect(goal).to_have_attribute("data-state", "open")
    for name in "ab":
        expect(role(turn(lab, name), "next")).to_contain_text("read")
        action(turn(lab, name), "step").click()
        expect(role(turn(lab, name), "next")).to_contain_text("write")
    action(lab.player, "finish").click()
    expect(goal).to_contain_text("You won!")
    assert [task.state for task in tasks_in(parse_cells(lab.save().encode()))] == ["done"]


def test_a_failed_check_shows_its_hint_and_plays_its_schedule(lab):
    lab.create([tickets("request.sold++;").replace("tickets", "tickets --no-widget"), TICKETS])
    lab.run()
    lab.expect_returned()
    lab.run(1)
    expect(lab.notebook.locator('[data-verdict="failed"]')).to_contain_text("Hint: Lock the update.")
    expect(lab.player).to_contain_text("1 finding")


def test_the_report_makes_one_player_when_a_schedule_is_opened(page, tmp_path):
    for name in "ab":
        save(tmp_path / "in" / f"{name}.ipynb", [tickets("request.sold++;")])
    main(["grade", str(save(tmp_path / "t.ipynb", TEACHER)), str(tmp_path / "in"), "--out", str(tmp_path)])
    page.goto((tmp_path / "t-marks.html").as_uri())
    expect(page.locator(".player")).to_have_count(0)
    for _ in range(3):
        page.locator("#mark-1-0 [data-run] > summary").click()
    expect(page.locator(".player")).to_have_count(1)
    expect(page.locator("#mark-1-0 .player")).to_contain_text("1 finding")

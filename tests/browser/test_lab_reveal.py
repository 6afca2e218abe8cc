"""Running a cell brings its player into view, and nothing else moves the notebook."""

import pytest
from browser.test_lab import lab, server  # noqa: F401
from playwright.sync_api import expect
from view import runs
from view.stage import action, role

# ruff: noqa: F811

COMMENTS = "// a line\n" * 8
ENDLESS = COMMENTS + runs.FIVE + '\nwhile (true) { sleep(200); writeOutput("more#chr(10)#"); }'
LONG_CELL = "// later\n" * 60
WHOLE = 0.99
# A scroll that is not to happen cannot be waited for, so this waits until the extension has had its chances.
SCROLLED = """async (outer) => {
    for (let look = 0; look < 8; look++) await new Promise((done) => setTimeout(done, 100));
    return outer.scrollTop;
}"""


@pytest.fixture
def small(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    return lab


def scrolled(lab):
    return lab.notebook.locator(".jp-WindowedPanel-outer").evaluate(SCROLLED)


def shift_enter(lab):
    lab.notebook.locator(".jp-Cell .cm-line").first.click()
    lab.page.keyboard.press("Shift+Enter")


def test_shift_enter_shows_the_threads_while_they_run_until_the_user_scrolls_away(small):
    small.create([ENDLESS, LONG_CELL])
    shift_enter(small)
    expect(small.player.locator("[data-thread]")).to_have_count(6)
    expect(small.player).to_be_in_viewport(ratio=WHOLE)
    expect(small.prompts.first).to_have_text("[*]:")

    small.page.mouse.move(340, 300)
    small.page.mouse.wheel(0, -5000)
    expect(small.notebook.locator(".cm-line").first).to_be_in_viewport()
    assert scrolled(small) == 0
    small.press("interrupt-kernel")
    small.expect_returned()
    assert scrolled(small) == 0


def test_run_all_and_reopening_go_to_no_player(small):
    small.create([COMMENTS + runs.FIVE])
    small.menu("Run", "Run All Cells")
    expect(small.player).to_have_attribute("data-state", "ended")
    scrolled(small)
    expect(small.player).not_to_be_in_viewport(ratio=WHOLE)
    small.save()
    small.open()
    expect(small.player).to_have_attribute("data-state", "ended")
    assert scrolled(small) == 0


def test_stepping_comes_into_view_and_a_clicker_drives_it(small):
    small.create([f"%%cfstep\n{COMMENTS * 2}{runs.RACE}"])
    shift_enter(small)
    expect(small.player.locator("[data-ready]")).to_have_count(2)
    expect(small.player).to_be_in_viewport(ratio=WHOLE)

    action(small.player, "present").click()
    presses = [
        ("PageDown", "t1 read request.n and got 0", "t2"),
        ("PageDown", "t2 read request.n and got 0", "t1"),
        (".", "t2 read request.n and got 0", "t2"),
        ("ArrowRight", "t2 set request.n to 1", "t1"),
        ("PageUp", "t2 read request.n and got 0", "t1"),
    ]
    for key, sentence, cued in presses:
        small.page.keyboard.press(key)
        expect(role(small.player, "sentence")).to_have_text(sentence)
        expect(small.player.locator("[data-cued]")).to_have_attribute("data-turn", cued)
    small.page.keyboard.press("Escape")
    expect(small.player).to_have_attribute("data-presenting", "false")

    small.page.mouse.move(340, 300)
    small.page.mouse.wheel(0, -5000)
    expect(small.player).not_to_be_in_viewport(ratio=0.5)
    small.page.keyboard.press("1")
    expect(role(small.player, "sentence")).to_have_text("t1 set request.n to 1")
    expect(small.player).to_be_in_viewport(ratio=WHOLE)

"""What a classroom does to a run: saving, closing, reloading, restarting and exporting, through JupyterLab's menus."""

import re
from pathlib import Path

import pytest
from browser.test_lab import BRIEF, ENDLESS, WIDGET, lab, server  # noqa: F401
from browser.test_lab_by_hand import expect_next, outcome, turn
from playwright.sync_api import expect
from safety.saved_text import unpacked
from view import runs
from view.stage import action, card, role

# ruff: noqa: F811

# The page is paced for five minutes, so that the cell stays busy however slow the browser is.
BUSY = """%%cfml --speed 0.05
thread name="tea" { thread.stage = 0; while (true) { sleep(20); thread.stage++; } }
try { threadJoin(); } finally { writeOutput("over"); }"""
STEPS = "%%cfstep\n" + runs.RACE


@pytest.fixture(autouse=True)
def clean_console(lab):
    yield
    # JupyterLab itself logs this when any kernel is restarted while it has been busy since the page was loaded.
    assert [error for error in lab.errors if "Canceled future for kernel_info_request" not in error] == []


def close_and_reopen(lab):
    lab.menu("File", "Close Tab")
    discard = lab.page.locator(".jp-Dialog button", has_text="Discard")
    # A run that goes on has changed the notebook since it was saved.
    expect(discard.or_(lab.page.locator(".jp-Launcher:visible"))).to_be_visible()
    if discard.is_visible():
        discard.click()
    expect(lab.notebook).to_have_count(0)
    lab.page.locator(".jp-DirListing-item", has_text=lab.name).dblclick()


def expect_it_to_go_on(lab):
    seen = int(lab.stage.inner_text())
    expect(lab.stage).not_to_have_text(str(seen))
    assert int(lab.stage.inner_text()) > seen


def export(lab, kind, sanitize=None):
    """The file that the browser is given."""
    files = []
    lab.page.context.on("response", lambda response: "/nbconvert/" in response.url and files.append(response.url))
    with lab.page.context.expect_event("response", lambda response: "/nbconvert/" in response.url):
        lab.menu("File", "Save and Export Notebook As", kind)
        if sanitize is not None:
            tick = lab.page.locator(".jp-Dialog input[type=checkbox]:visible")
            expect(tick).to_be_checked()
            tick.set_checked(sanitize)
            lab.page.locator(".jp-Dialog button.jp-mod-accept").click()
    return lab.server.get(files[0].removeprefix(lab.server.url))


def test_an_export_is_clean_when_sanitized_and_plays_when_not(lab, tmp_path):
    written = 'echo("<h3>Tea</h3>one<br>two"); writeDump({cups: [1]});'
    lab.create([BRIEF, written, "%%cfexplore\n" + runs.RACE, "%%cfml --runs 20\n" + runs.RACE, STEPS])
    lab.menu("Run", "Run All Cells")
    lab.expect_returned(4)
    pages = {sanitize: export(lab, "HTML", sanitize).text for sanitize in (True, False)}
    markdown = export(lab, "Markdown").content
    assert markdown.startswith(b"PK")

    page = lab.page.context.new_page()
    page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
    for sanitize, html in pages.items():
        (tmp_path / f"{sanitize}.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "True.html").as_uri())
    text = "".join(page.locator(".jp-OutputArea").all_inner_texts())
    assert re.search(r"tea +COMPLETED", text)
    assert "one\ntwo" in text
    assert "<" not in text
    expect(page.locator(".jp-OutputArea img").first).to_have_js_property("naturalWidth", 860)

    page.goto((tmp_path / "False.html").as_uri())
    player = page.locator(".player").first
    action(player, "first").click()
    expect(role(player, "sentence")).to_have_text("page began")
    expect(role(page.locator(".player").last, "offline")).to_be_attached()
    expect(page.locator(".jp-OutputArea img:visible, [data-turn]")).to_have_count(0)


def test_each_player_answers_after_the_tab_was_closed(lab):
    lab.create([STEPS, "%%cfexplore\n" + runs.RACE, ENDLESS])
    lab.menu("Run", "Run All Cells")
    lab.expect_returned(2)
    lab.save()
    close_and_reopen(lab)
    action(turn(lab, "t1"), "step").click()
    expect_next(lab, t1="write 1 to request.n")
    outcome(lab, "1").click()
    action(lab.notebook, "take-over").click()
    expect(action(lab.notebook, "leave")).to_be_visible()
    lab.stop.scroll_into_view_if_needed()
    expect_it_to_go_on(lab)
    expect(lab.player).to_have_count(3)
    lab.stop.click()
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")


def test_a_cell_that_was_saved_while_busy_goes_on_after_a_reload_and_is_a_recording_after_a_restart(lab):
    lab.create([BUSY])
    lab.run()
    expect(lab.stage).to_have_text(re.compile("[1-9]"))
    assert WIDGET not in lab.save()

    lab.open()
    expect(role(lab.player, "state")).to_have_text("Live")
    expect_it_to_go_on(lab)
    seen = int(lab.stage.inner_text())
    expect_it_to_go_on(lab)
    lab.save()

    lab.restart()
    expect(role(lab.player, "state")).to_have_text(re.compile("Interrupted|Not finished"))
    lab.open()
    expect(role(lab.player, "state")).to_have_text("Not finished")
    assert int(lab.stage.inner_text()) >= seen


def test_a_cell_that_ends_after_a_reload_gets_its_last_outputs(lab):
    lab.create([BUSY])
    lab.run()
    expect(lab.stage).to_be_visible()
    lab.save()
    lab.open()
    expect(role(lab.player, "state")).to_have_text("Live")
    lab.menu("Kernel", "Interrupt Kernel")
    expect(lab.player).to_have_attribute("data-state", "interrupted")
    expect(lab.notebook.locator(".jp-RenderedText", has_text="Interrupted.")).to_have_count(1)
    assert '"state":"interrupted"' in unpacked(lab.save())


def test_steps_and_a_stop_after_a_reload_are_saved(lab):
    lab.create([STEPS, ENDLESS])
    lab.menu("Run", "Run All Cells")
    expect(lab.stop).to_be_visible()
    action(turn(lab, "t1"), "step").click()
    expect_next(lab, t1="write 1 to request.n")
    lab.save()

    lab.open()
    action(turn(lab, "t2"), "step").click()
    expect_next(lab, t2="write 1 to request.n")
    action(turn(lab, "t2"), "step").click()
    stepper = lab.player.first
    expect(role(stepper, "sentence")).to_have_text("t2 set request.n to 1")
    lab.stop.click()
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")
    lab.save()

    lab.restart()
    expect(role(stepper, "offline")).to_be_visible()
    lab.open()
    expect(role(stepper, "sentence")).to_have_text("t2 set request.n to 1")
    expect(role(stepper, "offline")).to_be_visible()
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")
    expect(lab.player.locator("[data-turn]")).to_have_count(0)


def test_what_happened_after_the_last_save_comes_back_from_the_kernel(lab):
    lab.create(["%load_ext cfkernel", STEPS, "%%cfml\n" + ENDLESS], "python3")
    lab.menu("Run", "Run All Cells")
    expect(lab.stop).to_be_visible()
    lab.save()
    lab.stop.click()
    action(turn(lab, "t1"), "step").click()
    expect_next(lab, t1="write 1 to request.n")
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")
    lab.open()
    expect_next(lab, t1="write 1 to request.n")
    expect(lab.card).to_have_attribute("data-status", "TERMINATED")


def test_ordinary_runs_leave_the_console_clean(lab):
    lab.create(
        [BRIEF, BRIEF.replace("500", "30").replace("tea", "milk"), BRIEF.replace("500", "120").replace("tea", "jam")]
    )
    for count in (3, 6):
        lab.menu("Run", "Run All Cells")
        expect(lab.prompts.nth(2)).to_have_text(f"[{count}]:")
        expect(card(lab.player, "jam")).to_have_attribute("data-status", "COMPLETED")


def test_a_notebook_that_an_earlier_release_saved_still_plays(lab):
    (lab.server.root / lab.name).write_bytes((Path(__file__).parents[1] / "stored/f04f2d3.ipynb").read_bytes())
    lab.open()
    lab.expect_idle()
    lab.menu("View", "Activate Command Palette")
    lab.page.locator(".lm-CommandPalette-input").fill("Trust Notebook")
    lab.page.locator(".lm-CommandPalette-item", has_text="Trust Notebook").click()
    lab.page.locator(".jp-Dialog button.jp-mod-accept").click()
    action(lab.player, "first").click()
    expect(role(lab.player, "sentence")).to_have_text("page began")

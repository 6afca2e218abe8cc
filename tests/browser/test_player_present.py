"""Present, and a slide clicker's keys."""

import pytest
from playwright.sync_api import expect
from view import runs
from view.runs import lost_update, up_to
from view.stage import action, add_output, mount_live, open_run, role

from cfkernel.view import saved
from cfkernel.view.embed import as_html

REFUSALS = {
    "granted": "",
    "refused": "Element.prototype.requestFullscreen = () => Promise.reject(new TypeError('refused'))",
    "absent": "delete Element.prototype.requestFullscreen",
}


@pytest.mark.parametrize("full_screen", REFUSALS)
def test_present_fills_the_window_in_large_type_and_obeys_a_clicker(page, full_screen):
    page.add_init_script(REFUSALS[full_screen])
    page.set_viewport_size({"width": 1920, "height": 1080})
    trouble = open_run(page, lost_update())
    player, line = page.locator(".player"), page.locator('[data-source-line="1"]')
    # As in JupyterLab, where nothing that is only positioned can get out of its panel.
    page.add_style_tag(content="main { contain: paint }")
    small = line.bounding_box()["height"]
    action(page, "present").click()
    page.wait_for_function("granted => Boolean(document.fullscreenElement) === granted", arg=full_screen == "granted")
    assert player.bounding_box() == pytest.approx({"x": 0, "y": 0, "width": 1920, "height": 1080}, abs=1)
    assert line.bounding_box()["height"] > 2 * small

    action(page, "first").click()
    presses = [("PageDown", 2), ("ArrowRight", 3), ("ArrowDown", 4), ("F5", 4), ("PageUp", 3), ("ArrowUp", 2)]
    for key, step in [*presses, ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        expect(player).to_have_attribute("data-step", str(step))
    for key, playing in (".", "true"), ("b", "false"):
        page.keyboard.press(key)
        expect(player).to_have_attribute("data-playing", playing)

    page.keyboard.press("Escape")
    page.wait_for_function("!document.fullscreenElement")
    expect(player).to_have_attribute("data-presenting", "false")
    expect(player).to_be_focused()
    assert line.bounding_box()["height"] == small
    assert trouble == []


def test_leaving_the_full_screen_leaves_present(page):
    open_run(page, lost_update())
    action(page, "present").click()
    page.wait_for_function("document.fullscreenElement")
    page.evaluate("document.exitFullscreen()")
    expect(action(page, "present")).to_have_text("Present")
    expect(page.locator("dialog")).to_have_count(0)


def test_present_goes_on_when_a_live_run_gives_way_to_the_saved_one(page):
    trace = runs.trace_of(runs.LOCKS)
    mount_live(page, up_to(trace, trace["events"][-3]), key="run")
    action(page, "present").click()
    page.evaluate("player.destroy()")
    add_output(page, as_html(saved.bundle(trace, {"channel": "gone", "key": "run"})))
    expect(page.locator("dialog .player")).to_have_attribute("data-state", "ended")
    page.keyboard.press("PageUp")
    expect(role(page, "position")).to_contain_text(f"Step {len(trace['events']) - 1} of")
    action(page, "present").click()
    page.wait_for_function("!document.fullscreenElement")

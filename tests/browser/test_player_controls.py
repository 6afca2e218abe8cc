"""Moving through a run, live or saved."""

import pytest
from playwright.sync_api import expect
from view import runs
from view.runs import first_event, lost_update, trace_of, up_to
from view.stage import action, add_output, card, mount_live, open_run, role, seek

from cfkernel.view import saved
from cfkernel.view.embed import as_html


def expect_step(page, step):
    expect(page.locator(".player:visible")).to_have_attribute("data-step", str(step))


def append(page, events, **header):
    page.evaluate("([events, header]) => player.append(events, header)", [events, header])


@pytest.fixture
def clock(page):
    """The page's timers fire only when the test moves its clock."""
    page.clock.install(time=0)
    page.clock.pause_at(1)
    return page.clock


def test_a_race_opens_on_its_end_and_plays_at_two_steps_a_second(page, clock):
    steps = len(lost_update()["events"])
    open_run(page, lost_update())
    expect_step(page, steps)
    expect(role(page, "note")).to_contain_text("too quick to watch")
    action(page, "play").click()
    expect_step(page, 1)
    clock.run_for(2100)
    expect_step(page, 5)
    action(page, "pause").click()
    clock.run_for(2000)
    expect_step(page, 5)
    action(page, "play").click()
    clock.run_for(60_000)
    expect_step(page, steps)
    expect(action(page, "play")).to_be_visible()


def test_keys_move_the_player_and_stay_out_of_the_page(page, clock):
    steps = len(lost_update()["events"])
    open_run(page, lost_update())
    page.evaluate("window.heard = []; document.addEventListener('keydown', ({ key }) => heard.push(key))")
    role(page, "sentence").click()
    moves = [("ArrowLeft", steps - 1), ("Home", 1), ("ArrowLeft", 1), ("PageDown", 11), ("ArrowRight", 12), ("x", 12)]
    for key, step in [*moves, ("End", steps), ("Space", 1)]:
        page.keyboard.press(key)
        expect_step(page, step)
    expect(action(page, "pause")).to_be_visible()
    role(page, "scrubber").press("ArrowRight")
    expect_step(page, 2)
    page.keyboard.press("Shift+Enter")
    assert page.evaluate("heard") == ["Enter"]


def test_dragging_on_the_timeline_moves_the_clock_between_events(page):
    open_run(page, trace_of(runs.LOCKS))
    box = role(page, "plot").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 30, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 400)
    page.mouse.up()
    expect(role(page, "clock")).to_have_text("250 ms")
    expect(role(card(page, "ana"), "reason")).to_have_text("sleeping 50 ms more")
    action(page, "steps").click()
    role(page, "plot").click(position={"x": 19, "y": 40})
    expect_step(page, 1)


def test_zoom_shows_the_values_around_the_current_step(page):
    open_run(page, trace_of(runs.counter(40)))
    values = role(page, "plot").locator(".value")
    expect(values).to_have_count(0)
    action(page, "zoom").click()
    expect(values.first).to_be_visible()
    action(page, "first").click()
    expect(values.first).to_have_text("0")


def test_the_replay_line_is_copied_or_else_selected(page):
    trace = lost_update()
    open_run(page, trace)
    expect(role(page, "seed")).to_have_text(f"Seed {trace['seed']}")
    action(page, "copy").click()
    expect(action(page, "copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == trace["replay"]
    page.evaluate("delete Navigator.prototype.clipboard")
    action(page, "copy").click()
    assert page.evaluate("getSelection().toString()").strip() == trace["replay"]


def test_a_live_player_follows_the_end_until_the_viewer_moves_away(page):
    trace = trace_of(runs.LOCKS)
    events = trace["events"]
    trouble = mount_live(page, trace | {"events": [], "now": 0, "state": "running"})
    append(page, events[:5])
    expect_step(page, 5)
    action(page, "back").click()
    append(page, events[5:9])
    expect(role(page, "position")).to_have_text("Step 4 of 9")
    action(page, "follow").click()
    append(page, events[9:], now=trace["now"], state="ended")
    expect_step(page, len(events))
    assert trouble == []


def test_a_sleep_counts_down_with_no_new_event_and_stop_shows_in_the_background(page):
    trace = trace_of(runs.LOCKS)
    mount_live(page, up_to(trace, first_event(trace, "lock-wait")))
    expect(action(page, "stop")).to_have_count(0)
    append(page, [], now=280, state="background")
    expect(role(card(page, "ana"), "reason")).to_have_text("sleeping 20 ms more")
    action(page, "stop").click()
    assert page.evaluate("stops") == 1


def test_the_handle_seeks_by_event_number_and_leaves_nothing_behind(page, clock):
    trace = lost_update()
    mount_live(page, trace | {"events": [event | {"n": 10 * step} for step, event in enumerate(trace["events"])]})
    page.evaluate("player.seek(35)")
    expect(page.locator(".player")).to_have_attribute("data-n", "30")
    action(page, "play").click()
    gone = page.locator(".player").element_handle()
    page.evaluate("player.destroy()")
    clock.run_for(5000)
    expect(page.locator("[data-cfkernel]")).to_have_count(0)
    assert gone.get_attribute("data-n") == "30"


def test_a_saved_output_takes_over_the_viewers_place(page, clock):
    trace = trace_of(runs.LOCKS)
    mount_live(page, up_to(trace, trace["events"][-3]), key="run")
    seek(page, trace, trace["events"][5])
    action(page, "steps").click()
    action(page.locator('[data-scope="application"]'), "toggle").click()
    action(page, "play").click()
    recording = as_html(saved.bundle(trace, {"channel": "gone", "key": "run"}))
    # A copy that is out of sight must not take the place.
    add_output(page, f"<div hidden>{recording}</div>")
    expect(page.locator("[data-cfkernel]")).to_have_count(2)
    for step in 7, 8:
        clock.run_for(500)
        page.evaluate("document.body.replaceChildren()")
        add_output(page, recording)
        expect_step(page, step)
        expect(action(page, "pause")).to_be_visible()
        expect(page.locator(".player")).to_be_focused()
        expect(action(page, "steps")).to_have_attribute("aria-pressed", "true")
        expect(action(page.locator('[data-scope="application"]'), "toggle")).to_have_attribute("aria-expanded", "false")

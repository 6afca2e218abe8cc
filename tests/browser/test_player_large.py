"""What the player makes of cycles, of busy loops, and of runs that are too large to record whole."""

from playwright.sync_api import expect
from view import large_runs, runs
from view.runs import first_event, trace_of
from view.stage import action, card, entry, open_run, role, seek

CYCLES = """ana = {name: "ana", friends: []};
ben = {name: "ben", friend: ana};
arrayAppend(ana.friends, ben);
thread name="t" who="#ana#" { attributes.who.name = "Ana"; }
threadJoin();"""
BUSY = """request.go = false;
thread name="t" { while (!request.go) {} }
sleep(500);
request.go = true;
threadJoin();"""


def test_a_cycle_unfolds_one_turn_at_a_time(page):
    trouble = open_run(page, trace_of(CYCLES))
    path = ["ana"]
    for key in ["friends", "1", "friend"] * 3:
        path.append(key)
        toggle = action(entry(page, "variables", *path), "toggle").first
        expect(toggle).to_have_attribute("aria-expanded", "false")
        toggle.click()
    expect(role(entry(page, "variables", *path), "cycle").first).to_have_text("leads back to variables.ana")
    expect(role(entry(page, "variables", *path, "name"), "value")).to_have_text('"Ana"')
    assert trouble == []


def test_a_deleted_key_comes_back_in_its_place(page):
    trace = trace_of('thread name="t" { thread.a = 1; thread.b = 2; structDelete(thread, "a"); } threadJoin();')
    open_run(page, trace)
    keys = card(page, "t").locator('[data-scope="thread"] .row .key')
    expect(keys).to_have_text(["b"], ignore_case=True)
    seek(page, trace, first_event(trace, "write", value=2))
    expect(keys).to_have_text(["a", "b"], ignore_case=True)


def test_a_busy_loop_is_drawn_as_running(page):
    open_run(page, trace_of(BUSY))
    lane = role(page, "plot").locator("g.alone").nth(1)
    expect(lane).to_contain_text("busy loop")
    expect(lane.locator(".wait")).to_have_attribute("d", "")


def test_a_trace_past_its_limit_says_so_at_the_gap(page):
    trace = trace_of(runs.counter(4000))
    cuts = [event for event in trace["events"] if "limit" in event.get("args", ())]
    open_run(page, trace)
    for axis in "time", "steps":
        action(page, axis).click()
        expect(role(page, "cut")).to_have_count(1)
        expect(role(page, "plot")).to_contain_text(f"{sum(cut['args']['count'] for cut in cuts):,} steps left out")
    expect(role(card(page, "page"), "output")).not_to_be_empty()
    action(page, "cut").click()
    expect(role(page, "sentence")).to_have_text(f"Steps left out here: {cuts[0]['args']['count']:,}")
    expect(role(page, "note")).to_contain_text("Past 10,000 steps")


def test_a_trace_within_its_limit_shows_no_gap(page):
    open_run(page, trace_of(runs.counter(300)))
    expect(role(page, "cut")).to_have_count(0)
    expect(action(page, "cut")).to_have_count(0)


def test_a_lock_counts_the_waiters_that_its_list_leaves_out(page):
    source = """lock name="l" timeout=5 {
        for (i = 1; i <= 230; i++) thread name="w#i#" { lock name="l" timeout=5 {} }
        sleep(100);
    }
    threadJoin();"""
    trace = trace_of(source)
    open_run(page, trace, at=first_event(trace, "wake"))
    expect(role(page.locator("[data-lock]"), "waiting")).to_contain_text("+226")


def test_huge_scopes_and_strings_make_a_small_page(page):
    trouble = open_run(page, trace_of(large_runs.HUGE_VALUES))
    assert page.locator(".player *").count() < 2000
    assert len(page.locator(".player").inner_text()) < 15_000
    assert trouble == []

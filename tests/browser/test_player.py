"""What the player shows of real runs."""

import random
import re

import pytest
from playwright.sync_api import expect
from view import runs
from view.runs import first_event, lost_update, trace_of, up_to
from view.stage import action, card, entry, open_html, open_run, role, seek

from cfkernel.session import Options, Session
from cfkernel.view import saved, tally
from cfkernel.view.embed import as_html
from cfkernel.view.summary import Summary
from cfkernel.view.wording import reason


def test_every_panel_shows_the_same_moment(page):
    trace = lost_update()
    open_run(page, trace, at=first_event(trace, "read", by="0.2"))
    expect(role(page, "sentence")).to_have_text("t2 read request.n and got 0")
    expect(card(page, "t2")).to_have_attribute("data-status", "RUNNING")
    expect(card(page, "t2").locator("[data-line]")).to_have_attribute("data-line", "6")
    expect(role(entry(page, "request", "n"), "value")).to_have_text("0")
    expect(entry(page, "request", "n")).to_contain_text("read")
    expect(role(page.locator('[data-source-line="6"]'), "markers")).to_have_text("t2")
    expect(role(card(page, "page"), "output")).to_have_count(0)


def test_waits_and_locks(page):
    trace = trace_of(runs.LOCKS)
    open_run(page, trace, at=first_event(trace, "lock-wait"))
    expect(card(page, "ana")).to_contain_text("HIGH priority")
    expect(card(page, "ben")).to_have_accessible_name("ben: RUNNING, waiting for lock till, held by ana")
    expect(page.locator('[data-lock="till"]')).to_contain_text("exclusive held by ana waiting ben")
    for kind, count in {"start": 2, "join": 2, "handover": 1}.items():
        expect(page.locator(f'[data-arrow="{kind}"]')).to_have_count(count)
    seek(page, trace, first_event(trace, "lock", by="0.2"))
    expect(role(page, "sentence")).to_have_text("ben got lock till (exclusive) from ana")


@pytest.mark.parametrize("name", ["LOCKS", "FAILURES", "RETRY"])
def test_every_step_has_a_whole_sentence_and_the_reasons_of_the_text_table(page, name):
    trace = trace_of(getattr(runs, name))
    trouble = open_run(page, trace)
    for event in trace["events"][:-1]:
        seek(page, trace, event)
        assert not re.search(r"event\.|undefined|NaN|  ", role(page, "sentence").get_attribute("title"))
        summary = Summary(up_to(trace, event))
        shown = [text.replace("took this step", "ready for its next step") for text in reasons(page)]
        assert shown == [reason(thread, summary) for thread in summary.threads.values()]
    assert trouble == []


def reasons(page):
    return role(page, "reason").all_text_contents()


def test_going_back_undoes_everything(page):
    trace = trace_of(runs.SCOPES)
    open_run(page, trace)

    def board_at(event):
        seek(page, trace, event)
        return page.locator(".board").inner_text()

    forward = {event["n"]: board_at(event) for event in trace["events"]}
    for event in random.Random(1).sample(trace["events"], len(forward)):
        assert board_at(event) == forward[event["n"]]


def test_a_shared_struct_a_cycle_and_a_hidden_variable(page):
    trace = trace_of(runs.SCOPES)
    open_run(page, trace, at=first_event(trace, "write", value="ben"))
    cart, basket = entry(card(page, "t1"), "attributes", "cart"), entry(page, "variables", "basket")
    assert cart.get_attribute("data-ref") == basket.get_attribute("data-ref")
    expect(role(cart, "same").first).to_contain_text("same object as variables.basket")
    expect(role(basket, "same").first).to_contain_text("t1: attributes.cart")
    for holder in cart, basket:
        expect(holder.locator('[data-mark="changed"]').first).to_contain_text('"ben" was "ana"')
    expect(role(basket, "cycle")).to_have_text("leads back to variables.basket")
    expect(role(entry(card(page, "t1"), "local", "total"), "hides")).to_have_text("hides variables.total")


def test_a_nested_change_opens_its_path_or_marks_what_the_viewer_folded(page):
    trace = trace_of(runs.SCOPES)
    open_run(page, trace, at=first_event(trace, "write", name="thread.result.a.b.c"))
    a = entry(page, "thread", "result", "a")
    expect(a.locator('[data-mark="changed"]')).to_have_text("c 2 was 1")
    action(a, "toggle").first.click()
    expect(a.locator('[data-mark="changed"]')).to_have_text("a {b: {...}} changed")
    scope = card(page, "t1").locator('[data-scope="thread"]')
    action(scope, "toggle").first.click()
    expect(scope.locator('[data-mark="changed"]')).to_contain_text("changed")


@pytest.mark.parametrize(
    ("step", "mark", "text"),
    [
        ("x = request.a.b.c.d;", "read", "d 1 read"),
        ('structDelete(request.a.b.c, "d");', "changed", "dremoved"),
        ("arrayAppend(request.a.b.list, 7);", "changed", "[11] 7 new"),
    ],
)
def test_every_kind_of_nested_access_opens_its_path(page, step, mark, text):
    source = 'request.a = {b: {c: {d: 1, e: 2}, list: [1,2,3,4,5,6,7,8,9,0]}}; thread name="t" { %s } threadJoin();'
    trace = trace_of(source % step)
    accesses = [event for event in trace["events"] if event["by"] == "0.1" and "object" in event.get("args", ())]
    open_run(page, trace, at=[event for event in accesses if event["args"]["name"].startswith("request")][-1])
    expect(entry(page, "request", "a").locator(f'[data-mark="{mark}"]')).to_have_text(text)


def test_a_thread_that_died_unnoticed_is_plain_to_see(page):
    open_run(page, trace_of(runs.FAILURES))
    expect(role(card(page, "quiet"), "unnoticed")).to_contain_text("Died unnoticed")
    expect(role(card(page, "seen"), "error")).to_have_text("stock error, line 6 none left")
    page.get_by_role("button", name="quiet failed unnoticed").click()
    expect(role(page, "sentence")).to_contain_text("quiet failed:")


def test_a_retry_that_is_days_away(page):
    open_run(page, trace_of(runs.RETRY))
    expect(role(card(page, "job"), "reason")).to_have_text("retry 1 of 3 is 2,000 days away")
    expect(role(card(page, "job"), "error")).to_contain_text(re.compile("work", re.IGNORECASE))
    expect(role(page, "plot")).to_contain_text("retry in 2,000 days")


def test_a_tasks_local_hides_nothing_of_the_pages(page):
    open_run(page, trace_of('total = 1; thread name="job" type="task" { var total = 2; sleep(5); }'))
    expect(role(entry(card(page, "job"), "local", "total"), "value")).to_have_text("2")
    expect(role(page, "hides")).to_have_count(0)


def test_the_notebooks_threads_show_as_cards_with_nothing_to_play(page):
    session = Session()
    session.run(runs.LOCKS, Options(seed=1))
    open_run(page, session.overview())
    expect(role(entry(card(page, "ben"), "thread", "left"), "value")).to_have_text("0")
    expect(action(page, "play")).to_have_count(0)


def test_only_a_gap_that_dwarfs_the_rest_is_cut_short(page):
    open_run(page, trace_of(runs.LONG_GAP))
    expect(role(page, "plot")).to_contain_text("40 s, not to scale")
    assert role(page, "gap").bounding_box()["width"] < role(page, "plot").bounding_box()["width"] / 3
    open_run(page, trace_of(runs.LONG_GAP.replace("200", "20000")))
    shorter, longer = (gap.bounding_box()["width"] for gap in role(page, "gap").all())
    assert longer == pytest.approx(2 * shorter, rel=0.01)
    open_run(page, trace_of(runs.LONG_GAP.replace("200", "2000").replace("40000", "5000")))
    expect(role(page, "gap")).to_have_count(0)


def test_200_threads_are_grouped_and_any_can_be_picked_out(page):
    open_run(page, trace_of(runs.CROWD))
    expect(page.locator("[data-thread]")).to_have_count(2)
    expect(card(page, "w150")).to_contain_text("Died unnoticed")
    completed = page.locator('[data-group="COMPLETED"]')
    expect(completed).to_have_attribute("data-count", "199")
    assert page.locator(".player").bounding_box()["height"] < 1200
    action(completed, "more").click()
    page.locator('[data-chip="w177"]').click()
    expect(role(entry(card(page, "w177"), "attributes", "id"), "value")).to_contain_text("177")
    expect(page.locator("[data-lane]")).to_have_text([re.compile(name) for name in ["page", "199 threads", "w177"]])


def test_markup_stays_text(page):
    trace = trace_of(runs.MARKED_UP)
    trouble = open_run(page, trace)
    for event in trace["events"]:
        seek(page, trace, event)
        assert page.locator("img:not([src^='data:image/svg']), u, b:text-is('t'), i:text-is('l')").count() == 0
    expect(role(card(page, "<b>t</b>"), "output")).to_have_text(runs.MARKUP)
    expect(entry(page, "thread", runs.MARKUP)).to_contain_text(f'"{runs.MARKUP}"')
    assert trouble == []


@pytest.mark.parametrize("width", [830, 1130])
def test_a_two_thread_run_fits_a_projector(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    open_run(page, lost_update())
    player, board = page.locator(".player").bounding_box(), page.locator(".board").bounding_box()
    assert board["y"] + board["height"] - player["y"] < 560
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("system", "notebook_is_light", "dark"),
    [("light", None, False), ("dark", None, True), ("dark", "true", False), ("light", "false", True)],
)
def test_the_theme_is_the_notebooks_or_else_the_systems(page, system, notebook_is_light, dark):
    page.emulate_media(color_scheme=system)
    open_run(page, lost_update())
    if notebook_is_light:
        page.evaluate("light => document.body.dataset.jpThemeLight = light", notebook_is_light)
    expect(card(page, "t1")).to_have_css("background-color", "rgb(32, 39, 51)" if dark else "rgb(255, 255, 255)")


def test_a_page_opens_from_a_file(page, tmp_path):
    path = tmp_path / "run.html"
    path.write_text(saved.page(lost_update(), "race.cfm"), encoding="utf-8")
    page.context.set_offline(True)
    page.goto(path.as_uri())
    expect(card(page, "t1")).to_have_attribute("data-status", "COMPLETED")
    expect(page.locator("table")).to_be_hidden()


def test_the_static_view_stays_when_the_player_cannot_start(page):
    page.add_init_script("delete globalThis.DecompressionStream")
    open_html(page, saved.page(lost_update(), "run"))
    expect(page.locator("table")).to_be_visible()
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0


def race_tally():
    return Session().tally(runs.RACE, 200, Options(seed=1))


def test_an_outcome_of_a_tally_opens_in_the_player(page):
    counted = race_tally()
    lost = next(outcome for outcome in counted.outcomes if outcome.output.strip() == "1")
    open_html(page, as_html(tally.bundle(counted)))
    expect(role(page, "caveat")).to_contain_text("not a real server's odds")
    row = page.locator('[data-outcome="1"]')
    expect(row).to_have_attribute("data-count", str(lost.count))
    action(row, "copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == lost.replay
    for outcome in "12":
        action(page.locator(f'[data-outcome="{outcome}"]'), "watch").click()
        expect(role(card(page, "page"), "output")).to_have_text(outcome)


def test_past_its_budget_a_tally_keeps_only_the_replay_line(page, monkeypatch):
    monkeypatch.setattr(tally, "TRACE_BUDGET", 1)
    open_html(page, as_html(tally.bundle(race_tally())))
    expect(action(page, "watch").first).to_be_enabled()
    expect(action(page, "watch").last).to_be_disabled()
    expect(role(page, "replay")).to_have_count(2)

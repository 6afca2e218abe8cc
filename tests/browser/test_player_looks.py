"""What the player calls things, and how it fits a narrow notebook."""

import pytest
from playwright.sync_api import expect
from view import runs
from view.runs import first_event, lost_update, trace_of
from view.stage import action, card, entry, mount_live, open_run, role, seek

from cfkernel.analysis.stepping import Stepper
from cfkernel.messages import LANGUAGE_VARIABLE
from cfkernel.session import Options, Session
from cfkernel.view.stepping import steppable_trace
from cfkernel.view.summary import Summary
from cfkernel.view.wording import entries_text

OBJECTS = """count = createObject("java", "java.util.concurrent.atomic.AtomicInteger").init(3);
later = runAsync(() => 7);
later.get();
plain = { class: "AtomicInteger" };
cart = new Cart();
thread name="t" { count.incrementAndGet(); }
threadJoin();"""


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "Cart.cfc").write_text("component { this.total = 2; }", encoding="utf-8")
    return Session(folder=tmp_path).run(OBJECTS, Options(seed=1)).trace


def shown(page, name):
    return role(entry(page, "variables", name), "value").first


def test_objects_are_shown_under_their_own_names(page, trace):
    open_run(page, trace, at=first_event(trace, "read", name="variables.count"))
    expect(role(page, "sentence")).to_have_text("t read variables.count and got AtomicInteger {value: 3}")
    for name, label in {"count": "AtomicInteger", "later": "Future", "plain": "struct (1)"}.items():
        expect(shown(page, name)).to_have_text(label)
    expect(shown(page, "cart")).to_have_text("component Cart")
    expect(entry(page, "variables", "count", "class")).to_have_count(0)
    expect(entry(page, "variables", "plain", "class")).to_have_count(1)
    summary = Summary(trace)
    assert "count: AtomicInteger {value: 4}" in entries_text(summary.scopes["variables"], summary)


def test_a_trace_without_titles_still_plays(page, trace):
    for event in trace["events"]:
        event["changes"] = [each[:3] if each[0] == "object" else each for each in event.get("changes", ())]
    trouble = open_run(page, trace)
    expect(shown(page, "count")).to_have_text("struct (2)")
    expect(entry(page, "variables", "count", "class")).to_contain_text("AtomicInteger")
    assert trouble == []


def test_the_page_has_its_name_in_the_notebooks_language(page, monkeypatch):
    monkeypatch.setenv(LANGUAGE_VARIABLE, "ms")
    trace = lost_update()
    open_run(page, trace)
    expect(page.locator("[data-lane]").first).to_have_text("halaman")
    expect(card(page, "halaman")).to_be_visible()
    expect(role(page, "sentence")).to_contain_text("halaman")
    assert Summary(trace).threads["0"]["name"] == "page"


@pytest.mark.parametrize("width", [700, 860])
def test_badges_leave_the_sentence_whole(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    open_run(page, runs.explained_trace(runs.FAILURES))
    expect(page.locator(".run-state > *")).to_have_count(2)
    assert role(page, "sentence").bounding_box()["width"] > page.locator(".run-state").bounding_box()["width"]


def test_markers_give_way_to_a_long_line(page):
    page.set_viewport_size({"width": 1200, "height": 900})
    lines = [f'thread name="{name}" {{ request.visitorsSoFar = 1; sleep(10); }}' for name in ("north", "south")]
    open_run(page, trace_of("\n".join([*lines, "threadJoin();"])))
    heights = page.locator("[data-source-line]").evaluate_all("lines => lines.map((line) => line.offsetHeight)")
    assert len(set(heights)) == 1


@pytest.mark.parametrize(
    "names",
    [
        ["download-the-customer-invoices-of-2024", "download-the-customer-invoices-of-2025"],
        ["download-the-invoices-north-and-send-them-by-mail", "download-the-invoices-south-and-send-them-by-mail"],
        [f"warehouse-{side}-of-the-river-and-its-shelf-{shelf}-stock-counter" for side in "ew" for shelf in "12"],
    ],
)
def test_long_names_stay_distinct(page, names):
    source = "".join(f'thread name="{name}" {{ sleep(10); }}' for name in names) + "threadJoin();"
    stepper = Stepper(Session().scenario(source))
    stepper.run_thread("0")
    page.set_viewport_size({"width": 850, "height": 720})
    mount_live(page, steppable_trace(stepper))
    for place in ".lane-name bdi", ".card .name", ".markers .tag", ".turn .tag":
        labels = page.locator(place)
        assert len(set(labels.all_inner_texts())) == len(names) + 1, place
        assert labels.evaluate_all("labels => labels.every((label) => label.scrollWidth <= label.clientWidth)"), place


def test_an_empty_scope_takes_no_room(page):
    open_run(page, trace_of('thread name="t" { thread.a = 1; } threadJoin();'))
    expect(card(page, "t").locator("[data-scope]")).to_have_count(1)


def test_panes_follow_the_step_and_leave_a_viewer_who_scrolls_them(page):
    keys = "".join(f"    thread.k{n} = {n};\n    local.v{n} = {n};\n" for n in range(30))
    trace = trace_of("".join(f'thread name="t{n}" {{\n{keys}}}\n' for n in range(5)) + "threadJoin();")
    page.set_viewport_size({"width": 850, "height": 700})
    open_run(page, trace)
    page.locator(".player").scroll_into_view_if_needed()
    line = page.locator('.line[aria-current="step"]')
    for by, value in ("0.5", 29), ("0.1", 3), ("0.3", 20):
        seek(page, trace, first_event(trace, "write", by=by, value=value))
        expect(line).to_be_in_viewport(ratio=0.95)
        expect(page.locator('.card [data-mark="changed"]').last).to_be_in_viewport(ratio=0.95)
    page.locator(".source").evaluate("source => source.scrollTo(0, 0)")
    action(page, "speed").click()
    expect(line).not_to_be_in_viewport()


def test_a_tall_scope_hides_neither_the_steps_lock_nor_a_short_scope(page):
    keys = "".join(f"key{n} = {n};\n" for n in range(30))
    trace = trace_of("request.drink = 'teh tarik kurang manis';\n" + keys + runs.FIVE)
    page.set_viewport_size({"width": 850, "height": 700})
    open_run(page, trace)
    page.locator(".player").scroll_into_view_if_needed()
    seek(page, trace, first_event(trace, "lock"))
    expect(page.locator('[data-lock="till"]')).to_be_in_viewport(ratio=0.95)
    short = page.locator('.shared [data-scope="request"]')
    assert short.locator(".rows").first.bounding_box()["y"] - short.bounding_box()["y"] < 30


def test_a_ring_of_three_threads_is_seen_whole(page):
    trace = runs.explained_trace(
        """function mix(first, second) { lock name=first timeout=1 { sleep(1); lock name=second timeout=1 {} } }
        thread name="aina" { mix("red", "yellow"); }
        thread name="ben" { mix("yellow", "blue"); }
        thread name="chong" { mix("blue", "red"); }
        threadJoin();"""
    )
    page.set_viewport_size({"width": 850, "height": 600})
    open_run(page, trace)
    page.locator(".player").scroll_into_view_if_needed()
    action(page, "findings").click()
    ring = role(page, "cycle").first
    expect(ring.locator(".holder")).to_have_count(3)
    expect(ring.locator("> div")).to_be_in_viewport(ratio=0.99)


def test_each_requests_output_stands_under_its_name(page):
    source = 'application.n = (application.n ?: 0) + 1; writeOutput("visitor #application.n#");'
    stepper = Stepper(Session().scenario(source, Options(requests=2)))
    for path in "0", "0.2", "0.1", "0":
        stepper.run_thread(path)
    open_run(page, steppable_trace(stepper))
    for name, output in {"request 1": "visitor 2", "request 2": "visitor 1"}.items():
        expect(role(card(page, name), "output")).to_have_text(output)
        expect(page.locator(f'[data-request="{name}"]')).to_have_text(f"{name} {output}")

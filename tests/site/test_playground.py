"""The playground with its engine, under a sub-path and over plain HTTP. One page serves all the tests in Chromium."""

import json
from pathlib import Path

import pytest
from browser.firefox import CONTROL, ENTER, firefox
from chromium import LAN_NAME
from playwright.sync_api import expect

from cfkernel.site.playground import code_of

from .playground_page import PlaygroundPage, content_of, fragment_of

pytestmark = pytest.mark.browser

STORED = json.loads(Path(__file__).parents[1].joinpath("stored", "links.json").read_bytes())
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
FAULTS = """async () => (await axe.run()).violations.filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html}`)"""


@pytest.fixture(scope="module")
def started(new_module_page, lan_url):
    """Step is pressed while Python is held back, and what the page shows meanwhile is noted."""
    visitor, held = PlaygroundPage(new_module_page(), lan_url), []
    visitor.page.route("**/worker.js", lambda route: held.append(route))
    visitor.page.goto(lan_url)
    expect(visitor.player).to_have_attribute("data-playing", "true")
    visitor.click("step")
    visitor.meanwhile = visitor.page.locator("#status").inner_text(), visitor.page.locator("#status progress").count()
    held[0].continue_()
    visitor.page.unroute("**/worker.js")
    visitor.settle()
    visitor.first_turns = visitor.page.locator("[data-turn][data-ready]").count()
    return visitor


@pytest.fixture
def visitor(started):
    started.menu.select_option("lost-update")
    yield started
    assert started.errors == []


def test_a_button_pressed_while_python_loads_is_honoured(started):
    status, bars = started.meanwhile
    assert ("as soon as Python is ready" in status, bars, started.first_turns) == (True, 1, 2)
    assert not started.page.evaluate("isSecureContext")


def test_a_run_is_copied_over_plain_http_and_opens_again(visitor):
    visitor.write("n = 0;\nfor (t in ['a', 'b']) thread name=t { variables.n += randRange(1, 1e6); }\nthreadJoin(); n")
    visitor.page.keyboard.press("Control+Enter")
    visitor.settle()
    value, replay = visitor.outputs.locator("pre").inner_text(), visitor.role("replay").inner_text()
    link = visitor.share()
    visitor.write("")
    visitor.page.keyboard.press("Control+V")
    assert visitor.code == link
    visitor.follow(link)
    visitor.settle()
    assert (visitor.outputs.locator("pre").inner_text(), visitor.role("replay").inner_text()) == (value, replay)


def test_steps_open_where_they_stood_and_can_go_on(visitor):
    page = visitor.page
    visitor.press("step")
    for name in ("ben", "aina"):
        page.click(f"[data-turn={name}] [data-action=step]")
        visitor.sees(page.locator(f"[data-turn={name}]"), "write 1")
    visitor.follow(visitor.share())
    for name in ("ben", "aina"):
        visitor.sees(page.locator(f"[data-turn={name}]"), "write 1")
    page.click("[data-action=finish]")
    visitor.sees(visitor.role("result"), "Visits: 1")


def test_an_outcome_opens_as_its_run_and_a_search_as_a_search(visitor):
    visitor.press("explore")
    assert content_of(visitor.share()) == {"code": code_of("lost-update"), "command": "explore"}
    links = {}
    for outcome in ("Visits: 1", "Visits: 2"):
        visitor.page.click(f"[data-outcome='{outcome}']")
        links[outcome] = visitor.share()
    for outcome, link in links.items():
        visitor.follow(link)
        visitor.sees(visitor.outputs.locator(".cf-output"), outcome)


@pytest.mark.parametrize("stored", STORED, ids=lambda each: each["name"])
def test_a_stored_link_opens_on_its_run(visitor, stored):
    visitor.follow(f"{visitor.url}#{stored['fragment']}")
    visitor.settle()
    visitor.sees(visitor.outputs.locator(stored["where"]).first, stored["shows"])
    expect(visitor.outputs).not_to_contain_text("chedule was recorded")


@pytest.mark.parametrize(("example", "mark"), [("lost-update", "thread.visits"), ("requests", "var total")])
def test_a_fix_goes_into_the_editor_and_leaves_one_outcome(visitor, example, mark):
    visitor.menu.select_option(example)
    visitor.press("fix")
    visitor.page.get_by_role("button", name="Put it in the editor").first.click()
    assert mark in visitor.code
    assert visitor.code.count("%%") == code_of(example).count("%%")
    visitor.press("explore")
    visitor.sees(visitor.role("verdict"), "Only one")
    visitor.editor.press("Control+z")
    assert visitor.code == code_of(example)


def test_a_findings_fix_keeps_what_was_typed_since(visitor):
    page = visitor.page
    visitor.press("run")
    visitor.editor.click()
    page.keyboard.insert_text(" // later")
    typed = visitor.menu.input_value()
    page.click("[data-action=findings]")
    page.click(".player [data-action=fix]")
    page.locator("[data-action=insert]").first.click()
    assert "// later" not in visitor.code
    visitor.menu.select_option(typed)
    assert visitor.code.endswith("// later")


@pytest.mark.parametrize(
    ("code", "command"),
    [
        ("%%cfml --speed 0.01\nwriteOutput('begun'); sleep(2000);", "run"),
        (
            "%%cfexplore --budget 600\nn = 0;"
            "for (t = 1; t < 9; t++) thread name=t { loop times=9 { variables.n += rand(); } }"
            "threadJoin(); writeOutput(n);",
            "explore",
        ),
    ],
)
def test_stop_ends_a_run_or_a_search(visitor, code, command):
    visitor.write(code)
    visitor.click(command)
    visitor.outputs.locator(".text:not(:empty)").first.wait_for()
    visitor.press("stop")
    visitor.sees(visitor.role("situation"), "Stopped")
    expect(visitor.page.locator("[data-command=stop]")).to_have_attribute("aria-disabled", "true")


def test_stop_ends_threads_that_outlive_their_page(visitor):
    visitor.write("thread name='t' { for (i = 0; i < 9999; i++) sleep(100); }")
    visitor.press("run")
    expect(visitor.player).to_have_attribute("data-state", "background")
    visitor.click("stop")
    expect(visitor.player).to_have_attribute("data-state", "interrupted", timeout=30_000)


def test_each_run_starts_from_nothing(visitor):
    visitor.write("%%cfc Kept\ncomponent {}\n%%cfml\nkept = 1;")
    visitor.press("run")
    visitor.sees(visitor.role("situation"), "showed nothing")
    visitor.write("writeOutput(isDefined('kept'));\nnew Kept();")
    visitor.press("run")
    visitor.sees(visitor.outputs.locator(".cf-output"), "false")
    visitor.sees(visitor.outputs.locator(".error"), "line 2")


def test_a_links_content_stays_text(visitor):
    markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
    code = f"thread name='{markup}' {{ request['{markup}'] = 1; }} threadJoin();\n"
    code += f"writeOutput('{markup}'); throw('{markup}');"
    visitor.follow(f"{visitor.url}#{fragment_of({'code': code, 'command': 'run'})}")
    visitor.settle()
    for part in (visitor.editor, visitor.outputs.locator(".cf-output"), visitor.outputs.locator(".error")):
        visitor.sees(part, markup)
    assert visitor.page.locator("main :is(img[src=x], script)").count() == 0


def test_another_language_keeps_the_run(visitor):
    visitor.press("run")
    replay = visitor.role("replay").inner_text()
    visitor.page.click("[data-action=language]")
    visitor.settle()
    visitor.page.click("[data-action=findings]")
    seen = visitor.role("replay").inner_text(), visitor.page.locator("[data-finding]").inner_text()
    visitor.page.click("[data-action=language]")
    assert seen[0] == replay
    assert "utas" in seen[1]


@pytest.mark.skipif(not AXE.exists(), reason="Run: npm ci")
def test_axe_finds_nothing_serious_in_either_theme(visitor):
    visitor.press("run")
    visitor.page.evaluate(AXE.read_text(encoding="utf-8"))
    for _ in range(2):
        assert visitor.page.evaluate(FAULTS) == []
        visitor.page.click("[data-action=theme]")


def test_firefox_opens_a_link_and_uses_every_button(firefox_executable, lan_url, tmp_path):
    with firefox(firefox_executable, tmp_path / "profile", local_name=LAN_NAME) as page:
        page.open(f"{lan_url}#{STORED[0]['fragment']}")
        page.find(".cf-output", "Visits: 1")
        page.click("[data-command=step]")
        page.click("[data-turn=ben] [data-action=step]")
        page.find("[data-turn=ben]", "write 1")
        page.click("[data-command=share]")
        page.find("[data-role=copied]", "Copied")
        page.click("#share button", "Close")
        page.click("[data-command=explore]")
        page.find("[data-role=verdict]", "2 possible outcomes")
        page.click("[data-command=fix]")
        page.click("[data-action=insert]")
        page.find(".cm-line", r"thread\.visits")
        page.press(CONTROL, ENTER)
        page.find(".cf-output", "Visits: 2")
        assert page.errors == []

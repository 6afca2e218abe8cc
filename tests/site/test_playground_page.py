"""What the playground does with no Python: recordings, links, the visitor's own code, phones and keys."""

import random

import pytest
from playwright.sync_api import expect

from cfkernel.site.playground import EXAMPLES, code_of

from .playground_page import PlaygroundPage, content_of, fragment_of

pytestmark = pytest.mark.browser

SOUND = fragment_of({"code": "x = 'a link';"})
NOISE = random.Random(1).randbytes(30_000).hex()


def visit(page, url):
    """Python never arrives."""
    page.context.route("**/worker.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    visitor = PlaygroundPage(page, url)
    page.goto(url)
    return visitor


@pytest.fixture
def visitor(page, lan_url):
    visitor = visit(page, lan_url)
    yield visitor
    assert visitor.errors == []


def test_every_example_plays_and_shares_its_run(visitor):
    for name in EXAMPLES:
        visitor.menu.select_option(name)
        expect(visitor.player).to_have_attribute("data-playing", "true")
        schedule = visitor.role("replay").inner_text().split()[-1]
        assert content_of(visitor.share()) == {"code": code_of(name), "command": "run", "schedule": schedule}


def test_the_editor_colours_each_cell_as_its_own(visitor):
    visitor.write("%%cfsql\nthread 'sql'\n%%cfml\nthread name='t' {}\n%%cfml\n<cfset request.n = 1>")
    expect(visitor.editor.locator(".magic")).to_have_count(3)
    expect(visitor.editor.locator(".string")).to_have_text(["'t'"])
    expect(visitor.editor.locator(".keyword")).to_have_text(["thread", "<cfset", ">"])


def test_a_faulty_link_is_named_and_loses_nothing(visitor):
    faults = {
        SOUND[:-9]: "damaged",
        SOUND[:20] + SOUND[20:30][::-1] + SOUND[30:]: "damaged",
        "v1.%E0%A4%A": "damaged",
        "something-else": "damaged",
        fragment_of(None): "damaged",
        fragment_of({"code": 7}): "damaged",
        fragment_of({"code": "", "command": "%%lucee"}): "damaged",
        fragment_of({"code": "", "command": "run", "schedule": "v3 --network"}): "damaged",
        fragment_of({"code": NOISE}): "too large",
        fragment_of({"code": " " * 20_000_000}): "too large",
        fragment_of({"code": "x = 1;"}, version=2): "newer cfkernel",
    }
    visitor.write("mine = 1;")
    for fragment, complaint in faults.items():
        visitor.page.goto(f"{visitor.url}#{fragment}")
        visitor.sees(visitor.role("notice"), complaint)
        assert visitor.code == "mine = 1;"
        visitor.role("notice").get_by_role("button").click()


def test_a_link_survives_mail_and_chat(visitor):
    for fragment in (
        f"{SOUND}).",
        f"{SOUND[:30]}%0A%20{SOUND[30:]}",
        fragment_of({"code": "x = 'a link';", "more": 1}),
    ):
        visitor.follow(f"{visitor.url}#{fragment}")
        assert visitor.code == "x = 'a link';"


def test_any_text_comes_back_from_a_link_and_too_much_makes_none(visitor):
    code = "s = \"கடை 商店 🧵 </script> \\ #x# %20\";\n\n\tt = '';"
    visitor.write(code)
    visitor.follow(visitor.share())
    assert visitor.code == code
    visitor.write(NOISE)
    visitor.click("share")
    visitor.sees(visitor.role("holds"), "too much for a link")
    assert visitor.page.locator("#share input").count() == 0


def test_own_code_outlives_reloads_examples_links_and_other_tabs(visitor):
    page = visitor.page

    def add(to, text):
        to.editor.click()
        to.page.keyboard.press("Control+End")
        to.page.keyboard.insert_text(text)

    visitor.write("mine = 1;")
    page.reload()
    assert visitor.code == "mine = 1;"
    other = visit(page.context.new_page(), visitor.url)
    add(other, " // there")
    add(visitor, " // here")
    visitor.menu.select_option("deadlock")
    add(visitor, " // edited")
    page.goto(f"{visitor.url}#{SOUND}")
    expect(visitor.menu).to_have_value("link")
    add(visitor, " // too")
    page.wait_for_url(visitor.url)
    page.reload()
    assert visitor.code == "x = 'a link'; // too"
    kept = set()
    for draft in visitor.menu.locator("[value^=draft]").evaluate_all("all => all.map(each => each.value)"):
        visitor.menu.select_option(draft)
        kept.add(visitor.code)
    assert kept == {
        "mine = 1; // there",
        "mine = 1; // here",
        f"{code_of('deadlock')} // edited",
        "x = 'a link'; // too",
    }


def test_a_browser_that_keeps_nothing_is_said_to(page, lan_url):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied'); } })")
    visitor = visit(page, lan_url)
    visitor.write("mine = 1;")
    draft = visitor.menu.input_value()
    visitor.sees(visitor.role("unkept"), "would not keep")
    visitor.menu.select_option("deadlock")
    visitor.menu.select_option(draft)
    assert (visitor.code, visitor.errors) == ("mine = 1;", [])


def test_a_python_that_cannot_load_is_said_to_and_tried_again(page, lan_url):
    page.route("**/worker.js", lambda route: route.fulfill(status=404))
    page.goto(lan_url)
    expect(page.locator("html")).to_have_attribute("data-engine", "failed")
    expect(page.locator(".player")).to_be_visible()
    page.route("**/worker.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    page.click("[data-action=retry]")
    expect(page.locator("#status progress")).to_be_visible()


def test_language_and_theme_are_kept_and_lead_into_the_course(visitor):
    page = visitor.page
    page.click("[data-action=language]")
    page.click("[data-action=theme]")
    page.reload()
    expect(visitor.player).to_have_attribute("lang", "ms")
    for part in (page.locator("html"), visitor.player):
        expect(part).to_have_css("color-scheme", "dark")
    course = page.locator("[data-action=course]").get_attribute("href")
    assert course.endswith("ms/00-index.ipynb")
    assert page.request.get(visitor.url.replace("classroom.test", "127.0.0.1") + course).ok


@pytest.mark.parametrize("locale", ["en-GB", "ms-MY"])
def test_nothing_is_cut_off_at_any_width(new_page, lan_url, locale):
    visitor = visit(new_page(locale=locale, has_touch=True), lan_url)
    expect(visitor.player).to_have_attribute("lang", locale[:2])
    for width, height in [(320, 640), (390, 844), (660, 900), (844, 390), (1000, 600), (1280, 720), (1920, 1080)]:
        visitor.page.set_viewport_size({"width": width, "height": height})
        cut = visitor.page.locator("#toolbar, #toolbar button, #masthead, main").evaluate_all(
            "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.id || each.innerText)"
        )
        assert (width, cut) == (width, [])


def test_tab_passes_through_the_editor_to_every_button(visitor):
    visitor.menu.focus()
    reached = []
    for _ in range(7):
        visitor.page.keyboard.press("Tab")
        reached.append(visitor.page.evaluate("document.activeElement.dataset.command ?? document.activeElement.role"))
    assert reached == ["textbox", "run", "step", "explore", "fix", "stop", "share"]

"""Markup in anything that a user writes runs no script and loads nothing, in any view."""

import json

import pytest
from browser.test_lab import lab, server  # noqa: F401
from exercises.classes import save
from nbconvert import HTMLExporter
from playwright.sync_api import expect
from safety.saved_text import executed
from view.stage import action, open_html, role

from cfkernel.cli import main

# ruff: noqa: F811

# It leaves a quoted attribute, a comment and each element whose content is not parsed, and ends in a way that would
# swallow what follows. It has no comma, which would split a thread's name.
MARKUP = (
    "'\">--></script></style></title></template></code></pre></svg><img data-got-in src=never.png onerror=ran=1>"
    "<script>ran=1</script><svg data-got-in onload=ran=1><link rel=stylesheet href=never.css>"
    "<p style=background:url(never.gif) onmouseover=ran=1><a href=javascript:ran=1>$`<!--<script>"
)
QUOTED = '"' + MARKUP.replace('"', '""') + '"'
URL = "https://shop.example/"
# A race, a finding about a lock, a thread that dies and a page that fails, so that every panel has the text.
PAGE = f"""text = {QUOTED}; request[text] = 0; cfhttp(url="{URL}", result="reply");
for (n in [1, 2]) thread name=text & n {{
    request[text]++;
    lock name=text timeout=5 {{ thread[text] = reply.fileContent; sleep(10); }}
    echo(text); writeLog(text); throw(type=text, message=text, detail=text);
}}
threadJoin(); echo(text); writeDump(var={{"#text#": [reply.fileContent]}}, label=text);"""
FAILING = f"{PAGE}\nthrow(type=text, message={QUOTED});"
MOCK = f"%%cfmock {URL}\n{MARKUP}"
ANSWER = f"%%cfexercise shop --no-widget\n{PAGE}"
OPTION = '"' + MARKUP.replace('"', "") + '"'
CHECK = f"%cfcheck shop --output {OPTION} --hint {OPTION}"
TALLY = f"%%cfml --runs 3\n{FAILING}"
SEARCH = f"%%cfexplore --predict {OPTION}\n{FAILING}"
STEPS = f"%%cfstep --goal {OPTION}\n{FAILING}"
VIEWS = [FAILING, TALLY, SEARCH, STEPS, "%cfthreads", CHECK]
CELLS = [MOCK, ANSWER, "[text, {'#text#': 1}]", *VIEWS]
SCRUB = """async (player) => {
    const slider = player.querySelector('[data-role="scrubber"]');
    let gotIn = 0;
    for (let step = 0, last = slider?.max ?? -1; step <= last; step++) {
        slider.value = step;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        if (Number(player.dataset.step) !== step + 1) await new Promise(requestAnimationFrame);
        gotIn += player.querySelectorAll("[data-got-in]").length;
    }
    return gotIn;
}"""


@pytest.fixture
def requests(page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    return urls


def assert_only_text(page, requests):
    players = page.locator(".player:visible").all()
    assert players
    for player in players:
        assert player.evaluate(SCRUB) == 0
        assert "</script></style>" in player.text_content()
    assert page.locator('[data-got-in], [onmouseover], [href^="javascript:ran"]').count() == 0
    assert page.evaluate("globalThis.ran") is None
    assert [url for url in requests if "never." in url] == []


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    return executed(CELLS, tmp_path_factory.mktemp("markup"))


def test_the_check_would_notice(page, requests):
    open_html(page, MARKUP)
    assert page.evaluate("globalThis.ran") == 1
    assert page.locator("[data-got-in]").count()
    assert any("never.png" in url for url in requests)


def test_live_in_jupyterlab(lab, requests):
    lab.create([MOCK, STEPS])
    lab.run(0)
    lab.run(1)
    action(lab.player, "finish").click()
    expect(role(lab.player, "result")).to_contain_text("</script>")
    assert_only_text(lab.page, requests)

    lab.notebook.locator(".jp-Cell .cm-content").nth(1).fill(f"{PAGE}\nwhile (true) sleep(2000);")
    lab.page.keyboard.press("Control+Enter")
    expect(lab.player).to_have_attribute("data-state", "running")
    expect(lab.notebook.locator(".cf-dump").first).to_contain_text(MARKUP)
    assert_only_text(lab.page, requests)


@pytest.mark.parametrize("scripts", [True, False])
def test_an_export_of_every_view(page, requests, notebook, scripts):
    html = HTMLExporter().from_notebook_node(notebook)[0]
    if scripts:
        open_html(page, html)
        for view, opener in ((TALLY, '[data-action="watch"]'), (SEARCH, "[data-outcome]")):
            page.locator(".jp-CodeCell").nth(CELLS.index(view)).locator(opener).first.dispatch_event("click")
        expect(page.locator(".player")).to_have_count(len(VIEWS))
        assert_only_text(page, requests)
    else:
        # The stand-ins, which a player replaces too soon for a test to see.
        page.add_init_script("globalThis.DecompressionStream = undefined")
        open_html(page, html)
        assert page.locator("[role=cell] code", has_text="</script></style>").count() >= len(VIEWS)
        assert page.locator("[data-got-in]").count() == 0
        assert page.evaluate("globalThis.ran") is None
        assert [url for url in requests if "never." in url] == []


# A file's name cannot hold a slash.
NAME = "'\"><img data-got-in src=never.png onerror=ran=1><!--<script>"


def test_the_page_that_a_command_writes(page, requests, tmp_path):
    source, mocks, html = tmp_path / f"{NAME}.cfs", tmp_path / "mocks.json", tmp_path / "run.html"
    source.write_text(FAILING, encoding="utf-8")
    mocks.write_text(json.dumps([{"url": URL, "body": MARKUP}]), encoding="utf-8")
    assert main(["run", str(source), "--mocks", str(mocks), "--html", str(html)]) == 1
    assert open_html(page, html.read_text(encoding="utf-8")) == []
    expect(page.locator("h1")).to_have_text(source.name)
    expect(page.locator(".player")).to_be_visible()
    assert_only_text(page, requests)


def test_the_marking_report(page, requests, tmp_path):
    save(tmp_path / "in" / f"{NAME}.ipynb", [ANSWER])
    save(tmp_path / "in" / "broken.ipynb", [f"%%cfexercise shop\nx = {MARKUP}"])
    teacher = save(tmp_path / f"{NAME}.ipynb", [MOCK, CHECK])
    assert main(["grade", str(teacher), str(tmp_path / "in"), "--out", str(tmp_path), "--jobs", "1"]) == 0
    trouble = open_html(page, (tmp_path / f"{NAME}-marks.html").read_text(encoding="utf-8"))
    for summary in page.locator("article > details > summary").all():
        summary.click()
    expect(page.locator("h3").first).to_contain_text(NAME)
    expect(page.locator(".player")).to_be_visible()
    assert_only_text(page, requests)
    assert trouble == []

"""The built highlighter, in the real front ends. The tokenizer's own cases are in highlighter/test."""

import pytest
from browser.jupyter_server import jupyter_server
from playwright.sync_api import expect

SCRIPT = 'thread name="t#i#" {\n    thread.total = 42; // done\n}'
TAGS = "<!--- a <!--- b ---> c --->\n<cfoutput>#request.n#</cfoutput>"

# Whether an editor draws a piece of text in one of the theme's colours.
PAINTED = """(editor, [text, colour]) => {
    const probe = editor.ownerDocument.createElement("span");
    probe.style.color = `var(--jp-mirror-editor-${colour}-color)`;
    editor.ownerDocument.body.append(probe);
    const wanted = getComputedStyle(probe).color;
    probe.remove();
    const spans = [...editor.querySelectorAll("span")].filter((span) => getComputedStyle(span).color === wanted);
    return spans.map((span) => span.textContent).join("").includes(text);
}"""


@pytest.fixture(scope="module", params=[("lab", "light"), ("notebook", "dark")], ids="-".join)
def server(request, tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("highlight"), *request.param) as running:
        yield running


def open_cells(page, server, name, sources, kernel="cfkernel"):
    page.goto(server.notebook_url(server.write_notebook(name, sources, kernel)))
    editors = page.locator(".jp-Notebook:visible .jp-Cell .cm-content").filter(visible=True)
    expect(editors.first).to_contain_text(sources[0].splitlines()[0], timeout=60_000)
    return editors


def expect_language(editor, language):
    expect(editor).to_have_attribute("data-language", language, timeout=60_000)


def expect_colours(editor, colours):
    expect_language(editor, "cfml")
    expect(editor.locator("span").first).to_be_visible()
    for text, colour in colours.items():
        assert editor.evaluate(PAINTED, [text, colour]), f"{text} is not in the {colour} colour"


def test_script_and_tags_are_coloured(page, server):
    cells = open_cells(page, server, "cfml.ipynb", [SCRIPT, TAGS, "%%cfml --seed 1\n<cfabort>"])
    expect_colours(cells.nth(0), {"thread": "keyword", "#": "operator", "42": "number", "// done": "comment"})
    expect_colours(cells.nth(1), {"<!--- a <!--- b ---> c --->": "comment", "<cfoutput>": "tag", "n": "property"})
    expect_colours(cells.nth(2), {"%%cfml --seed 1": "string-2", "<cfabort>": "tag"})


def test_a_python_cell_is_cfml_while_it_has_the_magic(page, server):
    cells = open_cells(page, server, "python.ipynb", ["import os", "%%cfml\n<cfabort>"], kernel="python3")
    expect_language(cells.nth(0), "python")
    expect_colours(cells.nth(1), {"<cfabort>": "tag"})

    cells.nth(1).fill("import sys")
    expect_language(cells.nth(1), "python")
    cells.nth(0).fill("%%cfml\n" + SCRIPT)
    expect_colours(cells.nth(0), {"thread": "keyword"})


def test_toggling_a_comment_suits_the_code(page, server):
    cells = open_cells(page, server, "comments.ipynb", ["<cfabort>", "abort;"])
    for index, commented in enumerate(["<!--- <cfabort> --->", "// abort;"]):
        expect_language(cells.nth(index), "cfml")
        cells.nth(index).click()
        page.keyboard.press("ControlOrMeta+/")
        expect(cells.nth(index)).to_have_text(commented)


def test_a_page_that_starts_with_text_is_coloured(page, server):
    (server.root / "page.cfm").write_text("It's <cfabort>", encoding="utf-8")
    route = "lab/tree" if server.app == "lab" else "edit"
    page.goto(f"{server.url}{route}/page.cfm?token={server.token}")
    expect_colours(page.locator(".jp-FileEditor .cm-content"), {"<cfabort>": "tag"})

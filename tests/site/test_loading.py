"""Python starts in a worker from the site's archives."""

import gzip

from cfkernel.site.zips import unzipped

from .engine_page import EnginePage

RUN = """async ([engine, code]) => {
    const source = `
        import { loadPython } from "${engine}python.js";
        try {
            const shares = [];
            const pyodide = await loadPython(new URL("${engine}"), (done, total) => shares.push(done / total));
            postMessage({ shares, value: pyodide.runPython(${JSON.stringify(code)}) });
        } catch (error) {
            postMessage({ error: String(error) });
        }`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    return (await new Promise((resolve) => (worker.onmessage = resolve))).data;
}"""


def run(page, engine_url, code):
    page.goto(f"{engine_url}contents.json")
    return page.evaluate(RUN, [engine_url, code])


def test_libraries_come_when_they_are_imported(page, engine_url):
    code = """
import datetime, zoneinfo, sqlglot, cfkernel.syntax.grammar as grammar
offset = datetime.datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Kuala_Lumpur")).utcoffset()
f"{offset}; {sqlglot.transpile('select 1', read='postgres')[0]}; {grammar.saved() is not None}"
"""
    answer = run(page, engine_url, code)
    assert answer.get("value") == "8:00:00; SELECT 1; True", answer
    assert (answer["shares"][-1], sorted(answer["shares"])) == (1, answer["shares"])


def test_the_first_page_needs_only_what_comes_at_the_start(page, engine_url, site_folder):
    page.context.route("**/*.zip", lambda route: route.abort())
    engine = EnginePage(page, engine_url)
    assert engine.text('thread name="t" { thread.n = 6 * 7; } threadJoin(); writeOutput(t.n);').startswith("42")

    folder = site_folder / "engine" / engine_url.split("/")[-2]
    assert sum(path.stat().st_size for path in folder.glob("*.pack")) < 8_800_000
    assert "cfkernel/__init__.pyc" in unzipped(gzip.decompress((folder / "cfkernel.pack").read_bytes()))


def test_a_download_that_fails_is_reported(page, engine_url):
    page.context.route("**/wasm.pack", lambda route: route.fulfill(status=404))
    assert "HTTP 404" in run(page, engine_url, "1")["error"]

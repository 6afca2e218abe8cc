"""Python starts in a worker from the site's archives."""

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

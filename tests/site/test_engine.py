"""The engine in a real browser, over plain HTTP under a name that is not localhost."""

import os

import pytest
from browser.firefox import QUIET_FIREFOX, firefox
from chromium import LAN_NAME
from view import runs

from .engine_page import EnginePage, InFirefox

HOARD = 'hoard = []; for (i = 1; i <= 5000; i++) hoard.append(repeatString("x", 1000000) & i);'
MANY_ORDERS = """request.n = 0;
for (i = 1; i <= 6; i++) thread name="t#i#" { for (k = 1; k <= 4; k++) request.n = request.n * 2 + k; }
threadJoin(); writeOutput(request.n);"""
TO_STOP = {
    "a loop": "n = 0; while (n >= 0) n = (n + len(hash(n))) % 99;",
    "a wait": "sleep(2500); sleep(2500); sleep(2500);",
    "a search": "%%cfexplore\n" + MANY_ORDERS,
    "a tally": "%%cfml --runs 100000\n" + MANY_ORDERS,
    "a pattern": 'reFind("^(a|aa)+$", repeatString("a", 60) & "b")',
}
# Whether a loop first meets a counted limit or a measured one depends on the computer.
RUNAWAYS = {
    "a loop": ("n = 0; while (true) n++;", "limit", "limit of"),
    "a string": ('s = "x"; while (true) s &= s;', "limit", "50,000,000 characters"),
    "calls": ("function f(n) { return f(n + 1) + 1; } f(1);", "java.lang.StackOverflowError", "2,000"),
    "threads": ("while (true) thread name=createUUID() { sleep(100000); }", "limit", "limit of"),
    "a pattern": (TO_STOP["a pattern"], "limit", "2 seconds"),
}
# Each makes a chain of objects that is far deeper than a browser's stack.
CHAINS = [
    'deserializeJSON(repeatString("[", 20000) & repeatString("]", 20000)).len()',
    "f = () => 1; for (i = 1; i <= 20000; i++) f = ((g) => () => g())(f); f = 1; f",
    "0+" * 4900 + "1",
]
# It loads, and then fails on a cell that says so, and never answers any other.
FRAIL_WORKER = """onmessage = ({ data }) => {
    if (!data.request) postMessage({ done: true });
    else if (data.request.includes("crash")) postMessage({ fault: "gone" });
};"""


@pytest.fixture(scope="module")
def shared_engine(new_module_page, engine_url):
    return EnginePage(new_module_page(), engine_url.replace("127.0.0.1", LAN_NAME), folder="week")


@pytest.fixture
def engine(shared_engine):
    shared_engine.page.evaluate("engine.reset({language: 'en'}).then(() => { heard.length = 0; })")
    shared_engine.text("kept = 7;")
    yield shared_engine
    assert shared_engine.page.evaluate("deaths") == []


def assert_ends(engine, code, name, words="", **how):
    reply = engine.run(code, **how)
    assert (reply.get("ename"), words in reply.get("evalue", "")) == (name, True), reply
    assert engine.text("kept") == "7"


def test_it_loads_with_progress_and_no_special_headers(engine):
    assert engine.page.evaluate("[isSecureContext, crossOriginIsolated]") == [False, False]
    progress = engine.page.evaluate("progress")
    shares = [each["share"] for each in progress]
    assert ([each["stage"] for each in progress[-2:]], shares[-1], sorted(shares)) == (["start", "ready"], 1, shares)


@pytest.mark.parametrize("what", TO_STOP)
def test_stop_keeps_the_variables(engine, what):
    assert_ends(engine, TO_STOP[what], "KeyboardInterrupt", stop_after=300)


@pytest.mark.parametrize("what", RUNAWAYS)
def test_a_runaway_is_stopped_by_name(engine, what):
    assert_ends(engine, *RUNAWAYS[what])


def test_memory_is_limited_again_once_the_heap_has_grown(engine):
    for _ in range(2):
        assert_ends(engine, HOARD, "limit", "500 MB")
        assert 300 < int(engine.text("i")) < 1000
        engine.text('hoard = "";')


def test_long_chains_are_freed(engine):
    assert [engine.text(code) for code in CHAINS] == ["1"] * len(CHAINS)


def test_an_error_or_stop_drops_the_cells_that_wait(engine):
    script = """async ([first, stop]) => {
        const replies = [first, "kept = 8;"].map((code) => engine.execute(code));
        if (stop) engine.interrupt();
        return (await Promise.all(replies)).map(({ content }) => content.ename ?? content.status);
    }"""
    assert engine.page.evaluate(script, ["nothing.here", False]) == ["expression", "aborted"]
    assert engine.page.evaluate(script, ["sleep(2500);", True]) == ["KeyboardInterrupt", "aborted"]
    assert engine.text("kept") == "7"


def test_threads_go_on_between_cells_and_redraw_their_own(engine):
    last = engine.page.evaluate("""() => new Promise((resolve) => {
        const onMessage = ({ content }) => content.data?.["text/plain"]?.includes("woke 8") && resolve(content.data);
        const code = 'thread name="t" { sleep(600); writeLog("woke #variables.kept#"); }';
        engine.execute(code, { cellId: "a", onMessage });
        engine.execute("kept = 8;", { cellId: "b" });
    })""")
    assert last["text/plain"].strip() == "[t] woke 8"


def test_a_fix_is_found_through_the_channel(engine):
    engine.text("%%cfexplore\n" + runs.RACE)
    engine.page.wait_for_function("heard.some(({ header }) => header.msg_type === 'comm_open')")
    engine.page.evaluate("""async () => {
        const html = heard.findLast(({ content }) => content.data?.["text/html"]).content.data["text/html"];
        const bytes = Uint8Array.from(atob(html.match(/data-cfkernel-recording="(.*?)"/)[1]), (c) => c.charCodeAt(0));
        const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
        const { live } = await new Response(unpacked).json();
        const data = { method: "custom", content: { type: "fix", key: live.key } };
        engine.request("comm_msg", { comm_id: live.channel, data });
    }""")
    found = engine.page.wait_for_function("heard.map(({ content }) => content.data?.content?.found).find(Boolean)")
    assert any("lock " in cell for fix in found.json_value()["fixes"] for cell in fix["cells"])


def test_files_are_handed_in(engine):
    files = {"week/Till.cfc": 'component { function open() { return "é"; } }', "other/a.txt": "a"}
    engine.page.evaluate("(files) => engine.putFiles({ ...files, 'week/b.bin': new Uint8Array([1, 2, 255]) })", files)
    assert engine.text('writeOutput(new Till().open() & binaryEncode(fileReadBinary("b.bin"), "hex"))') == "é0102FF"
    for path in ("../other/a.txt", "/notebooks/other/a.txt", "/lib/python314.zip"):
        assert engine.run(f'fileReadBinary("{path}")')["status"] == "error"


def test_what_a_browser_cannot_do_is_refused_by_name(engine, site_url):
    assert_ends(engine, "%%lucee\n1", "UsageError", "%%lucee needs Java")
    assert_ends(engine, f'%%cfml --network\ncfhttp(url="{site_url}");', "http", "Real HTTP")
    engine.page.evaluate("engine.reset({language: 'ms'})")
    assert "memerlukan Java" in engine.run("%%lucee\n1")["evalue"]


@pytest.mark.parametrize(
    "code",
    [
        "%%python\n1",
        "%%javascript\n1",
        "%%cfml -i js\n1",
        "kept.__class__",
        "[].__class__",
        "len.__globals__",
        "js.globalThis",
        "__import__('js')",
        'createObject("java", "javax.script.ScriptEngineManager")',
    ],
)
def test_cfml_reaches_neither_python_nor_javascript(engine, code):
    reply = engine.run(code)
    assert reply.get("ename") not in (None, "InternalError", "cfkernel.bug"), reply


@pytest.mark.parametrize(("reason", "words"), [("crash", "unexpectedly"), ("stuck", "did not answer Stop")])
def test_an_engine_that_dies_says_so_and_restarts(page, engine_url, reason, words):
    page.route("**/worker.js", lambda route: route.fulfill(body=FRAIL_WORKER, content_type="text/javascript"))
    page.clock.install()
    EnginePage(page, engine_url)
    page.evaluate("(code) => { window.reply = engine.execute(code); engine.interrupt(); }", reason)
    if reason == "stuck":
        page.clock.fast_forward(20_000)
    content = page.evaluate("reply")["content"]
    assert (content["ename"], words in content["evalue"]) == ("EngineStopped", True)
    assert page.evaluate("engine.ready.then(() => deaths)") == [{"reason": reason, "text": content["evalue"]}]


@pytest.mark.parametrize("missing", ["worker.js", "contents.json"])
def test_an_engine_that_cannot_load_says_so(page, engine_url, missing):
    page.context.route(f"**/{missing}", lambda route: route.abort())
    engine = EnginePage(page, engine_url, language="ms")
    assert (engine.loaded, page.evaluate("deaths.map(({ reason }) => reason)")) == (False, ["load"])
    assert "tidak dapat dimuatkan" in engine.run("1")["evalue"]


@pytest.mark.browser
def test_stop_and_the_limits_in_firefox(firefox_executable, engine_url, tmp_path, monkeypatch):
    """CFKERNEL_ALL_LIMITS=1 tries all that Chromium does."""
    everything = os.environ.get("CFKERNEL_ALL_LIMITS")
    monkeypatch.setitem(QUIET_FIREFOX, "network.dns.localDomains", LAN_NAME)
    with firefox(firefox_executable, tmp_path / "profile") as browser:
        engine = EnginePage(InFirefox(browser), engine_url.replace("127.0.0.1", LAN_NAME))
        assert engine.page.evaluate("async () => isSecureContext", None) is False
        engine.text("kept = 7;")
        for what in TO_STOP if everything else ("a loop", "a wait"):
            assert_ends(engine, TO_STOP[what], "KeyboardInterrupt", stop_after=300)
        for what in RUNAWAYS if everything else ("a string", "calls"):
            assert_ends(engine, *RUNAWAYS[what])
        for code in CHAINS if everything else ():
            assert engine.text(code) == "1"
        for _ in range(2 if everything else 0):
            assert_ends(engine, HOARD, "limit", "500 MB")

"""Runs one cell again and again in real JupyterLab, and counts what the page still holds."""

from playwright.sync_api import expect

# Long enough for the run to be shown live.
LIVE = 'thread name="t" { thread.n = 1; sleep(150); } threadJoin();'
BACKGROUND = 'thread name="t" { while (true) sleep(100); }'
STEPPED = '%%cfstep\nthread name="t" { request.n = 1; } threadJoin();'

# Watches what the DevTools protocol's own counters leave out. A widget's model is known by its `widget_manager`.
WATCH = """{
    const timers = new Set(), made = { observers: [], "widget models": [] };
    for (const [start, stop] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
        const [set, clear] = [window[start], window[stop]];
        window[start] = (call, ...rest) => {
            const id = set((...args) => { if (start === "setTimeout") timers.delete(id); call(...args); }, ...rest);
            timers.add(id);
            return id;
        };
        window[stop] = (id) => { timers.delete(id); clear(id); };
    }
    for (const name of ["ResizeObserver", "MutationObserver", "IntersectionObserver"]) {
        window[name] = class extends window[name] {
            constructor(...args) { super(...args); made.observers.push(new WeakRef(this)); }
        };
    }
    Object.defineProperty(Object.prototype, "widget_manager", {
        set(value) {
            Object.defineProperty(this, "widget_manager", { value, writable: true, enumerable: true });
            made["widget models"].push(new WeakRef(this));
        },
    });
    const alive = ([kind, references]) => [kind, references.filter((each) => each.deref()).length];
    window.stillHeld = () => ({ timers: timers.size, ...Object.fromEntries(Object.entries(made).map(alive)) });
    window.modelsMade = () => made["widget models"].length;
}"""
# anywidget holds each model for two seconds after it was made.
SETTLING_MS = 2200


class Reruns:
    def __init__(self, page, server, name, source):
        self.page, self.runs = page, 0
        page.add_init_script(WATCH)
        page.goto(server.notebook_url(server.write_notebook(name, [source])) + "&reset")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=60_000)
        self.devtools = page.context.new_cdp_session(page)
        page.locator(".jp-Cell .cm-content").click()

    def run(self, times):
        """Waits through expressions alone: a handle to an element would keep it alive."""
        for _ in range(times):
            self.runs += 1
            self.page.keyboard.press("Control+Enter")
            self._until(f"document.querySelector('.jp-InputPrompt').textContent === '[{self.runs}]:'")
            self._until("[...document.querySelectorAll('[data-cfkernel]')].some((each) => each.clientHeight)")

    def counts(self):
        for pause in SETTLING_MS, 100:
            self.page.wait_for_timeout(pause)
            # Chromium's cache keeps each saved picture as an SVG document, whose nodes count as the page's.
            self.devtools.send("Network.clearBrowserCache")
            self.devtools.send("HeapProfiler.collectGarbage")
        dom = self.devtools.send("Memory.getDOMCounters")
        return {
            "DOM nodes": dom["nodes"],
            "listeners": dom["jsEventListeners"],
            "heap kB": round(self.devtools.send("Runtime.getHeapUsage")["usedSize"] / 1000),
            **self.page.evaluate("stillHeld()"),
        }

    def _until(self, condition):
        self.page.wait_for_function(condition, timeout=60_000).dispose()

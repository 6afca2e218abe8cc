"""How long the player takes to draw a frame while scrubbing a long run, beside a lesson-sized one.

python tests/view/bench_scrub.py
"""

import os
import shutil
import statistics

import runs
from playwright.sync_api import sync_playwright

from cfkernel.view import saved

# The page is painted between one message and the next, so each sample covers script, layout and paint.
SCRUB = """async (slider) => {
    const samples = [];
    for (let frame = 0; frame < 200; frame++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        slider.value = Math.floor(((frame * 0.618) % 1) * slider.max);
        slider.dispatchEvent(new Event("input"));
        await new Promise((painted) => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = painted;
            port2.postMessage(0);
        });
        samples.push(performance.now() - start);
    }
    return samples;
}"""
RUNS = {"race": runs.RACE, "long counter": runs.counter(2500), "200 threads": runs.CROWD}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM") or "chromium"))
    baseline = None
    for name, source in RUNS.items():
        trace = runs.trace_of(source)
        page = browser.new_page(viewport={"width": 1100, "height": 1000})
        page.set_content(saved.page(trace, name))
        samples = page.locator('[data-role="scrubber"]').evaluate(SCRUB)
        median, slow = statistics.median(samples), statistics.quantiles(samples, n=20)[-1]
        baseline = baseline or median
        events = len(trace["events"])
        print(f"{name:14}{events:7,} events  median {median:5.1f} ms ({median / baseline:.1f}x)  95% {slow:5.1f} ms")
        page.close()
    browser.close()

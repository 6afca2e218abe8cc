"""The player: the size of a saved run, and the time to draw a frame while the slider jumps about in a large run."""

from collections.abc import Iterator
from statistics import median, quantiles

from playwright.sync_api import Browser
from view import large_runs, runs

from benchmarks import Figure, Row
from benchmarks._chromium import chromium
from cfkernel.view import saved
from cfkernel.view.summary import Json

FRAMES = 60
FRAME_TARGET = "32 ms at most"
# The page is painted between one message and the next, so each sample covers script, layout and paint.
SCRUB = """async (slider, frames) => {
    const samples = [];
    for (let frame = 0; frame < frames; frame++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        slider.value = Math.floor(((frame * 0.618) % 1) * slider.max);
        slider.dispatchEvent(new Event("input"));
        await new Promise((painted) => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = painted;
            port2.postMessage(0);
        });
        samples.push((performance.now() - start) / 1000);
    }
    return samples;
}"""


def frame_times(browser: Browser, trace: Json) -> list[float]:
    with browser.new_page(viewport={"width": 1100, "height": 1000}) as page:
        page.set_content(saved.page(trace, "run"))
        samples: list[float] = page.locator('[data-role="scrubber"]').evaluate(SCRUB, FRAMES)
    return samples


def large_traces() -> Iterator[tuple[str, Json, str]]:
    counter = runs.trace_of(runs.counter(2500))
    yield "10,000 events", counter, FRAME_TARGET
    yield "200 threads", runs.trace_of(runs.CROWD), FRAME_TARGET
    yield "100,000 events", large_runs.repeated(counter, 10), ""
    yield "2,000 threads", runs.trace_of(large_runs.crowd(2000)), ""
    yield "10,000 threads", runs.trace_of(large_runs.crowd(10_000)), ""
    yield "huge scopes and strings", runs.trace_of(large_runs.HUGE_VALUES), ""
    yield "5,000 lines of source", runs.trace_of(large_runs.LONG_SOURCE), ""


def rows() -> Iterator[Row]:
    sizes = [runs.saved_size(source) for source in runs.LESSONS.values()]
    yield Row("A saved lesson-sized run: the smallest", Figure(min(sizes) / 1000, "kB"), target="60 kB at most")
    yield Row("A saved lesson-sized run: the largest", Figure(max(sizes) / 1000, "kB"), target="60 kB at most")
    with chromium() as browser:
        race = Figure(median(frame_times(browser, runs.trace_of(runs.RACE))), of="a race of 17 events")
        for name, trace, target in large_traces():
            samples = frame_times(browser, trace)
            yield Row(f"Scrubbing {name}: the median frame", Figure(median(samples)), race, target)
            if target:
                yield Row(f"Scrubbing {name}: the 95th percentile", Figure(quantiles(samples, n=20)[-1]), race, target)

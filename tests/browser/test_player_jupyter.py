"""The player inside real JupyterLab, Notebook and nbconvert's HTML, fed from a plain Python kernel."""

import json

import nbformat
import pytest
from browser.jupyter_server import KERNELSPECS, jupyter_server
from nbconvert import HTMLExporter
from playwright.sync_api import expect
from view import runs
from view.runs import first_event, trace_of, up_to
from view.stage import action, card, open_html, role

from cfkernel.session import Options, Session
from cfkernel.view import saved, tally
from cfkernel.view.embed import outputs

SLOW = 60_000
# Each stage waits for a file that the test makes, so the kernel is busy all along.
FEED = """import json, pathlib, time
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.jupyter.live import Batches, Line
from cfkernel.view import saved
def wait_for(name):
    while not pathlib.Path(name).exists(): time.sleep(0.05)
early, middle, whole = json.loads(pathlib.Path("traces.json").read_text())
frontend, batches = Frontend.of(get_ipython()), Batches()
first, second = Area(frontend), Area(frontend)
line = Line(frontend, [], lambda request: None)
first.draw(saved.bundle(early, line.address))
first.draw(saved.bundle(middle, line.address))
batches.news(middle)
wait_for("second")
second.draw(saved.bundle(whole, line.address))
line.tell(batches.news(whole))
wait_for("save")
second.draw({})
first.draw(saved.bundle(whole))
line.close()"""


@pytest.fixture(scope="module", params=["lab", "notebook"])
def server(request, tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("player"), app=request.param, theme="dark") as server:
        yield server


def notebook_with(*bundles):
    shown = [nbformat.v4.new_output("display_data", data=bundle) for each in bundles for bundle in outputs(each)]
    cell = nbformat.v4.new_code_cell("", outputs=shown)
    return nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPECS["python3"]})


def test_late_views_keys_and_the_end_of_a_run(page, server):
    trace = trace_of(runs.LOCKS)
    stages = [up_to(trace, trace["events"][2]), up_to(trace, first_event(trace, "lock-wait")), trace]
    (server.root / "traces.json").write_text(json.dumps(stages), encoding="utf-8")
    # The status light says "idle" before there is a kernel, and running a cell then opens a dialog.
    with page.expect_websocket(lambda socket: "/channels" in socket.url, timeout=SLOW):
        page.goto(server.notebook_url(server.write_notebook("live.ipynb", [FEED, "1"], kernel="python3")))
    page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for(state="attached", timeout=SLOW)
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    players = page.locator(".player")
    expect(role(card(players, "ben"), "reason")).to_contain_text("held by ana", timeout=SLOW)
    expect(card(players, "ben")).to_have_css("background-color", "rgb(32, 39, 51)")

    role(players, "sentence").click()
    for key in ["Home", "ArrowRight", "ArrowRight", "ArrowDown", "x", "b", "d", "d", "m", "ArrowRight"]:
        page.keyboard.press(key)
    expect(players).to_have_attribute("data-step", "4")
    expect(page.locator(".jp-CodeCell")).to_have_count(2)

    (server.root / "second").touch()
    expect(role(players, "position")).to_have_text([f"Step 4 of {len(trace['events'])}"] * 2, timeout=SLOW)
    action(players.first, "forward").click()

    (server.root / "save").touch()
    expect(players).to_have_count(1, timeout=SLOW)
    expect(players).to_have_attribute("data-step", "5")
    page.keyboard.press("ArrowRight")
    expect(players).to_have_attribute("data-step", "6")
    with page.expect_request(lambda request: request.method == "PUT" and "live.ipynb" in request.url):
        page.keyboard.press("Control+s")


def test_an_untrusted_notebook_keeps_the_picture_the_table_and_the_bars(page, server):
    bundles = saved.bundle(trace_of(runs.MARKED_UP)), tally.bundle(Session().tally(runs.RACE, 200, Options(seed=1)))
    nbformat.write(notebook_with(*bundles), server.root / "untrusted.ipynb")
    page.goto(server.notebook_url("untrusted.ipynb"))
    run, bars = (page.locator(".jp-RenderedHTML:visible").nth(index) for index in (0, 1))
    expect(run.get_by_text("TERMINATED", exact=True)).to_be_visible(timeout=SLOW)
    expect(run.get_by_text(runs.MARKUP, exact=True)).to_be_visible()
    expect(page.locator(".jp-OutputArea img")).to_have_js_property("naturalWidth", 860)
    assert bars.locator('[style*="background-color:#2f7fdc"]').first.bounding_box()["width"] == 240
    expect(page.locator(".player:visible")).to_have_count(0)


def test_nbconverts_html_plays_offline(page):
    bundles = [saved.bundle(trace_of(source)) for source in (runs.MARKED_UP, runs.LOCKS)]
    open_html(page, HTMLExporter().from_notebook_node(notebook_with(*bundles))[0])
    expect(page.locator(".player")).to_have_count(2)
    player = page.locator(".player").last
    assert player.bounding_box()["width"] > 1000
    action(player, "first").click()
    expect(role(player, "sentence")).to_have_text("page began")

"""Run, scrub, step, explore, save and reopen, in JupyterLab in Firefox."""

import pytest
from browser.firefox import CONTROL, ENTER, HOME, firefox, until
from browser.jupyter_server import jupyter_server
from browser.test_lab import ENDLESS
from safety.saved_text import unpacked
from view import runs

STEP = '[data-turn="t1"] [data-action="step"]'
STOPPED = '[data-thread="tea"][data-status="TERMINATED"]'


@pytest.mark.browser
def test_the_journey(firefox_executable, tmp_path):
    with jupyter_server(tmp_path) as server, firefox(firefox_executable, tmp_path / "profile") as page:
        name = server.write_notebook("journey.ipynb", ["%%cfstep\n" + runs.RACE, "%%cfexplore\n" + runs.RACE, ENDLESS])
        page.open(server.notebook_url(name))
        page.find("#jp-main-statusbar", r"\| Idle")
        page.click(".cm-line", "%%cfstep")
        page.press(CONTROL, ENTER)
        page.click(STEP)
        page.find('[data-role="sentence"]', "t1 read request.n and got 0")

        page.click(".cm-line", "%%cfexplore")
        page.press(CONTROL, ENTER)
        page.click('[data-outcome="1"]')
        page.find('[data-role="output"]', "^1$")

        page.click(".cm-line", '"tea"')
        page.press(CONTROL, ENTER)
        page.find('[data-thread="tea"] [data-role="value"]', "[3-9]")
        page.click('[data-action="stop"]')
        page.click(STOPPED)
        page.press(HOME)
        page.find('[data-role="sentence"]', "page began")
        page.press(CONTROL, "s")
        until(lambda: '"stopped":true' in unpacked((server.root / name).read_text(encoding="utf-8")), "the save")

        page.open(server.notebook_url(name))
        page.click(STEP)
        page.find('[data-role="sentence"]', "t1 set request.n to 1")
        page.click('[data-outcome="2"]')
        page.find('[data-role="output"]', "^2$")
        page.find(STOPPED)
        assert page.errors == []

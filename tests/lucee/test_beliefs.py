import re
import tomllib
from pathlib import Path

import pytest

from cfkernel.lucee.engine import Site

ROOT = Path(__file__).parents[2]


def test_every_belief_has_a_recorded_case():
    cases = {name for path in ROOT.glob("tests/cases/*.toml") for name in tomllib.loads(path.read_text("utf-8"))}
    rows = re.findall(r"^\| (?!Belief).*\| (\S+) \|$", (ROOT / "docs/beliefs.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 20
    assert {row.strip("`") for row in rows} - cases == set()


@pytest.mark.lucee
def test_a_pages_debug_report_leaves_out_its_threads(lucee):
    page = """<cfscript>
        application action="update" debuggingTracing=true;
        function mark(who) { trace(text=who); debugAdd("steps", { who: who }); }
        mark("page");
        thread name="worker" { mark("thread"); }
        threadJoin();
        report = getPageContext().getDebugger().getDebuggingData(getPageContext());
        echo("#worker.status# #valueList(report.traces.text)# #valueList(report.genericData.value)#");
    </cfscript>"""
    assert lucee.run(Site(page)).output.strip() == "COMPLETED page page"

"""Runs a program under many seeds, with the findings on."""

import tomllib
from pathlib import Path

from cfkernel.analysis.findings import Findings
from cfkernel.library.http.mocks import Mock
from cfkernel.session import Options, Session

URL = "https://shop.test/price"


def table(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def listed(findings):
    found = findings.list()
    if findings.fault is not None:
        raise findings.fault
    return found


def run_with_findings(code, seed=0, session=None, java=21, **how):
    session = session or Session()
    run = session.start(code, Options(seed=seed, java=java), **how)
    findings = Findings(run)
    session.finish(run)
    return run, listed(findings)


def runs(code, seeds, java=21):
    """Each seed's run and findings. The code is compiled once, as it is in a search."""
    session = Session()
    session.mocks.define(Mock(URL, "42"))
    scenario = session.scenario(code, Options(java=java))
    for seed in range(seeds):
        twin, run = scenario.begin(seed=seed, traced=False)
        findings = Findings(run)
        twin.finish(run)
        yield run, listed(findings)

"""The differential generator's side on real Lucee."""

import pytest
from differential import sample
from differential.engines import on_lucee

pytestmark = pytest.mark.lucee


def test_recorded_sample_still_holds(lucee):
    recorded = sample.read(lucee.java.option)
    # Where we differ, nothing has checked that Lucee's outcome is the same on every day.
    sources = [source for source in recorded if source not in sample.KNOWN_CASES][::4]
    found = {source: outcome.text for source, outcome in on_lucee(lucee, sources).items()}
    assert found == {source: recorded[source] for source in sources}


def test_case_that_does_not_compile_spoils_no_other(lucee):
    found = on_lucee(lucee, ["1 + 1", "len(", "1 / 0", '"a'])
    assert {source: outcome.text for source, outcome in found.items()} == {
        "1 + 1": "2",
        "len(": "error template",
        "1 / 0": "error java.lang.ArithmeticException",
        '"a': "error template",
    }

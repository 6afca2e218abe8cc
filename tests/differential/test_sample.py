"""Our machine gives what Lucee gave for the recorded sample of generated cases."""

from pathlib import Path

import pytest

from differential import sample
from differential.engines import on_ours

DIFFERENCES = (Path(__file__).parents[2] / "docs" / "differences.md").read_text(encoding="utf-8")


def test_only_the_known_cases_differ():
    recorded = sample.read()
    ours = {source: getattr(on_ours(source), "text", "varies") for source in recorded}
    differing = {source: (recorded[source], ours[source]) for source in recorded if ours[source] != recorded[source]}
    assert len(recorded) >= 2000
    assert {source: pair for source, pair in differing.items() if source not in sample.KNOWN_CASES} == {}
    assert sample.KNOWN_CASES - differing.keys() == set(), "these no longer differ: take them out of known.toml"


@pytest.mark.parametrize("words", sample.KNOWN)
def test_known_difference_is_documented(words):
    assert words in DIFFERENCES

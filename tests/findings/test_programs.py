"""Each kind of finding on the programs that must raise it, and silence on those that are correct."""

import pytest
from findings.support import runs, table

from cfkernel.analysis.findings import KINDS

FAULTS = table("faults.toml")
CORRECT = {
    f"{topic}/{name}": code for topic, programs in table("correct.toml").items() for name, code in programs.items()
}
CORRECT |= {f"fixed/{name}": case["fixed"] for name, case in FAULTS.items() if "fixed" in case}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_under_every_seed(name):
    case = FAULTS[name]
    identities, messages = set(), []
    for run, found in runs(case["code"], 20):
        assert [f"{each.kind}:{each.line}" for each in found] == case["finds"], (run.seed, run.error, found)
        assert case.get("says", "") in found[0].message
        identities.add(frozenset(each.identity for each in found))
        messages.append(found[0].message)
    assert len(identities) == 1
    if "sometimes_says" in case:
        assert {case["sometimes_says"] in message for message in messages} == {True, False}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_program_raises_nothing(name):
    for run, found in runs(CORRECT[name], 50):
        assert run.error is None
        assert [each.message for each in found] == [], run.seed


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_raised_in_tags_and_in_script_and_has_a_twin(kind):
    cases = [case for case in FAULTS.values() if case["finds"][0].startswith(kind + ":")]
    assert {case["code"].startswith("<") for case in cases} == {True, False}
    assert any("fixed" in case for case in cases)

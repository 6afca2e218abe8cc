"""Our functions answer to the argument names and member forms that Lucee's `getFunctionData` gave."""

import json
from pathlib import Path

import pytest

from cfkernel.library.lucee_names import LUCEE_FUNCTIONS, LUCEE_TAGS
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS

RECORDED = json.loads(Path(__file__).with_name("lucee_signatures.json").read_text(encoding="utf-8"))
FIXED = {name for name, facts in RECORDED.items() if not facts.get("variadic")}
STRICTER_AS_MEMBERS = {"stringmap", "structdelete"}
# These have the arguments that we support, under names of our own.
OWN_NAMES = {"writelog"}


@pytest.mark.parametrize("name", sorted(FIXED & FUNCTIONS.keys() - OWN_NAMES))
def test_function_has_lucees_signature(name):
    ours, lucee = FUNCTIONS[name], RECORDED[name]
    assert sum(parameter.required for parameter in ours.parameters) == lucee["required"]
    for parameter, names in zip(ours.parameters, lucee["arguments"], strict=False):
        known = {each.lower() for each in (parameter.name, *parameter.aliases)}
        assert [each for each in names.split(",") if each.lower() not in known] == []
    if "member" in lucee:
        kind, member, receiver, chains = lucee["member"]
        # We register a member of every type once for each type.
        found = MEMBERS["string" if kind == "any" else kind, member]
        assert (found.receiver, found.chains) == (receiver, chains)
        assert found.implementation is ours.implementation or name in STRICTER_AS_MEMBERS


def test_we_invent_no_function_or_tag():
    assert set(FUNCTIONS) - LUCEE_FUNCTIONS == set()
    assert set(TAGS) - LUCEE_TAGS == set()


def test_everything_has_help():
    assert [each.name for each in (*FUNCTIONS.values(), *MEMBERS.values()) if not each.help.endswith(".")] == []

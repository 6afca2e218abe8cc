"""Every built-in is used in some page whose result was recorded from Lucee."""

import re
import tomllib
from pathlib import Path

from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS

TESTS = Path(__file__).parents[1]
SOURCE = "\n".join(
    text.lower()
    for path in (*TESTS.glob("cases/*.toml"), TESTS / "http" / "recorded.toml")
    for case in tomllib.loads(path.read_text(encoding="utf-8")).values()
    if isinstance(case, dict)
    for text in (case["page"], *case.get("files", {}).values())
)


def test_every_function_is_called():
    called = set(re.findall(r"(?<![.\w])(\w+)\s*\(", SOURCE))
    assert FUNCTIONS.keys() - called == set()


def test_every_member_name_is_called():
    called = set(re.findall(r"\.(\w+)\s*\(", SOURCE))
    assert {name for _, name in MEMBERS} - called == set()


def test_every_tag_is_used():
    statements = re.findall(r"""(?m)(?:^|[;{})])\s*(\w+)(?:\s*[;{]|\s+["\w])""", SOURCE)
    assert TAGS.keys() - {*re.findall(r"\bcf(\w+)", SOURCE), *statements} == set()

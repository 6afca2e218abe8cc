"""Damaged pages give a tree or a ParseError that a person can use, and nothing else."""

import random
import re
import tomllib
from pathlib import Path

import pytest
from syntax.sketch import program

from cfkernel.syntax import ParseError, nodes

CASES = tomllib.loads((Path(__file__).parents[1] / "cases" / "syntax.toml").read_text(encoding="utf-8"))
PAGES = [case["page"] for case in CASES.values()]
SCRAPS = [
    *"(){}[]<>#\"';:,.=?!&\\/*\n\0\xa0\u201cé",
    *("<!---", "--->", "/*", "//", "```", "=>", "?.", "++", "</cfif>", "<cfelse>", "<cfoutput>", "</cfscript>"),
    *(" var ", " function ", " else ", " thread ", " param ", " throw ", " catch ", " not ", " in ", " break "),
]
GRAMMAR_NAME = re.compile(r"\$END|\b_[A-Z]|\b(?:LPAR|RPAR|RBRACE|RSQB|NUMBER|NAME|FLAG|[A-Z]+_(?:START|END))\b")


def damage(page, rng):
    if rng.random() < 0.3:
        page = re.sub("</?cfscript>", "", page)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(page) + 1)
        elsewhere = rng.randrange(len(page) + 1)
        inserted = rng.choice(["", rng.choice(SCRAPS), page[elsewhere : elsewhere + 12]])
        page = page[:start] + inserted + page[start + rng.choice([0, 0, 1, 1, 5, len(page)]) :]
    return page


def check(text):
    """Whether it parsed."""
    try:
        tree = program(text)
    except ParseError as error:
        assert error.message.endswith(".") and error.hint, text
        assert not GRAMMAR_NAME.search(error.message + error.hint), text
        assert error.position.column <= len(text.split("\n")[error.position.line - 1]) + 1, text
        return False
    assert all(isinstance(node, nodes.Node) for node in nodes.walk(tree)), text
    return True


@pytest.mark.parametrize("name", CASES)
def test_recorded_pages_parse(name):
    assert program(CASES[name]["page"], "tags").body


@pytest.mark.parametrize("seed", range(4))
def test_damaged_pages(seed):
    rng = random.Random(seed)
    outcomes = {check(damage(rng.choice(PAGES), rng)) for _ in range(300)}
    assert outcomes == {True, False}

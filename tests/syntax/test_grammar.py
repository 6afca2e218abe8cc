import os
import pickle

import lark
import pytest
from syntax.sketch import tree

from cfkernel.syntax import grammar

PAGE = "for (a in [1, {b: 2}]) if (a?.b) lock name='x' { f((c) => '#c#' & -d); } else ```<cfset e++>```"


def test_the_saved_parser_is_fresh():
    assert grammar.saved() is not None, "save it again, as cfkernel/syntax/grammar.py says"


def test_another_version_of_lark_builds_a_parser_that_gives_the_same_trees(monkeypatch):
    expected = tree(PAGE)
    monkeypatch.setattr(lark, "__version__", "0")
    assert grammar.saved() is None
    built = grammar.parser.__wrapped__()
    monkeypatch.setattr(grammar, "parser", lambda: built)
    assert tree(PAGE) == expected


def test_the_saved_file_can_name_no_code(monkeypatch, tmp_path):
    changed = tmp_path / "grammar.saved"
    changed.write_bytes(grammar.SAVED.read_bytes().partition(b"\n")[0] + b"\n" + pickle.dumps(os.getcwd))
    monkeypatch.setattr(grammar, "SAVED", changed)
    with pytest.raises(pickle.UnpicklingError, match="getcwd"):
        grammar.saved()

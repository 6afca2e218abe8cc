"""Each test needs a registry with no topic loaded, and so a process of its own."""

import subprocess
import sys

from cfkernel.library.topics import INDEX

LOADED = "print(*sorted(name.split('.')[3] for name in sys.modules if name.startswith(FOLDERS)))"
FOLDERS = tuple(f"cfkernel.library.{name}." for name in ("collections", "numbers", "text"))


def printed_by(code):
    command = [sys.executable, "-c", f"import sys\nFOLDERS = {FOLDERS}\n{code}"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout.split()


def topics_after(page):
    code = f"from cfkernel.session import Session\nassert Session().run({page!r}).error is None\n{LOADED}"
    return {name for name in printed_by(code) if not name.startswith("_")}


def test_a_page_loads_only_the_topics_that_it_uses():
    assert topics_after("function own() {} thread name='t' { own(); } threadJoin();") == set()
    assert topics_after("abs(-1); [1].len();") == {"maths", "arrays"}


def test_a_computed_name_is_found():
    assert "regexes" in topics_after("reFindNoCase('a', 'A');")


def test_no_name_is_registered_twice():
    """Which of the two won would depend on what had been called before."""
    code = """
import cfkernel.session
from cfkernel.library.registry import FUNCTIONS, Table

def register(table, key, entry):
    if table.loaded.setdefault(key, entry) is not entry:
        print(key)

Table.__setitem__ = register
assert len(FUNCTIONS) > 100
"""
    assert printed_by(code) == []


def test_a_member_that_nothing_has_loads_nothing():
    assert topics_after("box = {own: () => 1}; box.own();") == set()


def test_the_index_is_fresh():
    fresh = printed_by("from cfkernel.library.make_index import index_text; print(index_text())")
    assert fresh == INDEX.read_text(encoding="utf-8").split(), "run python -m cfkernel.library.make_index"

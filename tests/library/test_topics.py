"""Each test needs a registry with no topic loaded, and so a process of its own."""

import subprocess
import sys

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
    if table._entries.setdefault(key, entry) is not entry:
        print(key)

Table.__setitem__ = register
assert len(FUNCTIONS) > 100
"""
    assert printed_by(code) == []


def test_a_new_module_needs_no_listing(tmp_path):
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "novel.py").write_text(
        "from __future__ import annotations\nfrom cfkernel.library.registry import builtin\n"
        "@builtin('novel', 'string.novel', function=False)\ndef novel(text: str) -> str:\n    return text + '!'\n"
    )
    code = f"""
from pathlib import Path
from cfkernel.library import text, topics
from cfkernel.session import Session
text.__path__.append({str(tmp_path / "text")!r})
topics._LIBRARY = Path({str(tmp_path)!r})
print(Session().run("x = 'new'; echo(x.novel());").plain_output)
"""
    assert printed_by(code) == ["new!"]

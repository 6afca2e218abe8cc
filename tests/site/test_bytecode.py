"""A site is built even where Deno cannot run."""

import subprocess
import sys

import pytest

from cfkernel.site import bytecode
from cfkernel.site.zips import zipped

FILES = {"a.py": b"x = 1", "a.json": b"{}"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CFKERNEL_CACHE_DIR", str(tmp_path))
    (tmp_path / "pyodide").mkdir()
    return tmp_path / "pyodide"


def packed(files):
    return bytecode.with_bytecode(files, bytecode.compile_for_pyodide({}, files, []).ours)


def test_without_deno_the_source_is_sent_with_a_warning(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "deno", None)
    assert packed(FILES) == FILES
    assert "Deno did not compile" in capsys.readouterr().err


def test_a_failure_of_deno_is_told_and_not_kept(monkeypatch, capsys, cache):
    def fail(_):
        raise subprocess.CalledProcessError(1, "deno", stderr="out of memory")

    monkeypatch.setattr(bytecode, "_run_deno", fail)
    assert packed(FILES) == FILES
    assert "out of memory" in capsys.readouterr().err
    assert list(cache.iterdir()) == []


def test_byte_code_is_made_again_only_for_new_source_or_a_damaged_cache(monkeypatch, cache):
    runs = iter([b"first", b"second", b"third"])
    monkeypatch.setattr(bytecode, "_run_deno", lambda _: zipped({"a.py": next(runs)}))
    assert packed(FILES) == packed(FILES) == {"a.pyc": b"first", "a.json": b"{}"}
    next(cache.iterdir()).write_bytes(b"PK")
    assert packed(FILES)["a.pyc"] == b"second"
    assert packed({"a.py": b"x = 2"}) == {"a.pyc": b"third"}

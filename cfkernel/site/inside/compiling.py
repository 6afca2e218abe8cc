"""Compiles the site's Python in Pyodide, whose byte code no other version can make."""

import marshal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZipFile

# The flags of byte code that is never checked against its source, and an unused hash.
_HEADER = MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)
_UNPACKED = Path("/lib/cfkernel")


def compile_site(sources: str, stdlib: str, wanted: list[str], target: str) -> None:
    """`target` gets all of `sources`, and under stdlib/ the standard modules that the `wanted` modules import."""
    warnings.simplefilter("ignore")
    with ZipFile(sources) as ours, ZipFile(stdlib) as standard, ZipFile(target, "w") as compiled:
        for name in ours.namelist():
            contents, path = ours.read(name), _UNPACKED / name
            if name.endswith(".py"):
                contents, path = _compiled(contents, name), path.with_suffix(".pyc")
                compiled.writestr(name, contents)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        sys.path.append(str(_UNPACKED))
        for module in wanted:
            # Some need a browser, and some a library that is not on the site.
            with suppress(Exception):
                import_module(module)
        for name in standard.namelist():
            if name.endswith(".py") and name[:-3].removesuffix("/__init__").replace("/", ".") in sys.modules:
                # Without docstrings, which only ours are read for.
                compiled.writestr(f"stdlib/{name}", _compiled(standard.read(name), name, optimize=2))


def _compiled(source: bytes, name: str, optimize: int = 0) -> bytes:
    return _HEADER + marshal.dumps(compile(source, name, "exec", dont_inherit=True, optimize=optimize))

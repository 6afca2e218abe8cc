"""Byte code for the site, since compiling would otherwise take most of each visitor's wait.

Only Pyodide's own Python can make it, so Deno runs Pyodide here, with no network and no files but a scratch folder.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

from cfkernel.messages import say
from cfkernel.site import pyodide
from cfkernel.site.draft import digest_of
from cfkernel.site.zips import unzipped, zipped

_INSIDE = Path(__file__).with_name("inside")
_DENO_OPTIONS = (
    "--quiet",
    "--no-config",
    "--no-remote",
    "--no-npm",
    "--no-prompt",
    "--allow-read=.",
    "--allow-write=.",
)
_PATIENCE_SECONDS = 900
_KEPT_IN_CACHE = 4


@dataclass(frozen=True, slots=True)
class Bytecode:
    """By the name of each source file. `stdlib` has only the modules that the site is seen to import."""

    ours: dict[str, bytes] = field(default_factory=dict)
    stdlib: dict[str, bytes] = field(default_factory=dict)


def compile_for_pyodide(runtime: Mapping[str, bytes], files: Mapping[str, bytes], wanted: list[str]) -> Bytecode:
    """Where Deno cannot run, it says so and gives none: the site then works, but starts slowly."""
    inputs = {
        **runtime,
        **{name: (_INSIDE / name).read_bytes() for name in ("compiling.mjs", "compiling.py")},
        "sources.zip": zipped(files),
        "wanted.txt": "\n".join(wanted).encode(),
    }
    cached = pyodide.cache_folder() / f"bytecode-{digest_of(inputs)}.zip"
    try:
        compiled = unzipped(cached.read_bytes())
    except (OSError, BadZipFile):
        try:
            packed = _run_deno(inputs)
        except (ImportError, OSError, subprocess.SubprocessError) as error:
            reason = (getattr(error, "stderr", None) or str(error)).strip()[-500:]
            print(say("site.no-bytecode", reason=reason), file=sys.stderr)
            return Bytecode()
        compiled = unzipped(packed)
        _keep(cached, packed)
    stdlib = {name.removeprefix("stdlib/"): code for name, code in compiled.items() if name.startswith("stdlib/")}
    return Bytecode({name: code for name, code in compiled.items() if name in files}, stdlib)


def with_bytecode(files: Mapping[str, bytes], compiled: Mapping[str, bytes]) -> dict[str, bytes]:
    """A `.pyc` takes the place of each source that has one."""
    return {f"{name}c" if name in compiled else name: compiled.get(name, source) for name, source in files.items()}


def _run_deno(inputs: Mapping[str, bytes]) -> bytes:
    from deno import find_deno_bin  # type: ignore[import-untyped]

    with tempfile.TemporaryDirectory(prefix="cfkernel-bytecode-") as scratch:
        folder = Path(scratch).resolve()
        for name, contents in inputs.items():
            (folder / name).write_bytes(contents)
        subprocess.run(
            [find_deno_bin(), "run", *_DENO_OPTIONS, "compiling.mjs"],
            cwd=folder,
            env=os.environ | {"DENO_DIR": str(folder / "deno"), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
        return (folder / "compiled.zip").read_bytes()


def _keep(cached: Path, packed: bytes) -> None:
    """The cache may be read-only. A file that is cut short is no zip file, and so is made again."""
    with suppress(OSError):
        cached.write_bytes(packed)
        for old in sorted(cached.parent.glob("bytecode-*.zip"), key=os.path.getmtime)[:-_KEPT_IN_CACHE]:
            old.unlink()

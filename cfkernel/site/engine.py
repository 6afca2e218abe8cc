"""The engine's folder: the worker, Pyodide and the archives. web/engine/python.js reads what this writes."""

import gzip
import io
import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version

from cfkernel.site import archives, pyodide
from cfkernel.site.draft import BUILT, Draft, files_in


def build(draft: Draft) -> None:
    runtime = pyodide.read_pyodide()
    with zipfile.ZipFile(io.BytesIO(runtime[pyodide.STDLIB])) as packed:
        stdlib = {name: packed.read(name) for name in packed.namelist() if not name.endswith("/")}
    ours = archives.our_files() | _libraries(draft, archives.AT_START)
    later = {f"{names[0]}.zip": _libraries(draft, names) for names in archives.ON_DEMAND}
    # The page undoes the compression, so the download is small from any server. Some would undo a `.gz` themselves.
    at_start = {
        "wasm.pack": _gzip(runtime[pyodide.WASM]),
        "stdlib.pack": _gzip(_zip(stdlib, zipfile.ZIP_STORED)),
        "cfkernel.pack": _gzip(_zip(ours, zipfile.ZIP_STORED)),
    }
    contents = {
        "bytes": sum(map(len, at_start.values())),
        "version": version("cfkernel"),
        "lock": {"info": json.loads(runtime[pyodide.LOCK])["info"], "packages": {}},
        "onDemand": {_top_module(path): name for name, files in later.items() for path in sorted(files)},
    }
    draft.engine = draft.publish(
        "engine",
        files_in(BUILT / "engine")
        | at_start
        | {name: _zip(files, zipfile.ZIP_DEFLATED) for name, files in later.items()}
        # Not every server knows `.mjs`.
        | {name.replace(".mjs", ".js"): runtime[name] for name in (pyodide.LOADER, pyodide.GLUE)}
        | {"contents.json": json.dumps(contents).encode()},
    )


def _libraries(draft: Draft, names: tuple[str, ...]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for library in map(archives.read_library, names):
        draft.credit(library.title, library.licence)
        files |= library.files
    return files


def _top_module(path: str) -> str:
    return path.partition("/")[0].partition(".")[0]


def _zip(files: Mapping[str, bytes], method: int) -> bytes:
    """The same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, contents in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), contents, method)
    return packed.getvalue()


def _gzip(contents: bytes) -> bytes:
    return gzip.compress(contents, compresslevel=6, mtime=0)

"""The engine's folder: the worker, Pyodide and the archives. web/engine/python.js reads what this writes."""

import gzip
import json
from collections.abc import Mapping

from cfkernel.site import archives, pyodide
from cfkernel.site.bytecode import compile_for_pyodide, with_bytecode
from cfkernel.site.draft import BUILT, Draft, files_in
from cfkernel.site.zips import unzipped, zipped

Files = dict[str, bytes]


def build(draft: Draft) -> None:
    runtime = pyodide.read_pyodide()
    ours = archives.our_files() | _libraries(draft, archives.AT_START)
    later = {f"{names[0]}.zip": _libraries(draft, names) for names in archives.ON_DEMAND}
    everything = ours | {name: contents for files in later.values() for name, contents in files.items()}
    bytecode = compile_for_pyodide(runtime, everything, archives.usual_modules(everything))
    stdlib, later["stdlib.zip"] = _split_stdlib(unzipped(runtime[pyodide.STDLIB]), bytecode.stdlib)

    # The worker undoes the compression, so the download is small from any server. Some would undo a `.gz` themselves.
    at_start = {
        "wasm.pack": _gzip(runtime[pyodide.WASM]),
        "stdlib.pack": _gzip(zipped(with_bytecode(stdlib, bytecode.stdlib))),
        "cfkernel.pack": _gzip(zipped(with_bytecode(ours, bytecode.ours))),
    }
    contents = {
        "bytes": sum(map(len, at_start.values())),
        "lock": {"info": json.loads(runtime[pyodide.LOCK])["info"], "packages": {}},
        "onDemand": {_top_module(path): name for name, files in later.items() for path in sorted(files)},
    }
    draft.engine = draft.publish(
        "engine",
        files_in(BUILT / "engine")
        | at_start
        | {name: zipped(with_bytecode(files, bytecode.ours), compressed=True) for name, files in later.items()}
        # Not every server knows `.mjs`.
        | {name.replace(".mjs", ".js"): runtime[name] for name in (pyodide.LOADER, pyodide.GLUE)}
        | {"contents.json": json.dumps(contents).encode()},
    )


def _libraries(draft: Draft, names: tuple[str, ...]) -> Files:
    files: Files = {}
    for library in map(archives.read_library, names):
        draft.credit(library.title, library.licence)
        files |= library.files
    return files


def _split_stdlib(stdlib: Files, imported: Mapping[str, bytes]) -> tuple[Files, Files]:
    """The packages that the site is seen to import, and the rest. If none was seen, all are needed."""
    needed = set(map(_top_module, imported or stdlib))
    first = {path: contents for path, contents in stdlib.items() if _top_module(path) in needed}
    return first, {path: contents for path, contents in stdlib.items() if path not in first}


def _top_module(path: str) -> str:
    return path.partition("/")[0].partition(".")[0]


def _gzip(contents: bytes) -> bytes:
    return gzip.compress(contents, compresslevel=6, mtime=0)

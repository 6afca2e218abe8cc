"""The course's notebooks and other files, with the listings from which JupyterLite's file browser reads them."""

import hashlib
import json
import mimetypes
import shutil
from pathlib import Path
from typing import Any

from cfkernel.messages import say_in

Edition = dict[str, Any]

_PYTHON_LESSON = "14-from-python.ipynb"
# Before any save, whatever a learner's clock says, or JupyterLab would report a conflict.
_LONG_AGO = "2020-01-01T00:00:00Z"
_TEXT = (".cfc", ".cfm", ".cfml", ".cfs", ".sql")


def write_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def write_files(notebooks: Path, course: Path, editions: list[Edition]) -> dict[str, str]:
    """Returns each notebook's revision, which changes with its cells. One with no kernel gets the first edition's."""
    revisions = {}
    for source in (notebooks, *sorted(notebooks.rglob("*"))):
        path = source.relative_to(notebooks)
        target = course / "files" / path
        if source.is_dir():
            target.mkdir(parents=True)
            entries = [_entry(each, notebooks) for each in sorted(source.iterdir())]
            write_json(course / "api/contents" / path / "all.json", {"content": entries})
        elif notebook := _notebook(source):
            _fit(notebook, source, editions)
            revisions[path.as_posix()] = notebook["metadata"]["cfkernel_revision"] = _revision(notebook)
            write_json(target, notebook)
        else:
            shutil.copyfile(source, target)
    return revisions


def _notebook(path: Path) -> dict[str, Any] | None:
    """None for a damaged one too, of which JupyterLite tells whoever opens it."""
    try:
        notebook = json.loads(path.read_bytes()) if path.suffix.lower() == ".ipynb" else None
    except ValueError:
        return None
    is_whole = isinstance(notebook, dict) and "cells" in notebook and isinstance(notebook.get("metadata"), dict)
    return notebook if is_whole else None


def _fit(notebook: dict[str, Any], source: Path, editions: list[Edition]) -> None:
    """The metadata becomes what the kernel would make it, so that opening a notebook does not change it."""
    named = (notebook["metadata"].get("kernelspec") or {}).get("name")
    edition = next((each for each in editions if not named or each["spec"]["name"] == named), None)
    if source.name == _PYTHON_LESSON:
        edition = next((each for each in editions if each["language"] == source.parent.name), edition)
        if edition is not None:
            notebook["cells"] = [_apology(notebook["cells"][0], edition)]
    if edition is not None:
        notebook["metadata"]["kernelspec"] = {key: edition["spec"][key] for key in ("name", "display_name", "language")}
        notebook["metadata"]["language_info"] = edition["info"]["language_info"]


def _apology(first: dict[str, Any], edition: Edition) -> dict[str, Any]:
    title = "".join(first["source"]).partition("\n")[0]
    why, back = (say_in(edition["language"], key) for key in ("course.needs-python", "course.back"))
    return first | {"source": f"{title}\n\n{why}\n\n[{back}]({Path(edition['index']).name})"}


def _revision(notebook: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(notebook["cells"], sort_keys=True).encode()).hexdigest()[:6]


def _entry(path: Path, root: Path) -> dict[str, Any]:
    kind = "directory" if path.is_dir() else "notebook" if path.suffix.lower() == ".ipynb" else "file"
    media = "text/plain" if path.suffix.lower() in _TEXT else mimetypes.types_map.get(path.suffix.lower())
    return {
        "name": path.name,
        "path": path.relative_to(root).as_posix(),
        "type": kind,
        "mimetype": (media or "application/octet-stream") if kind == "file" else None,
        "size": path.stat().st_size if kind != "directory" else None,
        "created": _LONG_AGO,
        "last_modified": _LONG_AGO,
        "writable": True,
        "format": None,
        "content": None,
    }

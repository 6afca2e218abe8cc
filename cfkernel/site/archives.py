"""Which Python goes to the browser. Libraries are copied from this environment, so they are those that we run on."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath

from cfkernel.grading import editions

PACKAGE = Path(__file__).parents[1]
# The solutions are among the notebooks.
_LEFT_OUT = ("notebooks/", "cli/", "share/", "site/", "lucee/host/", "view/player/")
# These use processes, sockets or threads, which bring in much of the standard library.
_SELDOM_IMPORTED = ("cfkernel/cpython/", "cfkernel/grading/", "cfkernel/lucee/")
_NOT_PYTHON = {".pyc", ".pyi", ".so", ".pyd", ".c", ".h", ".typed"}

# Distributions. The first page needs these.
AT_START = ("lark",)
# Each group is fetched when one of its modules is first imported.
ON_DEMAND = (("sqlglot",), ("tzdata",), ("markdown-it-py", "mdurl"), ("justhtml",))


@dataclass(frozen=True, slots=True)
class Library:
    title: str
    licence: str
    files: dict[str, bytes]


def read_library(name: str) -> Library:
    installed = distribution(name)
    paths = [path for path in installed.files or () if path.parts[0] != ".." and path.suffix not in _NOT_PYTHON]
    about = [path for path in paths if path.parts[0].endswith(".dist-info")]
    notices = [path for path in about if path.name.upper().startswith(("LICEN", "COPYING", "NOTICE", "AUTHORS"))]
    return Library(
        f"{installed.name} {installed.version}",
        "\n".join(path.read_text(encoding="utf-8") for path in notices),
        {path.as_posix(): path.read_binary() for path in paths if path not in about},
    )


def our_files() -> dict[str, bytes]:
    files = {f"cfkernel/{name}": (PACKAGE / name).read_bytes() for name in _our_names()}
    release = distribution("cfkernel").version
    files[f"cfkernel-{release}.dist-info/METADATA"] = f"Name: cfkernel\nVersion: {release}\n".encode()
    today = editions.summarise_today()
    for lesson in today.values():
        lesson["solutions"] = []
    return files | {
        f"cfkernel/{editions.TODAY.relative_to(PACKAGE).as_posix()}": json.dumps(today).encode(),
        "cfkernel_on_demand.py": (PACKAGE / "site/inside/on_demand.py").read_bytes(),
    }


def usual_modules(paths: Iterable[str]) -> list[str]:
    """Ours, and each library's first. What these import of the standard library is fetched at the start."""
    chosen = (
        path
        for path in paths
        if path.endswith(".py") and not path.endswith("__main__.py") and not path.startswith(_SELDOM_IMPORTED)
        if path.startswith("cfkernel") or path.partition("/")[2] == "__init__.py"
    )
    return sorted(path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in chosen)


def _our_names() -> Iterator[str]:
    for path in PACKAGE.rglob("*"):
        name = PurePosixPath(*path.relative_to(PACKAGE).parts)
        hidden = any(part.startswith(".") for part in name.parts)
        if path.is_file() and not hidden and name.suffix not in _NOT_PYTHON and not str(name).startswith(_LEFT_OUT):
            yield str(name)

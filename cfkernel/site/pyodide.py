"""The pinned Pyodide, which is fetched once into the user's cache."""

import tarfile
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from cfkernel.cpython import downloads
from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.values.usage import UsageError

LOADER, GLUE, WASM, STDLIB, LOCK = FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return f"pyodide-{self.version}.tgz"


RELEASE = Release("314.0.8", 6_487_361, "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")


def cache_folder() -> Path:
    return downloads.cache_folder() / "pyodide"


def read_pyodide() -> dict[str, bytes]:
    """The contents of `FILES`."""
    with tarfile.open(ensure_pyodide()) as package:
        return {
            name: file.read()
            for member in package
            if (name := member.name.removeprefix("package/")) in FILES and (file := package.extractfile(member))
        }


def ensure_pyodide() -> Path:
    path = cache_folder() / RELEASE.name
    try:
        if not downloads.is_intact(path, RELEASE):
            path.parent.mkdir(parents=True, exist_ok=True)
            _fetch(path)
    except OSError as error:
        raise UsageError(say("site.fetch.bad-cache", folder=path.parent, reason=reason_of(error))) from None
    return path


def _fetch(path: Path) -> None:
    from cfkernel.site.npm import find_registry

    registry = find_registry()
    url, facts = f"{registry.url}/pyodide/-/{RELEASE.name}", {"file": RELEASE.name, "url": registry.shown}
    layout = "{desc} {bar} {n_fmt}B / {total_fmt}B"
    try:
        with tqdm(desc=say("site.fetch.progress"), total=RELEASE.size, unit_scale=True, bar_format=layout) as bar:
            downloads.fetch(url, RELEASE, path, bar.update, **registry.httpx_options)
    except downloads.NotFetchedError as error:
        raise UsageError(say("site.fetch.failed", reason=error, folder=path.parent, **facts)) from None
    except downloads.WrongChecksumError:
        raise UsageError(say("site.fetch.checksum", **facts)) from None

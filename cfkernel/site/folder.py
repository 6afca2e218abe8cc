"""Puts a finished draft in the user's folder. It replaces and removes only files that an earlier build wrote."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cfkernel.messages import say
from cfkernel.site.draft import is_published
from cfkernel.values.usage import UsageError

RECORD = ".cfkernel-site.json"
# Each path from the site's root, and the digests that it may have: two, if a build was cut short.
Written = dict[str, list[str]]


class SiteFolder:
    """Making one refuses a folder that is neither empty nor a site."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: Written = {}
        # The files of the last build that was finished. The rest of `_written` are kept from the one before.
        self._current: list[str] = []
        if path.exists() and not path.is_dir():
            raise UsageError(say("site.is-a-file", folder=path))
        if is_site(path):
            self._read_record()
        elif path.exists() and any(not each.name.startswith(".") for each in path.iterdir()):
            raise UsageError(say("site.not-ours", folder=path))

    def fill(self, draft: Path) -> None:
        paths = (path for path in draft.rglob("*") if path.is_file())
        new = {path.relative_to(draft).as_posix(): _digest(path) for path in paths}
        found = {name: _digest(self.path / name) for name in {*new, *self._written} if (self.path / name).exists()}
        self._refuse_to_lose(found, new)
        # A tab that is still open on the last build needs that build's engine to restart its kernel.
        same_engine = {*filter(is_published, new)} == {*filter(is_published, self._current)}
        spared = {*filter(is_published, self._written if same_engine else self._current)} - new.keys()

        self.path.mkdir(parents=True, exist_ok=True)
        either = {name: [digest, found.get(name, digest)] for name, digest in new.items()}
        self._write_record(self._written | either, self._current)
        # First, since on Windows and macOS a file that was renamed only in its case is both old and new.
        self._remove(self._written.keys() - new.keys() - spared)
        for name in sorted(new, key=_order_of_writing):
            if _digest(self.path / name) != new[name]:
                _replace(self.path / name, (draft / name).read_bytes())
        kept = {name: self._written[name] for name in spared}
        self._write_record(kept | {name: [digest] for name, digest in new.items()}, sorted(new))

    def _refuse_to_lose(self, found: dict[str, str], new: dict[str, str]) -> None:
        root = self.path.resolve()
        ours = {(name.lower(), digest) for name, digests in self._written.items() for digest in digests}
        theirs = {
            name for name, digest in found.items() if digest != new.get(name) and (name.lower(), digest) not in ours
        }
        theirs |= {name for name in {*new, *self._written} if not (root / name).resolve().is_relative_to(root)}
        if theirs:
            raise UsageError(say("site.edited", folder=self.path, files=", ".join(sorted(theirs)[:10])))

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (self.path / parent).rmdir()

    def _read_record(self) -> None:
        try:
            record = json.loads((self.path / RECORD).read_bytes())
            self._written = {name: list(digests) for name, digests in record["written"].items()}
            self._current = [name for name in record["current"] if name in self._written]
        except (ValueError, TypeError, KeyError, AttributeError):
            raise UsageError(say("site.bad-record", path=self.path / RECORD)) from None

    def _write_record(self, written: Written, current: list[str]) -> None:
        _replace(self.path / RECORD, json.dumps({"written": written, "current": current}, sort_keys=True).encode())


def is_site(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def _order_of_writing(name: str) -> tuple[bool, bool, int]:
    """What names other files comes after them, since a server may be running."""
    return not is_published(name), name.endswith((".html", ".json")), -name.count("/")


def _digest(path: Path) -> str:
    """Line ends do not count, since git changes them on Windows."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16] if path.is_file() else ""


def _replace(target: Path, contents: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.new")
    try:
        partial.write_bytes(contents)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)

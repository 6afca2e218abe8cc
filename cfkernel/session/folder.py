"""All that CFML can read of the real disk: the page's folder, with the notebook's cells laid over it."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath

from cfkernel.machine.host import Host
from cfkernel.machine.limits import MEGABYTE
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.templates import LARGEST_FILE
from cfkernel.values.written_secrets import file_secrets

CODE_SUFFIXES = (".cfc", ".cfm", ".cfml", ".cfs")
# Of another file. A longer one is data, and not configuration.
_SEARCHED_BYTES = 100_000


class Folder:
    """A file's name is its path from the folder, whose own name is "". What is read once stays as it was then.

    It shows nothing whose name starts with a dot, nothing that is `withheld`, and no link to such things or to what
    is outside.
    """

    def __init__(self, root: PurePath | None, host: Host, withheld: Collection[PurePath] = ()) -> None:
        self._root, self._host, self._withheld = root, host, withheld
        # By name in lower case: the name as it was typed, and the text.
        self._cells: Mapping[str, tuple[str, str]] = {}
        # The credentials in all that it or a copy of it has read from the disk.
        self.secrets: set[str] = set()
        self._forget()

    def _forget(self) -> None:
        self._listings: dict[str, Mapping[str, bool]] = {}
        self._allowed: dict[str, bool] = {}
        self._contents: dict[str, bytes] = {}

    def afresh(self) -> Folder:
        twin = copy.copy(self)
        twin._forget()
        return twin

    def with_cell(self, name: str, text: str) -> Folder:
        twin = copy.copy(self)
        twin._cells = {**self._cells, name.lower(): (name, text)}
        return twin

    @property
    def cells(self) -> list[str]:
        return [name for name, _ in self._cells.values()]

    def cell(self, name: str) -> str | None:
        found = self._cells.get(name.lower())
        return None if found is None else found[1]

    def _listing(self, name: str) -> Mapping[str, bool]:
        """Of the disk, and before `_allows` has had its say. The name must be that of a folder which is shown."""
        if name not in self._listings:
            self._listings[name] = {} if self._root is None else self._host.entries(self._root / name)
        return self._listings[name]

    def _allows(self, name: str) -> bool:
        if name not in self._allowed:
            assert self._root is not None
            root, real, above = map(self._host.resolved, (self._root, self._root / name, (self._root / name).parent))
            self._allowed[name] = (
                real.is_relative_to(root)
                and not above.is_relative_to(real)
                and not any(part.startswith(".") for part in (*real.relative_to(root).parts, *name.split("/")))
                and not any(real.is_relative_to(self._host.resolved(each)) for each in self._withheld)
            )
        return self._allowed[name]

    def _on_disk(self, name: str, *, exact: bool) -> tuple[str, bool] | None:
        """Its name as the disk spells it, and whether it is a folder."""
        found, is_folder = "", True
        for part in name.split("/") if name else ():
            listing = self._listing(found) if is_folder else {}
            alike = (entry for entry in listing if not exact and entry.lower() == part.lower())
            entry = part if part in listing else min(alike, default=None)
            if entry is None or not self._allows(found := f"{found}/{entry}".lstrip("/")):
                return None
            is_folder = listing[entry]
        return found, is_folder

    def find(self, name: str) -> str | None:
        """A file's name as it is spelled, whatever the case that it is asked for in."""
        if cell := self._cells.get(name.lower()):
            return cell[0]
        found = self._on_disk(name, exact=False)
        return None if found is None or found[1] else found[0]

    def is_folder(self, name: str) -> bool | None:
        """None if nothing has exactly this name."""
        if cell := self._cells.get(name.lower()):
            return False if cell[0] == name else None
        if any(each.startswith(f"{name}/") for each in self.cells):
            return True
        found = self._on_disk(name, exact=True)
        return None if found is None else found[1]

    def entries(self, name: str) -> dict[str, bool]:
        """With whether each is a folder."""
        start = f"{name}/".lstrip("/")
        listing = self._listing(name) if self._on_disk(name, exact=True) == (name, True) else {}
        found = {
            entry: is_folder
            for entry, is_folder in listing.items()
            if self._allows(start + entry) and self.cell(start + entry) is None
        }
        inside = (each.removeprefix(start).partition("/") for each in self.cells if each.startswith(start))
        return dict(sorted((found | {entry: bool(slash) for entry, slash, _ in inside}).items()))

    def files(self, depth: int, name: str = "") -> Iterator[str]:
        for entry, is_folder in self.entries(name).items():
            inner = f"{name}/{entry}".lstrip("/")
            if not is_folder:
                yield inner
            elif depth:
                yield from self.files(depth - 1, inner)

    def was_read(self, name: str) -> bool:
        return name in self._contents or self.cell(name) is not None

    def size(self, name: str) -> int:
        if self.was_read(name):
            return len(self.read(name))
        try:
            return self._host.size(self._real(name))
        except OSError:
            return 0

    def read(self, name: str) -> bytes:
        """Of a file that was found. Raises CfmlError."""
        if (text := self.cell(name)) is not None:
            return text.encode(errors="replace")
        if name not in self._contents:
            if self.size(name) > LARGEST_FILE:
                raise Refusal.worded("refusal.files.large", "limit", name=name, limit=LARGEST_FILE // MEGABYTE)
            try:
                self._contents[name] = self._host.read(self._real(name))
            except OSError as fault:
                raise CfmlError.worded("folder.cannot-read", "template", name=name, reason=fault.strerror) from None
            is_code = name.lower().endswith(CODE_SUFFIXES)
            text = self._contents[name][: None if is_code else _SEARCHED_BYTES].decode(errors="replace")
            self.secrets.update(file_secrets(text, is_code=is_code))
        return self._contents[name]

    def _real(self, name: str) -> PurePath:
        assert self._root is not None
        assert self._on_disk(name, exact=True) == (name, False)
        return self._root / name

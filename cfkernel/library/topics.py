"""Imports the modules of the library only as they are wanted, so that a larger library starts no slower."""

from collections.abc import Callable, Iterator, MutableMapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

Key = TypeVar("Key", str, tuple[str, str])
Entry = TypeVar("Entry")

_LIBRARY = Path(__file__).parent
_FOLDERS = ("collections", "crypto", "language", "numbers", "query", "text", "time")


@cache
def _waiting() -> dict[str, bytes]:
    """The source, in lower case, of each topic that is not yet imported. Reading one costs far less than that."""
    paths = [path for folder in _FOLDERS for path in sorted((_LIBRARY / folder).glob("[!_]*.py"))]
    return {f"{path.parent.name}.{path.stem}": path.read_bytes().lower() for path in paths}


def _load(topic: str) -> None:
    import_module(f"cfkernel.library.{topic}")
    _waiting().pop(topic, None)


class Table(MutableMapping[Key, Entry]):
    """A part of the registry, which acts as if every topic were loaded.

    A key is a name in lower case, or a type and a member's name. `may_exist` spares the search for other keys, such as
    the names of a page's own functions.
    """

    def __init__(self, may_exist: Callable[[Key], bool] = lambda _: True) -> None:
        self._entries: dict[Key, Entry] = {}
        self._may_exist: Callable[[Key], bool] = may_exist

    def get(self, key: Key, default: Entry | None = None, /) -> Entry | None:  # type: ignore[override]
        if key not in self._entries and _waiting() and self._may_exist(key):
            self._look_for(key)
        return self._entries.get(key, default)

    def _look_for(self, key: Key) -> None:
        """Tries first the topics that spell the name out. Some names are computed, so it goes on through the rest."""
        quoted = f'"{key if isinstance(key, str) else ".".join(key)}"'.encode(errors="replace")
        waiting = _waiting()
        for topic in sorted(waiting, key=lambda topic: quoted not in waiting[topic]):
            _load(topic)
            if key in self._entries:
                return

    def __getitem__(self, key: Key) -> Entry:
        self.get(key)
        return self._entries[key]

    def __setitem__(self, key: Key, entry: Entry) -> None:
        self._entries[key] = entry

    def __delitem__(self, key: Key) -> None:
        del self._whole()[key]

    def __iter__(self) -> Iterator[Key]:
        """In an order that does not depend on which topic came first."""
        return iter(sorted(self._whole()))

    def __len__(self) -> int:
        return len(self._whole())

    def _whole(self) -> dict[Key, Entry]:
        for topic in list(_waiting()):
            _load(topic)
        return self._entries

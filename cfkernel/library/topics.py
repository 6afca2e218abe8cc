"""Imports the modules of the library only as they are wanted, so that a larger library starts no slower."""

import json
from collections.abc import Iterator, MutableMapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

Key = TypeVar("Key", str, tuple[str, str])
Entry = TypeVar("Entry")

# For each table, the module that registers each name. `make_index` writes it.
INDEX = Path(__file__).with_name("index.json")


@cache
def _index() -> dict[str, dict[str, str]]:
    index: dict[str, dict[str, str]] = json.loads(INDEX.read_bytes())
    return index


def indexed_as(key: Key) -> str:
    return key if isinstance(key, str) else ".".join(key)


class Table(MutableMapping[Key, Entry]):
    """A part of the registry, which acts as if every topic were loaded.

    A key is a name in lower case, or a type and a member's name.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.loaded: dict[Key, Entry] = {}

    def get(self, key: Key, default: Entry | None = None, /) -> Entry | None:  # type: ignore[override]
        if key not in self.loaded and (topic := _index()[self.name].get(indexed_as(key))):
            import_module(f"cfkernel.library.{topic}")
        return self.loaded.get(key, default)

    def __getitem__(self, key: Key) -> Entry:
        self.get(key)
        return self.loaded[key]

    def __setitem__(self, key: Key, entry: Entry) -> None:
        self.loaded[key] = entry

    def __delitem__(self, key: Key) -> None:
        del self._whole()[key]

    def __iter__(self) -> Iterator[Key]:
        """In an order that does not depend on which topic came first."""
        return iter(sorted(self._whole()))

    def __len__(self) -> int:
        return len(self._whole())

    def _whole(self) -> dict[Key, Entry]:
        for topic in dict.fromkeys(_index()[self.name].values()):
            import_module(f"cfkernel.library.{topic}")
        return self.loaded

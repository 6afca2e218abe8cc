"""Writes index.json, which says where each built-in is: `python -m cfkernel.library.make_index`."""

import json
from importlib import import_module
from typing import Any

from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS
from cfkernel.library.topics import INDEX, Table, indexed_as

_PACKAGE = "cfkernel.library."


def index_text() -> str:
    """It needs a process in which no topic is loaded yet. A tag with no implementation goes by when it turned up."""
    tables: tuple[Table[Any, Any], ...] = (FUNCTIONS, MEMBERS, TAGS)
    index: dict[str, dict[str, str]] = {table.name: {} for table in tables}
    at_the_start = {entry for entry in TAGS.loaded.values() if entry.builtin is None}
    for path in sorted(INDEX.parent.glob("*/[!_]*.py")):
        module = import_module(f"{_PACKAGE}{path.parent.name}.{path.stem}")
        for table in tables:
            for key, entry in table.loaded.items():
                builtin = getattr(entry, "builtin", entry)
                home = module.__name__ if builtin is None else builtin.implementation.__module__
                if entry not in at_the_start:
                    index[table.name].setdefault(indexed_as(key), home.removeprefix(_PACKAGE))
    return json.dumps(index, indent=0, sort_keys=True) + "\n"


if __name__ == "__main__":
    INDEX.write_text(index_text(), encoding="utf-8", newline="\n")

"""Fetches a module's archive when the module is first imported."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from zipimport import zipimporter


class _Finder:
    def __init__(self, archive_of: Callable[[str], str]) -> None:
        self._archive_of = archive_of

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        archive = self._archive_of(name) if path is None else ""
        return zipimporter(archive).find_spec(name) if archive else None


def install(archive_of: Callable[[str], str]) -> None:
    """`archive_of` gives the path of the zip file that has a top-level module, or "" if none has."""
    sys.meta_path.append(_Finder(archive_of))

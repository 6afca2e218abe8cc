"""Keeps Python's cycle collector from walking a growing crowd of threads again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 50_000
_YOUNG_COLLECTIONS = 40


@contextmanager
def rarer_collections() -> Iterator[None]:
    """The setting is the whole process's, which may be someone's Python kernel, so it is put back."""
    before = gc.get_threshold()
    try:
        if before[0] != _NEW_OBJECTS:
            gc.set_threshold(_NEW_OBJECTS, _YOUNG_COLLECTIONS)
        yield
    finally:
        # If it was set already, whoever set it puts it back, and may have done so from another OS thread.
        if before[0] != _NEW_OBJECTS:
            gc.set_threshold(*before)

"""Reads the notebooks in a learner's zip file, within limits. Nothing is unpacked to disk."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from cfkernel.grading.notebooks import cells_in, check_size
from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.session.saved_cells import Cell
from cfkernel.values.usage import UsageError

MOST_NOTEBOOKS = 500
MOST_UNPACKED = 200_000_000
# Python unpacks the other methods without regard to the size that is asked for.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# A password, and a feature that Python lacks, are both a RuntimeError.
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


def is_archive(path: PurePath) -> bool:
    return path.suffix.lower() == ".zip"


def notebooks_in(
    path: Path, name: str, is_wanted: Callable[[PurePath], bool]
) -> Iterator[tuple[str, Callable[[], list[Cell]]]]:
    """Each one's name below `name`, and its reader. Both this and a reader raise UsageError."""
    try:
        check_size(path.stat().st_size, name)
        content = path.read_bytes() if path.is_file() else b""
    except OSError as fault:
        raise UsageError(say("grade.cannot-read", file=name, reason=reason_of(fault))) from None
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _DAMAGED:
        raise UsageError(say("grade.bad-archive", file=name)) from None
    entries = [entry for entry in archive.infolist() if is_wanted(_place(entry)) and not entry.is_dir()]
    if len(entries) > MOST_NOTEBOOKS or sum(entry.file_size for entry in entries) > MOST_UNPACKED:
        raise UsageError(say("grade.large-archive", file=name, count=MOST_NOTEBOOKS, most=MOST_UNPACKED // 1_000_000))
    for entry in sorted(entries, key=_place):
        file = f"{name}/{_place(entry)}"
        yield file, partial(_read, archive, entry, file)


def _place(entry: zipfile.ZipInfo) -> PurePosixPath:
    """Some Windows programs write backslashes."""
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, file: str) -> list[Cell]:
    check_size(entry.file_size, file)
    if entry.compress_type not in _METHODS:
        raise UsageError(say("grade.bad-archive", file=file))
    try:
        with archive.open(entry) as packed:
            # No more than it claims, since the claim is what the limits looked at.
            content = packed.read(entry.file_size)
    except _DAMAGED:
        raise UsageError(say("grade.bad-archive", file=file)) from None
    return cells_in(content, file)

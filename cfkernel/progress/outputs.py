"""What a saved cell's outputs record. They are the user's, so any part may be damaged."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cfkernel.progress.answers import VERDICT, digest
from cfkernel.session.saved_cells import Cell

DAMAGED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error)
# The second form is that of release 0.1.0.
_RECORDING = re.compile(r'data-cfkernel-recording="([^"]+)"|const saved=\{"version": \d+, "data": "([^"]+)"')
_STATUS = re.compile(r'<div data-verdict="(\w+)".*?<strong>[^<]*: ([^<\s]+)</strong>')
_LARGEST_RECORDING = 20_000_000


@dataclass(frozen=True, slots=True)
class SavedVerdict:
    """`answer` is the digest of what was judged, which a verdict of release 0.1.0 lacks."""

    passed: bool
    answer: object


def verdict_in(cell: Cell, exercise: str) -> SavedVerdict | None:
    with suppress(*DAMAGED):
        for data in _data(cell):
            if mark := data.get(VERDICT):
                if mark["exercise"] == exercise:
                    return SavedVerdict(mark["status"] == "passed", mark["answer"])
            elif (found := _STATUS.match(_html(data))) and found[2] == exercise:
                return SavedVerdict(found[1] == "passed", None)
    return None


def own_trace(cell: Cell) -> dict[str, Any] | None:
    """The recorded run, if it is one of the code that the cell has now."""
    # A trace of release 0.1.0 has the code without the magics above it.
    texts = {digest(cell.text), *(digest(magic.body) for magic in cell.magics)}
    with suppress(*DAMAGED):
        for data in _data(cell):
            if found := _RECORDING.search(_html(data)):
                packed = base64.b64decode(found[1] or found[2])
                content = json.loads(zlib.decompressobj(wbits=31).decompress(packed, _LARGEST_RECORDING))
                trace: dict[str, Any] = content["trace"]
                return trace if digest(trace["sources"][0]["text"]) in texts else None
    return None


def is_won(puzzle: Cell) -> bool:
    with suppress(*DAMAGED):
        return bool((own_trace(puzzle) or {})["stepping"]["goal"]["state"] == "won")
    return False


def _data(cell: Cell) -> Iterator[Any]:
    return (output.get("data", {}) for output in cell.outputs)


def _html(data: Any) -> str:
    return "".join(data.get("text/html", ""))

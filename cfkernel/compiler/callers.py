"""Where in the CFML the running code stands. Only this module knows how generated code looks on Python's stack."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from types import FrameType
from typing import Any, NamedTuple

from cfkernel.compiler.programs import PROGRAM
from cfkernel.machine.lifecycle import POSITIONS
from cfkernel.syntax.nodes import Program
from cfkernel.syntax.source import Position

_NOTES = "__notes__"


class Caller(NamedTuple):
    """`notes` is for what an analysis learns of the program. It lasts as long as the compiled code does."""

    program: Program
    at: Position
    notes: dict[Hashable, Any]


def callers(most: int) -> list[Caller]:
    """The running code and the calls that it is inside, innermost first. The text of `evaluate` is passed over."""
    return [
        Caller(code[PROGRAM], code[POSITIONS][frame.f_lineno], code.setdefault(_NOTES, {}))
        for frame in _frames(most)
        for code in [frame.f_globals]
    ]


def callers_key(most: int) -> Hashable:
    """Equal keys mean equal `callers`, which are slower to find. It holds while the compiled code is kept."""
    return tuple([(id(frame.f_code), frame.f_lasti) for frame in _frames(most)])


def _frames(most: int) -> list[FrameType]:
    found: list[FrameType] = []
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        if PROGRAM in frame.f_globals:
            found.append(frame)
            if len(found) == most:
                break
        frame = frame.f_back
    return found

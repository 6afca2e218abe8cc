"""Reads a saved notebook's cells and answers. Nothing in it is run."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.session.magic_lines import CFC, CFFILE, answer_in, leading_magic
from cfkernel.session.saved_cells import LARGEST_NOTEBOOK, Cell, parse_cells
from cfkernel.syntax.characters import INVISIBLE
from cfkernel.syntax.lookahead import after_blanks
from cfkernel.values.usage import UsageError

_NO_CODE = re.compile(rf"[\s;{INVISIBLE}]|</?cfscript\s*>", re.IGNORECASE)


def read_cells(path: Path, name: str | None = None) -> list[Cell]:
    """Raises UsageError, which calls the file by `name` if that is given."""
    name = name or path.name
    try:
        check_size(path.stat().st_size, name)
        return cells_in(path.read_bytes() if path.is_file() else b"", name)
    except OSError as fault:
        raise UsageError(say("grade.cannot-read", file=name, reason=reason_of(fault))) from None


def check_size(size: int, name: str) -> None:
    if size > LARGEST_NOTEBOOK:
        raise UsageError(say("grade.too-large", file=name, most=LARGEST_NOTEBOOK // 1_000_000))


def cells_in(content: bytes, name: str) -> list[Cell]:
    try:
        return parse_cells(content)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(say("grade.not-a-notebook", file=name)) from None


def answers_in(cells: Iterable[Cell]) -> list[tuple[str, str, Cell]]:
    """Each answer's id, its text below the `%%cfexercise` line, and its cell."""
    return [(*answer, cell) for cell in cells if cell.kind == "code" and (answer := answer_in(cell.text))]


def is_blank(answer: str) -> bool:
    """Whether it has no code: at most comments, and the line that names its component or file."""
    magic = leading_magic(answer)
    text, at = magic.body if magic is not None and magic.name in (CFC.prog, CFFILE.prog) else answer, 0
    while filler := _NO_CODE.match(text, at := after_blanks(text, at)):
        at = filler.end()
    return at == len(text)


def gist(text: str) -> str:
    """The same for texts that differ only in indentation, empty lines and lines of `//` comment."""
    lines = (line.strip() for line in text.removeprefix("\ufeff").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))

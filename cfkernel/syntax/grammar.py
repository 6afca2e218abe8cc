"""Lark's parser for grammar.lark. Building it takes as long as a short run, so the package holds what lark saved of it.

After a change to the grammar, or to the pinned lark, run `python -c "import cfkernel.syntax.grammar as g; g.save()"`.
Until then, and with any other version of lark, each process builds its own. Nothing is written at run time.
"""

import pickle
import zlib
from functools import cache
from pathlib import Path

import lark

GRAMMAR = Path(__file__).with_name("grammar.lark")
SAVED = GRAMMAR.with_suffix(".saved")
STARTS = ["script", "template", "expression"]


class _PlainData(pickle.Unpickler):
    """Lark saves a pickle. This reads only data from it, so the file can run no code, whoever wrote it."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) != ("lark.lexer", "Token"):
            raise pickle.UnpicklingError(f"{SAVED.name} may not name {module}.{name}")
        return lark.Token


def _stamp() -> bytes:
    return f"lark {lark.__version__}, grammar {zlib.crc32(GRAMMAR.read_text(encoding='utf-8').encode()):08x}\n".encode()


def build(*, debug: bool = False) -> lark.Lark:
    return lark.Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr", lexer="basic", start=STARTS, debug=debug)


def save() -> None:
    with SAVED.open("wb") as file:
        file.write(_stamp())
        build().save(file)


def saved() -> lark.Lark | None:
    """None if it was made from another grammar, or by another version of lark."""
    with SAVED.open("rb") as file:
        return lark.Lark.load(_PlainData(file).load()) if file.readline() == _stamp() else None


@cache
def parser() -> lark.Lark:
    return saved() or build()


@cache
def punctuation() -> dict[str, str]:
    """The grammar's name for each such token."""
    return {each.pattern.value: each.name for each in parser().terminals}

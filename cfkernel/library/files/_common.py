"""What the functions and the tags on files have in common."""

from __future__ import annotations

import codecs

from cfkernel.library.dispatch import unsupported
from cfkernel.library.text import _charsets
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.server.files import effects
from cfkernel.server.files.access import content_of, look, peek, store, turn
from cfkernel.server.files.naming import advice_on_missing, located
from cfkernel.server.files.table import FOLDER
from cfkernel.server.files.writing import IO_ERROR, NOT_FOUND
from cfkernel.values.casts import is_simple, to_string, type_name
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.templates import is_ram, joined, parent_of

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}


def failure(message: str, hint: str = "") -> CfmlError:
    return CfmlError(message, "application", hint=hint)


def missing(given: str, path: str) -> CfmlError:
    return CfmlError(f"file or directory [{given}] does not exist", hint=advice_on_missing(path))


def as_text(content: bytes, charset: str) -> str:
    """A byte order mark overrules the character set."""
    charset = charset.strip() or "utf-8"
    _charsets.codec(charset, _charsets.UNKNOWN_CHARSET)
    mark = next(filter(content.startswith, _MARKS), b"")
    return _charsets.decode(content[len(mark) :], _MARKS.get(mark, charset))


def as_bytes(data: Value, charset: str, path: str) -> bytes:
    if isinstance(data, bytes):
        return data
    if not is_simple(data):
        raise CfmlError(f"can't write down object of type [{type_name(data).lower()}] to resource [{path}]", IO_ERROR)
    return _charsets.encode(to_string(data), charset.strip() or "utf-8")


def read_now(thread: Thread, path: str) -> bytes:
    """The turn of its step has come."""
    kind = peek(thread, path)
    content = content_of(thread, path) if kind is False else b""
    look(thread, effects.READ, path)
    if kind is None and is_ram(path):
        raise CfmlError(f"file [{path}] does not exist", IO_ERROR)
    if kind is None:
        raise CfmlError(path, NOT_FOUND, hint=advice_on_missing(path))
    if kind:
        raise CfmlError(f"can't read directory [{path}] as a file" if is_ram(path) else "Is a directory", IO_ERROR)
    return content


def read_existing(thread: Thread, given: str) -> Steps:
    path = located(thread, given, must_exist=True)
    yield from turn(thread, effects.READ, path)
    if peek(thread, path) is None:
        look(thread, effects.READ, path)
        raise missing(given, path)
    return read_now(thread, path)


def destination_of(thread: Thread, given: str, source: str) -> str:
    """A bare name is one beside the source."""
    return located(thread, given) if "/" in given or "\\" in given else joined(parent_of(source), given)


def make_parents(thread: Thread, path: str) -> str | None:
    """Gives the file that stands in their way, if one does."""
    lacking = []
    while (kind := peek(thread, path := parent_of(path))) is None:
        lacking.append(path)
    for each in reversed(lacking) if kind else ():
        store(thread, effects.ENSURE_FOLDER, each, FOLDER)
    return None if kind else path


def check_mode(mode: str) -> None:
    """The server's own user owns every file, so only the first digit could make a difference."""
    if mode.strip() and mode.strip().lstrip("0").zfill(3)[:1] not in "67":
        raise unsupported(Words("feature.file.mode", mode=mode))

"""Reading and writing files, whole or through a handle."""

from __future__ import annotations

import re

from cfkernel.library.checks import aliases, check_size, invalid_argument
from cfkernel.library.dispatch import unsupported
from cfkernel.library.files._common import as_bytes, as_text, failure, missing, read_existing, read_now
from cfkernel.library.files._handles import OpenFile
from cfkernel.library.registry import builtin
from cfkernel.library.text._charsets import UNKNOWN_ENCODING
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.server.files import effects
from cfkernel.server.files.access import look, peek, turn
from cfkernel.server.files.naming import located
from cfkernel.server.files.writing import first_step, write
from cfkernel.values.casts import to_int, to_string, type_name
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps

_MODES = {"read": "read", "readbinary": "readBinary", "append": "append", "write": "write"}
_FILE = aliases(file="filePath source path fileObj")


def path_in(file: Value) -> str:
    return file.path if isinstance(file, OpenFile) else to_string(file)


def _handle(function: str, file: Value) -> OpenFile:
    if not isinstance(file, OpenFile):
        reason = f"invalid type [{type_name(file).lower()}], only File Object produced by FileOpen supported"
        raise invalid_argument(function, 1, "fileObj", reason)
    return file


@builtin("fileRead", reads=Reads.TEXT)
def file_read(thread: Thread, file: Value, charset_or_buffer_size: Value = None) -> Steps:
    """A file's text, or so many characters of an open file. It can meet a file that is being written."""
    if isinstance(file, OpenFile) and charset_or_buffer_size is not None:
        return (yield from file.read(thread, to_int(charset_or_buffer_size)))
    charset = to_string(charset_or_buffer_size)
    if charset.strip().isdecimal():
        raise CfmlError("cannot cast [UTF-8] string to a number value")
    content = yield from read_existing(thread, path_in(file))
    return as_text(content, charset)


@builtin("fileReadBinary", reads=Reads.TEXT, aliases=_FILE)
def file_read_binary(thread: Thread, file: Value) -> Steps:
    """A file's bytes."""
    path = located(thread, path_in(file))
    yield from turn(thread, effects.READ, path)
    return read_now(thread, path)


def _write(thread: Thread, file: Value, data: Value, charset: str, append: bool) -> Steps:
    if isinstance(data, OpenFile):
        raise unsupported(Words("feature.file.to-file"))
    if isinstance(file, OpenFile):
        yield from file.write(thread, data)
        return
    path = located(thread, to_string(file))
    content = as_bytes(data, charset, path)
    yield from turn(thread, first_step(path, append=append), path)
    yield from write(thread, path, content, append=append)


@builtin("fileWrite", reads=Reads.TEXT, aliases=_FILE)
def file_write(thread: Thread, file: Value, data: Value, charset: str = "") -> Steps:
    """Replaces a file, in memory only. Outside `ram://` it empties the file in one step, and fills it in another."""
    try:
        yield from _write(thread, file, data, charset, False)
    except CfmlError as error:
        if not error.type.startswith("java.io."):
            raise
        is_unknown = error.type == UNKNOWN_ENCODING
        cause = (
            f"because the given charset [{charset}] is not supported" if is_unknown else f"caused by [{error.message}]"
        )
        raise failure(f"Failed to write to file [{located(thread, path_in(file))}], {cause}", error.hint) from None


@builtin("fileAppend", reads=Reads.TEXT, aliases=_FILE)
def file_append(thread: Thread, file: Value, data: Value, charset: str = "") -> Steps:
    """Adds to the end of a file. Threads can do so side by side, except in `ram://`, where they lose text."""
    yield from _write(thread, file, data, charset, True)


@builtin("fileWriteLine", reads=Reads.TEXT)
def file_write_line(thread: Thread, file: Value, data: str) -> Steps:
    """Writes a line to an open file. Given a path, it replaces that file."""
    yield from _write(thread, file, f"{data}\n", "", False)


@builtin("fileOpen", aliases=_FILE)
def file_open(thread: Thread, file: str, mode: str = "read", charset: str = "", seekable: bool = False) -> Steps:
    """Opens a file to `read`, `readBinary`, `write` or `append`. What is written may stay unseen until it is closed."""
    wanted = mode.strip().lower()
    if seekable or wanted == "readwrite":
        raise unsupported(Words("feature.file.seekable"))
    if wanted not in _MODES:
        valid = "[read,readBinary,append,write,readwrite]"
        reason = f"invalid value [{wanted}], valid values for argument mode are {valid}"
        raise invalid_argument("FileOpen", 2, "mode", reason)
    path = located(thread, file, must_exist=wanted.startswith("read"))
    if wanted.startswith("read"):
        yield from turn(thread, effects.EXISTS, path)
        if peek(thread, path) is None:
            look(thread, effects.EXISTS, path)
            raise missing(file, path)
    return OpenFile(path, _MODES[wanted], charset)


@builtin("fileClose", reads=Reads.TEXT, aliases=_FILE)
def file_close(thread: Thread, file: Value) -> Steps:
    """Closes an open file, and writes out what is still in its buffer."""
    yield from _handle("FileClose", file).close(thread)


@builtin("fileReadLine", reads=Reads.TEXT, aliases=_FILE)
def file_read_line(thread: Thread, file: Value) -> Steps:
    """The next line of an open file."""
    return (yield from _handle("FileReadLine", file).read_line(thread))


@builtin("fileIsEOF", reads=Reads.TEXT, aliases=_FILE)
def file_is_eof(thread: Thread, file: Value) -> Steps:
    """Tells whether an open file has been read to its end."""
    return (yield from _handle("FileIsEOF", file).is_at_end(thread))


@builtin("fileSkipBytes", reads=Reads.TEXT, aliases=_FILE)
def file_skip_bytes(thread: Thread, file: Value, len_: int) -> Steps:
    """Passes over a part of a file that is open for reading."""
    yield from _handle("FileSkipBytes", file).skip(thread, len_)


def parts_of_file(thread: Thread, file: str, charset: str, first: int, last: int, characters: int) -> Steps:
    """For `cfloop`. The lines before the first are nulls, which a loop passes over."""
    content = yield from read_existing(thread, file)
    text = as_text(content, charset)
    if characters > 0:
        parts = [text[start : start + characters] for start in range(0, len(text), characters)]
    else:
        parts = re.split(r"\r\n?|\n", text)
        parts = parts if parts[-1] else parts[:-1]
    check_size(len(parts))
    return Array(
        [part if number >= first else None for number, part in enumerate(parts[: last if last > 0 else None], 1)]
    )

"""What `fileOpen` gives. As on Lucee, it touches its file only at the first read or write, and it has a buffer."""

from __future__ import annotations

import re

from cfkernel.library.dispatch import unsupported
from cfkernel.library.files._common import as_bytes, as_text, read_now
from cfkernel.library.java.methods import JavaObject, method
from cfkernel.machine.steps import Mutate
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.reporting import await_turn, report_change
from cfkernel.server.files import effects
from cfkernel.server.files.access import content_of, look, peek, turn
from cfkernel.server.files.table import shown_name
from cfkernel.server.files.writing import (
    BUFFER,
    IO_ERROR,
    append_in_ram,
    check_writable,
    open_on_disk,
    replace_in_ram,
    write_opened,
)
from cfkernel.values.containers import Struct, Value, share
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.templates import LARGEST_FILE, is_ram, parent_of

# Java's streams lock themselves, so threads can share one.
_PUT, _TAKE = Effect("write", Reads.ITEMS, Changes.APPEND), Effect("read", Reads.ITEMS, Changes.TAKE)
_CLOSE = Effect("close", Reads.ITEMS, Changes.ALL)
_LINE_END = re.compile(r"\r\n?|\n")


class OpenFile(JavaObject):
    """`buffer` has what is to be written, or what has been read ahead, of which `used` is used up.

    `position` counts the bytes that have passed to or from the file. It is null until the file has been touched.
    """

    __slots__ = ()

    title, package = "FileStreamWrapper", "lucee.runtime.functions.file"
    passes_for_struct, passes_for_object = True, False
    fits = ("struct",)

    def __init__(self, path: str, mode: str, charset: str) -> None:
        super().__init__()
        self.data = {"path": path, "mode": mode, "charset": charset, "status": "open", "position": None, "used": 0}
        self.data |= {"buffer": "" if mode == "read" else b"", "writer": None}

    @property
    def path(self) -> str:
        path: str = self.data["path"]
        return path

    def on_show(self) -> dict[str, Value]:
        return {"file": shown_name(self.path), "mode": self.data["mode"], "status": self.data["status"]}

    def get(self, key: str) -> Value:
        if key.lower() in ("size", "lastmodified"):
            raise unsupported(Words("feature.file.fact", name=key.lower()))
        known = {"name": self.path.rpartition("/")[2], "path": parent_of(self.path)}
        return (known | {name: self.data[name] for name in ("mode", "status")}).get(key.lower())

    def _turn(self, thread: Thread, own: Effect, on_file: Effect | None) -> Steps:
        """All that it does to itself and its file is one step."""
        if self.shared:
            yield from await_turn(thread, Mutate(thread.site, self, None, own))
        elif on_file is not None:
            yield from turn(thread, on_file, self.path)

    def _changed(self, thread: Thread, own: Effect) -> None:
        report_change(thread, "mutate", thread.site, self, None, own)

    def _check_mode(self, call: str, *modes: str) -> None:
        if self.data["mode"] not in modes:
            raise CfmlError(f"{call} can't be called when the file is opened in [{self.data['mode']}] mode", IO_ERROR)

    @method("write", "any")
    def write(self, thread: Thread, given: Value) -> Steps:
        self._check_mode("write", "write", "append")
        content = as_bytes(given, self.data["charset"], self.path)
        yield from self._turn(thread, _PUT, self._effect_of_writing(content))
        if self.data["position"] is None:
            self._open(thread)
        if self.data["status"] == "open":
            if not is_ram(self.path) and len(self.data["buffer"]) + len(content) > BUFFER:
                self._flush(thread, effects.WRITE_A_PART)
            self.data["buffer"] += content
            if len(self.data["buffer"]) > (LARGEST_FILE if is_ram(self.path) else BUFFER - 1):
                self._flush(thread, effects.WRITE_A_PART)
        self._changed(thread, _PUT)

    def _effect_of_writing(self, content: bytes) -> Effect | None:
        if self.data["position"] is None:
            return effects.OPEN_AND_EMPTY if self.data["mode"] == "write" else effects.OPEN_TO_APPEND
        return effects.WRITE_A_PART if len(self.data["buffer"]) + len(content) >= BUFFER else None

    def _open(self, thread: Thread) -> None:
        if is_ram(self.path):
            check_writable(thread, self.path)
        else:
            share(writer := Struct())
            open_on_disk(thread, self.path, writer, append=self.data["mode"] == "append")
            self.data["writer"] = writer
        self.data["position"] = 0

    def _flush(self, thread: Thread, effect: Effect) -> None:
        data, piece = self.data, self.data["buffer"]
        if is_ram(self.path):
            replace_in_ram(thread, self.path, piece)
        elif piece or not effect.prepares:
            at = data["position"] if data["mode"] == "write" else None
            write_opened(thread, effect, self.path, data["writer"], piece, at)
        data["position"] += len(piece)
        data["buffer"] = b""

    def _owes_bytes(self) -> bool:
        data = self.data
        return data["status"] == "open" and data["mode"] in ("write", "append") and data["position"] is not None

    @method("close")
    def close(self, thread: Thread) -> Steps:
        appends = self.data["mode"] == "append"
        last = effects.FINISH_WRITING if not appends else effects.APPEND
        yield from self._turn(thread, _CLOSE, last if self._owes_bytes() else None)
        owes, self.data["status"] = self._owes_bytes(), "close"
        self._changed(thread, _CLOSE)
        if owes and appends and is_ram(self.path):
            yield from append_in_ram(thread, self.path, self.data["buffer"])
        elif owes:
            self._flush(thread, effects.FINISH_APPENDING if appends and self.data["position"] else last)

    def _is_used_up(self) -> bool:
        return bool(self.data["used"] >= len(self.data["buffer"]))

    def _read_ahead(self, thread: Thread, call: str, *modes: str) -> Steps:
        """A file on disk may have grown since."""
        self._check_mode(call, *modes)
        yield from self._turn(thread, _TAKE, effects.READ if self._is_used_up() else None)
        data = self.data
        if data["status"] != "open":
            raise CfmlError("Stream closed", IO_ERROR)
        if data["position"] is None:
            self._take_in(read_now(thread, self.path))
        elif self._is_used_up() and not is_ram(self.path) and peek(thread, self.path) is False:
            self._take_in(content_of(thread, self.path)[data["position"] :])
            look(thread, effects.READ, self.path)

    def _take_in(self, content: bytes) -> None:
        data = self.data
        data["position"] = (data["position"] or 0) + len(content)
        data["buffer"], data["used"] = as_text(content, data["charset"]) if data["mode"] == "read" else content, 0

    def _use(self, thread: Thread, count: int) -> Value:
        start = self.data["used"]
        self.data["used"] = min(start + max(count, 0), len(self.data["buffer"]))
        self._changed(thread, _TAKE)
        return self.data["buffer"][start : self.data["used"]]

    def _check_more(self, thread: Thread) -> None:
        if self._is_used_up():
            self._changed(thread, _TAKE)
            raise CfmlError("End of file reached", IO_ERROR)

    @method("readLine")
    def read_line(self, thread: Thread) -> Steps:
        yield from self._read_ahead(thread, "readLine", "read")
        self._check_more(thread)
        text, start = self.data["buffer"], self.data["used"]
        end = _LINE_END.search(text, start)
        line = self._use(thread, (end.end() if end else len(text)) - start)
        return line[: end.start() - start] if end else line

    @method("read", "int")
    def read(self, thread: Thread, count: int) -> Steps:
        yield from self._read_ahead(thread, "read", "read", "readBinary")
        self._check_more(thread)
        return self._use(thread, count)

    @method("skip", "int")
    def skip(self, thread: Thread, count: int) -> Steps:
        yield from self._read_ahead(thread, "skip", "read", "readBinary")
        self._use(thread, count)

    @method("isEndOfFile")
    def is_at_end(self, thread: Thread) -> Steps:
        if self.data["mode"] in ("write", "append"):
            return False
        try:
            yield from self._read_ahead(thread, "read", "read", "readBinary")
        except CfmlError as error:
            if not error.catchable:
                raise
            return True
        # Only the search need know that it has read ahead.
        if self.shared:
            thread.machine.emit("bind", thread, None, self, None, None)
        return self._is_used_up()

    @method("getFilename")
    def file_name(self, thread: Thread) -> Value:
        return self.get("name")

    @method("getFilepath")
    def file_path(self, thread: Thread) -> str:
        return self.path

"""java.io.File, over the simulated server's files."""

from __future__ import annotations

import posixpath
import re
from datetime import datetime, timedelta

from cfkernel.library.files.directories import directory_create
from cfkernel.library.files.entries import file_delete, kind_of, size_of
from cfkernel.library.java.methods import JavaObject, Statics, method, unsupported_here
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.environment import SEPARATORS
from cfkernel.server.files.access import modified
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Steps


def _succeeds(steps: Steps) -> Steps:
    try:
        yield from steps
    except Refusal:
        raise
    except CfmlError:
        return False
    return True


def _asks(name: str, *kinds: bool) -> Value:
    def ask(self: File, thread: Thread) -> Steps:
        kind = yield from kind_of(thread, self.absolute, None)
        return kind in kinds

    return method(name)(ask)


class File(JavaObject):
    __slots__ = ()

    package, title = "java.io", "File"
    path = method("getPath toString")(lambda self, thread: self.as_text())
    name = method("getName")(lambda self, thread: posixpath.basename(self.as_text()))
    is_absolute = method("isAbsolute")(lambda self, thread: self.as_text().startswith("/"))
    absolute_path = method("getAbsolutePath")(lambda self, thread: self.absolute)
    canonical_path = method("getCanonicalPath")(lambda self, thread: posixpath.normpath(self.absolute))
    exists, is_file, is_folder = _asks("exists", True, False), _asks("isFile", False), _asks("isDirectory", True)
    delete = method("delete")(lambda self, thread: _succeeds(file_delete(thread, self.absolute)))
    make_one = method("mkdir")(lambda self, thread: _succeeds(directory_create(thread, self.absolute, False)))
    make_all = method("mkdirs")(lambda self, thread: _succeeds(directory_create(thread, self.absolute)))

    @staticmethod
    def at(path: str) -> File:
        made = File()
        made.data["path"] = re.sub("(?<=.)/$", "", re.sub("/+", "/", path))
        return made

    def as_text(self) -> str:
        return str(self.data["path"])

    @property
    def absolute(self) -> str:
        # Java would start from the folder in which the server was started, which this one has not.
        if not self.as_text().startswith("/"):
            raise unsupported_here(Words("feature.java.relative-file"))
        return self.as_text()

    @method("getParent")
    def parent(self, thread: Thread) -> str | None:
        return None if self.as_text() == "/" else posixpath.dirname(self.as_text()) or None

    @method("getParentFile")
    def parent_file(self, thread: Thread) -> File | None:
        return None if (parent := self.parent(thread)) is None else File.at(parent)

    @method("length")
    def length(self, thread: Thread) -> Steps:
        kind = yield from kind_of(thread, self.absolute, None)
        return 0 if kind is None else size_of(thread, posixpath.normpath(self.absolute))

    @method("lastModified")
    def last_modified(self, thread: Thread) -> Steps:
        kind = yield from kind_of(thread, self.absolute, None)
        if kind is None:
            return 0
        return (modified(thread, posixpath.normpath(self.absolute)) - datetime(1970, 1, 1)) // timedelta(milliseconds=1)


class Files(Statics):
    __slots__ = ()

    package, title = "java.io", "File"
    constants = {"SEPARATOR": SEPARATORS["file"], "PATHSEPARATOR": SEPARATORS["path"]}  # noqa: RUF012

    @method("init", "string", "string string")
    def init(self, thread: Thread, *parts: str) -> File:
        return File.at("/".join(parts))


OFFERED = (Files,)

"""Runs pages on real Lucee, in one warm JVM that is replaced whenever a page spoils it."""

from __future__ import annotations

import base64
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from cfkernel.library.http.mocks import Mocks
from cfkernel.lucee.jars import Progress, ensure_jars
from cfkernel.lucee.java import Java, find_java
from cfkernel.lucee.jvm import Ended, Jvm
from cfkernel.lucee.relay import Relay
from cfkernel.lucee.settings import DEFAULT_TIMEOUT
from cfkernel.messages import say
from cfkernel.values.usage import UsageError

PAGE_FILE = "page.cfm"
APPLICATION_FILE = "Application.cfc"
_APPLICATION = """component {
    this.name = "cfkernel";
    this.sessionManagement = true;
    getPageContext().getResponse().setCharacterEncoding("UTF-8");
}"""
# Lucee closes any open table with this before it appends its error page to the output.
_ERROR_PAGE = "\n</TD></TD></TD>"
_STATIC = re.compile(r"static", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Site:
    """A page of tags, with the components beside it by relative name, and what answers its cfhttp."""

    page: str
    files: Mapping[str, str] = field(default_factory=dict)
    mocks: Mocks = field(default_factory=Mocks)
    network: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    """`error` is `{type, message, line, column, file}`. `value` is the last expression's, if it is simple.

    `stopped` is `timeout`, `ended` or `http` when the error is ours, and Lucee gave no outcome of its own.
    """

    output: str = ""
    error: dict[str, Any] | None = None
    value: str = ""
    stopped: str | None = None


def no_progress(_doing: str, _share: float | None) -> None:
    pass


class Lucee:
    """Looks for Java, fetches and starts nothing until a page is run."""

    def __init__(self) -> None:
        self.jvm: Jvm | None = None
        self._java: Java | None = None
        self._folders = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def java(self) -> Java:
        self._java = self._java or find_java()
        return self._java

    def close(self) -> None:
        if self.jvm is not None:
            self.jvm.close()
            self.jvm = None

    def run(self, site: Site, timeout: float = DEFAULT_TIMEOUT) -> Answer:
        return next(self.runs(site, 1, timeout))

    def runs(
        self, site: Site, count: int, timeout: float = DEFAULT_TIMEOUT, progress: Progress = no_progress
    ) -> Iterator[Answer]:
        """Each run starts from empty state. A run that is stopped is the last."""
        # A component's static scope lasts as long as its compiled file. Other pages stay compiled, and get hot.
        recompile = any(map(_STATIC.search, site.files.values()))
        folder = None
        for done in range(count):
            try:
                jvm = self._warm(progress)
                if folder is None or recompile or folder.parent != jvm.web:
                    folder = self._place(site, jvm)
                doing = say("progress.runs", done=f"{done:,}", runs=f"{count:,}") if count > 1 else say("progress.run")
                progress(doing, done / count if count > 1 else None)
                answer = self._request(
                    jvm, folder, Relay(jvm, site.mocks, network=site.network, repeated=count > 1), timeout
                )
            except BaseException:
                # After an interrupt the page is still running.
                self.close()
                raise
            yield answer
            if answer.stopped:
                return

    def _warm(self, progress: Progress) -> Jvm:
        if self.jvm is None or self.jvm.process.poll() is not None:
            self.close()
            java, jars = self.java, ensure_jars(progress)
            progress(say("progress.start"), None)
            self.jvm = Jvm(java, jars)
            self.jvm.await_start()
        return self.jvm

    def _place(self, site: Site, jvm: Jvm) -> Path:
        self._folders += 1
        folder = jvm.web / f"run{self._folders}"
        files = {name: text for name, text in site.files.items() if name.lower() != APPLICATION_FILE.lower()}
        for name, text in (files | {APPLICATION_FILE: _APPLICATION, PAGE_FILE: site.page}).items():
            path = (folder / name).resolve()
            if not path.is_relative_to(folder):
                raise UsageError(say("option.file", name=name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
        return folder

    def _request(self, jvm: Jvm, folder: Path, relay: Relay, timeout: float) -> Answer:
        jvm.send("run", f"/{folder.name}/{PAGE_FILE}")
        deadline = time.monotonic() + timeout
        try:
            while (words := jvm.receive(deadline))[0] != "done":
                if words[0] == "http":
                    relay.answer(*words[1:])
        except TimeoutError:
            self.close()
            answer = _stopped("timeout", say("stop.timeout", seconds=f"{timeout:g}"))
        except Ended:
            self.close()
            answer = _stopped("ended", say("stop.ended"))
        else:
            answer = _answer(json.loads(base64.b64decode(words[2]), strict=False), folder)
            if words[1] != "clean":
                self.close()
        # The page saw a failed connection that a server would not have given it, so its output means nothing.
        return _stopped("http", relay.refusal) if relay.refusal else answer


def _stopped(kind: str, message: str) -> Answer:
    return Answer(error=_error(kind, message), stopped=kind)


def _error(kind: str, message: str, line: int | None = None, file: str | None = None) -> dict[str, Any]:
    return {"type": kind, "message": message, "line": line, "column": None, "file": file}


def _answer(reply: dict[str, Any], folder: Path) -> Answer:
    error = reply.get("error")
    if error is None:
        return Answer(str(reply["output"]), value=str(reply["value"]))
    places = [(Path(path), int(line)) for path, line in error["places"] if Path(path).is_relative_to(folder)]
    file, line = (places[0][0].relative_to(folder).as_posix(), places[0][1]) if places else (None, None)
    before, marker, _ = reply["output"].rpartition(_ERROR_PAGE)
    message = str(error["message"]).replace(f"{folder}{os.sep}", "")
    found = _error(str(error["type"]), message, line, None if file == PAGE_FILE else file)
    return Answer(before if marker else reply["output"], found)

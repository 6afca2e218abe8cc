"""What web/engine/worker.js calls."""

from __future__ import annotations

import gc
import json
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cfkernel.browser.button import StopButton
from cfkernel.browser.host import BrowserHost
from cfkernel.browser.kernel import Kernel
from cfkernel.browser.page import Buffer, Page
from cfkernel.jupyter import interrupts
from cfkernel.machine.limits import MEGABYTE
from cfkernel.messages import LANGUAGE_VARIABLE
from cfkernel.values.text import printable
from cfkernel.view.summary import Json

# With more than this in use, each cell begins by collecting what earlier ones have left.
_CROWDED = 200 * MEGABYTE


class Worker:
    """`root` holds the files that the page hands in."""

    def __init__(self, page: Page, root: str) -> None:
        self._page, self._root = page, Path(root)
        self._button = StopButton(page.wants_stop)
        self._kernel: Kernel | None = None

        interrupts.new_reminder = self._button.reminder
        sys.unraisablehook = self._button.on_dropped
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def reset(self, language: str, folder: str) -> None:
        """Begins a fresh notebook."""
        if self._kernel is not None:
            self._kernel.close()
        os.environ[LANGUAGE_VARIABLE] = language
        place = self._inside(folder)
        place.mkdir(parents=True, exist_ok=True)
        host = BrowserHost(self._page, self._button)
        signal.signal(signal.SIGALRM, host.on_signal)
        self._kernel = Kernel(self._post, place, host, self._in_a_cell)

    def answer(self, request: str) -> None:
        assert self._kernel is not None
        self._kernel.answer(json.loads(request))

    def put_file(self, name: str, content: Buffer | None) -> None:
        """None deletes it, and the folders that this leaves empty."""
        path = self._inside(name)
        above = [each for each in path.parents if self._root in each.parents]
        with suppress(OSError):
            if content is None:
                path.unlink()
                for each in above:
                    each.rmdir()
                return
            # A file may take the place of a folder, and a folder that of a file.
            for each in filter(Path.is_file, above):
                each.unlink()
            if path != self._root and path.is_dir():
                shutil.rmtree(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.to_bytes())

    @contextmanager
    def _in_a_cell(self) -> Iterator[None]:
        if self._page.memory(True) > _CROWDED:
            gc.collect()
            # The cell's own growth is counted from here.
            self._page.memory(True)
        with self._button.working():
            yield

    def _inside(self, name: str) -> Path:
        return self._root / os.path.normpath(f"/{name}").lstrip("/")

    def _post(self, message: Json) -> None:
        """A run's values may hold half of an emoji, which a notebook could not be saved with."""
        self._page.post(printable(json.dumps(message, ensure_ascii=False)))

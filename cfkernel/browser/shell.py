"""Stands where IPython's shell does in the ordinary kernel, with only what the magics ask of one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace

from cfkernel.view.summary import Json

CHANNEL_TARGET = "cfkernel"

Publish = Callable[[str, Json], None]


@dataclass(frozen=True)
class Comm:
    """The channel. Its messages have the shape of a widget's, so the lab extension reads both alike."""

    name: str
    on_request: Callable[[Json], object]
    publish: Publish

    def tell(self, message: Json) -> None:
        self.publish("comm_msg", {"comm_id": self.name, "data": {"method": "custom", "content": message}})

    def hear(self, data: Json) -> None:
        match data:
            case {"method": "custom", "content": dict(request)}:
                self.on_request(request)


class Shell:
    # That a shell has one tells the magics that its outputs can be redrawn.
    kernel = True

    def __init__(self, publish: Publish) -> None:
        self._publish = publish
        self._before_cell: list[Callable[[object], object]] = []
        self.request: Json = {}
        self.comms: dict[str, Comm] = {}
        # By execution count, which starts at 1.
        self.cells = [""]
        self.history_manager = SimpleNamespace(input_hist_raw=self.cells)
        self.display_pub = SimpleNamespace(publish=self._display)
        self.events = SimpleNamespace(register=lambda _event, listener: self._before_cell.append(listener))

    def get_parent(self) -> Json:
        return self.request

    def open_channel(self, name: str, on_request: Callable[[Json], object]) -> Comm:
        self.comms[name] = Comm(name, on_request, self._publish)
        self._publish("comm_open", {"comm_id": name, "target_name": CHANNEL_TARGET, "data": {}})
        return self.comms[name]

    def remember(self, code: str) -> None:
        self.cells.append(sys.intern(code.rstrip("\n")))

    def announce(self, code: str) -> None:
        for listener in self._before_cell:
            listener(SimpleNamespace(raw_cell=code))

    def _display(self, data: Mapping[str, object], metadata: Json, *, transient: Json, update: bool) -> None:
        content = {"data": data, "metadata": metadata, "transient": transient}
        self._publish("update_display_data" if update else "display_data", content)

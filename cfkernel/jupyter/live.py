"""Keeps the players of unfinished outputs in touch with the kernel. docs/outputs.md describes the messages."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

from cfkernel.jupyter.allowance import Allowance
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.jupyter.interrupts import interrupt_held
from cfkernel.view.embed import compact, pack
from cfkernel.view.summary import Json

# The kernel never hears that a cell was deleted.
_MOST_CLOSED = 50
# By then the cell has returned, and its outputs are on their way.
_GREETING_SECONDS = 0.05
# In characters: about what an event takes once packed, what Jupyter adds to a message, and the longest unpacked one.
PACKED_EVENT = 50
_ENVELOPE = 700
_LONGEST_PLAIN = 2_000


class Channel(Protocol):
    def tell(self, message: Json) -> None: ...


# It is given the channel's name, and whom to call with each request. A shell may have its own, as `open_channel`.
OpenChannel = Callable[[str, Callable[[Json], object]], Channel]


def _open_widget(name: str, on_request: Callable[[Json], object]) -> Channel:
    # The widget packages are slow to import, and a run that ends before its first frame needs none of them.
    with interrupt_held():
        from cfkernel.jupyter.channel import Channel as Widget
    return Widget(name, on_request)


class Line:
    """One output's share of the channel. Once closed, it can still bring its `areas` up to date in a browser.

    One that is not `urgent` has nothing to tell yet, so its cell does not wait for the channel to be opened.
    """

    def __init__(
        self, frontend: Frontend, areas: Sequence[Area], on_request: Callable[[Json], object], *, urgent: bool = True
    ) -> None:
        self.frontend, self.areas = frontend, areas
        self.on_request: Callable[[Json], object] | None = on_request
        self.key = uuid.uuid4().hex
        self._exchange = _exchange(getattr(frontend.shell, "open_channel", _open_widget))
        self._exchange.add(self)
        if urgent:
            self.tell({"type": "opened"})
        else:
            self._exchange.greet_later()

    @property
    def address(self) -> Json:
        """What a recording needs, to find this line again."""
        return {"channel": self._exchange.name, "key": self.key}

    def tell(self, message: Json) -> None:
        self._exchange.channel.tell(message | {"key": self.key})

    def close(self) -> None:
        self.on_request = None
        self.tell({"type": "closed"})


class _Exchange:
    def __init__(self, open_channel: OpenChannel) -> None:
        self._open_channel = open_channel
        # The lab extension knows a channel by the start of its id, which also names the version of the messages.
        self.name = f"cfkernel-1-{uuid.uuid4().hex}"
        self._loop = asyncio.get_running_loop()
        self._lines: dict[str, Line] = {}

    @cached_property
    def channel(self) -> Channel:
        # JupyterLab may send a widget's messages to another OS thread, which must not touch the session.
        return self._open_channel(self.name, lambda request: self._loop.call_soon_threadsafe(self._answer, request))

    def greet_later(self) -> None:
        self._loop.call_later(_GREETING_SECONDS, self._answer, {"type": "ping"})

    def add(self, line: Line) -> None:
        closed = [each for each in self._lines.values() if each.on_request is None]
        cell, request = line.frontend.cell_id, line.frontend.request
        rerun = [each for each in closed if each.frontend.cell_id == cell and each.frontend.request != request]
        for each in [*closed[:-_MOST_CLOSED], *rerun]:
            self._lines.pop(each.key, None)
        self._lines[line.key] = line

    def _answer(self, request: Json) -> None:
        match request:
            case {"type": "ping"}:
                self.channel.tell({"type": "pong"})
            case {"type": "catch-up", "requests": list(wanted)}:
                for each in self._lines.values():
                    for area in each.areas if each.frontend.request in wanted else ():
                        area.send_again()
            case {"key": str(key)}:
                if (line := self._lines.get(key)) and line.on_request:
                    line.on_request(request)
                else:
                    self.channel.tell({"type": "closed", "key": key})


@lru_cache(maxsize=1)
def _exchange(open_channel: OpenChannel) -> _Exchange:
    return _Exchange(open_channel)


def packed(batch: Json) -> tuple[Json, int]:
    """The message for a batch, and its size."""
    text = compact(batch)
    if len(text) <= _LONGEST_PLAIN:
        return batch, len(text)
    return {"type": "batch", "packed": (text := pack(text))}, len(text)


class Batches:
    """Cuts a growing trace into messages: the events from index `start` on, and the trace's other fields.

    Events that come faster than the allowance reach the player in the next recording.
    """

    def __init__(self, allowance: Allowance | None = None) -> None:
        self._allowance = allowance or Allowance(at_once=250_000, a_second=20_000)
        self._sent = 0
        self._header: Json = {}
        self._behind = False

    def recorded(self, events: int) -> None:
        if self._behind:
            self._sent, self._behind = events, False

    def affords(self, events: int) -> bool:
        self._behind = not self._allowance.affords((events - self._sent) * PACKED_EVENT)
        return not self._behind

    def news(self, trace: Json) -> Json | None:
        if not self.affords(len(trace["events"])):
            return None
        batch = self.since(trace, self._sent)
        header, before = batch["header"], self._header
        if not batch["events"] and header == before:
            return None
        self._sent, self._header = len(trace["events"]), dict(header)
        if header["sources"] == before.get("sources"):
            del header["sources"]
        message, size = packed(batch)
        self._allowance.spend(size + _ENVELOPE)
        return message

    @staticmethod
    def since(trace: Json, start: int) -> Json:
        header = {name: value for name, value in trace.items() if name != "events"}
        header["sources"] = list(header["sources"])
        return {"type": "batch", "start": start, "events": trace["events"][start:], "header": header}

"""Whoever asked for a cell to be run, and the outputs through which we answer."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

from cfkernel.jupyter.interrupts import interrupt_held
from cfkernel.view.embed import SCRIPT, outputs
from cfkernel.view.portable import portable

Bundle = Mapping[str, str]
_BLANK: Bundle = {"text/plain": ""}


@dataclass(frozen=True)
class Frontend:
    """`redraws` is false for a terminal's IPython, which can only add to what it has printed.

    `may_be_console` marks a client that takes typed input but has no cells. `jupyter console` is one, and it ignores
    changes to an output. `request` is the id of the message that asked for the cell to be run. `deleted_cells` has the
    ids of those deleted since the last request, from a client that tells.
    """

    shell: Any
    cell_id: str | None
    redraws: bool
    may_be_console: bool
    request: str | None = None
    deleted_cells: tuple[str, ...] = ()

    @classmethod
    def of(cls, shell: Any) -> Self:
        if not hasattr(shell, "kernel"):
            return cls(shell, None, redraws=False, may_be_console=False)
        request = shell.get_parent()
        cell_id = request.get("metadata", {}).get("cellId")
        takes_input = bool(request.get("content", {}).get("allow_stdin"))
        asked = request.get("header", {}).get("msg_id")
        deleted = tuple(map(str, request.get("metadata", {}).get("deletedCells") or ()))
        may_be_console = takes_input and cell_id is None
        return cls(shell, cell_id, redraws=True, may_be_console=may_be_console, request=asked, deleted_cells=deleted)


class Area:
    """A place among a cell's outputs. It appears when it first has content, and can be redrawn at any later time."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend = frontend
        self._outputs: list[_Output] = []
        self._drawn: Bundle = {}

    def reserve(self) -> None:
        """Takes its place now, so that content to come stands above the outputs that follow."""
        if not self._outputs and self._frontend.redraws:
            self._add(_BLANK)

    def draw(self, bundle: Bundle) -> int:
        """Returns about how many characters that sent."""
        if bundle == self._drawn or not self._frontend.redraws:
            return 0
        sent = sum(len(text) for kind, text in bundle.items() if kind != SCRIPT)
        for output, part in zip_longest(list(self._outputs), outputs(bundle) if bundle else []):
            if output is None:
                output = self._add(_BLANK if self._frontend.may_be_console else part)
            output.replace(part or _BLANK)
        self._drawn = bundle
        return sent

    def settle(self, bundle: Bundle) -> None:
        """The last drawing before the cell returns, in a way that every client shows."""
        if self._frontend.redraws and not self._frontend.may_be_console:
            self.draw(bundle)
            return
        self.draw({})
        if bundle:
            parts = outputs(bundle) if self._frontend.redraws else [{"text/plain": bundle["text/plain"]}]
            self._outputs = []
            for part in parts:
                self._add(part)
            self._drawn = bundle

    def _add(self, bundle: Mapping[str, object]) -> "_Output":
        # An output that was sent but not kept could never be drawn again, and would look live for good.
        with interrupt_held(insist=False):
            self._outputs.append(_Output(self._frontend, bundle))
        return self._outputs[-1]

    def send_again(self) -> None:
        """For a browser that was away. It would run a script again, and a script never changes."""
        for output in self._outputs:
            if SCRIPT not in output.shown:
                output.publish(update=True)


class _Output:
    def __init__(self, frontend: Frontend, bundle: Mapping[str, object]) -> None:
        self._frontend = frontend
        self._id = uuid.uuid4().hex
        self.shown = bundle
        self.publish(update=False)

    def replace(self, bundle: Mapping[str, object]) -> None:
        if bundle != self.shown:
            with interrupt_held(insist=False):
                self.shown = bundle
                self.publish(update=True)

    def publish(self, *, update: bool) -> None:
        """A notebook does not save a display id, so the metadata repeats it, for the lab extension to go by."""
        frontend = self._frontend
        mark = {"cfkernel": {"version": 1, "id": self._id, "request": frontend.request}} if frontend.cell_id else {}
        frontend.shell.display_pub.publish(dict(self.shown), mark, transient={"display_id": self._id}, update=update)


@dataclass(frozen=True, repr=False)
class Shown:
    """A cell's result, drawn at once: its threads may change the value before IPython asks for a picture of it."""

    bundle: Mapping[str, str]

    def __repr__(self) -> str:
        return self.bundle["text/plain"]

    def _repr_html_(self) -> str | None:
        return portable(self.bundle["text/html"]) if "text/html" in self.bundle else None

"""Whoever asked for a cell to be run, and the outputs through which we answer."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

Bundle = Mapping[str, object]
_BLANK: Bundle = {"text/plain": ""}


@dataclass(frozen=True)
class Frontend:
    """`redraws` is false for a terminal's IPython, which can only add to what it has printed.

    `may_be_console` marks a client that takes typed input but has no cells. `jupyter console` is one, and it ignores
    changes to an output.
    """

    shell: Any
    cell_id: str | None
    redraws: bool
    may_be_console: bool

    @classmethod
    def of(cls, shell: Any) -> Self:
        if not hasattr(shell, "kernel"):
            return cls(shell, None, redraws=False, may_be_console=False)
        request = shell.get_parent()
        cell_id = request.get("metadata", {}).get("cellId")
        takes_input = bool(request.get("content", {}).get("allow_stdin"))
        return cls(shell, cell_id, redraws=True, may_be_console=takes_input and cell_id is None)


class Area:
    """One output of a cell. It appears when it first has content, and can be redrawn after the cell has returned."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend = frontend
        self._display_id: str | None = None
        self._shown: Bundle = {}

    def reserve(self) -> None:
        """Takes its place now, so that content to come stands above the outputs that follow."""
        if self._display_id is None and self._frontend.redraws:
            self._add(_BLANK)

    def draw(self, bundle: Bundle) -> None:
        if bundle == self._shown or not self._frontend.redraws:
            return
        if self._display_id is None and not self._frontend.may_be_console:
            self._add(bundle)
        else:
            self.reserve()
            self._replace(bundle or _BLANK)
        self._shown = bundle

    def settle(self, bundle: Bundle) -> None:
        """The last drawing before the cell returns, in a way that every client shows."""
        if self._frontend.redraws and not self._frontend.may_be_console:
            self.draw(bundle)
            return
        self.draw({})
        if bundle:
            self._add(bundle)
            self._shown = bundle

    def _add(self, bundle: Bundle) -> None:
        self._display_id = uuid.uuid4().hex
        self._frontend.shell.display_pub.publish(dict(bundle), transient={"display_id": self._display_id})

    def _replace(self, bundle: Bundle) -> None:
        self._frontend.shell.display_pub.publish(dict(bundle), transient={"display_id": self._display_id}, update=True)


@dataclass(frozen=True, repr=False)
class Shown:
    """A cell's result, drawn at once: its threads may change the value before IPython asks for a picture of it."""

    bundle: Mapping[str, str]

    def __repr__(self) -> str:
        return self.bundle["text/plain"]

    def _repr_html_(self) -> str | None:
        return self.bundle.get("text/html")

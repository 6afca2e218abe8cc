"""The playground's text, which is a few cells in one: each line that starts with `%%` begins another."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from cfkernel.browser.shell import Shell
from cfkernel.jupyter.arguments import PARSERS
from cfkernel.jupyter.frontend import Shown
from cfkernel.jupyter.magics import Magics
from cfkernel.session.magic_lines import MagicCall, magics_in
from cfkernel.syntax.source import CellBody
from cfkernel.view.summary import Json

_CELL_START = re.compile(r"^(?=[ \t]*%%\w)", re.MULTILINE | re.ASCII)
_MAGIC_OF = {"run": "%%cfml", "step": "%%cfstep", "explore": "%%cfexplore", "fix": "%%cfexplore"}
# A seed may give another run in another release, so a link has the schedule unless that would not fit.
_LONGEST_REPLAY = 20_000


def run_sheet(text: str, order: Json, magics: Magics, shell: Shell) -> Shown | None:
    """The last cell of CFML is the page, which the order's `command` is for. Those above it set the scene."""
    cells = _cells_of(text)
    page = max((index for index, cell in enumerate(cells) if _is_cfml(cell)), default=-1)
    result = None
    for index, cell in enumerate(cells):
        if index:
            shell.remember(cell)
        if index < page:
            with _silenced(shell):
                magics.run_cell(cell, partial(_set_up, magics))
        else:
            result = magics.run_cell(cell, partial(_carry_out, magics, order) if index == page else None)
    return result


def _cells_of(text: str) -> list[str]:
    """Each counts the lines above it, so that its own are numbered as in the editor."""
    cells: list[str] = []
    above = 0
    for cell in _CELL_START.split(text):
        if cell.strip():
            cells.append(CellBody(cell, "\n" * above))
        above += cell.count("\n")
    return cells


def _is_cfml(cell: str) -> bool:
    return all(magic.name in _MAGIC_OF.values() for magic in magics_in(cell) if magic.name.startswith("%%"))


@contextmanager
def _silenced(shell: Shell) -> Iterator[None]:
    request = shell.request
    shell.request = request | {"content": {"silent": True}}
    try:
        yield
    finally:
        shell.request = request


def _set_up(magics: Magics, own: MagicCall) -> Shown | None:
    """The same each time, or a link's schedule would start from another state."""
    if own.name != "%%cfml":
        return magics.call(own)
    return magics.call(own, {"seed": 1, **_options_of(own), "speed": 0})


def _carry_out(magics: Magics, order: Json, own: MagicCall) -> Shown | None:
    """The button chooses the magic. It takes those of the page's own options that it knows."""
    magic = _MAGIC_OF[order["command"]]
    known = PARSERS[magic].read("")
    options = {name: value for name, value in _options_of(own).items() if name in known}
    if order.get("schedule") or order.get("seed"):
        seed = order.get("seed")
        options |= {"schedule": order.get("schedule"), "seed": seed and int(seed), "runs": None, "speed": 0}
    options |= {"fix": order["command"] == "fix", "longest_replay": _LONGEST_REPLAY}
    return magics.call(MagicCall(magic, "", own.body), options)


def _options_of(own: MagicCall) -> Json:
    parser = PARSERS[own.name]
    return {name: value for name, value in vars(parser.read(own.line)).items() if value != parser.get_default(name)}

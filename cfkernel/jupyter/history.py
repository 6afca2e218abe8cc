"""What the CFML kernel remembers of past cells: their text, with one copy of each however often it is run.

IPython would also keep every result and error, and each cell's text four times over, for Python code to look back on.
"""

import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.history import HistoryManager

Entry = tuple[int, int, Any]


class CellHistory(HistoryManager):
    def __init__(self, shell: Any) -> None:
        # The history file is shared with every Python session of this user, where CFML would be in the way.
        super().__init__(shell=shell, parent=shell, enabled=False, hist_file=":memory:")
        self.session_number = 1

    def store_inputs(self, line_num: int, source: str, source_raw: str | None = None) -> None:
        text = sys.intern((source_raw or source).rstrip("\n"))
        self.input_hist_raw.append(text)
        self.input_hist_parsed.append(text)
        # The last two are new in IPython 9.
        for earlier in ("output_hist_reprs", "outputs", "exceptions"):
            getattr(self, earlier, {}).clear()

    def get_tail(
        self, n: int | None = 10, raw: bool = True, output: bool = False, include_latest: bool = False
    ) -> Iterable[Entry]:
        return self.search("*", output=output, n=n)

    def search(
        self,
        pattern: str = "*",
        raw: bool = True,
        search_raw: bool = True,
        output: bool = False,
        n: int | None = None,
        unique: bool = False,
    ) -> Iterable[Entry]:
        cells = enumerate(self.input_hist_raw[1:], start=1)
        found = [(number, text) for number, text in cells if fnmatchcase(text, pattern or "*")]
        if unique:
            found = sorted({text: (number, text) for number, text in found}.values())
        latest = found if n is None else found[max(len(found) - n, 0) :]
        return [(self.session_number or 0, number, (text, None) if output else text) for number, text in latest]


class OneNameCompiler(CachingCompiler):
    """IPython files the Python of each cell in `linecache` for good. Under one name, each replaces the last."""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return "<cell>"

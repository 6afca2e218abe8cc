"""The cells of a saved notebook. It is here, below marking, since `%cfprogress` must do without processes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cfkernel.session.magic_lines import MagicCall, magics_in

LARGEST_NOTEBOOK = 100_000_000


@dataclass(frozen=True, slots=True)
class Cell:
    """`kind` is `code`, `markdown` or `raw`. `count` is its last run's number."""

    kind: str
    text: str
    outputs: list[Any] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    was_run: bool = False
    id: str = ""
    count: int | None = None

    @property
    def magics(self) -> Iterator[MagicCall]:
        return magics_in(self.text if self.kind == "code" else "")


def parse_cells(content: bytes) -> list[Cell]:
    return [_cell(saved) for saved in json.loads(content)["cells"]]


def _cell(saved: Any) -> Cell:
    kind, text = str(saved["cell_type"]), "".join(saved["source"]).replace("\r\n", "\n")
    outputs, metadata = saved.get("outputs"), saved.get("metadata")
    count = saved.get("execution_count")
    was_run = bool(outputs or count)
    return Cell(
        kind,
        text,
        outputs if isinstance(outputs, list) else [],
        metadata if isinstance(metadata, dict) else {},
        was_run,
        str(saved.get("id") or ""),
        count if isinstance(count, int) else None,
    )

"""The outcomes of many runs, with a bar for each."""

import json
from collections.abc import Sequence
from html import escape
from typing import Protocol

from cfkernel.messages import say
from cfkernel.view.embed import upgradable
from cfkernel.view.static import html_table, literal, paragraph
from cfkernel.view.summary import Json
from cfkernel.view.text import columns
from cfkernel.view.wording import error_text, one_line

# A cell that prints a random number has as many outcomes as runs. Past this much JSON, the rarer outcomes
# keep their replay line but not their trace.
TRACE_BUDGET = 8_000_000
_LABEL_LENGTH = 300
_BAR_CHARACTERS = 20
_BAR_PIXELS = 240


class Outcome(Protocol):
    @property
    def output(self) -> str: ...
    @property
    def error(self) -> Json | None: ...
    @property
    def count(self) -> int: ...
    @property
    def replay(self) -> str: ...
    @property
    def trace(self) -> Json: ...


class Tally(Protocol):
    @property
    def runs(self) -> int: ...
    @property
    def outcomes(self) -> Sequence[Outcome]: ...


def bundle(tally: Tally) -> dict[str, str]:
    outcomes = sorted(tally.outcomes, key=lambda outcome: -outcome.count)
    title = _title(tally.runs, len(outcomes))
    most = max((outcome.count for outcome in outcomes), default=1)
    rows = [
        {
            "output": one_line(outcome.output, _LABEL_LENGTH) or ("" if outcome.error else say("tally.silent")),
            "error": one_line(error_text(outcome.error), _LABEL_LENGTH) if outcome.error else "",
            "count": outcome.count,
            "share": outcome.count / most,
            "replay": outcome.replay,
            "trace": trace,
        }
        for outcome, trace in zip(outcomes, _affordable_traces(outcomes), strict=True)
    ]
    return {
        "text/html": upgradable(_static(title, rows), {"tally": {"title": title, "outcomes": rows}}),
        "text/plain": _text(title, rows),
    }


def _title(runs: int, outcomes: int) -> str:
    key = "tally.title.single" if runs == 1 else "tally.title.same" if outcomes == 1 else "tally.title"
    return say(key, runs=f"{runs:,}", outcomes=f"{outcomes:,}")


def _affordable_traces(outcomes: list[Outcome]) -> list[Json | None]:
    traces: list[Json | None] = []
    spent = 0
    for outcome in outcomes:
        trace = outcome.trace if spent < TRACE_BUDGET else None
        spent += len(json.dumps(trace))
        traces.append(trace)
    return traces


def _headings() -> list[str]:
    return [say("tally.outcome"), say("tally.runs"), "", say("tally.replay")]


def _label(row: Json) -> str:
    return " | ".join(filter(None, [row["output"], row["error"]]))


def _static(title: str, rows: list[Json]) -> str:
    cells = [[literal(_label(row)), f"{row['count']:,}", _bar(row["share"]), literal(row["replay"])] for row in rows]
    return (
        paragraph(f"<strong>{escape(title)}</strong>")
        + html_table(_headings(), cells)
        + paragraph(escape(say("tally.caveat")))
    )


def _bar(share: float) -> str:
    return f'<div style="background-color:#2f7fdc;height:18px;width:{max(round(share * _BAR_PIXELS), 2)}px"></div>'


def _text(title: str, rows: list[Json]) -> str:
    cells = [
        [_label(row), f"{row['count']:,}", "#" * max(round(row["share"] * _BAR_CHARACTERS), 1), one_line(row["replay"])]
        for row in rows
    ]
    return "\n".join([title, "", *columns(_headings(), cells), "", say("tally.caveat")])

"""A class's marks as one HTML page that needs no network."""

from html import escape
from importlib.resources import files

from cfkernel.grading.marking import Marks
from cfkernel.grading.workers import Mark
from cfkernel.messages import say
from cfkernel.view.embed import shared_player, shared_run
from cfkernel.view.wording import one_line

_SIGNS = {"passed": "✓", "failed": "✗", "undecided": "?"}
_LONGEST_ANSWER = 20_000
# A class has hundreds of schedules, so each player is made when its box is first opened.
_OPEN = (
    "if(this.children.length<2)this.append(document.importNode(document.getElementById(this.dataset.run).content,true))"
)


def _text(text: str) -> str:
    return escape(one_line(text))


def _said(key: str, **args: object) -> str:
    return _text(say(key, **args))


def _label(mark: Mark) -> str:
    reason = f": {say(f'grade.reason.{mark.reason}')}" if mark.reason not in ("", "ok") else ""
    edition = "" if mark.edition is None else f" ({say('grade.edition.short', edition=mark.edition)})"
    return _text(f"{_SIGNS.get(mark.status, '')} {say(f'grade.status.{mark.status}')}{reason}{edition}")


def _table(headings: list[str], rows: list[str]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="wide"><table class="marks"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _overview(marks: Marks) -> str:
    rows = []
    for learner, (name, row) in enumerate(marks.rows.items()):
        cells = "".join(
            f'<td class="{mark.status}"><a href="#mark-{learner}-{column}">{_label(mark)}</a></td>'
            for column, mark in enumerate(row)
        )
        rows.append(f"<th>{_text(name)}</th><td>{_share(row)}</td>{cells}")
    totals = "".join(f"<td>{_share(list(column))}</td>" for column in zip(*marks.rows.values(), strict=True))
    rows.append(f'<th colspan="2">{_said("grade.class")}</th>{totals}')
    return _table([_said("grade.submission"), _said("grade.status.passed"), *map(_text, marks.exercises)], rows)


def _share(marks: list[Mark]) -> str:
    return f"{sum(mark.status == 'passed' for mark in marks)} / {len(marks)}"


def _findings(marks: Marks) -> str:
    rows = [f"<td>{_said(f'found.kind.{kind}')}</td><td>{count}</td>" for kind, count in marks.commonest_findings]
    if not rows:
        return f"<p>{_said('grade.no-findings')}</p>"
    return _table([_said("grade.finding"), _said("grade.learners")], rows)


def _details(anchor: str, id: str, mark: Mark, run: int | None) -> str:
    parts = [f'<h4 class="{mark.status}">{_text(id)} · {_label(mark)}</h4>']
    parts += [f"<p>{_text(remark)}</p>" for remark in mark.remarks]
    if mark.status != "passed":
        parts.append(f"<p>{_text(mark.message)}</p>")
    if mark.answer is not None:
        code = escape(mark.answer[:_LONGEST_ANSWER]) + "…" * (len(mark.answer) > _LONGEST_ANSWER)
        parts.append(f"<details><summary>{_said('grade.answer')}</summary><pre>{code}</pre></details>")
    if run is not None:
        summary = f"<summary>{_said('grade.schedule')}</summary>"
        parts.append(f'<details data-run="run-{run}" ontoggle="{escape(_OPEN)}">{summary}</details>')
    return f'<article id="{anchor}">{"".join(parts)}</article>'


def marks_page(marks: Marks, notebook: str) -> bytes:
    traces = {id(mark.trace): mark.trace for row in marks.rows.values() for mark in row if mark.trace is not None}
    runs = {key: number for number, key in enumerate(traces)}
    title = _said("grade.title", notebook=notebook)
    parts = [f"<h1>{title}</h1>"]
    parts += [f'<p class="warning">{_text(notice)}</p>' for notice in marks.notices]
    parts += [f"<h2>{_said('grade.commonest')}</h2>", _findings(marks)]
    parts += [f"<h2>{_said('grade.verdicts')}</h2>", _overview(marks)]
    for learner, (name, row) in enumerate(marks.rows.items()):
        parts.append(f"<h3>{_text(name)}</h3>")
        parts += [
            _details(f"mark-{learner}-{column}", marks.exercises[column], mark, runs.get(id(mark.trace)))
            for column, mark in enumerate(row)
        ]
    parts += [f'<template id="run-{runs[key]}">{shared_run(trace)}</template>' for key, trace in traces.items()]
    style = files("cfkernel.view").joinpath("marks_page.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html>\n<html lang="{say("language")}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{title}</title><style>{style}</style>{shared_player()}</head>"
        f"<body><main>{''.join(parts)}</main></body></html>\n"
    ).encode(errors="replace")

"""Our outcome beside real Lucee's. The HTML is static, and takes its colours from the theme."""

from dataclasses import replace
from html import escape
from typing import Any

from cfkernel.lucee.answers import Answer
from cfkernel.lucee.comparison import Comparison, Seen
from cfkernel.lucee.pages import without_dump_code
from cfkernel.lucee.verdicts import Verdict, identity_of_answer
from cfkernel.messages import say
from cfkernel.session.run import error_report, shown_message
from cfkernel.session.state import LUCEE_VERSION
from cfkernel.trace.masking import Mask, Masker
from cfkernel.view import output
from cfkernel.view.static import html_table, literal, paragraph
from cfkernel.view.text import columns
from cfkernel.view.wording import harmless, one_line

MOST_ROWS = 50
_LABEL_LENGTH = 200
_MESSAGE_LENGTH = 2_000
_BAR_CHARACTERS = 20
_BAR_PIXELS = 160
_COLOURS = {
    "same": "#1e9e5a",
    "allowed": "#2f7fdc",
    "different": "#d93a4a",
    "undecided": "#d98a1e",
    "not-comparable": "#8a97a8",
}
_SIDE = "text-align:left;vertical-align:top;padding:6px 12px;border:1px solid #8a97a8;overflow-wrap:anywhere"

# Its title, its output as a bundle, and the lines that follow the output.
Side = tuple[str, dict[str, str], list[str]]


def bundle(comparison: Comparison) -> dict[str, str]:
    return {"text/html": _html(comparison), "text/plain": text(comparison)}


def progress(doing: str, share: float | None) -> dict[str, str]:
    if share is None:
        return output.remarks([doing])
    track = '<div style="border:1px solid #8a97a8;width:300px">{}</div>'
    return {
        "text/html": paragraph(escape(doing)) + track.format(_bar(round(share * 300))),
        "text/plain": f"[{'#' * round(share * _BAR_CHARACTERS):<{_BAR_CHARACTERS}}] {doing}",
    }


def text(comparison: Comparison) -> str:
    mask = _mask(comparison)
    parts = [*map(one_line, comparison.notes), one_line(mask(_headline(comparison.verdict)))]
    for title, page, lines in _sides(comparison):
        body = [*page.get("text/plain", "").splitlines(), *lines]
        parts.append("\n".join([f"{title}:", *(f"  {harmless(line)}" for line in body)]))
    if comparison.settings.runs > 1:
        most = comparison.seen[0].count
        rows = [
            [
                _label(each, mask),
                f"{each.count:,}",
                "#" * max(round(each.count / most * _BAR_CHARACTERS), 1),
                _kind(each),
            ]
            for each in comparison.seen[:MOST_ROWS]
        ]
        parts += ["\n".join([_runs_title(comparison), *columns(_headings(), rows)]), *_footnotes(comparison)]
    return "\n\n".join(parts)


def _html(comparison: Comparison) -> str:
    verdict, sides, mask = comparison.verdict, _sides(comparison), _mask(comparison)
    html = "".join(paragraph(literal(note), alarming=True) for note in comparison.notes)
    html += (
        f'<p style="margin:6px 0;font-size:15px;border-left:5px solid {_COLOURS[verdict.kind]};padding-left:8px;'
        f'overflow-wrap:anywhere" class="tex2jax_ignore mathjax_ignore">'
        f"<strong>{escape(say(f'verdict.{verdict.kind}'))}.</strong> {escape(mask(verdict.reason))}</p>"
    )
    head = "".join(f'<th style="{_SIDE}">{escape(title)}</th>' for title, _, _ in sides)
    cells = "".join(
        f'<td style="{_SIDE}">{page.get("text/html", "")}{"".join(paragraph(literal(line)) for line in lines)}</td>'
        for _, page, lines in sides
    )
    html += (
        '<table style="width:100%;table-layout:fixed;border-collapse:collapse;font-size:15px;margin:8px 0">'
        f'<thead><tr>{head}</tr></thead><tbody><tr style="background-color:transparent">{cells}</tr></tbody></table>'
    )
    if comparison.settings.runs > 1:
        most = comparison.seen[0].count
        rows = [
            [
                literal(_label(each, mask)),
                f"{each.count:,}",
                _bar(max(round(each.count / most * _BAR_PIXELS), 2), _COLOURS[each.verdict.kind]),
                f'<span title="{escape(mask(each.verdict.reason))}">{escape(_kind(each))}</span>',
            ]
            for each in comparison.seen[:MOST_ROWS]
        ]
        html += paragraph(f"<strong>{escape(_runs_title(comparison))}</strong>") + html_table(_headings(), rows)
        html += "".join(paragraph(escape(note)) for note in _footnotes(comparison))
    return html


def _sides(comparison: Comparison) -> list[Side]:
    """Of Lucee's outcomes, it shows the one that the verdict is about."""
    run, mask = comparison.ours, _mask(comparison)
    if run is None:
        ours: Side = (say("title.ours"), {}, [say("side.unfinished", seconds=f"{comparison.settings.budget:g}")])
    else:
        ours = _side(
            say("title.ours"),
            Answer(run.output, error_report(run.error, run.source), run.value_text),
            run.plain_output,
            mask,
        )
    answer = next(each.answer for each in comparison.seen if each.verdict is comparison.verdict)
    title = say("title.lucee", version=LUCEE_VERSION, java=comparison.java)
    shown = without_dump_code(answer.output)
    if shown != answer.output:
        shown = shown.replace("<table", '<table border="1"')
    return [ours, _side(title, replace(answer, output=shown), shown, mask)]


def _side(title: str, answer: Answer, plain_output: str, mask: Mask) -> Side:
    page = output.bundle(answer.output, plain_output, mask)
    lines = [say("side.value", value=one_line(mask(answer.value), _MESSAGE_LENGTH))] if answer.value else []
    lines += [mask(_error(answer.error))] if answer.error else []
    return title, page, lines if page or lines else [say("side.silent")]


def _error(error: dict[str, Any]) -> str:
    line, file = error["line"], error.get("file")
    place = say("side.file-line", file=file, line=line) if file else say("side.line", line=line)
    key = "side.error" if line is None else "side.error-at"
    return one_line(say(key, type=error["type"], place=place, message=shown_message(error)), _MESSAGE_LENGTH)


def _mask(comparison: Comparison) -> Mask:
    """Lucee sent the credentials that our run of the same code sent."""
    return Masker(comparison.ours.traffic.secrets if comparison.ours else set()).text


def _headline(verdict: Verdict) -> str:
    return f"{say(f'verdict.{verdict.kind}')}. {verdict.reason}"


def _label(seen: Seen, mask: Mask) -> str:
    parts = [
        output.plain_text(identity_of_answer(seen.answer)[0][: output.MOST_CHARACTERS]),
        _error(seen.answer.error) if seen.answer.error else "",
    ]
    return one_line(mask(" | ".join(filter(None, parts))), _LABEL_LENGTH) or say("side.silent")


def _kind(seen: Seen) -> str:
    return say(f"verdict.{seen.verdict.kind}")


def _runs_title(comparison: Comparison) -> str:
    return say("title.runs", runs=f"{sum(each.count for each in comparison.seen):,}")


def _headings() -> list[str]:
    return [say("column.outcome"), say("column.runs"), "", say("column.verdict")]


def _footnotes(comparison: Comparison) -> list[str]:
    left_out = len(comparison.seen) - MOST_ROWS
    return [say("note.more", count=f"{left_out:,}")] * (left_out > 0) + [say("note.odds")]


def _bar(pixels: int, colour: str = _COLOURS["allowed"]) -> str:
    return f'<div style="background-color:{colour};height:18px;width:{pixels}px"></div>'

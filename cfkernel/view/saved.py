"""A run that outlives its kernel: a notebook output, or a page of its own."""

import base64
from html import escape

from cfkernel.messages import say
from cfkernel.view.embed import upgradable
from cfkernel.view.picture import picture
from cfkernel.view.report import Report, report
from cfkernel.view.static import findings_html, html_table, literal, paragraph
from cfkernel.view.summary import Json, Summary
from cfkernel.view.text import report_text
from cfkernel.view.wording import one_line

_PAGE_STYLE = (
    ":root{color-scheme:light dark}body{font-family:system-ui,sans-serif;max-width:1200px;margin:16px auto;"
    "padding:0 16px}h1{font-size:20px;margin:0 0 12px}"
)


def bundle(trace: Json, key: str | None = None) -> dict[str, str]:
    """The output to save. With a live widget's `key`, the player opens where that widget's viewer was."""
    summary = Summary(trace)
    content = report(trace, summary)
    static = _static(trace, summary, content)
    if _has_steps(trace):
        static += paragraph(f"<em>{escape(say('table.untrusted'))}</em>")
    return {"text/html": upgradable(static, {"trace": trace}, key), "text/plain": report_text(content)}


def page(trace: Json, title: str) -> str:
    """A whole HTML document that needs no network."""
    summary = Summary(trace)
    player = upgradable(_static(trace, summary, report(trace, summary)), {"trace": trace})
    heading = escape(one_line(title))
    return (
        f'<!doctype html>\n<html lang="{say("language")}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{heading}</title><style>{_PAGE_STYLE}</style></head>"
        f"<body><main><h1>{heading}</h1>{player}</main></body></html>\n"
    )


def _has_steps(trace: Json) -> bool:
    """A snapshot of the notebook's threads is a single event."""
    return len(trace["events"]) > 1


def _image(trace: Json, summary: Summary) -> str:
    data = base64.b64encode(picture(trace, summary).encode()).decode()
    return f'<img alt="{escape(say("timeline.label"))}" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'


def _static(trace: Json, summary: Summary, content: Report) -> str:
    return "".join(
        [
            _image(trace, summary) if _has_steps(trace) else "",
            html_table(content.headings, [[literal(cell) for cell in row] for row in content.rows]),
            *(paragraph(literal(error), alarming=True) for error in content.errors),
            *(paragraph(literal(note)) for note in content.notes),
            findings_html(content.findings),
        ]
    )

"""HTML that an untrusted notebook keeps: JupyterLab drops scripts, style sheets, classes and inline SVG."""

from html import escape

_TABLE = "font-size:15px;margin:8px 0;text-align:left"


def literal(text: str) -> str:
    """The user's text. MathJax leaves `code` alone, so dollar signs stay dollar signs."""
    return text and f'<code style="background-color:transparent;color:inherit;padding:0">{escape(text)}</code>'


def prose(text: str) -> str:
    """Text in the page's own type, unless a notebook would set a part of it as mathematics."""
    return literal(text) if "$" in text or "\\" in text else escape(text)


def html_table(headings: list[str], rows: list[list[str]]) -> str:
    """`headings` are text; the cells of `rows` are HTML."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table style="{_TABLE}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def paragraph(html: str, *, alarming: bool = False) -> str:
    alarm = ";border-left:5px solid #d93a4a;padding-left:8px;font-weight:bold" if alarming else ""
    return f'<p style="margin:4px 0{alarm}">{html}</p>'


def findings_html(lines: list[str], *, calm: bool = False) -> str:
    """`lines` are text, under the heading that comes first."""
    if not lines:
        return ""
    colour = "#8888" if calm else "#d99000"
    box = f'<div style="border-left:5px solid {colour};padding-left:8px;margin:8px 0">{{}}</div>'
    return box.format(
        paragraph(f"<strong>{escape(lines[0])}</strong>") + "".join(paragraph(literal(line)) for line in lines[1:])
    )

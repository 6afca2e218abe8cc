"""What a page wrote, as HTML that is safe in a notebook and as plain text."""

import re
import textwrap
from collections.abc import Callable, Sequence
from html import escape, unescape

from cfkernel.messages import say
from cfkernel.values.text import printable
from cfkernel.view.sanitising import BLOCKS, CELLS, INLINE, sanitised
from cfkernel.view.wording import harmless

# A browser tab does not survive the output of an endless loop.
MOST_CHARACTERS = 300_000

# These frame a whole document and show nothing in a browser, so the sanitiser may drop them.
_SKELETON = {"!doctype", "body", "head", "html", "meta"}

_ATTRIBUTES = r"""(?:[\s/](?:[^<>"']|"[^"<]*"|'[^'<]*')*+)?"""
_RENDERED = "|".join(sorted(BLOCKS | CELLS | INLINE | _SKELETON))
_EMBEDDED_IMAGE = rf"""img(?=\s[^<>]*?src=["']data:image/){_ATTRIBUTES}>"""
_COMMENT = r"!--(?:(?!<!--).)*?-->"
_OPENS_NO_TAG = re.compile(rf"<(?!/?(?:{_RENDERED}){_ATTRIBUTES}>|{_EMBEDDED_IMAGE}|{_COMMENT})", re.I | re.S)

# The patterns below read only what the sanitiser wrote, in which `<` always opens a well-formed tag.
_TAG = re.compile(r"""(</?\w+(?: [\w-]+="[^"]*")*>)""")
_WORDED_ATTRIBUTE = re.compile(r"""( (?:alt|href|title)=")([^"]*)""")
_TAG_NAME = re.compile(r"\w+")
_LEADING_LINES = re.compile(r"\A\s*\n")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")

# These keep MathJax, old and new, from reading "$5 and $6" as a formula.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
_PAGE_BOX = f'<div class="cf-output {_NO_MATHS}" style="white-space:pre-wrap;font-size:15px">{{}}</div>'
_REMARK_BOX = (
    f'<div class="cf-remarks {_NO_MATHS}" style="white-space:pre-wrap;font-family:monospace;font-size:14px;'
    'border-left:3px solid #8a97a8;padding-left:10px">{}</div>'
)


def bundle(
    output: str, plain_output: str, mask: Callable[[str], str] = str, most: int = MOST_CHARACTERS
) -> dict[str, str]:
    """A notebook output, empty when there is nothing to see. `plain_output` is HTML too, with dumps as text."""
    # The text comes first: masking it discovers credentials that tags break up in the HTML.
    written = plain_text(plain_output[:most])
    masked = mask(written)
    text = harmless(masked)
    body = "".join(_masked(piece, mask) for piece in _pieces(output[:most]))
    if not body:
        return {}
    if len(output) > most:
        cut = "\n" + say("notice.output-cut", count=len(output))
        body, text = body + cut, text + cut
    note = _REMARK_BOX.format(escape(say("notice.masked"))) if masked != written else ""
    return {"text/html": _PAGE_BOX.format(body) + note, "text/plain": text}


def remarks(lines: Sequence[str], mask: Callable[[str], str] = str) -> dict[str, str]:
    """Text that stands beside a page's output and is no part of it, such as log lines. Empty when there is none."""
    text = harmless(mask(printable("\n".join(lines)))[:MOST_CHARACTERS])
    return {"text/html": _REMARK_BOX.format(escape(text)), "text/plain": text} if text else {}


def plain_text(output: str) -> str:
    text: list[str] = []
    for piece in filter(None, _pieces(output)):
        name = _name(piece)
        midline = bool(text) and not text[-1].endswith("\n")
        if not name:
            text.append(unescape(piece))
        elif name == "br" or (name in BLOCKS and midline):
            text.append("\n")
        elif name in CELLS and midline and not piece.startswith("</"):
            text.append("\t")
    return "".join(text).rstrip()


def _pieces(output: str) -> list[str]:
    """Text and tags by turns, without the white space that only lays out the page's source."""
    html = sanitised(_OPENS_NO_TAG.sub("&lt;", printable(output))).rstrip()
    pieces = _TAG.split(html if "<pre" in html or "cf-dump" in html else textwrap.dedent(html))
    pieces[0] = _LEADING_LINES.sub("", pieces[0])
    names = ["", *map(_name, pieces), ""]
    verbatim = 0
    for index, piece in enumerate(pieces):
        before, name, after = names[index : index + 3]
        if name == "pre" or (name == "table" and (verbatim or "cf-dump" in piece)):
            verbatim += -1 if piece.startswith("</") else 1
        elif not name and not verbatim:
            piece = piece.lstrip(" \t\n") if _breaks(before) else piece
            piece = piece.rstrip(" \t\n") if _breaks(after) else piece
            pieces[index] = _BLANK_LINES.sub("\n\n", piece)
    return pieces


def _masked(piece: str, mask: Callable[[str], str]) -> str:
    """Only what a reader sees is masked, so a cookie whose value is `table` breaks no tag."""
    if piece.startswith("<"):
        return _WORDED_ATTRIBUTE.sub(lambda found: found[1] + _masked_text(found[2], mask), piece)
    return _masked_text(piece, mask)


def _masked_text(html: str, mask: Callable[[str], str]) -> str:
    text = unescape(html)
    masked = mask(text)
    return html if masked == text else escape(masked)


def _name(piece: str) -> str:
    found = _TAG_NAME.search(piece) if piece.startswith("<") else None
    return found[0] if found else ""


def _breaks(name: str) -> bool:
    return name == "br" or name in BLOCKS or name in CELLS

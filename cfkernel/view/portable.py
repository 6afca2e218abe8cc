"""Rewrites our HTML with only the tags that nbconvert's sanitiser lets through, since it prints the others as text.

That includes the `tbody` which a parser adds to any table. It also drops every style, so the result must look as the
original did with its styles, and still be readable without them: a table is then aligned text, or a nested list.
"""

import re
from dataclasses import dataclass, field
from html import unescape

from cfkernel.view.text import text_width

# Only for HTML that we or our own sanitiser wrote, in which `<` always opens a well-formed tag.
_TAG = re.compile(r"""(</?\w+(?: [\w-]+(?:="[^"]*")?)*>)""")
_PARTS = re.compile(r"<(/?)(\w+)(.*)>", re.S)
_ATTRIBUTE = re.compile(r' ([\w-]+)(?:="([^"]*)")?')

_PROSE = "white-space:normal"
_UNLIKE_CODE = "font-family:inherit;line-height:inherit;color:inherit;background-color:transparent"
_SIZES = {"h1": 2, "h2": 1.6, "h3": 1.3, "h4": 1.15, "h5": 1, "h6": 0.9}
_SECTIONS = "address article aside dl dt figcaption figure footer header main nav section"
# For each tag that must go, the tag that takes its place and the style that makes up for it.
_STAND_INS = {
    **dict.fromkeys(_SECTIONS.split(), ("div", "")),
    **{tag: ("div", f"{_PROSE};margin:.6em 0 .3em;font-size:{size}em") for tag, size in _SIZES.items()},
    **dict.fromkeys(["del", "s", "strike"], ("span", "text-decoration:line-through")),
    **dict.fromkeys(["ins", "u"], ("span", "text-decoration:underline")),
    **dict.fromkeys(["kbd", "samp", "tt"], ("code", "")),
    **dict.fromkeys(["cite", "q", "var"], ("i", "")),
    "p": ("div", f"{_PROSE};margin:.5em 0"),
    "li": ("li", _PROSE),
    "dd": ("div", f"{_PROSE};margin-left:2em"),
    "center": ("div", "text-align:center"),
    "hr": ("div", "border-top:1px solid #8a97a8;margin:.6em 0"),
    "big": ("span", "font-size:larger"),
    "small": ("span", "font-size:smaller"),
    "sub": ("span", "font-size:smaller;vertical-align:sub"),
    "sup": ("span", "font-size:smaller;vertical-align:super"),
    "mark": ("span", "background-color:#ffe066;color:#17212f"),
    "font": ("span", ""),
}
_EMPTY = {"br": '<span style="white-space:pre">\n</span>', "wbr": ""}
_TABLE_PARTS = {"caption", "col", "colgroup", "tbody", "td", "tfoot", "th", "thead", "tr"}
_BREAKS_A_LINE = {"br", "ol", "pre", "table", "ul", "div", *(tag for tag, (to, _) in _STAND_INS.items() if to == "div")}
_TINTS = {"cf-dump-struct": "#4285f4", "cf-dump-array": "#1ea064", "cf-dump-simple": "#e1821e"}
_FONT_SIZES = dict(zip("1234567", [10, 13, 16, 18, 24, 32, 48], strict=True))


@dataclass
class _Table:
    """Where its tags are among the pieces, and the width of each cell's text, row by row."""

    tags: list[int]
    rows: list[list[int]] = field(default_factory=list)
    in_cell: bool = False
    flat: bool = True


def portable(html: str) -> str:
    """`img`, `details` and a table with merged cells have no stand-in, and stay as they are."""
    pieces = _TAG.split(html)
    tables: list[_Table] = []
    closers: dict[str, list[str]] = {}
    for index, piece in enumerate(pieces):
        table = tables[-1] if tables else None
        if index % 2 == 0:
            if table and table.in_cell:
                table.rows[-1][-1] += text_width(unescape(piece))
                table.flat &= "\n" not in piece
            continue
        closing, tag, attributes = _read(piece)
        if table and not closing and tag in _BREAKS_A_LINE:
            table.flat = False
        if tag == "table" and not closing:
            tables.append(_Table([index]))
        elif table and tag == "table":
            table.tags.append(index)
            _rewrite(tables.pop(), pieces, nested=bool(tables))
        elif table and tag in _TABLE_PARTS:
            table.tags.append(index)
            table.in_cell = tag in ("td", "th") and not closing
            if tag == "tr" and not closing:
                table.rows.append([])
            elif table.in_cell:
                table.rows[-1].append(0)
        elif closing:
            pieces[index] = closers[tag].pop() if closers.get(tag) else piece
        elif tag in _EMPTY:
            pieces[index] = _EMPTY[tag]
        else:
            pieces[index], closer = _stand_in(piece, tag, attributes)
            if tag == "hr":
                pieces[index] += closer
            closers.setdefault(tag, []).append(closer)
    return "".join(pieces)


def _read(piece: str) -> tuple[bool, str, dict[str, str]]:
    found = _PARTS.fullmatch(piece)
    assert found is not None
    return bool(found[1]), found[2], dict(_ATTRIBUTE.findall(found[3]))


def _opening(tag: str, style: str, attributes: dict[str, str], role: str = "") -> str:
    """The element's own style comes last, and so wins."""
    legacy = {"text-align": attributes.pop("align", ""), "color": attributes.pop("color", "")}
    if size := _FONT_SIZES.get(attributes.pop("size", "")):
        style += f";font-size:{size}px"
    style += "".join(f";{name}:{value}" for name, value in legacy.items() if re.fullmatch(r"#?\w+", value))
    attributes |= {"role": role, "style": f"{style};{attributes.get('style', '')}".strip(";")}
    return f"<{tag}" + "".join(f' {name}="{value}"' for name, value in attributes.items() if value) + ">"


def _stand_in(piece: str, tag: str, attributes: dict[str, str]) -> tuple[str, str]:
    """The opening tag and the closing one."""
    if tag == "div" and "white-space:pre-wrap" in attributes.get("style", ""):
        # A parser drops the first line break in a `pre`.
        return _opening("pre", f"{_UNLIKE_CODE};margin:0", attributes) + "\n", "</pre>"
    if tag not in _STAND_INS:
        return piece, f"</{tag}>"
    name, style = _STAND_INS[tag]
    if tag in _SIZES:
        return _opening(name, style, attributes | {"aria-level": tag[1]}, "heading") + "<b>", f"</b></{name}>"
    return _opening(name, style, attributes), f"</{name}>"


def _rewrite(table: _Table, pieces: list[str], *, nested: bool) -> None:
    tags = [(index, *_read(pieces[index])) for index in table.tags]
    own = tags[0][3]
    tint = next((tint for name, tint in _TINTS.items() if name in own.get("class", "")), "")
    if not tint and any({"colspan", "rowspan"} & set(attributes) for *_, attributes in tags):
        return
    inline = table.flat and nested and len(table.rows) == 1
    whole, row = ("span", "span") if inline else ("pre", "span") if table.flat else ("ul", "li")
    box = f"border:1px solid {tint or '#8a97a8'}" if tint or own.pop("border", "0") != "0" else ""
    cell = f"display:table-cell;padding:3px 9px;{box}" + ";white-space:pre-wrap" * bool(tint)
    looks = {
        "table": (whole, f"display:table;border-collapse:collapse;{_PROSE};{_UNLIKE_CODE};margin:3px 0;padding:0"),
        "caption": ("b", "display:table-caption;padding:3px 9px" + f";background-color:{tint}60" * bool(tint)),
        "tr": (row, "display:table-row" + ";border-top:1px solid #8a97a866" * (not box)),
        "th": ("b", cell + f";background-color:{tint}28" * bool(tint)),
        "td": ("span", cell),
    }
    roles = {"table": "table", "caption": "caption", "tr": "row", "th": "columnheader", "td": "cell"}
    gaps = iter(_gaps(table))
    for index, closing, tag, attributes in tags:
        name, style = looks.get(tag, ("", ""))
        if not name:
            pieces[index] = ""
        elif not closing:
            pieces[index] = _opening(name, style, attributes, roles[tag])
        else:
            ends_line = table.flat and not inline and tag in ("tr", "caption")
            pieces[index] = f"</{name}>" + (next(gaps) if tag in ("td", "th") else "\n" * ends_line)


def _gaps(table: _Table) -> list[str]:
    """The spaces after each cell, which align the columns where there are no styles."""
    widths: dict[int, int] = {}
    for row in table.rows:
        for column, width in enumerate(row):
            widths[column] = max(widths.get(column, 0), width)
    return [
        " " * (widths[column] - width + 2 if table.flat and column < len(row) - 1 else 1)
        for row in table.rows
        for column, width in enumerate(row)
    ]

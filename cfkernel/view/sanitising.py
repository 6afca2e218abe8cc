"""The tags, attributes and styles that a page's output may keep."""

from __future__ import annotations

from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from justhtml import SanitizationPolicy

BLOCKS = {
    *("address", "article", "aside", "blockquote", "center", "details", "div", "figcaption", "figure", "footer"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "nav", "p", "pre", "section", "summary"),
    *("dd", "dl", "dt", "li", "ol", "ul", "caption", "col", "colgroup", "table", "tbody", "tfoot", "thead", "tr"),
}
CELLS = {"td", "th"}
INLINE = {
    *("a", "abbr", "b", "big", "br", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "s"),
    *("samp", "small", "span", "strike", "strong", "sub", "sup", "tt", "u", "var", "wbr"),
}
# None of these takes a URL or moves anything out of its box.
_STYLE_PROPERTIES = {
    *("background-color", "border", "border-bottom", "border-collapse", "border-color", "border-left"),
    *("border-radius", "border-right", "border-top", "color", "font-family", "font-size", "font-style"),
    *("font-weight", "height", "padding", "padding-left", "text-align", "text-decoration", "width"),
}
_DUMP_CLASSES = {"cf-dump", "cf-dump-array", "cf-dump-simple", "cf-dump-struct"}
_EMPTY = {"br", "col", "hr", "img", "wbr"}
_URL_STARTS = {"src": ("data:image/",), "href": ("http://", "https://", "mailto:")}


@cache
def _policy() -> SanitizationPolicy:
    from justhtml import SanitizationPolicy, UrlPolicy, UrlRule

    return SanitizationPolicy(
        allowed_tags=BLOCKS | CELLS | INLINE | {"img"},
        allowed_attributes={
            "*": {"align", "style", "title"},
            "a": {"href"},
            "details": {"open"},
            "font": {"color", "size"},
            "img": {"alt", "height", "src", "width"},
            "ol": {"start"},
            "table": {"border", "class"},
            "td": {"colspan", "rowspan"},
            "th": {"colspan", "rowspan"},
        },
        allowed_css_properties=_STYLE_PROPERTIES,
        url_policy=UrlPolicy(
            allow_rules={
                ("a", "href"): UrlRule(allowed_schemes={"http", "https", "mailto"}),
                ("img", "src"): UrlRule(allowed_schemes={"data"}),
            },
            url_filter=_kept_url,
        ),
        force_link_rel={"noopener", "noreferrer"},
        # Emoji and some scripts are spelled with such characters.
        strip_invisible_unicode=False,
    )


def _kept_url(tag: str, attribute: str, url: str) -> str | None:
    # Base64 is often broken into lines, which a browser ignores and the sanitiser would refuse.
    return url.replace("\n", "") if url.lower().startswith(_URL_STARTS.get(attribute, ())) else None


def _text(text: str) -> str:
    return escape(text, quote=False).replace("\xa0", "&nbsp;")


def _attribute(name: str, value: str) -> str:
    if name == "class":
        value = " ".join(each for each in value.split() if each in _DUMP_CLASSES)
    return ' {}="{}"'.format(name, _text(value).replace('"', "&quot;"))


def sanitised(html: str) -> str:
    """In the result, `<` always opens a well-formed tag, and every attribute has a value in double quotes."""
    if not any(special in html for special in "<&\r\0\ufeff"):
        return _text(html)
    from justhtml import JustHTML

    written: list[str] = []
    waiting: list[Any] = list(reversed(JustHTML(html, fragment=True, policy=_policy()).root.children or ()))
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            written.append(node)
        elif node.name == "#text":
            written.append(_text(node.data))
        else:
            attributes = "".join(_attribute(name, value or "") for name, value in node.attrs.items())
            written.append(f"<{node.name}{attributes}>")
            if node.name not in _EMPTY:
                waiting += [f"</{node.name}>", *reversed(node.children)]
    return "".join(written)

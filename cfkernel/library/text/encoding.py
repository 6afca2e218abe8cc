"""Escaping for URLs, HTML, XML and JavaScript, by the functions that are built into Lucee."""

from __future__ import annotations

import re
from html.entities import codepoint2name
from urllib.parse import unquote_to_bytes

from cfkernel.library.checks import checked
from cfkernel.library.http.request import ESCAPED_ALREADY
from cfkernel.library.registry import builtin
from cfkernel.library.text import _charsets
from cfkernel.values.errors import CfmlError

MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
BACKSLASHED = {"\\": r"\\", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_HTML_EDIT = str.maketrans(MARKUP | {'"': "&quot;", "\r": ""})
_HTML_4 = {code: f"&{name};" for code, name in codepoint2name.items()} | _HTML_EDIT
_XML = str.maketrans(MARKUP | {'"': "&quot;", "'": "&apos;"})
_JS_STRING = str.maketrans(BACKSLASHED | {'"': r"\"", "'": r"\'"})
STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def percent_encoded(string: str, unsafe: str, charset: str = "utf-8") -> str:
    """Escapes each run of characters that the pattern `unsafe` matches."""
    _charsets.codec(charset)
    return checked(re.sub(unsafe, lambda run: "%" + _charsets.encode(run[0], charset).hex("%").upper(), string))


@builtin("urlEncodedFormat", "string.urlEncodedFormat")
def url_encoded_format(string: str, charset: str = "utf-8", force: bool = True) -> str:
    """Escapes all but letters and digits for a URL, a space as %20. Without `force`, escaped text stays as it is."""
    if not force and ESCAPED_ALREADY.fullmatch(string):
        return string
    encoded = url_encode(string, charset)
    return percent_encoded(encoded, r"[*._-]+").replace("+", "%20")


@builtin("urlEncode", "string.urlEncode")
def url_encode(string: str, charset: str = "utf-8", force: bool = True) -> str:
    """Escapes text for a URL as a form does, a space as +. Without `force`, escaped text stays as it is."""
    if not force and ESCAPED_ALREADY.fullmatch(string):
        return string
    return percent_encoded(string, r"[^A-Za-z0-9*._ -]+", charset).replace(" ", "+")


@builtin("urlDecode", "string.urlDecode", left_out={"strict": False})
def url_decode(string: str, charset: str = "utf-8", strict: bool = True) -> str:
    """Undoes the escaping of a URL. Unless `strict`, a stray % stays as it is."""
    if strict and STRAY_PERCENT.search(string):
        raise CfmlError(f"Invalid URL encoding in string [{string}]", "application")
    escaped = percent_encoded(string.replace("+", " "), r"[^\0-\x7f]+", charset)
    return _charsets.decode(unquote_to_bytes(escaped), charset)


@builtin("htmlEditFormat")
def html_edit_format(string: str, version: float = 2) -> str:
    """Escapes <, >, & and double quotes for HTML; with `version` 4, accented letters and signs too."""
    return checked(string.translate(_HTML_4 if version == 4 or version <= 0 else _HTML_EDIT))


@builtin("htmlCodeFormat")
def html_code_format(string: str, version: float = 4) -> str:
    """Escapes text for HTML, accented letters too, and puts it in a pre element."""
    return f"<pre>{html_edit_format(string, 2 if version == 3.2 else 4)}</pre>"


@builtin("xmlFormat")
def xml_format(string: str) -> str:
    """Escapes <, >, & and both quotes for XML."""
    return checked(string.translate(_XML))


@builtin("jsStringFormat")
def js_string_format(string: str) -> str:
    """Puts a backslash before quotes, backslashes and line breaks, for a JavaScript string."""
    return checked(string.translate(_JS_STRING))

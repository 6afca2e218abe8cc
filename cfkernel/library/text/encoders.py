"""`encodeForHTML` and its kin, which a stock Lucee server has from an extension."""

from __future__ import annotations

import re
from collections.abc import Callable

from cfkernel.library.checks import aliases, checked, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.library.text.encoding import BACKSLASHED, MARKUP, STRAY_PERCENT, percent_encoded, url_decode
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError
from cfkernel.values.text import fused, units

_CONTROLS = [chr(code) for code in range(32) if chr(code) not in "\t\n\r"]
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_QUOTES = {'"': "&#34;", "'": "&#39;"}
_HTML = str.maketrans(MARKUP | _QUOTES)
_ATTRIBUTE = _HTML | {ord(">"): ">"}
_XPATH = _HTML | {ord("&"): "&"}
_JAVASCRIPT = str.maketrans(
    {character: rf"\x{ord(character):02x}" for character in (*_CONTROLS, *"\"&'")}
    | BACKSLASHED
    | {"-": r"\-", "/": r"\/", "\u2028": r"\u2028", "\u2029": r"\u2029"}
)
_MYSQL = str.maketrans({"\0": r"\0", "\n": r"\n", "\r": r"\r", "\x1a": r"\Z"} | {each: "\\" + each for each in "\\'\""})
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
_MOST_LAYERS = 5


def _css(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        # A blank ends the number, where the next character could be taken for a part of it.
        return f"\\{ord(found[0]):x}" + " " * (found[1] is not None)

    return re.sub("[\x00-\x1f\"&'/<>\\\\\x7f-\x9f\u2028\u2029](?=([0-9A-Fa-f \t\n\f\r])?)", escaped, text)


def _numbered(text: str, also: str = "") -> str:
    """A backslash and a number for all but plain ASCII. As on Lucee, a number past 255 loses its first digit."""
    return re.sub(f"[^ -~]{also}", lambda found: "\\" + f"{ord(found[0]) | 256:x}"[1:], units(text))


def _vbscript(text: str) -> str:
    return re.sub(r"[\W_]", lambda found: f"hex({ord(found[0]):x})", units(text))


_ENCODERS: dict[str, Callable[[str], str]] = {
    "css": _css,
    "dn": lambda text: _numbered(re.sub(r'\A[ #]| \Z|[,=+<>\\;"]', r"\\\g<0>", text)),
    "html": lambda text: _NOT_IN_XML.sub(" ", text).translate(_HTML),
    "htmlattribute": lambda text: _NOT_IN_XML.sub(" ", text).translate(_ATTRIBUTE),
    "javascript": lambda text: text.translate(_JAVASCRIPT),
    "ldap": lambda text: _numbered(text, r"|[\\*()]"),
    "none": lambda text: text,
    "url": lambda text: percent_encoded(text, "[^A-Za-z0-9._~-]+"),
    "vbscript": _vbscript,
    "xpath": lambda text: _numbered(text).translate(_XPATH),
}
_OTHER_NAMES = {"": "none", "js": "javascript", "vbs": "vbscript", "xml": "html"} | {
    f"{language}{ending}": "htmlattribute"
    for language in ("html", "xml")
    for ending in ("attr", "attribute", "attributes")
}


@builtin("guardEncode")
@builtin("esapiEncode", escapes=True)
def encode_for(encode_for: str, string: str, canonicalize: bool = False, dialect: str = "") -> str:
    """Escapes text for "html", "html_attr", "javascript", "css", "url", "xml", "xpath", "ldap", "dn" or "sql"."""
    target = re.sub("[ _-]", "", encode_for.lower())
    if target == "sql":
        return encode_for_sql(string, dialect, canonicalize)
    encoder = _ENCODERS.get(_OTHER_NAMES.get(target, target))
    if encoder is None:
        known = "css,html,html_attr,javascript,url,xml,xml_attr"
        raise CfmlError(f"value [{encode_for}] is invalid, valid values are [{known}]", "application")
    return checked(encoder(fused(_canonical(string) if canonicalize else string)))


def _register(target: str, place: str) -> None:
    def encode(string: str, canonicalize: bool = False) -> str:
        return encode_for(target, string, canonicalize)

    encode.__doc__ = f"Escapes text for {place}; with `canonicalize`, after undoing any escapes that it has."
    builtin(f"encodeFor{target}", f"string.encodeFor{target}", escapes=True)(encode)


for _target, _place in {
    "CSS": "a string in CSS",
    "DN": "a distinguished name in LDAP",
    "HTML": "the body of an HTML element",
    "HTMLAttribute": "a quoted HTML attribute",
    "JavaScript": "a JavaScript string inside HTML",
    "LDAP": "a search filter in LDAP",
    "URL": "one part of a URL",
    "XML": "the body of an XML element",
    "XMLAttribute": "a quoted XML attribute",
    "XPath": "a string in XPath",
}.items():
    _register(_target, _place)


@builtin("encodeForSQL", "string.encodeForSQL", escapes=True)
def encode_for_sql(string: str, dialect: str, canonicalize: bool = False) -> str:
    """Escapes the quotes in text for an SQL string: with backslashes for "mysql", and otherwise by doubling."""
    text = _canonical(string) if canonicalize else string
    if "mysql" in dialect.lower() and "ansi" not in dialect.lower():
        return checked(text.translate(_MYSQL))
    return checked(text.replace("'", "''").replace("\0", ""))


def _without_entities(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = int(found[1], 16) if found[1] else int(found[2])
        return chr(code & 0xFFFF) if code <= 0x10FFFF else found[0]

    for entity, plain in _ENTITIES.items():
        text = text.replace(entity, plain)
    return fused(re.sub("&#(?:[xX]([0-9A-Fa-f]{1,6})|([0-9]{1,7}));", character, text))


@builtin("decodeForHTML", "string.decodeForHTML")
def decode_for_html(string: str) -> str:
    """Undoes numbered HTML entities, and those for <, >, &, quotes and a fixed space."""
    return _without_entities(string.replace("&nbsp;", " "))


@builtin("decodeFromURL", "string.decodeFromURL")
def decode_from_url(string: str) -> str:
    """Undoes the escaping of a URL."""
    if stray := STRAY_PERCENT.search(string):
        cut_short = stray.end() + 2 > len(string)
        fault = "Incomplete trailing" if cut_short else "Illegal hex characters in"
        raise CfmlError(f"URLDecoder: {fault} escape (%) pattern", ILLEGAL_ARGUMENT)
    return url_decode(string)


@builtin("esapiDecode", also=["guardDecode"])
def decode_from(decode_from: str, string: str) -> str:
    """Undoes the escaping of a "url" or of "html"."""
    source = decode_from.strip().lower()
    if source not in ("url", "html"):
        reason = f"value [{source}] is invalid, valid values are [url,html]"
        raise invalid_argument("guardDecode", 1, "decodeFrom", reason)
    return decode_from_url(string) if source == "url" else decode_for_html(string)


def _canonical(string: str, one_layer: bool = False) -> str:
    """Takes off URL and HTML escapes until none is left. A plus stays a plus."""
    text, layered = string, False
    for layer in range(_MOST_LAYERS):
        unescaped = "+".join(map(decode_from_url, text.split("+")))
        plain = _without_entities(unescaped)
        if plain == text and layered and one_layer:
            raise CfmlError(f"Multiple encoding layers detected in input: {string}", "security")
        if plain == text:
            return text
        text, layered = plain, layered or (layer > 0 and unescaped != text)
    # verbatim: Lucee's message.
    raise CfmlError(f"Too many encoding layers detected (>{_MOST_LAYERS}). Possible attack.", ILLEGAL_ARGUMENT)


@builtin(
    "canonicalize",
    aliases=aliases(input="inputString", restrictMultiple="multiple", restrictMixed="mixed", throwOnError="error"),
)
def canonical(input_: str, restrict_multiple: bool, restrict_mixed: bool, throw_on_error: bool = False) -> str:
    """Undoes every layer of URL and HTML escapes. Under a restriction, text with a % gives a blank or an error."""
    decode_from_url(input_)
    if "%" in input_ and (restrict_multiple or restrict_mixed) and not throw_on_error:
        return " "
    return _canonical(input_, throw_on_error)

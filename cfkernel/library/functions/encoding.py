"""Escaping for URLs, HTML and JavaScript; Base64; digests."""

from __future__ import annotations

import re
from urllib.parse import quote, quote_plus, unquote_plus

from cfkernel.library.functions._checks import aliases, check_length
from cfkernel.library.registry import builtin
from cfkernel.messages import say
from cfkernel.values.casts import cannot_cast, is_simple, to_string
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError, Refusal

# Only these names reach Python's codecs, some of which are no character sets at all.
_CHARSETS = {
    **{name: name for name in ("utf-8", "utf8", "us-ascii", "ascii", "iso-8859-1", "latin1", "windows-1252", "cp1252")},
    "utf-16be": "utf-16-be",
    "utf-16le": "utf-16-le",
}
_DIGESTS = {"md5": "md5", "cfmx_compat": "md5", "sha": "sha1"} | {f"sha{n}": f"sha{n}" for n in (1, 224, 256, 384, 512)}
ITERATION_LIMIT = 1_000_000

_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_CONTROLS = [chr(code) for code in range(32) if chr(code) not in "\t\n\r"]
_HTML_EDIT = str.maketrans(_MARKUP | {'"': "&quot;", "\r": ""})
_XML = str.maketrans(_MARKUP | {'"': "&quot;", "'": "&apos;"})
_HTML = str.maketrans(_MARKUP | {'"': "&#34;", "'": "&#39;"} | dict.fromkeys(_CONTROLS, " "))
_HTML_ATTRIBUTE = _HTML | {ord(">"): ">"}
_BACKSLASHED = {"\\": r"\\", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_JS_STRING = str.maketrans(_BACKSLASHED | {'"': r"\"", "'": r"\'"})
_JAVASCRIPT = str.maketrans(
    {character: rf"\x{ord(character):02x}" for character in (*_CONTROLS, *"\"&'")}
    | _BACKSLASHED
    | {"-": r"\-", "/": r"\/", "\u2028": r"\u2028", "\u2029": r"\u2029"}
)


def _codec(charset: str) -> str:
    if charset.lower() not in _CHARSETS:
        raise Refusal(f"The character set {charset} is not supported.", hint=say("hint.charset.utf8"))
    return _CHARSETS[charset.lower()]


def _bytes(text: str, charset: str) -> bytes:
    return text.encode(_codec(charset), "replace")


def _checked(text: str) -> str:
    check_length(len(text))
    return text


def _refuse_canonicalize(canonicalize: bool) -> None:
    if canonicalize:
        raise Refusal("The canonicalize argument is not supported.")


@builtin("urlEncodedFormat", "string.urlEncodedFormat")
def url_encoded_format(string: str, charset: str = "utf-8", force: bool = True) -> str:
    """Escapes all but letters and digits for a URL, a space as %20."""
    encoded = url_encode(string, charset, force)
    return _checked(re.sub(r"[*._-]", lambda mark: f"%{ord(mark[0]):X}", encoded).replace("+", "%20"))


@builtin("urlEncode", "string.urlEncode")
def url_encode(string: str, charset: str = "utf-8", force: bool = True) -> str:
    """Escapes text for a URL as a form does, a space as +."""
    if not force:
        raise Refusal("URL encoding with force=false is not supported.")
    return _checked(quote_plus(_bytes(string, charset), safe="*").replace("~", "%7E"))


@builtin("encodeForURL", "string.encodeForURL")
def encode_for_url(string: str, canonicalize: bool = False) -> str:
    """Escapes text for one part of a URL."""
    _refuse_canonicalize(canonicalize)
    return _checked(quote(_bytes(string, "utf-8"), safe=""))


@builtin("urlDecode", "string.urlDecode")
def url_decode(string: str, charset: str = "utf-8", strict: bool = False) -> str:
    """Undoes the escaping of a URL."""
    if re.search(r"%(?![0-9a-fA-F]{2})", string):
        raise CfmlError(f"Invalid URL encoding in string [{string}]", "application")
    return unquote_plus(string, _codec(charset))


@builtin("encodeForHTML", "string.encodeForHTML")
def encode_for_html(string: str, canonicalize: bool = False) -> str:
    """Escapes text so that a browser shows it as it is."""
    _refuse_canonicalize(canonicalize)
    return _checked(string.translate(_HTML))


@builtin("encodeForHTMLAttribute", "string.encodeForHTMLAttribute")
def encode_for_html_attribute(string: str, canonicalize: bool = False) -> str:
    """Escapes text for a quoted HTML attribute."""
    _refuse_canonicalize(canonicalize)
    return _checked(string.translate(_HTML_ATTRIBUTE))


@builtin("encodeForJavaScript", "string.encodeForJavaScript")
def encode_for_javascript(string: str, canonicalize: bool = False) -> str:
    """Escapes text for a JavaScript string inside HTML."""
    _refuse_canonicalize(canonicalize)
    return _checked(string.translate(_JAVASCRIPT))


@builtin("htmlEditFormat")
def html_edit_format(string: str, version: float = 0) -> str:
    """Escapes <, >, & and double quotes for HTML."""
    return _checked(string.translate(_HTML_EDIT))


@builtin("htmlCodeFormat")
def html_code_format(string: str, version: float = 0) -> str:
    """Escapes text for HTML, and puts it in a pre element."""
    return f"<pre>{html_edit_format(string)}</pre>"


@builtin("xmlFormat")
def xml_format(string: str) -> str:
    """Escapes <, >, & and both quotes for XML."""
    return _checked(string.translate(_XML))


@builtin("jsStringFormat")
def js_string_format(string: str) -> str:
    """Puts a backslash before quotes, backslashes and line breaks, for a JavaScript string."""
    return _checked(string.translate(_JS_STRING))


@builtin("toString", "string.toString", "numeric.toString", "boolean.toString", "date.toString")
def as_string(value: Value = "", encoding: str = "utf-8") -> str:
    """Gives a simple value as a string, or reads binary data as text."""
    return value.decode(_codec(encoding), "replace") if isinstance(value, bytes) else to_string(value)


@builtin("charsetDecode", aliases=aliases(string="encoded_binary encodedBinary"))
def charset_decode(string: str, encoding: str) -> Value:
    """Gives the bytes of a string in a character set."""
    return _bytes(string, encoding)


@builtin("toBase64", "string.toBase64", aliases=aliases(string="strOrBin BinaryData"))
def to_base64(string: Value, encoding: str = "utf-8") -> str:
    """Writes the bytes of a string in Base64."""
    from base64 import b64encode

    if not is_simple(string):
        raise cannot_cast(string, "base 64")
    return _checked(b64encode(_bytes(to_string(string), encoding)).decode("ascii"))


@builtin("hash", "string.hash", aliases=aliases(input="string"))
def digest(input_: str, algorithm: str = "MD5", encoding: str = "utf-8", num_iterations: int = 1) -> str:
    """Gives a digest in hexadecimal: MD5, SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512."""
    import hashlib

    name = _DIGESTS.get(algorithm.strip().lower().replace("-", ""))
    if name is None and re.fullmatch(r"quick|md2|sha3-\d+|sha-512/\d+", algorithm, re.IGNORECASE):
        raise Refusal(f"The hash algorithm {algorithm} is not supported.", hint=say("hint.hash"))
    if name is None:
        raise CfmlError(f"{algorithm} MessageDigest not available", "java.security.NoSuchAlgorithmException")
    if num_iterations > ITERATION_LIMIT:
        raise Refusal(f"numIterations is past the limit of {ITERATION_LIMIT:,}.", "limit")
    data = _bytes(input_, encoding)
    for _ in range(max(num_iterations, 1)):
        data = hashlib.new(name, data, usedforsecurity=False).digest()
    return data.hex().upper()


@builtin("hmac", aliases=aliases(encoding="charset"))
def keyed_digest(message: str, key: str, algorithm: str = "HmacMD5", encoding: str = "utf-8") -> str:
    """Signs a message with a key, in hexadecimal: HmacMD5, HmacSHA1, HmacSHA256, HmacSHA384 or HmacSHA512."""
    import hmac

    name = algorithm.lower().removeprefix("hmac")
    if name not in _DIGESTS.values() or name == algorithm.lower():
        raise Refusal(f"The hmac algorithm {algorithm} is not supported.", hint=say("hint.hmac"))
    return hmac.digest(_bytes(key, encoding), _bytes(message, encoding), name).hex().upper()

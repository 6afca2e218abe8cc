"""From the attributes of `cfhttp` and `cfhttpparam` to the request that Lucee would send."""

from __future__ import annotations

import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

from cfkernel.library.http.exchange import ILLEGAL_IN_URL, Headers, HttpRequest, address, split_content_type
from cfkernel.library.text import _charsets
from cfkernel.messages import Words, say
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError, Refusal

ESCAPED_ALREADY = re.compile(r"(?:[A-Za-z0-9*./_+-]|%[0-9A-Fa-f]{2})*+")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Param:
    """With `encode` None, text is encoded only if it does not look encoded already."""

    type: str
    name: str
    value: str
    encode: bool | None
    mime_type: str
    binary: bytes | None


@dataclass(eq=False)
class Draft:
    """A `cfhttp` tag whose body is still adding params. `timeout_ms` is 0 when there is none."""

    url: str
    method: str
    port: int
    encode_url: bool | None
    charset: str
    user_agent: str
    compression: bool
    login: tuple[str, str] | None
    redirect: Literal["true", "false", "lax"]
    timeout_ms: int
    throw_on_error: bool
    result: str
    params: list[Param] = field(default_factory=list)

    def of_type(self, *types: str) -> list[Param]:
        return [param for param in self.params if param.type in types]


def _bytes(text: str, charset: str) -> bytes:
    return _charsets.encode(text, charset, _charsets.UNKNOWN_CHARSET)


def _encode(text: str, charset: str = "UTF-8", encode: bool | None = None) -> str:
    if encode is False or (encode is None and ESCAPED_ALREADY.fullmatch(text)):
        return text
    return re.sub(r"[^A-Za-z0-9*._-]+", lambda run: "%" + _bytes(run[0], charset).hex("%").upper(), text)


def _encode_pairs(text: str, separator: str) -> str:
    return separator.join("=".join(map(_encode, pair.split("=", 1))) for pair in text.split(separator))


def _pairs(params: list[Param], charset: str) -> list[tuple[str, str]]:
    return [(_encode(each.name, charset, each.encode), _encode(each.value, charset, each.encode)) for each in params]


def _url(draft: Draft) -> str:
    """Lucee sends no user info, and lets `port` win over the URL's own."""
    typed = draft.url.strip()
    whole = typed if re.match(r"[A-Za-z][\w+.-]*:/", typed) else f"http://{typed}"
    if re.fullmatch(r"https?://(/.*)?", whole, re.IGNORECASE):
        raise CfmlError("Host name may not be empty", ILLEGAL_ARGUMENT)
    try:
        parts = urlsplit(whole)
        server = parts.netloc.rpartition("@")[2]
        if draft.port > 0:
            server = f"{re.sub(r':[0-9]*$', '', server)}:{draft.port}"
        origin = f"{parts.scheme}://{server}"
        address(origin)
    except ValueError:
        shown = typed.partition("?")[0][:200]
        raise Refusal(Words("refusal.http.url", url=shown)) from None
    path, query = parts.path, parts.query
    if draft.encode_url is not False:
        folders, semicolon, matrix = path.partition(";")
        folders = "/".join(_encode(part, encode=draft.encode_url) for part in folders.split("/"))
        path = folders + semicolon + _encode_pairs(matrix, ";")
        query = _encode_pairs(query, "&")
    added = [f"{name}={value}" for name, value in _pairs(draft.of_type("url"), draft.charset)]
    query = "&".join(filter(None, [query, *added]))
    url = origin + path + (f"?{query}" if query else "")
    if illegal := ILLEGAL_IN_URL.search(url):
        at = illegal.start()
        part = "authority" if at < len(origin) else "path" if at < len(origin + path) else "query"
        fault = "Malformed escape pair" if illegal[0] == "%" else f"Illegal character in {part}"
        raise CfmlError(f"{fault} at index {at}: {url}", ILLEGAL_ARGUMENT)
    return url


def _check_content(draft: Draft) -> None:
    fields, bodies = draft.of_type("formfield"), draft.of_type("body", "xml")
    if fields and draft.method == "GET":
        raise CfmlError(
            "httpparam with type formfield can only be used when the method attribute of the parent http tag is set "
            "to post",
            "application",
        )
    if bodies and draft.method in ("HEAD", "OPTIONS", "TRACE"):
        message = f"type {bodies[0].type} is only supported for methods get, delete, post, and put"
        raise CfmlError(message, "application")
    if fields and bodies:
        raise CfmlError("mixing httpparam  type file/formfield and body/XML is not allowed", "application")


def _content(draft: Draft) -> tuple[bytes, str]:
    """The body, and its content type unless a header gives one."""
    _check_content(draft)
    if bodies := draft.of_type("body", "xml"):
        last = bodies[-1]
        mime_type, charset = split_content_type(last.mime_type)
        charset = charset or draft.charset
        body = _bytes(last.value, charset) if last.binary is None else last.binary
        if last.type == "xml":
            return body, f"{mime_type or 'text/xml'}; charset={charset}"
        return body, f"text/html; charset={draft.charset}" if draft.method == "GET" else "application/octet-stream"
    if draft.method in ("GET", "HEAD"):
        return b"", ""
    # Lucee drops the form fields of any other method.
    fields = draft.of_type("formfield") if draft.method in ("POST", "PUT") else []
    form = "&".join("=".join(_encode(text, draft.charset, True) for text in (each.name, each.value)) for each in fields)
    return form.replace("%20", "+").encode(), f"application/x-www-form-urlencoded; charset={draft.charset}"


def _headers(draft: Draft, content_type: str) -> Headers:
    given = [(each.name.strip(), each.value) for each in draft.of_type("header")]
    given += _pairs(draft.of_type("cgi"), draft.charset)
    for name, _ in given:
        if not _HEADER_NAME.fullmatch(name):
            raise Refusal(Words("refusal.http.header", name=name), hint=say("hint.http.header"))
    encodings = [value.strip() for name, value in given if name.lower() == "accept-encoding"]
    given = [(name, value) for name, value in given if name.lower() not in ("accept-encoding", "content-length")]
    defaults = {
        "Accept-Encoding": ", ".join([*encodings, "gzip" if draft.compression else "deflate;q=0"]),
        "TE": "" if draft.compression else "deflate;q=0",
        "Content-Type": content_type,
        "User-Agent": draft.user_agent,
        "Connection": "Keep-Alive",
    }
    if draft.login is not None:
        defaults["Authorization"] = "Basic " + b64encode(":".join(draft.login).encode("ascii", "replace")).decode()
    named = {name.lower() for name, _ in given}
    given += [(name, value) for name, value in defaults.items() if value and name.lower() not in named]
    return tuple((name, re.sub(r"[\r\n]", " ", value.strip())) for name, value in given)


def finish(draft: Draft) -> HttpRequest:
    url = _url(draft)
    body, content_type = _content(draft)
    # Lucee does not look at a cookie's `encoded`.
    cookies = tuple(_pairs([replace(each, encode=None) for each in draft.of_type("cookie")], draft.charset))
    return HttpRequest(draft.method, url, _headers(draft, content_type), body, draft.redirect, cookies)

"""From a reply or a failure to Lucee's result struct, and to the error that `throwOnError` throws."""

from __future__ import annotations

import re
from urllib.parse import unquote_plus

from cfkernel.library.http.exchange import (
    MOST_BYTES,
    Failure,
    HttpRequest,
    Reply,
    split_content_type,
    without_query,
)
from cfkernel.library.http.unpacking import names_gzip
from cfkernel.library.text import _charsets
from cfkernel.messages import Words
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import JAVA_EXCEPTION, CfmlError, Refusal

Fields = dict[str, Value]
_END_OF_DATA = "java.io.EOFException"
_TEXT_TYPE = re.compile(r"(text|message)/.*|application/.*(json|xml|javascript|urlencoded).*", re.IGNORECASE)


def conclude(
    request: HttpRequest, outcome: Reply | Failure, charset: str, *, throws: bool
) -> tuple[Fields, CfmlError | None]:
    """The keys that the result gains, and the error to throw once it has them."""
    if isinstance(outcome, Reply):
        fields = _reply_fields(request, outcome, charset)
        if 200 <= outcome.status <= 299:
            return fields, None
        fields["errordetail"] = message = f"{outcome.status} {outcome.reason}"
        if not throws:
            return fields | {"error": True}, None
        # Lucee throws before it sets `error`.
        return fields, _status_error(message, f"{request.method} {request.url}", outcome, request.url)
    if outcome.kind == "too-large":
        raise Refusal(Words("refusal.http.large", url=without_query(request.url), limit=MOST_BYTES), "limit")
    if not throws:
        return _failure_fields(outcome), None
    if outcome.kind == "timeout":
        return {}, _status_error(
            "408 Request Time-out", "a timeout occurred in tag http", Reply(408, "Time-out", (), b"")
        )
    error = CfmlError(": ".join(filter(None, (outcome.exception, outcome.message))), JAVA_EXCEPTION)
    error.fields["additional"] = Struct([("url", request.url)])
    return {}, error


def _status_error(message: str, detail: str, reply: Reply, url: str = "") -> CfmlError:
    place = {"url": url} if url else {}
    additional = {"statuscode": f"{reply.status}.0", "statustext": reply.reason} | place
    error = CfmlError(message, "application", detail=detail)
    error.fields |= {"statusCode": str(reply.status), "statusText": reply.reason, **place}
    error.fields["additional"] = Struct(additional.items())
    return error


def _failure_fields(failure: Failure) -> Fields:
    timed_out = failure.kind == "timeout"
    # verbatim: Lucee's result.
    return {
        "errordetail": "" if timed_out else f"Unknown host: {failure.message or 'null'}",
        "error": True,
        "statuscode": "408 Request Time-out" if timed_out else "Connection Failure. Status code unavailable.",
        "status_code": 408.0 if timed_out else 0.0,
        "status_text": "Request Time-out" if timed_out else "Connection Failure",
        "filecontent": "Connection Timeout" if timed_out else "Connection Failure",
        "mimetype": "Unable to determine MIME type of file.",
        "charset": "",
        "text": True,
        "header": "",
        "responseheader": Struct(),
    }


def _reply_fields(request: HttpRequest, reply: Reply, charset: str) -> Fields:
    if not reply.body and names_gzip(reply) and request.method != "HEAD" and reply.status not in (204, 205, 304):
        raise CfmlError(_END_OF_DATA, _END_OF_DATA)
    mime_type, declared = split_content_type("".join(reply.values("content-type")[-1:]))
    if mime_type.lower() in ("", "application/octet-stream") and b"\0" not in reply.body:
        mime_type = "text/plain"
    text = _TEXT_TYPE.fullmatch(mime_type) is not None
    if reply.body and not text:
        kind = mime_type or Words("refusal.http.binary.untyped")
        raise Refusal(Words("refusal.http.binary", url=without_query(request.url), type=kind))
    status = f"{reply.status} {reply.reason}"
    cookies = reply.values("set-cookie")
    fields = {
        "error": False,
        "statuscode": status.strip(),
        "status_code": float(reply.status),
        "status_text": reply.reason,
        "filecontent": _decoded(reply.body, charset, declared or "utf-8"),
        "mimetype": mime_type,
        "charset": declared,
        "text": text,
        "http_version": reply.version,
        "header": " ".join([reply.version, status, *map(": ".join, reply.headers), ""]),
        "responseheader": _response_header(reply, cookies),
        "cookies": Array([_cookie(line) for line in cookies]),
    }
    return fields | {"locations": Array(list(reply.locations))} if reply.locations else fields


def _decoded(body: bytes, charset: str, declared: str) -> str:
    """Lucee checks the charset that the reply declares, but uses it only if the tag's is unknown."""
    _charsets.codec(declared, _charsets.UNKNOWN_CHARSET)
    try:
        return _charsets.decode(body, charset)
    except CfmlError:
        return _charsets.decode(body, declared)


def _response_header(reply: Reply, cookies: list[str]) -> Struct:
    struct = Struct([("set-cookie", Array(list(cookies)))] if cookies else [])
    for name, value in reply.headers:
        before = struct.get(name)
        if before is None:
            struct.set(name, value)
        elif not isinstance(before, Array):
            struct.set(name, Array([before, value]))
        elif name.lower() != "set-cookie":
            before.items.append(value)
    struct.set("status_code", float(reply.status))
    struct.set("explanation", reply.reason)
    return struct


def _cookie(line: str) -> Struct:
    """A row of Lucee's `cookies` query."""
    (name, _, value), *attributes = (part.strip().partition("=") for part in line.split(";"))
    texts = dict.fromkeys(("path", "domain", "expires", "samesite"), "")
    flags = dict.fromkeys(("secure", "httpOnly", "partitioned"), False)
    row = Struct({"name": unquote_plus(name), "value": unquote_plus(value), **texts, **flags}.items())
    for key, equals, setting in attributes:
        if row.has(key) and key.lower() not in ("name", "value"):
            row.set(key, setting if equals else True)
    return row

"""Real HTTP."""

from __future__ import annotations

import math
import re
import socket
import ssl
import string
import threading
import time
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit, urlunsplit

from cfkernel.cpython.cookies import Jar
from cfkernel.library.http.exchange import (
    DEFAULT_PORTS,
    ILLEGAL_IN_URL,
    MOST_BYTES,
    TIMED_OUT,
    Failure,
    Headers,
    HttpRequest,
    Reply,
    address,
    same_server,
)
from cfkernel.library.http.unpacking import unpacked
from cfkernel.machine.coroutines import SECOND
from cfkernel.machine.host import RealCall
from cfkernel.values.errors import ILLEGAL_ARGUMENT

if TYPE_CHECKING:
    import httpx

MOST_REDIRECTS = 50
PROTOCOL_ERROR = "org.apache.http.client.ClientProtocolException"
_BAD_REDIRECT = Failure("connection", PROTOCOL_ERROR)
_LAST_PORT = 65535
# Any other header could be a credential under a name that we do not know.
HEADERS_FOR_ANY_HOST = (
    "accept",
    "accept-encoding",
    "accept-language",
    "connection",
    "content-type",
    "te",
    "user-agent",
)


@cache
def _tls() -> ssl.SSLContext:
    """Importing httpx and loading certificates is slow, and must not count as the first request's latency."""
    import httpx

    context = httpx.create_ssl_context(trust_env=False)
    httpx.HTTPTransport(verify=context, trust_env=False).close()
    return context


class Call(RealCall):
    """A request under way. Its thread is a daemon, so that no interrupt or exit waits for a server."""

    def __init__(self, request: HttpRequest, timeout: int) -> None:
        self._tls = _tls()
        self._timeout = timeout
        self._began = time.perf_counter()
        self._arrived: tuple[int, Reply | Failure | Exception] | None = None
        # Only the machine's thread sets this, so a reply that comes just too late cannot undo a time-out.
        self._settled: tuple[int, Reply | Failure | Exception] | None = None
        threading.Thread(target=self._work, args=(request,), name="cfhttp", daemon=True).start()

    def _age(self) -> int:
        return math.floor((time.perf_counter() - self._began) * SECOND)

    def elapsed(self) -> int:
        """It stays short of the timeout, since the machine rounds it up."""
        return min(self._age() if self._settled is None else self._settled[0], self._timeout - 1)

    def done(self) -> bool:
        if self._settled is None:
            arrived = self._arrived
            if arrived is not None and arrived[0] < self._timeout:
                self._settled = arrived
            elif self._age() >= self._timeout:
                self._settled = (self._timeout, TIMED_OUT)
        return self._settled is not None

    @property
    def outcome(self) -> Reply | Failure:
        assert self._settled is not None
        if isinstance(self._settled[1], Exception):
            raise self._settled[1]
        return self._settled[1]

    def _work(self, request: HttpRequest) -> None:
        import httpx

        outcome: Reply | Failure | Exception
        try:
            # A transport, unlike a client, leaves redirects, cookies and this computer's settings alone.
            with httpx.HTTPTransport(verify=self._tls, trust_env=False) as transport:
                outcome = self._fetch(transport, request)
        except Exception as bug:
            outcome = bug
        self._arrived = (self._age(), outcome)

    def _fetch(self, transport: httpx.HTTPTransport, request: HttpRequest) -> Reply | Failure:
        import httpx

        method, url, body = request.method, request.url, request.body
        jar = Jar(request)
        locations: list[str] = []
        while self._age() < self._timeout:
            try:
                sent = outgoing(method, _tidied(url), _headers_for(request, url, jar), body, self._timeout / SECOND)
                with closing(transport.handle_request(sent)) as response:
                    head = head_of(response)
                    if not _follows(request, method, head):
                        return self._read(response, replace(head, locations=tuple(locations)))
                target = _target(url, head)
            except httpx.TimeoutException:
                return TIMED_OUT
            except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
                return _failure(error, url)
            if isinstance(target, Failure):
                return target
            if target in locations or len(locations) == MOST_REDIRECTS:
                return _BAD_REDIRECT
            for line in head.values("set-cookie"):
                jar.take(url, line)
            locations.append(url := target)
            if head.status not in (307, 308) and method != "HEAD":
                method, body = "GET", b""
        return TIMED_OUT

    def _read(self, response: httpx.Response, head: Reply) -> Reply | Failure:
        body = bytearray()
        for piece in response.iter_raw():
            body += piece
            if len(body) > MOST_BYTES:
                return Failure("too-large")
            if self._age() >= self._timeout:
                return TIMED_OUT
        return unpacked(replace(head, body=bytes(body)))


def outgoing(method: str, url: str, headers: Headers, body: bytes, seconds: float) -> httpx.Request:
    import httpx

    raw = [(name.encode("latin-1"), value.encode("latin-1", "replace")) for name, value in headers]
    parts = urlsplit(url)
    # httpx would resolve the dots in a path.
    target = quote(urlunsplit(("", "", parts.path or "/", parts.query, "")), safe=string.punctuation).encode()
    extensions = {"timeout": httpx.Timeout(seconds).as_dict(), "target": target}
    return httpx.Request(method, url, headers=raw, content=body, extensions=extensions)


def head_of(response: httpx.Response) -> Reply:
    """The reply without its body."""
    headers = tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in response.headers.raw)
    return Reply(response.status_code, response.reason_phrase, headers, b"", response.http_version)


def _follows(request: HttpRequest, method: str, head: Reply) -> bool:
    """Only a 302 is let off for having no Location."""
    methods = ("GET", "HEAD", "POST", "DELETE") if request.redirect == "lax" else ("GET", "HEAD")
    moved = head.status in (301, 307, 308) or (head.status == 302 and bool(head.values("location")))
    return request.redirect != "false" and (head.status == 303 or (moved and method in methods))


def _target(url: str, head: Reply) -> str | Failure:
    """Where a redirect leads, if Java takes its Location for a URL."""
    location = next(iter(head.values("location")), None)
    if location is None or ILLEGAL_IN_URL.search(location):
        return _BAD_REDIRECT
    try:
        given, whole = urlsplit(location), urlsplit(urljoin(url, location))
    except ValueError:
        return _BAD_REDIRECT
    server = whole.netloc.rpartition("@")[2].lower()
    port = server.rpartition("]")[2].partition(":")[2]
    if (given.scheme and not given.hostname) or re.search(r"[][]", given.path) or re.search(r"[^0-9]", port):
        return _BAD_REDIRECT
    if whole.scheme not in DEFAULT_PORTS:
        exception = "org.apache.http.conn.UnsupportedSchemeException"
        return Failure("connection", exception, f"{whole.scheme} protocol is not supported")
    if int(port or 0) > _LAST_PORT:
        return Failure("connection", ILLEGAL_ARGUMENT, f"port out of range:{port}")
    path = _escaped_afresh(whole.path.encode("latin-1", "replace")) or "/"
    return whole._replace(netloc=server, path=path, fragment="").geturl()


def _escaped_afresh(path: bytes) -> str:
    parts = (unquote_to_bytes(part).decode(errors="replace") for part in path.split(b"/"))
    return "/".join(quote(part, safe="!$&'()*+,:;=@") for part in parts)


def _tidied(url: str) -> str:
    """Lucee's client sends no empty part of a path."""
    parts = urlsplit(url)
    return parts._replace(path=re.sub("//+", "/", parts.path)).geturl()


def _headers_for(request: HttpRequest, url: str, jar: Jar) -> Headers:
    trusted = same_server(request.url, url)
    kept = tuple((name, value) for name, value in request.headers if trusted or name.lower() in HEADERS_FOR_ANY_HOST)
    return (*kept, ("Cookie", cookies)) if (cookies := jar.header(url)) else kept


def _failure(error: Exception, url: str) -> Failure:
    import httpx

    if not isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
        return Failure("connection", PROTOCOL_ERROR, str(error))
    _, host, port, _ = address(url)
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, socket.gaierror):
        return Failure("connection", "java.net.UnknownHostException", f"{host}: {cause.strerror}")
    if isinstance(cause, ssl.SSLError):
        return Failure("connection", "javax.net.ssl.SSLException", str(error))
    if isinstance(error, httpx.ConnectError):
        reason = "Connection refused" if isinstance(cause, ConnectionRefusedError) else str(error)
        message = f"Connect to {host}:{port} [/{host}] failed: {reason}"
        return Failure("connection", "org.apache.http.conn.HttpHostConnectException", message)
    return Failure("connection", "org.apache.http.NoHttpResponseException", f"{host}:{port} failed to respond")

"""Real HTTP. This is the only module of the core that has sockets."""

from __future__ import annotations

import math
import socket
import ssl
import threading
import time
from functools import cache
from typing import TYPE_CHECKING

from cfkernel.library.http.exchange import (
    DEFAULT_PORTS,
    MOST_BYTES,
    TIMED_OUT,
    Failure,
    Headers,
    HttpRequest,
    Reply,
    address,
)
from cfkernel.machine.coroutines import SECOND

if TYPE_CHECKING:
    import httpx

MOST_REDIRECTS = 50
PROTOCOL_ERROR = "org.apache.http.client.ClientProtocolException"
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


class Call:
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
            # Without trust_env it takes no proxy or credentials from this computer's settings.
            with httpx.Client(verify=self._tls, trust_env=False, timeout=self._timeout / SECOND) as client:
                client.headers.clear()
                outcome = self._fetch(client, request)
        except Exception as bug:
            outcome = bug
        self._arrived = (self._age(), outcome)

    def _fetch(self, client: httpx.Client, request: HttpRequest) -> Reply | Failure:
        import httpx

        method, url, body = request.method, request.url, request.body
        locations: list[str] = []
        while self._age() < self._timeout:
            try:
                headers = _headers_for(request, url)
                response = client.send(_outgoing(client, method, url, headers, body), stream=True)
                try:
                    if not (response.has_redirect_location and _follows(request, method, response.status_code)):
                        return self._read(response, tuple(locations))
                finally:
                    response.close()
                target = response.url.join(response.headers["location"])
            except httpx.TimeoutException:
                return TIMED_OUT
            except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
                return _failure(error, url)
            if target.scheme not in DEFAULT_PORTS:
                exception = "org.apache.http.conn.UnsupportedSchemeException"
                return Failure("connection", exception, f"{target.scheme} protocol is not supported")
            url = str(target.copy_with(userinfo=b"", fragment=None))
            if url in locations or len(locations) == MOST_REDIRECTS:
                return Failure("connection", PROTOCOL_ERROR)
            locations.append(url)
            if response.status_code not in (307, 308) and method != "HEAD":
                method, body = "GET", b""
        return TIMED_OUT

    def _read(self, response: httpx.Response, locations: tuple[str, ...]) -> Reply | Failure:
        body = bytearray()
        for piece in response.iter_bytes():
            body += piece
            if len(body) > MOST_BYTES:
                return Failure("too-large")
            if self._age() >= self._timeout:
                return TIMED_OUT
        # These two describe the packed body, and Lucee drops them once it is unpacked.
        stale = (
            (b"content-encoding", b"content-length") if "gzip" in response.headers.get("content-encoding", "") else ()
        )
        kept = [(name, value) for name, value in response.headers.raw if name.lower() not in stale]
        headers = tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in kept)
        return Reply(
            response.status_code, response.reason_phrase, headers, bytes(body), response.http_version, locations
        )


def _follows(request: HttpRequest, method: str, status: int) -> bool:
    methods = ("GET", "HEAD", "POST", "DELETE") if request.redirect == "lax" else ("GET", "HEAD")
    return request.redirect != "false" and (status == 303 or method in methods)


def _headers_for(request: HttpRequest, url: str) -> Headers:
    first, now = address(request.url)[:3], address(url)[:3]
    if now == first or (first, now) == (("http", now[1], 80), ("https", now[1], 443)):
        return request.headers
    return tuple((name, value) for name, value in request.headers if name.lower() in HEADERS_FOR_ANY_HOST)


def _outgoing(client: httpx.Client, method: str, url: str, headers: Headers, body: bytes) -> httpx.Request:
    """The page's cookies go out together with those that a redirect has set."""
    import httpx

    cookies = [value for name, value in headers if name.lower() == "cookie"]
    cookies += client.build_request(method, url).headers.get_list("cookie")
    fields = [(name, value) for name, value in headers if name.lower() != "cookie"]
    fields += [("Cookie", "; ".join(cookies))] if cookies else []
    raw = [(name.encode("latin-1"), value.encode("latin-1", "replace")) for name, value in fields]
    return httpx.Request(method, url, headers=raw, content=body, extensions={"timeout": client.timeout.as_dict()})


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

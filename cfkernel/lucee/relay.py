"""Answers Lucee's cfhttp, which reaches us as raw HTTP on the JVM's pipe: from a mock or, if allowed, the network."""

import base64
import http.client
import io
import threading
from collections import Counter
from dataclasses import replace

from cfkernel.cpython.network import head_of, outgoing
from cfkernel.library.http.exchange import Headers, Reply, without_query
from cfkernel.library.http.mocks import Mock, Mocks
from cfkernel.library.http.traffic import SAFE_METHODS
from cfkernel.lucee.jvm import Jvm
from cfkernel.messages import say


class Relay:
    """One run's requests. `refusal` says why the first that could not be answered was not."""

    def __init__(self, jvm: Jvm, mocks: Mocks, *, network: bool, repeated: bool) -> None:
        self.refusal = ""
        self._jvm = jvm
        self._mocks = mocks
        self._network = network
        self._repeated = repeated
        self._served: Counter[Mock] = Counter()

    def answer(self, ticket: str, scheme: str, timeout_ms: str, encoded: str) -> None:
        raw = io.BytesIO(base64.b64decode(encoded))
        method, target, _ = raw.readline().decode("latin-1").split(" ", 2)
        headers = http.client.parse_headers(raw)
        # A request that is meant for a proxy names its whole URL.
        url = f"{scheme}://{headers['Host']}{target}" if target.startswith("/") else target
        if mock := self._find(method, url):
            self._reply(ticket, mock.reply(method, self._served[mock]), mock.latency)
            self._served[mock] += 1
        elif self._network and (method in SAFE_METHODS or not self._repeated):
            request = (ticket, method, url, tuple(headers.items()), raw.read(), int(timeout_ms) / 1000)
            threading.Thread(target=self._forward, args=request, daemon=True).start()
        else:
            key = "stop.unsafe" if self._network else "stop.no-mock"
            self.refusal = self.refusal or say(key, request=f"{method} {without_query(url)}")
            self._jvm.send("fail", ticket)

    def _find(self, method: str, url: str) -> Mock | None:
        try:
            return self._mocks.find(method, url)
        except ValueError:
            return None

    def _forward(self, ticket: str, method: str, url: str, headers: Headers, body: bytes, seconds: float) -> None:
        """Redirects, cookies and compression are left to Lucee."""
        import httpx

        try:
            with httpx.HTTPTransport(trust_env=False) as transport:
                response = transport.handle_request(outgoing(method, url, headers, body, seconds + 1))
                content = b"".join(response.iter_raw())
        except (httpx.HTTPError, httpx.InvalidURL):
            self._jvm.send("fail", ticket)
            return
        if "chunked" in response.headers.get("transfer-encoding", "").lower():
            content = (b"%x\r\n%s\r\n" % (len(content), content) if content else b"") + b"0\r\n\r\n"
        self._reply(ticket, replace(head_of(response), body=content))

    def _reply(self, ticket: str, reply: Reply, latency_ms: float = 0) -> None:
        head = [f"{reply.version} {reply.status} {reply.reason}", *map(": ".join, reply.headers), "", ""]
        raw = "\r\n".join(head).encode("latin-1", "replace") + reply.body
        self._jvm.send("reply", ticket, str(round(latency_ms)), base64.b64encode(raw).decode())

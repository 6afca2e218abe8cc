"""The server that the tests talk to, on loopback. Real Lucee talked to the same one for recorded.toml."""

import gzip
import socket
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

# Only a failing test waits this long.
PATIENCE = 20
PACKERS = {
    "gzip": lambda body: gzip.compress(body, mtime=0),
    "zlib": zlib.compress,
    "raw": lambda body: zlib.compress(body, wbits=-15),
    "twice": lambda body: body * 2,
    "cut": lambda body: body[:-6],
    "empty": lambda _: b"",
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = urlsplit(self.path)
        self.query = parse_qs(parts.query, keep_blank_values=True)
        self.server.seen.append(f"{self.command} {self.path}")
        self.close_connection = True
        with suppress(ConnectionError):
            getattr(self, "serve_" + parts.path.split("/")[1], self.serve_echo)()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_TRACE = answer  # noqa: N815

    def log_message(self, *_):
        pass

    def option(self, name, default=""):
        return self.query.get(name, [default])[0]

    def reply(self, body=b"", status=200, headers=(), type="text/plain; charset=UTF-8"):
        self.send_response_only(status)
        content_type = [("Content-Type", type)] if type else []
        for name, value in [*content_type, *headers, ("Content-Length", len(body)), ("Connection", "close")]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def serve_echo(self):
        headers = sorted(f"{name.lower()}: {value}" for name, value in self.headers.items())
        lines = [f"{self.command} {self.path}", *(line for line in headers if not line.startswith("host:"))]
        self.reply(" | ".join([*lines, repr(self.body)]).encode())

    def serve_reply(self):
        body = bytes.fromhex(self.option("hex")) or self.option("body", "hello").encode()
        headers = [header.split(":", 1) for header in self.query.get("header", [])]
        self.reply(body, int(self.option("status", 200)), headers, self.option("type", "text/plain; charset=UTF-8"))

    def serve_count(self):
        self.reply(str(len(self.server.seen)).encode())

    def serve_redirect(self):
        cookies = [("Set-Cookie", cookie) for cookie in self.query.get("cookie", [])]
        self.reply(b"moved", int(self.option("status", 302)), [("Location", self.option("to", "/echo")), *cookies])

    def serve_hops(self):
        left = int(self.option("left"))
        if left:
            self.reply(b"", 302, [("Location", f"/hops?left={left - 1}")])
        else:
            self.reply(b"arrived")

    def serve_loop(self):
        self.reply(b"", 302, [("Location", "/loop")])

    def serve_gzip(self):
        self.reply(gzip.compress(b"z" * int(self.option("size", 5))), headers=[("Content-Encoding", "gzip")])

    def serve_packed(self):
        """The text is packed by each of `by` in turn, whatever the header `named` says."""
        body = b"hello"
        for packer in filter(None, self.option("by").split(",")):
            body = PACKERS[packer](body)
        named = [("Content-Encoding", name) for name in self.query["named"]]
        self.reply(body, int(self.option("status", 200)), named)

    def serve_hang(self):
        self.server.released.wait(PATIENCE)
        self.reply(b"late")

    def serve_drop(self):
        pass

    def serve_barrier(self):
        """Answers only once two requests are here together."""
        self.server.barrier.wait(PATIENCE)
        self.reply(b"met")

    def serve_endless(self):
        self.send_response_only(200)
        self.end_headers()
        while not self.server.released.wait(float(self.option("pause", 0))):
            self.wfile.write(b"x" * int(self.option("size", 65536)))


@contextmanager
def serving(port=0):
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.seen, server.released, server.barrier = [], threading.Event(), threading.Barrier(2)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


def closed_url():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

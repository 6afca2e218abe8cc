"""A static web server for a site, which is enough for a classroom."""

import gzip
import io
import ipaddress
import os
import socket
import socketserver
import sys
from functools import lru_cache, partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, urlsplit

import psutil

from cfkernel.site.draft import is_published

# Windows takes these from its registry, where a script is often plain text, which a browser will not run.
_TEXT_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".ipynb": "application/json",
    ".js": "text/javascript",
    ".json": "application/json",
    ".md": "text/plain",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".webmanifest": "application/manifest+json",
}
_OTHER_TYPES = {
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".wasm": "application/wasm",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


class SiteServer(socketserver.ThreadingTCPServer):
    """Not `HTTPServer`, which asks DNS for its own name, and so stalls on a LAN with no internet."""

    daemon_threads = True
    # On Windows this would let two servers have one port.
    allow_reuse_address = os.name != "nt"
    # A class opens the page all at once.
    request_queue_size = 256

    def __init__(self, folder: Path, host: str, port: int) -> None:
        super().__init__((host, port), partial(_Handler, directory=str(folder.resolve())))

    def addresses(self) -> list[str]:
        host, port = self.socket.getsockname()
        hosts = ["127.0.0.1", *_lan_hosts()] if host == "0.0.0.0" else [host]
        return [f"http://{each}:{port}/" for each in hosts]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


def _lan_hosts() -> list[str]:
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = (each for name, card in psutil.net_if_addrs().items() if name in working for each in card)
    hosts = (ipaddress.ip_address(each.address) for each in found if each.family == socket.AF_INET)
    return [str(host) for host in sorted(hosts, key=lambda host: host.is_link_local) if not host.is_loopback]


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def send_head(self) -> BinaryIO | None:
        try:
            return self._answer()
        except (OSError, ValueError):
            self.send_error(HTTPStatus.NOT_FOUND)
            return None

    def _answer(self) -> BinaryIO | None:
        asked = urlsplit(self.path)
        name = unquote(asked.path).lstrip("/")
        path = Path(self.translate_path(self.path))
        if path.is_dir() and not asked.path.endswith("/"):
            query = f"?{asked.query}" if asked.query else ""
            return self._send(HTTPStatus.FOUND, {"Location": f"/{quote(name)}/{query}", "Content-Length": "0"})
        path = (path / "index.html" if path.is_dir() else path).resolve()
        # This also fails for a link that leads out of the site.
        if any(part.startswith(".") for part in path.relative_to(self.directory).parts):
            raise FileNotFoundError
        facts, suffix = path.stat(), path.suffix.lower()
        version = f'W/"{facts.st_mtime_ns:x}-{facts.st_size:x}"'
        headers = {
            "Cache-Control": "max-age=31536000, immutable" if is_published(name) else "no-cache",
            "ETag": version,
            "Vary": "Accept-Encoding",
        }
        if self.headers["If-None-Match"] == version:
            return self._send(HTTPStatus.NOT_MODIFIED, headers)
        if suffix in _TEXT_TYPES:
            headers["Content-Type"] = f"{_TEXT_TYPES[suffix]}; charset=utf-8"
        else:
            headers["Content-Type"] = _OTHER_TYPES.get(suffix, "application/octet-stream")
        if suffix in _TEXT_TYPES and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = _compressed(path, version), "gzip"
        else:
            body = path.read_bytes()
        return self._send(HTTPStatus.OK, headers | {"Content-Length": str(len(body))}, body)

    def _send(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> BinaryIO:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        return io.BytesIO(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The address stays on the screen."""


@lru_cache(maxsize=1024)
def _compressed(path: Path, _version: str) -> bytes:
    return gzip.compress(path.read_bytes(), compresslevel=6)

"""An HTTP request and what came of it, as plain values that can be compared and kept."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

Headers = tuple[tuple[str, str], ...]
DEFAULT_PORTS = {"http": 80, "https": 443}
MOST_BYTES = 10_000_000


@dataclass(frozen=True, slots=True)
class HttpRequest:
    """`url` holds no user info. `login` is sent as Basic authentication, to that URL's server only."""

    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    login: tuple[str, str] | None = None
    redirect: bool = True


@dataclass(frozen=True, slots=True)
class Reply:
    """`locations` are the URLs that redirects led to."""

    status: int
    reason: str
    headers: Headers
    body: bytes
    version: str = "HTTP/1.1"
    locations: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Failure:
    kind: Literal["timeout", "connection", "unknown-host", "too-large"]
    detail: str = ""


def address(url: str) -> tuple[str, str, int, str]:
    """Scheme, host, port and path. Raises ValueError unless it is an http or https URL."""
    parts = urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError(url)
    return parts.scheme, parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme], parts.path or "/"


def without_query(url: str) -> str:
    """For messages: a query or user info may hold credentials."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))

"""An HTTP request and what came of it, as plain values that can be compared and kept."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

Headers = tuple[tuple[str, str], ...]
METHODS = ("GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE", "PATCH")
DEFAULT_PORTS = {"http": 80, "https": 443}
MOST_BYTES = 10_000_000
ILLEGAL_IN_URL = re.compile(r'[\x00-\x20\x7f"<>\\^`{|}]|%(?![0-9A-Fa-f]{2})')


@dataclass(frozen=True, slots=True)
class HttpRequest:
    """`url` holds no user info. With `redirect` "lax", redirects of POST and DELETE are followed too."""

    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    redirect: Literal["true", "false", "lax"] = "true"
    cookies: Headers = ()


@dataclass(frozen=True, slots=True)
class Reply:
    """`locations` are the URLs that redirects led to."""

    status: int
    reason: str
    headers: Headers
    body: bytes
    version: str = "HTTP/1.1"
    locations: tuple[str, ...] = ()

    def values(self, header: str) -> list[str]:
        """`header` is in lower case."""
        return [value for name, value in self.headers if name.lower() == header]


@dataclass(frozen=True, slots=True)
class Failure:
    """A connection failure has the class and the message of the exception that Lucee would meet."""

    kind: Literal["timeout", "connection", "too-large"]
    exception: str = ""
    message: str = ""


TIMED_OUT = Failure("timeout")


def address(url: str) -> tuple[str, str, int, str]:
    """Scheme, host, port and path. Raises ValueError unless it is an http or https URL."""
    parts = urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError(url)
    return parts.scheme, parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme], parts.path or "/"


def same_server(first: str, later: str) -> bool:
    """Whether credentials that were meant for one URL may go to the other."""
    before, now = address(first)[:3], address(later)[:3]
    return now == before or (before, now) == (("http", now[1], 80), ("https", now[1], 443))


def without_query(url: str) -> str:
    """For messages: a query or user info may hold credentials."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def split_content_type(text: str) -> tuple[str, str]:
    """The MIME type and the charset, each as it is spelled, or empty."""
    charset = re.search(r';\s*charset\s*=\s*"?([^\s";]+)', text, re.IGNORECASE)
    return text.partition(";")[0].strip(), charset[1] if charset else ""

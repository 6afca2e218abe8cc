"""Which parts of HTTP traffic are credentials, so that a trace can hide them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_HEADER = re.compile(r"(proxy-)?authorization|(set-)?cookie2?|.*(api[-_]?key|[-_]token|[-_]secret|subscription-key)")
_FIELD = re.compile(r"key|pwd|sig|signature|.*(api[-_]?key|token|secret|password|passwd)")


def is_secret_header(name: str) -> bool:
    return _HEADER.fullmatch(name.lower()) is not None


def header_secrets(name: str, value: str) -> Iterator[str]:
    """The whole value, and the parts that code would keep apart: a token without `Bearer`, each cookie's value."""
    name, value = name.lower(), value.strip()
    if not is_secret_header(name):
        return
    yield value
    if name.endswith("authorization"):
        yield value.partition(" ")[2].strip()
    elif "cookie" in name:
        pairs = value.split(";")
        for pair in pairs[:1] if name.startswith("set-") else pairs:
            yield pair.partition("=")[2].strip().strip('"')


def field_secrets(fields: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The values of query or form fields whose names say that they are credentials."""
    return (value for name, value in fields if _FIELD.fullmatch(name.lower()))

"""Unpacks a reply as Lucee does: first by its HTTP client's rules, and then by its own."""

from __future__ import annotations

import gzip
import io
import zlib
from contextlib import suppress
from dataclasses import replace

from cfkernel.library.http.exchange import MOST_BYTES, Failure, Reply

_ABOUT_THE_PACKED_BODY = ("content-encoding", "content-length", "content-md5")


def _gunzip(packed: bytes) -> bytes:
    """Lucee hides a fault in the data, and gives what came before it."""
    body = bytearray()
    with suppress(EOFError, OSError, zlib.error), gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
        while len(body) <= MOST_BYTES and (piece := stream.read1()):
            body += piece
    return bytes(body)


def _inflate(packed: bytes) -> bytes:
    """Servers send `deflate` both with zlib's header and without."""
    for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        with suppress(zlib.error):
            return zlib.decompressobj(window).decompress(packed, MOST_BYTES + 1)
    return b""


_UNPACKERS = {"gzip": _gunzip, "x-gzip": _gunzip, "deflate": _inflate}


def names_gzip(reply: Reply) -> bool:
    return any("gzip" in value.lower() for value in reply.values("content-encoding")[-1:])


def unpacked(reply: Reply) -> Reply | Failure:
    """The client reads only the first such header, and from left to right, which is the wrong way round."""
    if not reply.body:
        return reply
    listed = "".join(reply.values("content-encoding")[:1]).lower()
    names = [name.partition(";")[0].strip() for name in listed.split(",")]
    unpackers = [_UNPACKERS[name] for name in names if name in _UNPACKERS]
    if unpackers:
        reply = replace(reply, headers=tuple(h for h in reply.headers if h[0].lower() not in _ABOUT_THE_PACKED_BODY))
    elif names_gzip(reply):
        unpackers = [_gunzip]
    for unpack in unpackers:
        reply = replace(reply, body=unpack(reply.body))
        if len(reply.body) > MOST_BYTES:
            return Failure("too-large")
    return reply

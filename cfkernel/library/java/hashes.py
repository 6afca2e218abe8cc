"""Java's hash codes, by content and by identity."""

from __future__ import annotations

import struct
import zlib

from cfkernel.library.java.methods import is_double, unsupported_here
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import is_number, to_string
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.functions import Function
from cfkernel.values.integers import to_long, wrapped
from cfkernel.values.key_order import string_hash
from cfkernel.values.opaque import Opaque

_IDENTITY = "#identity"
_DEEPEST = 50


def _simple_hash(value: Value) -> int:
    if isinstance(value, str):
        return string_hash(value)
    if isinstance(value, bool):
        return 1231 if value else 1237
    bits = int.from_bytes(struct.pack(">d", value)) if is_double(value) else to_long(value) % 2**64
    return bits ^ (bits >> 32)


def by_bucket(keys: list[Value], load: int) -> list[Value]:
    """In the order of a hash table that has grown to hold `load` of them."""
    buckets = 16
    while load > buckets * 0.75:
        buckets *= 2
    return sorted(keys, key=lambda key: ((code := _simple_hash(key) % 2**32) ^ (code >> 16)) % buckets)


def draw_identity(thread: Thread, value: Array | Struct) -> None:
    value.identity_hash = thread.random.getrandbits(63)


def shown_hash(value: Array | Struct) -> int:
    """Java's has 31 bits. The others keep two keys of a map apart."""
    return value.identity_hash >> 32


def identity_hash(thread: Thread, value: Value) -> int:
    """A container draws its number when it is first asked. Any other value has no identity here."""
    if not isinstance(value, Array | Struct):
        text = value.code.name if isinstance(value, Function) else to_string(value)
        return 0 if value is None else zlib.crc32(text.encode(errors="replace")) >> 1
    note_read(thread, value, _IDENTITY if isinstance(value, Struct) else None)
    if not hasattr(value, "identity_hash"):
        draw_identity(thread, value)
        if value.shared:
            thread.machine.emit("bind", thread, None, value, _IDENTITY if isinstance(value, Struct) else None)
    return shown_hash(value)


def content_hash(thread: Thread, value: Value, depth: int = 0) -> int:
    """What `hashCode` gives."""
    if depth > _DEEPEST:
        raise unsupported_here(Words("feature.java.deep-hash", limit=_DEEPEST))
    if isinstance(value, str | bool) or is_number(value):
        return wrapped(_simple_hash(value), 32)
    items = value.as_array() if isinstance(value, Opaque) else None
    if items is not None:
        return wrapped(sum(content_hash(thread, each, depth + 1) for each in items.items), 32)
    if isinstance(value, Opaque | Component | Function | DateTime | bytes | None) and not _is_map(value):
        return identity_hash(thread, value)
    if isinstance(value, Struct):
        pairs = (string_hash(key) ^ content_hash(thread, each, depth + 1) for key, each in value.items())
        return wrapped(sum(pairs), 32)
    code = 1
    for item in value.items:
        code = wrapped(31 * code + content_hash(thread, item, depth + 1), 32)
    return code


def _is_map(value: Value) -> bool:
    return isinstance(value, Opaque) and value.passes_for_struct

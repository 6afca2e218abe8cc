"""Short and sortable ids. Their random parts come from the run's seed, and their times from its clock."""

from __future__ import annotations

import hashlib
from base64 import urlsafe_b64encode

from cfkernel.library.checks import invalid_argument
from cfkernel.library.crypto.binary import bytes_of
from cfkernel.library.numbers.bits import format_base
from cfkernel.library.numbers.randomness import random_uuid
from cfkernel.library.registry import builtin
from cfkernel.machine.coroutines import MS
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import mutate
from cfkernel.values.casts import is_number
from cfkernel.values.containers import Struct
from cfkernel.values.effects import Changes, Effect
from cfkernel.values.errors import ILLEGAL_ARGUMENT, NULL_POINTER, CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.integers import to_long

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_COUNTER = "idCounter"


def _count(server: Struct) -> float:
    before = server.get(_COUNTER)
    count = (before if is_number(before) and 0 <= before < 2**53 else 0.0) + 1
    server.set(_COUNTER, count)
    return count


def _next_number(thread: Thread, effect: Effect) -> Steps:
    """Counted in the server scope, in one step, so that snapshots and searches see it."""
    server = thread.request.scopes["server"]
    return mutate(thread, server, effect.changing(Changes.KEY), lambda: _count(server), _COUNTER.upper())


@builtin("createUniqueID")
def create_unique_id(thread: Thread, effect: Effect, type_: str = "") -> Steps:
    """Gives a random id of 22 characters; with `type` "counter", the server's next number, in base 36."""
    if type_.lower() == "counter":
        count = yield from _next_number(thread, effect)
        return format_base(count, 36)
    return urlsafe_b64encode(random_uuid(thread).bytes).decode().rstrip("=")


@builtin("createULID")
def create_ulid(
    thread: Thread, effect: Effect, type_: str = "", input1: float = -1, input2: str | None = None
) -> Steps:
    """Gives an id of 26 characters that sorts by time. A "monotonic" one always rises; a "hash" is of its inputs."""
    kind = type_.strip().lower()
    if kind == "hash":
        if input2 is None:
            raise CfmlError(Words("failure.hash.inputs"), NULL_POINTER)
        rest = int.from_bytes(hashlib.sha256(bytes_of(input2)).digest()[:10])
    elif kind == "monotonic":
        count = yield from _next_number(thread, effect)
        rest = int(count) << 26 | thread.random.getrandbits(26)
    elif type_:
        reason = f"Type [{type_}] is not supported. supported types are [monotonic,hash]"
        raise invalid_argument("CreateULID", 1, "type", reason)
    else:
        rest = thread.random.getrandbits(80)
    time = to_long(input1) if kind == "hash" else thread.ticks() // MS
    if not 0 <= time < 2**48:
        raise CfmlError("Invalid time value", ILLEGAL_ARGUMENT)
    number = time << 80 | rest
    return "".join(_CROCKFORD[number >> shift & 31] for shift in range(125, -1, -5))

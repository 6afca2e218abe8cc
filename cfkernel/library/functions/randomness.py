"""Random numbers and ids. All come from the thread's seeded generator, so a seed repeats them."""

from __future__ import annotations

import hashlib

from cfkernel.library.functions._checks import invalid_argument
from cfkernel.library.functions._java_random import JavaRandom
from cfkernel.library.functions.maths import to_long
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.errors import CfmlError, Refusal

_ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_ALGORITHMS = ("SHA1PRNG", "NativePRNGBlocking", "NativePRNG", "NativePRNGNonBlocking", "DRBG", "cfmx_compat")


def _check_algorithm(algorithm: str) -> None:
    if algorithm.lower() not in map(str.lower, _ALGORITHMS):
        supported = f"Supported algorithms are [ {', '.join(_ALGORITHMS)} ]"
        raise invalid_argument(
            "Rand", 1, "algorithm", f"The random alogrithm [{algorithm}] is not supported. {supported}"
        )


def _seeded(thread: Thread, algorithm: str) -> float | None:
    generator = thread.random
    return generator.next_double(algorithm.lower()) if isinstance(generator, JavaRandom) else None


@builtin("rand")
def rand(thread: Thread, algorithm: str = "cfmx_compat") -> float:
    """Gives a random number from 0 up to, but never, 1."""
    _check_algorithm(algorithm)
    seeded = _seeded(thread, algorithm)
    return thread.random.random() if seeded is None else seeded


@builtin("randRange")
def rand_range(thread: Thread, number1: float, number2: float, algorithm: str = "cfmx_compat") -> float:
    """Gives a random whole number between two others, both included."""
    _check_algorithm(algorithm)
    low, high = sorted((to_long(number1), to_long(number2)))
    seeded = _seeded(thread, algorithm)
    return float(thread.random.randint(low, high) if seeded is None else int(seeded * (high - low + 1) + low))


@builtin("randomize")
def randomize(thread: Thread, number: float, algorithm: str = "cfmx_compat") -> float:
    """Seeds this thread's random numbers of one algorithm, so that they repeat, and gives the first."""
    _check_algorithm(algorithm)
    if not isinstance(generator := thread.random, JavaRandom):
        generator = thread.generator = JavaRandom(generator.getrandbits(64))
    generator.start(algorithm.lower(), to_long(number))
    return rand(thread, algorithm)


@builtin("createGUID")
def create_guid(thread: Thread) -> str:
    """Gives a random id of 36 characters, in groups of 8-4-4-4-12."""
    from uuid import UUID

    return str(UUID(int=thread.random.getrandbits(128), version=4)).upper()


@builtin("createUUID")
def create_uuid(thread: Thread) -> str:
    """Gives a random id of 35 characters, in groups of 8-4-4-16."""
    return "".join(create_guid(thread).rsplit("-", 1))


@builtin("createUniqueID")
def create_unique_id(thread: Thread, type: str = "") -> str:
    """Gives a random id of 22 characters that are safe in a URL."""
    from base64 import urlsafe_b64encode

    if type.lower() == "counter":
        raise Refusal('createUniqueID("counter") is not supported.', hint=say("hint.use-lucee"))
    return urlsafe_b64encode(thread.random.randbytes(16)).decode().rstrip("=")


@builtin("createULID")
def create_ulid(thread: Thread, type: str = "", input1: float = -1, input2: str = "") -> str:
    """Gives an id of 26 characters that sorts by time. The type "hash" makes it of a given time and string."""
    kind = type.strip().lower()
    if kind == "hash":
        if not 0 <= (time := to_long(input1)) < 2**48:
            raise CfmlError("Invalid time value", "java.lang.IllegalArgumentException")
        rest = int.from_bytes(hashlib.sha256(input2.encode(errors="replace")).digest()[:10])
    elif not type:
        time, rest = thread.ticks(), thread.random.getrandbits(80)
    elif kind == "monotonic":
        raise Refusal('createULID("monotonic") is not supported.', hint=say("hint.use-lucee"))
    else:
        raise invalid_argument("CreateULID", 1, "type", f"Type [{type}] is not supported. Use [monotonic] or [hash]")
    return "".join(_ULID_DIGITS[(time << 80 | rest) >> place & 31] for place in range(125, -1, -5))

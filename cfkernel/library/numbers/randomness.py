"""Random numbers and ids. All come from the thread's seeded generator, so a seed repeats them."""

from __future__ import annotations

from uuid import UUID

from cfkernel.library.checks import invalid_argument
from cfkernel.library.numbers._java_random import JavaRandom
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.values.integers import to_long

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


def random_uuid(thread: Thread) -> UUID:
    return UUID(int=thread.random.getrandbits(128), version=4)


@builtin("createGUID")
def create_guid(thread: Thread) -> str:
    """Gives a random id of 36 characters, in groups of 8-4-4-4-12."""
    return str(random_uuid(thread)).upper()


@builtin("createUUID")
def create_uuid(thread: Thread) -> str:
    """Gives a random id of 35 characters, in groups of 8-4-4-16."""
    return "".join(create_guid(thread).rsplit("-", 1))

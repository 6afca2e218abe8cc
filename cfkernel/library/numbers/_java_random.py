"""The numbers that Java's generators give for a seed, so that `randomize` gives what it does on Lucee."""

from __future__ import annotations

import hashlib
from random import Random
from typing import Any

_MULTIPLIER = 0x5DEECE66D
_LOW_48 = 2**48 - 1


def first_state(seed: int) -> int:
    return (seed ^ _MULTIPLIER) & _LOW_48


def congruential(state: int, bits: int) -> tuple[int, int]:
    state = (state * _MULTIPLIER + 11) & _LOW_48
    return state, state >> (48 - bits)


def _hashed(state: bytes, bits: int) -> tuple[bytes, int]:
    """The state is twenty bytes that are hashed for more, and then the bytes that are still to be given."""
    secret, waiting = state[:20], state[20:]
    if not waiting:
        waiting, carry, summed = hashlib.sha1(secret).digest(), 1, bytearray()
        for old, new in zip(memoryview(secret).cast("b"), memoryview(waiting).cast("b"), strict=True):
            carry, byte = divmod(old + new + carry, 256)
            summed.append(byte)
        secret = bytes(summed)
    return secret + waiting[4:], int.from_bytes(waiting[:4]) >> (32 - bits)


class JavaRandom(Random):
    """A thread's generator once `randomize` was called. Each algorithm is seeded apart; the rest stay as they were."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._states: dict[str, Any] = {}

    def start(self, algorithm: str, seed: int) -> None:
        if algorithm == "cfmx_compat":
            self._states[algorithm] = first_state(seed)
        elif algorithm == "sha1prng" and seed:
            self._states[algorithm] = hashlib.sha1(seed.to_bytes(8, "little", signed=True)).digest()
        else:
            # Java mixes the seed with the system's own randomness.
            self._states.pop(algorithm, None)

    def next_double(self, algorithm: str) -> float | None:
        """None for an algorithm that has no seed."""
        if algorithm not in self._states:
            return None
        step = congruential if algorithm == "cfmx_compat" else _hashed
        state: Any = self._states[algorithm]
        state, high = step(state, 26)
        self._states[algorithm], low = step(state, 27)
        return ((high << 27) + low) / 2**53

    def getstate(self) -> tuple[Any, ...]:
        return (super().getstate(), *sorted(self._states.items()))

"""Errors and limits that built-ins of every topic share."""

from __future__ import annotations

from collections.abc import Iterable

from cfkernel.messages import Words
from cfkernel.values.containers import ARRAY_LIMIT
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.text import STRING_LIMIT, fused

MASK_LIMIT = 100_000
_ORDINALS = ("first", "second", "third", "forth")  # Lucee's spelling


def aliases(**others: str) -> dict[str, str]:
    """`aliases(value="object obj")` gives the argument `value` two more names."""
    return {alias: name for name, listed in others.items() for alias in listed.split()}


def invalid_argument(function: str, position: int, name: str, reason: str) -> CfmlError:
    which = _ORDINALS[position - 1]
    return CfmlError(f"Invalid call of the function [{function}], {which} Argument [{name}] is invalid, {reason}")


def invalid_parameter(function: str, position: int, value: int, wanted: str) -> CfmlError:
    return CfmlError(f"Parameter {position} of function {function} which is now [{value}] must be {wanted}")


def check_length(characters: int) -> None:
    if characters > STRING_LIMIT:
        raise Refusal(Words("refusal.string.result", limit=STRING_LIMIT), "limit")


def checked(text: str) -> str:
    check_length(len(text))
    return text


def check_mask(mask: str) -> None:
    if len(mask) > MASK_LIMIT:
        raise Refusal(Words("refusal.mask", limit=MASK_LIMIT), "limit")


def check_size(items: int) -> None:
    if items > ARRAY_LIMIT:
        raise Refusal(Words("refusal.array.result", limit=ARRAY_LIMIT), "limit")


def joined(pieces: Iterable[str], separator: str = "") -> str:
    """`separator.join(pieces)`, which stops at the limit before it takes the memory."""
    kept, length = [], -len(separator)
    for piece in pieces:
        length += len(piece) + len(separator)
        if length > STRING_LIMIT:
            check_length(length)
        kept.append(piece)
    return fused(separator.join(kept))

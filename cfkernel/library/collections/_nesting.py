"""Writes nested values as text. It keeps its own stack, so that no depth is too deep."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cfkernel.values.containers import Value

_Entry: TypeAlias = tuple[str | None, Value]
# Text, and values that are still to be written, each with its name.
Layout: TypeAlias = Iterator[str | tuple[str, Value]]


class Opened(NamedTuple):
    """A container's entries between its brackets. An array's have no keys."""

    opener: str
    entries: Sequence[_Entry]
    closer: str


def pieces(
    top: Value, opened: Callable[[Value], Opened | None], literal: Callable[[Value], str], indented: bool = False
) -> Iterator[str]:
    """`literal` writes keys, and all that `opened` leaves shut. A container inside itself is written as null."""
    stack: list[tuple[Value, Iterator[tuple[int, _Entry]], str]] = [(None, enumerate([(None, top)]), "")]
    inside: set[int] = set()

    def new_line(depth: int) -> str:
        return "\n" + "  " * depth if indented else ""

    while stack:
        owner, entries, closer = stack[-1]
        for index, (key, value) in entries:
            if owner is not None:
                yield ("," if index else "") + new_line(len(stack) - 1)
            if key is not None:
                yield literal(key) + (": " if indented else ":")
            container = None if id(value) in inside else opened(value)
            if container is None:
                yield literal(None if id(value) in inside else value)
                continue
            yield container.opener + ("" if container.entries else new_line(0))
            inside.add(id(value))
            stack.append((value, enumerate(container.entries), container.closer))
            break
        else:
            stack.pop()
            if owner is not None:
                inside.remove(id(owner))
                yield new_line(len(stack) - 1) + closer


def laid_out(
    name: str, top: Value, parts: Callable[[str, Value], Layout | None], whole: Callable[[str, Value], str]
) -> Iterator[str]:
    """For a form that is not JSON's. `whole` writes a value that has no `parts`, and a container inside itself."""
    unfinished: dict[Value, Layout] = {None: iter([(name, top)])}
    while unfinished:
        part = next(next(reversed(unfinished.values())), None)
        if part is None:
            unfinished.popitem()
        elif isinstance(part, str):
            yield part
        elif (inside := parts(*part)) is None or part[1] in unfinished:
            yield whole(*part)
        else:
            unfinished[part[1]] = inside

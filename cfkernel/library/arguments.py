"""What a call of a built-in reads of the containers among its arguments, by its declaration and by its casts."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from cfkernel.library.registry import Builtin
from cfkernel.runtime.reach import Look, first_shared, has_text
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Reads
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

_CONTAINERS = (Array, Struct)


def looks_of(builtin: Builtin, given: Sequence[Value]) -> list[Look]:
    """Of a generator, which takes its own steps, only what is cast before it starts."""
    looks = []
    for index, value in enumerate(given):
        if isinstance(value, _CONTAINERS):
            effect, wanted = builtin.effects[index], builtin.parameters[index].type
            reads = effect.reads
            if reads is Reads.MATCHES:
                reads = Reads.DEEP if sum(isinstance(each, _CONTAINERS) for each in given) > 1 else Reads.ITEMS
            if wanted == "array" and isinstance(value, Struct):
                reads = max(reads, Reads.ITEMS)
            elif wanted == "struct" and isinstance(value, Query):
                # It becomes its first row, whose keys depend on no cell.
                reads = Reads.KEY if reads <= Reads.SIZE else reads
            elif builtin.takes_steps and reads is not Reads.TEXT:
                continue
            if value.shared or effect.changes or reads > Reads.ITEMS or isinstance(value, Opaque):
                looks.append((value, effect if reads is effect.reads else effect.reading(reads)))
    return looks


def containers_of(builtin: Builtin, given: Sequence[Value]) -> list[Look]:
    """The arguments whose contents the call touches, each with the effect that is declared for it."""
    pairs = zip(given, builtin.effects, strict=False)
    return [(value, effect) for value, effect in pairs if isinstance(value, _CONTAINERS) and effect.reads > Reads.TYPE]


def with_texts_held(builtin: Builtin, given: Sequence[Value]) -> list[Value]:
    """A generator may cast an argument to text after steps of its own, so it gets one that cannot change by then."""
    held = list(given)
    for index, value in enumerate(given):
        if builtin.effects[index].reads is Reads.TEXT and has_text(value) and value.shared:
            twin = held[index] = copy(value)
            twin.data, twin.shared = dict(value.data), False
    return held


def step_in_v2(builtin: Builtin, given: Sequence[Value]) -> Array | Struct | None:
    """The shared container for which an older schedule counts a step here, if any."""
    for reads, value in zip(builtin.stepped_in_v2, given, strict=False):
        if reads is not Reads.TYPE and isinstance(value, _CONTAINERS):
            if value.shared:
                return value
            if reads is Reads.DEEP and (inside := first_shared([(value, builtin.effect.reading(reads))])):
                return inside
    return None

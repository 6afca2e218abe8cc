"""Reorders a schedule's independent steps, so that it has few thread switches and is easy to follow."""

from __future__ import annotations

from cfkernel.analysis.search.contention import overlap
from cfkernel.analysis.search.model import Effect
from cfkernel.machine.strategies import DELAY

LONGEST = 600


def _must_precede(earlier: Effect, later: Effect) -> bool:
    first, second = earlier.footprint, later.footprint
    if earlier.choice == later.choice or DELAY in (earlier.choice, later.choice) or later.choice in earlier.woken:
        return True
    if first.everything or second.everything or first.dealt_with & second.dealt_with:
        return True
    return any(
        (one.writes or other.writes) and overlap(one.place, other.place)
        for one in first.accesses
        for other in second.accesses
    )


def spelled_out(effects: list[Effect]) -> list[str]:
    return [effect.choice for effect in effects for _ in range(max(1, effect.footprint.steps))]


def with_few_switches(effects: list[Effect]) -> list[Effect]:
    """Stays on a thread for as long as it can, and then takes the one that can go furthest."""
    if len(effects) > LONGEST:
        return effects
    needs = [
        sum(1 << before for before in range(index) if _must_precede(effects[before], effect))
        for index, effect in enumerate(effects)
    ]
    queues: dict[str, list[int]] = {}
    for index, effect in enumerate(effects):
        queues.setdefault(effect.choice, []).append(index)

    def stretch(choice: str, done: int) -> list[int]:
        taken = []
        for index in queues[choice]:
            if needs[index] & ~done:
                break
            done |= 1 << index
            taken.append(index)
        return taken

    order: list[int] = []
    done = 0
    while len(order) < len(effects):
        options = [stretch(choice, done) for choice in queues]
        # The page is on the machine already when the first choice comes.
        best = options[0] if not order and options[0] else max(options, key=len)
        del queues[effects[best[0]].choice][: len(best)]
        order += best
        done |= sum(1 << index for index in best)
    return [effects[index] for index in order]

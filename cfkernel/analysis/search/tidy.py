"""Reorders a schedule's independent steps, so that it has few thread switches and is easy to follow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from cfkernel.analysis.search.contention import overlap
from cfkernel.analysis.search.footprint import Place
from cfkernel.analysis.search.packing import Transition
from cfkernel.machine.strategies import DELAY

LONGEST = 600


def _predecessors(transitions: list[Transition]) -> list[int]:
    """For each step, the earlier ones that must stay before it, as bits."""
    needs = []
    barriers = 0
    # The steps so far, by the thread that took them or that they woke, by what they dealt with, and by their accesses.
    by_thread: dict[str, int] = defaultdict(int)
    by_dealing: dict[Hashable, int] = defaultdict(int)
    by_access: dict[Hashable, dict[tuple[Place, bool], int]] = defaultdict(lambda: defaultdict(int))
    for index, transition in enumerate(transitions):
        footprint, bit = transition.footprint, 1 << index
        need = barriers | by_thread[transition.choice]
        if transition.choice == DELAY or footprint.everything:
            need, barriers = bit - 1, barriers | bit
        for path in (transition.choice, *transition.woken):
            by_thread[path] |= bit
        for each in footprint.dealt_with:
            need |= by_dealing[each]
            by_dealing[each] |= bit
        for access in footprint.accesses:
            earlier = by_access[access.place[0]]
            for (place, writes), steps in earlier.items():
                if (writes or access.writes) and overlap(place, access.place):
                    need |= steps
            earlier[access.place, access.writes] |= bit
        needs.append(need & ~bit)
    return needs


def spelled_out(transitions: list[Transition]) -> list[str]:
    return [transition.choice for transition in transitions for _ in range(max(1, transition.footprint.steps))]


def with_few_switches(transitions: list[Transition]) -> list[Transition]:
    """Stays on a thread for as long as it can, and then takes the one that can go furthest."""
    if len(transitions) > LONGEST:
        return transitions
    needs = _predecessors(transitions)
    queues: dict[str, list[int]] = {}
    for index, transition in enumerate(transitions):
        queues.setdefault(transition.choice, []).append(index)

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
    while len(order) < len(transitions):
        options = [stretch(choice, done) for choice in queues]
        # The page is on the machine already when the first choice comes.
        best = options[0] if not order and options[0] else max(options, key=len)
        del queues[transitions[best[0]].choice][: len(best)]
        order += best
        done |= sum(1 << index for index in best)
    return [transitions[index] for index in order]

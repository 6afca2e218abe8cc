"""A complete walk of the model's states, those with the fewest preemptions first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from cfkernel.analysis.search.model import Model
from cfkernel.analysis.search.packing import Trail, Transition
from cfkernel.analysis.search.world import Shown

STATES_PER_BREATH = 200
# It hears of each state that branches, with its steps, and of each step that goes first, at least once.
Visitor = Callable[[Model, int, Trail, list[Transition]], None]
# A state, the trail to it, the state that it came from, and the thread that ran last.
_Entry = tuple[int, Trail, int | None, str]


class Ending(NamedTuple):
    """How a run ended. It is not `final` while threads go on, and has no `page` if the page can never end."""

    page: Shown | None
    deadlock: bool
    final: bool
    trail: Trail


class Breath(Enum):
    """A counted one comes every so many states. The other follows real steps, which can make states slow."""

    COUNTED = auto()
    AFTER_STEPS = auto()


class _Frontier:
    """The states still to visit. Those that cost one more preemption are kept for `later`."""

    def __init__(self, model: Model, reduces: bool) -> None:
        self.now: list[_Entry] = [(model.start, None, None, "0")]
        self.later: list[_Entry] = []
        self._model = model
        self._reduces = reduces
        # The states in which only some steps were taken: the way there, all the steps, and those taken.
        self._reduced: dict[int, tuple[Trail, str, list[Transition], list[Transition]]] = {}
        self._checked_at = -1

    def branch(
        self, state: int, trail: Trail, last: str, transitions: list[Transition], taken: list[Transition]
    ) -> None:
        model, depth = self._model, 1 if trail is None else trail[2] + 1
        new = model.enough(state, transitions, taken) if self._reduces else transitions
        if taken:
            new = [transition for transition in new if transition not in taken]
        can_stay = any(transition.choice == last for transition in new)
        for transition in reversed(new):
            entry = (state & transition.keep | transition.bits, (trail, transition, depth), state, transition.choice)
            (self.later if can_stay and transition.choice != last else self.now).append(entry)
        if len(taken) + len(new) < len(transitions):
            self._reduced[state] = (trail, last, transitions, taken + new)
        elif (not transitions or (model.delays and state & model.layout.asleep)) and (
            pause := model.pause(state, trail)
        ):
            entry = (state & pause.keep | pause.bits, (trail, pause, depth), state, last)
            (self.later if transitions else self.now).append(entry)

    def refill(self) -> None:
        """Before the walk ends, it takes the steps that it left out and that have since turned out to be needed."""
        while not self.later and not self.now and self._checked_at != self._model.conflicts_known:
            self._checked_at = self._model.conflicts_known
            reduced, self._reduced = self._reduced, {}
            for count, (state, way) in enumerate(reduced.items()):
                self.branch(state, *way)
                if count % STATES_PER_BREATH == 0:
                    self._model.setting.budget.check_now()
        self.now += self.later
        self.later.clear()


def walk(model: Model, visit: Visitor | None = None) -> Iterator[Ending | Breath]:
    """Gives each way of ending once, and a breath every so often so that its caller can do something else.

    A visitor is shown every order of contended steps, and not only enough of them to reach every outcome.
    """
    if model.over_at_start:
        yield Ending(model.page_at_start, bool(model.start & model.deadlocked), True, None)
        return
    budget, check = model.setting.budget, model.setting.check
    ready_in, transition_of = model.ready, model.transition
    # For each state met: a trail to it, and the states that lead to it.
    visited: dict[int, tuple[Trail, list[int]]] = {}
    page_ends: set[int] = set()
    endings: set[tuple[Shown, bool, bool]] = set()
    frontier = _Frontier(model, reduces=visit is None)
    now, steps = frontier.now, budget.steps
    while now:
        state, trail, origin, last = now.pop()
        depth = 0 if trail is None else trail[2]
        while True:
            if check is not None:
                check(model, state, trail)
            latest = None if trail is None else trail[1]
            if latest is not None and latest.page is not None:
                ending = (latest.page, bool(state & model.deadlocked), latest.final)
                if origin is not None:
                    page_ends.add(origin)
                if ending not in endings:
                    endings.add(ending)
                    yield Ending(*ending, trail)
            if state in visited or (latest is not None and latest.final):
                break
            if steps != budget.steps:
                steps = budget.steps
                yield Breath.AFTER_STEPS
            transitions = []
            for actor in ready_in(state):
                transition = transition_of(state, actor, trail)
                if not transition.matters:
                    if visit is not None and not transition.went_first:
                        visit(model, state, trail, [transition])
                    transition.went_first = True
                    depth += 1
                    state, trail = state & transition.keep | transition.bits, (trail, transition, depth)
                    if depth % STATES_PER_BREATH == 0:
                        budget.check_now()
                        yield Breath.COUNTED
                    break
                transitions.append(transition)
            else:
                visited[state] = (trail, [])
                if visit is not None:
                    visit(model, state, trail, transitions)
                frontier.branch(state, trail, last, transitions, [])
                budget.states += 1
                if budget.states % STATES_PER_BREATH == 0:
                    budget.check_now()
                    yield Breath.COUNTED
                break
        if origin is not None and state in visited:
            visited[state][1].append(origin)
        if not now:
            frontier.refill()
    if model.page_at_start is None:
        yield from _endless(visited, page_ends)


def _endless(visited: dict[int, tuple[Trail, list[int]]], page_ends: set[int]) -> Iterator[Ending]:
    """Finds a state in which the page is still running, and from which no schedule ends it."""
    can_end = list(page_ends)
    for state in can_end:
        for origin in visited[state][1]:
            if origin not in page_ends:
                page_ends.add(origin)
                can_end.append(origin)
    for state, (trail, _) in visited.items():
        if state not in page_ends and not _page_ended(trail):
            yield Ending(None, False, True, trail)
            return


def _page_ended(trail: Trail) -> bool:
    while trail is not None and trail[1].page is None:
        trail = trail[0]
    return trail is not None

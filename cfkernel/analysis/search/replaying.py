"""Brings a real machine to a state of the model, by the steps that lead there: a generator cannot be copied."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.analysis.search.packing import Trail
from cfkernel.analysis.search.world import World


class Replayer:
    def __init__(self, new_world: Callable[[], World]) -> None:
        self._new_world = new_world
        self.world = world = new_world()
        named = len(world.encoder.named)
        self.root_parts = world.root_parts()
        self._root_names_objects = len(world.encoder.named) > named
        self._at: Trail = None

    def reach(self, trail: Trail) -> World:
        """Goes onwards if the machine stands on the trail, and otherwise from the start."""
        at, transitions, link = self._at, [], trail
        while link is not None and not (at is not None and link[0] is at[0] and link[1] is at[1]):
            transitions.append(link[1])
            link = link[0]
        if link is None and at is not None:
            self.world = self._new_world()
            if self._root_names_objects:
                self.world.root_parts()
        world, self._at = self.world, trail
        for transition in reversed(transitions):
            if transition.footprint.names_objects:
                world.step_again(transition.choice, transition.footprint)
                continue
            for _ in range(max(1, transition.footprint.steps)):
                world.setting.budget.check()
                world.repeat(transition.choice)
        return world

    def moved_to(self, trail: Trail) -> None:
        """Its caller has taken the trail's last step on the machine."""
        self._at = trail

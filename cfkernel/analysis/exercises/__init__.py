"""Judging an answer over every schedule, and the goals of puzzles. See docs/exercises.md."""

from cfkernel.analysis.exercises.goals import Goal
from cfkernel.analysis.exercises.judge import check
from cfkernel.analysis.exercises.rules import Rules
from cfkernel.analysis.exercises.verdict import Verdict

__all__ = ["Goal", "Rules", "Verdict", "check"]

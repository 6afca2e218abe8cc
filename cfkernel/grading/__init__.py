"""Marks a folder of notebooks by the teacher's rules. See docs/grading.md."""

from cfkernel.grading.exercises import Exercise, read_exercises
from cfkernel.grading.marking import Marks, mark_class
from cfkernel.grading.notebooks import answers_in, gist, is_blank, read_cells
from cfkernel.grading.submissions import Handins
from cfkernel.grading.teacher import Teacher
from cfkernel.grading.workers import Limits, Mark
from cfkernel.session.saved_cells import Cell

__all__ = [
    "Cell",
    "Exercise",
    "Handins",
    "Limits",
    "Mark",
    "Marks",
    "Teacher",
    "answers_in",
    "gist",
    "is_blank",
    "mark_class",
    "read_cells",
    "read_exercises",
]

"""Marks a folder of notebooks by the teacher's rules. See docs/grading.md."""

from cfkernel.grading.marking import Marks, mark_class
from cfkernel.grading.notebooks import read_exercises, read_submissions
from cfkernel.grading.workers import Limits, Mark

__all__ = ["Limits", "Mark", "Marks", "mark_class", "read_exercises", "read_submissions"]

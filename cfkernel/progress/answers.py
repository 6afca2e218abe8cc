"""Ties a verdict to the answer that it judged. `highlighter/src/answers.js` is this file's twin in the browser."""

import zlib
from collections.abc import Iterable
from typing import Literal

from cfkernel.grading.editions import is_starter
from cfkernel.grading.notebooks import is_blank

# A verdict's output has this type beside its HTML. docs/outputs.md describes it.
VERDICT = "application/vnd.cfkernel.verdict+json"
Standing = Literal["current", "changed", "missing", "doubled"]


def digest(answer: str) -> int:
    """Line ends, and blanks round the whole, make no difference. JavaScript's strings are UTF-16."""
    return zlib.crc32(answer.replace("\r\n", "\n").strip(" \t\n").encode("utf-16-le", "surrogatepass"))


def contenders(exercise: str, answers: list[str]) -> list[str]:
    """As in marking, blanks and the course's starters give way to an answer that was worked on."""
    if len(answers) < 2:
        return answers
    return [each for each in answers if not is_blank(each) and not is_starter(exercise, each)] or answers


def standing(judged: int, answers: Iterable[str]) -> Standing:
    """Of a verdict on the answer with that digest, where the notebook now has these answers to its exercise."""
    present = set(map(digest, answers))
    if len(present) != 1:
        return "doubled" if present else "missing"
    return "current" if judged in present else "changed"

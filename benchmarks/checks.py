"""Every `%cfcheck` of the course, on its solution, in a warm process."""

from collections.abc import Iterator
from functools import partial

from course.lessons import NAMES, Reader, lesson

from benchmarks import Figure, Row, best_time
from cfkernel.analysis.exercises import check

ONLY_WHEN_NAMED = True


def _pass(rules: str, solution: str, reader: Reader) -> None:
    verdict = check(rules, solution, **reader.set_up)
    assert verdict.reason == "ok", verdict.message


def rows() -> Iterator[Row]:
    for name in NAMES:
        reader = Reader()
        for code in lesson(name).code("cfml", "given", "solution"):
            if code.kind != "solution":
                reader.read(code)
                continue
            rules = lesson(name).part("check", code.exercise).text
            seconds = best_time(partial(_pass, rules, code.text, reader), repeats=2)
            yield Row(f"Checking the solution of `{code.exercise}`, in {name}", Figure(seconds), target="1 s")

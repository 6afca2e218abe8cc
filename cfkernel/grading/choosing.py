"""Which of a learner's answers to one exercise is the one that they worked on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cfkernel.grading.notebooks import gist, is_blank
from cfkernel.grading.submissions import Answer
from cfkernel.grading.workers import Mark
from cfkernel.messages import say


def likely_starter(learners: Iterable[Sequence[Answer]], mark_of: Callable[[Answer], Mark]) -> str | None:
    """The gist of the failing answer that most learners have beside another, if several do."""
    written = ([answer for answer in answers if not is_blank(answer.text)] for answers in learners)
    several = (answers for answers in written if len({gist(each.text) for each in answers}) > 1)
    failing = ({gist(each.text) for each in answers if mark_of(each).status == "failed"} for answers in several)
    commonest = Counter(text for texts in failing for text in sorted(texts)).most_common(1)
    return next((text for text, count in commonest if count > 1), None)


def chosen_mark(
    id: str,
    answers: Sequence[Answer],
    problem: str,
    is_starter: Callable[[str], bool] | None,
    likely: str | None,
    mark_of: Callable[[Answer], Mark],
) -> Mark:
    """`problem` is the submission's. With no `is_starter`, the starter is not known, and may be `likely`."""
    written = [answer for answer in answers if not is_blank(answer.text)]
    worked = [answer for answer in written if is_starter is None or not is_starter(answer.text)]
    if not worked:
        # The work may be in the notebook that cannot be read.
        if problem:
            return Mark("unreadable", "", problem)
        if not answers:
            return Mark("missing", "", say("grade.missing", id=id))
        if blank := [answer for answer in answers if answer not in written]:
            return Mark("blank", "", say("grade.blank", place=blank[0].place), blank[0].text.strip() or None)
        return replace(mark_of(written[0]), note=say("grade.untouched"))

    kept = worked
    if is_starter is None:
        kept = [answer for answer in kept if gist(answer.text) != likely] or kept
        if any(answer.was_run for answer in kept):
            kept = [answer for answer in kept if answer.was_run or mark_of(answer).status != "failed"]
    kept = [answer for answer in kept if answer.usual] or kept
    if len({gist(answer.text) for answer in kept}) > 1:
        said = say("grade.conflict", id=id, places=_places(kept))
        return Mark("doubled", "", said if is_starter else f"{said} {say('grade.conflict.starters')}")
    # One text can be handed in under two editions.
    chosen = min(kept, key=lambda answer: mark_of(answer).status != "passed")
    if others := [answer for answer in worked if gist(answer.text) != gist(chosen.text)]:
        return replace(mark_of(chosen), note=say("grade.chosen", place=chosen.place, others=_places(others)))
    return mark_of(chosen)


def _places(answers: Sequence[Answer]) -> str:
    return "; ".join(answer.place for answer in answers)

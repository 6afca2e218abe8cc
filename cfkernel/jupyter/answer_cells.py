"""Which cells hold answers, as far as a kernel can know, and the verdicts that are shown about them."""

from collections.abc import Iterable
from dataclasses import dataclass

from cfkernel.analysis.exercises import Rules, Verdict
from cfkernel.grading.editions import starters_of
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.progress.answers import contenders, digest, standing
from cfkernel.session.magic_lines import answer_in
from cfkernel.view.exercises import verdict_output


@dataclass(frozen=True, slots=True)
class _Shown:
    cell: str
    area: Area
    rules: Rules
    verdict: Verdict
    answer: int


class AnswerCells:
    """A kernel hears of a cell only when it is run, and of its deletion only from JupyterLab and Notebook.

    So it cannot tell a second cell with an exercise's id from one that has gone. Of those that were worked on,
    it judges the one run last.
    """

    def __init__(self) -> None:
        # By cell and exercise, in the order of running. Where cells have no ids, all count as one.
        self._answers: dict[tuple[str | None, str], str] = {}
        self._shown: list[_Shown] = []

    def latest(self, exercise: str) -> str | None:
        return next(reversed(contenders(exercise, self._to(exercise))), None)

    def keep(self, cell: str | None, exercise: str, answer: str) -> None:
        self._answers.pop((cell, exercise), None)
        self._answers[cell, exercise] = answer

    def before_run(self, cell: str | None, text: str, deleted: Iterable[str]) -> None:
        """An answer counts from here, as it does in marking, even if its cell then fails or is interrupted."""
        gone, before = {cell, *deleted} - {None}, list(self._answers.items())
        self._answers = {key: answer for key, answer in before if key[0] not in gone}
        self._shown = [each for each in self._shown if each.cell not in gone]
        if found := answer_in(text):
            self.keep(cell, *found)
        if before != list(self._answers.items()):
            for each in self._shown:
                each.area.draw(self._output(each.rules, each.verdict, each.answer))

    def show(self, rules: Rules, verdict: Verdict, answer: str, area: Area, frontend: Frontend) -> None:
        """With no cell ids the outputs are a transcript, where a verdict stays under the code that it was about."""
        area.settle(self._output(rules, verdict, digest(answer)))
        if frontend.cell_id is not None:
            self._shown.append(_Shown(frontend.cell_id, area, rules, verdict, digest(answer)))

    def _to(self, exercise: str) -> list[str]:
        return [answer for (_, each), answer in self._answers.items() if each == exercise]

    def _output(self, rules: Rules, verdict: Verdict, judged: int) -> dict[str, str]:
        answers = self._to(rules.id)
        has_rival = standing(judged, answers) == "doubled"
        kept = contenders(rules.id, answers)
        unworked = {digest(each) for each in (*starters_of(rules.id), *(each for each in answers if each not in kept))}
        return verdict_output(rules, verdict, judged, standing(judged, kept[-1:]), unworked, has_rival=has_rival)

"""`%%cfexercise` keeps an answer, and `%cfcheck` judges it."""

import time

from cfkernel.analysis.exercises import Rules, check
from cfkernel.analysis.exercises.staging import file_of
from cfkernel.jupyter.answer_cells import AnswerCells
from cfkernel.jupyter.failures import failure
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.messages import say
from cfkernel.session import Session, UsageError
from cfkernel.session.components import component_file
from cfkernel.view import errors, output, saved
from cfkernel.view.exercises import reminder, title

_QUIET_SECONDS = 0.5


class Exercises:
    """A check sees `%%cfc`, `%%cffile` and `%%cfsql` cells, and no other answer's component, as marking does."""

    def __init__(self, session: Session) -> None:
        self.answers = AnswerCells()
        self.given: dict[str, str] = {}
        self._components: dict[str, str] = {}
        self._sql: dict[str, str] = {}
        # The components that are answers, for which no fix is offered.
        self.answer_files: frozenset[str] = frozenset()
        self._session = session

    def keep_answer_component(self, name: str) -> None:
        self.answer_files |= {file_of(name)}

    def keep_component(self, name: str, text: str) -> None:
        self.keep_file(component_file(name), text)

    def keep_file(self, name: str, text: str) -> None:
        # Names ignore case, so the latest spelling must come last.
        self._components.pop(f"/{name}", None)
        self._components[f"/{name}"] = text
        self.answer_files -= {name.lower()}

    def keep_sql(self, cell_id: str | None, text: str) -> None:
        """A cell that is run again counts once, in its first place."""
        self._sql[cell_id or text] = text

    def check(self, rules: Rules, frontend: Frontend) -> None:
        if (answer := self.answers.latest(rules.id)) is None:
            raise UsageError(say("check.no-answer", id=rules.id))
        area, began = Area(frontend), time.monotonic()

        def progress(share: float) -> None:
            if time.monotonic() - began > _QUIET_SECONDS:
                area.draw(output.remarks([say("check.progress", id=rules.id, share=f"{share:.0%}")]))

        try:
            verdict = check(
                rules,
                answer,
                mocks=self._session.mocks.all(),
                components=self._components,
                given=self.given,
                sql=self._sql.values(),
                folder=self._session.components.folder,
                progress=progress,
                host=self._session.host,
            )
        except BaseException:
            area.draw({})
            raise
        self.answers.show(rules, verdict, answer, area, frontend)
        if verdict.witness is not None:
            Area(frontend).settle(saved.bundle(verdict.witness.trace()))
        if verdict.status != "passed":
            heading = title(rules, verdict)
            said = reminder(rules, verdict)
            report = said if verdict.error is None else errors.report(verdict.error, emphasis=True)
            raise failure("CheckFailed" if verdict.status == "failed" else "CheckUndecided", heading, report)

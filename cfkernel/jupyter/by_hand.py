"""The outputs of `%%cfstep` and `%%cfexplore`, which go on answering the learner after their cell has returned."""

import asyncio
from collections.abc import Callable, Sequence

from cfkernel.analysis.exercises import Goal
from cfkernel.analysis.search import Budget, explore
from cfkernel.analysis.stepping import Stepper
from cfkernel.jupyter.failures import cfml_failure, failure
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.jupyter.live import LiveControls
from cfkernel.messages import say
from cfkernel.session import Scenario
from cfkernel.view import saved
from cfkernel.view.errors import bug_report
from cfkernel.view.exploration import ExplorationView, progress_bundle
from cfkernel.view.stepping import steppable_trace, stepped_trace
from cfkernel.view.summary import Json

# The kernel never hears that a cell was deleted, and each control holds a copy of the notebook's state.
MOST_CONTROLS = 50
COPY_SECONDS = 0.25
_QUIET_SECONDS = 0.4


class _Controls:
    """A live widget in a slot, over a saved copy that is renewed after each move."""

    def __init__(self, stepper: Stepper | None, search: ExplorationView | None) -> None:
        self._stepper = stepper
        self._search = search
        self._outcome = 0
        self._widget: LiveControls | None = None
        self._renewal: asyncio.TimerHandle | None = None

    def show(self, frontend: Frontend, area: Area) -> None:
        if frontend.cell_id is None:
            # A terminal, or nbconvert: nobody will click, and an open widget would be saved with the notebook.
            area.settle(self._saved())
            return
        loop = asyncio.get_running_loop()
        self._widget = LiveControls(
            # JupyterLab may send a widget's messages to another OS thread.
            lambda request: loop.call_soon_threadsafe(self._answer, request),
            search=self._search.content if self._search else None,
            shown={"trace": steppable_trace(self._stepper)} if self._stepper else {},
        )
        area.settle(self._widget.slot())
        self._copy = Area(frontend)
        self._renew_copy()

    def close(self) -> None:
        if self._widget is not None:
            self._renew_copy()
            self._widget.close()
            self._widget = None

    def _saved(self) -> dict[str, str]:
        trace = stepped_trace(self._stepper) if self._stepper else {}
        if self._search is None:
            return saved.bundle(trace)
        return self._search.bundle({"outcome": self._outcome, "trace": trace} if trace else None)

    def _renew_copy(self) -> None:
        if self._widget is not None:
            self._copy.draw(self._widget.as_copy(self._saved()))

    def _answer(self, request: Json) -> None:
        if self._widget is None:
            return
        try:
            shown = self._carry_out(request)
        except Exception as fault:
            shown = self._widget.shown | {"fault": bug_report(fault)}
        if shown is None:
            return
        # A widget does not send a value that equals the last one, and the browser may have moved on since.
        self._widget.shown = shown | {"answer": self._widget.shown.get("answer", 0) + 1}
        if self._renewal is not None:
            self._renewal.cancel()
        self._renewal = asyncio.get_running_loop().call_later(COPY_SECONDS, self._renew_copy)

    def _carry_out(self, request: Json) -> Json | None:
        """Returns what to show next."""
        search = self._search
        match request:
            case {"type": "open", "outcome": int(index)} if search:
                return {"outcome": index, "trace": search.trace(index)}
            case {"type": "take-over", "outcome": int(index), "n": int(event)} if search:
                result = search.result
                self._outcome = index
                self._stepper = Stepper(result.scenario, result.seed, result.outcomes[index].trail)
                self._stepper.go_back_to(event)
            case _ if self._stepper and (move := _move(self._stepper, request)):
                move()
            case _:
                return None
        return {"outcome": self._outcome, "trace": steppable_trace(self._stepper)}


def _move(stepper: Stepper, request: Json) -> Callable[[], None] | None:
    moves: dict[str, Callable[[], None]] = {
        "step": lambda: stepper.step(request["thread"]),
        "run": lambda: stepper.run_thread(request["thread"]),
        "go-back": lambda: stepper.go_back_to(request["n"]),
        "pass-time": stepper.pass_time,
        "finish": stepper.run_to_end,
        "undo": stepper.undo,
        "restart": stepper.restart,
    }
    return moves.get(request.get("type", ""))


class ByHand:
    """Keeps the controls of each cell until that cell is run again."""

    def __init__(self) -> None:
        self._controls: dict[str | None, _Controls] = {}

    def step(self, scenario: Scenario, frontend: Frontend, goal: Goal | None) -> None:
        self._show(_Controls(Stepper(scenario, goal=goal), None), frontend, Area(frontend))

    def explore(self, scenario: Scenario, frontend: Frontend, seconds: float, guesses: Sequence[str]) -> None:
        area = Area(frontend)

        def report(share: float) -> None:
            if share * seconds > _QUIET_SECONDS:
                area.draw(progress_bundle(share, seconds))

        try:
            result = explore(scenario, Budget(seconds, report=report))
            if result.error is not None:
                raise cfml_failure(result.error)
            view = ExplorationView(result, seconds, guesses)
        except BaseException:
            area.draw({})
            raise
        self._show(_Controls(None, view), frontend, area)
        if result.stopped == "interrupt":
            # The cells that are queued behind this one must stop too.
            raise failure("KeyboardInterrupt", say("explore.interrupted"))

    def forget(self, frontend: Frontend) -> None:
        if controls := self._controls.pop(frontend.cell_id, None):
            controls.close()

    def _show(self, controls: _Controls, frontend: Frontend, area: Area) -> None:
        controls.show(frontend, area)
        self._controls[frontend.cell_id] = controls
        if len(self._controls) > MOST_CONTROLS:
            self._controls.pop(next(iter(self._controls))).close()

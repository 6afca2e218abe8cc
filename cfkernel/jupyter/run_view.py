"""The outputs of one run, from its first step until its last thread ends."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from cfkernel.analysis.findings import Findings
from cfkernel.jupyter.frontend import Area, Frontend
from cfkernel.jupyter.interrupts import interrupt_held
from cfkernel.jupyter.results import page_bundle
from cfkernel.messages import say
from cfkernel.session import Run
from cfkernel.session.run import mask_for
from cfkernel.view import errors, output, saved, text
from cfkernel.view.findings import trace_with_findings, with_findings
from cfkernel.view.summary import Json
from cfkernel.view.wording import duration

if TYPE_CHECKING:
    from cfkernel.jupyter.live import LiveWidget

FRAME_SECONDS = 0.1
COPY_SECONDS = 2.0
_MOST_LOG_LINES = 1_000
# Each drawing sends an output whole, so a large one is drawn less often.
_CHARACTERS_A_SECOND = 300_000


class RunView:
    """Make it before the run's first step, which its findings must not miss."""

    def __init__(self, run: Run, frontend: Frontend, *, with_player: bool, on_stop: Callable[[], object]) -> None:
        self.run = run
        self._findings = Findings(run)
        self.fast_forwarded_ms = 0.0
        self._frontend = frontend
        self._with_player = with_player
        self._on_stop = on_stop
        self._notices, self._output, self._player, self._copy, self._remarks = (Area(frontend) for _ in range(5))
        self._widget: LiveWidget | None = None
        self._returned = False
        self._error_was_raised = False
        self._notices_shown = self._copied_events = 0
        self._next_frame = self._next_text = self._next_copy = 0.0

    def refresh(self) -> None:
        """Shows what is new, if a drawing is due."""
        if not self._frontend.redraws:
            return
        now = time.monotonic()
        if now >= self._next_text:
            self._next_text = now + max(FRAME_SECONDS, self._draw_text() / _CHARACTERS_A_SECOND)
        if now >= self._next_frame and self._has_player:
            self._next_frame = now + FRAME_SECONDS
            widget = self._fed_widget()
            if not self._returned:
                self._output.reserve()
                self._player.draw(widget.reference())
            elif now >= self._next_copy and len(self.run.trace["events"]) != self._copied_events:
                self._copy.draw(widget.as_copy(self._saved_player()))

    def cell_returns(self) -> None:
        self._notices.settle(self._masked_remarks(self.run.notices))
        self._output.settle(page_bundle(self.run))
        if self._has_player:
            self._settle_player()
        self._error_was_raised = self.run.error is not None
        self._remarks.settle(self._remarks_bundle())
        if not self.run.ended:
            # An output cannot be added once its cell has returned, and the threads may yet log or fail.
            self._remarks.reserve()
        self._notices_shown = len(self.run.notices)
        self._returned = True

    def close(self) -> None:
        """The last drawing, once the cell has returned and the run has ended."""
        self._draw_text()
        if self._widget is not None:
            self._fed_widget()
            self._copy.draw({})
            self._player.draw(self._saved_player())
            self._close_widget()

    @property
    def _trace(self) -> Json:
        return trace_with_findings(self.run, self._findings)

    @property
    def _has_player(self) -> bool:
        return self._with_player and self.run.has_threads

    def _settle_player(self) -> None:
        if not self._frontend.redraws:
            self._player.settle({"text/plain": text.table(self._trace)})
        elif self.run.ended:
            self._player.settle(self._saved_player())
            self._close_widget()
        else:
            widget = self._fed_widget()
            self._player.settle(widget.slot())
            self._copy.settle(widget.as_copy(self._saved_player()))

    def _draw_text(self) -> int:
        """Returns how many characters that took."""
        page = {}
        if not self._returned:
            self._notices.draw(self._masked_remarks(self.run.notices))
            page = page_bundle(self.run)
            self._output.draw(page)
        if remarks := self._remarks_bundle():
            if not self._returned:
                self._output.reserve()
            self._remarks.draw(remarks)
        return sum(map(len, [*page.values(), *remarks.values()]))

    def _fed_widget(self) -> LiveWidget:
        if self._widget is None:
            # The widget packages are slow to import, and a run that ends before its first frame needs none of them.
            with interrupt_held():
                from cfkernel.jupyter.live import LiveWidget
            self._widget = LiveWidget()
            self._widget.on_stop(self._on_stop)
        self._widget.show(self._trace)
        return self._widget

    def _close_widget(self) -> None:
        if self._widget is not None:
            self._widget.close()
            self._widget = None

    def _saved_player(self) -> dict[str, str]:
        trace = self._trace
        bundle = saved.bundle(trace, self._widget.key if self._widget else None)
        self._copied_events = len(trace["events"])
        self._next_copy = time.monotonic() + max(COPY_SECONDS, len(bundle["text/html"]) / _CHARACTERS_A_SECOND)
        return bundle

    def _remarks_bundle(self) -> dict[str, str]:
        run = self.run
        lines = list(run.logs[-_MOST_LOG_LINES:])
        if earlier := len(run.logs) - len(lines):
            lines.insert(0, say("notice.earlier-logs", count=earlier))
        if self.fast_forwarded_ms:
            gaps = duration(round(self.fast_forwarded_ms, -3))
            lines.append(say("notice.fast-forward", time=gaps))
        if self._returned:
            lines += run.notices[self._notices_shown :]
        if not self._with_player and run.unnoticed_errors:
            lines.append(errors.unnoticed_report(run.unnoticed_errors))
        if self._returned and run.error is not None and not self._error_was_raised:
            lines.append(errors.report(run.error))
        findings = self._trace["findings"] if run.page_done and not self._has_player else []
        return with_findings(self._masked_remarks(lines), findings)

    def _masked_remarks(self, lines: list[str]) -> dict[str, str]:
        return output.remarks(lines, mask_for(self.run)) if lines else {}

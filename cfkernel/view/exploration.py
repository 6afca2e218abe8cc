"""A search as a notebook output: its verdict, and a run to watch for each outcome."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from html import escape

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.findings import Finding, Findings
from cfkernel.analysis.search import Exploration, Outcome
from cfkernel.analysis.search.explorer import seed_of
from cfkernel.analysis.search.harmless import as_judged
from cfkernel.messages import say
from cfkernel.session import Scenario
from cfkernel.trace.masking import Masker
from cfkernel.view.embed import recording
from cfkernel.view.findings import explained, finding_lines, harmless_lines
from cfkernel.view.static import findings_html, html_table, literal, paragraph
from cfkernel.view.story import Stories, story_html, story_text
from cfkernel.view.summary import Json
from cfkernel.view.verdict import label, listed, prediction_lines, verdict, verdict_text
from cfkernel.view.wording import duration, one_line

# Each kept run has to be played again first, and the learner has already waited for the search.
TRACE_BUDGET = 2_000_000
TRACE_SECONDS = 2.0
_HURRIED_SECONDS = 0.1
LINE_BUDGET = 1_000_000
_BAR_PIXELS = 360
_CHIP = "display:inline-block;margin:2px;padding:0 8px;border:1px solid #8888;border-radius:6px"
# Showing outcomes as they come must take little from the search.
_MOST_SO_FAR, _TRACING_SHARE, _LONGEST_TRACED = 12, 0.1, 5000


class ExplorationView:
    def __init__(self, result: Exploration, budget_seconds: float, guesses: Sequence[str] = ()) -> None:
        self.result = result
        self.content = verdict(result, budget_seconds, guesses)
        self._secrets: set[str] = set()
        self._stories = Stories(result, guesses)
        self._first_story: Json | None = None
        self._keep_what_fits()
        if self._secrets:
            masked = verdict(result, budget_seconds, guesses, Masker(self._secrets).text)
            self.content["prediction"] = masked["prediction"]
            for row, relabelled in zip(self.content["outcomes"], masked["outcomes"], strict=True):
                row.update(relabelled)

    def replay_line(self, index: int) -> str:
        return (
            f"%%cfml --schedule {self.result.outcomes[index].schedule}"
            + " --network" * self.result.scenario.options.network
        )

    def trace(self, index: int) -> Json:
        trace = self._played(index)[0]
        return trace | {"story": self._stories.of(index, trace, self._secrets)}

    def _played(self, index: int) -> tuple[Json, list[Finding]]:
        execution = Execution(self.result.scenario, self.result.seed, traced=True)
        findings = Findings(execution.run)
        execution.follow(self.result.outcomes[index].trail)
        played = explained(execution.run, findings, partial(as_judged, self.result))
        self._secrets |= execution.run.traffic.secrets
        return played

    def _keep_what_fits(self) -> None:
        """First the outcomes that have findings, then the others in the order in which they are shown."""
        rows, findings = self.content["outcomes"], self.content["findings"]
        shown = sorted(entry for group in self.content["groups"] for entry in enumerate(group["outcomes"]))
        order = dict.fromkeys([*(finding["outcome"] for finding in findings), *(index for _, index in shown)])
        room = LINE_BUDGET
        for index in order:
            if room > 0:
                rows[index]["replay"] = self.replay_line(index)
                room -= len(rows[index]["replay"])
        hurried = self.result.stopped == "interrupt" and self.result.scenario.host.hurries_after_stop
        room, deadline = TRACE_BUDGET, time.monotonic() + (_HURRIED_SECONDS if hurried else TRACE_SECONDS)
        # People press the interrupt button twice, and that must not lose the search.
        with suppress(KeyboardInterrupt):
            for index in order:
                if room > 0 and time.monotonic() < deadline:
                    rows[index]["trace"], found = self._played(index)
                    room -= len(json.dumps(rows[index]["trace"]))
                    self._mask_as_traced(index, found)
            if hurried:
                return
            self._first_story = self._stories.first()
            self._stories.add_to(((at, rows[at]["trace"]) for at in order if "trace" in rows[at]), self._secrets)

    def _mask_as_traced(self, index: int, found: list[Finding]) -> None:
        """Only a traced run knows the credentials that a struct holds and no request has sent."""
        traced = {(index, finding.kind, finding.line, finding.moment): finding.as_json() for finding in found}
        for entry in self.content["findings"]:
            entry.update(traced.get((entry["outcome"], entry["kind"], entry["line"], entry["moment"]), {}))

    def bundle(
        self, taken_over: Json | None = None, live: Json | None = None, *, fixable: bool = False
    ) -> dict[str, str]:
        """`taken_over` is `{outcome, trace}`: a run that the learner went on with by hand."""
        shown = {"search": self.content | {"takenOver": taken_over}, "live": live, "fixable": fixable}
        text = verdict_text(self.content, self.replay_line) + story_text(self._first_story)
        return recording(self._static(), text, shown)

    def _static(self) -> str:
        content = self.content
        parts = [
            paragraph(f"<strong>{escape(content['title'])}</strong>"),
            paragraph(escape(" ".join(content["notes"]))),
        ]
        parts += [paragraph(literal(line)) for line in prediction_lines(content)]
        for group in content["groups"]:
            rows, more = listed(content, group, self.replay_line)
            parts.append(html_table([group["title"], say("tally.replay")], [[*map(literal, row)] for row in rows]))
            parts.append(paragraph(escape(more)) if more else "")
        for part in content["shortfall"]:
            parts.append(paragraph(f"<strong>{escape(part['title'])}</strong>"))
            parts += [paragraph(literal(line) if "$" in line else escape(line)) for line in part["lines"]]
        parts += [
            findings_html(finding_lines(content["findings"], content["outcomes"])),
            findings_html(harmless_lines(content["findings"]), calm=True),
            story_html(self._first_story),
            paragraph(f"<em>{escape(say('explore.static'))}</em>"),
        ]
        return "".join(parts)


class SearchProgress:
    """A bar, and the latest outcomes, while a search goes on."""

    def __init__(self, scenario: Scenario, budget_seconds: float) -> None:
        self._scenario = scenario
        self._seconds = budget_seconds
        self._found: list[Outcome] = []
        self._traced: set[int] = set()
        self._tracing_seconds = 0.0
        self._secrets: set[str] = set()

    def add(self, outcome: Outcome) -> None:
        self._found.append(outcome)

    def bundle(self, share: float) -> dict[str, str]:
        seconds = share * self._seconds
        text = say("explore.progress", seconds=int(seconds), budget=duration(self._seconds * 1000))
        bar = (
            f'<div data-role="progress" style="max-width:{_BAR_PIXELS}px;background-color:#8884;border-radius:7px">'
            f'<div style="width:{share:.1%};height:14px;background-color:#2f7fdc;border-radius:7px"></div></div>'
        )
        html = bar + paragraph(escape(text))
        if labels := self._labels(seconds):
            heading = say("hunt.so-far", count=f"{len(self._found):,}")
            chips = "".join(f' <span style="{_CHIP}">{literal(each)}</span>' for each in labels)
            html, text = html + paragraph(escape(heading) + chips), f"{text}\n{heading} {'; '.join(labels)}"
        return {"text/html": f"<div>{html}</div>", "text/plain": text}

    def _labels(self, seconds: float) -> list[str]:
        """Only a traced run knows the credentials in an output, so an outcome is shown once it has had one."""
        for index in reversed(range(len(self._found))[-_MOST_SO_FAR:]):
            outcome = self._found[index]
            affordable = self._tracing_seconds < seconds * _TRACING_SHARE and len(outcome.trail) <= _LONGEST_TRACED
            if affordable and index not in self._traced:
                began = time.monotonic()
                run = Exploration(self._scenario, seed_of(self._scenario)).replay(outcome).run
                if run.trace:
                    self._secrets |= run.traffic.secrets
                self._traced.add(index)
                self._tracing_seconds += time.monotonic() - began
        mask = Masker(self._secrets).text
        return [one_line(label(self._found[index], mask), 60) for index in sorted(self._traced)[-_MOST_SO_FAR:]]

"""The outcomes of one cell over many seeds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cfkernel.machine.driver import Slices
from cfkernel.messages import say
from cfkernel.session.run import ErrorReport, Run, error_report, mask_for, shown_message
from cfkernel.values.usage import UsageError


@dataclass(frozen=True, slots=True)
class Outcome:
    """`seed` is the first that gave it. `replay` and `trace` are that run's."""

    output: str
    error: dict[str, Any] | None
    count: int
    seed: int
    replay: str
    trace: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Tally:
    """The commonest outcome comes first."""

    runs: int
    outcomes: list[Outcome]


def _refuse_past_limit(run: Run, number: int) -> None:
    """Reaching a limit takes seconds, and each of the other runs might take as long."""
    error = run.error
    if error is not None and error.type == "limit":
        where = say("limit.tally.line", line=error.position.line_from(run.source)) if error.position else ""
        cause = " ".join(filter(None, (error.shown_message, where, error.hint)))
    elif run.left_busy:
        cause = run.left_busy
    else:
        return
    raise UsageError(say("limit.tally", number=number, seed=run.seed, cause=cause))


def count_outcomes(
    run_once: Callable[[int, bool], Slices[Run]], seeds: range, progress: Callable[[int], None] | None = None
) -> Slices[Tally]:
    """`run_once` takes a seed, and whether to keep a trace."""
    counts: Counter[object] = Counter()
    first_seeds: dict[object, int] = {}
    for done, seed in enumerate(seeds, 1):
        run = yield from run_once(seed, False)
        _refuse_past_limit(run, done)
        key = (run.shown_output, run.error and (run.error.type, run.error.message))
        counts[key] += 1
        first_seeds.setdefault(key, seed)
        if progress is not None:
            progress(done)
        yield 0
    outcomes = []
    for found, count in counts.most_common():
        run = yield from run_once(first_seeds[found], True)
        trace = run.trace
        mask, error = mask_for(run), error_report(run.error, run.source)
        error = error and ErrorReport(error | {"message": mask(error["message"])}, mask(shown_message(error)))
        outcomes.append(Outcome(mask(run.shown_output), error, count, run.seed, trace["replay"], trace))
    return Tally(len(seeds), outcomes)

"""What a search found, in the words that the player, the static HTML and the terminal all show."""

from collections.abc import Callable, Sequence

from cfkernel.analysis.search import Exploration, Outcome, shortfall
from cfkernel.analysis.search.collector import ENDLESS, MOST_OUTCOMES
from cfkernel.messages import say
from cfkernel.session.run import shown_message
from cfkernel.view.findings import finding_lines, harmless_lines
from cfkernel.view.summary import Json
from cfkernel.view.wording import duration, error_text, one_line

_LABEL_LENGTH = 300
MOST_ROWS = 24
_MOST_NAMED = 12
# A longer schedule would fill a terminal.
_LONGEST_LINE = 2_000
_HANGS = {ENDLESS: "explore.endless", "deadlock": "step.deadlock"}


def verdict(
    result: Exploration, budget_seconds: float, guesses: Sequence[str] = (), mask: Callable[[str], str] = str
) -> Json:
    """Groups and findings name an outcome by its place in `outcomes`, which is its place in `result.outcomes`."""
    outcomes = [{"label": label(outcome, mask), "failed": outcome.failed} for outcome in result.outcomes]
    prediction = []
    if guesses:
        compared = result.compare(guesses)
        missed = {id(outcome) for outcome in compared.missed}
        for outcome, row in zip(result.outcomes, outcomes, strict=True):
            row["guess"] = "missed" if id(outcome) in missed else "right"
        parts = {
            "right": [*map(_guess, compared.right)],
            "missed": [one_line(label(outcome, mask), 60) for outcome in compared.missed],
            "impossible" if result.complete else "not-found": [*map(_guess, compared.not_found)],
        }
        prediction = [_prediction_part(kind, names) for kind, names in parts.items() if names]
    return {
        "complete": result.complete,
        "title": _title(len(outcomes), result.complete),
        "notes": _notes(result, budget_seconds),
        "shortfall": _shortfall(result),
        "prediction": prediction,
        "outcomes": outcomes,
        "groups": _groups(result),
        "findings": result.findings_as_json(),
    }


def label(outcome: Outcome, mask: Callable[[str], str] = str) -> str:
    error, parts = outcome.error, [outcome.output]
    hang = _HANGS.get(error["type"]) if error and (outcome.deadlock or error["type"] == ENDLESS) else None
    if error is not None:
        parts.append(f"{say(hang)}. {shown_message(error)}" if hang else error_text(error))
    text = " | ".join(one_line(mask(part), _LABEL_LENGTH) for part in parts if part) or say("tally.silent")
    return say("explore.deadlock", outcome=text) if outcome.deadlock and not hang else text


def _guess(text: str) -> str:
    return one_line(text, _LABEL_LENGTH) or say("tally.silent")


def _prediction_part(kind: str, names: list[str]) -> Json:
    more = say("explore.more", count=f"{len(names) - _MOST_NAMED:,}") if len(names) > MOST_ROWS else ""
    return {
        "kind": kind,
        "title": say(f"explore.{kind}"),
        "names": names[:_MOST_NAMED] if more else names,
        "more": more,
    }


def _title(count: int, complete: bool) -> str:
    if count == 0:
        return say("explore.title.none")
    return say("explore.title" + ".some" * (not complete) + ".one" * (count == 1), count=f"{count:,}")


def _notes(result: Exploration, budget_seconds: float) -> list[str]:
    time = duration(budget_seconds * 1000)
    notes = [say(f"explore.{result.stopped or 'complete'}", time=time, count=f"{MOST_OUTCOMES:,}")]
    notes += map(one_line, result.caveats)
    notes += [say("explore.delays")] * result.tried_delays + [say("explore.no-timeout")] * result.assumes_no_timeout
    return notes + [say("explore.random")] * result.used_random


def _shortfall(result: Exploration) -> list[Json]:
    parts = {"covered": shortfall.covered(result), "smaller": shortfall.to_make_smaller(result)}
    return [
        {"kind": kind, "title": say(f"{kind}.title"), "lines": [*map(one_line, lines)]}
        for kind, lines in parts.items()
        if lines
    ]


def _groups(result: Exploration) -> list[Json]:
    """Failures come first, so that hundreds of outputs cannot bury them."""
    groups: dict[str, list[int]] = {"failure": [], "output": [], "delay": []}
    for index, outcome in sorted(enumerate(result.outcomes), key=lambda entry: not entry[1].failed):
        groups["delay" if outcome.needs_delay else "failure" if outcome.failed else "output"].append(index)
    titles = {kind: say(f"explore.group.{kind}") for kind in groups}
    if not result.complete:
        titles["delay"] = say("explore.group.delay.some")
    return [{"kind": kind, "title": titles[kind], "outcomes": found} for kind, found in groups.items() if found]


def listed(content: Json, group: Json, replay: Callable[[int], str]) -> tuple[list[list[str]], str]:
    """A group's first outcomes, each with the line that repeats it, and the words for the rest."""
    rows = [
        [content["outcomes"][index]["label"], one_line(line) if len(line := replay(index)) <= _LONGEST_LINE else ""]
        for index in group["outcomes"][:MOST_ROWS]
    ]
    left = len(group["outcomes"]) - len(rows)
    return rows, say("explore.more", count=f"{left:,}") if left else ""


def prediction_lines(content: Json) -> list[str]:
    return [f"{part['title']}: {'; '.join(part['names'])} {part['more']}".rstrip() for part in content["prediction"]]


def verdict_text(content: Json, replay: Callable[[int], str], *, for_the_rest: str = "") -> str:
    """`replay` gives the line that repeats an outcome."""
    paragraphs = [[content["title"], *content["notes"]]]
    for group in content["groups"]:
        rows, more = listed(content, group, replay)
        width = max(len(name) for name, _ in rows)
        gap = "  " if width <= 40 else "\n      "
        lines = [f"  {name.ljust(width * (width <= 40))}{gap}{line}".rstrip() for name, line in rows]
        paragraphs.append([group["title"], *lines, *([f"  {more}. {for_the_rest}".rstrip()] if more else [])])
    if content["prediction"]:
        paragraphs.append([say("outcome.prediction"), *(f"  {line}" for line in prediction_lines(content))])
    paragraphs += [[part["title"], *(f"- {line}" for line in part["lines"])] for part in content["shortfall"]]
    paragraphs += [finding_lines(content["findings"], content["outcomes"]), harmless_lines(content["findings"])]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

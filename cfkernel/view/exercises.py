"""A check's verdict as a notebook output, and what stands in its place once the answer is no longer there."""

from collections.abc import Iterable
from html import escape
from typing import Any

from cfkernel.analysis.exercises import Rules, Verdict
from cfkernel.messages import say
from cfkernel.progress.answers import VERDICT, Standing
from cfkernel.view.portable import portable
from cfkernel.view.static import paragraph, prose
from cfkernel.view.wording import one_line

LOOKS = {"passed": ("✓", "#2e9e5b"), "failed": ("✗", "#d93a4a"), "undecided": ("?", "#d99000")}


def title(rules: Rules, verdict: Verdict) -> str:
    return say("check.title", status=say(f"check.status.{verdict.status}"), id=one_line(rules.id))


def reminder(rules: Rules, verdict: Verdict) -> str:
    """The text of the cell's error. Run All scrolls to it, past any player, so the hint is then said again."""
    lines = [say("check.see-above", title=title(rules, verdict)), verdict.witness and _hint(rules, verdict)]
    return "\n".join(one_line(line) for line in lines if line)


def _hint(rules: Rules, verdict: Verdict) -> str:
    hint = "" if verdict.status == "passed" or not verdict.wants_hint else rules.hint_in(say("language"))
    return say("check.hint", hint=hint) if hint else ""


def verdict_bundle(rules: Rules, verdict: Verdict, *more: str) -> dict[str, str]:
    lines = [verdict.message, _hint(rules, verdict), verdict.witness and say("check.watch"), *more]
    return _box(verdict.status, title(rules, verdict), [line for line in lines if line])


def verdict_output(
    rules: Rules,
    verdict: Verdict,
    answer: int,
    standing: Standing,
    unworked: Iterable[int] = (),
    *,
    has_rival: bool = False,
) -> dict[str, Any]:
    """It carries every form that it can take, since the lab extension changes it with no kernel.

    `answer` is the digest of what was judged, and `unworked` those of starters and blanks.
    `has_rival` says that another cell may hold a different one.
    """
    limits = [say("stale.last-run")] * (verdict.status == "passed")
    forms = {"current": verdict_bundle(rules, verdict, *limits)}
    heading = say("check.title", status=say("stale.status"), id=one_line(rules.id))
    for each in ("changed", "missing", "doubled"):
        forms[each] = _box("stale", heading, [say(f"stale.{each}", id=rules.id)])
    shown = forms[standing]
    if has_rival and standing == "current":
        shown = verdict_bundle(rules, verdict, *limits, say("stale.rival", id=rules.id))
    mark = {"version": 1, "exercise": rules.id, "status": verdict.status, "answer": answer, "forms": forms}
    return {**shown, VERDICT: {**mark, "unworked": sorted(unworked)}}


def _box(status: str, heading: str, lines: list[str]) -> dict[str, str]:
    sign, colour = LOOKS.get(status, LOOKS["undecided"])
    heading, said = f"{sign} {heading}", [one_line(line) for line in lines]
    body = "".join(paragraph(prose(line)) for line in said)
    html = (
        f'<div data-verdict="{status}" style="border-left:6px solid {colour};background-color:{colour}1f;'
        f'padding:6px 12px;font-size:16px">{paragraph(f"<strong>{escape(heading)}</strong>")}{body}</div>'
    )
    return {"text/html": portable(html), "text/plain": "\n".join([heading, *said])}

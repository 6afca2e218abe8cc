"""A check's verdict as a notebook output."""

from html import escape

from cfkernel.analysis.exercises import Rules, Verdict
from cfkernel.messages import say
from cfkernel.view.static import literal, paragraph
from cfkernel.view.wording import one_line

_LOOKS = {"passed": ("✓", "#2e9e5b"), "failed": ("✗", "#d93a4a"), "undecided": ("?", "#d99000")}


def title(rules: Rules, verdict: Verdict) -> str:
    return say("check.title", status=say(f"check.status.{verdict.status}"), id=one_line(rules.id))


def verdict_bundle(rules: Rules, verdict: Verdict) -> dict[str, str]:
    sign, colour = _LOOKS[verdict.status]
    hint = "" if verdict.status == "passed" or not verdict.wants_hint else rules.hint_in(say("language"))
    lines = [verdict.message, hint and say("check.hint", hint=hint), verdict.witness and say("check.watch")]
    said = [one_line(line) for line in lines if line]
    heading = f"{sign} {title(rules, verdict)}"
    # A notebook would set what stands between dollar signs as mathematics.
    body = "".join(paragraph(literal(line) if "$" in line or "\\" in line else escape(line)) for line in said)
    html = (
        f'<div data-verdict="{verdict.status}" style="border-left:6px solid {colour};background-color:{colour}1f;'
        f'padding:6px 12px;font-size:16px">{paragraph(f"<strong>{escape(heading)}</strong>")}{body}</div>'
    )
    return {"text/html": html, "text/plain": "\n".join([heading, *said])}

"""Durations, reasons and values as short plain text. `player/wording.js` says the same in the browser."""

import math
import re
from typing import Any

from cfkernel.messages import say
from cfkernel.view.summary import Json, Summary

# The least duration that is said in a unit, the unit's length, its message and its decimals.
_UNITS = [
    (129_600_000, 86_400_000, "time.days", 1),
    (7_200_000, 3_600_000, "time.hours", 1),
    (120_000, 60_000, "time.minutes", 1),
    (1000, 1000, "time.seconds", 2),
    (10, 1, "time.ms", 0),
    (0, 1, "time.ms", 2),
]
_NAMES_LISTED = 3
_ENTRIES_LISTED = 8
# Controls, line and paragraph separators, direction controls, lone surrogates, and two that XML cannot hold.
_STEERS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]|\r(?!\n)")


def duration(ms: float) -> str:
    ms = max(ms, 0)
    _, length, key, decimals = next(unit for unit in _UNITS if ms >= unit[0])
    count = math.floor(ms / length * 10**decimals + 0.5) / 10**decimals
    return say(key, count=f"{count:,.2f}".rstrip("0").rstrip("."))


def one_line(text: str, limit: int | None = None) -> str:
    """The text on one line, with whatever could steer a terminal or reorder its neighbours spelled out."""
    text = " ".join(text.split())
    if limit is not None and len(text) > limit:
        text = text[: limit - 3] + "..."
    return harmless(text)


def harmless(text: str) -> str:
    """The text with its line breaks and tabs, and with whatever else could steer a terminal spelled out."""
    return _STEERS.sub(lambda found: ascii(found[0])[1:-1], text)


def reason(thread: Json, summary: Summary) -> str:
    """What the thread is really doing, which Lucee's status does not tell."""
    if thread.get("stopped"):
        return say("reason.stopped")
    if wait := thread.get("wait"):
        return _wait_reason(wait, summary)
    if thread["status"] == "COMPLETED":
        return say("reason.completed")
    if thread["status"] == "TERMINATED":
        return say("reason.failed" if thread.get("error") else "reason.terminated")
    if attempt := thread.get("attempt"):
        return say("reason.attempt", attempt=attempt[0], of=attempt[1])
    return say("reason.queued" if thread["status"] == "NOT_STARTED" else "reason.ready")


def _wait_reason(wait: Json, summary: Summary) -> str:
    left = None if wait.get("until") is None else wait["until"] - summary.now
    time = duration(left or 0)
    match wait["kind"]:
        case "sleep":
            return say("reason.sleep", time=time) if left and left > 0 else say("reason.sleep.due")
        case "join" | "terminate" as kind:
            text = say(f"reason.{kind}", thread=summary.thread_name(wait["thread"]))
            return text if left is None else say("reason.timeout", reason=text, time=time)
        case "sync":
            text = say(f"reason.sync.{wait['for']}", **wait)
            return text if left is None else say("reason.timeout", reason=text, time=time)
        case "lock":
            holders = [summary.thread_name(holder) for holder in summary.locks[wait["lock"]].get("holders", ())]
            key = "reason.lock.held" if holders else "reason.lock"
            return say(key, lock=summary.lock_name(wait["lock"]), holders=_listed(holders))
        case kind:
            return say(f"reason.{kind}", **wait, time=time)


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:_NAMES_LISTED])
    return shown if len(names) <= _NAMES_LISTED else say("list.more", names=shown, count=len(names) - _NAMES_LISTED)


def error_text(error: Json) -> str:
    heading = say("card.error.line" if error.get("line") else "card.error", type=error["type"], line=error.get("line"))
    return f"{heading}: {error['message']}"


def value_text(value: Any, summary: Summary, depth: int = 2) -> str:
    """A value as CFML would write it. `depth` bounds the nesting, and so ends cycles too."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str():
            return f'"{value}"'
        case {"ref": target}:
            container = summary.objects[target]
            opening, closing = "[]" if container.type == "array" else "{}"
            return f"{container.title} {opening}{entries_text(target, summary, depth - 1)}{closing}".lstrip()
        case {"text": text}:
            return str(text)
        case _:
            return str(value).removesuffix(".0")


def entries_text(target: object, summary: Summary, depth: int = 2) -> str:
    container = summary.objects[target]
    is_array = container.type == "array"
    keys = sorted(container.entries) if is_array else list(container.entries)
    parts = [
        ("" if is_array else f"{key}: ") + value_text(container.entries[key], summary, depth)
        for key in (keys[:_ENTRIES_LISTED] if depth >= 0 else [])
    ]
    if len(parts) < max(len(keys), container.size):
        parts.append("...")
    return ", ".join(parts)

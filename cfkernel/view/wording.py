"""Durations, reasons and values as short plain text, by the rules in `wording.json`, which the player follows too."""

import json
import math
import re
import textwrap
from importlib.resources import files
from typing import Any

from cfkernel.messages import say
from cfkernel.session.run import shown_message
from cfkernel.view.summary import Container, Json, Summary

RULES = json.loads(files("cfkernel.view").joinpath("wording.json").read_text(encoding="utf-8"))
_VALUES = RULES["values"]
# Controls, line and paragraph separators, direction controls, lone surrogates, and two that XML cannot hold.
_STEERS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]|\r(?!\n)")


def duration(ms: float) -> str:
    ms = max(ms, 0)
    rule = next(rule for rule in RULES["durations"] if ms >= rule["from"])
    count = math.floor(ms / rule["unit"] * 10 ** rule["decimals"] + 0.5) / 10 ** rule["decimals"]
    return say(rule["say"], count=f"{count:,.2f}".rstrip("0").rstrip("."))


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
    facts = _facts(thread, summary)
    if "says" in facts and not thread.get("stopped"):
        text = phrase_text(facts["says"], summary)
        timed = facts.get("timeout") and facts["until"] is not None
        return say("reason.timeout", reason=text, time=facts["time"]) if timed else text
    rule = next(rule for rule in RULES["reasons"] if all(_fits(facts.get(name), to) for name, to in rule["if"].items()))
    text = say(_fill(rule["say"], **facts), **facts)
    return say(rule["timed"], **facts, reason=text) if "timed" in rule and facts.get("until") is not None else text


def _facts(thread: Json, summary: Summary) -> Json:
    """What the rules test, and their messages name."""
    attempt, of = thread.get("attempt") or (None, None)
    wait = thread.get("wait") or {}
    left = (wait.get("until") or 0) - summary.now
    lock = summary.locks.get(wait.get("lock", ""), {})
    return {**thread, "attempt": attempt, "of": of, **wait} | {
        "early": left > 0,
        "time": duration(left),
        "thread": summary.thread_name(wait.get("thread", "")),
        "lock": summary.lock_name(wait.get("lock", "")),
        "holders": listed(list(map(summary.thread_name, lock.get("holders", ()))), lock.get("more_holders") or 0),
    }


def _fits(fact: object, wanted: str | bool) -> bool:
    return (bool(fact) if isinstance(wanted, bool) else fact) == wanted


def _fill(template: str, /, **args: object) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(args[found[1]]), template)


def listed(names: list[str], unlisted: int) -> str:
    shown = names[: RULES["names_listed"]]
    count = len(names) - len(shown) + unlisted
    return say("list.more", names=", ".join(shown), count=f"{count:,}") if count else ", ".join(shown)


def phrase_text(pieces: list[Any], summary: Summary) -> str:
    """A resource's own words."""
    return "".join(piece_text(piece, summary) for piece in pieces)


def piece_text(piece: Any, summary: Summary) -> str:
    match piece:
        case {"threads": threads}:
            return listed([*map(summary.thread_name, threads)], piece.get("more", 0))
        case {"value": value}:
            return value_text(value, summary, 1)
        case {"ms": ms}:
            return duration(ms)
        case {"text": text}:
            return str(text)
        case _:
            return str(piece)


def error_text(error: Json) -> str:
    place = f", {line_text(error)}" if error.get("line") else ""
    return f"{say('card.error', type=error['type'])}{place}: {shown_message(error)}"


def under_its_name(name: str, output: str) -> str:
    """One request's output among several."""
    return f"{name}:\n{textwrap.indent(textwrap.dedent(output).strip(chr(10)).rstrip(), '  ')}"


def line_text(place: Json) -> str:
    """For an error or a finding, which has a `file` if its line is not one of the cell's."""
    return say("card.line.in" if place.get("file") else "card.line", source=place.get("file"), line=place["line"])


def value_text(value: Any, summary: Summary, depth: int = 2) -> str:
    """A value as CFML would write it. `depth` bounds the nesting, and so ends cycles too."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str():
            return _fill(_VALUES["text"], text=value)
        case {"ref": target}:
            container = summary.objects[target]
            entries = entries_text(target, summary, depth)
            return _fill(_layout(container)["whole"], title=container.title, entries=entries).lstrip()
        case {"text": text}:
            return str(text)
        case _:
            return str(value).removesuffix(".0")


def entries_text(target: object, summary: Summary, depth: int = 3) -> str:
    container = summary.objects[target]
    keys = sorted(container.entries) if container.type == "array" else list(container.entries)
    parts = [
        _fill(_layout(container)["entry"], key=key, value=value_text(container.entries[key], summary, depth - 1))
        for key in keys[: _VALUES["entries_listed"] if depth > 0 else 0]
    ]
    if len(parts) < max(len(keys), container.size):
        parts.append(_VALUES["more"])
    return str(_VALUES["separator"]).join(parts)


def _layout(container: Container) -> Any:
    return _VALUES["array" if container.type == "array" else "struct"]

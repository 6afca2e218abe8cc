"""Tags that stand round a page's work: timers, and those that speak of the reply."""

from __future__ import annotations

import re
from dataclasses import dataclass

from cfkernel.library.dispatch import unsupported
from cfkernel.library.registry import FUNCTIONS, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import write_member
from cfkernel.runtime.paths import named_site, write_path
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps

_TIMER_TYPES = ("comment", "console", "debug", "inline", "outline")
# Each unit's sign, and its length in nanoseconds.
_UNITS = {"nano": ("ns", 1), "micro": ("us", 10**3), "milli": ("ms", 10**6), "second": ("s", 10**9)}
_REPORTS = {"inline": "{}", "comment": "<!-- {} -->", "outline": '<legend align="top">{}</legend></fieldset>'}


@dataclass(frozen=True, slots=True)
class Timing:
    started: int
    label: str
    type: str
    unit: str
    variable: str


def _report(thread: Thread, frame: Frame, timing: Timing, completed: bool) -> Steps:
    if not completed:
        return
    sign, length = _UNITS[timing.unit]
    taken = (thread.ticks() - timing.started) * 1000 // length
    if timing.variable:
        yield from write_path(thread, frame, timing.variable, float(taken))
    if timing.type == "console":
        FUNCTIONS["systemoutput"].implementation(thread, f"{timing.label}: {taken}{sign}")
    thread.write(_REPORTS.get(timing.type, "").format(f"{timing.label}: {taken}{sign}"))


def _choice(attribute: str, given: str, choices: tuple[str, ...]) -> str:
    if (chosen := given.strip().lower()) not in choices:
        fault = f"invalid value [{given}] for attribute [{attribute}], valid values are [{', '.join(choices)}]"
        raise CfmlError(f"Tag [timer] has an {fault}", "application")
    return chosen


@tag("timer", {"type": _TIMER_TYPES, "unit": tuple(_UNITS)}, leave=_report)
def timer(thread: Thread, label: str = "", type: str = "debug", unit: str = "milli", variable: str = "") -> Timing:
    """Measures the virtual time that its body takes, and writes it or puts it in `variable`."""
    type, unit = _choice("type", type, _TIMER_TYPES), _choice("unit", unit, tuple(_UNITS))
    if type == "outline":
        thread.write('<fieldset class="cftimer">')
    return Timing(thread.ticks(), label, type, unit, variable)


@tag("stopwatch", leave=_report)
def stopwatch(thread: Thread, variable: str = "", label: str = "") -> Timing:
    """Puts the milliseconds that its body takes in `variable`."""
    if not variable:
        raise unsupported(Words("feature.stopwatch"))
    return timer(thread, label, variable=variable)


@tag("pageencoding")
def page_encoding(charset: str = "utf-8") -> None:
    """Says how the file is encoded, which here is always UTF-8."""
    if charset.strip().lower() not in ("utf-8", "utf8"):
        raise unsupported(Words("feature.encoding", name=charset))


def _squeeze(thread: Thread, frame: Frame, squeezes: bool, completed: bool) -> Steps:
    if squeezes:
        text = "".join(thread.captures.pop())
        thread.write(re.sub(r"\s+", lambda blanks: "\n" if "\n" in blanks[0] else blanks[0][0], text, flags=re.ASCII))
    yield from ()


@tag("processingdirective", aliases={"pageEncoding": "charset"}, leave=_squeeze)
def processing_directive(
    thread: Thread, suppress_white_space: bool = False, charset: str = "utf-8", preserve_case: bool = False
) -> bool:
    """With `suppressWhiteSpace`, makes each run of white space in its body one character."""
    page_encoding(charset)
    if preserve_case:
        raise unsupported(Words("feature.with", name="cfprocessingdirective", attribute="preserveCase"))
    if suppress_white_space:
        thread.captures.append([])
    return suppress_white_space


@tag("content", reads=Reads.TEXT)
def content(thread: Thread, type: str = "", reset: bool = True, file: str = "", variable: Value = None) -> None:
    """Names the type of the reply, which changes nothing here. Output that is already shown cannot be reset."""
    if file or variable is not None:
        raise unsupported(Words("feature.content.source"))
    if reset and "".join(thread.output).strip():
        raise unsupported(Words("feature.content.reset"))


@tag("header")
def header(name: str = "", value: str = "", charset: str = "", status_code: int = 200, status_text: str = "") -> None:
    """Sets a header of the reply. It changes nothing here, since only the reply's body is shown."""


@tag("cookie", reads=Reads.TEXT)
def cookie(
    thread: Thread,
    name: str,
    value: str = "",
    expires: Value = None,
    path: str = "/",
    domain: str = "",
    secure: bool = False,
    http_only: bool = False,
    same_site: str = "",
    preserve_case: bool = False,
    encode_value: bool = True,
    partitioned: bool = False,
) -> Steps:
    """Sets a key of the `cookie` scope. There is no browser to keep it."""
    if same_site.strip().lower() not in ("", "none", "lax", "strict"):
        message = f"invalid value [{same_site}] for samesite cookie, valid values are [none,lax,strict]"
        raise CfmlError(message, "application")
    site = named_site(thread.site, name, "cookie")
    yield from write_member(thread, site, thread.request.scopes["cookie"], name, value)

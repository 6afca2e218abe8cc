"""Writing, capturing and silencing output, and the log."""

from __future__ import annotations

from dataclasses import dataclass

from cfkernel.library.dispatch import unsupported
from cfkernel.library.registry import FUNCTIONS, builtin, tag
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.spinning import changed
from cfkernel.machine.steps import Mutate
from cfkernel.machine.threads import Thread
from cfkernel.machine.timeouts import set_timeout
from cfkernel.machine.waiting import announce
from cfkernel.messages import Words, say
from cfkernel.runtime.paths import read_path, write_path
from cfkernel.values.casts import is_simple, to_boolean, to_string
from cfkernel.values.containers import Struct, Value
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps

# The function behind every `encodeFor`.
ENCODER = "esapiencode"
_LEVELS = ("information", "info", "warning", "warn", "error", "fatal", "debug", "trace")
_LOG_ALIASES = {"async": "background", "spoolEnable": "background", "message": "text", "level": "type", "name": "log"}
MOST_LOG_LINES = 10_000


@builtin("writeOutput", also=["echo"], prints=True)
def write_output(thread: Thread, string: str, encode_for: str = "") -> bool:
    """Writes text to the page's output or, in a thread, to that thread's `output`; `encodeFor` "html" escapes it."""
    thread.write(FUNCTIONS[ENCODER].implementation(encode_for, string) if encode_for else string)
    return True


def _log(thread: Thread, text: str) -> None:
    logs = thread.job.logs
    thread.progress()
    if len(logs) < MOST_LOG_LINES:
        logs.append(text if thread.role == "page" else f"[{thread.name}] {text}")
        thread.machine.emit("log", thread, thread.site, value=text)
    elif len(logs) == MOST_LOG_LINES:
        logs.append(say("notice.log-limit", limit=MOST_LOG_LINES))


@tag(
    "log",
    {"type": ("information", "warning", "error", "fatal")},
    reads=Reads.TEXTS,
    aliases=_LOG_ALIASES,
    prints=True,
    logs=True,
    assigns=(),
)
def log_tag(
    thread: Thread,
    text: str = "",
    type: str = "information",
    application: bool = True,
    file: str = "",
    log: str = "",
    exception: Value = None,
    background: bool = False,
) -> None:
    """Adds a line to the run's log. No file is written, whatever `file` or `log` says."""
    cause = to_string(exception.get("message")) if isinstance(exception, Struct) else ""
    if type.strip().lower() not in _LEVELS:
        raise CfmlError(f"Invalid value for attribute type [{type}]", "application")
    level = "" if type.lower().startswith("info") else f"{type.lower()}: "
    _log(thread, level + " ".join(filter(None, (text, cause))))


builtin("writeLog", reads=Reads.TEXTS, prints=True, logs=True, aliases=_LOG_ALIASES)(log_tag)


@builtin(
    "systemOutput",
    reads=Reads.DEEP,
    reads_in_v2=Reads.ITEMS,
    prints=True,
    logs=True,
    shown_as=("obj",),
    aliases={"obj": "value"},
)
def system_output(thread: Thread, value: Value, add_new_line: bool = False, do_error_stream: bool = False) -> bool:
    """Adds a line to the run's log, where Lucee would write to the server's console."""
    if is_simple(value) or value is None:
        _log(thread, to_string(value))
    else:
        _log(thread, FUNCTIONS["serializejson"].implementation(value))
    return True


@dataclass(frozen=True, slots=True)
class Capture:
    variable: str
    trim: bool
    append: bool


def _save(thread: Thread, frame: Frame, capture: Capture, completed: bool) -> Steps:
    text = "".join(thread.captures.pop())
    if completed:
        before = None
        if capture.append:
            before = yield from read_path(thread, frame, capture.variable)
        yield from write_path(
            thread, frame, capture.variable, to_string(before) + (text.strip() if capture.trim else text)
        )


@tag("savecontent", leave=_save)
def save_content(thread: Thread, variable: str, trim: bool = False, append: bool = False) -> Capture:
    """Puts the output of its body in a variable, instead of on the page."""
    thread.captures.append([])
    return Capture(variable, trim, append)


def _end_silence(thread: Thread, frame: Frame, keeps_on_error: bool, completed: bool | None) -> Steps:
    text = "".join(thread.captures.pop())
    if keeps_on_error and completed is None:
        thread.write(text)
    yield from ()


@tag("silent", leave=_end_silence)
def silent(thread: Thread, buffer_output: bool = True) -> bool:
    """Runs its body and throws its output away, unless the body fails."""
    thread.captures.append([])
    return buffer_output


_FLUSH = Effect("cfflush", Reads.TYPE, Changes.KEY)


@tag("flush", assigns=())
def flush(thread: Thread, interval: float = -1, throw_on_error: bool = True) -> Steps:
    """Puts a cfthread's output so far in its `output`. A page's is always shown as it is written, so cannot fail."""
    if thread.role != "thread":
        return
    if interval != -1:
        raise unsupported(Words("feature.flush"))
    machine, site = thread.machine, thread.site
    if machine.tracking:
        yield from announce(thread, Mutate(site, thread.scope, "OUTPUT", _FLUSH), since=CONTAINER_STEPS)
    before, thread.flushed = thread.flushed, "".join(thread.output)
    if machine.tracking:
        machine.emit("flush", thread, site, thread.scope, "OUTPUT")
    if thread.flushed != before:
        changed(machine, thread.scope, "OUTPUT")


@tag("setting")
def setting(
    thread: Thread,
    enable_cf_output_only: str | None = None,
    request_timeout: float | None = None,
    show_debug_output: bool = False,
) -> None:
    """Sets the request timeout in seconds, or hides text that stands outside `cfoutput`."""
    if request_timeout is not None:
        set_timeout(thread, request_timeout)
    if enable_cf_output_only is not None:
        if enable_cf_output_only.strip().lower() == "reset":
            thread.output_only = 0
        else:
            thread.output_only = max(0, thread.output_only + (1 if to_boolean(enable_cf_output_only) else -1))

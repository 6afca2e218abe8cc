"""`cflock`."""

from __future__ import annotations

from functools import lru_cache

from cfkernel.library.registry import tag
from cfkernel.machine.coroutines import MS
from cfkernel.machine.events import Site
from cfkernel.machine.locks import Acquire, Lock, find_lock, queue_for, release, take
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.sessions import session_of
from cfkernel.machine.threads import Thread
from cfkernel.machine.timeouts import cut_short, time_out
from cfkernel.messages import say
from cfkernel.runtime.access import bind
from cfkernel.runtime.paths import write_path
from cfkernel.values.casts import parse_number, to_number
from cfkernel.values.containers import Struct, Value
from cfkernel.values.dates import MS_PER_DAY, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import INTERRUPTED, CfmlError, RequestTimeout
from cfkernel.values.functions import Frame, Steps

SCOPES = ("request", "application", "session", "server")
LONGEST_MS = 2**31 - 1
_SUCCESS = {"SUCCEEDED": True, "ERRORTEXT": ""}


# The lock, and the tag that took it.
Held = tuple[Lock, Site | None]


def _invalid(attribute: str, value: str, choices: tuple[str, ...]) -> CfmlError:
    message = f"invalid value [{value}] for attribute [{attribute}] from tag [lock]"
    return CfmlError(message, "application", hint=say("hint.either", first=", ".join(choices[:-1]), last=choices[-1]))


@lru_cache(maxsize=1024)
def _understood(name: str | None, scope: str | None, type: str) -> tuple[bool, str | None, str | None]:
    """Whether it is exclusive, and its name or its scope without the slack that they may be written with."""
    exclusive = type.strip().lower() == "exclusive"
    if not (exclusive or type.strip().lower().startswith("read")):
        raise _invalid("type", type, ("exclusive", "readonly"))
    if scope is not None and scope.strip().lower() not in SCOPES:
        raise _invalid("scope", scope, SCOPES)
    if name == "":
        raise CfmlError(
            "invalid attribute definition", "application", detail="attribute [name] can't be a empty string"
        )
    if name is not None and scope is not None:
        raise CfmlError("invalid attribute combination", "lock", hint=say("hint.lock.name-or-scope"))
    return exclusive, name and name.strip(), scope and scope.strip().lower()


def _lock_for(thread: Thread, name: str | None, scope: str | None) -> Lock:
    if name is not None:
        return find_lock(thread.machine, name.upper(), name)
    if scope is not None:
        return find_lock(
            thread.machine, session_of(thread) if scope == "session" else thread.request.scopes[scope], f"{scope} scope"
        )
    assert thread.site is not None
    return find_lock(thread.machine, thread.site, f"({thread.site.at.line_from(thread.job.source)})")


def _words_for(name: str | None, scope: str | None, site: Site | None) -> str:
    """Those of Lucee's timeout message."""
    if scope is not None:
        return f"[{scope}] scope lock"
    assert site is not None
    return f"lock with name [{f'id-{site.at.code_line}' if name is None else name}]"


def _asked_ms(timeout: Value) -> int:
    ms = to_number(timeout) * (MS_PER_DAY if isinstance(timeout, TimeSpan) else 1000)
    return int(min(ms + 1e-6, LONGEST_MS)) if ms >= 1 else 0


@lru_cache(maxsize=256)
def _plain_ms(timeout: str | float) -> int:
    """0 for a text that needs more than reading as a number: a date depends on the thread's time zone."""
    return _asked_ms(timeout) if type(timeout) is float or parse_number(str(timeout)) is not None else 0


def _own_limit(timeout: Value) -> int | None:
    """A timeout that is no number fails only in the step itself."""
    try:
        return _asked_ms(timeout) * MS or None
    except CfmlError:
        return None


def _patience_ms(thread: Thread, timeout: Value) -> int:
    if ms := _asked_ms(timeout):
        return ms
    left = thread.time_left() // MS
    if left <= 0:
        raise RequestTimeout(thread.timeout, say("hint.lock.request-timeout"))
    return left


def _duration(ms: int) -> str:
    if ms % 1000:
        return f"{ms} millisecond{'s' * (ms != 1)}"
    return f"{ms // 1000} second{'s' * (ms != 1000)}"


def _repeat_success(thread: Thread, frame: Frame) -> bool:
    """Does what `_report` would, if `cflock` still tells of an earlier success."""
    scope = frame.local or frame.variables
    before = scope.data.get("CFLOCK")
    if type(before) is not Struct or before.data != _SUCCESS:
        return False
    if scope.shared:
        bind(thread, scope, "cflock", before)
    return True


def _report(thread: Thread, frame: Frame, variable: str, fault: str | None) -> Steps:
    """After an interrupt, `fault` is null."""
    outcome = Struct([("succeeded", fault == ""), ("errortext", fault)])
    if variable:
        yield from write_path(thread, frame, variable, outcome)
        return
    scope = frame.local or frame.variables
    before = scope.get("cflock")
    # Keeping the old struct lets a loop that polls under a lock count as unchanged.
    bind(thread, scope, "cflock", before if isinstance(before, Struct) and before.data == outcome.data else outcome)


def _report_interrupt(thread: Thread, frame: Frame, variable: str) -> Steps:
    """Its writes are choices only from schedule v3."""
    writes = _report(thread, frame, variable, None)
    if thread.machine.strategy.version >= CONTAINER_STEPS:
        yield from writes
    elif list(writes):
        thread.machine.met_newer_step = True


def _leave(thread: Thread, frame: Frame, held: Held, completed: bool) -> Steps:
    lock, thread.site = held
    return release(thread, lock)


@tag(
    "lock",
    {"type": ("exclusive", "readonly"), "scope": SCOPES},
    leave=_leave,
    assigns=("result",),
    aliases={"id": "name", "variable": "result", "variableName": "result"},
    reads=Reads.TEXT,
)
def lock_tag(
    thread: Thread,
    frame: Frame,
    name: str | None = None,
    scope: str | None = None,
    type: str = "exclusive",
    timeout: Value = 0.0,
    throw_on_timeout: bool = True,
    result: str = "",
) -> Steps:
    """Runs its body while no other thread holds the same lock; read-only holders can share it.

    It waits up to `timeout` seconds, then throws type `lock`, or skips the body if `throwOnTimeout` is false.
    That skips it after an interrupt too.
    """
    exclusive, name, scope = _understood(name, scope, type)
    lock, site = _lock_for(thread, name, scope), thread.site
    ms = _plain_ms(timeout) if timeout.__class__ in (float, str) else 0
    if thread.machine.preemptible:
        yield Acquire(site, lock, ms * MS or _own_limit(timeout), exclusive)
    ms = ms or _patience_ms(thread, timeout)
    interruption = None
    try:
        acquired = take(thread, lock, exclusive)
        if not acquired:
            patience = cut_short(thread, ms * MS)
            acquired = yield from queue_for(thread, lock, exclusive, ms * MS if patience is None else patience)
            if patience is not None and not acquired:
                raise time_out(thread)
    except CfmlError as raised:
        if raised.type != INTERRUPTED:
            raise
        interruption = raised
    if interruption is not None:
        yield from _report_interrupt(thread, frame, result)
        if throw_on_timeout:
            raise interruption
        return None
    if acquired:
        try:
            if result or not _repeat_success(thread, frame):
                yield from _report(thread, frame, result, "")
            return lock, site
        except CfmlError as raised:
            bad_result = raised
        yield from release(thread, lock)
        raise bad_result
    mode = "exclusive" if exclusive else "read-only"
    # verbatim: Lucee's message.
    fault = f"a timeout occurred after {_duration(ms)} trying to acquire a {mode} {_words_for(name, scope, site)}."
    holders = ", ".join(say("hint.lock.itself") if holder is thread else holder.shown_name for holder in lock.holds)
    yield from _report(thread, frame, result, fault)
    if throw_on_timeout:
        error = CfmlError(fault, "lock", hint=say("hint.lock.holders", holders=holders) if holders else "")
        error.fields["LockOperation"] = "Timeout"
        raise error
    return None

"""`cflock`."""

from __future__ import annotations

from dataclasses import dataclass

from cfkernel.library.registry import tag
from cfkernel.machine.coroutines import MS
from cfkernel.machine.events import Site
from cfkernel.machine.locks import Acquire, Lock, acquire, find_lock, release
from cfkernel.machine.schedule import CONTAINER_STEPS
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import say
from cfkernel.runtime.access import bind
from cfkernel.runtime.paths import write_path
from cfkernel.values.casts import to_number
from cfkernel.values.containers import Struct, Value
from cfkernel.values.dates import MS_PER_DAY, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import INTERRUPTED, CfmlError, RequestTimeout
from cfkernel.values.functions import Frame, Steps

SCOPES = ("request", "application", "session", "server")
LONGEST_MS = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Held:
    lock: Lock
    site: Site | None


def _invalid(attribute: str, value: str, choices: tuple[str, ...]) -> CfmlError:
    message = f"invalid value [{value}] for attribute [{attribute}] from tag [lock]"
    return CfmlError(message, "application", hint=say("hint.either", first=", ".join(choices[:-1]), last=choices[-1]))


def _identify(thread: Thread, name: str | None, scope: str | None) -> tuple[Lock, str]:
    """The lock, and the words that Lucee's timeout message has for it."""
    if scope is not None and scope.strip().lower() not in SCOPES:
        raise _invalid("scope", scope, SCOPES)
    if name == "":
        raise CfmlError(
            "invalid attribute definition", "application", detail="attribute [name] can't be a empty string"
        )
    if name is not None and scope is not None:
        raise CfmlError("invalid attribute combination", "lock", hint=say("hint.lock.name-or-scope"))
    if scope is not None:
        scope = scope.strip().lower()
        return find_lock(thread.machine, thread.request.scopes[scope], f"{scope} scope"), f"[{scope}] scope lock"
    if name is not None:
        return find_lock(thread.machine, name.strip().upper(), name.strip()), f"lock with name [{name.strip()}]"
    assert thread.site is not None
    at = thread.site.at
    label = f"({at.line_from(thread.job.source)})"
    return find_lock(thread.machine, thread.site, label), f"lock with name [id-{at.code_line}]"


def _asked_ms(timeout: Value) -> int:
    ms = to_number(timeout) * (MS_PER_DAY if isinstance(timeout, TimeSpan) else 1000)
    return int(min(ms + 1e-6, LONGEST_MS)) if ms >= 1 else 0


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
        raise RequestTimeout(thread.timeout // MS)
    return left


def _duration(ms: int) -> str:
    if ms % 1000:
        return f"{ms} millisecond{'s' * (ms != 1)}"
    return f"{ms // 1000} second{'s' * (ms != 1000)}"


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
    thread.site = held.site
    yield from release(thread, held.lock)


@tag(
    "lock",
    {"type": ("exclusive", "readonly"), "scope": SCOPES},
    leave=_leave,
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
    exclusive = type.strip().lower() == "exclusive"
    if not (exclusive or type.strip().lower().startswith("read")):
        raise _invalid("type", type, ("exclusive", "readonly"))
    lock, words = _identify(thread, name, scope)
    held = Held(lock, thread.site)
    yield from announce(thread, Acquire(thread.site, lock, _own_limit(timeout), exclusive))
    ms = _patience_ms(thread, timeout)
    interruption = None
    try:
        acquired = yield from acquire(thread, lock, exclusive, ms * MS)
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
            yield from _report(thread, frame, result, "")
            return held
        except CfmlError as raised:
            bad_result = raised
        yield from release(thread, lock)
        raise bad_result
    mode = "exclusive" if exclusive else "read-only"
    fault = f"a timeout occurred after {_duration(ms)} trying to acquire a {mode} {words}."
    holders = ", ".join(say("hint.lock.itself") if holder is thread else holder.shown_name for holder in lock.holds)
    yield from _report(thread, frame, result, fault)
    if throw_on_timeout:
        error = CfmlError(fault, "lock", hint=say("hint.lock.holders", holders=holders) if holders else "")
        error.fields["LockOperation"] = "Timeout"
        raise error
    return None

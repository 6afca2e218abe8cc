"""What a thread will do when it next runs, as a message's key and arguments."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from cfkernel.analysis.next_calls import is_at_call, is_call_a_decision, next_call
from cfkernel.machine.events import Step
from cfkernel.machine.thread_scope import ThreadScope, ThreadTable
from cfkernel.machine.threads import Thread, Wait
from cfkernel.messages import say
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Arguments, Array, Scope, Struct, Value
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque

_MOST_SEARCHED = 500


class NextStep(NamedTuple):
    key: str
    args: dict[str, str | float]
    line: int | None


def next_step(thread: Thread) -> NextStep:
    """The thread must be ready."""
    step = thread.pending
    site = thread.site if step is None else step.site
    if is_at_call(thread):
        kind, args = next_call(thread)
    else:
        kind, args = _end_of_wait(thread) if step is None else _announced(thread, step)
    return NextStep(f"next.{kind}", args, site.at.line if site else None)


def is_decision(thread: Thread) -> bool:
    """Whether a ready thread's next step is worth a choice of its own. The rest only bring it to such a step."""
    step = thread.pending
    if is_at_call(thread):
        return is_call_a_decision(thread)
    if step is None:
        return thread.wait is not None and _is_cut_short(thread, thread.wait)
    if step.kind == "start" or isinstance(step.target, ThreadTable):
        return False
    if step.kind == "read" and isinstance(step.target, Struct):
        found = step.target.data.get(str(step.key))
        return not (isinstance(found, Function) and found.code.kind == "function")
    # No thread can see the page's status, and a thread that has been started can still be kept waiting.
    return not (thread.role == "page" and step.kind in ("spawn", "join", "end"))


def _is_cut_short(thread: Thread, wait: Wait) -> bool:
    """Until a thread has given up, what it waits for can still arrive."""
    if wait.kind == "lock":
        return thread in wait.on.queue
    if wait.kind in ("join", "terminate"):
        return bool(wait.on.alive)
    return thread.force_stop or (wait.interruptible and thread.interrupt_pending)


def _end_of_wait(thread: Thread) -> tuple[str, dict[str, Any]]:
    wait = thread.wait
    if wait is None or not _is_cut_short(thread, wait):
        return "resume", {}
    if thread.force_stop or (wait.interruptible and thread.interrupt_pending):
        return "interrupted", {}
    return (
        ("lock-timeout", {"lock": wait.on.name}) if wait.kind == "lock" else ("join-timeout", {"thread": wait.on.name})
    )


def _announced(thread: Thread, step: Step) -> tuple[str, dict[str, Any]]:
    kind, target = step.kind, step.target
    if thread.force_stop:
        return "stop", {}
    match kind:
        case "read":
            return kind, {"name": _place(thread, step)}
        case "write":
            value = _value_text(_arguments(thread).get("value"))
            return kind if value else "write.unknown", {"name": _place(thread, step), "value": value}
        case "inspect" | "mutate":
            arguments = _arguments(thread)
            function = getattr(named := arguments.get("builtin") or arguments.get("effect"), "name", named)
            return kind if function else f"{kind}.unknown", {"name": _name(thread, target), "function": function or ""}
        case "lock":
            holders = [holder for holder in target.holds if holder is not thread]
            must_wait = holders and not target.admits(step.key == "exclusive")
            return f"lock.{step.key}" + ".held" * bool(must_wait), {"lock": target.name}
        case "unlock":
            return kind, {"lock": target.name}
        case "sleep":
            return kind, {"ms": target}
        case "http":
            return kind, {"url": target}
        case "join" if target is None:
            return "join.all", {}
        case "spawn" | "join" | "interrupt" | "terminate" | "check-interrupt":
            return kind, {"thread": target.name if isinstance(target, Thread) else target}
        case "end":
            return "fail" if _arguments(thread).get("error") else kind, {}
    return "resume", {}


def _arguments(thread: Thread) -> dict[str, Any]:
    """The locals of the generator that announced the step. A `Step` is made at every access, so it carries little."""
    generator: Any = thread.stack[-1]
    while generator.gi_yieldfrom is not None:
        generator = generator.gi_yieldfrom
    return dict(generator.gi_frame.f_locals)


def _value_text(value: Value) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, Array):
        return "[…]" if value.items else "[]"
    if isinstance(value, Opaque):
        return value.title
    if isinstance(value, Struct):
        return "{…}" if value.size() else "{}"
    return to_string(value) if is_simple(value) else ""


def _place(thread: Thread, step: Step) -> str:
    """The path that the trace will give this access."""
    site, target, key = step.site, step.target, step.key
    if isinstance(target, Scope):
        owner = target.name
    elif step.frame is not None:
        owner = "arguments" if isinstance(target, Arguments) else "local"
    else:
        owner = (site and site.owner) or _name(thread, target)
    if site and site.key == key:
        return f"{owner}.{site.name}"
    if isinstance(key, int):
        return f"{owner}[{key}]"
    typed = _arguments(thread).get("index")
    return f'{owner}["{typed if isinstance(typed, str) else key}"]'


def _name(thread: Thread, wanted: Value) -> str:
    found = (name for name, value in islice(_named_values(thread), _MOST_SEARCHED) if value is wanted)
    return next(found, say("next.array" if isinstance(wanted, Array) else "next.struct"))


def _named_values(thread: Thread) -> Iterator[tuple[str, Value]]:
    """The structs and arrays that the thread can reach, those with the shortest paths first."""
    queue: list[tuple[str, Value]] = [*thread.request.scopes.items(), ("thread", thread.scope)]
    queue += [("attributes", thread.frame.arguments), ("local", thread.frame.local), ("cfthread", thread.children)]
    for name, value in queue:
        yield name, value
        if isinstance(value, Struct):
            items = value.as_written() if type(value) in (Struct, ThreadScope) else value.items()
            inside = [(f"{name}.{key.lower() if key.isupper() else key}", item) for key, item in items]
        else:
            items = value.items if isinstance(value, Array) else []
            inside = [(f"{name}[{position}]", item) for position, item in enumerate(items, 1)]
        queue += [entry for entry in inside if isinstance(entry[1], Struct | Array)][:_MOST_SEARCHED]

"""What a ready thread will do next at a future or a Java object, as the end of a `next.*` key and its arguments."""

from __future__ import annotations

from typing import Any

from cfkernel.machine.synchronisers import Operation, admits
from cfkernel.machine.threads import Thread

# No other thread can tell when these happen.
_FORMALITIES = ("quiet", "item-done", "item-collected")


def is_at_call(thread: Thread) -> bool:
    coming = thread.pending or thread.wait
    return coming is not None and coming.kind == "sync" and not thread.force_stop


def _announced(thread: Thread) -> tuple[str, Operation]:
    generator: Any = thread.stack[-1]
    while generator.gi_yieldfrom is not None:
        generator = generator.gi_yieldfrom
    arguments = generator.gi_frame.f_locals
    return arguments["method"], arguments["operation"]


def next_call(thread: Thread) -> tuple[str, dict[str, Any]]:
    step, wait = thread.pending, thread.wait
    target: Any = step.target if step else wait and wait.on
    name = (thread.site and thread.site.owner) or target.title
    if wait is not None:
        need = thread.machine.waiters[target][thread]
        if wait.interruptible and thread.interrupt_pending:
            return "interrupted", {}
        if not admits(thread, target, need):
            return "sync.timeout", {"name": name}
        return (f"sync.{need.reason}", {"name": name}) if need.reason in ("permits", "take", "put") else ("resume", {})
    method, operation = _announced(thread)
    if operation.event in ("item", "future-done"):
        return f"sync.{operation.event}", {}
    if operation.event in _FORMALITIES:
        return "resume", {}
    must_wait = operation.need is not None and not admits(thread, target, operation.need)
    return "call.wait" if must_wait else "call", {"name": name, "function": method}


def is_call_a_decision(thread: Thread) -> bool:
    return next_call(thread)[0] != "resume"

"""What a thread will do when it next runs, as a message's key and arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, assert_never

from cfkernel.machine.resources import GOES_ON, Words
from cfkernel.machine.steps import (
    End,
    Inspect,
    Join,
    Mutate,
    Read,
    Resume,
    Signal,
    Sleep,
    Spawn,
    Start,
    Use,
    Wait,
    Write,
)
from cfkernel.machine.thread_table import ThreadTable
from cfkernel.machine.threads import Thread, ThreadScope
from cfkernel.messages import say
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Arguments, Array, Scope, Struct, Value
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.running import seen_by

_MOST_SEARCHED = 500


class NextStep(NamedTuple):
    key: str
    args: Mapping[str, str | float]
    line: int | None


def next_step(thread: Thread) -> NextStep:
    """The thread must be ready."""
    with seen_by(thread):
        site, words = thread.next_step.site, _words(thread)
    return NextStep(f"next.{words.key}", words.args, site.at.line if site else None)


def is_decision(thread: Thread) -> bool:
    """Whether a ready thread's next step is worth a choice of its own. The rest only bring it to such a step."""
    match step := thread.next_step:
        case Start():
            return False
        case Read() | Write() | Inspect() | Mutate() if isinstance(step.target, ThreadTable):
            return False
        case Read():
            found = step.target.data.get(str(step.key)) if isinstance(step.target, Struct) else None
            return not (isinstance(found, Function) and found.code.kind == "function")
        case Write() | Inspect() | Mutate() | Sleep() | Signal():
            return True
        case Spawn() | Join() | End():
            # No thread can see the page's status, and a thread that has been started can still be kept waiting.
            return thread.role != "page"
        case Use() | Resume():
            return _words(thread) != GOES_ON
        case _:
            assert_never(step)


def _words(thread: Thread) -> Words:
    step = thread.next_step
    if thread.force_stop:
        return Words("interrupted" if isinstance(step, Resume) else "stop")
    match step:
        case Start():
            return GOES_ON
        case End():
            return Words("fail" if step.fails else "end")
        case Read():
            return Words("read", {"name": _place(thread, step)})
        case Write():
            value = _value_text(step.value)
            return Words("write" if value else "write.unknown", {"name": _place(thread, step), "value": value})
        case Inspect() | Mutate():
            key = "inspect" if isinstance(step, Inspect) else "mutate"
            return Words(key, {"name": _name(thread, step.target), "function": step.effect.name})
        case Sleep():
            return Words("sleep", {"ms": step.ms})
        case Spawn():
            return Words("spawn", {"thread": step.name})
        case Join():
            return Words("join.all") if step.name is None else Words("join", {"thread": step.name})
        case Signal():
            return Words(step.action, {"thread": step.name})
        case Use():
            return step.words(thread)
        case Resume():
            return _end_of_wait(thread, step.wait)
        case _:
            assert_never(step)


def _end_of_wait(thread: Thread, wait: Wait) -> Words:
    """Until a thread has given up, what it waits for can still arrive."""
    if wait.resource is not None:
        return wait.resource.words_on_waking(thread)
    if wait.is_timeout and not wait.on.alive:
        return GOES_ON
    if wait.interruptible and thread.interrupt_pending:
        return Words("interrupted")
    return Words("join-timeout", {"thread": wait.on.name}) if wait.is_timeout else GOES_ON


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


def _place(thread: Thread, step: Read | Write) -> str:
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
    return f'{owner}["{step.index if isinstance(step.index, str) else key}"]'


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

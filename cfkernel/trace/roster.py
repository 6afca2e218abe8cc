"""What a trace has shown of threads and resources so far, and the changes that bring it up to date."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from typing import Any

from cfkernel.machine.coroutines import MS
from cfkernel.machine.events import Key
from cfkernel.machine.panels import MOST_ROWS, Panel, Phrase
from cfkernel.machine.threads import Job, Resource, Thread
from cfkernel.messages import say
from cfkernel.trace.heap_view import MOST_CHARACTERS, HeapView, cut
from cfkernel.trace.tables import Tables
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame

MOST_OUTPUT = 10_000
# Each waiter's card has its synchroniser's count. A larger crowd's are renewed only when the trace is read.
MOST_WAITERS_FOLLOWED = 50


def _shortened(fields: dict[str, Any]) -> dict[str, Any]:
    for name, value in fields.items():
        if isinstance(value, str) and len(value) > MOST_CHARACTERS:
            fields = fields | {name: cut(value)}
    return fields


def _shows_attributes(frame: Frame) -> bool:
    return frame.local is not None and frame.arguments in frame.local.data.values()


class Roster:
    def __init__(self, job: Job, heap: HeapView) -> None:
        self.panels: dict[Resource, str] = {}
        self.tables = Tables(heap, self)
        self._keys_used: dict[Resource, dict[Key, None]] = {}
        self._job = job
        self._heap = heap
        self._ids: dict[Thread, str] = {}
        self._threads: dict[str, Thread] = {}
        self._shown: dict[Thread | Resource, dict[str, Any]] = {}
        self._scope_ids: dict[Thread, tuple[Frame, bool, dict[str, int]]] = {}
        # The panels on which each thread has been shown to hold or wait.
        self._panels_of: dict[Thread, dict[Resource, None]] = {}
        # How many pieces of each thread's output have been taken, how many characters that was, and the last one.
        self._output: dict[Thread, tuple[int, int, str]] = {}

    def __contains__(self, thread: Thread) -> bool:
        return thread in self._ids

    def __len__(self) -> int:
        return len(self._ids)

    def ms(self, clock: int) -> float:
        whole, rest = divmod(clock - self._job.started, MS)
        return whole + rest / MS if rest else whole

    def id(self, thread: Thread) -> str:
        """Brings the thread into view, if it is not yet."""
        if thread not in self._ids:
            self.refresh_thread(thread)
        return self._ids[thread]

    def panel_id(self, resource: Resource) -> str:
        if resource not in self.panels:
            self.refresh_panel(resource)
        return self.panels[resource]

    def _update(self, subject: Thread | Resource, kind: str, id: str, fields: dict[str, Any]) -> None:
        shown = self._shown.setdefault(subject, {})
        if fields.items() <= shown.items():
            return
        changed = {name: value for name, value in fields.items() if name not in shown or shown[name] != value}
        shown.update(changed)
        self._heap.add([kind, id, changed])

    def _scopes(self, thread: Thread) -> dict[str, int]:
        frame, heap = thread.frame, self._heap
        known = self._scope_ids.get(thread)
        if known is not None and known[0] is frame and known[1] == _shows_attributes(frame):
            return known[2]
        scopes: dict[str, int] = {}
        if thread.role == "thread":
            scopes["thread"] = heap.shadow(thread.scope, thread.name).id
        if thread.role == "request":
            scopes = {
                name: heap.shadow(thread.request.scopes[name], name).id for name in ("variables", "request", "url")
            }
        # An earlier cell's thread shows its results, and not the data that this cell never touched.
        if thread.job is self._job and frame.local is not None and frame.arguments is not None:
            if _shows_attributes(frame):
                scopes["attributes"] = heap.shadow(frame.arguments, "attributes").id
            scopes["local"] = heap.shadow(frame.local, "local", locals_scope=True).id
        self._scope_ids[thread] = (frame, _shows_attributes(frame), scopes)
        return scopes

    def _wait(self, thread: Thread) -> dict[str, Any] | None:
        wait = thread.wait
        if thread.spinning:
            return {"kind": "spin"}
        if wait is None or wait.is_busy:
            return None
        reason: dict[str, Any] = {"kind": wait.label, "until": None if wait.until is None else self.ms(wait.until)}
        if resource := wait.resource:
            if (card := resource.wait_card(thread, self)) is None:
                return None
            if resource.has_panel:
                self.link(thread, resource)
            if isinstance(card.get("label"), str):
                card |= {"label": Phrase("timeline.sync", {"name": card["label"]})}
            reason |= _shortened(card)
            reason |= {name: self.tables.pieces(each) for name, each in card.items() if isinstance(each, Phrase)}
            if "says" in card:
                reason.setdefault("timeout", wait.is_timeout)
        elif wait.kind == "retry" and thread.attempt:
            reason |= {"attempt": thread.attempt[0], "of": thread.attempt[1]}
        elif isinstance(wait.on, Thread):
            reason["thread"] = self.id(wait.on)
        return reason

    def link(self, thread: Thread, resource: Resource) -> None:
        """The resource's panel shows the thread, and may change when that ends."""
        self._panels_of.setdefault(thread, {})[resource] = None

    def note_key(self, resource: Resource, key: Key) -> None:
        keys = self._keys_used.setdefault(resource, {})
        keys[key] = keys.pop(key, None)
        if len(keys) > MOST_ROWS:
            del keys[next(iter(keys))]

    def keys_used(self, resource: Resource) -> Collection[Key]:
        return self._keys_used.get(resource, ())

    def name_of(self, resource: Any, thread: Thread) -> str:
        """The path by which the trace first saw it, or else the words that the thread's code uses for it."""
        shadow = self._heap.shadows.get(resource)
        return (shadow and shadow.label) or (thread.site and thread.site.owner) or str(resource.label)

    def _error(self, error: CfmlError) -> dict[str, Any]:
        at = error.position
        fields = {"type": cut(error.type), "message": cut(error.shown_message), "hint": cut(error.hint)}
        file = at.file_from(self._job.source) if at else ""
        return fields | {"line": at and at.line} | ({"file": file} if file else {})

    def _introduce(self, thread: Thread) -> str:
        id = self._ids[thread] = thread.path if thread.job is self._job else f"e{len(self._ids)}"
        self._threads[id] = thread
        stranger_page = thread.role == "page" and thread.job is not self._job
        fixed = {
            "name": say("notice.another-cell") if stranger_page else cut(thread.name),
            "parent": self._ids.get(thread.parent) if thread.parent else None,
            "role": "thread" if stranger_page else thread.role,
            "priority": thread.priority,
            "started": self.ms(thread.started),
        }
        self._heap.add(["thread", id, fixed])
        return id

    def refresh_thread(self, thread: Thread) -> None:
        id = self._ids.get(thread) or self._introduce(thread)
        fields: dict[str, Any] = {
            "status": thread.status,
            "wait": self._wait(thread),
            "ended": None if thread.ended is None else self.ms(thread.ended),
            "scopes": self._scopes(thread),
            "error": thread.error and self._error(thread.error),
        }
        if thread.error:
            fields["noticed"] = thread.noticed
        if thread.attempt:
            fields["attempt"] = list(thread.attempt)
        if thread.stopped:
            fields["stopped"] = True
        self._update(thread, "thread", id, fields)

    def refresh_own_data(self, thread: Thread) -> None:
        """Its private scopes and its output."""
        self._heap.refresh_private(thread.frame.local, thread.frame.arguments)
        if not (pieces := thread.plain_output):
            return
        taken, length, last = self._output.get(thread, (0, 0, ""))
        gap = ""
        if taken and (taken > len(pieces) or pieces[taken - 1] is not last):
            # The output was thrown away. A trace can only add to it, so what follows starts a new line.
            taken, gap = 0, "\n" * bool(length)
        if taken < len(pieces) and length < MOST_OUTPUT and thread.job is self._job:
            text = gap + "".join(pieces[taken:])
            is_shown = bool(text.strip() or (text and length))
            self._output[thread] = (len(pieces), length + len(text) * is_shown, pieces[-1])
            if is_shown:
                self._heap.add(["output", self.id(thread), cut(text, MOST_OUTPUT - length)])

    def refresh_panel(self, resource: Resource) -> None:
        if (id := self.panels.get(resource)) is None:
            id = self.panels[resource] = f"{resource.kind[0].upper()}{len(self.panels) + 1}"
        shown = self._shown.get(resource, {})
        before, panel = shown.get("holders", ()), resource.panel(self, shown)
        if isinstance(panel, Panel):
            self.tables.refresh(resource, panel)
            # Their cards may name a holder, or a place in the queue.
            for waiter in islice(resource.waiters(), MOST_WAITERS_FOLLOWED):
                if waiter in self:
                    self.refresh_thread(waiter)
            return
        fields = _shortened(panel)
        self._update(resource, resource.kind, id, fields)
        if fields.get("holders", ()) == before:
            return
        before = set(before)
        for holder in [self._threads[each] for each in fields["holders"] if each not in before]:
            self.link(holder, resource)
            self.refresh_thread(holder)

    def refresh_after_end(self, thread: Thread) -> None:
        """No event tells of the locks that a stopped thread loses, or of an error that a join rethrew."""
        for resource in self._panels_of.pop(thread, ()):
            if thread.stopped or thread.terminated or thread.error or resource in self.tables:
                self.refresh_panel(resource)
        if thread.role == "page":
            for other in list(self._ids):
                if other.error:
                    self.refresh_thread(other)

"""Turns the machine's events into one run's trace, as docs/trace-format.md describes it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cfkernel.machine.events import Event, Key
from cfkernel.machine.heap_view import Container, HeapView, cut
from cfkernel.machine.locks import Lock
from cfkernel.machine.roster import Roster, mode_name
from cfkernel.machine.scheduler import Machine
from cfkernel.machine.synchronisers import CALLS, Synchroniser
from cfkernel.machine.thread_scope import ThreadScope, ThreadTable, is_metadata
from cfkernel.machine.threads import Job, Request, Thread
from cfkernel.syntax.source import Source
from cfkernel.values.components import ComponentScope
from cfkernel.values.containers import Arguments, Array, Scope, Struct, Value
from cfkernel.values.functions import Function

VERSION = 1
_ACCESSES = frozenset(("read", "write", "inspect", "mutate"))
_LANDMARKS = frozenset(("begin", "spawn", "end", "fail", "stopped", "join-timeout", "lock-timeout", "retry"))
_ROUTINE = _ACCESSES | {"lock", "unlock", "output", "catch", "log"} | CALLS
# A run of routine steps by one thread is folded past this length: sooner for a page alone, which nobody came to watch.
MOST_IN_A_ROW = 200
MOST_ALONE = 40
# Past the first limit only landmarks and the page's last steps are kept, and past the second only the net effect.
MOST_EVENTS = 10_000
MOST_LANDMARKS = 40_000


class Recorder:
    def __init__(
        self, machine: Machine, job: Job, request: Request, source: Source, spellings: Mapping[str, str]
    ) -> None:
        self.events: list[dict[str, Any]] = []
        self.sources = [source]
        self.heap = HeapView(spellings)
        self.roster = Roster(job, self.heap)
        self._machine = machine
        self._job = job
        self._scopes = list(request.scopes.values())
        # Each scope as it was when last seen whole, to find the keys that a hushed loop or a built-in added.
        self._baseline = {scope: dict(scope.data) for scope in self._scopes}
        self._announced: set[Scope] = set()
        self._last: Thread | None = None
        self._open: dict[str, Any] | None = None
        self._in_a_row = 0
        self._after_limit = 0
        self._skipped = 0
        self._skipper: Thread | None = None
        self._stale_threads: dict[Thread, None] = {}
        self._stale_objects: dict[Container, None] = {}
        self._stale_keys: dict[tuple[Scope, Key], None] = {}
        self._stale_locks: dict[Lock, None] = {}

    def __call__(self, event: Event) -> None:
        kind, thread = event.kind, event.thread
        own = thread.job is self._job
        if kind in ("write", "mutate") and event.target in self._baseline:
            self._note_scope_change(event, own)
        if kind in ("bind", "glance", "timed-join", "bare-interval"):
            return
        if kind == "spawn" and event.target.role == "request":
            self._add_request(event.target)
        if kind == "quiet" and event.target in self.heap.shadows:
            self.heap.refresh(event.target)
        if kind == "shadow":
            event, kind = replace(event, kind="write"), "write"
        if kind == "hush":
            self._close()
        elif kind == "listen":
            self._catch_up(thread, own)
        elif not own and not (thread in self.roster and (kind not in _ACCESSES or event.target is thread.scope)):
            self._note_stranger(event)
        elif not self._is_noise(event):
            self._in_a_row = self._in_a_row + 1 if kind in _ROUTINE and thread is self._last else 0
            if self._has_room(event):
                self._record(event)
            else:
                self._skip(event)
            self._last = thread

    def _add_request(self, page: Thread) -> None:
        for scope in page.request.scopes.values():
            if scope not in self._baseline:
                self._scopes.append(scope)
                self._baseline[scope] = dict(scope.data)
                # It stands on the request's card, and not among the scopes that all share.
                self._announced.add(scope)

    def flush(self) -> None:
        """Completes the latest event. Call it between steps, before the trace is read."""
        if not self._machine.live and self._machine.hushed is not None:
            self._catch_up(self._machine.hushed, self._machine.hushed.job is self._job)
        self._close()
        self._emit_skip()

    def show(self, threads: Iterable[Thread]) -> None:
        """Brings threads into view as they are now."""
        for thread in threads:
            self._skipper = self._skipper or thread
            self._stale_threads[thread] = None
        self._emit_skip()

    @staticmethod
    def _is_noise(event: Event) -> bool:
        if event.thread.spinning and event.thread.watch is not None and event.kind in ("read", "inspect"):
            return True
        if event.kind in CALLS:
            idle = event.thread.spinning and event.thread.watch is not None
            return idle or event.kind == "quiet" or (event.kind == "item" and event.value.result is None)
        if event.kind != "read":
            return False
        finds_function = isinstance(event.value, Function) and event.value.code.kind == "function"
        return (
            finds_function or isinstance(event.target, ThreadTable) or (event.key == "THREAD" and event.value is None)
        )

    def _has_room(self, event: Event) -> bool:
        alone = event.thread.role == "page" and len(self._machine.alive) <= 1
        if self._in_a_row > (MOST_ALONE if alone else MOST_IN_A_ROW):
            return False
        if len(self.events) < MOST_EVENTS:
            return True
        if alone and self._after_limit < MOST_IN_A_ROW:
            self._after_limit += 1
            return True
        return event.kind in _LANDMARKS and (alone or len(self.events) < MOST_LANDMARKS)

    def _note_scope_change(self, event: Event, own: bool) -> None:
        scope, key = event.target, event.key
        if key is None:
            self._compare_with_baseline(scope, own)
        else:
            self._baseline[scope][str(key)] = scope.data.get(key)

    def _compare_with_baseline(self, scope: Scope, own: bool) -> None:
        before = self._baseline[scope]
        if own:
            for key, value in scope.data.items():
                declared = isinstance(value, Function) and value.code.kind == "function"
                if before.get(key) is not value and not declared and key not in ("CFLOCK", "CFCATCH"):
                    self._stale_keys[scope, key] = None
        self._baseline[scope] = dict(scope.data)

    def _catch_up(self, thread: Thread, own: bool) -> None:
        for scope in self._scopes:
            self._compare_with_baseline(scope, own)
        if own:
            self._skipper = thread
            self._stale_threads[thread] = None
        self._stale_objects.update(dict.fromkeys(self.heap.shadows))

    def _note_stranger(self, event: Event) -> None:
        """Another cell's thread is not shown, but what it does to this cell's data, locks and threads is."""
        target = event.target
        if event.kind in ("write", "mutate") and target in self.heap.shadows:
            self._stale_objects[target] = None
        elif event.kind in CALLS and target in self.heap.shadows:
            self._stale_objects[target] = None
            self._stale_threads.update(dict.fromkeys(self._shown_waiters(target)))
        elif isinstance(target, Lock) and target in self.roster.locks:
            self._stale_locks[target] = None
        elif isinstance(target, Thread) and target in self.roster:
            self._stale_threads[target] = None

    def _shown_waiters(self, target: Synchroniser) -> list[Thread]:
        return [waiter for waiter in self._machine.waiters.get(target, ()) if waiter in self.roster]

    def _skip(self, event: Event) -> None:
        self._close()
        self._skipped += 1
        self._skipper = event.thread
        self._stale_threads[event.thread] = None
        target = event.target
        if isinstance(target, Scope) and event.key is not None:
            self._stale_keys[target, event.key] = None
        elif isinstance(target, Struct | Array):
            self._stale_objects[target] = None
            if isinstance(target, Synchroniser):
                self._stale_threads.update(dict.fromkeys(self._shown_waiters(target)))
        elif isinstance(target, Lock):
            self._stale_locks[target] = None
        elif isinstance(target, Thread):
            self._stale_threads[target] = None

    def _refresh_stale(self) -> None:
        for scope, key in self._stale_keys:
            self._touch(scope, key, "")
        for container in self._stale_objects:
            if container in self.heap.shadows:
                self.heap.refresh(container)
        for thread in self._stale_threads:
            self.roster.refresh_thread(thread)
            self.roster.refresh_own_data(thread)
        for lock in self._stale_locks:
            self.roster.refresh_lock(lock)
        self._stale_keys, self._stale_objects, self._stale_threads, self._stale_locks = {}, {}, {}, {}

    def _emit_skip(self, before: Event | None = None) -> None:
        if not (self._stale_keys or self._stale_objects or self._stale_threads or self._stale_locks):
            return
        thread = self._skipper or self._last
        if thread is None:
            return
        self._refresh_stale()
        entry = self._entry("skip", self._machine.events - (before is not None), thread)
        if self._skipped:
            entry["args"] = {"count": self._skipped}
        if changes := self.heap.take():
            entry["changes"] = changes
        if changes or self._skipped:
            self.events.append(entry)
        self._skipped, self._skipper = 0, None

    def _close(self) -> None:
        """What a thread does in private after a step belongs to that step's moment."""
        if self._open is not None and self._last is not None:
            self.roster.refresh_own_data(self._last)
            if changes := self.heap.take():
                self._open.setdefault("changes", []).extend(changes)
        self._open = None

    def _entry(self, kind: str, number: int, thread: Thread) -> dict[str, Any]:
        return {"n": number, "at": self.roster.ms(self._machine.clock), "by": self.roster.id(thread), "kind": kind}

    def _record(self, event: Event) -> None:
        self._close()
        thread, target = event.thread, event.target
        if self._stale_keys or self._stale_objects or self._stale_threads or self._stale_locks:
            self._emit_skip_before(event)
        entry = self._entry(event.kind, event.number, thread)
        if event.site is not None:
            source = event.site.at.source
            if source not in self.sources:
                self.sources.append(source)
            entry["line"] = event.site.at.line
            if source is not self.sources[0]:
                entry["src"] = self.sources.index(source)
        if args := self._access(event) if event.kind in _ACCESSES else self._arguments(event):
            entry["args"] = args
        if event.kind not in _ACCESSES:
            self.roster.refresh_thread(thread)
            for scope in thread.request.scopes.values():
                if scope in self.heap.shadows:
                    self.heap.refresh(scope)
        if isinstance(target, Thread | ThreadScope):
            other = target if isinstance(target, Thread) else target.thread
            if other is target or other in self.roster:
                self.roster.refresh_thread(other)
        if isinstance(target, Lock):
            self.roster.refresh_lock(target)
        if event.kind in CALLS and event.value.changed:
            for waiter in self._shown_waiters(target):
                self.roster.refresh_thread(waiter)
        if event.kind in ("end", "fail", "stopped"):
            self.roster.refresh_after_end(thread)
        if changes := self.heap.take():
            entry["changes"] = changes
        self.events.append(entry)
        self._open = entry

    def _emit_skip_before(self, event: Event) -> None:
        """The skip would show this event's effect early if it refreshed what the event has just changed."""
        if event.kind in ("write", "mutate"):
            self._stale_keys.pop((event.target, event.key), None)
        if event.kind not in _ACCESSES and self._stale_threads.pop(event.thread, False) is None:
            self.roster.refresh_own_data(event.thread)
        self._stale_objects.setdefault(self._scopes[0])
        self._emit_skip(event)

    def _touch(self, container: Container, key: Key, label: str) -> None:
        heap = self.heap
        shadow = heap.shadow(container, label)
        if isinstance(container, Scope) and container in self._baseline and container not in self._announced:
            self._announced.add(container)
            heap.add(["scope", container.name, shadow.id])
        if isinstance(container, Struct) and key in container.data and key not in shadow.hidden:
            heap.put(container, key, container.data[key])
        else:
            heap.refresh(container)

    def _access(self, event: Event) -> dict[str, Any]:
        container, key, site = event.target, event.key, event.site
        owner = site.owner if site else ""
        bare = event.kind in ("read", "write") and not owner
        if isinstance(container, Scope):
            owner = container.name
        elif isinstance(container, ComponentScope):
            owner = f"{container.component.name}.variables"
        elif bare:
            owner = "arguments" if isinstance(container, Arguments) else "local"
        self._touch(container, key, owner)
        shadow = self.heap.shadows[container]
        if event.kind in ("inspect", "mutate"):
            return {"name": shadow.label, "function": event.value, "object": shadow.id}
        shown = self.heap.spell(container, key)
        if site and site.key == key:
            name = f"{owner}.{site.name}"
        elif isinstance(container, ThreadScope) and is_metadata(key):
            name = f"{container.thread.name}.{str(key).lower()}"
        else:
            name = f"{owner}[{shown}]" if isinstance(shown, int) else f'{owner}["{shown}"]'
        args = {"name": name, "value": self.heap.encode(event.value, name), "object": shadow.id, "key": shown}
        if bare and site:
            args["typed"] = site.name
            variables = event.thread.context
            if container is not variables and key in variables.data:
                args["hides"] = f"variables.{site.name}"
        return args

    def _call_arguments(self, event: Event) -> dict[str, Value]:
        kind, target, call = event.kind, event.target, event.value
        if kind.startswith("item"):
            return {"item": call.result if kind == "item" else target.data["number"]}
        name = self.roster.name_of(target, event.thread)
        if kind != "future-done" or target in self.heap.shadows:
            self._touch(target, None, name)
        if kind == "future-done":
            return {}
        args = {"name": name, "object": self.heap.shadows[target].id}
        if kind in ("call", "call-result"):
            args["function"] = call.method
        return args | ({"value": self.heap.encode(call.result, name)} if kind == "call-result" else {})

    def _arguments(self, event: Event) -> dict[str, Value]:
        kind, target, value, thread = event.kind, event.target, event.value, event.thread
        if isinstance(target, Thread):
            return {"thread": self.roster.id(target)}
        if isinstance(target, Synchroniser):
            return self._call_arguments(event)
        if isinstance(target, Lock) and value is not None:
            exclusive, handed_by = value
            args = {"lock": self.roster.lock_id(target), "mode": mode_name(exclusive)}
            return args if handed_by is None else args | {"from": self.roster.id(handed_by)}
        if kind in ("output", "log"):
            return {"text": cut(" ".join(value[:2000].split()), 200)}
        if kind == "sleep":
            return {"ms": value}
        if kind in ("fail", "catch", "retry"):
            args = {"type": cut(value.type), "message": cut(value.shown_message)}
            if kind == "retry" and thread.attempt and thread.wait and thread.wait.until is not None:
                pause = self.roster.ms(thread.wait.until) - self.roster.ms(self._machine.clock)
                return args | {"attempt": thread.attempt[0], "of": thread.attempt[1], "ms": pause}
            return args
        return dict(value) if kind in ("http", "http-reply") else {}

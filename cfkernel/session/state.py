"""All that lasts from one cell to the next, and copies of it for runs that must change nothing."""

from __future__ import annotations

import copy
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from cfkernel.library.collections._varieties import ListeningStruct
from cfkernel.machine.coroutines import MS
from cfkernel.machine.strategies import Seeded
from cfkernel.machine.thread_table import ThreadTable
from cfkernel.machine.threads import Job, Machine, Request, Thread, ThreadScope
from cfkernel.runtime.environment import SEPARATORS
from cfkernel.values.components import Component, ComponentScope
from cfkernel.values.containers import Array, Reference, Scope, Struct, Value, share
from cfkernel.values.dates import DateTime
from cfkernel.values.functions import Frame, Function

LUCEE_VERSION = "7.0.2.106-RC"


def _fresh_request() -> Request:
    server = Scope("server", [("lucee", Struct([("version", LUCEE_VERSION)]))])
    server.set("coldfusion", Struct([("productname", "Lucee")]))
    server.set("separator", Struct(SEPARATORS.items()))
    for facts in server.reachable():
        share(facts)
    return Request(Scope("application", [("applicationname", "cfkernel")]), server)


class State:
    def __init__(self) -> None:
        self.machine = Machine(Seeded(0))
        self.request = _fresh_request()
        self.spellings: dict[str, str] = {}
        # The latest job of each cell, whose threads a re-run replaces.
        self.jobs: dict[str, Job] = {}
        self._date, self._dated_at = datetime.min, 0

    def date_now(self) -> datetime:
        """The simulated server keeps UTC. Virtual time can run ahead of it, and dates never go backwards."""
        since = timedelta(milliseconds=(self.machine.clock - self._dated_at) // MS)
        self._date = max(datetime.now(UTC).replace(tzinfo=None, microsecond=0), self._date + since)
        self._dated_at = self.machine.clock
        return self._date

    def page_threads(self) -> dict[str, Value]:
        """The scopes of the threads that cells have started, by upper-case name."""
        threads = self.request.threads
        return {key: each.scope for key, each in threads.items() if each.parent and each.parent.role == "page"}

    def copy(self) -> State:
        """No thread may be alive, since a running generator cannot be copied."""
        twin = State()
        twin.machine.clock = self.machine.clock
        twin.spellings = dict(self.spellings)
        twin._date, twin._dated_at = self._date, self._dated_at
        copier = _Copier(twin)
        twin.request.scopes = {name: copier.value(scope) for name, scope in self.request.scopes.items()}
        twin.request.settings, twin.request.zone = copier.value(self.request.settings), self.request.zone
        twin.machine.statics = copier.value(self.machine.statics)
        twin.request.variables = twin.request.scopes["variables"]
        twin.machine.task_application = copier.value(self.machine.task_application)
        twin.request.threads = {key: copier.value(each.scope).thread for key, each in self.request.threads.items()}
        for cell, job in self.jobs.items():
            named = [each for each in job.threads if self.request.threads.get(each.name.upper()) is each]
            twin.jobs[cell] = Job(job.seed, threads=[twin.request.threads[each.name.upper()] for each in named])
        copier.finish()
        return twin


class _Copier:
    """Copies a graph of values without recursion: `value` makes a shallow copy, and `finish` repoints them all."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._copies: dict[Reference, Reference] = {}
        self._dates: dict[int, DateTime] = {}
        self._shallow: list[Reference] = []

    def value(self, original: Value) -> Value:
        if isinstance(original, DateTime):
            return self._dates.setdefault(id(original), copy.copy(original))
        if not isinstance(original, Reference):
            return original
        if original not in self._copies:
            twin = self._copies[original] = copy.copy(original)
            self._shallow.append(twin)
            if isinstance(twin, ThreadScope):
                twin.thread = self._thread(twin)
        return self._copies[original]

    def _thread(self, scope: ThreadScope) -> Thread:
        thread = copy.copy(scope.thread)
        thread.machine, thread.request, thread.scope = self._state.machine, self._state.request, scope
        thread.children = self.value(thread.children)
        if thread.error is not None:
            caught = self.value(thread.error.as_struct())
            thread.error = caught.error = thread.error.twin(caught)
        return thread

    def finish(self) -> None:
        of: Callable[[Value], Value] = self.value
        while self._shallow:
            twin = self._shallow.pop()
            if isinstance(twin, Struct):
                twin.data = {key: of(value) for key, value in twin.data.items()}
                twin.spellings = dict(twin.spellings)
                if isinstance(twin, Component):
                    twin.variables = of(twin.variables)
                elif isinstance(twin, ComponentScope):
                    twin.component = of(twin.component)
                elif isinstance(twin, ListeningStruct):
                    twin.listener = of(twin.listener)
                elif isinstance(twin, ThreadTable):
                    twin.earlier = {key: of(value) for key, value in twin.earlier.items()}
            elif isinstance(twin, Array):
                twin.items = [of(item) for item in twin.items]
            elif isinstance(twin, Function):
                twin.made_in = of(twin.made_in)
            elif isinstance(twin, Frame):
                twin.variables, twin.local, twin.arguments, twin.outer = map(of, twin.reachable())

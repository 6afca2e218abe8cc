"""A CFML thread, its `thread` scope with Lucee's metadata, and the request and job that it belongs to."""

from __future__ import annotations

import math
from collections.abc import Callable
from copy import copy
from datetime import datetime, timedelta
from random import Random
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from cfkernel.machine.calls import CallLog
from cfkernel.machine.coroutines import MS, SECOND, Coroutine
from cfkernel.machine.events import BaseEvent, Site
from cfkernel.machine.limits import Usage
from cfkernel.machine.outbox import Outbox
from cfkernel.machine.resources import BaseResource
from cfkernel.machine.scheduler import Scheduler
from cfkernel.machine.thread_table import ThreadTable
from cfkernel.messages import say
from cfkernel.syntax.source import Slip, Source
from cfkernel.values.components import Definition
from cfkernel.values.containers import Reference, Scope, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.fields import APART, DERIVED, FIXED, GIVEN, PRIVATE, RESULT, STATE, Declared
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.running import SERVER_ZONE, Listing
from cfkernel.values.templates import Mappings, Template

REQUEST_TIMEOUT = 50 * SECOND
OUTPUT_LIMIT = 20_000_000
# getTickCount() starts at a fixed moment, so that a seed repeats it too.
FIRST_TICK = 1_700_000_000 * SECOND

Role = Literal["page", "request", "thread", "task", "worker", "async"]


class Visit(NamedTuple):
    """Who asks for which page. `template` is its path from the root, or empty for the code that is being run.

    `cfid` is the cookie that finds the session, and `user` the name under which later requests send it again.
    """

    template: str = ""
    query: str = ""
    user: str = ""
    cfid: str = ""


class Request(Declared):
    """The scopes that a page and its threads share, and the names of those threads."""

    __slots__ = {
        **dict.fromkeys(("scopes", "variables", "settings", "visit"), FIXED),
        "threads": APART,
        # Only the next cell reads it.
        "zone": DERIVED,
    }

    def __init__(self, application: Scope, server: Scope, session: Scope | None = None) -> None:
        self.variables = Scope("variables")
        self.scopes = {name: Scope(name) for name in ("request", "url", "form")}
        self.scopes |= {
            "variables": self.variables,
            "application": application,
            "server": server,
            "session": session or Scope("session"),
            "cookie": Scope("cookie"),
        }
        self.threads: dict[str, Thread] = {}
        # The locale and the application's settings, which its threads share.
        self.settings: Struct = Scope("settings")
        # The page's time zone, kept from one cell to the next.
        self.zone: str = SERVER_ZONE
        self.visit = Visit()

    @property
    def template(self) -> str:
        return self.visit.template

    def moved_to(self, application: Scope, session: Scope | None, visit: Visit) -> Request:
        """The same request in another application or session. Threads that it has started stay in the old one."""
        moved = copy(self)
        moved.visit, moved.scopes = visit, self.scopes | {"application": application}
        if session is None:
            moved.scopes.pop("session", None)
        else:
            moved.scopes["session"] = session
        return moved


class HttpTraffic(Protocol):
    """A run's way to HTTP replies. Requests and replies are the library's, and the machine never looks into them."""

    secrets: set[str]

    def exchange(self, thread: Thread, request: Any, timeout: int) -> Steps: ...


class PageFolder(Protocol):
    """What CFML can read of the page's folder. A file's name is its path from there."""

    def find(self, name: str) -> str | None: ...

    def is_folder(self, name: str) -> bool | None: ...

    def entries(self, name: str) -> dict[str, bool]: ...

    def was_read(self, name: str) -> bool: ...

    def size(self, name: str) -> int: ...

    def read(self, name: str) -> bytes: ...


class Library(Protocol):
    """Where a run finds its components and templates."""

    @property
    def view(self) -> PageFolder: ...

    def find(self, name: str, beside: str = "", near: str = "", mappings: Mappings = ()) -> Definition | None: ...

    def component_at(self, file: str) -> Definition | None: ...

    def has(self, name: str) -> bool: ...

    def template(self, name: str) -> Template | None: ...

    def compiled(self, name: str, text: str, source: Source | None = None) -> Template: ...

    def names(self) -> list[str]: ...


class Job(Declared):
    """One run of a cell or file: its options, and the threads that it started."""

    __slots__ = {
        **dict.fromkeys(("seed", "java", "started", "date", "drift", "listing", "http", "components"), GIVEN),
        **dict.fromkeys(("threads", "halted_by"), APART),
        # What it has been seen to depend on. No search sets `drift`.
        **dict.fromkeys(("read_date", "read_clock", "read_stamps", "read_time_left", "read_identity"), DERIVED),
        "used_random": DERIVED,
        "least_limit": DERIVED,
        "was_served": DERIVED,
        "titles": DERIVED,
        **dict.fromkeys(("staged", "calls", "may_be_served"), GIVEN),
        "clock_site": DERIVED,
        "outbox": DERIVED,
        **dict.fromkeys(("drifted", "components_used", "logs", "notices", "usage", "source", "slips"), DERIVED),
    }

    def __init__(self, seed: int, java: int = 21, started: int = 0, date: datetime = datetime(2000, 1, 1)) -> None:
        self.seed, self.java, self.started, self.date = seed, java, started, date
        self.read_date = self.read_clock = self.read_time_left = self.read_identity = self.used_random = False
        # Whether it has asked when a thread started or ended.
        self.read_stamps = False
        # The least time that a thread has asked to have left. No outcome depends on the time until some nears it.
        self.least_limit: float = math.inf
        self.clock_site: Site | None = None
        # Each reading of the clock adds `drift` to `drifted`. It shows whether an outcome depends on a time.
        self.drift = self.drifted = 0
        self.listing: Listing = "lucee"
        self.http: HttpTraffic | None = None
        self.components: Library | None = None
        self.components_used: set[str] = set()
        self.threads: list[Thread] = []
        self.logs: list[str] = []
        self.outbox: Outbox[Thread] | None = None
        self.calls: CallLog[Thread] | None = None
        self.notices: list[str] = []
        self.usage = Usage()
        # The cell or file that is run. Messages name any other.
        self.source: Source | None = None
        # What stands for that where `onRequest` includes it, if a check has put it together from several texts.
        self.staged: Template | None = None
        # An older schedule replays with no `Application.cfc` and no end by the request timeout.
        self.may_be_served, self.was_served = True, False
        # Shared objects that any of several threads could have made, each with a name that follows from the state.
        # They go by id, since two dates can be equal, and each is held so that its id is not used again.
        self.titles: dict[int, tuple[str, Reference]] = {}
        # The slips of the pen that its code has run through, which explain some of the errors that follow.
        self.slips: dict[Slip, None] = {}
        # What ended the whole run from outside the page: a refusal in any thread, or a deadlock.
        self.halted_by: CfmlError | None = None

    def is_served(self) -> bool:
        """Ask only where the answer makes a difference, since the run's schedule will then hold it."""
        self.was_served = self.may_be_served
        return self.may_be_served

    @property
    def folder(self) -> PageFolder:
        assert self.components is not None
        return self.components.view

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def alive_in(self, machine: Machine) -> list[Thread]:
        return [thread for thread in machine.alive if thread.job is self]


class Thread(Coroutine):
    """A page, a cfthread, a task, or a thread behind a parallel loop or `runAsync`.

    `path` is its id: the path of spawns that led to it.
    """

    __slots__ = {
        **dict.fromkeys(("machine", "job", "parent", "path"), GIVEN),
        **dict.fromkeys(("request", "role", "priority", "scope", "children", "error", "carrier"), STATE),
        **dict.fromkeys(("interrupt_pending", "interrupted", "terminated", "stopped", "flushed"), STATE),
        **dict.fromkeys(("frame", "context", "depth", "spawned", "retracked", "attempt", "generator"), PRIVATE),
        **dict.fromkeys(("output_only", "timed", "timed_out", "open_tags", "visits", "cached_results"), PRIVATE),
        **dict.fromkeys(("thread_locals", "lent"), PRIVATE),
        "captures": PRIVATE.seen_as(lambda captures: list(map("".join, captures))),
        **dict.fromkeys(("output", "plain_output"), RESULT.seen_as("".join)),
        "result": RESULT,
        "included": PRIVATE,
        **dict.fromkeys(("name", "joiners", "stalled_before"), APART),
        **dict.fromkeys(("spinning", "noticed", "written"), DERIVED),
    }

    def __init__(
        self, machine: Machine, job: Job, request: Request, name: str, role: Role, parent: Thread | None = None
    ) -> None:
        inherits = parent is not None and parent.request is request
        timeout = REQUEST_TIMEOUT if parent is None else parent.timeout
        super().__init__(job.usage, machine.clock, timeout, parent.zone if parent and inherits else request.zone)
        self.machine = machine
        self.job = job
        self.request: Request = request
        self.name: str = name
        self.role = role
        self.parent = parent
        self.path: str = "0" if parent is None else parent.next_path()
        self.priority: str = "NORMAL"
        self.frame = Frame(request.variables)
        # The `variables` of the code that is running, in which a declared function runs too.
        self.context: Struct = parent.context if parent and inherits else request.variables
        self.scope: ThreadScope = ThreadScope(self)
        self.children: ThreadTable = ThreadTable()
        self.spawned = 0

        self.spinning = False
        self.depth = 0
        self.retracked = 0
        self.joiners: list[Thread] = []

        self.stalled_before = machine.stalled
        self.attempt: tuple[int, int] | None = None
        self.result: Value = None
        self.error: CfmlError | None = None
        self.noticed = False
        # Java's flag, which a wait clears; and Lucee's own, which nothing clears.
        self.interrupt_pending = False
        self.interrupted: bool = False
        self.terminated = False
        self.stopped = False
        # Whether it has a request timeout. A plain cell may sleep for days, to let the clock move on.
        self.timed: bool = role == "request" or (role == "thread" and parent is not None and parent.timed)
        # Lucee interrupts it only once.
        self.timed_out = False

        self.output: list[str] = []
        self.plain_output: list[str] = []
        # What others can see of its output while it runs.
        self.flushed: str = ""
        self.captures: list[list[str]] = []
        self.written = 0
        self.output_only = 0
        self.open_tags: list[Value] = []
        # What functions with cachedWithin="request" have returned. Lucee keeps that for each thread, despite the name.
        self.cached_results: Struct | None = None
        # The keys of the templates that it has included, for `runOnce`.
        self.included: frozenset[str] = frozenset()
        self.visits: tuple[Any, ...] = ()
        self.generator: Random | None = None
        # The Java thread that runs it, if Java started it. A pool's worker carries many tasks in turn.
        self.carrier: Value = None
        # Each ThreadLocal that it has set, with the value.
        self.thread_locals: tuple[tuple[Value, Value], ...] = ()
        # A thread that Java started has no application. This is its request while a closure lends it one.
        self.lent: Request | None = None

    def next_path(self) -> str:
        self.spawned += 1
        return f"{self.path}.{self.spawned}"

    @property
    def shown_name(self) -> str:
        """Its name in a sentence of ours. CFML, schedules and traces use `name`."""
        return say("player.page") if (self.role, self.name) == ("page", "page") else self.name

    @property
    def status(self) -> str:
        if not self.alive:
            return "TERMINATED" if self.error or self.terminated or self.stopped else "COMPLETED"
        if self.wait is None:
            return "RUNNING"
        if self.wait.kind == "retry":
            return "NOT_STARTED"
        return "WAITING" if self.wait.shows_in_status else "RUNNING"

    @property
    def random(self) -> Random:
        """Each thread has a stream of its own, so that its numbers do not depend on the schedule."""
        self.progress()
        self.job.used_random = self.job.read_identity = True
        if self.generator is None:
            self.generator = Random(f"{self.job.seed}/{self.path}")
        return self.generator

    def time_left(self) -> int:
        """What is left of its request timeout."""
        self.job.read_time_left = True
        return self.left_of(self.timeout)

    def left_of(self, limit: int) -> int:
        """What is left of so much time since its start. Only the sign may be used, unless it is negative."""
        self.job.least_limit = min(self.job.least_limit, limit)
        return limit - self.time_used

    @property
    def time_used(self) -> int:
        """Less the time that passed while some thread could have run."""
        return (self.machine.clock - self.started) - (self.machine.stalled - self.stalled_before)

    def ticks(self) -> int:
        self.job.read_clock, self.job.clock_site = True, self.site
        if self.watch is not None:
            self.watch.clock = True
        self.job.drifted += self.job.drift
        return FIRST_TICK + self.machine.clock + self.job.drifted

    def date_at(self, clock: int) -> datetime:
        self.job.read_date = self.job.read_clock = True
        return self.job.date + timedelta(milliseconds=(clock - self.job.started) // MS)

    @property
    def listing(self) -> Listing:
        return self.job.listing

    def now(self) -> datetime:
        return self.date_at(self.ticks() - FIRST_TICK)

    def progress(self) -> None:
        """The thread changed something, or something that it read has changed: it is not just waiting."""
        if self.watch is not None:
            self.machine.readers.forget(self.watch)
            self.watch = None
            del self.machine.watchers[self]

    def write(self, text: str, plain: str | None = None) -> None:
        self.written += len(text)
        if self.written > OUTPUT_LIMIT:
            raise Refusal.worded("refusal.output", "limit", limit=OUTPUT_LIMIT)
        if self.captures:
            self.captures[-1].append(text)
        else:
            self.output.append(text)
            self.plain_output.append(text if plain is None else plain)
        # The line breaks between tags are output too, and must not make a tag loop look busier than its script twin.
        if text and not text.isspace():
            self.progress()
            if self.machine.tracking and not self.captures:
                self.machine.emit("output", self, self.site, value=self.plain_output[-1])


def _start_time(thread: Thread) -> DateTime:
    thread.job.read_stamps = True
    return DateTime(thread.date_at(thread.started))


def _elapsed(thread: Thread) -> float:
    if thread.status == "TERMINATED":
        return 0.0
    if thread.machine.current is not None:
        thread.machine.current.ticks()
        thread.job.read_stamps = True
    until = thread.machine.clock if thread.ended is None else thread.ended
    return float((until - thread.started + thread.job.drift) // 1000)


_METADATA: dict[str, Callable[[Thread], Value]] = {
    "ELAPSEDTIME": _elapsed,
    "NAME": lambda thread: thread.name,
    "OUTPUT": lambda thread: thread.flushed if thread.alive else "".join(thread.output),
    "PRIORITY": lambda thread: thread.priority,
    "STARTTIME": _start_time,
    "STATUS": lambda thread: thread.status,
    "STACKTRACE": lambda _: "",
    "CHILDTHREADS": lambda thread: thread.children,
    "INTERRUPTED": lambda thread: thread.interrupted,
}


def is_metadata(key: object) -> bool:
    return key in _METADATA or key == "ERROR"


class ThreadScope(Struct):
    """`data` holds the thread's own keys; the metadata is computed when it is read."""

    __slots__ = {"thread": FIXED}

    def __init__(self, thread: Thread) -> None:
        super().__init__()
        self.thread = thread
        self.shared = True

    def get(self, key: str) -> Value:
        key, thread = key.upper(), self.thread
        if thread.error and key in ("ERROR", "STATUS") and thread.machine.current is not None:
            thread.noticed = True
        if key in _METADATA:
            return _METADATA[key](thread)
        if key == "ERROR" and thread.error:
            return thread.error.as_struct()
        return self.data.get(key)

    def set(self, key: str, value: Value) -> None:
        if self.thread.machine.current is not self.thread:
            hint = say("hint.thread.scope.owner")
            raise CfmlError(
                "The thread scope cannot be modified from outside the owner thread", "application", hint=hint
            )
        if key.upper() in _METADATA:
            hint = say("hint.thread.scope.reserved", key=key.lower())
            raise CfmlError(f"The metadata [{key}] of the thread scope is readonly", "application", hint=hint)
        super().set(key, value)

    def keys(self) -> list[str]:
        computed = ["childThreads" if key == "CHILDTHREADS" else key for key in _METADATA]
        failed = ["ERROR"] if self.thread.error and "ERROR" not in self.data else []
        own = [key for key, _ in super().items()]
        return computed + failed + own

    def items(self) -> list[tuple[str, Value]]:
        return [(key, self.get(key)) for key in self.keys()]

    def size(self) -> int:
        return len(self.keys())


# The modules below this one are generic in the type of thread, and so need not import it.
Machine: TypeAlias = Scheduler[Thread]
Event: TypeAlias = BaseEvent[Thread]
Resource: TypeAlias = BaseResource[Thread]
Observer: TypeAlias = Callable[[Event], None]

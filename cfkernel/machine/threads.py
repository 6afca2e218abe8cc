"""A thread of the machine, and the request and job that it belongs to."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import TYPE_CHECKING, Any, Literal, Protocol

from cfkernel.machine.events import Site, Step
from cfkernel.machine.limits import Usage
from cfkernel.machine.thread_scope import ThreadScope, ThreadTable
from cfkernel.messages import say
from cfkernel.values.components import Definition
from cfkernel.values.containers import Scope, Struct, Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.running import SERVER_ZONE, Listing

if TYPE_CHECKING:
    from cfkernel.machine.scheduler import Machine
    from cfkernel.machine.watches import Watch

# The clock counts whole microseconds, so that equal deadlines are exactly equal.
MS = 1000
SECOND = 1000 * MS
PASSES_PER_SLICE = 1000
REQUEST_TIMEOUT = 50 * SECOND
OUTPUT_LIMIT = 20_000_000
# getTickCount() starts at a fixed moment, so that a seed repeats it too.
FIRST_TICK = 1_700_000_000 * SECOND

Role = Literal["page", "request", "thread", "task", "worker", "async"]


@dataclass(slots=True, eq=False)
class Wait:
    """Why a thread cannot run. `until` is its deadline, and `on` is the thread, lock, URL or object waited for."""

    kind: Literal["sleep", "join", "terminate", "lock", "http", "spin", "retry", "work", "sync"]
    until: int | None = None
    on: Any = None
    interruptible: bool = False

    @property
    def is_timeout(self) -> bool:
        """Whether its deadline is a limit on waiting for something else, and not the thing waited for."""
        return self.kind in ("lock", "join", "terminate", "sync")

    @property
    def is_pause(self) -> bool:
        """Whether a loop can poll with it: a sleep, or a wait with a timeout at a synchroniser."""
        return self.kind == "sleep" or (self.kind == "sync" and self.until is not None)


class Request:
    """The scopes that a page and its threads share, and the names of those threads."""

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
        # The locale, which its threads share; and the page's time zone, kept from one cell to the next.
        self.settings: Struct = Scope("settings")
        self.zone: str = SERVER_ZONE


class HttpTraffic(Protocol):
    """A run's way to HTTP replies. Requests and replies are the library's, and the machine never looks into them."""

    secrets: set[str]

    def exchange(self, thread: Thread, request: Any, timeout: int) -> Steps: ...


class Library(Protocol):
    """Where a run finds its components."""

    def find(self, name: str, beside: str = "") -> Definition | None: ...

    def names(self) -> list[str]: ...


@dataclass(eq=False)
class Job:
    """One run of a cell or file: its options, and the threads that it started."""

    seed: int
    java: int = 21
    started: int = 0
    date: datetime = datetime(2000, 1, 1)
    read_date: bool = False
    read_clock: bool = False
    read_time_left: bool = False
    used_random: bool = False
    # Each reading of the clock adds `drift` to `drifted`. It shows whether an outcome depends on a time.
    drift: int = 0
    drifted: int = 0
    listing: Listing = "lucee"
    http: HttpTraffic | None = None
    components: Library | None = None
    components_used: set[str] = field(default_factory=set)
    threads: list[Thread] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    # What ended the whole run from outside the page: a refusal in any thread, or a deadlock.
    halted_by: CfmlError | None = None


class Thread:
    """A page, a cfthread, a task, or a thread behind a parallel loop or `runAsync`.

    `path` is its id: the path of spawns that led to it.
    """

    def __init__(
        self, machine: Machine, job: Job, request: Request, name: str, role: Role, parent: Thread | None = None
    ) -> None:
        self.machine = machine
        self.job = job
        self.request = request
        self.name: str = name
        self.role = role
        self.parent = parent
        self.path: str = "0" if parent is None else parent.next_path()
        self.priority: str = "NORMAL"
        self.frame = Frame(request.variables)
        # The `variables` of the code that is running, in which a declared function runs too.
        self.context: Struct = request.variables if parent is None or parent.request is not request else parent.context
        self.zone: str = request.zone if parent is None or parent.request is not request else parent.zone
        self.scope: ThreadScope = ThreadScope(self)
        self.children: ThreadTable = ThreadTable()
        self.spawned = 0

        # Generators, innermost last. Deep calls are cut into several, since one long chain would overflow the C stack.
        self.stack: list[Steps] = []
        self.pending: Step | None = Step("start")
        self.site: Site | None = None
        self.wait: Wait | None = None
        self.watch: Watch | None = None
        self.spinning = False
        self.ready_at = -1
        self.fuel = PASSES_PER_SLICE
        self.depth = 0
        self.retracked = 0
        self.joiners: list[Thread] = []

        self.started: int = machine.clock
        self.stalled_before = machine.stalled
        self.ended: int | None = None
        self.timeout: int = REQUEST_TIMEOUT if parent is None else parent.timeout
        self.attempt: tuple[int, int] | None = None
        self.result: Value = None
        self.error: CfmlError | None = None
        self.noticed = False
        # Java's flag, which a wait clears; and Lucee's own, which nothing clears.
        self.interrupt_pending = False
        self.interrupted: bool = False
        self.terminated = False
        self.force_stop = False
        self.stopped = False

        self.output: list[str] = []
        self.plain_output: list[str] = []
        self.captures: list[list[str]] = []
        self.written = 0
        self.output_only = 0
        self.open_tags: list[Value] = []
        self.visits: tuple[Any, ...] = ()
        self.generator: Random | None = None

    def next_path(self) -> str:
        self.spawned += 1
        return f"{self.path}.{self.spawned}"

    @property
    def shown_name(self) -> str:
        """Its name in a sentence of ours. CFML, schedules and traces use `name`."""
        return say("player.page") if (self.role, self.name) == ("page", "page") else self.name

    @property
    def alive(self) -> bool:
        return self.ended is None

    @property
    def polling(self) -> bool:
        """Whether it sleeps in a loop that cannot end until something that it read changes."""
        return self.watch is not None and self.watch.futile and self.wait is not None and self.wait.is_pause

    @property
    def status(self) -> str:
        if not self.alive:
            return "TERMINATED" if self.error or self.terminated or self.stopped else "COMPLETED"
        if self.wait is None:
            return "RUNNING"
        if self.wait.kind == "retry":
            return "NOT_STARTED"
        return "WAITING" if self.wait.kind in ("join", "sync") and self.wait.until is None else "RUNNING"

    @property
    def random(self) -> Random:
        """Each thread has a stream of its own, so that its numbers do not depend on the schedule."""
        self.progress()
        self.job.used_random = True
        if self.generator is None:
            self.generator = Random(f"{self.job.seed}/{self.path}")
        return self.generator

    def time_left(self) -> int:
        """What is left of its request timeout."""
        self.job.read_time_left = True
        return self.timeout - (self.machine.clock - self.started) + (self.machine.stalled - self.stalled_before)

    def ticks(self) -> int:
        self.job.read_clock = True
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

"""Where a request's reply comes from: a recording, a mock or the network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from cfkernel.library.http.exchange import TIMED_OUT, Failure, HttpRequest, Reply, address, without_query
from cfkernel.library.http.mocks import Mock, Mocks
from cfkernel.machine.coroutines import MS
from cfkernel.machine.host import RealCall
from cfkernel.machine.resources import BaseResource, Names, Touch, Words
from cfkernel.machine.steps import Use, Wait
from cfkernel.machine.threads import Event, Thread
from cfkernel.machine.waiting import announce, interruption, wait_for
from cfkernel.messages import say
from cfkernel.runtime.watching import watched
from cfkernel.values.errors import Refusal
from cfkernel.values.fields import APART, DERIVED, GIVEN
from cfkernel.values.functions import Steps

SAFE_METHODS = ("GET", "HEAD")
MOST_AT_ONCE = 200
# A URL that differs in each run of a tally would otherwise be fetched up to 100,000 times.
MOST_IN_REPEATS = 500
# An endless loop must not hammer somebody's server.
MOST_IN_A_RUN = 2_000


@dataclass(slots=True)
class Exchange:
    """`latency` is in virtual microseconds. It is None until the thread has waited it out."""

    request: HttpRequest
    outcome: Reply | Failure = TIMED_OUT
    latency: int | None = None


# A run's real exchanges, by the path of the thread and the number of requests that it had made before.
Recording = dict[tuple[str, int], Exchange]


@dataclass(eq=False)
class Web:
    """What outlives a run. `calls` is set where code is run over and over, and holds each request sent so far."""

    mocks: Mocks = field(default_factory=Mocks)
    secrets: set[str] = field(default_factory=set)
    recordings: dict[str, Recording] = field(default_factory=dict)
    calls: dict[HttpRequest, RealCall] | None = None

    def fork(self) -> Web:
        return Web(self.mocks, set(self.secrets), self.recordings, {} if self.calls is None else self.calls)


def _describe(request: HttpRequest) -> str:
    return f"{request.method} {without_query(request.url)}"


def _not_recorded(request: HttpRequest) -> Refusal:
    return Refusal.worded("refusal.http.replay", "http", hint=say("hint.http.replay"), request=_describe(request))


_COUNTS = (Touch(None, True),)


@dataclass(slots=True, eq=False)
class Send(Use):
    url: str

    def touches(self) -> Iterable[Touch]:
        return _COUNTS

    def words(self, thread: Thread) -> Words:
        return Words("http", {"url": self.url})


class Traffic(BaseResource[Thread]):
    """One run's requests."""

    __slots__ = {
        "_mocked": APART,
        "_web": GIVEN,
        "_network": GIVEN,
        "_replaying": GIVEN,
        # A search sends each real request once, so its reply does not depend on what came before.
        "_recording": DERIVED,
        "_requests": DERIVED,
        "_awaited": DERIVED,
        "secrets": DERIVED,
        "waited_for_network": DERIVED,
    }

    kind, has_latency = "http", True

    def __init__(self, web: Web, *, network: bool, replays: str | None) -> None:
        self.secrets = web.secrets
        # Whether this run found out how long a real request takes.
        self.waited_for_network = False
        self._web = web
        self._network = network
        self._recording = web.recordings.get(replays or "") or {}
        self._replaying = bool(self._recording)
        self._requests: Counter[str] = Counter()
        self._mocked: Counter[Mock] = Counter()
        self._awaited: dict[Thread, str] = {}

    @property
    def used_network(self) -> bool:
        return bool(self._recording)

    @property
    def identity(self) -> Hashable:
        return self

    @property
    def label(self) -> str:
        return "HTTP"

    def state(self) -> object:
        """A mock that fails at first is all of this run's history that a later reply depends on."""
        counts = self._mocked.items()
        return {(id(mock), min(count, mock.fail_first)) for mock, count in counts if mock.fail_first} or None

    def touches_on_waking(self, thread: Thread) -> Iterable[Touch]:
        return _COUNTS

    def waiters(self) -> Collection[Thread]:
        """No request waits for another."""
        return ()

    def admits(self, waiter: Thread) -> bool:
        return False

    def drop(self, threads: Collection[Thread]) -> None:
        """A request holds nothing."""

    def words_on_waking(self, waiter: Thread) -> Words:
        return Words("interrupted") if waiter.interrupt_pending else super().words_on_waking(waiter)

    def wait_card(self, waiter: Thread, names: Names[Thread]) -> dict[str, Any]:
        return {"url": self._awaited[waiter]}

    def event_args(self, event: Event, names: Names[Thread]) -> dict[str, Any]:
        return dict(event.value)

    def file_under(self, schedule: str) -> None:
        """Whoever is given this schedule can replay the run without sending again."""
        if self._recording:
            self._web.recordings[schedule] = self._recording

    def exchange(self, thread: Thread, request: HttpRequest, timeout: int) -> Steps:
        """Waits for a `Reply` or a `Failure`, for at most `timeout` microseconds."""
        yield from announce(thread, Send(thread.site, self, None, request.url))
        thread.machine.resources[self] = self
        place = (thread.path, self._requests[thread.path])
        self._requests[thread.path] += 1
        # Real replies are recorded by the thread that got them.
        is_real = place in self._recording or not self._web.mocks.find(request.method, request.url)
        thread.job.read_identity = thread.job.read_identity or is_real
        if self._replaying and place in self._recording:
            outcome = yield from self._replay(thread, request, timeout, self._recording[place])
        elif mock := self._web.mocks.find(request.method, request.url):
            reply = mock.reply(request.method, self._mocked[mock])
            self._mocked[mock] += 1
            waiting = self._after(thread, request, timeout, round(mock.latency * MS), reply)
            outcome = yield from watched(thread, mock.url, waiting)
        else:
            call = self._call(thread, request, timeout)
            exchange = self._recording[place] = Exchange(request)
            outcome = yield from self._follow(thread, timeout, call, exchange)
        status = outcome.status if isinstance(outcome, Reply) else 408 if outcome is TIMED_OUT else 0
        reply_event = {"method": request.method, "url": request.url, "status": status}
        thread.machine.emit("http-reply", thread, thread.site, self, value=reply_event)
        return outcome

    def _replay(self, thread: Thread, request: HttpRequest, timeout: int, recorded: Exchange) -> Steps:
        if (request.method, address(request.url)) != (recorded.request.method, address(recorded.request.url)):
            raise _not_recorded(request)
        # A request may well hold the time of day, so only its address has to agree.
        if request != recorded.request:
            thread.job.notify(say("notice.other-request", request=_describe(request)))
        if recorded.latency is None:
            # The recorded wait was cut short, and this one should be too.
            yield from self._after(thread, request, timeout, timeout, TIMED_OUT)
            raise _not_recorded(request)
        return (yield from self._after(thread, request, timeout, recorded.latency, recorded.outcome))

    def _call(self, thread: Thread, request: HttpRequest, timeout: int) -> RealCall:
        calls = self._web.calls
        if self._replaying:
            raise _not_recorded(request)
        if not self._network:
            raise self._no_mock(request)
        if calls is not None and request in calls:
            return calls[request]
        hint = say("hint.http.mock", url=without_query(request.url))
        if calls is not None and request.method not in SAFE_METHODS:
            raise Refusal.worded("refusal.http.unsafe", "http", hint=hint, request=_describe(request))
        if calls is not None and len(calls) >= MOST_IN_REPEATS:
            raise Refusal.worded("refusal.http.repeats", "limit", hint=hint, limit=MOST_IN_REPEATS)
        if len(self._recording) >= MOST_IN_A_RUN:
            raise Refusal.worded("refusal.http.run", "limit", hint=hint, limit=MOST_IN_A_RUN)
        if len(thread.machine.real_calls) >= MOST_AT_ONCE:
            raise Refusal.worded("refusal.http.at-once", "limit", hint=hint, limit=MOST_AT_ONCE)
        call = thread.machine.host.send(request, timeout)
        if calls is not None:
            calls[request] = call
        return call

    def _follow(self, thread: Thread, timeout: int, call: RealCall, exchange: Exchange) -> Steps:
        machine, began = thread.machine, thread.machine.clock
        if self._web.calls is not None and call.done():
            latency = timeout if call.outcome is TIMED_OUT else (call.elapsed() // MS + 1) * MS
            exchange.outcome = yield from self._after(thread, exchange.request, timeout, latency, call.outcome)
            exchange.latency = min(latency, timeout)
            return exchange.outcome
        wait = Wait("resource", None, self, interruptible=True)
        machine.real_calls[thread] = (began, call)
        try:
            yield from self._wait(thread, exchange.request, wait)
        finally:
            machine.real_calls.pop(thread, None)
        assert wait.until is not None
        self.waited_for_network = True
        exchange.outcome, exchange.latency = call.outcome, min(wait.until - began, timeout)
        return exchange.outcome

    def _no_mock(self, request: HttpRequest) -> Refusal:
        near = self._web.mocks.nearest(request.url)
        key = "refusal.no-mock.nearest" if near else "refusal.no-mock"
        mock = near and f"{(near.method or '').upper()} {near.url}".lstrip()
        hint = say("hint.http.no-mock", url=without_query(request.url))
        return Refusal.worded(key, "http", hint=hint, request=_describe(request), mock=mock)

    def _wait(self, thread: Thread, request: HttpRequest, wait: Wait) -> Steps:
        self._awaited[thread] = request.url
        interrupted = yield from wait_for(thread, wait, "http", {"method": request.method, "url": request.url})
        del self._awaited[thread]
        if interrupted:
            raise interruption()

    def _after(
        self, thread: Thread, request: HttpRequest, timeout: int, latency: int, outcome: Reply | Failure
    ) -> Steps:
        until = thread.machine.clock + min(latency, timeout)
        yield from self._wait(thread, request, Wait("resource", until, self, interruptible=True))
        return outcome if latency <= timeout else TIMED_OUT

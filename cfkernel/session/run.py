"""One run of a cell or file, while it goes on and afterwards."""

from __future__ import annotations

import json
import shlex
from itertools import islice
from typing import Any

from cfkernel.compiler import Page
from cfkernel.library.http.traffic import Traffic, Web
from cfkernel.machine.coroutines import MS, SECOND
from cfkernel.machine.lifecycle import halt, launch
from cfkernel.machine.outbox import Mail
from cfkernel.machine.recovery import stop_job
from cfkernel.machine.schedule import VERSION as SCHEDULE_VERSION
from cfkernel.machine.schedule import Schedule, fingerprint
from cfkernel.machine.strategies import Replay, Seeded, choice_name
from cfkernel.machine.threads import Job, Observer, Thread
from cfkernel.machine.timeouts import has_outlasted
from cfkernel.messages import say
from cfkernel.runtime.watching import holding_to_quotas
from cfkernel.server.requests import serve
from cfkernel.server.tenancies import all_in
from cfkernel.session.components import Components
from cfkernel.session.conversion import to_python
from cfkernel.session.inputs import Inputs
from cfkernel.session.options import Options
from cfkernel.session.requested import address_of
from cfkernel.session.runaways import Runaways
from cfkernel.session.state import State
from cfkernel.syntax.source import Source
from cfkernel.trace.masking import Mask, Masker
from cfkernel.trace.recorder import VERSION, Recorder
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Value
from cfkernel.values.errors import CfmlError
from cfkernel.values.running import seen_by
from cfkernel.values.templates import Template
from cfkernel.values.text import printable


class ErrorReport(dict[str, Any]):
    """As JSON it has the message that CFML reads, by which outcomes are compared. `shown` is the one for people."""

    def __init__(self, fields: dict[str, Any], shown: str) -> None:
        super().__init__(fields)
        self.shown = shown


def shown_message(error: dict[str, Any]) -> str:
    """Of any error as JSON, such as Lucee's or a trace's."""
    return error.shown if isinstance(error, ErrorReport) else str(error["message"])


def error_report(error: CfmlError | None, home: Source | None = None) -> dict[str, Any] | None:
    """It has a `file` if the line is not one of `home`."""
    if error is None:
        return None
    at = error.position
    report = {"type": error.type, "message": error.message, "line": at and at.line, "column": at and at.column}
    report |= {"file": file} if at and home and (file := at.file_from(home)) else {}
    return ErrorReport(report, error.shown_message)


class Run:
    def __init__(
        self, state: State, web: Web, components: Components, source: Source, options: Options, *, traced: bool
    ) -> None:
        self.source = source
        self.options = options
        self.interrupted = False
        # Set when a command has stopped waiting for threads that are still alive.
        self.given_up = False
        # The notice, if that was because they had used up the work that they get after the page.
        self.left_busy = ""
        self._state = state
        self._machine = machine = state.machine
        self._recorded = recorded = options.checked_schedule()
        self._asked = recorded.pages if recorded else options.pages
        self._addresses = tuple(address_of(each, components, source) for each in self._asked)
        self.seed = recorded.seed if recorded else machine.host.fresh_seed() if options.seed is None else options.seed
        if not machine.alive:
            machine.clock = -(-machine.clock // MS) * MS
        date = (recorded and recorded.date) or state.date_now()
        self.job = Job(self.seed, min(21, recorded.java if recorded else options.java), machine.clock, date)
        self.job.may_be_served = recorded is None or recorded.served
        self._version = recorded.version if recorded else SCHEDULE_VERSION
        self.traffic = Traffic(web, network=options.network, replays=str(recorded) if recorded else None)
        self.job.http = self.traffic
        self._masker, self._components = Masker(web.secrets), components
        self.job.components, self.job.source = components, source
        self._request_count = recorded.requests if recorded else options.requests
        # With several requests, this thread only starts them and waits.
        self.page = Thread(machine, self.job, state.request, "server" if self._request_count else "page", "page")
        self.runaways = Runaways(self.page)
        self._replay = Replay(recorded, self.job) if recorded else None
        self._choices: list[tuple[Thread | None, int]] = []
        self._delays = self._met_newer_step = False
        self._observers: list[Observer] = []
        self._inputs = Inputs(
            self.job, state.request, [*(each.scope for each in all_in(machine)), *machine.keyed.values()]
        )
        self._recorder = (
            Recorder(machine, self.job, state.request, source, (state.spellings, components.spellings))
            if traced
            else None
        )

    def begin(self, page: Page, cell: str) -> None:
        state, machine, job = self._state, self._machine, self.job
        state.retire_threads_of(cell, job.notices)
        state.jobs[cell] = job
        state.spellings.update(page.spellings)
        self.page.children.earlier = state.page_threads()
        machine.resume_tracking()
        machine.follow(self._replay or Seeded(self.seed))
        machine.previous = self.page
        self._choices, self._delays = machine.choices, machine.strategy.delays
        machine.observers.append(self._inputs.__call__)
        if page.staged:
            job.staged = Template(self.source, self.source.name, lambda _: page.body)
        steps = serve(self.page, page.body, self._request_count or 0, self._addresses, page.afterwards)
        if page.new_call_log is not None:
            job.calls = page.new_call_log()
            steps = holding_to_quotas(self.page, job.calls, steps)
        launch(self.page, steps)
        if self._recorder is not None:
            # Python calls a bound method at half the cost of an object.
            self.observe(self._recorder.__call__)

    def observe(self, observer: Observer) -> None:
        """Gives it every event of the machine, other cells' too, until this run has ended."""
        if not self.ended:
            self._observers.append(observer)
            self._machine.observers.append(observer)

    def reject(self, error: CfmlError) -> None:
        """Ends a run whose code did not compile."""
        self.page.error, self.page.ended = error, self._machine.clock

    def settle(self) -> None:
        """Stops observing what is over, and ends a page that can never go on."""
        machine = self._machine
        if self.page.alive and machine.next_wake(self.page) is None:
            halt(self.page, _deadlock(self.page))
        if self.page_done and self._inputs.__call__ in machine.observers:
            machine.observers.remove(self._inputs.__call__)
            self._met_newer_step = machine.met_newer_step
            self._state.request = self.page.request
            self._gather_secrets()
        if self._observers and self.ended:
            while self._observers:
                machine.observers.remove(self._observers.pop())
            self._flush()

    def _gather_secrets(self) -> None:
        self.traffic.secrets |= self._components.view.secrets

    def _flush(self) -> None:
        if self._recorder is not None:
            with seen_by(self.page):
                self._recorder.flush()

    def leave_busy(self, notice: str) -> None:
        self.left_busy = notice
        self.job.notices.append(notice)

    def stop(self) -> None:
        self.interrupted = self.interrupted or not self.ended
        with seen_by(self.page):
            stop_job(self._machine, self.job)
        self.settle()

    @property
    def page_done(self) -> bool:
        return not self.page.alive

    @property
    def ended(self) -> bool:
        return not any(thread.job is self.job for thread in self._machine.alive)

    @property
    def has_threads(self) -> bool:
        return len(self.job.threads) > 1 or (self._recorder is not None and len(self._recorder.roster) > 1)

    @property
    def is_worth_showing(self) -> bool:
        """Only the player has the outbox, so mail calls for one even with no thread."""
        return self.has_threads or self.job.outbox is not None

    @property
    def requests(self) -> list[Thread]:
        """Those of `--requests` or `--request`, in order."""
        count = self._request_count or len(self._addresses)
        return list(islice((each for each in self.job.threads if each.role == "request"), count))

    @property
    def pages(self) -> list[Thread]:
        """The threads that run a page, in the order of their outputs."""
        return self.requests if self._request_count and self.requests else [*self.requests, self.page]

    @property
    def output(self) -> str:
        return printable("".join(text for page in (*self.requests, self.page) for text in page.output))

    @property
    def plain_output(self) -> str:
        return printable("".join(text for page in (*self.requests, self.page) for text in page.plain_output))

    @property
    def shown_output(self) -> str:
        """What tells outcomes apart: the output with its white space folded or, with none, the last expression."""
        value = self.value
        if (output := " ".join(self.plain_output.split())) or value is None:
            return output
        if is_simple(value):
            return self.value_text
        return json.dumps(self._as_json(value), ensure_ascii=False)

    @property
    def value_text(self) -> str:
        """The last expression, if it is a simple value. A date is in the page's time zone."""
        with seen_by(self.page):
            return to_string(self.value) if is_simple(self.value) else ""

    def _as_json(self, value: Value) -> Any:
        with seen_by(self.page):
            return to_python(value, self._state.spellings, for_json=True)

    @property
    def logs(self) -> list[str]:
        return self.job.logs

    @property
    def mail(self) -> list[Mail]:
        """What `cfmail` has put in the outbox."""
        return [] if self.job.outbox is None else [mail for mail, *_ in self.job.outbox.posted]

    @property
    def error(self) -> CfmlError | None:
        return self.job.halted_by or next((page.error for page in (self.page, *self.requests) if page.error), None)

    @property
    def value(self) -> Value:
        return self.page.result

    @property
    def elapsed_ms(self) -> float:
        elapsed = (self._machine.clock if self.page.ended is None else self.page.ended) - self.job.started
        return elapsed / MS if elapsed % MS else elapsed // MS

    @property
    def unnoticed_errors(self) -> list[CfmlError]:
        return [thread.error for thread in self.job.threads if thread.error and not thread.noticed]

    @property
    def notices(self) -> list[str]:
        """It only grows."""
        if doubt := self._replay_doubt():
            self.job.notify(doubt)
        for page in self.pages:
            if has_outlasted(page):
                self.job.notify(say("notice.outlasted", who=page.shown_name, seconds=f"{page.timeout / SECOND:g}"))
        return self.job.notices

    def began_otherwise_than(self, recorded: Schedule) -> bool:
        """Whether it is known to have read other values from earlier cells. An older digest left out newer steps."""
        comparable = self.page_done and not self.page.stopped and not self._met_newer_step
        return comparable and recorded.state not in (None, self._inputs.digest)

    def _replay_doubt(self) -> str:
        recorded = self._recorded
        if recorded is None or self._replay is None:
            return ""
        if recorded.code != fingerprint(self.source.text):
            return say("notice.other-code")
        if self.began_otherwise_than(recorded) or self._replay.diverged:
            return say("notice.other-state")
        return ""

    @property
    def schedule(self) -> str:
        job = self.job
        choices = tuple((choice_name(choice, job), count) for choice, count in self._choices)
        state = self._inputs.digest if self.page_done and not self.page.stopped else None
        date = job.date if job.read_date else None
        code = fingerprint(self.source.text)
        options = (job.java, self.options.network, self._delays, date, self._request_count, self._version)
        text = str(Schedule(code, self.seed, choices, state, *options, pages=self._asked, served=job.was_served))
        self.traffic.file_under(text)
        return text

    @property
    def replay_options(self) -> str:
        """The options that repeat this run."""
        others = " --network" * self.options.network + "".join(f" -i {name}" for name in self.options.inputs)
        # A seed would send real requests again.
        needed = self._recorded is not None or self.traffic.used_network
        longest = self.options.longest_replay
        if needed or (len(self._choices) < longest and len(self.schedule) <= longest):
            return f"--schedule {self.schedule}{others}"
        requests = f" --requests {self._request_count}" if self._request_count else ""
        requests += "".join(f" --request {shlex.quote(each)}" for each in self._asked)
        return f"--seed {self.seed}{requests}{' --java 17' * (self.job.java == 17)}{others}"

    @property
    def recorder(self) -> Recorder:
        assert self._recorder is not None, "this run was started with traced=False"
        return self._recorder

    @property
    def trace(self) -> dict[str, Any]:
        recorder = self.recorder
        if recorder.__call__ in self._observers:
            self._flush()
        if self.ended or self.given_up:
            state = "interrupted" if self.interrupted else "ended"
        else:
            state = "background" if self.page_done else "running"
        last = recorder.events[-1]["at"] if recorder.events else 0
        now = last if self.ended else recorder.roster.ms(self._machine.clock)
        self._gather_secrets()
        return self._masker.mask(trace_of(recorder, state, now, self.seed, f"%%cfml {self.replay_options}"))

    def report(self) -> dict[str, Any]:
        """The object that `cfkernel run --json` prints."""
        threads = [
            {
                "name": thread.name,
                "status": thread.status,
                "scope": self._as_json(thread.scope),
                "output": "".join(thread.output),
                "error": error_report(thread.error, self.source),
            }
            for thread in self.job.threads
            if thread.role not in ("page", "request")
        ]
        requests = [
            {"output": "".join(page.output), "error": error_report(page.error, self.source)} for page in self.requests
        ]
        for each, asked in zip(requests, self._asked, strict=False):
            each["request"] = asked
        return {
            "output": self.output,
            "error": error_report(self.error, self.source),
            "elapsed_ms": self.elapsed_ms,
            "seed": self.seed,
            "schedule": self.schedule,
            "threads": threads,
            "notices": self.notices,
        } | ({"requests": requests} if requests else {})


def mask_for(run: Run) -> Mask:
    """Hides a traced run's credentials in text that is about to be shown."""
    # Making the trace discovers those that a struct holds and no request has sent.
    _ = run.trace
    return Masker(run.traffic.secrets).text


def trace_of(recorder: Recorder, state: str, now: float, seed: int | None, replay: str | None) -> dict[str, Any]:
    return {
        "version": VERSION,
        "sources": [{"name": source.shown_name, "text": source.shown_text} for source in recorder.sources],
        "events": recorder.events,
        "state": state,
        "now": now,
        "seed": seed,
        "replay": replay,
    }


def _at_line(doing: str, line: str | None) -> str:
    return say("stuck.at-line", doing=doing, line=line) if line else doing


def _deadlock(page: Thread) -> CfmlError:
    waits = []
    for thread in page.machine.alive:
        who = say("stuck.page") if thread.name == "page" else thread.name
        line = thread.site.at.line_from(page.job.source) if thread.site else None
        if thread.wait is not None and thread.wait.kind == "join":
            waits.append(say("stuck.join", who=who, thread=thread.wait.on.name))
        elif thread.wait and thread.wait.resource and not thread.polling and thread.wait.on.wait_sentence(thread):
            waits.append(say("stuck.sync", who=who, waiting=_at_line(thread.wait.on.wait_sentence(thread), line)))
        elif thread.polling or (thread.wait is not None and thread.wait.kind == "spin"):
            waits.append(say("stuck.loop.line" if line else "stuck.loop", who=who, line=line))
    listed = "; ".join(waits[:8]) + "; …" * (len(waits) > 8)
    error = CfmlError(say("stuck.all", waits=listed), "deadlock", hint=say("hint.deadlock"))
    error.position, error.thread = page.site.at if page.site else None, page.name
    return error

"""A notebook is one long page. The session holds its state, and runs each cell as a continuation of it."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cfkernel.compiler import Page, compile_page
from cfkernel.library.http.mocks import Mocks
from cfkernel.library.http.traffic import Web
from cfkernel.machine.coroutines import MS
from cfkernel.machine.driver import Driver, Slices, run_awaited, run_blocking
from cfkernel.machine.host import Host
from cfkernel.machine.lifecycle import halt
from cfkernel.machine.scheduler import HORIZON
from cfkernel.machine.threads import Job, Thread
from cfkernel.messages import say
from cfkernel.runtime.paths import is_path
from cfkernel.session.components import Components
from cfkernel.session.conversion import from_python, to_python
from cfkernel.session.options import Options, ThreadsAlive, UsageError
from cfkernel.session.run import Run, trace_of
from cfkernel.session.scenario import Scenario
from cfkernel.session.state import State
from cfkernel.session.tally import Tally, count_outcomes
from cfkernel.syntax import clean, parse
from cfkernel.syntax.source import ParseError, Source
from cfkernel.trace.masking import Masker
from cfkernel.trace.recorder import Recorder
from cfkernel.values.components import Component
from cfkernel.values.containers import Struct, reached_from, share
from cfkernel.values.errors import CfmlError, did_you_mean, template_error
from cfkernel.values.running import seen_by
from cfkernel.values.templates import path_of

if TYPE_CHECKING:
    from cfkernel.sql import Result

Style = Literal["tags", "script"] | None
DEFAULTS = Options()
# How much work a command gives the threads that outlive the page, in passes of a loop.
EFFORT_AFTER_PAGE = 10_000_000
MOST_RUNS = 100_000


def compile_source(source: Source, style: Style) -> Page | CfmlError:
    try:
        return compile_page(parse(source, style))
    except ParseError as fault:
        return template_error(fault)


def _left_in_a_loop(thread: Thread, error: CfmlError) -> str:
    assert error.position is not None
    line = error.position.line_from(thread.job.source)
    return say("limit.endless.after-page", who=thread.shown_name, line=line, cause=error.shown_message)


def _usual_host() -> Host:
    # Another host may run where this one cannot even be imported.
    from cfkernel.cpython import CPythonHost

    return CPythonHost()


class Session:
    """CFML can read the files in `folder`, except those that are `withheld` or lie in a folder that is."""

    def __init__(self, folder: Path | None = None, host: Host | None = None, withheld: Collection[Path] = ()) -> None:
        self.host = host or _usual_host()
        self.components = Components(folder, self.host, withheld)
        self._web = Web()
        self._state = State(self.host)
        self._runs: list[Run] = []

    @property
    def mocks(self) -> Mocks:
        return self._web.mocks

    def start(
        self,
        text: str,
        options: Options = DEFAULTS,
        *,
        name: str = "cell",
        style: Style = None,
        cell_id: str | None = None,
        traced: bool = True,
    ) -> Run:
        """Readies a run for `advance`. Code that does not compile gives a run that is over, with its error."""
        source = Source(name, clean(text))
        self.components.look_again()
        return self.begin(source, compile_source(source, style), options, cell_id, traced)

    def begin(self, source: Source, page: Page | CfmlError, options: Options, cell_id: str | None, traced: bool) -> Run:
        """As `start`, for code that is compiled already."""
        for unfinished in [run for run in self._runs if not run.page_done]:
            self.stop(unfinished)
        run = Run(self._state, self._web, self.components, source, options, traced=traced)
        if isinstance(page, CfmlError):
            run.reject(page)
        else:
            self._runs.append(run)
            run.begin(page, cell_id or source.text)
        self.settle()
        return run

    def run(
        self,
        text: str,
        options: Options = DEFAULTS,
        *,
        name: str = "cell",
        style: Style = None,
        cell_id: str | None = None,
        traced: bool = True,
    ) -> Run:
        """Runs at full speed, and gives the threads that outlive the page up to ten virtual minutes."""
        return self.finish(self.start(text, options, name=name, style=style, cell_id=cell_id, traced=traced))

    def finish(self, run: Run) -> Run:
        return run_blocking(self.finishing(run), self.host)

    async def finish_async(self, run: Run) -> Run:
        return await run_awaited(self.finishing(run), self.host)

    def finishing(self, run: Run) -> Slices[Run]:
        machine = self._state.machine
        while not run.page_done:
            yield from self._advancing()
        limit, effort = machine.clock + HORIZON, machine.effort + EFFORT_AFTER_PAGE
        if not run.ended and (due := machine.next_wake(None)) is not None and due <= limit:
            driver, strategy = Driver(machine, None, limit), machine.strategy
            for wait in driver.slices(
                strategy, lambda: driver.over or machine.effort >= effort or machine.strategy is not strategy
            ):
                if runaway := run.runaways.look():
                    run.leave_busy(_left_in_a_loop(*runaway))
                    break
                yield wait
        if machine.effort >= effort and not run.ended:
            run.leave_busy(say("limit.after-page", limit=EFFORT_AFTER_PAGE))
        self.settle()
        run.given_up = not run.ended
        return run

    def advance(self, until: float = math.inf, seconds: float = math.inf) -> None:
        """Runs all threads until `clock` reaches `until`, the page ends, nothing is left, or `seconds` are used."""
        run_blocking(self._advancing(until, seconds), self.host)

    def _advancing(self, until: float = math.inf, seconds: float = math.inf) -> Slices[None]:
        machine = self._state.machine
        for wait in Driver(machine, self._page, until * MS).slices(machine.strategy, seconds=seconds):
            self._refuse_runaways()
            yield wait
        self._refuse_runaways()
        self.settle()

    def _refuse_runaways(self) -> None:
        for run in self._runs:
            if runaway := run.runaways.look():
                with seen_by(run.page):
                    halt(*runaway)

    def settle(self) -> None:
        """Winds up the runs that are over. Whoever moves the machine by hand calls it afterwards."""
        for run in self._runs:
            run.settle()
        self._runs = [run for run in self._runs if not run.ended]

    @property
    def _page(self) -> Thread | None:
        return next((run.page for run in self._runs if not run.page_done), None)

    @property
    def clock(self) -> float:
        """Virtual ms."""
        return self._state.machine.clock / MS

    @property
    def next_wake(self) -> float | None:
        """The `clock` at which something can next run, or None when nothing will."""
        due = self._state.machine.next_wake(self._page)
        return None if due is None else due / MS

    def stop(self, run: Run) -> None:
        """Stops a run's threads and frees their locks. Variables stay as they are."""
        run.stop()
        self.settle()

    def stop_all(self) -> None:
        for run in list(self._runs):
            self.stop(run)

    def reset(self) -> None:
        """Forgets everything but the mocks, the components and the recorded HTTP replies."""
        self.stop_all()
        self._state = State(self.host)

    def run_sql(self, text: str, date: datetime | None = None) -> tuple[Result, ...]:
        """What `%%cfsql` does: all of the statements or, with a UsageError, none."""
        from cfkernel.server.database.scripts import run_script

        return run_script(self._state.machine, text, date or self._state.date_now())

    def forget_threads_of(self, cell_id: str) -> None:
        """As running that cell again would."""
        self._state.retire_threads_of(cell_id, [])

    def fork(self) -> Session:
        """A session with a copy of this one's state, and the same mocks. It sends only GET and HEAD, once each."""
        if alive := [thread.name for thread in self._state.machine.alive]:
            raise ThreadsAlive(alive)
        twin = Session(host=self.host)
        twin._web, twin._state = self._web.fork(), self._state.copy()
        twin.components = copy.copy(self.components)
        return twin

    def emptied(self) -> Session:
        """A session with this one's mocks and components, and none of its state."""
        twin = Session(host=self.host)
        twin._web, twin.components = self._web.fork(), self.components
        return twin

    def scenario(self, text: str, options: Options = DEFAULTS, *, name: str = "cell", style: Style = None) -> Scenario:
        source = Source(name, clean(text))
        self.components.look_again()
        return Scenario(self.fork(), source, compile_source(source, style), options, style=style)

    def instances_of(self, source_name: str) -> Iterator[Component]:
        """Those of a component, or of one that extends it, that a scope leads to."""
        for each in reached_from([*self.scopes().values(), self._state.machine.statics]):
            if isinstance(each, Component) and any(d.syntax.at.source.name == source_name for d in each.lineage):
                yield each

    def put_file(self, path: str, text: str) -> str:
        """What `%%cffile` does. It gives the file's name. Raises CfmlError if it is CFML that does not compile."""
        name = self.components.put(path, text, checked=True)
        self._state.uncover(path_of(name))
        return name

    def redefine(self, source_name: str, text: str) -> None:
        """Replaces a file, and gives the instances that there are of it its methods. Raises CfmlError."""
        self.components.put(source_name, text, checked=True)
        for instance in list(self.instances_of(source_name)):
            old = next(each for each in instance.lineage if each.syntax.at.source.name == source_name)
            instance.renew(self.components.definition(source_name, old.name, text))

    def tally(
        self, text: str, runs: int, options: Options = DEFAULTS, progress: Callable[[int], None] | None = None
    ) -> Tally:
        """Runs the cell under `runs` seeds, each time from the present state, and changes nothing."""
        if options.schedule is not None:
            raise UsageError(say("usage.runs-or-schedule"))
        if not 1 <= runs <= MOST_RUNS:
            raise UsageError(say("usage.runs", most=MOST_RUNS))
        scenario = self.scenario(text, options)

        def run_once(seed: int, traced: bool) -> Slices[Run]:
            twin, run = scenario.begin(seed=seed, traced=traced)
            yield from twin.finishing(run)
            # A seed repeats a run only once the latencies of its real requests are known.
            return (yield from run_once(seed, traced)) if run.traffic.waited_for_network else run

        first = self.host.fresh_seed() if options.seed is None else options.seed
        return run_blocking(count_outcomes(run_once, range(first, first + runs), progress), self.host)

    def overview(self) -> dict[str, Any]:
        """A trace of one moment, with the notebook's tasks, and its threads that are alive or still have a name."""
        state = self._state
        job = Job(0, started=state.machine.clock)
        recorder = Recorder(state.machine, job, state.request, Source("threads", ""), [state.spellings])
        tasks = [each for latest in state.jobs.values() for each in latest.threads if each.role == "task"]
        with self.showing():
            recorder.show(dict.fromkeys([*state.request.threads.values(), *tasks, *state.machine.alive]))
        masker = Masker(self._web.secrets | self.components.view.secrets)
        return masker.mask(trace_of(recorder, "ended", 0, None, None))

    def showing(self) -> AbstractContextManager[None]:
        """In its block, values are shown as the next cell would show them."""
        state = self._state
        return seen_by(Thread(state.machine, Job(0), state.request, "page", "page"))

    def scopes(self) -> dict[str, Struct]:
        threads = Struct((scope.thread.name, scope) for scope in self._state.page_threads().values())
        return {**self._state.request.scopes, "cfthread": threads}

    def spell(self, key: str) -> str:
        """A key as it was typed. Lucee upper-cases those that follow a dot."""
        return self._state.spellings.get(key, key)

    def set_variable(self, name: str, value: object) -> None:
        if not is_path(name) or not name.isidentifier() or name.lower() in self.scopes():
            raise UsageError(say("python.no-cfml-name", name=name))
        converted = from_python(value)
        share(converted)
        self._state.spellings[name.upper()] = name
        self._state.request.variables.set(name.upper(), converted)

    def get_variable(self, name: str) -> Any:
        scopes = self.scopes()
        value = scopes["variables"].get(name)
        if value is None:
            value = scopes["cfthread"].get(name) or scopes.get(name.lower())
        if value is None:
            hint = did_you_mean(name, map(self.spell, scopes["variables"].keys()))
            raise UsageError(say("python.no-cfml-variable", name=name, hint=hint).strip())
        return to_python(value, self._state.spellings)

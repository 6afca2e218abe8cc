"""The magics, which the CFML kernel has from the start and `%load_ext cfkernel` gives to a Python kernel."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from cfkernel.analysis.exercises import Rules
from cfkernel.analysis.exercises.rules import CFGIVEN
from cfkernel.analysis.exercises.staging import component_in
from cfkernel.analysis.findings import Finding, Findings
from cfkernel.jupyter import arguments
from cfkernel.jupyter.exercise_magics import Exercises
from cfkernel.jupyter.failures import cfml_failure, failure, reported
from cfkernel.jupyter.fix_offers import FixOffers, Report, Searched, can_ask
from cfkernel.jupyter.frontend import Area, Frontend, Shown
from cfkernel.jupyter.live_runs import LiveRuns
from cfkernel.jupyter.results import value_bundle
from cfkernel.jupyter.run_view import OfferFix
from cfkernel.machine.driver import Slices
from cfkernel.machine.garbage import rarer_collections
from cfkernel.machine.host import Host
from cfkernel.messages import say
from cfkernel.run_options import search_reductions, search_seconds
from cfkernel.session import Options, Scenario, Session, ThreadsAlive, UsageError
from cfkernel.session.magic_lines import CHECK, MagicCall, leading_magic, mock_of
from cfkernel.session.run import mask_for
from cfkernel.syntax.source import CellBody, lines_above
from cfkernel.values.errors import CfmlError, did_you_mean
from cfkernel.values.running import seen_by
from cfkernel.view import output, saved, tally
from cfkernel.view.findings import explained
from cfkernel.view.summary import Json, Summary

if TYPE_CHECKING:
    from cfkernel.jupyter.by_hand import ByHand
    from cfkernel.jupyter.lucee_magic import LuceeMagic

_PROGRESS_SECONDS = 0.5
_CELL_MAGICS = {name for name in arguments.PARSERS if name.startswith("%%")}
# Stands in for the shell in a silent request. It has no kernel, so no widget is opened for it.
_NOBODY = SimpleNamespace(display_pub=SimpleNamespace(publish=lambda *_, **__: None))


def is_silent(shell: Any) -> bool:
    """Whether the request that is being answered wants nothing published."""
    return hasattr(shell, "kernel") and bool(shell.get_parent().get("content", {}).get("silent"))


class Magics:
    """One notebook's session. `python_variables` is what `-i` and `-o` reach, and None in the CFML kernel.

    `refused` has the magics that cannot work on this `host`, each with the reason.
    """

    def __init__(
        self,
        shell: Any,
        python_variables: dict[str, Any] | None,
        *,
        folder: Path | None = None,
        host: Host | None = None,
        refused: Mapping[str, str] | None = None,
    ) -> None:
        self.session = Session(folder or Path.cwd(), host)
        self._refused = refused or {}
        self._shell = shell
        self._python_variables = python_variables
        self._live_runs = LiveRuns(self.session)
        self._exercises = Exercises(self.session)
        self._fix_offers = FixOffers(self.session.host)
        self._handlers: dict[str, Callable[[argparse.Namespace, str], Shown | None]] = {
            "%%cfml": self._cfml,
            "%%cfstep": self._cfstep,
            "%%cfexplore": self._cfexplore,
            "%%cfgiven": self._cfgiven,
            "%%cfexercise": self._cfexercise,
            CHECK: lambda args, _: self._exercises.check(Rules.of(args), self._frontend()),
            "%%cfmock": self._cfmock,
            "%%cfc": self._cfc,
            "%%cffile": self._cffile,
            "%%cfsql": self._cfsql,
            "%%lucee": lambda args, text: self._lucee.run(args, text, self._new_area(), self._cell_name()),
            "%cfthreads": self._cfthreads,
            "%cfreset": self._cfreset,
            "%cfprogress": self._cfprogress,
        }
        shell.events.register("pre_run_cell", self._before_cell)

    def _before_cell(self, cell: Any) -> None:
        """Any cell may have held an answer until now, even one that no magic of ours will see."""
        frontend = self._frontend()
        self._exercises.answers.before_run(frontend.cell_id, cell.raw_cell, frontend.deleted_cells)

    # These two are slow to import, and most notebooks' first cells need neither.
    @cached_property
    def _by_hand(self) -> ByHand:
        from cfkernel.jupyter.by_hand import ByHand

        return ByHand()

    @cached_property
    def _lucee(self) -> LuceeMagic:
        from cfkernel.jupyter.lucee_magic import LuceeMagic

        return LuceeMagic(self.session)

    def run_cell(self, cell: str, call: Callable[[MagicCall], Shown | None] | None = None) -> Shown | None:
        """A CFML kernel's cell. Line magics may stand above its CFML or its cell magic, which `call` may take over."""
        while (magic := leading_magic(cell)) and not magic.name.startswith("%%"):
            if (magic.name, magic.line) != ("%load_ext", "cfkernel"):
                self.call(magic)
            cell = magic.body
        if magic is None and not cell.strip():
            return None
        return (call or self.call)(magic or MagicCall("%%cfml", "", cell))

    def close(self) -> None:
        """Ends whatever would go on in the background."""
        self._fix_offers.close()
        self.session.reset()
        self._live_runs.resume()

    def call(self, magic: MagicCall, options: Mapping[str, object] | None = None) -> Shown | None:
        """`options` are already parsed, and take the place of those on the magic's line."""
        with reported(), rarer_collections():
            if magic.name not in self._handlers:
                raise UsageError(_no_such_magic(magic.name))
            if magic.name in self._refused:
                raise UsageError(self._refused[magic.name])
            if magic.name.startswith("%%"):
                self._fix_offers.forget(self._frontend())
                if "_by_hand" in vars(self):
                    self._by_hand.forget(self._frontend())
            args = arguments.PARSERS[magic.name].read(magic.line)
            vars(args).update(options or {})
            return self._handlers[magic.name](args, magic.body)

    def evaluate(self, expression: str) -> Shown:
        """The value of a CFML expression in the notebook's state. Nothing is published."""
        with reported():
            run = self.session.start(expression.rstrip().removesuffix(";"), name="expression", style="script")
            # A front end's look at a variable is no request.
            run.job.may_be_served = False
            with self._live_runs.page_run(run, Frontend.of(_NOBODY), speed=0, with_player=False), seen_by(run.page):
                value = Shown({"text/plain": "null"} if run.value is None else value_bundle(run.value, mask_for(run)))
            if run.error is not None:
                raise cfml_failure(run.error, mask_for(run))
            return value

    def _cfml(self, args: argparse.Namespace, text: str, *, fixable: bool = True) -> Shown | None:
        options = Options.given(args)
        python = self._python_for(args)
        # Copies of one copy share their real HTTP replies, so looking for a tally's findings sends nothing again.
        session = self.session if args.runs is None else self._copy_for("--runs")
        self._copy_in(args, session)
        frontend = self._frontend()
        offer_fix = self._offer_for(args, text, frontend) if fixable and can_ask(frontend) else None
        if args.runs is not None:
            self._tally(session, text, args.runs, options, offer_fix, with_player=not args.no_widget)
            return None
        run = self.session.start(text, options, name=self._cell_name(), cell_id=frontend.cell_id)
        with self._live_runs.page_run(
            run, frontend, speed=args.speed, with_player=not args.no_widget, offer_fix=offer_fix
        ):
            with seen_by(run.page):
                result = None if run.value is None else Shown(value_bundle(run.value, mask_for(run)))
            for name in args.outputs if run.error is None else ():
                with _blamed_on(f"-o {name}"):
                    python[name] = self.session.get_variable(name)
        if run.error is not None:
            raise cfml_failure(run.error, mask_for(run))
        return result

    def _copy_in(self, args: argparse.Namespace, session: Session) -> None:
        python = self._python_for(args)
        for name in args.inputs:
            with _blamed_on(f"-i {name}"):
                session.set_variable(name, python[name])

    def _offer_for(self, args: argparse.Namespace, text: str, frontend: Frontend) -> OfferFix:
        name = self._cell_name()

        def search(findings: list[Json], report: Report) -> Slices[Searched]:
            from cfkernel.jupyter.fix_searches import after_run

            copy = self._copy_for(say("offered.search"))
            copy.forget_threads_of(frontend.cell_id or "")
            copy_in, answers = partial(self._copy_in, args), self._exercises.answer_files
            return after_run(copy, copy_in, text, Options.given(args), name, findings, answers, report)

        return lambda findings, alone: self._fix_offers.make(partial(search, findings), frontend, alone=alone).show()

    def _python_for(self, args: argparse.Namespace) -> dict[str, Any]:
        python = self._python_variables
        if python is None:
            if args.inputs or args.outputs:
                raise UsageError(say("python.no-kernel"))
            return {}
        if (args.inputs or args.outputs) and args.requests is not None:
            raise UsageError(say("python.requests"))
        if args.outputs and args.runs is not None:
            raise UsageError(say("python.runs"))
        for name in args.inputs:
            if name not in python:
                raise UsageError(say("python.no-variable", name=name, hint=did_you_mean(name, python)).rstrip())
        return python

    def _cell_name(self) -> str:
        """IPython's versions differ on when `execution_count` moves on, but not on when the history does."""
        return f"cell {len(self._shell.history_manager.input_hist_raw) - 1}"

    def _cfstep(self, args: argparse.Namespace, text: str) -> None:
        options = Options.given(args)
        scenario = self._rehearse(self._copy_for("%%cfstep"), text, options)
        self._by_hand.step(scenario, self._frontend(), args.goal)

    def _cfexplore(self, args: argparse.Namespace, text: str) -> None:
        options = Options.given(args)
        scenario = self._rehearse(self._copy_for("%%cfexplore"), text, options)
        frontend, seconds = self._frontend(), search_seconds(args)
        result = self._by_hand.explore(
            scenario, frontend, seconds, args.predict, search_reductions(args), fixable=can_ask(frontend)
        )
        answers, interrupted = self._exercises.answer_files, result.stopped == "interrupt"

        def search(report: Report) -> Slices[Searched]:
            from cfkernel.jupyter.fix_searches import after_search

            return after_search(result, args.predict, seconds, answers, report)

        if args.fix and not interrupted:
            interrupted = self._fix_offers.make(search, frontend).search_now()
        elif can_ask(frontend):
            self._fix_offers.make(search, frontend).show()
        if interrupted:
            # The cells that are queued behind this one must stop too.
            raise failure("KeyboardInterrupt", say("explore.interrupted"))

    def _copy_for(self, purpose: str) -> Session:
        try:
            return self.session.fork()
        except ThreadsAlive as alive:
            raise UsageError(say("usage.threads-alive", magic=purpose, threads=", ".join(alive.names))) from None

    def _rehearse(self, session: Session, text: str, options: Options) -> Scenario:
        scenario = session.scenario(text, options, name=self._cell_name())
        if isinstance(scenario.page, CfmlError):
            raise cfml_failure(scenario.page)
        return scenario

    def _tally(
        self, session: Session, text: str, runs: int, options: Options, offer_fix: OfferFix | None, *, with_player: bool
    ) -> None:
        scenario = self._rehearse(session, text, options)
        area = self._new_area()
        next_report = time.monotonic() + _PROGRESS_SECONDS

        def progress(done: int) -> None:
            nonlocal next_report
            if time.monotonic() >= next_report:
                area.draw(output.remarks([say("remark.runs", done=f"{done:,}", runs=f"{runs:,}")]))
                next_report = time.monotonic() + _PROGRESS_SECONDS

        found: list[Json] = []

        def findings_of(seed: int) -> list[Finding]:
            twin, run = scenario.begin(seed=seed, traced=True)
            findings = Findings(run)
            trace, listed = explained(twin.finish(run), findings)
            found.extend({key: each[key] for key in ("kind", "line")} for each in trace["findings"])
            return listed

        bundle = tally.bundle(session.tally(text, runs, options, progress), findings_of, fixable=offer_fix is not None)
        area.settle(bundle if with_player else {"text/plain": bundle["text/plain"]})
        if offer_fix and found:
            offer_fix(found, not with_player)

    def _cfmock(self, args: argparse.Namespace, text: str) -> None:
        self.session.mocks.define(mock_of(args, text))
        failures = " " + say("remark.mock.failures", request=args.fail_first + 1) if args.fail_first else ""
        target = f"{args.method.upper()} {args.url}" if args.method else args.url
        self._say(say("remark.mock", target=target, status=args.status, latency=args.latency) + failures)

    def _cfc(self, args: argparse.Namespace, text: str) -> None:
        self._define(args.name, text)
        self._exercises.keep_component(args.name, text)

    def _cffile(self, args: argparse.Namespace, text: str) -> None:
        self._exercises.keep_file(self._put(args.path, text), text)

    def _put(self, path: str, text: str) -> str:
        try:
            name = self.session.put_file(path, text)
        except CfmlError as error:
            raise cfml_failure(error) from None
        self._say(say("remark.file", name=name))
        return name

    def _cfsql(self, _args: argparse.Namespace, text: str) -> None:
        from cfkernel.view import sql_results

        results = self.session.run_sql(text)
        self._exercises.keep_sql(self._frontend().cell_id, text)
        self._live_runs.resume()
        self._new_area().settle(sql_results.bundle(results))

    def _cfgiven(self, args: argparse.Namespace, text: str) -> None:
        self._exercises.given[args.name] = text
        self._set_up(args.name)
        self._say(say("remark.given", name=args.name))

    def _set_up(self, name: str) -> None:
        if name not in self._exercises.given:
            raise UsageError(say("check.no-given", name=name))
        label = f"{CFGIVEN.prog} {name}"
        run = self.session.start(self._exercises.given[name], name=label, cell_id=label)
        with self._live_runs.page_run(run, Frontend.of(_NOBODY), speed=0, with_player=False):
            pass
        if run.error is not None:
            raise cfml_failure(run.error, mask_for(run))

    def _cfexercise(self, args: argparse.Namespace, text: str) -> Shown | None:
        self._exercises.answers.keep(self._frontend().cell_id, args.id, text)
        if (component := component_in(text)) is None:
            if args.set_up is not None:
                self._set_up(args.set_up)
            return self._cfml(args, text, fixable=False)
        (self._put if component[0].startswith("/") else self._define)(*component)
        self._exercises.keep_answer_component(component[0])
        return None

    def _define(self, name: str, text: str) -> None:
        try:
            self.session.components.define(name, text)
        except CfmlError as error:
            raise cfml_failure(error) from None
        self._say(say("remark.component", name=name))

    def _cfthreads(self, args: argparse.Namespace, _text: str) -> None:
        if args.stop:
            self.session.stop_all()
            self._live_runs.resume()
        overview = self.session.overview()
        if any(thread["role"] != "page" for thread in Summary(overview).threads.values()):
            self._new_area().settle(saved.bundle(overview))
        else:
            self._say(say("remark.no-threads"))

    def _cfreset(self, _args: argparse.Namespace, _text: str) -> None:
        self.session.reset()
        self._live_runs.resume()
        self._say(say("remark.reset"))

    def _cfprogress(self, _args: argparse.Namespace, _text: str) -> None:
        from cfkernel.progress.folder import progress_in
        from cfkernel.view.progress import progress_bundle

        folder = self.session.components.folder
        assert folder is not None
        self._new_area().settle(progress_bundle(progress_in(folder, self.session.host)))

    def _say(self, sentence: str) -> None:
        self._new_area().settle(output.remarks([sentence]))

    def _frontend(self) -> Frontend:
        return Frontend.of(_NOBODY if is_silent(self._shell) else self._shell)

    def _new_area(self) -> Area:
        return Area(self._frontend())


@contextmanager
def _blamed_on(option: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{option}: {error}") from None


def _no_such_magic(name: str) -> str:
    hint = did_you_mean(name, arguments.PARSERS) or say("usage.magics", magics=", ".join(arguments.PARSERS))
    return say("usage.no-magic", name=name, hint=hint)


def load(ipython: Any) -> None:
    """Gives a Python kernel the magics."""
    from IPython.core.magic import no_var_expand

    magics = Magics(ipython, ipython.user_ns)

    def call(name: str, line: str, cell: str = "") -> Shown | None:
        blank_lines = "\n" * (len(line) - len(line.lstrip("\n")))
        return magics.call(MagicCall(name, line, CellBody(cell, f"{blank_lines}{name} {line.strip()}".rstrip() + "\n")))

    for name, parser in arguments.PARSERS.items():
        magic = no_var_expand(partial(call, name))
        magic.__doc__ = parser.format_help()
        ipython.register_magic_function(magic, "cell" if name.startswith("%%") else "line", name.lstrip("%"))
    if _shield not in ipython.input_transformers_cleanup:
        ipython.input_transformers_cleanup.insert(0, _shield)


def _shield(lines: list[str]) -> list[str]:
    """Even in a cell magic's body, IPython strips indentation and what looks like a prompt. So this goes first."""
    magic = leading_magic("".join(lines))
    if magic is not None and magic.name == CHECK and magic.line not in ("?", "??"):
        # IPython would end the rules at the first line break.
        return [f"get_ipython().run_line_magic({CHECK[1:]!r}, {magic.line!r})\n", *magic.body.splitlines(True)]
    if magic is None or magic.name not in _CELL_MAGICS or magic.line in ("?", "??"):
        return lines
    body = magic.body or "\n"  # IPython refuses an empty body, which is a fair reply for a mock.
    # The magic's line brings the blank lines above it along, for the numbers of the lines below.
    line = "\n" * (lines_above(magic.body) - 1) + magic.line
    return [f"get_ipython().run_cell_magic({magic.name[2:]!r}, {line!r}, {body!r})\n"]

"""Puts an answer together with the teacher's code, as one scenario that starts from empty state."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cfkernel.analysis.exercises.cases import Case
from cfkernel.analysis.exercises.quotas import Watched, watched_in
from cfkernel.analysis.exercises.rules import CFGIVEN, Rules
from cfkernel.analysis.exercises.verdict import DATE, SEED
from cfkernel.compiler import Page
from cfkernel.machine.host import Host
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.runtime.spawning import Body
from cfkernel.session import Mock, Options, Scenario, Session, UsageError
from cfkernel.session.components import component_file, file_name
from cfkernel.session.magic_lines import CFC, CFFILE, leading_magic
from cfkernel.session.notebook import compile_source
from cfkernel.syntax import Source, clean
from cfkernel.values.errors import Abort, CfmlError
from cfkernel.values.functions import Frame, Steps


def component_in(answer: str) -> tuple[str, str] | None:
    """The name and text of an answer that starts with `%%cfc NAME`, or with `%%cffile PATH`. A path gets a slash."""
    magic = leading_magic(answer)
    if magic is not None and magic.name == CFFILE.prog:
        return f"/{file_name(CFFILE.read(magic.line).path)}", magic.body
    return (CFC.read(magic.line).name, magic.body) if magic is not None and magic.name == CFC.prog else None


def session_with(
    mocks: Iterable[Mock],
    components: Mapping[str, str],
    folder: Path | None,
    host: Host | None = None,
    withheld: Collection[Path] = (),
    sql: Iterable[str] = (),
    watched: Mapping[str, frozenset[str]] | None = None,
) -> Session:
    """Among `components`, a name that starts with a slash is the path of a file of any kind."""
    session = Session(folder, host, withheld)
    session.components.watched = watched or {}
    for mock in mocks:
        session.mocks.define(mock)
    for name, text in components.items():
        _define(session, name, text)
    for script in sql:
        # As in a notebook, one that fails changes nothing.
        with suppress(UsageError):
            session.run_sql(script, DATE)
    return session


def _define(session: Session, name: str, text: str) -> None:
    (session.put_file if name.startswith("/") else session.components.define)(name, text)


def file_of(name: str) -> str:
    """Of a component's name, or a path with a slash before it. It is in lower case, for comparing."""
    return (name[1:] if name.startswith("/") else component_file(name)).lower()


class Staged(NamedTuple):
    scenario: Scenario
    watched: Watched


def stage(
    case: Case, answer: str, folder: Path | None = None, host: Host | None = None, withheld: Collection[Path] = ()
) -> Staged:
    """Raises CfmlError for a fault in the answer, and UsageError for one in the rules."""
    rules, watched = case.rules, watched_in(case)
    options = Options(seed=SEED, java=rules.java, requests=rules.requests, pages=tuple(rules.pages))
    options.checked_schedule()
    user, last_look = _teachers(rules.page, "--page"), _teachers(rules.then, "--then")
    set_ups = [(case.set_up, f"{CFGIVEN.prog} {rules.set_up}"), (rules.given, "--given")]
    preparations = [each for code, name in set_ups if (each := _teachers(code, name, watched.names))]
    with _blamed_on_the_answer():
        component = component_in(answer)
    # An answer's function is not the teacher's, whatever its name.
    teachers_files = {*map(file_of, case.components)} - {component and file_of(component[0])}
    session = session_with(
        case.mocks, case.components, folder, host, withheld, case.sql, dict.fromkeys(teachers_files, watched.names)
    )
    with _blamed_on_the_answer():
        if component:
            _define(session, *component)
    source = Source("answer", "" if component else clean(answer))
    page = compile_source(source, None)
    if isinstance(page, CfmlError):
        raise page
    for preparation in preparations:
        # Set-up that makes the learner's component fails when that is missing or broken.
        _prepare(session, preparation, rules, blames_answer=bool(component or user))
    if user is not None:
        page = Page(source, _in_turn(page.body, user.body), user.spellings | page.spellings, staged=True)
        source = user.source if component else source
    if last_look is not None:
        page = replace(page, source=source, spellings=last_look.spellings | page.spellings, afterwards=last_look.body)
    if watched.names:
        page = replace(page, new_call_log=watched.new_log)
    return Staged(Scenario(session.fork(), source, page, options, _date_in(session)), watched)


@contextmanager
def _blamed_on_the_answer() -> Iterator[None]:
    try:
        yield
    except UsageError as fault:
        raise CfmlError(str(fault), "template") from None


def _date_in(session: Session) -> datetime:
    return DATE + timedelta(milliseconds=session.clock)


def _prepare(session: Session, page: Page, rules: Rules, *, blames_answer: bool) -> None:
    run = session.begin(page.source, page, Options(seed=SEED, java=rules.java), None, False)
    run.job.date = _date_in(session)
    session.finish(run)
    if run.error is not None:
        fault = UsageError(say("rules.set-up.failed", name=page.source.name, message=run.error.shown_message))
        raise run.error if blames_answer else fault
    if not run.ended:
        raise UsageError(say("rules.set-up.threads", name=page.source.name))


def _teachers(code: str | None, option: str, watched: frozenset[str] = frozenset()) -> Page | None:
    page = None if code is None else compile_source(Source(option, clean(code), watched), None)
    if isinstance(page, CfmlError):
        raise UsageError(say("rules.does-not-compile", name=option, message=page.shown_message))
    return page


def _in_turn(first: Body, second: Body) -> Body:
    def body(thread: Thread, frame: Frame) -> Steps:
        with suppress(Abort):
            yield from first(thread, frame)
        return (yield from second(thread, frame))

    return body

"""How a request enters its application, and how an application starts and ends."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from cfkernel.machine.locks import Acquire, acquire, find_lock, release
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import Caveat, say
from cfkernel.runtime.access import bind, mutate
from cfkernel.runtime.objects import READY
from cfkernel.runtime.reporting import note_read
from cfkernel.runtime.settings import setting
from cfkernel.server import handlers, tenancies
from cfkernel.server.sessions import application_name, end_session, enter_session
from cfkernel.server.settings import microseconds, setting_or_default
from cfkernel.server.tenancies import Tenancy, keep, kept, key_of, part_of
from cfkernel.values.components import Component
from cfkernel.values.containers import Scope
from cfkernel.values.effects import Effect
from cfkernel.values.errors import Abort, CfmlError, RequestTimeout, Unwind
from cfkernel.values.functions import Steps

_START = "onApplicationStart"


def _ready(name: str) -> str:
    return key_of("application", name) + READY


def _take_up(thread: Thread, tenancy: Tenancy) -> None:
    tenancies.touch(thread, tenancy, microseconds(setting_or_default(thread, "applicationTimeout")))
    handlers.move(thread, thread.request.moved_to(tenancy.scope, None, thread.request.visit))


def _create(thread: Thread, name: str, component: Component | None) -> Tenancy:
    tenancy = Tenancy(Scope("application", [("applicationname", name)]), name)
    tenancies.lodge(thread, tenancy)
    if handlers.handler(thread, component, "onApplicationEnd"):
        bind(thread, tenancy, "COMPONENT", component)
    _take_up(thread, tenancy)
    return tenancy


def _forget(thread: Thread, name: str) -> None:
    keep(thread, key_of("application", name), None)
    keep(thread, _ready(name), None)


def _version(component: Component | None) -> str:
    return " ".join(each.key for each in component.lineage) if component else "tag"


def _find(thread: Thread, name: str, component: Component) -> bool:
    """Enters it, if it has started."""
    started_by = kept(thread, _ready(name))
    if started_by is None:
        return False
    if started_by != _version(component):
        thread.job.notify(Caveat(say("notice.application-running", name=name)))
    _take_up(thread, tenancy := kept(thread, key_of("application", name)))
    tenancies.report(thread, tenancy, "finds")
    return True


def _start(thread: Thread, name: str, component: Component) -> Steps:
    """Says whether it has started. If not, the next request tries again."""
    tenancy, started = _create(thread, name, component), False
    tenancies.report(thread, tenancy, "starts")
    try:
        with suppress(Abort):
            started = yield from handlers.goes_on_after(thread, component, _START)
    except CfmlError:
        _forget(thread, name)
        raise
    if not started:
        _forget(thread, name)
    elif kept(thread, tenancy.key) is tenancy:
        keep(thread, _ready(name), _version(component))
    return started


def _start_once(thread: Thread, name: str, component: Component) -> Steps:
    """One request runs onApplicationStart, and the others wait for it."""
    yield from tenancies.turn_to_look_up(thread, "application")
    if _find(thread, name, component):
        return True
    lock = find_lock(
        thread.machine, ("application", name), say("lock-name.start", function=_START, name=name) if name else _START
    )
    yield from announce(thread, Acquire(thread.site, lock, thread.timeout, True))
    acquired = yield from acquire(thread, lock, True, thread.timeout)
    if not acquired:
        raise RequestTimeout(thread.timeout, say("hint.timeout.start-up"))
    failure, started = None, _find(thread, name, component)
    try:
        if not started:
            started = yield from _start(thread, name, component)
    except Unwind as error:
        failure = error
    yield from release(thread, lock)
    if failure is not None:
        raise failure
    return started


def enter(thread: Thread, component: Component | None = None) -> Steps:
    """Enters the application that the request's settings name, and its session. Says whether the request goes on."""
    name = application_name(thread)
    if component is not None and handlers.handler(thread, component, _START):
        handlers.stand_at(thread, component, _START)
        started = yield from _start_once(thread, name, component)
        if not started:
            return False
    elif (tenancy := kept(thread, key_of("application", name))) is not None:
        _take_up(thread, tenancy)
    else:
        _create(thread, name, component)
        keep(thread, _ready(name), _version(component))
    yield from enter_session(thread, component)
    return True


def _close(thread: Thread, tenancy: Tenancy) -> None:
    """Its sessions live on."""
    _forget(thread, tenancy.application)
    tenancies.report(thread, tenancy, "ends")


def _renew(scope: Scope) -> None:
    name = scope.get("applicationname") or ""
    scope.clear()
    scope.set("applicationname", name)


def stop(thread: Thread, effect: Effect) -> Steps:
    name, scope = application_name(thread), thread.request.scopes["application"]
    if setting(thread, "name") is None:
        # The notebook's own application has no start to run again.
        yield from mutate(thread, scope, effect, partial(_renew, scope))
        return
    yield from tenancies.turn_to_look_up(thread, "application")
    if (tenancy := kept(thread, key_of("application", name))) is None:
        raise CfmlError(f"there is no application context defined with name [{name}]", "application")
    failure, component = None, part_of(thread, tenancy, "COMPONENT")
    if component is not None:
        try:
            with suppress(Abort):
                yield from handlers.call(thread, component, "onApplicationEnd", scope)
        except CfmlError as error:
            failure = error
        yield from tenancies.turn_to_look_up(thread, "application")
    _close(thread, tenancy)
    # Requests that are under way are left with an empty scope.
    yield from mutate(thread, tenancy.scope, effect, tenancy.scope.clear)
    if failure is not None:
        raise failure


def end_the_expired(page: Thread) -> Steps:
    """Lucee does this once a minute. Here it is done before a request, so that no thread need wait for it."""
    pending = tenancies.expired(page)
    while pending:
        tenancy = pending.pop(0)
        if tenancy.kind == "session":
            yield from end_session(page, tenancy)
        else:
            yield from handlers.call_apart(page, tenancy, tenancy.scope, "onApplicationEnd", tenancy.scope)
            _close(page, tenancy)
        note_read(page, tenancy.scope)
        for key, _ in tenancy.scope.as_written():
            bind(page, tenancy.scope, key, None)

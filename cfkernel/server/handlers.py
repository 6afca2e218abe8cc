"""Calling the functions of `Application.cfc`."""

from __future__ import annotations

from cfkernel.machine.events import Site
from cfkernel.machine.lifecycle import locate
from cfkernel.machine.threads import Request, Thread
from cfkernel.messages import say
from cfkernel.runtime.calls import invoke
from cfkernel.runtime.reporting import note_read
from cfkernel.server.settings import copy_of, obey
from cfkernel.server.tenancies import Tenancy, part_of
from cfkernel.values.casts import to_boolean
from cfkernel.values.components import Component
from cfkernel.values.containers import Scope, Value
from cfkernel.values.errors import Abort, CfmlError, Refusal
from cfkernel.values.functions import Function, Steps


def handler(thread: Thread, component: Component | None, name: str) -> Function | None:
    """Lucee calls only a public one."""
    if component is None:
        return None
    note_read(thread, component, name.upper())
    function = component.get(name)
    return function if isinstance(function, Function) else None


def stand_at(thread: Thread, component: Component | None, name: str) -> None:
    """The server's own steps have the line of the function that they lead to."""
    if component is not None:
        function = handler(thread, component, name)
        thread.site = Site((function.code if function else component.lineage[0]).syntax.at)


def placed(error: CfmlError, thread: Thread) -> CfmlError:
    """An error that passed through no CFML has the line at which the server stands."""
    error.position = locate(error, thread).position or (thread.site.at if thread.site else None)
    return error


class HandlerError(CfmlError):
    """An error on its way from one of the functions to `onError`."""

    def __init__(self, cause: CfmlError, event: str) -> None:
        super().__init__(cause.message, cause.type, detail=cause.detail, hint=cause.hint)
        self.shown_message = cause.shown_message
        self.cause, self.event, self.position = cause, event, cause.position
        self.fields = cause.fields | {"name": event, "rootCause": cause.as_struct()}


def call(thread: Thread, component: Component | None, name: str, *given: Value) -> Steps:
    """Null if there is no such function."""
    function = handler(thread, component, name)
    if function is None or component is None:
        return None
    return (yield from invoke(thread, function, given, component.variables, name))


def goes_on_after(thread: Thread, component: Component | None, name: str, *given: Value) -> Steps:
    """Calls it, and says whether it returned anything but false. Raises HandlerError."""
    try:
        result = yield from call(thread, component, name, *given)
    except Refusal:
        raise
    except CfmlError as error:
        stand_at(thread, component, name)
        raise HandlerError(placed(error, thread), name) from None
    try:
        return result is None or to_boolean(result)
    except CfmlError:
        return True


def move(thread: Thread, request: Request) -> None:
    thread.request = request
    thread.progress()
    thread.machine.emit("scopes", thread)


def call_apart(thread: Thread, tenancy: Tenancy, application: Scope, name: str, *given: Value) -> Steps:
    """Tells of an end, in a request of its own that nobody sees. On Lucee its error goes only to a log."""
    component = part_of(thread, tenancy, "COMPONENT")
    if handler(thread, component, name) is None:
        return
    own, before = thread.request, (thread.timeout, thread.timed, thread.zone)
    apart = Request(application, own.scopes["server"], tenancy.scope if tenancy.kind == "session" else None)
    apart.threads = own.threads
    move(thread, apart)
    thread.captures.append([])
    try:
        obey(thread, copy_of(thread, component))
        yield from call(thread, component, name, *given)
    except Abort:
        pass
    except Refusal:
        raise
    except CfmlError as error:
        thread.job.notify(say("notice.end-failed", handler=name, message=error.shown_message))
    finally:
        thread.captures.pop()
        thread.request = own
        thread.timeout, thread.timed, thread.zone = before

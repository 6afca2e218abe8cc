"""Threads that Java starts, and the components that they call. Lucee gives each such call an empty request."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.library.concurrency.parallel import worker_name
from cfkernel.library.java.methods import INTERFACES, Given, JavaObject, unsupported_here
from cfkernel.machine.sessions import open_session
from cfkernel.machine.steps import Spawn
from cfkernel.machine.threads import Request, Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import Words
from cfkernel.runtime.objects import call_method
from cfkernel.runtime.spawning import begin, check_room
from cfkernel.values.components import Component
from cfkernel.values.containers import Value
from cfkernel.values.functions import Frame, Steps

PAGE = "page"


def carrier_of(thread: Thread) -> Value:
    """What stands for its Java thread. A notebook is one long page, so all its cells have the same."""
    return thread.carrier or (PAGE if thread.role == "page" else thread.scope)


def java_thread(parent: Thread, kind: str, name: str = "") -> Thread:
    """One that is ready for `begin`."""
    check_room(parent)
    home, name = parent.lent or parent.request, name or worker_name(parent, kind)
    thread = Thread(parent.machine, parent.job, _empty_request(parent), name, "async", parent)
    thread.site, thread.carrier = parent.site, thread.scope
    _lend(thread, home)
    return thread


def spawn(parent: Thread, kind: str, body: Callable[[Thread], Steps], name: str = "") -> Steps:
    """Starts one, and returns it."""
    yield from announce(parent, Spawn(parent.site, name or worker_name(parent, kind)))
    thread = java_thread(parent, kind, name)
    begin(parent, thread, body(thread))
    return thread


def _empty_request(thread: Thread) -> Request:
    return Request(thread.machine.task_application, thread.request.scopes["server"])


def _lend(thread: Thread, home: Request) -> None:
    own = thread.request
    thread.lent = own.moved_to(home.scopes["application"], own.scopes["session"], own.visit)
    thread.lent.settings = home.settings
    open_session(thread)


def renew_request(thread: Thread) -> None:
    """Between two calls from Java. One that is made from CFML code runs in that code's request."""
    if thread.lent is not None and not thread.depth:
        thread.request = _empty_request(thread)
        thread.context, thread.frame = thread.request.variables, Frame(thread.request.variables)
        thread.cached_results = None
        _lend(thread, thread.lent)


class Proxy(JavaObject):
    """What `createDynamicProxy` gives. Java sees its interfaces, and CFML can still call the component."""

    __slots__ = ()

    package, title = "java.lang.reflect", "Proxy"

    def __init__(self, component: Component, interfaces: list[str]) -> None:
        super().__init__()
        for name in interfaces:
            package, _, short = name.rpartition(".")
            if short not in INTERFACES or package != INTERFACES[short][0]:
                raise unsupported_here(Words("feature.java.proxy", name=name))
        self.data.update(component=component, interfaces=",".join(interfaces))

    def class_names(self) -> tuple[str, ...]:
        return (self.java_name(), *filter(None, self.data["interfaces"].split(",")))

    def call(self, thread: Thread, name: str, given: Given) -> Steps:
        return call_method(thread, thread.frame, self.data["component"], name, given, False)


def call_back(thread: Thread, target: Value, interface: str, *given: Value) -> Steps:
    """Calls the interface's method on a component, on a proxy, or on a Java object that has it."""
    name = INTERFACES[interface][1]
    if isinstance(target, Component):
        result = yield from call_method(thread, thread.frame, target, name, given, False)
    elif isinstance(target, Proxy):
        result = yield from target.call(thread, name, given)
    else:
        result = yield from target.methods[name].implementation(target, thread, *given)
    return None if name in ("run", "accept") else result

"""One page run as several simultaneous requests, which share `application`, `session` and `server`."""

from __future__ import annotations

from cfkernel.machine.threads import Request, Thread
from cfkernel.machine.waiting import announce, join, join_step
from cfkernel.runtime.spawning import Body, begin
from cfkernel.values.functions import Function, Steps


def serve(server: Thread, body: Body, count: int) -> Steps:
    """Starts them all in one step, and waits for them. Of the notebook's `variables` they get only its functions."""
    scopes = server.request.scopes
    variables = server.request.variables.data
    functions = {key: each for key, each in variables.items() if isinstance(each, Function) and each.made_in is None}
    pages: list[Thread | str] = []
    for number in range(1, count + 1):
        request = Request(scopes["application"], scopes["server"], scopes["session"])
        request.variables.data.update(functions)
        request.scopes["url"].set("request", float(number))
        page = Thread(server.machine, server.job, request, f"request {number}", "request", server)
        begin(server, page, body(page, page.frame))
        pages.append(page)
    yield from announce(server, join_step(server, pages[0]))
    yield from join(server, pages, 0, lambda thread, _: thread)

"""How threads begin and end, by themselves or by being stopped."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from cfkernel.machine.events import Site
from cfkernel.machine.sessions import open_session
from cfkernel.machine.spinning import changed
from cfkernel.machine.steps import End
from cfkernel.machine.threads import Machine, Thread
from cfkernel.messages import Words
from cfkernel.values.containers import share
from cfkernel.values.errors import Abort, CfmlError, ForcedStop, Refusal
from cfkernel.values.functions import Steps

# Generated code has this global: the CFML position of each of its line numbers.
POSITIONS = "__positions__"
INTERNAL = "cfkernel.bug"


def locate(error: CfmlError, thread: Thread, raised: BaseException | None = None) -> CfmlError:
    """Gives an error the position of the innermost CFML code that it passed through."""
    if error.position is None:
        error.thread = thread.name
        entry = (raised or error).__traceback__
        while entry is not None:
            if positions := entry.tb_frame.f_globals.get(POSITIONS):
                error.position = positions[entry.tb_lineno] or error.position
            entry = entry.tb_next
        if slip := next((each for each in thread.job.slips if each.explains(error.message, error.position)), None):
            error.hint = slip.text_from(error.position and error.position.source)
    # A traceback would keep every frame alive for as long as the error is.
    error.__traceback__ = None
    return error


def launch(thread: Thread, body: Steps) -> None:
    machine = thread.machine
    thread.stack.append(_life(thread, body))
    thread.job.threads.append(thread)
    machine.alive[thread] = None
    machine.wake(thread)


def _as_refusal(fault: Exception) -> Refusal:
    if isinstance(fault, Refusal):
        return fault
    if isinstance(fault, MemoryError | RecursionError):
        return Refusal(Words("refusal.too-large"), "limit")
    refusal = Refusal(Words("refusal.bug", type=type(fault).__name__, fault=fault), INTERNAL)
    refusal.__cause__ = fault
    return refusal


def _life(thread: Thread, body: Steps) -> Steps:
    machine = thread.machine
    if thread.role == "page":
        open_session(thread)
    machine.emit("begin" if thread.role == "page" else "start", thread, thread.site)
    error = None
    try:
        thread.result = yield from body
    except Abort:
        pass
    except ForcedStop:
        release_all({thread}, machine)
    except Exception as fault:
        if not isinstance(fault, CfmlError) or isinstance(fault, Refusal):
            halt(thread, locate(_as_refusal(fault), thread, fault))
            return
        error = locate(fault, thread)
    machine.resume_tracking()
    # Ending is a step of its own, since others can see the last write while the status is still RUNNING.
    if machine.preemptible:
        with suppress(ForcedStop):
            yield End(error is not None)
    thread.error = error
    _finish(thread)
    _report_end(thread)


def _report_end(thread: Thread) -> None:
    error = thread.error
    site = Site(error.position) if error and error.position else None
    thread.machine.emit("fail" if error else "end", thread, site, value=error)


def _finish(thread: Thread) -> None:
    machine = thread.machine
    thread.ended = machine.clock
    thread.wait = thread.pending = None
    thread.spinning = False
    thread.progress()
    machine.unready(thread)
    machine.alive.pop(thread, None)
    machine.real_calls.pop(thread, None)
    if thread.error:
        thread.noticed = thread.noticed or thread.terminated or thread.role in ("page", "request")
        caught = thread.error.as_struct()
        if thread.role == "thread" and not caught.shared and not caught.has("Cause"):
            caught.set("Cause", CfmlError("parent thread stacktrace", "lucee.runtime.exp.ParentException").as_struct())
        share(caught)
    for joiner in thread.joiners:
        if joiner.wait is not None and joiner.wait.on is thread:
            machine.wake(joiner)
    thread.joiners = []
    changed(machine, thread.scope, None)


def release_all(threads: set[Thread], machine: Machine) -> None:
    """Frees whatever stopped threads held or waited for."""
    for resource in machine.resources.values():
        resource.drop(threads)


def abandon(machine: Machine, threads: Iterable[Thread]) -> None:
    """Stops threads where they stand. No CFML `finally` runs, and their locks are freed."""
    doomed = [thread for thread in threads if thread.alive]
    machine.resume_tracking()
    for thread in doomed:
        thread.stopped = True
        _finish(thread)
    release_all(set(doomed), machine)
    for thread in doomed:
        _discard_stack(thread)
        machine.emit("stopped", thread)


def _discard_stack(thread: Thread) -> None:
    while thread.stack and thread is not thread.machine.current:
        thread.stack.pop().close()


def halt(thread: Thread, error: CfmlError) -> None:
    """Ends the thread's whole job with an error."""
    machine, job = thread.machine, thread.job
    machine.resume_tracking()
    job.halted_by = thread.error = error
    _finish(thread)
    thread.noticed = True
    release_all({thread}, machine)
    _discard_stack(thread)
    _report_end(thread)
    abandon(machine, job.alive_in(machine))


def with_descendants(threads: Iterable[Thread]) -> list[Thread]:
    family = list(threads)
    for thread in family:
        family += [scope.thread for scope in thread.children.data.values() if hasattr(scope, "thread")]
    return family

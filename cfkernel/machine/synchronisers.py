"""Objects that threads meet at: atomics, queues, semaphores, latches, barriers and futures.

Each call is one step. A thread that waits at one is ready exactly while what it needs is there, so whichever ready
thread runs first gets it, and the others go back to waiting.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Literal, NamedTuple

from cfkernel.machine.events import Key, Step
from cfkernel.machine.scheduler import Machine
from cfkernel.machine.spinning import changed, same_value
from cfkernel.machine.threads import Thread, Wait
from cfkernel.machine.waiting import wait_for
from cfkernel.messages import say
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.errors import INTERRUPTED, CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.opaque import Opaque

# What a call touches, unless it is one key of a map or all of them.
STATE, WAITERS = "#state", "#waiters"
# The key of an implicit read of what no call changes, such as a capacity.
SETTINGS = "#settings"
# The kinds of event of an operation. A `quiet` one is a part of a call that the trace need not show.
CALLS = frozenset(
    ("call", "call-result", "quiet", "barrier-left", "item", "item-done", "item-collected", "future-done")
)


class Need(NamedTuple):
    """What a thread waits for. `reason` names its message."""

    reason: Literal["latch", "permits", "take", "put", "barrier", "future", "item"]
    amount: int = 0


class Synchroniser(Opaque):
    """It counts as shared from the start.

    `one_way`: once it lets a waiter through it always will, and passing changes nothing.
    `contested`: another schedule could take its calls in another order, as with a lock.
    """

    __slots__ = ()

    one_way: ClassVar[bool] = False
    contested: ClassVar[bool] = False

    def __init__(self, **state: Value) -> None:
        super().__init__()
        self.data.update(state)
        self.shared = True

    @property
    def fair(self) -> bool:
        """Whether waiters pass in the order in which they came."""
        return False

    @property
    def still_shut(self) -> bool:
        """Whether its latest change is sure to have made no difference to any waiter."""
        return False

    @property
    def provider(self) -> Thread | None:
        """The one thread that its waiters wait for, if there is one."""
        return None

    def parts(self) -> tuple[Struct | Array, ...]:
        """The containers that hold its state."""
        return (self,)

    def mark(self, key: Key) -> tuple[Value, ...]:
        """Differs after a call that changed it."""
        return tuple(self.data.values())

    def satisfies(self, need: Need) -> bool:
        return True

    def progress(self, machine: Machine, need: Need) -> dict[str, Value]:
        """The arguments of a waiter's message."""
        return {}


@dataclass(slots=True, eq=False)
class Operation:
    """One call. With a `need` it waits first, for at most `timeout` microseconds, and else gives `otherwise`.

    `gives`: what its thread did before is handed to those that later make a call that `takes`.
    `overwrites`: it stores a value whatever was there. `event` is its kind, where it is no call of a method.
    """

    action: Callable[[], Value]
    key: Key = STATE
    gives: bool = False
    takes: bool = True
    overwrites: bool = False
    need: Need | None = None
    timeout: int | None = None
    otherwise: Value = None
    interruptible: bool = True
    event: str = ""


class Call(NamedTuple):
    """The value of the event for an operation that has been carried out."""

    method: str
    result: Value
    changed: bool
    operation: Operation


def interruption() -> CfmlError:
    return CfmlError(INTERRUPTED, INTERRUPTED, hint=say("hint.thread.interrupted"))


def take_interrupt(thread: Thread) -> bool:
    """Clears Java's flag, and says whether it was up."""
    if not thread.interrupt_pending:
        return False
    thread.interrupt_pending = False
    thread.progress()
    thread.machine.emit("interrupted", thread, thread.site)
    return True


def admits(thread: Thread, target: Synchroniser, need: Need) -> bool:
    first = next(iter(thread.machine.waiters.get(target, ())), thread) if target.fair else thread
    return first is thread and target.satisfies(need)


def settle_waiters(machine: Machine, target: Synchroniser) -> None:
    waiters = machine.waiters.get(target, {})
    # A delay can put off a timeout that was due, so then any waiter may have to go back to waiting.
    affected = len(waiters) if machine.strategy.delays else 0 if target.still_shut else 1 if target.fair else None
    met: dict[Need, bool] = {}
    for place, (waiter, need) in enumerate(islice(waiters.items(), affected)):
        wait = waiter.wait
        if wait is None:
            continue
        if need not in met:
            met[need] = target.satisfies(need)
        if met[need] and not (place and target.fair):
            machine.wake(waiter)
        elif waiter.ready_at >= 0 and not (waiter.force_stop or (wait.interruptible and waiter.interrupt_pending)):
            machine.block(waiter, wait)


def announce_call(thread: Thread, target: Synchroniser, method: str, operation: Operation) -> Steps:
    """`%%cfstep` reads the last two arguments from this frame."""
    machine = thread.machine
    if len(machine.ready) > machine.uncontested:
        yield Step("sync", thread.site, target, operation.key)


def carry_out(thread: Thread, target: Synchroniser, method: str, operation: Operation) -> Value:
    """The call itself, once its step has come. It is reported even while untracked, since it orders threads."""
    machine, key = thread.machine, operation.key
    before, result = target.mark(key), None
    try:
        result = operation.action()
        return float(result) if type(result) is int else result
    finally:
        is_change = not all(map(same_value, before, target.mark(key)))
        if is_change:
            thread.progress()
            changed(machine, target, key)
            settle_waiters(machine, target)
        elif thread.watch is not None:
            thread.watch.add(target, key)
        kind = operation.event or ("call" if result is None else "call-result")
        machine.emit(kind, thread, thread.site, target, key, Call(method, result, is_change, operation))


def queue_up(thread: Thread, target: Synchroniser, need: Need, timeout: int | None, interruptible: bool) -> Steps:
    """Waits once. Returns whether it was interrupted, whether it may pass, and its need as others have left it."""
    machine = thread.machine
    machine.waiters.setdefault(target, OrderedDict())[thread] = need
    changed(machine, target, WAITERS)
    wait = Wait("sync", None if timeout is None else machine.clock + timeout, target, interruptible)
    if timeout is not None and thread.watch is not None:
        thread.watch.add(target, STATE)
    try:
        interrupted = yield from wait_for(thread, wait, "item-wait" if need.reason == "item" else "sync-wait")
        need = machine.waiters[target][thread]
        return interrupted, admits(thread, target, need), need
    finally:
        del machine.waiters[target][thread]
        if not machine.waiters[target]:
            del machine.waiters[target]
        changed(machine, target, WAITERS)
        if target.fair or machine.strategy.delays:
            settle_waiters(machine, target)


def give_up(thread: Thread, target: Synchroniser) -> None:
    if thread.watch is not None:
        thread.watch.add(target, STATE)
    thread.machine.emit("sync-timeout", thread, thread.site, target)


def perform(thread: Thread, target: Synchroniser, method: str, operation: Operation) -> Steps:
    yield from announce_call(thread, target, method, operation)
    need, timeout = operation.need, operation.timeout
    if need is None:
        return carry_out(thread, target, method, operation)
    passes = admits(thread, target, need)
    # A future that is done gives its result to an interrupted thread too. All the others look at the flag first.
    if operation.interruptible and not (passes and need.reason in ("future", "item")) and take_interrupt(thread):
        raise interruption()
    if not passes and (timeout is None or timeout > 0):
        interrupted, passes, need = yield from queue_up(thread, target, need, timeout, operation.interruptible)
        if interrupted:
            raise interruption()
    if not passes:
        give_up(thread, target)
        return operation.otherwise
    return carry_out(thread, target, method, operation)

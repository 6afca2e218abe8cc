"""A thread's side of its connection: one step for each command, and the waits for rows that others hold."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import NamedTuple, assert_never

from cfkernel.machine.coroutines import MS
from cfkernel.machine.steps import Wait
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce, wait_for
from cfkernel.server.database.commands import Command, Report
from cfkernel.server.database.resource import Ask, DatabaseServer, rows_of, server_of
from cfkernel.sql import DEADLOCK_TIMEOUT_MS, Database, Failure, Outcome, OverLimit, Refused, Result, Surroundings
from cfkernel.values.errors import ForcedStop, Refusal
from cfkernel.values.functions import Steps
from cfkernel.values.zones import zone_rules

_DEADLOCK_TIMEOUT = DEADLOCK_TIMEOUT_MS * MS
_WORDS = re.compile(r"'[^']*'|(\w+)")
# A run that begins so makes its own rows.
_SETS_UP = re.compile(r"\s*(drop|create|truncate|delete)\b", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Block:
    """An outermost `cftransaction`, among its thread's open tags.

    It has a `datasource` from its first query on. It `is_open` from each query to the next commit or rollback.
    """

    isolation: str
    datasource: str | None = None
    is_open: bool = False
    savepoints: set[str] = field(default_factory=set)
    # It is fixed when SQL first asks, so that other transactions keep the clock out of a search's states.
    began: datetime | None = None


class Answer(NamedTuple):
    results: tuple[Result, ...]
    failure: Failure | None


def block_of(thread: Thread) -> Block | None:
    return next((each for each in thread.open_tags if isinstance(each, Block)), None)


def _now(thread: Thread) -> datetime:
    return thread.now().replace(tzinfo=UTC)


def _began(thread: Thread) -> datetime:
    if (block := block_of(thread)) is None:
        return _now(thread)
    block.began = block.began or _now(thread)
    return block.began


def _surroundings(thread: Thread) -> Surroundings:
    began, now = partial(_began, thread), partial(_now, thread)
    return Surroundings(began, now, lambda: thread.random.random(), lambda: zone_rules(thread.zone))


def refusal_for(refused: Refused) -> Refusal:
    return Refusal(refused.words, "limit" if isinstance(refused, OverLimit) else "unsupported")


def _start(thread: Thread, command: Command, database: Database) -> Outcome:
    if command.isolation is not None and not database.in_block(thread):
        database = database.begin(thread, command.isolation).database
    match command.action:
        case "statement":
            return database.run(thread, command.text, command.params, _surroundings(thread), command.return_keys)
        case "commit":
            return database.commit(thread)
        case "rollback":
            return database.rollback(thread)
        case "savepoint":
            return database.savepoint(thread, command.text)
        case "rollback-to":
            return database.rollback_to(thread, command.text)
        case _:
            assert_never(command.action)


def _resume(thread: Thread, database: Database) -> Outcome:
    return database.resume(thread, _surroundings(thread))


def _check_for_deadlock(thread: Thread, database: Database) -> Outcome:
    """PostgreSQL can also end a cycle by letting a waiter jump its queue."""
    outcome = database.check_deadlock(thread)
    return _resume(thread, outcome.database) if outcome.waiting and not outcome.database.blockers(thread) else outcome


@lru_cache(maxsize=4)
def _digest(database: Database) -> str:
    """It lets a replay tell that it began from other rows."""
    return f"database {zlib.crc32(ascii(rows_of(database)).encode())}"


def _apply(thread: Thread, server: DatabaseServer, command: Command, act: Callable[[Database], Outcome]) -> Report:
    machine = thread.machine
    machine.resources[server] = server
    if server.in_view.job is not thread.job and not _SETS_UP.match(command.text):
        thread.job.components_used.add(_digest(server.database))
    try:
        outcome = act(server.database)
    except Refused as refused:
        raise refusal_for(refused) from None
    report = Report(command, server.database, outcome, outcome.database.awaited(thread))
    machine.effort += outcome.work
    server.in_view = server.in_view.after(thread.job, outcome)
    server.waiting.pop(thread, None)
    server.woken.pop(thread, None)
    if report.changed:
        thread.progress()
        server.move_to(outcome.database, machine)
    elif thread.watch is not None:
        thread.watch.add(server, None)
    if outcome.waiting:
        server.waiting[thread] = command
    return report


def send(thread: Thread, command: Command) -> Steps:
    """Gives an `Answer`. Neither an interrupt nor a forced stop ends a wait, which is the read of a socket."""
    machine, site = thread.machine, thread.site
    server = server_of(machine)
    yield from announce(thread, Ask(site, server, _DEADLOCK_TIMEOUT, command))
    report = _apply(thread, server, command, partial(_start, thread, command))
    left, timed_out, is_stopped = command.timeout, False, False
    while report.outcome.waiting:
        # PostgreSQL looks for a deadlock once in each wait.
        limit = left if timed_out else min(left or _DEADLOCK_TIMEOUT, _DEADLOCK_TIMEOUT)
        wait = Wait("resource", limit and machine.clock + limit, server)
        try:
            yield from wait_for(thread, wait, "use-timeout" if timed_out else "use-wait", report)
            timed_out = thread not in server.woken
        except ForcedStop:
            timed_out, is_stopped = False, True
        left = left - limit if timed_out and left and limit else left
        if left == 0:
            report = _apply(thread, server, command, lambda database: database.cancel(thread))
        else:
            report = _apply(thread, server, command, partial(_check_for_deadlock if timed_out else _resume, thread))
    machine.emit("use-timeout" if timed_out else "use", thread, site, server, None, report)
    if is_stopped:
        # The stop comes as the answer is read, and breaks the connection.
        report = _apply(thread, server, Command("rollback"), lambda database: database.rollback(thread))
        machine.emit("use", thread, site, server, None, report)
        raise ForcedStop
    if command.action == "statement" and command.isolation is None and server.database.in_block(thread):
        raise Refusal.worded("refusal.db.begin", "unsupported")
    return Answer(report.outcome.results, report.outcome.failure)


def _acts_on_a_look(sql: str) -> bool:
    """Whether it changes rows and reads others, with no transaction of its own in its text."""
    words = {word.lower() for word in _WORDS.findall(sql)}
    changes = bool(words & {"insert", "delete", "set"})
    looks = bool(words & {"select", "using"}) or words >= {"set", "from"}
    return changes and looks and not words & {"begin", "start", "commit", "rollback", "create"}


def execute(thread: Thread, command: Command) -> Steps:
    """A lone statement that acts on what it reads commits in a second step, since others can get in between."""
    if command.isolation is not None or not _acts_on_a_look(command.text):
        return (yield from send(thread, command))
    answer = yield from send(thread, command._replace(isolation="read committed"))
    ending = Command("commit" if answer.failure is None else "rollback")
    with suppress(ForcedStop):
        yield from send(thread, ending)
        return answer
    yield from send(thread, ending)
    raise ForcedStop

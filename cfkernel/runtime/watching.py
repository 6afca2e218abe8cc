"""A call that an exercise watches, and the look at the counts when its page ends."""

from __future__ import annotations

from contextlib import suppress

from cfkernel.machine.calls import CallLog, Count, Quota
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.values.errors import Abort, CfmlError
from cfkernel.values.functions import Steps

WRONG_COUNT, CROWDED = "cfkernel.calls", "cfkernel.crowded"


def watched(thread: Thread, name: str, call: Steps) -> Steps:
    log = thread.job.calls
    if log is None or name not in log.watched:
        return (yield from call)
    yield from _counting(thread, log, log.quotas_of(name))
    log.enter(thread, name)
    result = unwinding = None
    try:
        result = yield from call
    except (CfmlError, Abort) as raised:
        unwinding = raised
    yield from _counting(thread, log, log.quotas_of(name, only_at_once=True))
    log.leave(thread)
    if unwinding is not None:
        raise unwinding
    return result


def _counting(thread: Thread, log: CallLog[Thread], quotas: tuple[int, ...]) -> Steps:
    thread.machine.resources[log.identity] = log
    if quotas:
        yield from announce(thread, Count(thread.site, log, None, quotas))


def holding_to_quotas(page: Thread, log: CallLog[Thread], steps: Steps) -> Steps:
    """A broken quota becomes the page's error, where no code can catch it, so that it is part of the outcome."""
    value = None
    with suppress(Abort):
        value = yield from steps
    yield from announce(page, Count(page.site, log, None, None))
    for quota, count in zip(log.quotas, log.counts, strict=True):
        if count < quota.least or (quota.most is not None and count > quota.most):
            raise _broken(quota, count)
    return value


def _broken(quota: Quota, count: int) -> CfmlError:
    if quota.at_once:
        return CfmlError.worded("check.crowded", CROWDED, what=quota.label, most=quota.most)
    if count < quota.least:
        key = "check.calls.few" if count else "check.calls.none"
        return CfmlError.worded(key, WRONG_COUNT, what=quota.label, count=count, least=quota.least)
    return CfmlError.worded("check.calls.many", WRONG_COUNT, what=quota.label, most=quota.most)

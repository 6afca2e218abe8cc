"""The rules on calls, such as `--calls squeeze=1`, tied to the teacher's functions and mocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cfkernel.analysis.exercises.cases import Case
from cfkernel.compiler.functions import watched_name
from cfkernel.library.http.mocks import Mocks
from cfkernel.machine.calls import CallLog, Quota
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.session import UsageError
from cfkernel.syntax import clean, nodes, parse
from cfkernel.syntax.source import ParseError, Source
from cfkernel.values.errors import did_you_mean

_RULE = re.compile(r"(.+)=\s*([0-9]{1,9})(?:(\.\.)([0-9]{1,9})?)?")


@dataclass(frozen=True, slots=True)
class Watched:
    """`together` has the calls that must be able to overlap, with their number as `least`."""

    quotas: tuple[Quota, ...]
    together: tuple[Quota, ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for each in (*self.quotas, *self.together) for name in each.names)

    def new_log(self) -> CallLog[Thread]:
        return CallLog(self.quotas, self.names)


def watched_in(case: Case) -> Watched:
    """Raises UsageError."""
    rules = case.rules
    if not (rules.calls or rules.crowd or rules.together):
        return Watched((), ())
    mocks, functions = Mocks(), {name for name, _ in functions_of(case)}
    for mock in case.mocks:
        mocks.define(mock)

    def meant(word: str) -> list[str]:
        found = [mock.url for mock in mocks.at(word)] if "://" in word else [word.lower()] * (word.lower() in functions)
        if not found:
            hint = did_you_mean(word, [*functions, *(mock.url for mock in case.mocks)])
            raise UsageError(say("rules.calls.unknown", name=word, hint=hint).rstrip())
        return found

    def quota(rule: str, *, ranged: bool) -> Quota:
        found = _RULE.fullmatch(rule.strip())
        if found is None or (found[3] and not ranged) or int(found[2]) > int(found[4] or found[2]):
            raise UsageError(say("rules.calls.form" if ranged else "rules.calls.form.one", text=rule))
        words = [word.strip() for word in found[1].split(",")]
        most = None if found[3] and not found[4] else int(found[4] or found[2])
        return Quota(" + ".join(words), frozenset(name for word in words for name in meant(word)), int(found[2]), most)

    crowds = (quota(rule, ranged=False)._replace(least=0, at_once=True) for rule in rules.crowd)
    return Watched(
        (*(quota(rule, ranged=True) for rule in rules.calls), *crowds),
        tuple(quota(rule, ranged=False) for rule in rules.together),
    )


def functions_of(case: Case) -> Iterator[tuple[str, nodes.Function]]:
    """The teacher's, by the names that rules use."""
    for text in filter(None, (case.set_up, case.rules.given, *case.components.values())):
        # A file need not be CFML, and a fault in one that is shows when it is used.
        with suppress(ParseError):
            for node in nodes.walk(parse(Source("", clean(text)))):
                if isinstance(node, nodes.Declare):
                    yield watched_name(node.function, ""), node.function
                elif isinstance(node, nodes.Assign) and isinstance(node.value, nodes.Function):
                    yield watched_name(node.value, getattr(node.target, "name", "")), node.value

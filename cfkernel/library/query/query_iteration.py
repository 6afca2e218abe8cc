"""each, map, filter, some, every and reduce over the rows of a query."""

from __future__ import annotations

from cfkernel.library.checks import aliases
from cfkernel.library.concurrency.parallel import run_in_parallel
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import inspect
from cfkernel.runtime.calls import call
from cfkernel.runtime.query_access import NAMES, Visit, read_cells, read_row
from cfkernel.values import audits
from cfkernel.values.casts import to_boolean, to_struct
from cfkernel.values.containers import Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function, Steps
from cfkernel.values.queries import Query


def _mapped_row(answer: Value) -> Struct:
    if answer is None:
        raise CfmlError("null cannot be cast to a Struct")
    return to_struct(answer)


def _add(result: Query, row: Struct) -> None:
    for name, column in result.columns():
        column.items.append(row.get(name))
    result.resize(result.count + 1)


def _keep(thread: Thread, result: Query, query: Query, number: int) -> Steps:
    """Lucee reads the row again, so what the function did to its copy is not kept."""
    row = yield from read_row(thread, query, number, nulls=True)
    if row is not None:
        _add(result, row)


def _in_turn(thread: Thread, effect: Effect, verb: str, query: Query, closure: Function, result: Value) -> Steps:
    """The calling thread's current row moves along, and rows that are added meanwhile are met too."""
    outer = thread.visits
    visit = Visit(thread, query)
    try:
        while True:
            row = yield from read_row(thread, query, visit.row)
            if row is None:
                return verb == "every" if verb in ("some", "every") else result
            given = (row, float(visit.row), query)
            answer = yield from call(thread, closure, *((result, *given) if verb == "reduce" else given))
            if verb == "reduce":
                result = answer
            elif verb == "map":
                yield from _add_mapped(thread, effect, result, answer)
            elif verb == "filter" and to_boolean(answer):
                yield from _keep(thread, result, query, visit.row)
            elif verb in ("some", "every") and to_boolean(answer) == (verb == "some"):
                return verb == "some"
            visit.row += 1
    finally:
        thread.visits = outer


def _add_mapped(thread: Thread, effect: Effect, result: Query, answer: Value) -> Steps:
    row = _mapped_row(answer)
    yield from inspect(thread, row, effect.reading(Reads.ITEMS))
    _add(result, row)


def _in_parallel(
    thread: Thread, effect: Effect, verb: str, query: Query, closure: Function, result: Value, threads: int
) -> Steps:
    """Every row is copied at the start. A worker's own current row stays 1."""
    seen = yield from read_cells(thread, query, effect.reading(Reads.ITEMS))
    calls: list[tuple[Value, ...]] = [(row, float(number), query) for number, row in enumerate(seen.rows(), 1)]
    answers = yield from run_in_parallel(thread, verb, closure, calls, threads)
    if verb in ("some", "every"):
        return any(answers) if verb == "some" else all(answers)
    done = 0
    while result is not None and done < len(answers):
        done += 1
        if verb == "map":
            yield from _add_mapped(thread, effect, result, answers[done - 1])
        elif answers[done - 1]:
            yield from _keep(thread, result, query, done)
    return result


def iterate_query(
    thread: Thread,
    effect: Effect,
    verb: str,
    query: Query,
    closure: Function,
    threads: int = 1,
    total: Value = None,
    shape: Query | None = None,
) -> Steps:
    """`total` starts a reduce, and `shape` has the columns of a map's result."""
    result = total
    if verb in ("map", "filter"):
        yield from inspect(thread, shape or query, NAMES)
        result = (shape or query).select(())
    if threads == 1:
        return (yield from _in_turn(thread, effect, verb, query, closure, result))
    return (yield from _in_parallel(thread, effect, verb, query, closure, result, threads))


_ALIASES = aliases(
    query="object",
    closure="function callback udf filter",
    maxThreads="maxThreadCount",
    resQuery="resultingQuery",
    initialValue="initial initalValue",
)
_HELP = {
    "each": "Calls a function with a copy of each row, and its number.",
    "filter": "Gives a new query of the rows for which a function returns true.",
    "some": "Tells whether a function returns true for any row.",
    "every": "Tells whether a function returns true for every row.",
}


def _register(verb: str) -> None:
    def over_query(
        thread: Thread, effect: Effect, query: Query, closure: Function, parallel: bool = False, max_threads: int = 20
    ) -> Steps:
        return (yield from iterate_query(thread, effect, verb, query, closure, max_threads if parallel else 1))

    over_query.__doc__ = _HELP[verb]
    shown_as = ("filter",) if verb == "filter" else ()
    builtin(
        f"query{verb.title()}",
        f"query.{verb}",
        lucee=audits.ROW_BY_ROW,
        reads=Reads.ITEMS,
        chains=verb == "each",
        iterates=True,
        prints_null=verb == "each",
        shown_as=shown_as,
        aliases=_ALIASES,
    )(over_query)


for _verb in _HELP:
    _register(_verb)


@builtin(
    "queryMap", "query.map", reads=(Reads.ITEMS, Reads.SIZE), lucee=audits.ROW_BY_ROW, aliases=_ALIASES, iterates=True
)
def query_map(
    thread: Thread,
    effect: Effect,
    query: Query,
    closure: Function,
    res_query: Query | None = None,
    parallel: bool = False,
    max_threads: int = 20,
) -> Steps:
    """Gives a new query of the structs that a function returns, with the same columns or with those of `resQuery`."""
    return (
        yield from iterate_query(thread, effect, "map", query, closure, max_threads if parallel else 1, shape=res_query)
    )


@builtin(
    "queryReduce",
    "query.reduce",
    reads=(Reads.ITEMS, Reads.TYPE),
    lucee=audits.ROW_BY_ROW,
    aliases=_ALIASES,
    iterates=True,
)
def query_reduce(thread: Thread, effect: Effect, query: Query, closure: Function, initial_value: Value = None) -> Steps:
    """Folds the query into one value: a function gets the result so far, each row and its number."""
    return (yield from iterate_query(thread, effect, "reduce", query, closure, total=initial_value))

"""each, map, filter, some, every and reduce, for arrays, structs and lists, over one walk."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal, TypeAlias

from cfkernel.library.checks import aliases, invalid_argument, joined
from cfkernel.library.collections.arrays import item_at
from cfkernel.library.concurrency.parallel import run_in_parallel
from cfkernel.library.query.query_iteration import iterate_query
from cfkernel.library.registry import builtin
from cfkernel.library.text.lists import split
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.access import inspect
from cfkernel.runtime.calls import begin_call, call
from cfkernel.runtime.iteration import Entries
from cfkernel.runtime.walks import walk
from cfkernel.values import audits
from cfkernel.values.casts import is_number, to_boolean, to_string, type_name
from cfkernel.values.containers import Arguments, Array, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import NULL_POINTER, CfmlError
from cfkernel.values.functions import Function, Steps, Suspended
from cfkernel.values.guards import COPY_THEIR_KEYS
from cfkernel.values.key_order import CONCURRENT, PLAIN
from cfkernel.values.queries import Query

Verb: TypeAlias = Literal["each", "map", "filter", "some", "every", "reduce"]


def _iterate(
    thread: Thread,
    effect: Effect,
    verb: Verb,
    source: Array | Struct,
    closure: Function,
    context: tuple[Value, ...],
    threads: int = 1,
    total: Value = None,
) -> Steps:
    """Calls `closure` on each entry, with `context` as its last arguments."""
    reads = Reads.SIZE if isinstance(source, Array) and threads == 1 else Reads.ITEMS
    effect = effect.reading(reads)
    yield from inspect(thread, source, effect)
    if threads != 1:
        outcome = yield from _iterate_in_parallel(thread, effect, verb, source, closure, context, threads)
    elif isinstance(source, Array):
        outcome = yield from _iterate_array(thread, effect, verb, source, closure, context, total)
    else:
        outcome = yield from _iterate_struct(thread, effect, verb, source, closure, context, total)
    return outcome


def _filled_positions(array: Array) -> list[int]:
    return [position for position, item in enumerate(array.items, 1) if item is not None]


def _iterate_array(
    thread: Thread,
    effect: Effect,
    verb: Verb,
    array: Array,
    closure: Function,
    context: tuple[Value, ...],
    total: Value,
) -> Steps:
    """As on Lucee, the filled positions are fixed at the start and each value is read when its turn comes."""
    machine, code = thread.machine, closure.code
    places = yield from walk(thread, [(array, effect)], partial(_filled_positions, array))
    result, done = Array(), 0
    while done < len(places):
        place = places[done]
        done += 1
        if machine.tracking:
            yield from inspect(thread, array, effect, place)
        item = array.items[place - 1] if place <= len(array.items) else None
        given = (total, item, place + 0.0) + context if verb == "reduce" else (item, place + 0.0) + context  # noqa: RUF005
        if code.ignores_extras and not machine.tracking:
            given = given[: len(code.parameters)]
        answer = begin_call(thread, closure, given)
        if type(answer) is Suspended:
            answer = yield from answer
        if verb == "reduce":
            total = answer
        elif verb == "map":
            _put(result, place, answer)
        elif verb == "filter" and answer is not False and to_boolean(answer):
            # Lucee reads the value again to keep it.
            if machine.tracking:
                yield from inspect(thread, array, effect, place)
            result.items.append(item_at(array, place))
        elif verb in ("some", "every") and to_boolean(answer) == (verb == "some"):
            return verb == "some"
    # Lucee's `every` is false for an array with nothing in it.
    return {"map": result, "filter": result, "some": False, "every": bool(places), "reduce": total}.get(verb)


def _iterate_struct(
    thread: Thread,
    effect: Effect,
    verb: Verb,
    struct: Struct,
    closure: Function,
    context: tuple[Value, ...],
    total: Value,
) -> Steps:
    roots = [(struct, effect.reading(Reads.SIZE))] if struct.guard in COPY_THEIR_KEYS else []
    keys = yield from walk(thread, roots, struct.keys)
    entries, result = Entries(struct, keys), _result_for(struct)
    while entries.index < len(keys):
        key = keys[entries.index]
        yield from inspect(thread, struct, effect)
        value = entries.take()
        if verb == "reduce":
            total = yield from call(thread, closure, total, key, value, *context)
            continue
        answer = yield from call(thread, closure, key, value, *context)
        if verb == "map":
            result.set(key, answer)
        elif verb == "filter" and to_boolean(answer):
            yield from inspect(thread, struct, effect, struct.slot(key))
            result.set(key, struct.get(key) if struct.has(key) else value)
        elif verb in ("some", "every") and to_boolean(answer) == (verb == "some"):
            return verb == "some"
    return {"map": result, "filter": result, "some": False, "every": True, "reduce": total}.get(verb)


def _calls(source: Array | Struct, context: tuple[Value, ...]) -> list[tuple[Value, ...]]:
    if isinstance(source, Array):
        return [(item, float(place), *context) for place, item in enumerate(source.items, 1) if item is not None]
    return [(key, value, *context) for key, value in source.items()]


def _iterate_in_parallel(
    thread: Thread,
    effect: Effect,
    verb: Verb,
    source: Array | Struct,
    closure: Function,
    context: tuple[Value, ...],
    threads: int,
) -> Steps:
    """Every value is read before the first worker starts."""
    calls = yield from walk(thread, [(source, effect)], partial(_calls, source, context))
    answers = yield from run_in_parallel(thread, verb, closure, calls, threads)
    if verb in ("each", "some", "every"):
        return None if verb == "each" else any(answers) if verb == "some" else all(answers)
    result = Array() if isinstance(source, Array) else _result_for(source)
    for (first, second, *_), answer in zip(calls, answers, strict=True):
        if verb == "map":
            _put(result, int(second) if isinstance(result, Array) else first, answer)
        elif answer and isinstance(result, Array):
            result.items.append(first)
        elif answer:
            _put(result, first, second)
    return result


def _result_for(struct: Struct) -> Struct:
    table = PLAIN if isinstance(struct, Arguments) else struct.table.for_copy()
    guard = CONCURRENT.guard if struct.guard in COPY_THEIR_KEYS else table.guard
    return Struct((), table._replace(guard=guard), ordered=struct.ordered)


def _put(result: Array | Struct, place: Value, value: Value) -> None:
    if isinstance(result, Struct):
        result.set(place, value)
    else:
        if place - 1 > len(result.items):
            result.items += [None] * (place - 1 - len(result.items))
        result.items.append(value)


def _iterate_collection(
    thread: Thread, effect: Effect, verb: Verb, source: Value, closure: Function, threads: int = 1, total: Value = None
) -> Steps:
    if isinstance(source, Query):
        return (yield from iterate_query(thread, effect, verb, source, closure, threads, total))
    if source is None:
        raise CfmlError(Words("failure.iterate.null"), NULL_POINTER)
    if not isinstance(source, Array | Struct):
        kind = "numeric" if is_number(source) else type_name(source).lower()
        raise invalid_argument(verb.title(), 1, "data", f"Cannot iterate over this type [{kind}]")
    return (yield from _iterate(thread, effect, verb, source, closure, (source,), threads, total))


_HELP: dict[Verb, str] = {
    "each": "Calls a function with each {entry}.",
    "map": "Gives a new {kind} of what a function returns for each {entry}.",
    "filter": "Gives a new {kind} of the entries for which a function, given each {entry}, returns true.",
    "some": "Tells whether a function returns true for any {entry}.",
    "every": "Tells whether a function returns true for every {entry}.",
    "reduce": "Folds the {kind} into one value: a function gets the result so far and each {entry}.",
}
_ENTRIES = {
    "array": "item and its position",
    "struct": "key and its value",
    "list": "item and its position",
    "collection": "item and its position, or key and its value",
}
_ALIASES = aliases(
    closure="function callback udf filter",
    maxThreads="maxThreadCount",
    initialValue="initial initalValue",
    struct="structure",
    list="string",
)


def _register(kind: str, verb: Verb, implementation: Any) -> None:
    name = kind + verb.title()
    members = {"collection": (), "list": (f"string.{name}",)}.get(kind, (f"{kind}.{verb}",))
    implementation.__doc__ = _HELP[verb].format(kind=kind, entry=_ENTRIES[kind])
    builtin(
        name,
        *members,
        reads=Reads.TYPE if kind == "list" else (Reads.ITEMS, Reads.TYPE) if verb == "reduce" else Reads.ITEMS,
        lucee=() if kind == "list" else (*audits.THROUGH_KEYS, *audits.POSITIONS_FIRST, *audits.ROW_BY_ROW),
        also=["each"] if name == "collectionEach" else [],
        chains=verb == "each" and kind != "list",
        iterates=True,
        prints_null=verb == "each",
        aliases=_ALIASES | {"object": kind},
        shown_as=("filter",) if verb == "filter" else (),
    )(implementation)


def _check_filter(closure: Function) -> None:
    """Lucee does not check that of a list, or of a collection in general."""
    if closure.code.returns not in ("any", "boolean", "bool"):
        valid = "valid return types are [boolean,any]"
        raise CfmlError(f"invalid return type [{closure.code.returns}] for UDF Filter; {valid}")


def _register_verb(verb: Verb) -> None:
    def over_container(
        thread: Thread, effect: Effect, source: Array | Struct, closure: Function, parallel: bool, max_threads: int
    ) -> Steps:
        if verb == "filter":
            _check_filter(closure)
        return _iterate(thread, effect, verb, source, closure, (source,), max_threads if parallel else 1)

    # The registry reads each one's parameter names and types from its signature.
    def over_array(
        thread: Thread, effect: Effect, array: Array, closure: Function, parallel: bool = False, max_threads: int = 20
    ) -> Steps:
        return (yield from over_container(thread, effect, array, closure, parallel, max_threads))

    def over_struct(
        thread: Thread, effect: Effect, struct: Struct, closure: Function, parallel: bool = False, max_threads: int = 20
    ) -> Steps:
        return (yield from over_container(thread, effect, struct, closure, parallel, max_threads))

    def over_collection(
        thread: Thread,
        effect: Effect,
        collection: Value,
        closure: Function,
        parallel: bool = False,
        max_threads: int = 20,
    ) -> Steps:
        threads = max_threads if parallel else 1
        return (yield from _iterate_collection(thread, effect, verb, collection, closure, threads))

    def over_list(
        thread: Thread,
        effect: Effect,
        list_: str,
        closure: Function,
        delimiter: str = ",",
        include_empty_fields: bool = False,
        multi_character_delimiter: bool = True,
        parallel: bool = False,
        max_threads: int = 20,
    ) -> Steps:
        items = Array(split(list_, delimiter, include_empty_fields, multi_character_delimiter))
        if verb == "every" and not items.items:
            return True
        threads = max_threads if parallel else 1
        result = yield from _iterate(thread, effect, verb, items, closure, (list_, delimiter), threads)
        if not isinstance(result, Array):
            return result
        yield from inspect(thread, result, effect.reading(Reads.TEXTS))
        return joined(map(to_string, result.items), delimiter)

    _register("array", verb, over_array)
    _register("struct", verb, over_struct)
    _register("collection", verb, over_collection)
    _register("list", verb, over_list)


def array_reduce(thread: Thread, effect: Effect, array: Array, closure: Function, initial_value: Value = None) -> Steps:
    return (yield from _iterate(thread, effect, "reduce", array, closure, (array,), total=initial_value))


def struct_reduce(
    thread: Thread, effect: Effect, struct: Struct, closure: Function, initial_value: Value = None
) -> Steps:
    return (yield from _iterate(thread, effect, "reduce", struct, closure, (struct,), total=initial_value))


def collection_reduce(
    thread: Thread, effect: Effect, collection: Value, closure: Function, initial_value: Value = None
) -> Steps:
    return (yield from _iterate_collection(thread, effect, "reduce", collection, closure, total=initial_value))


def list_reduce(
    thread: Thread,
    effect: Effect,
    list_: str,
    closure: Function,
    initial_value: Value = None,
    delimiter: str = ",",
    include_empty_fields: bool = False,
    multi_character_delimiter: bool = True,
) -> Steps:
    items = Array(split(list_, delimiter, include_empty_fields, multi_character_delimiter))
    return (yield from _iterate(thread, effect, "reduce", items, closure, (list_, delimiter), total=initial_value))


for _verb in _HELP:
    if _verb != "reduce":
        _register_verb(_verb)
_register("array", "reduce", array_reduce)
_register("struct", "reduce", struct_reduce)
_register("collection", "reduce", collection_reduce)
_register("list", "reduce", list_reduce)

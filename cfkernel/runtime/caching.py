"""`cachedWithin`. As on Lucee, nothing stops several threads from each working out a missing result."""

from __future__ import annotations

from hashlib import blake2b
from typing import NamedTuple

from cfkernel.machine.coroutines import MS
from cfkernel.machine.events import Site
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.cache import FUNCTIONS, QUERIES, cache_of, clock_of, operation_for, place_of, use
from cfkernel.runtime.calls import captured, check_result
from cfkernel.runtime.looks import look
from cfkernel.runtime.reporting import note_read
from cfkernel.values.casts import is_number, is_simple, parse_number, to_number, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.copying import duplicate
from cfkernel.values.dates import MS_PER_DAY
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.functions import Code, Function, Steps
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

# How long a result is kept: "request", in each thread's own cache; or so many microseconds, in the server's.
Within = str | int

_ATTRIBUTE = "cachedWithin"
_READS_WHOLE = Effect(_ATTRIBUTE, Reads.DEEP)
_LONGEST_MS = 2.0**63
_LONGEST_SHOWN = 200
# Lucee's limit on how far it looks into an argument.
_DEEPEST = 100


def _as_text(value: Value, inside: tuple[Value, ...] = ()) -> str:
    """Lucee tells arguments apart only by this, so 1 is "1", and two instances with the same public data are one."""
    if isinstance(value, Function):
        # verbatim: a key of the cache.
        return f"function at {value.code.syntax.at.line}:{value.code.syntax.at.column} {value.code.name}"
    if not isinstance(value, Array | Struct):
        return "null" if value is None else value.hex() if isinstance(value, bytes) else to_string(value)
    if isinstance(value, Opaque) and not isinstance(value, Query):
        raise Refusal(Words("refusal.cached.java"), hint=say("hint.use-lucee"))
    if len(inside) >= _DEEPEST or any(value is each for each in inside):
        return "parent reference"
    if isinstance(value, Array):
        pairs = [(str(place), item) for place, item in enumerate(value.items, 1)]
    else:
        pairs = value.columns() if isinstance(value, Query) else value.items()
    return "{" + ",".join(f"{key.lower()}:{_as_text(item, (*inside, value))}" for key, item in pairs) + "}"


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _slot_for(code: Code, arguments: Struct, within: Within) -> _Slot:
    at = code.syntax.at
    key = _digest(f"{code.name} {at.source.name} {at.line} {at.column} {at.source.text} {_as_text(arguments)}")
    given = (to_string(each)[:_LONGEST_SHOWN] if is_simple(each) else "…" for each in arguments.contents())
    return _Slot(FUNCTIONS, key, f"{code.name}({', '.join(given)})", within)


def _own_cache(thread: Thread) -> Struct:
    if thread.cached_results is None:
        thread.cached_results = Struct()
    return thread.cached_results


def span_of(value: Value) -> int:
    """A timespan or a number of days, in microseconds. Lucee counts whole milliseconds."""
    ms = to_number(value) * MS_PER_DAY
    return round(max(-_LONGEST_MS, min(ms, _LONGEST_MS))) * MS if ms == ms else 0


class _Slot(NamedTuple):
    """Where a result is kept. What is kept is an array: a copy of the result, and then a function's output."""

    region: str
    key: str
    name: str
    within: Within


def _look_up(thread: Thread, slot: _Slot) -> Steps:
    if isinstance(slot.within, str):
        return _own_cache(thread).get(place_of(slot.region, slot.key))
    place, within = place_of(slot.region, slot.key), slot.within

    def get() -> Value:
        cache = cache_of(thread)
        entry = cache.find(thread, place)
        if entry is not None and within == 0:
            del cache.data[place]
        # A query may ask for a fresher result than the one that stored it did.
        return entry.value if entry is not None and clock_of(thread) < entry.stored + within else None

    operation = operation_for("get", place, slot.name, get)
    operation.implied = True
    kept = yield from use(thread, _ATTRIBUTE, operation)
    note_read(thread, kept)
    return kept


def _store(thread: Thread, slot: _Slot, kept: Array) -> Steps:
    place, within = place_of(slot.region, slot.key), slot.within
    if isinstance(within, str):
        thread.progress()
        _own_cache(thread).set(place, kept)
    elif within > 0:
        operation = operation_for(
            "put", place, slot.name, lambda: cache_of(thread).store(thread, place, slot.name, kept, within, 0)
        )
        operation.implied = True
        yield from use(thread, _ATTRIBUTE, operation)


def cached(thread: Thread, site: Site, code: Code, within: Within, passed: dict[str, Value], body: Steps) -> Steps:
    """Runs a function's `body`, unless a result is kept."""
    thread.site, arguments = site, code.arguments(passed)
    yield from look(thread, site, [(arguments, _READS_WHOLE)])
    slot = _slot_for(code, arguments, within)
    kept = yield from _look_up(thread, slot)
    if kept is not None:
        thread.write(kept.items[1])
        return duplicate(kept.items[0])
    result, output = yield from captured(thread, body)
    thread.write(output)
    thread.site = site
    yield from look(thread, site, [(result, _READS_WHOLE)])
    check_result(code, result)
    yield from _store(thread, slot, Array([duplicate(result), output]))
    return result


def cached_query(thread: Thread, within: Value, sql: str, key: str, query: Steps) -> Steps:
    """Runs `query` unless a result is kept. Returns the result, and whether it was kept.

    `key` has all else that tells two queries apart, such as their parameters.
    """
    site, slot = thread.site, _Slot(QUERIES, _digest(f"{sql}\0{key}"), " ".join(sql.split()), _within(within))
    kept = yield from _look_up(thread, slot)
    if kept is not None:
        return duplicate(kept.items[0]), True
    result = yield from query
    thread.site = site
    if result is not None:
        yield from _store(thread, slot, Array([duplicate(result)]))
    return result, False


def _within(value: Value) -> Within:
    if isinstance(value, str) and value.strip().lower() == "request":
        return "request"
    days = parse_number(value) if isinstance(value, str) else value
    if not is_number(days) or to_number(days) < 0:
        raise Refusal(Words("refusal.cached-within"), hint=say("hint.function.cache"))
    return span_of(days)

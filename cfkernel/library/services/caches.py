"""The `cache*` functions, as on Lucee's RAM cache: a value is kept by reference, and a key ignores case."""

from __future__ import annotations

import re
from fnmatch import translate
from typing import NamedTuple

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.dispatch import unsupported
from cfkernel.library.registry import builtin
from cfkernel.machine.coroutines import SECOND
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.cache import Entry, cache_of, clock_of, operation_for, place_of, use
from cfkernel.runtime.caching import span_of
from cfkernel.runtime.looks import look
from cfkernel.runtime.settings import setting
from cfkernel.values.casts import is_simple, parse_boolean_word, parse_number, to_boolean, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.key_order import SMALL, string_hash

DEFAULT_CACHE = "ram"
_SWEPT_WITHIN = 60 * SECOND
_RAM_CACHE = "lucee.runtime.cache.ram.RamCache"
_CACHE_ERROR = "lucee.commons.io.cache.exp.CacheException"
_TYPES = ("object", "template", "query", "resource", "function", "include", "http", "file", "webservice")
_NAMED = aliases(cacheName="cache region")
_KEYED = _NAMED | aliases(id="key name")


class _Region(NamedTuple):
    """`live` and `idle` are for an entry that is given no times of its own."""

    name: str
    live: int
    idle: int

    def place(self, key: str) -> str:
        return place_of(self.name, key.upper().strip())


def _part(settings: Value, key: str) -> Value:
    return settings.get(key) if isinstance(settings, Struct) else None


def _region(thread: Thread, name: str) -> _Region:
    """Any name is a cache, since a server's own are set up outside its code."""
    settings = setting(thread, "cache")
    name = (name or to_string(_part(settings, "object")) or DEFAULT_CACHE).strip().lower()
    connection = _part(_part(settings, "connections"), name)
    if (kind := to_string(_part(connection, "class"))) not in ("", _RAM_CACHE):
        raise unsupported(Words("feature.cache.class", name=kind))
    times = (_part(_part(connection, "custom"), f"timeTo{which}Seconds") for which in ("Live", "Idle"))
    live, idle = (int(parse_number(to_string(each)) or 0) * SECOND for each in times)
    return _Region(name.replace("\0", " "), live, idle)


def _is_boolean(value: Value) -> bool:
    if isinstance(value, str):
        return parse_boolean_word(value) is not None or parse_number(value) is not None
    return isinstance(value, bool | float | int)


@builtin("cacheGet", aliases=_KEYED, reads=Reads.TYPE)
def cache_get(thread: Thread, id: str, throw_when_not_exist: Value = False, cache_name: str = "") -> Steps:
    """Gives the value that is cached under a key, or null. A struct or an array is the cached one itself."""
    if not _is_boolean(throw_when_not_exist):
        if cache_name or not (isinstance(throw_when_not_exist, str) and throw_when_not_exist):
            raise invalid_argument("cacheGet", 2, "ThrowWhenNotExist", "arguments needs to be a boolean value")
        throw_when_not_exist, cache_name = False, throw_when_not_exist
    place, found = _region(thread, cache_name).place(id), list[Entry]()

    def get() -> Value:
        found.extend(filter(None, [cache_of(thread).read(thread, place)]))
        return found[0].value if found else None

    value = yield from use(thread, "cacheGet", operation_for("get", place, id, get))
    if not found and to_boolean(throw_when_not_exist):
        raise CfmlError(f"there is no valid cache entry with key [{id.upper().strip()}]", _CACHE_ERROR)
    return value


@builtin("cachePut", aliases=_KEYED, reads=Reads.TYPE)
def cache_put(
    thread: Thread, id: str, value: Value, time_span: Value = None, idle_time: Value = None, cache_name: str = ""
) -> Steps:
    """Caches a value. It expires `timeSpan` after it was stored, or `idleTime` after it was last used."""
    region = _region(thread, cache_name)
    place = region.place(id)
    live = region.live if time_span is None else span_of(time_span)
    idle = region.idle if idle_time is None else span_of(idle_time)

    def put() -> None:
        cache = cache_of(thread)
        # Lucee replaces only the value of an entry that is there, even one that has expired but not been swept away.
        old = cache.data.get(place)
        if old is not None and old.until is not None and clock_of(thread) >= old.until + _SWEPT_WITHIN:
            old = None
        cache.store(thread, place, id, value, old.live if old else live, old.idle if old else idle)

    yield from use(thread, "cachePut", operation_for("put", place, id, put))
    return ""


def _exists(thread: Thread, function: str, key: str, cache_name: str) -> Steps:
    place = _region(thread, cache_name).place(key)
    operation = operation_for("exists", place, key, lambda: cache_of(thread).find(thread, place) is not None)
    return (yield from use(thread, function, operation))


@builtin("cacheIdExists", aliases=_KEYED)
def cache_id_exists(thread: Thread, id: str, cache_name: str = "") -> Steps:
    """Tells whether a key is in the cache. It may be gone by the next step."""
    return (yield from _exists(thread, "cacheIdExists", id, cache_name))


@builtin("cacheKeyExists", aliases=_NAMED | aliases(key="name id"))
def cache_key_exists(thread: Thread, key: str, cache_name: str = "") -> Steps:
    """Tells whether a key is in the cache, as `cacheIdExists` does."""
    return (yield from _exists(thread, "cacheKeyExists", key, cache_name))


def _remove(thread: Thread, function: str, keys: list[str], cache_name: str) -> Steps:
    """Each key is a step. Returns those that were not there."""
    region, missing = _region(thread, cache_name), []
    while keys:
        key = keys.pop(0)
        was_there = yield from _remove_one(thread, function, region.place(key), key)
        missing += [] if was_there else [key]
    return missing


def _remove_one(thread: Thread, function: str, place: str, key: str) -> Steps:
    def remove() -> bool:
        cache = cache_of(thread)
        return cache.find(thread, place) is not None and cache.data.pop(place) is not None

    return (yield from use(thread, function, operation_for("remove", place, key, remove)))


@builtin("cacheRemove", aliases=_NAMED | aliases(ids="names keys"), reads=Reads.TEXTS)
def cache_remove(
    thread: Thread, effect: Effect, ids: Value, throw_on_error: bool = False, cache_name: str = ""
) -> Steps:
    """Removes the keys of an array or a list from the cache."""
    yield from look(thread, thread.site, [(ids, effect)])
    given = ids.items if isinstance(ids, Array) else filter(None, to_string(ids).split(","))
    missing = yield from _remove(thread, "cacheRemove", [*map(to_string, given)], cache_name)
    if missing and throw_on_error:
        listed = ",".join(key.upper().strip() for key in missing)
        raise CfmlError(f"can not remove the elements with the following id(s) [{listed}]", "application")


@builtin("cacheDelete", aliases=_KEYED, reads=Reads.TEXTS)
def cache_delete(
    thread: Thread, effect: Effect, id: Value, throw_on_error: bool = False, cache_name: str = ""
) -> Steps:
    """Removes a key, or an array of them, from the cache."""
    yield from look(thread, thread.site, [(id, effect)])
    keys = [*map(to_string, id.items if isinstance(id, Array) else [id])]
    missing = yield from _remove(thread, "cacheDelete", [*keys], cache_name)
    if missing and throw_on_error:
        plural = "s" * (len(keys) > 1)
        raise CfmlError(f"can not remove the element with the following id{plural} [{', '.join(keys)}]", "application")


def _matching(thread: Thread, region: _Region, wildcard: str) -> dict[str, Entry]:
    """In the order of Java's ConcurrentHashMap."""
    entries = cache_of(thread).entries(thread, region.name)
    buckets = SMALL.buckets_for(len(entries) + 1)
    pattern = re.compile(translate(wildcard.replace("[", "[[]") if wildcard.strip() else "*"), re.IGNORECASE)

    def rank(key: str) -> tuple[int, str]:
        code = string_hash(key) % 2**32
        return (code ^ code >> 16) % buckets, key

    return {key: entries[key] for key in sorted(filter(pattern.match, entries), key=rank)}


@builtin("cacheCount", aliases=_NAMED)
def cache_count(thread: Thread, cache_name: str = "") -> Steps:
    """Counts the entries of the cache."""
    region = _region(thread, cache_name)
    operation = operation_for("list", None, "", lambda: len(cache_of(thread).entries(thread, region.name)))
    return (yield from use(thread, "cacheCount", operation))


@builtin("cacheGetAllIds", aliases=_NAMED)
def cache_get_all_ids(thread: Thread, filter: str = "", cache_name: str = "") -> Steps:
    """Lists the keys of the cache, in upper case. In `filter`, `*` is any text and `?` any character."""
    region = _region(thread, cache_name)
    operation = operation_for("list", None, "", lambda: Array([*_matching(thread, region, filter)]))
    return (yield from use(thread, "cacheGetAllIds", operation))


@builtin("cacheGetAll", aliases=_NAMED)
def cache_get_all(thread: Thread, filter: str = "", cache_name: str = "") -> Steps:
    """Gives a struct of the cache's keys and values, or of those that match `filter`."""
    region = _region(thread, cache_name)

    def get_all() -> Struct:
        return Struct((key, entry.value) for key, entry in _matching(thread, region, filter).items())

    return (yield from use(thread, "cacheGetAll", operation_for("list", None, "", get_all)))


def _clear(thread: Thread, function: str, wildcard: str, cache_name: str) -> Steps:
    region = _region(thread, cache_name)

    def clear() -> int:
        cache, prefix = cache_of(thread), region.place("")
        if wildcard.strip() in ("", "*"):
            # Those that have expired count too, until something has met them.
            places = [place for place in cache.data if place.startswith(prefix)]
        else:
            places = [prefix + key for key in _matching(thread, region, wildcard)]
        for place in places:
            del cache.data[place]
        return len(places)

    return (yield from use(thread, function, operation_for("clear", None, "", clear)))


@builtin("cacheClear", aliases=_NAMED | aliases(filterOrTags="filter tags tag"), reads=Reads.TYPE)
def cache_clear(thread: Thread, filter_or_tags: Value = "", cache_name: str = "") -> Steps:
    """Empties the cache, or removes the keys that match a filter, and tells how many went."""
    if not is_simple(filter_or_tags):
        raise unsupported(Words("feature.cache.tags"))
    return (yield from _clear(thread, "cacheClear", to_string(filter_or_tags), cache_name))


@builtin("cacheRemoveAll", aliases=_NAMED)
def cache_remove_all(thread: Thread, cache_name: str = "") -> Steps:
    """Empties the cache, and tells how many entries went."""
    return (yield from _clear(thread, "cacheRemoveAll", "", cache_name))


@builtin("cacheGetDefaultCacheName")
def cache_get_default_cache_name(thread: Thread, type: str) -> str:
    """Gives the name of the default cache for objects, queries or functions."""
    if (kind := type.strip().lower()) not in _TYPES:
        reason = f"invalid type definition [{type}], valid types are [{', '.join(_TYPES)}]"
        raise invalid_argument("CacheGetDefaultCacheName", 1, "type", reason)
    if own := to_string(_part(setting(thread, "cache"), kind)):
        return own
    if kind not in ("object", "query", "function"):
        raise CfmlError(f"there is no default cache defined for type [{type}]")
    return DEFAULT_CACHE

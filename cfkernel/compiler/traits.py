"""What a function's attributes say about how it runs. All its other attributes are only for `getMetadata`."""

from __future__ import annotations

from typing import NamedTuple

from cfkernel.compiler.calls import builtin_called
from cfkernel.machine.coroutines import MS, SECOND
from cfkernel.syntax import nodes
from cfkernel.syntax.settings import Settings, literal_text
from cfkernel.values.casts import parse_number

_TIMESPAN = (86_400 * SECOND, 3_600 * SECOND, 60 * SECOND, SECOND, MS)
_MOST_DAYS = 10**5
_MODERN = ("modern", "always", "true", "yes")
_CLASSIC = ("classic", "update", "false", "no")


class Traits(NamedTuple):
    """With `buffers`, a silent function that fails gives out what it wrote."""

    returns: str
    access: str
    modifier: str
    static: bool
    silent: bool
    buffers: bool
    keeps_writes: bool
    is_java: bool
    cached_within: str | int


def _cached_within(settings: Settings) -> str | int:
    """A number of microseconds, or else the attribute's text in lower case."""
    value = settings.get("cachedwithin")
    called = None if value is None else builtin_called(value)
    if isinstance(value, nodes.Call) and called and called.makes_timespan and len(value.arguments) in (4, 5):
        parts = [parse_number(literal_text(each.value) or "") for each in value.arguments]
        if None not in parts:
            return sum(int(part or 0) * unit for part, unit in zip(parts, _TIMESPAN, strict=False))
    text = settings.text("cachedwithin").lower()
    days = parse_number(text)
    return text if days is None else int(max(-1, min(days, _MOST_DAYS)) * _TIMESPAN[0])


def traits_of(function: nodes.Function) -> Traits:
    settings = Settings(function.attributes)
    modifier = settings.text("modifier").strip().lower()
    return Traits(
        returns=settings.text("returntype").strip().lower() or "any",
        access=settings.choice("access", "public", "private", "package", "remote") or "public",
        modifier=modifier,
        static="static" in (modifier, literal_text(settings.get("static"))),
        silent=not settings.flag("output", True),
        buffers=settings.flag("bufferoutput"),
        keeps_writes=settings.choice("localmode", *_MODERN, *_CLASSIC) in _MODERN,
        is_java=literal_text(settings.get("type")) == "java",
        cached_within=_cached_within(settings),
    )

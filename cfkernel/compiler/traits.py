"""What a function's attributes say about how it runs. All its other attributes are only for `getMetadata`."""

from __future__ import annotations

from typing import NamedTuple

from cfkernel.syntax import nodes
from cfkernel.syntax.settings import Settings, literal_text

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
    )

"""Decides which of the parser's suspicions of a tag are slips, by the attributes that the tag has a use for."""

from __future__ import annotations

from collections.abc import Collection

from cfkernel.library.lucee_names import LUCEE_ATTRIBUTES
from cfkernel.library.registry import TAGS
from cfkernel.syntax import nodes
from cfkernel.syntax.settings import Settings
from cfkernel.syntax.slips import thread_action
from cfkernel.syntax.source import Slip

# They hand attributes of any name on, as arguments or settings.
_PASS_ON = ("invoke", "module", "application", "component", "interface")
_OF_ANY_THREAD = ("action", "name", "names", "attributecollection")
_OF_ACTION = {"join": ("timeout", "throwonerror"), "sleep": ("duration",), "terminate": (), "interrupt": ()}


def slip_in(tag: nodes.Tag) -> Slip | None:
    return next((each.slip for each in tag.suspicions if not each.attribute or _is_swallowed(tag, each)), None)


def _is_swallowed(tag: nodes.Tag, suspicion: nodes.Suspicion) -> bool:
    settings = Settings(tag.attributes)
    if suspicion.attribute in _usable(tag, settings):
        # Such as `result = cfhttp.fileContent;`, but not `result = "reply";`.
        value = settings.get(suspicion.attribute)
        return suspicion.like_a_statement and isinstance(value, nodes.Member | nodes.Index | nodes.Call)
    if tag.name == "thread" and tag.body is not None and thread_action(settings) in ("run", None):
        return False
    return suspicion.like_a_statement or tag.name not in _PASS_ON


def _usable(tag: nodes.Tag, settings: Settings) -> Collection[str]:
    if tag.name == "thread" and (action := thread_action(settings)) in _OF_ACTION:
        return (*_OF_ANY_THREAD, *_OF_ACTION[str(action)])
    ours = TAGS[tag.name].attributes if tag.name in TAGS else ()
    return {"attributecollection", "hint", *LUCEE_ATTRIBUTES.get(tag.name, ()), *map(str.lower, ours)}

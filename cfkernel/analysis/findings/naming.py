"""What to call the variable that an access touched."""

from __future__ import annotations

import re

from cfkernel.analysis.findings.ordering.records import Access
from cfkernel.analysis.findings.wording import Wording
from cfkernel.machine.threads import ThreadScope, is_metadata
from cfkernel.values.components import ComponentScope
from cfkernel.values.containers import Scope, Struct

_ROUTE = re.compile(r"^(VARIABLES|ATTRIBUTES|ARGUMENTS|LOCAL)\.")
_INDEX = re.compile(r"\[[^\]]*\]")


def container(access: Access) -> str:
    target, site = access.event.target, access.event.site
    if isinstance(target, ThreadScope):
        return target.thread.name
    if isinstance(target, Scope):
        return target.name
    if isinstance(target, ComponentScope):
        return "variables"
    return site.owner if site and site.owner else "local"


def _typed_key(access: Access) -> str:
    site = access.event.site
    return site.name if site and site.name and site.key == access.event.key else ""


def variable(access: Access, words: Wording) -> str:
    """As it was typed, with the key that a computed index came to."""
    event, owner = access.event, container(access)
    key = event.key
    if typed := _typed_key(access):
        return words.quote(f"{owner}.{typed}" if event.site and event.site.owner else typed)
    if isinstance(key, str) and isinstance(event.target, Struct):
        if isinstance(event.target, ThreadScope) and is_metadata(key):
            return words.quote(f"{owner}.{key.lower()}")
        spelled = event.target.spellings.get(key) or access.spot.outline.spelling(key)
        spelled = spelled or (key if key in event.target.data else key.lower())
        return words.quote(f"{owner}.{spelled}" if spelled.isidentifier() else f'{owner}["{spelled}"]')
    return words.quote(owner if key is None else f"{owner}[{key}]")


def label(access: Access, *, whole: bool = False) -> str:
    """Equal in every run and thread: no computed key, and no scope that only passes the object along."""
    site, typed = access.event.site, "" if whole else _typed_key(access)
    owner = container(access) if isinstance(access.event.target, Scope) else site.owner if site else ""
    return _ROUTE.sub("", _INDEX.sub("", ".".join(filter(None, (owner, typed)))).upper())

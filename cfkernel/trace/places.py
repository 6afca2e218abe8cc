"""What to call the place that an access touches: on a stepper's button, in the trace, and in a finding."""

from __future__ import annotations

from cfkernel.machine.events import Key, Site
from cfkernel.machine.threads import ThreadScope, is_metadata
from cfkernel.values.components import ComponentScope
from cfkernel.values.containers import Arguments, Scope, Value


def owner_name(target: Value, site: Site | None, *, as_typed: bool = False) -> str:
    """A scope goes by its own name, whatever the code calls it, unless it is wanted `as_typed`."""
    typed = site.owner if site else ""
    if typed and as_typed:
        return typed
    if isinstance(target, Scope):
        return target.name
    if isinstance(target, ComponentScope):
        return "variables" if as_typed else f"{target.component.name}.variables"
    if typed:
        return typed
    if isinstance(target, ThreadScope):
        return target.thread.name
    return "arguments" if isinstance(target, Arguments) else "local"


def place_name(target: Value, key: Key, site: Site | None, spelled: str | int, *, as_typed: bool = False) -> str:
    """`spelled` is the key for people, and is used where the code computed it."""
    owner = owner_name(target, site, as_typed=as_typed)
    if site and site.name and site.key == key:
        return site.name if as_typed and not site.owner else f"{owner}.{site.name}"
    if isinstance(target, ThreadScope) and is_metadata(key):
        return f"{target.thread.name}.{str(key).lower()}"
    return f"{owner}[{spelled}]" if isinstance(spelled, int) else f'{owner}["{spelled}"]'

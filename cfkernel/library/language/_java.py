"""Registers the Java methods that CFML code calls on its own values."""

from __future__ import annotations

from collections.abc import Callable

from cfkernel.library.registry import Implementation, builtin
from cfkernel.values.containers import Value


def java_method(member: str, *others: str, **traits: Value) -> Callable[[Implementation], Implementation]:
    """As in `@java_method("string.charAt")`. No function has its name."""
    return builtin(member.partition(".")[2], member, *others, function=False, is_java_method=True, **traits)

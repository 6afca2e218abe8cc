"""Libraries that are written in C, which a browser does not have."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from cfkernel.messages import Words, say
from cfkernel.values.errors import Refusal


def not_in_browser(name: str) -> Refusal:
    return Refusal(Words("refusal.native", name=name), hint=say("hint.native"))


def native_module(module: str, needed_for: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise not_in_browser(needed_for) from None

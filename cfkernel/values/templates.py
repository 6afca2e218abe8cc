"""The simulated server's paths, and the templates that they lead to. No path here is one of the real computer."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from cfkernel.messages import Words, say
from cfkernel.syntax.files import NotUtf8Error, decode
from cfkernel.syntax.source import Source
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps

# Where CFML sees the page's folder. A file's `name` is its path from there, and is the name of its source too.
ROOT = "/srv/www"
TEMP, RAM = "/tmp", "ram://"
LARGEST_FILE = 20_000_000
# The name that a cell goes by.
CELL = "page.cfm"
# Each virtual folder in lower case, such as "/lib", with the path that it stands for. The longest come first.
Mappings: TypeAlias = tuple[tuple[str, str], ...]
# As a request's page; or included, where there is no `local` or where there is one.
Setting: TypeAlias = Literal["page", "include", "inner"]
Body: TypeAlias = Callable[[Any, Frame], Steps]


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    """`key` tells one version of its text from another. `compiled` raises CfmlError."""

    source: Source
    key: str
    compiled: Callable[[Setting], Body]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def page(self) -> Body:
        return self.compiled("page")


def is_ram(path: str) -> bool:
    return path[: len(RAM)].lower() == RAM


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or is_ram(path)


def joined(folder: str, path: str) -> str:
    """The one spelling of a path: absolute, with no `..` and no closing slash. One in memory is `ram:///name`."""
    if not is_absolute(path):
        path = f"{folder}/{path}"
    scheme = RAM if is_ram(path) else ""
    return scheme + posixpath.normpath("/" + path[len(scheme) :].replace("\\", "/").lstrip("/"))


@lru_cache(maxsize=256)
def parent_of(path: str) -> str:
    return joined(path, "..")


@lru_cache(maxsize=256)
def path_of(name: str) -> str:
    return joined(ROOT, name)


def name_of(path: str) -> str | None:
    """None for a path outside the page's folder."""
    return path[len(ROOT) + 1 :] if f"{path}/".startswith(f"{ROOT}/") else None


def mapped(virtual: str, mappings: Mappings) -> list[str]:
    """What a path from the web root may stand for: first by a mapping, and last in the page's folder."""
    virtual = virtual.replace("\\", "/")
    under = (each for each in mappings if f"{virtual.lower()}/".startswith(f"{each[0]}/"))
    return [joined(target, f"./{virtual[len(start) :]}") for start, target in (*under, ("", ROOT))]


def source_text(name: str, content: bytes) -> str:
    """Raises CfmlError."""
    try:
        return decode(content)
    except NotUtf8Error as fault:
        message = Words("failure.not-utf8", name=posixpath.basename(name), line=fault.line)
        raise CfmlError(message, "template", hint=say("hint.component.encoding")) from None

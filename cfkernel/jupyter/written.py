"""What a cell's own text tells of a variable that has no value yet. It rarely parses, so this goes by patterns."""

import re
from typing import NamedTuple

from cfkernel.library.registry import TAGS
from cfkernel.values.containers import Array, Struct, Value

_STRING = r"""(?:"[^"]*+"|'[^']*+')"""
_NAME = r"[A-Za-z_$][\w$]*+"
_THREAD = re.compile(
    rf"""(<cfthread\s|\bcfthread\s*\(|(?<![\w.$])thread\s++(?=\w))((?:{_STRING}|[^"'<>{{;])*+)([>{{])""", re.I
)
_FUNCTION = re.compile(
    rf"""\bfunction\b\s*+[\w$]*+\s*+\(((?:{_STRING}|[^"'()])*+)\)[^{{;]*+\{{|(<cffunction\s)""", re.I
)
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*+=\s*+({_STRING}|[^\s,)]++)""")
_PARAMETER = re.compile(rf"""({_NAME})\s*+(?:=(?:{_STRING}|[^,"'])*+)?(?:,|\Z)""")
_DECLARED = {
    "local": re.compile(rf"\bvar\s++({_NAME})", re.I),
    "arguments": re.compile(rf"""<cfargument\s[^>]*?\bname\s*+=\s*+["']({_NAME})""", re.I),
}
_BRACE = re.compile(rf"{_STRING}|//[^\n]*+|([{{}}])")
_METADATA = ("elapsedTime", "error", "name", "output", "priority", "startTime", "status")
_SAMPLES: dict[str, Value] = {'"': "", "'": "", "[": Array(), "{": Struct()}


class Written(NamedTuple):
    """`thread` names the thread whose scope the path starts at. `sample` has the type of a literal that it is given."""

    keys: list[str]
    thread: str
    is_thread: bool
    sample: Value


class _Body(NamedTuple):
    """A thread or a function. `head` has its attributes or parameters."""

    head: str
    start: int
    end: int

    @property
    def attributes(self) -> dict[str, str]:
        return {name: value.strip("\"'") for name, value in _ATTRIBUTE.findall(self.head)}

    @property
    def name(self) -> str:
        return next((value for name, value in self.attributes.items() if name.lower() == "name"), "")


def read_path(path: list[str], before: str, after: str) -> Written:
    """`before` ends with the path and its dot."""
    if not path[0]:
        return Written([], "", False, "" if path == [""] and before[-2:-1] in ('"', "'") else None)
    # The word that is being typed is no key.
    text, first = before + " " + re.sub(r"\A[\w$]+", "", after), path[0].lower()
    threads = _threads(text)
    thread = _innermost(threads, len(before))
    callable_ = _innermost([*threads, *_functions(text)], len(before))
    named = next((each for each in threads if each.name.lower() == first), None)
    body = {"thread": thread, "attributes": thread, "local": callable_, "arguments": callable_}.get(first)
    near = text[body.start : body.end] if body else text
    keys = _keys_after(path, near)
    if named is not None:
        keys += _keys_after(["thread", *path[1:]], text[named.start : named.end])
    is_thread = len(path) == 1 and (named is not None or first == "thread")
    if is_thread:
        keys += _METADATA
    elif len(path) == 1 and body is not None:
        keys += _declared(first, body, near, is_function=body not in threads)
    given = re.search(rf"""(?<![\w$]){_pattern(path)}\s*+=\s*+(["'{{]|\[(?!\s*+[\w"']*+\s*+[:=]))""", near, re.I)
    distinct = {key.lower(): key for key in reversed(keys)}
    owner = thread.name if thread and first == "thread" else ""
    return Written(list(distinct.values()), owner, is_thread, _SAMPLES[given[1]] if given else None)


def _declared(scope: str, body: _Body, text: str, *, is_function: bool) -> list[str]:
    if scope == "attributes":
        own = {name.lower() for name in TAGS["thread"].attributes}
        return [name for name in body.attributes if name.lower() not in own]
    parameters = _PARAMETER.findall(body.head) if scope == "arguments" and is_function else []
    return parameters + _DECLARED[scope].findall(text)


def _pattern(path: list[str]) -> str:
    return r"\??\.".join(map(re.escape, path))


def _keys_after(path: list[str], text: str) -> list[str]:
    return re.findall(rf"(?<![\w$]){_pattern(path)}\??\.({_NAME})(?!\s*+\()", text, re.I)


def _innermost(bodies: list[_Body], cursor: int) -> _Body | None:
    return max((each for each in bodies if each.start <= cursor <= each.end), key=lambda each: each.start, default=None)


def _threads(text: str) -> list[_Body]:
    bodies = []
    for found in _THREAD.finditer(text):
        if not found[2].endswith("/") and not re.search(r"""\baction\s*+=\s*+["']?+(?!run)""", found[2], re.I):
            bodies.append(_Body(found[2], found.end(), _end(text, found.end(), "thread" * (found[3] == ">"))))
    return bodies


def _functions(text: str) -> list[_Body]:
    return [
        _Body(found[1] or "", found.end(), _end(text, found.end(), "function" * bool(found[2])))
        for found in _FUNCTION.finditer(text)
    ]


def _end(text: str, start: int, tag: str) -> int:
    """Where the tag's body ends or, with no tag, the block. One that is still open runs to the end of the cell."""
    if tag:
        closer = re.compile(f"</cf{tag}", re.I).search(text, start)
        return closer.start() if closer else len(text)
    depth = 1
    for mark in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(mark[1], 0)
        if not depth:
            return mark.start()
    return len(text)

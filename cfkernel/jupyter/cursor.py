"""What stands round the cursor. Code that is being typed rarely parses, so this reads only the nearby text."""

import re
from dataclasses import dataclass

from cfkernel.library.registry import MEMBERS, TAGS, Builtin, TagEntry
from cfkernel.session import Session
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime

_LOOK_BACK = 2_000
_STRING = r"""(?:"[^"]*"|'[^']*')"""
_TAG_START = re.compile(r"<cf(\w+)\s|\bcf(\w+)\s*\(|(?:^|[;{}>)])[ \t]*(?:cf)?(\w+)\s", re.I | re.M)
_ATTRIBUTES = re.compile(
    rf"""(?P<given>(?:[\s,]*\w+\s*=\s*(?:{_STRING}|[^\s,"'<>{{}};]++)[\s,]+)*+)\s*"""
    r"""(?P<name>\w*)(?:\s*=\s*(?P<quote>["']?)(?P<value>[^"'<>{};\n]*))?"""
)
_GIVEN_NAME = re.compile(rf"{_STRING}|(\w+)\s*=")
_PATH = re.compile(r"(?<![\w$])(?:[\w$]+\??\.)*[\w$]*\Z")
_BRACKET = re.compile(rf"{_STRING}|[()]")
_MEMBER_TYPES = (
    (bool, "boolean"),
    (str, "string"),
    (float | int, "numeric"),
    (DateTime, "date"),
    (Array, "array"),
    (Struct, "struct"),
)


@dataclass(frozen=True)
class OpenTag:
    """`attribute` is the one being typed, and `value` is None until its equals sign."""

    entry: TagEntry
    given: set[str]
    attribute: str
    value: str | None
    quoted: bool


def open_tag(before: str) -> OpenTag | None:
    """The tag whose attributes the text ends in: `<cflock `, `lock ` or `cflock(`."""
    before = before[-_LOOK_BACK:]
    for start in reversed(list(_TAG_START.finditer(before))):
        entry = TAGS.get((start[1] or start[2] or start[3]).lower())
        if entry and entry.attributes and (found := _ATTRIBUTES.fullmatch(before, start.end())):
            given = {name.lower() for name in _GIVEN_NAME.findall(found["given"])}
            return OpenTag(entry, given, found["name"], found["value"], bool(found["quote"]))
    return None


def dotted_path(before: str) -> list[str]:
    """The names that the text ends in. The first is empty when the dot follows something else, as in `f().len`."""
    before = before[-_LOOK_BACK:]
    found = _PATH.search(before)
    if found is None:
        return [""]
    names = found[0].replace("?", "").split(".")
    return ["", *names] if before[: found.start()].endswith(".") else names


def open_call(before: str) -> str | None:
    """The text up to the innermost bracket that is still open."""
    before = before[-_LOOK_BACK:]
    opened: list[int] = []
    for found in _BRACKET.finditer(before):
        if found[0] == "(":
            opened.append(found.start())
        elif found[0] == ")" and opened:
            opened.pop()
    return before[: opened[-1]].rstrip() if opened else None


def live_value(path: list[str], session: Session) -> Value:
    """What the names lead to now, or None. It runs no CFML."""
    scopes = session.scopes()
    first, *rest = path
    value = scopes.get(first.lower())
    for scope in ("variables", "cfthread", "url", "form"):
        value = scopes[scope].get(first) if value is None else value
    for key in rest:
        value = value.get(key) if isinstance(value, Struct) else None
    return value


def members_of(value: Value) -> dict[str, Builtin]:
    """The member functions of a value, or of every type when the value is not known."""
    wanted = next((name for kind, name in _MEMBER_TYPES if isinstance(value, kind)), None)
    return {
        _member_spelling(entry, name): entry
        for (kind, name), entry in MEMBERS.items()
        if value is None or kind == wanted
    }


def _member_spelling(entry: Builtin, name: str) -> str:
    spellings = (member.partition(".")[2] for member in entry.members)
    return next((spelling for spelling in spellings if spelling.lower() == name), name)

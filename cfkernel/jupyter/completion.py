"""Tab completion: magics, tags, attributes and their values, functions, members and live variables."""

import re

from cfkernel.jupyter.arguments import PARSERS
from cfkernel.jupyter.cursor import OpenTag, dotted_path, live_value, members_of, open_tag
from cfkernel.jupyter.written import read_path
from cfkernel.library.registry import FUNCTIONS, TAGS
from cfkernel.session import Session
from cfkernel.values.containers import Struct
from cfkernel.values.functions import Function

# Each match, with the kind of thing that it is, for which JupyterLab has an icon.
Matches = dict[str, str]

_MAGIC_LINE = re.compile(r"\s*(%%?\w*)([ \t].*)?")
_TAG_NAME = re.compile(r"</?(c|cf\w*|)\Z", re.I)
_KEYWORDS = (
    *("break", "case", "catch", "continue", "default", "else", "false", "finally", "for", "function", "if"),
    *("required", "rethrow", "return", "switch", "true", "try", "var", "while"),
    *("abort", "lock", "param", "savecontent", "thread", "throw"),
)
_INNER_SCOPES = ("arguments", "attributes", "local")
_LETTERS_TO_GUESS = 3


def complete(code: str, cursor: int, session: Session) -> tuple[int, Matches]:
    """Where the word before the cursor starts, and what could replace it. As in CFML, case does not count."""
    typed, candidates = _candidates(code[:cursor], code[cursor:], session)
    matches = {text: kind for text, kind in candidates.items() if text.lower().lstrip('"').startswith(typed.lower())}
    return cursor - len(typed), matches


def _candidates(before: str, after: str, session: Session) -> tuple[str, Matches]:
    if magic := _MAGIC_LINE.fullmatch(before):
        if magic[2] is None:
            return magic[1], dict.fromkeys(PARSERS, "magic")
        options = PARSERS[magic[1]].options if magic[1] in PARSERS else []
        return re.split(r"\s", before)[-1], dict.fromkeys(options, "param")
    if name := _TAG_NAME.search(before):
        tags = _sorted({f"cf{tag}": "keyword" for tag in TAGS})
        # After `i<c`, a variable is as likely as a tag.
        return name[1], tags | (_names(session) if name[1] and before[: name.start()][-1:].isalnum() else {})
    if (tag := open_tag(before)) and (found := _in_tag(tag)):
        return found
    *owner, typed = dotted_path(before)
    if not owner:
        return typed, _names(session)
    return typed, _after_dot(owner, typed, before.removesuffix(typed), after, session)


def _after_dot(owner: list[str], typed: str, before: str, after: str, session: Session) -> Matches:
    """The keys that it has now, then those that the cell gives it, then the members of its type."""
    value = live_value(owner, session)
    written = read_path(owner, before, after)
    if value is None and written.thread:
        value = live_value(["cfthread", written.thread, *owner[1:]], session)
    keys = _sorted(dict.fromkeys(written.keys, "instance"))
    if isinstance(value, Struct):
        live = _keys(value, session)
        keys = live | {key: kind for key, kind in keys.items() if key.lower() not in map(str.lower, live)}
    if owner[-1].lower() in (*_INNER_SCOPES, "thread", "this") or written.is_thread:
        return keys
    value = written.sample if value is None else value
    # With no type to go by, members are a guess, which is worth making only once their first letters narrow it.
    if value is None and (len(typed) < _LETTERS_TO_GUESS or any(key.lower().startswith(typed.lower()) for key in keys)):
        return keys
    return keys | _sorted(dict.fromkeys(members_of(value), "function"))


def _in_tag(tag: OpenTag) -> tuple[str, Matches] | None:
    if tag.value is None:
        return tag.attribute, {name: "param" for name in tag.entry.attributes if name.lower() not in tag.given}
    for attribute, choices in tag.entry.choices.items():
        if attribute.lower() == tag.attribute.lower() and "#" not in tag.value:
            return tag.value, {choice if tag.quoted else f'"{choice}"': "value" for choice in choices}
    return (tag.value, {}) if tag.quoted and "#" not in tag.value else None


def _names(session: Session) -> Matches:
    scopes = session.scopes()
    live = _keys(scopes["variables"], session) | _keys(scopes["cfthread"], session)
    fixed = (
        {entry.name: "function" for entry in FUNCTIONS.values()}
        | dict.fromkeys(_KEYWORDS, "keyword")
        | dict.fromkeys([*scopes, *_INNER_SCOPES], "module")
    )
    return live | {name: kind for name, kind in _sorted(fixed).items() if name not in live}


def _keys(struct: Struct, session: Session) -> Matches:
    """Only keys that can follow a dot."""
    kinds = {key: "function" if isinstance(value, Function) else "instance" for key, value in struct.items()}
    return _sorted({session.spell(key): kind for key, kind in kinds.items() if key.replace("$", "_").isidentifier()})


def _sorted(matches: Matches) -> Matches:
    return dict(sorted(matches.items(), key=lambda match: match[0].lower()))

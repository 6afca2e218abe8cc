"""Tab completion: magics, tags, attributes and their values, functions, members and live variables."""

import re

from cfkernel.jupyter.arguments import PARSERS
from cfkernel.jupyter.cursor import OpenTag, dotted_path, live_value, members_of, open_tag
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


def complete(code: str, cursor: int, session: Session) -> tuple[int, Matches]:
    """Where the word before the cursor starts, and what could replace it. As in CFML, case does not count."""
    typed, candidates = _candidates(code[:cursor], session)
    matches = {text: kind for text, kind in candidates.items() if text.lower().lstrip('"').startswith(typed.lower())}
    return cursor - len(typed), matches


def _candidates(before: str, session: Session) -> tuple[str, Matches]:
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
    value = live_value(owner, session)
    keys = _keys(value, session) if isinstance(value, Struct) else {}
    return typed, keys | _sorted(dict.fromkeys(members_of(value), "function"))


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

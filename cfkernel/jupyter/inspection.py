"""Shift-Tab help: on a magic, a tag, a function or a live variable."""

import re

from cfkernel.jupyter.arguments import PARSERS
from cfkernel.jupyter.cursor import dotted_path, live_value, members_of, open_call, open_tag
from cfkernel.jupyter.results import value_bundle
from cfkernel.library.registry import FUNCTIONS, TAGS, Builtin, TagEntry
from cfkernel.messages import say
from cfkernel.messages.library_help import translated_help
from cfkernel.session import Session
from cfkernel.values.functions import Function

_MOST_CHARACTERS = 4_000


def explain(code: str, cursor: int, session: Session) -> str:
    """Help on the word at the cursor or, failing that, on the call or tag that the cursor is in. Empty for none."""
    end = len(code) - len(re.sub(r"\A%*[\w$]*", "", code[cursor:]))
    before, after = code[:end], code[end:]
    if magic := re.fullmatch(r"\s*(%%?\w+).*", before):
        return PARSERS[magic[1]].format_help().rstrip() if magic[1] in PARSERS else ""
    tag = open_tag(before)
    if tag and (tag.value is None or (tag.quoted and "#" not in tag.value)):
        return _tag_help(tag.entry)
    if text := _word_help(before, session, called=after.lstrip().startswith("(")):
        return text
    if (call := open_call(before)) and (text := _word_help(call, session, called=True)):
        return text
    return _tag_help(tag.entry) if tag else ""


def _word_help(before: str, session: Session, *, called: bool) -> str:
    *owner, word = path = dotted_path(before)
    name = word.lower()
    value = live_value(path, session)
    if owner:
        members = {spelling.lower(): entry for spelling, entry in members_of(live_value(owner, session)).items()}
        function = members.get(name)
    else:
        function = FUNCTIONS.get(name)
    if isinstance(value, Function):
        return _own_function_help(word, value)
    if function and (called or value is None):
        return _function_help(function)
    if value is not None and not before.lower().endswith("<cfthread"):
        with session.showing():
            return f"{'.'.join(path)} = {value_bundle(value)['text/plain'][:_MOST_CHARACTERS]}"
    entry = None if owner else TAGS.get(name.removeprefix("cf"))
    return _tag_help(entry) if entry else ""


def _function_help(function: Builtin) -> str:
    members = ", ".join(f"{member}()" for member in function.members)
    as_member = [say("inspect.members", members=members)] if members else []
    return "\n\n".join([function.signature, translated_help(function.help), *as_member])


def _own_function_help(name: str, function: Function) -> str:
    parameters = (
        ("required " if each.required else "") + ("" if each.type == "any" else f"{each.type} ") + each.name
        for each in function.code.parameters
    )
    return f"{name}({', '.join(parameters)})\n\n{say('inspect.own')}"


def _tag_help(tag: TagEntry) -> str:
    lines = [
        f"  {name}: {' | '.join(tag.choices[name])}" if name in tag.choices else f"  {name}" for name in tag.attributes
    ]
    return "\n".join(
        [f"<cf{tag.name}>", "", translated_help(tag.help), *(["", say("inspect.attributes"), *lines] if lines else [])]
    )

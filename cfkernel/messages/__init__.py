"""The message catalogues: flat keys, with `{name}` placeholders, that Python and the player both read.

Hints, notices and the words round an error are in `errors.LANGUAGE.json`: write `hint=say("hint.KEY", name=...)`.
Nothing that CFML can read may depend on the language, so an error's own message is `Words`, as is whatever is made at
import or kept with compiled code. tests/sentences.py finds English that is in no catalogue.
"""

import json
import os
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "ms")
# Each kernelspec sets it, so the interface follows the kernel that a notebook names.
LANGUAGE_VARIABLE = "CFKERNEL_LANGUAGE"
# Findings and hints reach the player as finished sentences, so their messages are kept out of what it embeds.
_TOPICS = ("", *sorted(each.name.split(".")[0] for each in files(__name__).iterdir() if each.name.endswith(".en.json")))


class Caveat(str):
    """A notice that bears on what a search or a proof means, so that a search repeats it."""

    __slots__ = ()


class Words:
    """A message that has no language yet. As text it is in the reader's, and it may fill a placeholder of another."""

    __slots__ = ("args", "key")

    def __init__(self, key: str, /, **args: object) -> None:
        self.key = key
        self.args = args

    def __str__(self) -> str:
        return say(self.key, **self.args)

    def __repr__(self) -> str:
        return f"Words({self.key!r}, **{self.args!r})"


def english(text: str | Words) -> str:
    """As CFML reads it."""
    return say_in("en", text.key, **text.args) if isinstance(text, Words) else text


def language() -> str:
    chosen = os.environ.get(LANGUAGE_VARIABLE, "")
    return chosen if chosen in LANGUAGES else "en"


def catalogue(topic: str = "", chosen: str = "") -> Mapping[str, str]:
    """The messages of `TOPIC.LANGUAGE.json` or, with no topic, of `LANGUAGE.json`."""
    return _read(topic, chosen or language())


@cache
def _read(topic: str, language: str) -> Mapping[str, str]:
    name = f"{topic}.{language}.json".removeprefix(".")
    messages: dict[str, str] = json.loads(files(__name__).joinpath(name).read_text(encoding="utf-8"))
    return messages


def say(key: str, /, **args: object) -> str:
    """The message `key`, with its placeholders filled. Braces inside an argument stay as they are."""
    return say_in(language(), key, **args)


def say_in(language: str, key: str, /, **args: object) -> str:
    for name, part in args.items():
        if isinstance(part, Words):
            args[name] = say_in(language, part.key, **part.args)
    return _template(language, key).format_map(args)


def pieces_of(key: str) -> list[str]:
    """The message `key` in pieces, of which every second is the name of a placeholder."""
    return list(_pieces(language(), key))


@cache
def _pieces(language: str, key: str) -> tuple[str, ...]:
    return tuple(re.split(r"\{(\w+)\}", _template(language, key)))


def _template(language: str, key: str) -> str:
    for topic in _TOPICS:
        if text := _read(topic, language).get(key):
            return text
    raise KeyError(key)

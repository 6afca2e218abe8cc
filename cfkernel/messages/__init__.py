"""The message catalogues: flat keys, with `{name}` placeholders, that Python and the player both read."""

import json
import os
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "ms")
# Each kernelspec sets it, so the interface follows the kernel that a notebook names.
LANGUAGE_VARIABLE = "CFKERNEL_LANGUAGE"


def language() -> str:
    chosen = os.environ.get(LANGUAGE_VARIABLE, "")
    return chosen if chosen in LANGUAGES else "en"


def catalogue(topic: str = "") -> Mapping[str, str]:
    """The messages of `TOPIC.LANGUAGE.json` or, with no topic, of `LANGUAGE.json`."""
    return _read(f"{topic}.{language()}.json".removeprefix("."))


@cache
def _read(name: str) -> Mapping[str, str]:
    messages: dict[str, str] = json.loads(files(__name__).joinpath(name).read_text(encoding="utf-8"))
    return messages


def say(key: str, /, **args: object) -> str:
    """The message `key`, with its placeholders filled. Braces inside an argument stay as they are."""
    # Findings reach the player as finished sentences, so their messages are kept out of what it embeds.
    text = catalogue().get(key) or catalogue("exercises").get(key) or catalogue("findings")[key]
    return text.format_map(args)

"""The message catalogue: flat keys, with `{name}` placeholders, that Python and the player both read."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files


@cache
def catalogue(name: str = "en.json") -> Mapping[str, str]:
    messages: dict[str, str] = json.loads(files(__name__).joinpath(name).read_text(encoding="utf-8"))
    return messages


def say(key: str, /, **args: object) -> str:
    """The message `key`, with its placeholders filled. Braces inside an argument stay as they are."""
    # Findings reach the player as finished sentences, so their messages are kept out of what it embeds.
    name = next((name for name in ("en.json", "exercises.en.json") if key in catalogue(name)), "findings.en.json")
    return catalogue(name)[key].format_map(args)

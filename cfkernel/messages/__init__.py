"""The message catalogue: flat keys, with `{name}` placeholders, that Python and the player both read."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files


@cache
def catalogue() -> Mapping[str, str]:
    messages: dict[str, str] = json.loads(files(__name__).joinpath("en.json").read_text(encoding="utf-8"))
    return messages


def say(key: str, /, **args: object) -> str:
    """The message `key`, with its placeholders filled. Braces inside an argument stay as they are."""
    return catalogue()[key].format_map(args)

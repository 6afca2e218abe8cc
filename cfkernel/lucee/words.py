"""This engine's messages, which the player has no use for."""

import json
from functools import cache
from importlib.resources import files

from cfkernel.values.usage import UsageError


@cache
def catalogue() -> dict[str, str]:
    messages: dict[str, str] = json.loads(files("cfkernel.messages").joinpath("lucee.en.json").read_text("utf-8"))
    return messages


def say(key: str, /, **args: object) -> str:
    return catalogue()[key].format_map(args)


class Unavailable(UsageError):  # noqa: N818
    """Lucee cannot be fetched or started. The message says what to do."""

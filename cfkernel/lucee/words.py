"""This engine's messages, which the player has no use for."""

from collections.abc import Mapping

from cfkernel import messages
from cfkernel.values.usage import UsageError


def catalogue() -> Mapping[str, str]:
    return messages.catalogue("lucee")


def say(key: str, /, **args: object) -> str:
    return catalogue()[key].format_map(args)


class Unavailable(UsageError):  # noqa: N818
    """Lucee cannot be fetched or started. The message says what to do."""

"""Tells a name that the check needs, and that the answer does not have, from a result that was read too early."""

from __future__ import annotations

import re

from cfkernel.analysis.exercises.verdict import Verdict
from cfkernel.messages import say
from cfkernel.values.errors import CfmlError

_RULES_WITH_CODE = ("--then", "--page", "--given")
_MISSING = re.compile(r"\[([^]]+)\] doesn't exist|(?:No matching function|with name) \[([^]]+)\]")
_NO_COMPONENT = (
    "could not find component or class with name [",
    "invalid component definition, can't find component [",
)


def lacks_a_component(error: CfmlError) -> bool:
    """Most often its cell was skipped, and then the exercise's hint would mislead."""
    return error.message.startswith(_NO_COMPONENT)


def lacking_a_name(error: CfmlError | None, answer: str, *, in_every_schedule: bool) -> Verdict | None:
    """No join would help if no schedule has the name, or if the answer never mentions it."""
    if error is None or error.position is None or error.position.source.name not in _RULES_WITH_CODE:
        return None
    if (found := _MISSING.search(error.message)) is None:
        return None
    name = found[1] or found[2]
    if name.lower() == "cfthread":
        # That scope comes with the first thread, and is no name for a learner to give.
        return None
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    # A thread's name is often put together, as in "printer#n#".
    stem = re.compile(re.escape(name.rstrip("0123456789")) + r"""(?:#|['"]\s*&)""", re.IGNORECASE)
    spelled = word.search(error.position.source.text)
    if spelled is None or (not in_every_schedule and (word.search(answer) or stem.search(answer))):
        return None
    return Verdict("error", say("check.name", name=spelled[0]), wants_hint=False)

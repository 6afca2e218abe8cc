"""Masking what looks like a secret in text, as Lucee's `sanitize` does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.library.checks import aliases, joined
from cfkernel.library.registry import builtin

_PASSWORDS = "password|passwd|pwd"
_KEYS = "(?:api|access)[_-]?key|token"
# Each works on what the one before it left. The group is the secret.
_SECRETS = (
    *(rf"(?i:{names})\s*[=:]\s*([^\s&,;]+)" for names in (_PASSWORDS, _KEYS, "secret|private[_-]?key")),
    r"(eyJ[\w-]{1,2000}+\.eyJ[\w-]++\.[\w-]+)",
    r"(?i:bearer)\s+([\w.-]+)",
    r"([^\W_]{20,40})",
    *(rf"""["'](?:{names})["']\s*[=:]\s*["']?([^"',;\s]+)["']?""" for names in (_PASSWORDS, _KEYS)),
)


def _masked(text: str, pattern: str, mask: str) -> Iterator[str]:
    """Lucee masks the secret's text wherever it stands in the match, so in the name too."""
    done = 0
    for found in re.finditer(pattern, text, re.ASCII):
        yield text[done : found.start()]
        yield joined(found[0].split(found[1]), mask)
        done = found.end()
    yield text[done:]


# Lucee does give its member form the name `second`.
@builtin("sanitize", "string.second", aliases=aliases(text="string", replacement="mask"))
def sanitize(text: str, replacement: str = "****") -> str:
    """Masks what looks like a password, key or token in text."""
    for pattern in _SECRETS:
        text = joined(_masked(text, pattern, replacement or "****"))
    return text

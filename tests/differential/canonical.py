"""One text for a value of either engine. It shows types, and sorts the keys of unordered structs."""

import hashlib
import json
from typing import NamedTuple

from cfkernel.library.query._column_types import typed_values
from cfkernel.values.casts import to_string
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct
from cfkernel.values.dates import DateTime
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

LONGEST = 400


class Outcome(NamedTuple):
    """Only `text` is compared. `message` is an error's, for the reader."""

    text: str
    message: str = ""


def failure(type_name, message):
    return Outcome(f"error {type_name}", " ".join(message.split())[:200])


def tree(value, depth=0):
    """What canonical.cfs builds on Lucee."""
    if value is None:
        return ["null"]
    if depth > 12:
        return ["deep"]
    match value:
        case bool():
            return ["boolean", to_string(value)]
        case float() | int():
            return ["number", to_string(value)]
        case str():
            return ["string", value]
        case DateTime():
            return ["date", to_string(value), str(value.moment.microsecond // 1000)]
        case bytes():
            return ["binary", value.hex().upper()]
        case Function():
            return ["function"]
        case Query():
            return ["query", [[name, tree(Array(typed_values(value, name)), depth + 1)] for name in value.names()]]
        case Opaque() | Component():
            return ["object"]
        case Array():
            return ["array", [tree(item, depth + 1) for item in value.items]]
        case Struct():
            pairs = [[key, tree(item, depth + 1)] for key, item in value.items()]
            return ["ordered" if value.ordered else "struct", pairs]
    return [type(value).__name__]


def _text(node):
    def listed(pairs):
        return ", ".join(f"{key}: {_text(item)}" for key, item in pairs)

    match node:
        case ["string", text]:
            return json.dumps(text, ensure_ascii=False)
        case ["number" | "boolean", text]:
            return text
        case ["array", items]:
            return f"[{', '.join(map(_text, items))}]"
        case ["ordered", pairs]:
            return f"[{listed(pairs) or ':'}]"
        case ["struct", pairs]:
            return f"{{{listed(sorted(pairs, key=lambda pair: pair[0].upper()))}}}"
        case ["query", pairs]:
            return f"query({listed(pairs)})"
    return " ".join(node)


def outcome(node):
    if node[0] == "error":
        return failure(*node[1:])
    # Half a surrogate pair leaves Lucee as a question mark.
    text = _text(node).encode(errors="replace").decode()
    if len(text) > LONGEST:
        text = f"{text[:LONGEST]}… {hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return Outcome(text)

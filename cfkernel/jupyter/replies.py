"""What a CFML kernel answers to the requests that run no cell."""

from typing import Any

from cfkernel.jupyter.cells import completeness
from cfkernel.jupyter.completion import complete
from cfkernel.jupyter.failures import CellError
from cfkernel.jupyter.inspection import explain
from cfkernel.jupyter.magics import Magics
from cfkernel.messages import catalogue
from cfkernel.session import Session


def about() -> dict[str, Any]:
    # It is slow to import, and the playground never asks.
    from importlib.metadata import version

    release = version("cfkernel")
    return {
        "implementation": "cfkernel",
        "implementation_version": release,
        # `say` would read every topic on its way to this one, while the learner waits for the kernel.
        "banner": catalogue("usage")["kernel.banner"].format(version=release),
        "language_info": {
            "name": "cfml",
            "version": release,
            "mimetype": "text/x-cfml",
            "file_extension": ".cfm",
            "codemirror_mode": "cfml",
            "pygments_lexer": "cfs",
        },
    }


def completion(code: str, cursor_pos: int | None, session: Session) -> dict[str, Any]:
    cursor = len(code) if cursor_pos is None else cursor_pos
    start, matches = complete(code, cursor, session)
    types = [{"start": start, "end": cursor, "text": text, "type": kind} for text, kind in matches.items()]
    return {
        "status": "ok",
        "matches": list(matches),
        "cursor_start": start,
        "cursor_end": cursor,
        "metadata": {"_jupyter_types_experimental": types},
    }


def inspection(code: str, cursor_pos: int, session: Session) -> dict[str, Any]:
    text = explain(code, cursor_pos, session)
    return {"status": "ok", "found": bool(text), "data": {"text/plain": text} if text else {}, "metadata": {}}


def is_complete(code: str) -> dict[str, str]:
    status = completeness(code)
    return {"status": status, "indent": ""} if status == "incomplete" else {"status": status}


def user_expressions(expressions: dict[str, str], magics: Magics) -> dict[str, Any]:
    return {name: _value_of(str(text), magics) for name, text in expressions.items()}


def _value_of(text: str, magics: Magics) -> dict[str, Any]:
    try:
        return {"status": "ok", "data": dict(magics.evaluate(text).bundle), "metadata": {}}
    except CellError as error:
        return {"status": "error", **error.content}

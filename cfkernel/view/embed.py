"""Puts the built player into HTML, around a static stand-in that shows wherever scripts do not run."""

import base64
import gzip
import json
import zlib
from functools import cache
from importlib.resources import files

from cfkernel.messages import catalogue
from cfkernel.view.summary import Json

_SHARED = "globalThis.cfkernelCode"
_RUN_TOPICS = {
    *("language", "event", "reason", "time", "list", "lock"),
    *("card", "scope", "group", "timeline", "player", "found", "step"),
}
_ALL_TOPICS = {*_RUN_TOPICS, "tally", "outcome"}


@cache
def built(name: str) -> str:
    """A file that `npm run build` made from `player/`."""
    return files("cfkernel.view").joinpath("built", name).read_text(encoding="utf-8")


def player_messages(*, run_only: bool = False) -> dict[str, str]:
    topics = _RUN_TOPICS if run_only else _ALL_TOPICS
    return {key: text for key, text in catalogue().items() if key.partition(".")[0] in topics}


def upgradable(static_html: str, content: Json, key: str | None = None, *, shared: bool = False) -> str:
    """`static_html`, and a script that replaces it with the player showing `content`: a `trace`, `tally` or `search`.

    The user's text reaches the script only as base64, so nothing in it can end the element. With `shared`, the
    player's code is left out of a `trace`, for a page that has `shared_player()`.
    """
    run_only = "trace" in content
    version, code = _packed("run.js" if run_only else "player.js")
    data = _pack(json.dumps({**content, "messages": player_messages(run_only=run_only)}, separators=(",", ":")))
    arguments = json.dumps({"version": version, "data": data, "key": key}).replace("<", "\\u003c")
    player = _SHARED if shared else json.dumps(code)
    script = f"{{const saved={arguments};saved.code={player};{built('loader.js').strip()}}}"
    return f"<div><div>{static_html}</div><script>{script}</script></div>"


def shared_player() -> str:
    """The player for a page's shared traces."""
    return f"<script>{_SHARED}={json.dumps(_packed('run.js')[1])}</script>"


@cache
def _packed(name: str) -> tuple[int, str]:
    code = built(name)
    return zlib.crc32(code.encode()), _pack(code)


def _pack(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()

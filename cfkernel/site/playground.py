"""The site's front page, with a run of each example that plays while Python loads."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import escape
from pathlib import Path
from string import Template

from cfkernel.browser.kernel import Kernel
from cfkernel.messages import LANGUAGE_VARIABLE, LANGUAGES, catalogue, language, say, say_in
from cfkernel.site.draft import BUILT, Draft, files_in
from cfkernel.view.embed import SCRIPT, panel_messages, player_messages
from cfkernel.view.summary import Json

# In the menu's order, each with the seed of a run that shows its point.
EXAMPLES = {
    "lost-update": 5,
    "last-seat": 1,
    "deadlock": 5,
    "missing-var": 1,
    "no-join": 1,
    "silent-failure": 1,
    "requests": 3,
    "database-row": 4,
    "futures": 1,
    "queue": 1,
}
# These reword the player's messages that speak of cells or of the kernel.
_REWORDED = "playground.as."


def build(draft: Draft) -> None:
    files = files_in(BUILT / "playground")
    page = Template(files.pop("index.html").decode())
    draft.credit("CodeMirror, Lezer, lit-html", files.pop("licences.txt").decode())
    editions = {each: edition(each) for each in LANGUAGES}
    content = {"editions": editions, "language": draft.language, "engine": draft.engine}
    words = {name: say_in(draft.language, f"playground.{name}") for name in ("title", "tagline", "unstarted")}
    html = page.substitute(
        {name: escape(text) for name, text in words.items()},
        language=draft.language,
        assets=draft.publish("playground", files),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
    (draft.root / "index.html").write_text(html, encoding="utf-8")


def edition(tongue: str) -> Json:
    """The page's words and its examples."""
    with _speaking(tongue):
        own = catalogue("playground")
        reworded = {key.removeprefix(_REWORDED): text for key, text in own.items() if key.startswith(_REWORDED)}
        messages = {**player_messages(), **panel_messages(), **own, **reworded}
        return {"messages": messages, "examples": {name: _example(name) for name in EXAMPLES}}


def code_of(example: str) -> str:
    return Path(__file__).with_name("examples").joinpath(f"{example}.cfm").read_text(encoding="utf-8").rstrip()


def _example(name: str) -> Json:
    code = code_of(name)
    outputs = outputs_of(code, {"command": "run", "seed": str(EXAMPLES[name])})
    return {
        "title": say(f"playground.example.{name}"),
        "about": say(f"playground.example.{name}.about"),
        "code": code,
        "outputs": [{"text/html": each["text/html"]} for each in outputs if "text/html" in each],
    }


def outputs_of(code: str, order: Json) -> list[Json]:
    """What the engine would show for a button, as it ends up. It has no cell, so nothing in it waits for a kernel."""
    shown: dict[str, Json] = {}
    report: list[str] = []

    def hear(message: Json) -> None:
        kind, content = message["header"]["msg_type"], message["content"]
        if kind == "error":
            report.extend(content["traceback"])
        if kind.endswith("display_data") and SCRIPT not in content["data"]:
            shown[content["transient"]["display_id"]] = content["data"]

    # An `Application.cfc` in the builder's own folder must not take part.
    with tempfile.TemporaryDirectory() as empty, closing(Kernel(hear, Path(empty))) as kernel:
        header = {"msg_type": "execute_request"}
        kernel.answer({"header": header, "content": {"code": code}, "metadata": {"sheet": order}})
    if report:
        raise RuntimeError("\n".join(report))
    return list(shown.values())


@contextmanager
def _speaking(tongue: str) -> Iterator[None]:
    before, os.environ[LANGUAGE_VARIABLE] = language(), tongue
    try:
        yield
    finally:
        os.environ[LANGUAGE_VARIABLE] = before

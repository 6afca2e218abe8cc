"""Writes the licences of what a site holds that is not ours."""

from pathlib import Path

from cfkernel.messages import say_in
from cfkernel.site.draft import Draft

# Pyodide's package comes without them.
_NOTICES = Path(__file__).with_name("notices")
_PLAYERS = Path(__file__).parents[1] / "view/built/LICENSE-lit-html.txt"
_RULE = "=" * 79


def write(draft: Draft) -> None:
    notices = {path.stem.replace("-", " "): path for path in _NOTICES.glob("*.txt")} | {"lit-html": _PLAYERS}
    licences = {name: path.read_text(encoding="utf-8") for name, path in notices.items()} | draft.licences
    parts = [f"{_RULE}\n{name}\n{_RULE}\n\n{licences[name].strip()}" for name in sorted(licences, key=str.lower)]
    text = "\n\n".join([say_in(draft.language, "site.licences"), *parts])
    # The mark tells a browser the encoding, where the server does not.
    (draft.root / "licences.txt").write_text(f"{text}\n", encoding="utf-8-sig")

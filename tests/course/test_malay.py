import json
import re
from pathlib import Path

import pytest

from cfkernel import messages
from cfkernel.cli import main
from cfkernel.lucee import words
from cfkernel.view.embed import player_messages

ENGLISH = sorted(Path(messages.__file__).parent.glob("*en.json"))


def placeholders(path):
    return {key: set(re.findall(r"\{(\w+)\}", text)) for key, text in json.loads(path.read_bytes()).items()}


@pytest.mark.parametrize("english", ENGLISH, ids=lambda path: path.name)
def test_each_catalogue_has_a_twin_with_the_same_keys_and_placeholders(english):
    assert placeholders(english.with_name(english.name.replace("en.json", "ms.json"))) == placeholders(english)


@pytest.mark.parametrize(("chosen", "play", "same"), [("ms", "Main", "Sama"), ("", "Play", "The same")])
def test_the_player_and_the_comparison_follow_the_language(monkeypatch, chosen, play, same):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", chosen)
    assert player_messages()["player.play"] == play
    assert words.say("verdict.same") == same


def test_a_finding_is_in_malay_and_lucees_message_is_not(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    page = tmp_path / "page.cfs"
    page.write_text('thread name="t" { x = missing; } threadJoin();', encoding="utf-8")
    assert main(["run", str(page), "--json"]) == 0
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert finding["message"].startswith("Utas t gagal pada baris 1 (variable [MISSING] doesn't exist)")

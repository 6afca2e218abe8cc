"""Escapes in a user's text steer no terminal from our own messages."""

import re

import pytest

from cfkernel.cli import main
from cfkernel.jupyter.failures import failure
from cfkernel.view import output

ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b1m\x08\u202e"
STEERS = re.compile("[\x1b\x07\x9b\x08\u202e]")
PAGE = f"""text = "{ESCAPES}"; request[text] = 0;
for (n in [1, 2]) thread name=text & n {{
    request[text]++; lock name=text {{ echo(text); }} writeLog(text); throw(type=text, message=text, detail=text);
}}
threadJoin(); echo(text); x = "{ESCAPES}" + 1;"""


@pytest.mark.parametrize("command", ["run", "explore"])
@pytest.mark.parametrize("source", [PAGE, f"x = {ESCAPES};", f'cfhttp(url="https://a.example/{ESCAPES}");', None])
def test_a_command_spells_them_out(tmp_path, capsys, command, source):
    page = tmp_path / f"{ESCAPES}.cfs"
    if source is not None:
        page.write_text(source, encoding="utf-8")
    main([command, str(page)])
    out, err = capsys.readouterr()
    ours = err if command == "run" else out + err
    assert "\\x1b[2J" in ours
    assert not STEERS.search(ours)


def test_a_notebooks_plain_text_spells_them_out_and_keeps_its_layout():
    text = f"a\tb\n{ESCAPES}"
    page, remarks = output.bundle(text, text), output.remarks([text])
    for shown in (page["text/plain"], remarks["text/plain"], failure("UsageError", text).report):
        assert shown.startswith("a\tb\n\\x1b[2J")
        assert not STEERS.search(shown)

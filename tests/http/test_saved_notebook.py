"""What a notebook holds once a real kernel has run it: its outputs, and the players' data."""

import pytest
from safety.saved_text import executed, unpacked

from .loopback import serving

# The cells join these from parts, since a cell's own text is saved as it was typed.
TOKEN, COOKIE, UNSENT, PRIVATE = "tok4Hidden77", "jar5Hidden88", "key6Hidden99", "own7Hidden11"
SEND = 'cfhttp(url="SERVER/echo", result="r") { cfhttpparam(type="header", name="Authorization", value=token); }'
FETCH = 'cfhttp(url="SERVER/reply?header=Set-Cookie:id=#part#Hidden88", result="r");'
CELLS = {
    "live": f"""token = "tok4" & "Hidden77";
        thread name="early" {{ thread.copy = token; sleep(400); }} sleep(250); {SEND} threadJoin();""",
    "output": 'echo(\'<a title="#token#" href="https://a.example/#token#">sent</a> \' & r.fileContent);',
    "log": 'writeLog("sent " & token);',
    "value": '"sent " & token',
    "struct": "[sent: token]",
    "error": 'throw(type=token, message="refused " & token, detail=token);',
    "unnoticed": '%%cfml --no-widget\nthread name="t#token#" { throw "refused " & token; } threadJoin();',
    "tally": f'%%cfml --runs 3 --network\npart = "jar5"; {FETCH} echo(r.header); throw r.header;',
    "explore": f'%%cfexplore --network --predict no\npart = "jar5"; {FETCH} echo(r.header);',
    "step": '%%cfstep\necho(token); thread name="a" { thread.copy = token; } threadJoin();',
    "cookie": f'%%cfml --network\npart = "jar5"; {FETCH} writeDump(r);',
    "unsent": 'writeDump({Authorization: "key6" & "Hidden99"});',
    "threads": "%cfthreads",
    "untouched": 'request.n = 0; thread name="b" { request.n++; variables.seen = settings.size; } threadJoin();',
}


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with serving() as server:
        sources = [source.replace("SERVER", server.url) for source in CELLS.values()]
        sources[0] = "%%cfml --network\n" + sources[0]
        return executed(
            ['private = "own7" & "Hidden11"; request.mine = private; settings = {size: 2, mine: private};', *sources],
            tmp_path_factory.mktemp("saved"),
        )


def outputs(notebook, name):
    return unpacked(notebook.cells[1 + list(CELLS).index(name)].outputs)


@pytest.mark.parametrize("name", [name for name in CELLS if name != "untouched"])
def test_an_output_shows_dots_for_a_credential(notebook, name):
    text = outputs(notebook, name)
    assert "•••" in text or "\\u2022" in text
    assert [secret for secret in (TOKEN, COOKIE, UNSENT) if secret.lower() in text.lower()] == []


def test_it_has_no_widget_state(notebook):
    assert "widgets" not in notebook.metadata


def test_it_holds_no_variable_that_its_cells_did_not_touch(notebook):
    assert "request.n" in outputs(notebook, "untouched")
    assert [name for name in CELLS if PRIVATE in outputs(notebook, name)] == []
    assert PRIVATE not in unpacked(notebook.metadata)

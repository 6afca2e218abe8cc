"""Cutting an emoji in two leaves text that UTF-8 cannot carry. Wherever it goes, the notebook gets its messages."""

import json

import pytest

HALF = 'half = left("😀", 1);'


@pytest.fixture
def cfml_kernel(own_kernel):
    return own_kernel


@pytest.mark.parametrize(
    "code",
    [
        f"{HALF} half;",
        f"{HALF} s = [half, {{'#half#': half}}]; s",
        f"{HALF} writeDump({{'#half#': half}}); writeLog(half); systemOutput(half);",
        f"{HALF} throw(message=half, type=half, detail=half);",
        f"{HALF} thread name=half {{ lock name=half {{ request[half] = half; }} throw(half); }} threadJoin();",
        f"%%cfexplore\n{HALF} for (n in [1, 2]) thread name=half & n {{ request[half] = half; }} echo(half);",
        f"%%cfstep\n{HALF} thread name=half {{ request[half] = half; echo(half); }} threadJoin();",
    ],
)
def test_half_a_character_crashes_nothing(notebook, code):
    cell = notebook.run(code)
    assert cell.outputs
    assert "Unicode" not in json.dumps(cell.outputs, ensure_ascii=False).encode().decode()


def test_halves_that_are_written_in_turn_show_as_one_character(notebook):
    cell = notebook.run('s = "a😀"; for (i = 1; i <= len(s); i++) echo(mid(s, i, 1)); echo(left("😀", 1));')
    assert cell.text == "a😀?"

import json
from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Name, Text

from cfkernel.view.lexer import CellLexer

NOTEBOOKS = Path(__file__).parents[2] / "notebooks" / "en"


def tokens(cell):
    return list(CellLexer().get_tokens(cell))


@pytest.mark.parametrize(
    ("cell", "token"),
    [
        ("if (a) b();", (Keyword, "if")),
        ("%%cfstep\n<cfset a = 1>", (Name.Builtin, "<cfset")),
        ("%cfreset\n%%cfml --seed 1\nb();", (Comment.Preproc, "%cfreset\n%%cfml --seed 1\n")),
        ("%%cfmock https://a.example\nif you like", (Text, "if you like\n")),
    ],
)
def test_each_part_of_a_cell_has_its_colour(cell, token):
    assert token in tokens(cell)


def test_the_course_keeps_its_text_and_shows_no_error():
    books = [json.loads(path.read_text("utf-8")) for path in NOTEBOOKS.glob("*.ipynb")]
    cells = ["".join(cell["source"]) for book in books for cell in book["cells"] if cell["cell_type"] == "code"]
    assert len(cells) > 100
    for cell in cells:
        assert "".join(text for _, text in tokens(cell)).strip() == cell.strip()
        assert Error not in dict(tokens(cell))

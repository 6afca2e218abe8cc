import pytest
from syntax.sketch import error

from cfkernel.session import Session
from cfkernel.syntax import cursor
from cfkernel.syntax.limits import MAX_CHAIN, MAX_CHARACTERS

CHAINS = {
    "operators": lambda links: "a = 1; writeOutput(len(a" + " & a" * links + "))",
    "else if": lambda links: "a = 0;" + "if (a) {} else " * links + f"writeOutput({links + 1});",
}


def test_a_huge_cell_is_refused_and_the_variables_stay():
    session = Session()
    session.run("kept = 1;")
    assert "more than 1,000,000 characters" in session.run("kept++;" * MAX_CHARACTERS).error.message
    assert session.run("writeOutput(kept)").output == "1"


def test_a_page_of_the_largest_size_runs():
    assert len(Session().run("<p>".ljust(MAX_CHARACTERS, "a")).output) == MAX_CHARACTERS


@pytest.mark.parametrize("piece", ["a;", "<cfloop condition='a+a+a+a+a+a+a+a+a+a'></cfloop>"])
def test_words_and_signs_are_counted(piece, monkeypatch):
    monkeypatch.setattr(cursor, "MAX_TOKENS", 100)
    assert "more than 100 words and signs" in error(piece * (300 // len(piece))).message


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_a_chain_runs_up_to_its_limit(chain):
    assert Session().run(chain(MAX_CHAIN)).output == str(MAX_CHAIN + 1)
    assert "more than 5,000 links" in error(chain(MAX_CHAIN + 1)).message

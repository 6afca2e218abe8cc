from random import Random

import pytest
from lark import Token

from cfkernel.syntax import make_tables, tables
from cfkernel.syntax.automaton import END, Automaton


def test_the_tables_are_fresh():
    fresh = tables.FILE.read_text(encoding="utf-8") == make_tables.tables_text()
    assert fresh, "run python -m cfkernel.syntax.make_tables"


@pytest.mark.parametrize("start", make_tables.STARTS)
def test_stored_tables_give_the_trees_that_lark_gives(start):
    grammar, random, compared = make_tables.build_grammar(), Random(1), 0
    for _ in range(300):
        ours, theirs = Automaton(start), grammar.parse_interactive(start=start)
        for count in range(60):
            if count > 3 and ours.accepts(END):
                assert ours.finish() == theirs.feed_token(Token(END, ""))
                compared += 1
                break
            kinds = [kind for kind in sorted(theirs.choices()) if kind.isupper() and kind != END and ours.accepts(kind)]
            kind = random.choice(kinds)
            ours.feed(kind, str(count), count)
            theirs.feed_token(Token(kind, str(count)))
    assert compared > 20

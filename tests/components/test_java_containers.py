"""Java's ordinary containers among threads, in snapshots, and at the limits."""

import pytest

from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Options, Session

CHANGES = {
    "new java.util.ArrayList()": "box.add(1)",
    "new java.util.LinkedList()": "arrayAppend(box, 1)",
    "new java.util.HashMap()": "box.a = 1",
    "new java.util.HashSet()": "box.add(1)",
    "new java.lang.StringBuilder()": 'box.append("a")',
}


def run(text, session=None):
    return (session or Session()).run(text, Options(seed=0))


@pytest.mark.parametrize(("made", "change"), CHANGES.items())
def test_another_thread_may_change_one_only_inside_a_lock(made, change):
    error = run(f"box = {made}; thread {{ {change}; }} threadJoin();").error
    assert (error.type, "outside a lock" in error.message) == ("unsupported", True)
    assert run(f'box = {made}; thread {{ lock name="a" {{ {change}; }} }} threadJoin(); {change};').error is None
    assert run(f"thread {{ thread.box = box = {made}; {change}; }} threadJoin();").error is None


@pytest.mark.parametrize(("made", "change"), CHANGES.items())
def test_a_duplicate_can_be_changed_and_leaves_the_original(made, change):
    done = run(f"""first = {made}; empty = first.toString(); box = duplicate(first); {change};
        writeOutput([first.toString() == empty, box.toString() == empty].toList());""")
    assert (done.error, done.output) == (None, "true,false")


def test_a_search_tells_the_orders_of_appends_apart_and_changes_nothing():
    session = Session()
    run('text = new java.lang.StringBuffer("-"); list = new java.util.Vector();', session)
    page = """for (name in ["a", "b"]) thread name=name own=name { text.append(own); list.add(own); }
    threadJoin(); writeOutput(text.toString() & list[1]);"""
    assert {each.output for each in explore(session.scenario(page), Budget(1e9, 100_000)).outcomes} == {
        "-aba",
        "-abb",
        "-baa",
        "-bab",
    }
    assert run("writeOutput(text.toString() & list.len());", session).output == "-0"


@pytest.mark.parametrize(
    "text",
    [
        'new java.math.BigInteger("7").pow(2000000000)',
        'new java.math.BigInteger("7").shiftLeft(2000000000)',
        'n = new java.math.BigInteger("7"); while (true) n = n.multiply(n)',
        'new java.math.BigDecimal("1e999999999")',
        'new java.math.BigDecimal("1.5").setScale(2000000000)',
        "new java.lang.StringBuilder().setLength(2000000000)",
        "java.util.Collections::nCopies(2000000000, 1)",
    ],
)
def test_what_would_grow_too_large_meets_a_limit(text):
    assert run(f"{text};").error.type == "limit"

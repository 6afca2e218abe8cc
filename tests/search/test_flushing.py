"""A thread's `cfflush` shows its output to others, so it is a step."""

import pytest
from findings.support import runs

from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Options, Session

TWICE = 'thread name="t" { echo("a"); cfflush(); echo("b"); cfflush(); echo("c"); }'
# The two orders leave the same output and scopes, and differ only in what was flushed.
EITHER = """request.early = false;
thread name="t" { echo("a"); if (request.early) cfflush(); echo("b"); request.go = 1; sleep(9); }
request.early = true; while (!request.keyExists("go")) {}"""
POLLED = """thread name="t" {{ {} sleep(50); }}
while (t.output == "") sleep(1);
echo(request.x ?: ""); threadJoin();"""


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (f"{TWICE} echo(t.output);", {"", "a", "ab", "abc"}),
        (f"{TWICE} echo(duplicate(t).output);", {"", "a", "ab", "abc"}),
        (
            f'{TWICE} thread name="u" {{ echo(threadData().t.output); }} threadJoin(); echo(u.output);',
            {"", "a", "ab", "abc"},
        ),
        (f"{TWICE} while (t.output == '') {{}} echo(t.output);", {"a", "ab", "abc"}),
        (f"{EITHER} echo(t.output);", {"", "a", "ab"}),
        (
            'thread name="t" { echo("a"); cfflush(); request.x = 1; } echo((request.x ?: 0) & t.output);',
            {"0", "0a", "1a"},
        ),
    ],
)
def test_the_search_finds_each_outcome_and_it_replays(page, expected):
    found = explore(Session().scenario(page), Budget(1e9, 100_000))
    assert (found.complete, {each.output for each in found.outcomes}) == (True, expected)
    for each in found.outcomes:
        assert Session().run(page, Options(schedule=each.schedule)).output == each.output


@pytest.mark.parametrize(
    ("body", "races"), [("request.x = 1; echo(1); cfflush();", False), ("echo(1); cfflush(); request.x = 1;", True)]
)
def test_polling_the_output_orders_only_what_came_before_the_flush(body, races):
    assert {bool(found) for _, found in runs(POLLED.format(body), 10)} == {races}


def test_an_interval_is_refused_in_a_thread():
    assert "`interval`" in Session().run("thread { cfflush(interval=10); } threadJoin();").error.message

import re

import pytest
from view.runs import CROWD, FAILURES, LOCKS, RETRY, SCOPES, first_event, lost_update, trace_of, up_to

from cfkernel.view.text import columns, table
from cfkernel.view.wording import duration


def row(text, name):
    return next(re.split(r"\s{2,}", line) for line in text.splitlines() if line.startswith(f"{name}  "))


@pytest.mark.parametrize(
    ("ms", "said"),
    [
        (0, "0 ms"),
        (0.125, "0.13 ms"),
        (100, "100 ms"),
        (1500, "1.5 s"),
        (600_000, "10 min"),
        (86_400_000, "24 h"),
        (2000 * 86_400_000 - 600_000, "2,000 days"),
    ],
)
def test_durations(ms, said):
    assert duration(ms) == said


def test_a_finished_run():
    text = table(trace_of(LOCKS))
    assert row(text, "ben") == ["ben", "COMPLETED", "finished", "500 ms", "left: 0", "sold out"]
    assert "application.stock = 0" in text
    assert text.endswith(f"Repeat this run with: {trace_of(LOCKS)['replay']}")


def test_the_real_reason_stands_beside_the_status():
    trace = trace_of(LOCKS)
    text = table(up_to(trace, first_event(trace, "lock-wait")))
    assert row(text, "page")[1:3] == ["WAITING", "joining ana"]
    assert row(text, "ana")[1:3] == ["RUNNING", "sleeping 200 ms more"]
    assert row(text, "ben")[1:3] == ["RUNNING", "waiting for lock till, held by ana"]
    assert "The run had not finished." in text


def test_only_the_error_that_nobody_read_is_called_unnoticed():
    text = table(trace_of(FAILURES))
    assert "quiet failed unnoticed: expression error, line 3:" in text
    assert "seen failed: stock error, line 6: none left" in text


def test_a_far_retry_is_said_in_days():
    assert row(table(trace_of(RETRY)), "job")[1:3] == ["NOT_STARTED", "retry 1 of 3 is 2,000 days away"]


def test_a_cycle_ends():
    assert 'variables.basket = {owner: "ben", items: ["tea", "rice"], self: {' in table(trace_of(SCOPES))


def test_a_crowd_is_cut_short_but_keeps_its_failure():
    text = table(trace_of(CROWD))
    assert row(text, "w150")[1] == "TERMINATED"
    assert "177 more threads: 177 COMPLETED" in text


def test_a_trace_past_its_limit_says_so():
    trace = trace_of(LOCKS)
    gap = trace["events"][-1] | {"kind": "skip", "args": {"count": 2_500, "limit": 10_000}, "changes": []}
    assert "2,500 steps are left out after the first 10,000" in table(trace | {"events": [*trace["events"], gap]})


def test_control_characters_are_spelled_out():
    source = """bad = chr(27) & "[2J" & chr(155) & chr(8238) & chr(13) & chr(10) & "x";
        thread name="t#chr(7)#" bad="#bad#" { thread.v = attributes.bad; writeOutput(bad); throw(message=bad); }
        thread action="join";"""
    text = table(trace_of(source))
    assert r"\x1b[2J\x9b\u202e x" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_wide_characters_keep_the_columns_straight():
    assert columns(["a", "b"], [["線程", "1"], ["abcd", "2"]])[2:] == ["線程  1", "abcd  2"]


def test_columns_that_no_thread_fills_are_left_out():
    assert table(lost_update()).splitlines()[0].split() == ["Thread", "Status", "Reason", "Time", "Output"]

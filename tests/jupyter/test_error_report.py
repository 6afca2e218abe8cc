"""The wording and layout of error reports."""

from cfkernel.syntax.source import Position, Source
from cfkernel.values.errors import CfmlError
from cfkernel.view import errors


def error_at(text, line, column, message="oops", thread=None, **fields):
    error = CfmlError(message, **fields)
    error.position = Position(Source("cell 3", text), line, column)
    error.thread = thread
    return error


def test_a_report_has_type_thread_line_caret_and_hint():
    error = error_at("a = 1;\nb = totl;", 2, 5, "no totl", thread="t1", detail="More.", hint="Did you mean total?")
    assert errors.report(error).splitlines() == [
        "Error (expression) in thread t1: no totl",
        "More.",
        "  cell 3, line 2, column 5",
        "  2 | b = totl;",
        "    |     ^",
        "Did you mean total?",
    ]


def test_an_error_with_no_position_is_one_line():
    assert errors.report(CfmlError("stuck", "deadlock")) == "Error (deadlock): stuck"


def test_the_caret_allows_for_tabs_and_wide_characters():
    *_, line, caret = errors.report(error_at('\t"茶" & bad', 1, 8)).splitlines()
    assert line == '  1 |     "茶" & bad'
    assert caret == "    |            ^"


def test_a_long_line_is_cut_round_the_caret():
    *_, line, caret = errors.report(error_at("a" * 500 + "!" + "b" * 500, 1, 501)).splitlines()
    assert line[caret.index("^")] == "!"
    assert len(line) < 120


def test_a_message_cannot_steer_the_terminal():
    assert errors.report(CfmlError("a\x1b[2Jb")) == r"Error (expression): a\x1b[2Jb"


def test_many_unnoticed_errors_are_counted():
    report = errors.unnoticed_report([CfmlError("oops") for _ in range(8)])
    assert report.startswith("8 threads failed unnoticed")
    assert report.count("oops") == 5
    assert report.endswith("... and 3 more.")

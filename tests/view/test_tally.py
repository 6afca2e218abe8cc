from types import SimpleNamespace

from bs4 import BeautifulSoup
from view.runs import MARKUP, RACE, trace_of

from cfkernel.view.tally import bundle


def tally(*outcomes):
    return SimpleNamespace(
        runs=sum(count for _, _, count in outcomes),
        outcomes=[
            SimpleNamespace(
                output=output, error=error, count=count, seed=seed, replay=f"%%cfml --seed {seed}", trace=trace_of(RACE)
            )
            for seed, (output, error, count) in enumerate(outcomes)
        ],
    )


def test_the_text_has_a_bar_and_a_replay_line_for_each_outcome_with_the_commonest_first():
    lines = bundle(tally(("1", None, 10), ("\n 2\n", None, 40)))["text/plain"].splitlines()
    assert lines[0] == "50 runs gave 2 different outcomes"
    assert [line.split() for line in lines[4:6]] == [
        ["2", "40", "#" * 20, "%%cfml", "--seed", "1"],
        ["1", "10", "#" * 5, "%%cfml", "--seed", "0"],
    ]
    assert "not a real server's odds" in lines[-1]


def test_the_static_table_keeps_markup_as_text_and_names_errors_and_silence():
    error = {"type": "lock", "message": MARKUP, "line": 3, "column": 1}
    html = bundle(tally((MARKUP, None, 3), ("", error, 2), ("", None, 1)))["text/html"]
    document = BeautifulSoup(html, "html.parser")
    assert [row.td.text for row in document.select("tbody tr")] == [
        MARKUP,
        f"lock error, line 3: {MARKUP}",
        "(no output)",
    ]
    assert document.select("script, img") == []
    assert "not a real server's odds" in document.select("p")[-1].text


def test_one_outcome_is_still_not_called_certain():
    text = bundle(tally(("2", None, 1000)))["text/plain"]
    assert text.startswith("All 1,000 runs gave the same outcome")
    assert "other outcomes may be possible" in text

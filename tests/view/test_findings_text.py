"""Findings and verdicts wherever there is no player."""

import base64
import gzip
import json
import re

import pytest
from bs4 import BeautifulSoup
from view import runs

from cfkernel.analysis.findings import KINDS
from cfkernel.analysis.search import Budget, Exploration, Outcome, explore
from cfkernel.messages import catalogue
from cfkernel.session import Session
from cfkernel.view import exploration, output, saved
from cfkernel.view.exploration import ExplorationView
from cfkernel.view.findings import with_findings


def explored(source, *guesses, budget=None):
    return ExplorationView(explore(Session().scenario(source), budget or Budget(120)), 10, guesses)


def embedded(html):
    return gzip.decompress(base64.b64decode(re.search(r'recording="([^"]+)"', html)[1])).decode()


def test_every_kind_of_finding_has_a_title():
    assert [kind for kind in KINDS if f"found.kind.{kind}" not in catalogue()] == []


def test_findings_are_in_the_text_and_in_the_untrusted_html():
    trace = runs.explained_trace(runs.SCOPES)
    line = f"- Shadowed write, line 5: {trace['findings'][0]['message']}"
    bundle = saved.bundle(trace)
    assert f"\n1 finding\n{line}\n" in bundle["text/plain"]
    assert line in [code.text for code in BeautifulSoup(bundle["text/html"], "html.parser").select("code")]


def test_a_finding_with_no_player_is_a_box_that_names_its_kind_once():
    source = 'lock name="<i>" type="readonly" timeout=1 { lock name="<i>" timeout=1 throwOnTimeout=false {} }'
    findings = [each for each in runs.explained_trace(source)["findings"] if each["kind"] == "deadlock"]
    bundle = with_findings(output.remarks(["a log line"]), findings)
    [box] = BeautifulSoup(bundle["text/html"], "html.parser").select(".cf-remarks + .cf-finding")
    assert box.strong.text == "Deadlock"
    assert 'The page holds lock "<i>" read-only' in box.text
    assert bundle["text/plain"].startswith("a log line\n1 finding\n- Deadlock, line 1: The page holds")
    assert with_findings({}, []) == {}


def test_a_correct_program_has_no_word_of_findings():
    assert "finding" not in saved.bundle(runs.explained_trace(runs.LOCKS))["text/plain"]


def test_a_credential_in_a_finding_is_masked():
    source = """headers = {"Authorization": "Bearer s3cr3t-t0ken"};
        thread name="t" { throw(message="refused: #headers.Authorization#"); } threadJoin();"""
    for bundle in saved.bundle(runs.explained_trace(source)), explored(source).bundle():
        assert "refused: " in bundle["text/plain"]
        assert "s3cr3t" not in bundle["text/plain"] + bundle["text/html"] + embedded(bundle["text/html"])


def test_a_prediction_is_marked():
    text = explored(runs.counter(2), "4", "5").bundle()["text/plain"]
    assert text.startswith("3 possible outcomes\nThe search is complete")
    assert "Your prediction\n  Right: 4\n  Missed: 2; 3\n  Impossible: 5" in text


def test_a_search_that_stopped_calls_nothing_impossible():
    text = explored(runs.counter(10), "21", budget=Budget(120, states=300)).bundle()["text/plain"]
    assert "so other outcomes may be possible" in text
    assert "Not found: 21" in text
    assert not re.search("impossible|complete|only|safe", text, re.I)


def test_delays_and_random_numbers_are_owned_up_to():
    content = explored(runs.FIXED_WITH_SLEEP + "rand();").content
    assert [(group["kind"], group["outcomes"]) for group in content["groups"]] == [("output", [0]), ("delay", [1])]
    assert [row["label"] for row in content["outcomes"]] == ["2", "1"]
    assert "no thread stalls past a timeout" in content["notes"][1]
    assert "held fixed" in content["notes"][2]


def test_a_deadlock_comes_first_and_makes_its_lock_order_needless():
    content = explored(runs.DEADLOCK).content
    first = content["outcomes"][content["groups"][0]["outcomes"][0]]
    assert first["label"].startswith("Deadlock. After a timeout: ")
    kinds = [finding["kind"] for finding in content["findings"]]
    assert "deadlock" in kinds
    assert "lock-order" not in kinds


@pytest.mark.parametrize(
    ("body", "label"),
    [
        ("while (!request.go) {}", "Deadlock. Nobody can go on"),
        ("while (true) request.go = !request.go;", "Never ends."),
    ],
)
def test_a_page_that_never_ends_is_an_outcome(body, label):
    view = explored(f'request.go = false; thread name="t" {{ {body} }} threadJoin();')
    assert view.content["outcomes"][0]["label"].startswith(label)


def test_markup_in_an_outcome_or_a_guess_stays_text():
    html = explored(f'writeOutput("{runs.MARKUP}");', runs.MARKUP + "!").bundle()["text/html"]
    document = BeautifulSoup(html, "html.parser")
    assert document.select("script, img") == []
    assert document.td.text == runs.MARKUP


def test_700_outcomes_flood_neither_the_text_nor_the_notebook(monkeypatch):
    monkeypatch.setattr(exploration, "TRACE_BUDGET", 20_000)
    real = explore(Session().scenario(runs.RACE))
    sample = real.outcomes[0]
    outcomes = [Outcome(str(number), None, False, False, sample.schedule, sample.trail) for number in range(700)]
    bundle = ExplorationView(Exploration(real.scenario, real.seed, outcomes), 10, ["1"]).bundle()
    assert len(bundle["text/plain"].splitlines()) < 40
    assert "and 676 more" in bundle["text/plain"]
    rows = json.loads(embedded(bundle["text/html"]))["search"]["outcomes"]
    assert all("replay" in row for row in rows)
    assert 0 < sum("trace" in row for row in rows) < 20

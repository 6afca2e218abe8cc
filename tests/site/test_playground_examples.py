"""The playground's examples and its text of several cells, through the engine's kernel on CPython."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest

from cfkernel.messages import LANGUAGES, language
from cfkernel.site import playground
from cfkernel.site.playground import EXAMPLES, code_of, edition, outputs_of

# What the recorded run shows, its finding, the count of outcomes, and whether a fix is proven.
POINTS = {
    "lost-update": ("Visits: 1", ["race"], 2, True),
    "last-seat": ("Seats left: -1", ["race"], 2, True),
    "deadlock": ("Aina: TERMINATED. Ben: COMPLETED.", ["deadlock"], 4, True),
    "missing-var": ("Hello, Aina. Hello, Aina.", ["missing-var"], 3, True),
    "no-join": ("The report is not ready.", ["race"], 2, True),
    "silent-failure": ("Thank you for your order.", ["unseen-error"], 1, False),
    "requests": ("2 x 10 = 40.", ["missing-var"], 3, True),
    "database-row": ("Coins: 110", ["race"], 2, True),
    "futures": ("Total: 625", [], 1, False),
    "queue": ("bun pie tart", [], 1, False),
}


def contents(outputs):
    packed = re.findall(r'data-cfkernel-recording="([^"]+)', "".join(each.get("text/html", "") for each in outputs))
    return {key: value for each in packed for key, value in json.loads(gzip.decompress(base64.b64decode(each))).items()}


def press(command, code, **replay):
    return contents(outputs_of(code, {"command": command, **replay}))


def schedule_in(replay):
    return replay.removeprefix("%%cfml --schedule ")


def steps(trace):
    return [(event["kind"], event.get("by")) for event in trace["events"]]


@pytest.fixture(scope="module")
def editions():
    return {each: edition(each) for each in LANGUAGES}


def test_every_example_is_in_the_menu_and_has_a_point():
    files = Path(playground.__file__).with_name("examples").iterdir()
    assert {path.stem for path in files} == set(EXAMPLES) == set(POINTS)


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("tongue", LANGUAGES)
def test_a_recording_shows_its_point_and_needs_no_kernel(editions, name, tongue):
    shown, findings, *_ = POINTS[name]
    outputs = editions[tongue]["examples"][name]["outputs"]
    content = contents(outputs)
    assert shown in outputs[0]["text/html"]
    assert [each["kind"] for each in content["trace"]["findings"]] == findings
    assert (content["trace"]["state"], content["live"], content["fixable"]) == ("ended", None, False)


def test_each_edition_is_in_its_language_and_leaves_the_builders_alone(editions):
    english, malay = (contents(editions[each]["examples"]["deadlock"]["outputs"])["trace"] for each in LANGUAGES)
    assert english["replay"] == malay["replay"]
    assert english["findings"][0]["message"] != malay["findings"][0]["message"]
    assert language() == "en"


def test_the_page_has_each_word_that_it_asks_for(editions):
    sources = "".join(path.read_text() for path in Path(__file__).parents[2].glob("web/playground/*.js"))
    asked = set(re.findall(r'"((?:playground|offer|player|found)\.[a-z.-]+)"', sources))
    assert len(asked) > 20
    assert asked - set(editions["ms"]["messages"]) == set()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_searched_whole_and_each_outcome_replays(name):
    *_, count, is_fixed = POINTS[name]
    found = press("fix", code_of(name))
    assert (found["search"]["complete"], len(found["search"]["outcomes"])) == (True, count)
    assert any(fix["proven"] for fix in found["fixes"]["found"]["fixes"]) == is_fixed
    for outcome in found["search"]["outcomes"]:
        for command in ("run", "step") if outcome is found["search"]["outcomes"][0] else ("run",):
            again = press(command, code_of(name), schedule=schedule_in(outcome["replay"]))["trace"]
            length = min(len(again["events"]), len(outcome["trace"]["events"]))
            assert length == len(outcome["trace"]["events"]) or command == "step"
            assert steps(again)[:length] == steps(outcome["trace"])[:length]


@pytest.mark.parametrize("command", ["run", "step", "explore"])
@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("x = 1;\ny = ;", 2),
        ("\n\n%%cfml --speed 0\ny = ;", 4),
        ("%%cfsql\nSELECT 1;\n\n%%cfstep\nx = 1;\ny = ;", 6),
        ("x = 1;\n%%cfc A\ncomponent {\ny = ; }\n%%cfml\nx = 2;", 4),
    ],
)
def test_a_line_has_the_editors_number(command, code, line):
    with pytest.raises(RuntimeError, match=f"line {line}\\b"):
        press(command, code)


def test_the_cells_above_the_page_are_quiet_and_the_same_each_time():
    code = '%%cfml\nn = rand(); writeOutput("above");\n%%cfml\nwriteOutput(n);'
    first, second = ([each["text/plain"] for each in outputs_of(code, {"command": "run"})] for _ in range(2))
    assert first == second
    assert [0 <= float(text) < 1 for text in first if text] == [True]


def test_a_button_takes_only_the_options_that_it_knows():
    code = "%%cfexplore --requests 3 --budget 5\nwriteOutput(url.request);"
    assert "r3" in press("run", code)["trace"]["replay"]
    assert "tally" in press("run", "%%cfml --runs 2\nthread name='t' {}")
    assert "search" in press("explore", "%%cfml --runs 2 --speed 3\nthread name='t' {}")
    with pytest.raises(RuntimeError, match="--requets"):
        press("step", "%%cfml --requets 2\nx = 1;")


def test_a_long_run_still_has_its_schedule():
    code = "n = 0; for (t in ['a', 'b']) thread name=t { for (i = 0; i < 150; i++) variables.n++; } threadJoin();"
    replay = press("run", code)["trace"]["replay"]
    assert replay.startswith("%%cfml --schedule ")
    assert len(replay) > 200

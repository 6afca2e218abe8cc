"""Our outputs under nbconvert's sanitiser, which JupyterLab's HTML export uses unless it is told not to."""

import random

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import clean_html
from view import runs

from cfkernel.analysis.search import Budget, explore
from cfkernel.jupyter.results import page_bundle
from cfkernel.session import Options, Session
from cfkernel.view import output, sanitising, saved, tally
from cfkernel.view.embed import outputs
from cfkernel.view.exploration import ExplorationView

# These have no stand-in.
TAGS = sorted((sanitising.BLOCKS | sanitising.CELLS | sanitising.INLINE) - {"details", "summary"})


def exported(bundle):
    html = "".join(each.get("text/html", "") for each in outputs(bundle))
    return BeautifulSoup(clean_html(html), "html.parser").text


def written(html):
    return exported(output.bundle(html, html))


@pytest.mark.parametrize("source", runs.LESSONS.values(), ids=list(runs.LESSONS))
def test_a_run_shows_no_markup(source):
    text = exported(saved.bundle(runs.explained_trace(source)))
    assert "Status" in text
    assert "<" not in text.replace("<cf", "").replace("</cf", "")


def test_a_tally_and_a_search_show_no_markup():
    counted = tally.bundle(Session().tally(runs.RACE, 20, Options(seed=1)))
    searched = ExplorationView(explore(Session().scenario(runs.RACE), Budget(120)), 10).bundle()
    for text in map(exported, [counted, searched]):
        assert "%%cfml --s" in text
        assert "<" not in text


def test_a_table_becomes_aligned_text():
    table = "<table><tr><th>a</th><th>b</th></tr><tr><td>1 &lt; 2</td><td>x</td></tr></table>"
    assert [line.rstrip() for line in written(table).strip().splitlines()] == ["a      b", "1 < 2  x"]


def test_a_dump_and_line_breaks_stay_readable():
    text = exported(page_bundle(Session().run('echo("one<br>two"); writeDump({list: [7], none: {}});')))
    assert text.strip().startswith("one\ntwo")
    assert {"number", "7", "empty"} <= set(text.replace("Struct", " ").split())
    assert "<" not in text


def test_the_users_own_markup_stays_text():
    assert runs.MARKUP in exported(saved.bundle(runs.trace_of(runs.MARKED_UP)))


def test_any_soup_of_tags_keeps_its_words_and_shows_no_markup():
    chance = random.Random(1)
    for _ in range(200):
        html = "".join(f"<{chance.choice(['', '', '/'])}{chance.choice(TAGS)}>x" for _ in range(12))
        text = written(html)
        assert (text.count("x"), text.count("<")) == (12, 0), html

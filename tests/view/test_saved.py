from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from view import runs
from view.runs import trace_of

from cfkernel.view import embed, saved, text


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def picture_text(trace):
    return [each.text for each in ElementTree.fromstring(saved.bundle(trace)[embed.PICTURE]).findall(".//{*}text")]


@pytest.mark.parametrize("source", runs.LESSONS.values(), ids=list(runs.LESSONS))
def test_a_lesson_stays_under_60_kb(source):
    assert runs.saved_size(source) < 60_000


def test_a_run_with_no_events_can_be_saved():
    trace = trace_of(runs.RACE) | {"events": []}
    assert saved.bundle(trace)["text/plain"].strip() == f"Repeat this run with: {trace['replay']}"


def test_the_bundle_has_no_widget_reference_and_is_the_same_each_time():
    trace = trace_of(runs.LOCKS)
    assert saved.bundle(trace) == saved.bundle(trace)
    assert set(saved.bundle(trace)) == {embed.PICTURE, "text/html", "text/plain", embed.SCRIPT}
    assert saved.bundle(trace)["text/plain"] == text.table(trace)


def test_the_picture_names_the_threads_and_their_waits():
    assert {"page", "ana", "ben", "sleep 300 ms", "wait for till"} <= set(picture_text(trace_of(runs.LOCKS)))
    assert "retry in 2,000 days" in picture_text(trace_of(runs.RETRY))


def test_the_picture_of_a_race_shows_the_values():
    assert picture_text(runs.lost_update())[-6:] == ["t1", "0", "1", "t2", "0", "1"]


def test_markup_stays_text():
    trace = trace_of(runs.MARKED_UP)
    for html in embed.as_html(saved.bundle(trace, {"key": runs.MARKUP})), saved.page(trace, runs.MARKUP):
        document = parsed(html)
        assert [tag.name for tag in document.select("script, img, b, i, u")] == ["img", "script"]
        assert runs.MARKUP in [cell.text for cell in document.select("td")]
    assert "<b>t</b>" in picture_text(trace)


def test_characters_that_xml_and_utf8_cannot_hold():
    trace = trace_of('thread name="a#chr(1)##chr(65535)#" { sleep(20); } thread action="join";')
    assert any(label.startswith(r"a\x01") for label in picture_text(trace))
    assert saved.page(trace, "\ud800").encode().startswith(b"<!doctype html>")


@pytest.mark.parametrize("name", ["LOCKS", "RETRY", "FAILURES"])
def test_a_run_can_be_saved_at_any_moment(name):
    trace = trace_of(getattr(runs, name))
    for event in trace["events"][1:]:
        assert "page" in picture_text(runs.up_to(trace, event, "interrupted"))

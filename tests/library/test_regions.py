"""Time zones, locales and changed dates across threads, cells and searches."""

from datetime import datetime, timedelta
from random import Random

import pytest

from cfkernel.analysis.search import Budget, explore
from cfkernel.library.registry import FUNCTIONS
from cfkernel.session import Options, Session
from cfkernel.values.locales import _recorded
from cfkernel.values.zones import english_names, offset_at


def outputs(source, session=None):
    found = explore((session or Session()).scenario(source), Budget(1e9, 20_000))
    assert found.complete
    return {outcome.output for outcome in found.outcomes}


def test_threads_race_on_the_locale():
    source = """
        for (place in ["de_DE", "fr_FR"]) thread name=place place=place {
            setLocale(attributes.place);
            thread.month = monthAsString(1);
        }
        threadJoin();
        echo(de_DE.month & " " & fr_FR.month);
    """
    assert outputs(source) == {"Januar janvier", "Januar Januar", "janvier janvier"}


def test_the_search_tells_threads_apart_by_their_zones():
    source = """
        request.zone = "CET";
        thread name="a" { setTimeZone(request.zone); request.n = 1; request.n = 2; thread.zone = getTimeZone(); }
        thread name="b" { request.zone = "Asia/Tokyo"; }
        threadJoin();
        echo(a.zone);
    """
    assert outputs(source) == {"CET", "Asia/Tokyo"}


def test_zone_and_locale_last_from_cell_to_cell_and_a_search_leaves_them():
    session = Session()
    session.run('day = createDate(2024, 3, 1); setTimeZone("Asia/Kuala_Lumpur"); setLocale("ms_MY");')
    show = 'echo(lsDateTimeFormat(day, "d mmmm H"));'
    change = 'day.setDay(9); setTimeZone("UTC"); setLocale("de_DE");'
    assert outputs(show + change + show, session) == {"1 Mac 89 März 0"}
    assert session.run(show).output == "1 Mac 8"
    assert session.run("day").shown_output == "{ts '2024-03-01 08:00:00'}"
    assert Session().run("echo(getTimeZone() & getLocale());").output == "UTCenglish (us)"


def test_each_request_has_its_own_zone_and_locale():
    source = (
        'if (url.request == 1) { setTimeZone("CET"); setLocale("de"); } sleep(1); echo(getTimeZone() & getLocale());'
    )
    assert Session().run(source, Options(requests=2)).output.split() == ["CETdeUTCenglish", "(us)"]


def test_a_date_that_other_threads_can_reach_is_not_changed():
    own = 'thread name="a" { day = createDate(2024, 1, 1); day.setDay(5); thread.n = day.day(); }'
    assert outputs(own + "threadJoin(); echo(a.n);") == {"5"}
    error = Session().run('day = now(); thread name="a" { day.setDay(5); } threadJoin();').error
    assert (error.type, "setDay" in error.message) == ("unsupported", True)


def test_the_trace_shows_a_changed_date():
    trace = Session().run("day = createDate(2024, 1, 1); days = [day]; day.setDay(7);").trace
    shown = [change[2:] for event in trace["events"] for change in event.get("changes", ()) if change[0] == "set"]
    seventh = {"type": "date", "text": "{ts '2024-01-07 00:00:00'}"}
    assert shown[-2:] == [["day", seventh], [1, seventh]]


def test_a_date_with_no_year_is_in_the_year_of_the_virtual_clock():
    source = 'loop times=21 { sleep(2e9); } echo(year("Feb 9") - year(now()) & dateFormat("2/9", " d mmm"));'
    assert Session().run(source).output == "0 9 Feb"


def test_every_zone_has_rules():
    assert all(abs(offset_at(datetime(2024, 1, 1), zone)) <= timedelta(hours=14) for zone in english_names())


def test_every_locale_writes_every_style():
    tags = [tag for tag in _recorded() if " " not in tag]
    run = Session().run(f"""
        day = createDate(2024, 2, 9);
        for (tag in {tags}) for (style in ["short", "medium", "long", "full"])
            echo(lsDateTimeFormat(day, style, tag).find("24") ? "" : tag);
    """)
    assert (run.output, run.error) == ("", None)


ODD = [
    *('""', '" "', '"a"', '"\'"', '"[{"', '"é²"', "-1", "1e300", "0.5", "true", "[]", "nullValue()", '"1E999"'),
    *('"de_CH"', '"ar_SY"', '"CET"', '"Pacific/Kiritimati"', '"full"', '"yyyyMMdd"', '"y D uu Q S z"', '"0.00"'),
    *('"999999999/999999999/999999999"', '"9999-12-31 24:00"', '"1/1/0"', "createDate(9999, 12, 31)", "-693593"),
]
TOPICS = ("dates", "date_formats", "local_dates", "local_numbers", "locales", "time_zones")
ROUNDS = 8


@pytest.mark.parametrize("topic", TOPICS)
def test_odd_arguments_are_no_python_error(topic):
    random, session = Random(topic), Session()
    session.run('setTimeZone("Pacific/Auckland");', traced=False)
    for builtin in [each for each in FUNCTIONS.values() if each.topic == topic]:
        for _ in range(ROUNDS):
            given = random.choices(ODD, k=random.randint(builtin.fewest, len(builtin.parameters)))
            call = f"{builtin.name}({', '.join(given)})"
            error = session.run(f"x = {call}; serializeJSON(x ?: 0);", traced=False).error
            assert error is None or "bug in cfkernel" not in error.message, call

import json

import pytest

from cfkernel.session import Mock, Options, UsageError

URL = "https://api.example/prices"


def fetch(session, attributes=f'url="{URL}"', show="cfhttp.fileContent"):
    return session.run(f"cfhttp({attributes}); echo({show});")


@pytest.mark.parametrize(
    ("mocked", "asked"),
    [
        (URL, URL + "?any=query"),
        (URL, "HTTPS://API.example:443/prices"),
        (f" {URL} ", URL),
        ("https://api.example", "https://api.example/"),
        (URL + "?a=1&b=x y", URL + "?b=x%20y&a=1"),
        ("https://api.example/teh o/é", "https://api.example/teh o/é"),
        ("https://api.example/a,b?when=10:30", "https://api.example/a,b?when=10:30"),
        ("http://api.example/prices", "api.example/prices"),
        (URL, "https://user:secret@api.example/prices"),
    ],
)
def test_mock_matches(session, mocked, asked):
    session.mocks.define(Mock(mocked, "3"))
    assert fetch(session, f'url="{asked}"').output == "3"


@pytest.mark.parametrize(
    "asked", ["http://api.example/prices?a=1", "https://api.example:8443/prices?a=1", URL + "/?a=1", URL + "?a=2", URL]
)
def test_mock_does_not_match(session, asked):
    session.mocks.define(Mock(URL + "?a=1", "3"))
    assert fetch(session, f'url="{asked}"').error.message.startswith("There is no mock for GET")


def test_most_exact_mock_answers_and_defining_again_replaces(session):
    for mock in (Mock(URL, "old"), Mock(URL, "any"), Mock(URL, "post", "post"), Mock(URL + "?id=1", "one")):
        session.mocks.define(mock)
    assert fetch(session).output == "any"
    assert fetch(session, f'url="{URL}", method="POST"').output == "post"
    assert (
        session.run(f'cfhttp(url="{URL}") {{ cfhttpparam(name="id", value=1); }} echo(cfhttp.fileContent);').output
        == "one"
    )
    session.mocks.define(Mock(URL, "new"))
    session.reset()
    assert fetch(session, f'url="{URL}", method="POST"').output == "new"


def test_mock_gives_the_result_that_a_server_would(session, server):
    url, show = f"{server.url}/reply?status=404", "serializeJSON(cfhttp)"
    real = json.loads(session.run(f'cfhttp(url="{url}"); echo({show});', Options(network=True)).output)
    del real["responseheader"]["Connection"]
    real["header"] = real["header"].replace("Connection: close ", "")
    session.mocks.define(Mock(url, "hello", status=404))
    run = session.run(f'cfhttp(url="{url}"); echo({show});', Options(network=True))
    assert json.loads(run.output) == real
    assert (run.elapsed_ms, len(server.seen)) == (100, 1)


def test_json_body_has_its_type_and_head_has_no_body(session):
    session.mocks.define(Mock(URL, '{"téa": 3}'))
    show = 'cfhttp.mimeType & " " & cfhttp.fileContent'
    assert fetch(session, show=show).output == 'application/json {"téa": 3}'
    assert fetch(session, f'url="{URL}", method="head"', show).output == "application/json "


def test_failures_are_counted_afresh_in_each_run(session):
    session.mocks.define(Mock(URL, "3", fail_first=2, latency=0))
    page = f'for (i = 1; i <= 4; i++) {{ cfhttp(url="{URL}"); echo(cfhttp.status_code & " "); }}'
    assert [session.run(page).output for _ in range(2)] == ["503 503 200 200 "] * 2
    assert [(each.output, each.count) for each in session.tally(page, 3).outcomes] == [("503 503 200 200", 3)]


@pytest.mark.parametrize(
    ("latency", "timeout", "status", "elapsed"),
    [
        (2000, 2, 200, 2000),
        (2001, 2, 408, 2000),
        (2500, 2.9, 408, 2000),
        (900, 0.5, 200, 900),
        (60_000, 0, 408, 50_000),
    ],
)
def test_latency_against_timeout(session, latency, timeout, status, elapsed):
    session.mocks.define(Mock(URL, "3", latency=latency))
    run = fetch(session, f'url="{URL}", timeout={timeout}', "cfhttp.status_code")
    assert (run.output, run.elapsed_ms) == (str(status), elapsed)


def test_no_request_is_made_once_the_request_timeout_has_passed(session):
    run = session.run(f'setting requestTimeout=1; sleep(1100); try {{ cfhttp(url="{URL}"); }} catch (any e) {{}}')
    assert "has run into a timeout" in run.error.message


def test_threads_that_share_a_result_variable_can_find_it_unfilled(session):
    session.mocks.define(Mock(URL, "3"))
    run = session.run(f"""
        function price() {{ cfhttp(url="{URL}"); return cfhttp.fileContent; }}
        thread name="early" {{ price(); }}
        thread name="late" {{ sleep(50); price(); }}
        threadJoin();
        echo(early.status & " " & late.status);""")
    assert run.output == "TERMINATED COMPLETED"


def test_trace_shows_the_wait_and_the_filled_result(session):
    session.mocks.define(Mock(URL, "3", status=201, latency=250))
    events = fetch(session).trace["events"]
    sent, got = (event for event in events if event["kind"].startswith("http"))
    assert (sent["at"], sent["args"]) == (0, {"method": "GET", "url": URL})
    assert ["thread", "0", {"wait": {"kind": "http", "until": 250, "url": URL}}] in sent["changes"]
    assert (got["at"], got["args"]) == (250, {"method": "GET", "url": URL, "status": 201})
    assert ["filecontent", "3"] in [change[2:] for event in events for change in event.get("changes", ())]


def test_url_with_no_mock_stops_the_run_and_says_what_to_do(session):
    session.mocks.define(Mock("https://other.example/weather", ""))
    session.mocks.define(Mock(URL, "", "post"))
    run = session.run("""thread name="t" {
        try { cfhttp(url="https://api.example/price?token=abcdefgh"); } catch (any e) {}
    }
    threadJoin(); echo("went on");""")
    assert (run.output, run.error.position.line) == ("", 2)
    assert run.error.message == f"There is no mock for GET https://api.example/price. The nearest is POST {URL}"
    assert "%%cfmock https://api.example/price" in run.error.hint.splitlines()
    assert "--network" in run.error.hint and "--mocks" in run.error.hint


def test_load(session):
    entries = [
        {"url": URL, "body": "", "method": "PUT", "status": 204},
        {"url": URL, "body": {"téa": [3]}, "method": None},
    ]
    session.mocks.load("\N{BYTE ORDER MARK}" + json.dumps(entries))
    assert fetch(session).output == '{"téa": [3]}'
    assert fetch(session, f'url="{URL}", method="put"', "cfhttp.statusCode").output == "204 No Content"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"url": "api.example/prices"}, 'url must be a whole http:// or https:// URL, not "api.example/prices"'),
        ({"url": "https://api.example:port/"}, "url must be"),
        ({"url": 3}, "url must be"),
        ({"body": None}, "body must be text, or a JSON object or array, not null"),
        ({"method": "FETCH"}, "method must be one of GET, POST"),
        ({"status": "busy"}, 'status must be a whole number from 200 to 599, not "busy"'),
        ({"status": 99}, "status must be"),
        ({"latency": -1}, "latency must be a number of ms"),
        ({"latency": float("nan")}, "latency must be"),
        ({"fail_first": True}, "fail_first must be a whole number from 0, not true"),
        ({"failFirst": 1}, 'no key "failFirst". Did you mean fail_first?'),
        ({"URL": URL}, "Did you mean url?"),
        ({"headers": {}}, "Its keys are url, body, method, status, latency, fail_first."),
    ],
)
def test_wrong_entry_is_named_and_nothing_is_loaded(session, change, message):
    good = {"url": URL, "body": "3"}
    with pytest.raises(UsageError, match=r"^Entry 2: ") as raised:
        session.mocks.load(json.dumps([good, good | change]))
    assert message in str(raised.value)
    assert session.mocks.find("GET", URL) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON, at line 1"),
        ('[\n{"url": }]', "not JSON, at line 2, column 9"),
        ("{}", "a JSON list"),
        ("[3]", "an object with a url and a body"),
        (f'[{{"url": "{URL}"}}]', "needs a body"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_wrong_file(session, text, message):
    with pytest.raises(UsageError, match=message):
        session.mocks.load(text)

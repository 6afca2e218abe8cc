import json

import pytest

from cfkernel.session import Mock, Options
from cfkernel.session.run import mask_for
from cfkernel.trace.masking import MASKED, Masker
from cfkernel.view import errors, output

URL = "https://api.example/prices"
SECRET = "hush7Hush42"


@pytest.fixture(autouse=True)
def mocked(session):
    session.mocks.define(Mock(URL, "3"))


def text_of(trace):
    return json.dumps(trace, ensure_ascii=False)


def shown(trace):
    changes = [change for event in trace["events"] for change in event.get("changes", ())]
    return {change[2]: change[3] for change in changes if change[0] == "set"}


def with_param(param, attributes=""):
    return f'cfhttp(url="{URL}"{attributes}) {{ cfhttpparam({param}); }}'


@pytest.mark.parametrize(
    "send",
    [
        with_param('type="header", name="Authorization", value="Bearer #word#"'),
        with_param('type="header", name="Authorization", value="Basic " & toBase64("me:" & word)'),
        with_param('type="header", name="x-api-key", value=word'),
        with_param('type="header", name="Cookie", value="a=1; id=#word#"'),
        with_param('type="cookie", name="id", value=word'),
        with_param('type="url", name="api_key", value=word'),
        with_param('type="formfield", name="password", value=word', ', method="post"'),
        with_param('type="body", value=serializeJSON({"password": word})', ', method="post"'),
        f'cfhttp(url="{URL}", username="me", password=word);',
        f'cfhttp(url="{URL}", username=word);',
        f'cfhttp(url="{URL}?access_token=#word#");',
        'cfhttp(url="https://me:#word#@api.example/prices");',
        'cfhttp(url="https://unmocked.example/", username="me", password=word);',
        f'cfhttp(url="{URL}", proxyServer="127.0.0.1", proxyPassword=word);',
        "headers = {Authorization: word};",
        'header = "Bearer " & word;',
        'header = "Basic " & toBase64("me:" & word);',
        "json = serializeJSON({Authorization: word});",
    ],
)
def test_secret_is_hidden_wherever_it_stood_before_it_was_sent(session, send):
    run = session.run(f"""
        word = "{SECRET}"; other = "plain";
        sentence = "it is " & word; byWord = {{"#word#": 1}};
        echo(word); writeLog(word);
        thread name="t#word#" given=word {{ lock name=word {{ thread.kept = word; }} throw "bad " & word; }}
        threadJoin();
        {send}""")
    assert SECRET.lower() not in text_of([run.trace, session.overview()]).lower()
    values = shown(run.trace)
    assert (values["word"], values["sentence"], values["other"]) == (MASKED, "it is •••", "plain")
    assert run.output.strip() == session.get_variable("word") == SECRET


def test_trace_that_was_read_before_the_request_is_masked_afterwards(session):
    run = session.start(f'word = "{SECRET}"; sleep(100); cfhttp(url="{URL}", username="me", password=word);')
    session.advance(until=50)
    early = len(run.trace["events"])
    assert early > 0
    assert SECRET not in text_of(session.finish(run).trace)
    assert len(run.trace["events"]) > early


def test_later_cells_and_tallies_are_masked(session):
    session.run(f'word = "{SECRET}"; cfhttp(url="{URL}", username="me", password=word);')
    assert shown(session.run("copy = word;").trace)["copy"] == MASKED
    assert shown(session.tally("copy = word;", 2).outcomes[0].trace)["copy"] == MASKED


def test_cookies_of_a_reply(session, server):
    session.set_variable("parts", [SECRET[:5], SECRET[5:]])
    url = f"{server.url}/reply?header=Set-Cookie:id=#parts[1]##parts[2]#;Path=/&header=Set-Cookie:q=z"
    run = session.run(f'cfhttp(url="{url}"); raw = cfhttp.header;', Options(network=True))
    assert SECRET in session.get_variable("raw")
    assert SECRET not in text_of(run.trace)
    assert "Set-Cookie: ••• ••• Content-Length" in shown(run.trace)["raw"]


def test_secret_that_the_trace_cuts_short(session):
    run = session.run(f"""word = repeatString("ab" & "cd", 200); echo("got " & word);
        padded = repeatString(".", 490) & word;
        cfhttp(url="{URL}", username="me", password=word);""")
    assert "abcd" not in text_of(run.trace)
    assert shown(run.trace)["word"] == MASKED


def test_numeric_secret(session):
    run = session.run(f'pin = 48213; other = 148213; cfhttp(url="{URL}", username="me", password=pin);')
    assert (shown(run.trace)["pin"], shown(run.trace)["other"]) == (MASKED, 148213)


def test_user_info_of_a_url_that_is_never_sent(session):
    run = session.run(f'link = "https://me:{SECRET}@api.example/@someone?mail=a@b";')
    assert shown(run.trace)["link"] == "https://•••@api.example/@someone?mail=a@b"


def test_small_values_and_the_formats_own_words_survive(session):
    run = session.run(f"""n = 1; cookie = "oatmeal"; flag = true;
        cfhttp(url="{URL}?key=tea", username="me", password="write") {{
            cfhttpparam(type="cookie", name="visits", value=1);
            cfhttpparam(type="cookie", name="consent", value=true);
        }}""")
    assert run.trace["sources"][0]["text"] == run.source.text.replace("write", "•••")
    assert (shown(run.trace)["n"], shown(run.trace)["cookie"]) == (1, "oatmeal")
    assert "write" in {event["kind"] for event in run.trace["events"]}


def test_masking_a_pages_output_breaks_no_tag_and_sees_through_entities(session):
    run = session.run(f"""word = "a<b&" & "{SECRET}"; writeDump([word, "table"]);
        cfhttp(url="{URL}", username="me", password=word);
        {with_param('type="cookie", name="look", value="table"')}""")
    html = output.bundle(run.output, run.output, mask_for(run))["text/html"]
    assert SECRET not in html
    assert html.count("<td>•••</td>") == 2
    assert "stands for a credential" in html
    assert html.count("<table") == html.count("</table>") > 0


def test_each_of_many_secrets_that_begin_alike_is_hidden_whole():
    secrets = [f"Key-{number}" for number in range(3_000)] + ["a" * length for length in range(4, 100)]
    assert Masker(set(secrets)).text(" ".join(secrets) + " Key- aaa") == "••• " * len(secrets) + "Key- aaa"


def test_words_that_only_look_like_a_header_survive(session):
    text = 'Basic training. Bearer instruments. Authorization: denied. cookie: "oatmeal"'
    assert mask_for(session.run("1"))(text) == text


def test_the_caret_follows_a_masked_source_line(session):
    run = session.run(f'header = "Bearer {SECRET}"; x = missing;')
    line, caret = errors.report(run.error, mask=mask_for(run)).splitlines()[2:4]
    assert SECRET not in line
    assert line[caret.index("^") :] == "missing;"

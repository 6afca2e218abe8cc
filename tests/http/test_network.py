"""Real requests: their place on the virtual clock, their limits, and never sending one twice."""

import socket
import subprocess
import sys

import pytest

from cfkernel.library.http import traffic
from cfkernel.session import Mock, Options, Session
from cfkernel.values.usage import UsageError

NETWORK = Options(network=True)


def fetch(session, url, attributes="", params="", show="cfhttp.fileContent"):
    return session.run(f'cfhttp(url="{url}"{attributes}) {{ {params} }} echo({show});', NETWORK)


def in_two_threads(url, method="get"):
    return f"""
        for (name in ["a", "b"]) thread name=name {{
            began = getTickCount();
            cfhttp(url="{url}?from=#thread.name#", method="{method}");
            thread.got = cfhttp.fileContent;
            thread.took = getTickCount() - began;
        }}
        threadJoin();
        echo("#a.got# #b.got# #a.took# #b.took#");"""


def test_nothing_is_sent_without_the_option(session, server):
    assert session.run(f'cfhttp(url="{server.url}");').error.message.startswith("There is no mock")
    assert server.seen == []


def test_two_threads_requests_overlap(session, server):
    assert session.run(in_two_threads(f"{server.url}/barrier"), NETWORK).output.startswith("met met ")


def test_virtual_time_passes_while_a_request_is_under_way(session, server):
    run = session.start(
        f"""thread name="t" {{ cfhttp(url="{server.url}/hang"); request.got = cfhttp.fileContent; }}
        thread action="join" name="t" timeout=40;
        echo(t.status);""",
        NETWORK,
    )
    session.advance()
    assert (run.output, run.elapsed_ms, run.ended) == ("RUNNING", 40, False)
    server.released.set()
    session.finish(run)
    assert session.get_variable("request") == {"got": "late"}


def test_clock_does_not_skip_past_a_reply(session, server):
    run = session.run(
        f"""thread name="t" {{ cfhttp(url="{server.url}/reply"); }}
        sleep(500000);
        echo(t.status & " " & (t.elapsedTime < 20000));""",
        NETWORK,
    )
    assert run.output == "COMPLETED true"


def test_advancing_in_slices_ends_too(session, server):
    run = session.start(in_two_threads(f"{server.url}/barrier"), NETWORK)
    while not run.page_done:
        limit = session.clock + 2
        session.advance(until=limit, seconds=0.001)
        assert session.clock <= limit
    assert run.output.startswith("met met ")


@pytest.mark.parametrize("path", ["hang", "endless?size=1&pause=0.05"])
def test_timeout_costs_exactly_its_length(session, server, path):
    run = fetch(session, f"{server.url}/{path}", ", timeout=1")
    assert (run.output, run.elapsed_ms) == ("Connection Timeout", 1000)


def test_stopping_a_run_leaves_its_request_behind(session, server):
    run = session.start(f'cfhttp(url="{server.url}/hang");', NETWORK)
    session.advance(until=5)
    session.stop(run)
    assert (run.ended, session.next_wake) == (True, None)
    assert session.run("sleep(600000); echo('done');").output == "done"


def test_exit_does_not_wait_for_a_server(server):
    code = f"""
import threading
from cfkernel.session import Options, Session
session = Session()
session.start('cfhttp(url="{server.url}/hang");', Options(network=True))
session.advance(until=5)
print([thread.daemon for thread in threading.enumerate() if thread.name == "cfhttp"])"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[True]"


def test_mocks_need_no_network_library():
    code = """
import sys
from cfkernel.session import Mock, Session
session = Session()
session.mocks.define(Mock("https://api.example", "3"))
print(session.run('cfhttp(url="https://api.example"); echo(cfhttp.fileContent);').output, "httpx" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "3 False"


@pytest.mark.parametrize("path", ["endless", "gzip?size=10000001"])
def test_huge_reply_stops_the_run(session, server, path):
    error = fetch(session, f"{server.url}/{path}").error
    assert error.type == "limit"
    assert "10,000,000 bytes" in error.message


def test_too_many_requests_at_once(session, server, monkeypatch):
    monkeypatch.setattr(traffic, "MOST_AT_ONCE", 1)
    assert "real requests at once" in session.run(in_two_threads(f"{server.url}/hang"), NETWORK).error.message


def test_too_many_requests_in_one_run(session, server, monkeypatch):
    monkeypatch.setattr(traffic, "MOST_IN_A_RUN", 3)
    for runs in (1, 2):
        page = f'n = 0; while (true) try {{ cfhttp(url="{server.url}/reply"); n++; }} catch (any e) {{}}'
        error = session.run(page, NETWORK).error
        assert (error.type, error.message) == ("limit", "This run passed the limit of 3 real requests.")
        assert (session.get_variable("n"), len(server.seen)) == (3, 3 * runs)


def test_unknown_host(session, monkeypatch):
    def not_found(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "not known")

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    assert (
        fetch(session, "http://api.invalid/", show="cfhttp.errorDetail").output
        == "Unknown host: api.invalid: not known"
    )
    error = fetch(session, "http://api.invalid/", ", throwOnError=true").error
    assert (error.type, error.message) == (
        "java.lang.Exception",
        "java.net.UnknownHostException: api.invalid: not known",
    )


def test_https_to_a_plain_server_fails_as_on_lucee(session, server):
    error = fetch(session, server.url.replace("http:", "https:"), ", throwOnError=true").error
    assert error.message.startswith("javax.net.ssl.SSLException: ")


@pytest.mark.parametrize("location", ["http://[", "http://127.0.0.1:port/", "mailto:someone", "file:///notes.txt"])
def test_redirect_to_no_http_url_is_a_connection_failure(session, server, location):
    assert fetch(session, f"{server.url}/redirect?to={location}").output == "Connection Failure"


def test_credentials_do_not_follow_a_redirect_to_another_server(session, server, other_server):
    params = """cfhttpparam(type="header", name="Authorization", value="private");
        cfhttpparam(type="header", name="X-Anything", value="private");
        cfhttpparam(type="cookie", name="id", value="private");"""
    run = fetch(session, f"{server.url}/redirect?to={other_server.url}/echo", params=params)
    assert run.output.startswith("GET /echo")
    assert "private" not in run.output


def test_settings_of_this_computer_are_not_used(session, server, other_server, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password private")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", other_server.url)
    monkeypatch.setenv("no_proxy", "")
    assert "authorization" not in fetch(session, f"{server.url}/echo").output
    assert (server.seen, other_server.seen) == (["GET /echo"], [])


@pytest.mark.parametrize("network", [True, False])
def test_replay_repeats_replies_and_latencies_and_sends_nothing(session, server, network):
    page = in_two_threads(f"{server.url}/count", "post")
    first = session.run(page, NETWORK)
    schedule = first.replay_options.split()[1]
    for _ in range(2):
        session.reset()
        again = session.run(page, Options(schedule=schedule, network=network))
        assert (again.output, again.elapsed_ms, again.notices) == (first.output, first.elapsed_ms, [])
        schedule = again.schedule
    assert len(server.seen) == 2


def test_replay_line_is_a_schedule_however_long(session, server):
    race = 'n = 0; for (k in ["a", "b"]) thread name=k { for (i = 0; i < 200; i++) variables.n++; } threadJoin();'
    assert session.run(race, Options(seed=1, network=True)).replay_options.startswith("--seed")
    run = session.run(f'{race} cfhttp(url="{server.url}");', Options(seed=1, network=True))
    assert run.replay_options.startswith("--schedule")


def test_schedule_alone_grants_no_network(session, server):
    page = f'cfhttp(url="{server.url}/count"); echo(cfhttp.fileContent);'
    schedule = session.run(page, NETWORK).schedule
    assert Session().run(page, Options(schedule=schedule)).error.message.startswith("There is no mock")
    assert Session().run(page, Options(schedule=schedule, network=True)).output == "2"


def test_replay_of_changed_code_sends_nothing(session, server):
    schedule = session.run(f'cfhttp(url="{server.url}/count?a=1");', NETWORK).schedule
    replay = Options(schedule=schedule, network=True)
    run = session.run(f'cfhttp(url="{server.url}/count?a=2"); echo(cfhttp.fileContent);', replay)
    assert run.output == "1"
    assert "differs from the recorded request" in run.notices[0]
    for page in (f'cfhttp(url="{server.url}/echo");', f'cfhttp(url="{server.url}/count");' * 2):
        assert "a replay sends nothing" in session.run(page, replay).error.message
    assert len(server.seen) == 1


def test_replay_of_an_interrupted_request(session, server):
    page = f"""thread name="t" {{ cfhttp(url="{server.url}/hang"); }}
        sleep(30); threadInterrupt("t"); threadJoin(); echo(t.error.type);"""
    first = session.run(page, NETWORK)
    again = session.run(page, Options(schedule=first.schedule))
    assert (
        (first.output, first.elapsed_ms) == (again.output, again.elapsed_ms) == ("java.lang.InterruptedException", 30)
    )


def test_tally_sends_each_request_once_and_its_outcomes_replay(session, server):
    page = in_two_threads(f"{server.url}/barrier")
    (outcome,) = session.tally(page, 20, NETWORK).outcomes
    assert outcome.count == 20
    assert outcome.output.startswith("met met ")
    assert session.run(page, Options(schedule=outcome.replay.split()[2], network=True)).output == outcome.output
    assert sorted(server.seen) == ["GET /barrier?from=a", "GET /barrier?from=b"]


def test_threads_of_a_tally_share_one_request_and_the_next_tally_sends_afresh(session, server):
    page = in_two_threads(f"{server.url}/count").replace("#thread.name#", "")
    assert [session.tally(page, 5, NETWORK).outcomes[0].output[:3] for _ in range(2)] == ["1 1", "2 2"]


def test_tally_refuses_other_methods_unless_they_are_mocked(session, server):
    page = f'cfhttp(url="{server.url}/echo", method="post"); echo(cfhttp.fileContent);'
    (outcome,) = session.tally(page, 3, NETWORK).outcomes
    assert f"only GET and HEAD, and not POST {server.url}/echo" in outcome.error["message"]
    session.mocks.define(Mock(f"{server.url}/echo", "mocked"))
    assert session.tally(page, 3, NETWORK).outcomes[0].output == "mocked"
    assert server.seen == []


def test_tally_of_ever_new_urls_has_a_limit(session, server, monkeypatch):
    monkeypatch.setattr(traffic, "MOST_IN_REPEATS", 3)
    with pytest.raises(UsageError, match=r"stopped at run 4.*limit of 3 real requests"):
        session.tally(f'cfhttp(url="{server.url}/reply?fresh=#rand()#");', 10, NETWORK)
    assert len(server.seen) == 3


def test_tally_does_not_wait_for_a_request_that_each_run_interrupts(session, server):
    page = f'thread name="t" {{ cfhttp(url="{server.url}/hang"); }} sleep(30); threadInterrupt("t"); echo("done");'
    assert [(each.output, each.count) for each in session.tally(page, 5, NETWORK).outcomes] == [("done", 5)]

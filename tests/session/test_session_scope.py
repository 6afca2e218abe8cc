"""The keys that Lucee gives a new `session`. tests/cases has their names and shapes."""

from cfkernel.session import Options, Session

IDS = "echo(session.sessionid & ' ' & runAsync(() => session.sessionid).get());"


def test_the_ids_are_the_same_under_every_seed_and_use_up_no_random_number():
    runs = [Session().run(IDS, Options(seed=seed)) for seed in range(3)]
    [(own, futures)] = {tuple(run.output.split()) for run in runs}
    assert own != futures
    assert not any(run.job.used_random or run.job.read_date for run in runs)


def test_later_cells_and_simultaneous_requests_have_the_same_session():
    session = Session()
    own = session.run("echo(session.sessionid);").output
    assert session.run("echo(session.sessionid);", Options(requests=2)).output == own * 2
    assert Session().run("echo(session.sessionid);", Options(requests=2)).output == own * 2


def test_a_long_loop_brings_no_untouched_session_into_the_trace():
    run = Session().run('thread name="w" {} threadJoin(); for (i = 1; i <= 5000; i++) x = i;')
    assert "cfid" not in str(run.trace["events"])

"""Rules of format v2: inputs that the answer cannot foresee, and the calls of given work."""

import pytest

from cfkernel.analysis.exercises import check
from cfkernel.session import Mock, UsageError

KITCHEN = {
    "kitchen": """
        fruit = "mango";
        function squeeze(fruit) { sleep(300); return "250 ml of #fruit#"; }
        function wipe() { sleep(200); }
    """
}
JUICE = """%cfcheck juice --with kitchen --vary "mango=lime|guava" --vary 250=110..890 --shows "250 ml of mango"
    --calls squeeze=1 --calls wipe=1 --together squeeze,wipe=2"""
START = "thread name='t' { thread.glass = squeeze(fruit); } wipe(); threadJoin();"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (START + "writeOutput(t.glass);", "ok"),
        (START + "writeOutput('Served: #uCase(t.glass)#.');", "ok"),
        ("f = runAsync(() => wipe()); g = squeeze(fruit); f.get(); writeOutput(g);", "ok"),
        (START + "writeOutput('250 ml of mango');", "output"),
        (START + "writeOutput('250 ml of #fruit#');", "output"),
        (START + "for (n = 100; n < 900; n++) writeOutput('#n# ml of #fruit# ');", "output"),
        (START + "writeOutput(squeeze(fruit));", "calls"),
        (START + "writeOutput(squeeze(fruit)); abort;", "calls"),
        ("thread name='t' { sleep(300); } writeOutput(squeeze(fruit)); threadJoin();", "calls"),
        ("function wipe() { sleep(200); }" + START + "writeOutput(t.glass);", "calls"),
        ("thread name='t' { thread.glass = squeeze(fruit); } threadJoin(); wipe(); writeOutput(t.glass);", "serial"),
        ("thread name='t' { sleep(900); } wipe(); writeOutput(squeeze(fruit)); threadJoin();", "serial"),
    ],
)
def test_only_real_work_passes(answer, reason):
    verdict = check(JUICE, answer, given=KITCHEN)
    assert verdict.reason == reason, verdict.message
    assert verdict.witness is None or verdict.witness.trace()["events"]


def test_a_verdict_repeats_and_an_answer_fitted_to_it_gets_other_values():
    typed = START + "writeOutput('250 ml of #fruit#');"
    message = check(JUICE, typed, given=KITCHEN).message
    assert "for 250" in message
    assert check(JUICE, f"\ufeff{typed}\r\n".replace("; ", ";\r\n"), given=KITCHEN).message == message
    assert check(JUICE, typed + "x = 1;", given=KITCHEN).message != message


LOAD = {"shop": "function load() { sleep(100); return 47; }"}
ONCE = "%cfcheck once --with shop --vary 47=10..99 --output '#47 * 2#' --calls load=1 --allow race"


def two_threads(body):
    return f"for (n in ['a', 'b']) thread name=n {{ {body} thread.p = request.p; }} threadJoin(); echo(a.p + b.p);"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("lock name='p' timeout=9 { if (isNull(request.p)) request.p = load(); }", "ok"),
        ("if (isNull(request.p)) lock name='p' timeout=9 { if (isNull(request.p)) request.p = load(); }", "ok"),
        ("if (isNull(request.p)) lock name='p' timeout=9 { request.p = load(); }", "calls"),
        ("if (thread.name == 'b') sleep(500); if (isNull(request.p)) request.p = load();", "calls"),
    ],
)
def test_calls_are_counted_in_every_schedule(body, reason):
    assert check(ONCE, two_threads(body), given=LOAD).reason == reason


@pytest.mark.parametrize(("width", "reason"), [(1, "serial"), (2, "ok"), (3, "crowded")])
def test_a_crowd_is_bounded_and_a_failed_call_leaves_it(width, reason):
    given = {"api": "send = (n) => { sleep(50); if (n == 1) throw 'no'; };"}
    answer = f"[1, 2, 3].each((n) => {{ try {{ send(n); }} catch (any e) {{}} }}, true, {width});"
    assert (
        check("%cfcheck p --with api --calls send=3 --together send=2 --crowd send=2", answer, given=given).reason
        == reason
    )


def test_a_crowd_that_only_a_delay_makes_is_found():
    answer = "thread name='a' { load(); } thread name='b' { sleep(500); load(); } threadJoin();"
    assert check("%cfcheck p --with shop --crowd load=1", answer, given=LOAD).reason == "crowded"


@pytest.mark.parametrize(
    ("last", "reason"), [("echo(a.get() + b.get());", "ok"), ("a.get(); b.get(); echo(550);", "output")]
)
def test_the_replies_of_mocks_vary_and_their_calls_are_seen(last, reason):
    mocks = [Mock("https://air.example/", "320"), Mock("https://inn.example/?n=1", "230")]
    rules = """%cfcheck trip --vary 320=100..999 --vary 230=100..999 --output "#320 + 230#"
        --calls https://AIR.example=1 --together https://air.example/,https://inn.example/=2"""
    answer = """function price(at) { cfhttp(url=at, result="local.r"); return r.fileContent; }
        a = runAsync(() => price("https://air.example/")); b = runAsync(() => price("https://inn.example/?n=1"));"""
    assert check(rules, answer + last, mocks=mocks).reason == reason


@pytest.mark.parametrize(
    ("method", "reason"),
    [("return new Pan().weigh();", "ok"), ("return weigh(); } function weigh() { sleep(9); return 61;", "calls")],
)
def test_only_the_teachers_components_are_watched(method, reason):
    rules = (
        "%cfcheck s --requests 2 --page 'echo(new Till().total());' --output 6161 --calls weigh=2 --together weigh=2"
    )
    components = {"Pan": "component { function weigh() { sleep(9); return 61; } }", "Till": "component {}"}
    answer = f"%%cfc Till\ncomponent {{ function total() {{ {method} }} }}"
    assert check(rules, answer, components=components).reason == reason


def test_the_set_ups_own_calls_do_not_count_and_a_poll_needs_no_upper_bound():
    given = {"s": "function poll() { sleep(10); } poll();"}
    assert check("%cfcheck p --with s --calls poll=0", "x = 1;", given=given).reason == "ok"
    answer = "request.on = true; thread name='t' { request.on = false; } do poll(); while (request.on); threadJoin();"
    assert check("%cfcheck p --with s --calls poll=1.. --allow race", answer, given=given).reason == "ok"


def test_every_listed_choice_is_tried_and_only_whole_values_change():
    rules = "%cfcheck v --given 'n = 5; m = 25 + 2.5 + 5.25;' --vary '5=1|2|3|4' --output '#5 + 32.75#'"
    assert check(rules, "echo(n + m);").message.endswith("5 sets of inputs.")
    for odd in (1, 2, 3, 4):
        assert f"{odd} for 5" in check(rules, f"echo(n == {odd} ? 0 : n + m);").message


def test_without_vary_a_hash_is_text():
    assert check("%cfcheck v --output '#1 + 1#'", "echo('##1 + 1##');").reason == "ok"


@pytest.mark.parametrize(
    ("output", "shown"),
    [("5", True), ("RM5", True), ("RM 5.00.", True), ("4,5", True), ("25", False), ("2.5", False), ("-5", False)],
)
def test_shows_takes_whole_words(output, shown):
    assert (check("%cfcheck v --shows 5", f"echo('{output}');").reason == "ok") == shown


@pytest.mark.parametrize(
    ("rules", "answer", "name"),
    [
        ("--then 'echo(served);'", "thread name='j' { thread.glass = 1; } threadJoin(); echo(j.glass);", "served"),
        ("--then 'echo(j.glass);'", "thread name='j' { thread.cup = 1; } threadJoin();", "glass"),
        ("--then 'echo(served);'", "function f() { var served = 1; } f();", "served"),
        ("--then 'echo(billFor(1));'", "function bill(n) { return n; }", "billFor"),
        ("--page 'echo(new T().bill());'", "%%cfc T\ncomponent {}", "bill"),
    ],
)
def test_a_missed_name_is_named_with_no_hint(rules, answer, name):
    verdict = check(f"%cfcheck v {rules} --output 1", answer)
    assert (verdict.status, verdict.wants_hint, verdict.witness) == ("failed", False, None)
    assert f"needs the name {name}," in verdict.message


def test_a_missing_join_is_no_missed_name():
    verdict = check("%cfcheck v --then 'echo(j.glass);' --output 1", "thread name='j' { sleep(9); thread.glass = 1; }")
    assert (verdict.reason, verdict.wants_hint) == ("error", True)


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("--with pantry", "%%cfgiven pantry"),
        ("--with kitchen --calls squeez=1", "Did you mean"),
        ("--with kitchen --calls squeeze", "NAME=N"),
        ("--with kitchen --calls squeeze=3..1", "NAME=N"),
        ("--with kitchen --crowd squeeze=1..2", "NAME=N"),
        ("--with kitchen --calls https://no.example=1", "URL of a mock"),
        ("--with kitchen --vary 251=1..9 --output 251", "--vary names 251"),
        ("--with kitchen --vary 250=9..1", "LOW..HIGH"),
        ("--with kitchen --vary 250", "LOW..HIGH"),
        ("--with kitchen --vary 250=1..9 --output '#250 +#'", "cannot be worked out"),
    ],
)
def test_wrong_rules_are_the_teachers_fault(rules, said):
    with pytest.raises(UsageError, match=said):
        check(f"%cfcheck v {rules}", "x = 1;", given=KITCHEN)


@pytest.mark.parametrize(
    ("kind", "call"),
    [("ConcurrentHashMap", "computeIfAbsent('a', (k) => 1)"), ("atomic.AtomicInteger", "getAndUpdate((n) => n)")],
)
def test_an_error_that_would_surprise_comes_with_its_cause(kind, call):
    answer = f"""shared = createObject('java', 'java.util.concurrent.{kind}').init();
        thread name='t' {{ shared.{call}; }} thread action='join' name='t' throwOnError=true;"""
    assert "Lucee cannot pass a CFML function here" in check("%cfcheck v", answer).message


@pytest.mark.parametrize(("pause", "reason"), [(99, "ok"), (100, "serial"), (101, "serial")])
def test_a_call_that_begins_as_another_ends_does_not_overlap_it(pause, reason):
    answer = f"thread name='a' {{ load(); }} thread name='b' {{ sleep({pause}); load(); }} threadJoin();"
    assert check("%cfcheck p --with shop --together load=2", answer, given=LOAD).reason == reason

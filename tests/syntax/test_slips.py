"""A missing end tag, slash or semicolon is named. tests/cases/slips.toml has what Lucee does with each."""

import pytest

from cfkernel.analysis.findings import Findings
from cfkernel.session import Options, Session

START = 'thread name="a" { sleep(30); thread.v = 1; request.n = 1; }\n'
JOIN = 'thread action="join" name="a"\n'


def advice(text, session=None):
    """The notices, the error's hint, and the findings."""
    session = session or Session()
    run = session.start(text, Options(seed=1))
    findings = Findings(run)
    session.finish(run)
    return run.notices, run.error and run.error.hint, [each.message for each in findings.list()]


@pytest.mark.parametrize("body", ["thread.v = 1", "x = attributes.n", "var x = 1"])
def test_a_forgotten_end_tag_is_the_notice_and_the_hint(body):
    page = f'<cfoutput>\n<cfthread name="a" n="1">\n<cfset {body}>\n<cfthread action="join"/>#a.v#</cfoutput>'
    [notice], hint, _ = advice(page)
    assert notice == hint
    assert notice.startswith("The <cfthread> on line 2 has no </cfthread>")


@pytest.mark.parametrize("thief", ['action="sleep" duration="1"', 'action="join" name="b"', 'action="interrupt"'])
@pytest.mark.parametrize("rest", ["", "<cfset thread.v = 1>"])
def test_a_tag_that_takes_the_end_tag_is_named(thief, rest):
    page = f'<cfthread name="b"></cfthread><cfthread name="a">\n<cfthread {thief}>{rest}\n</cfthread><cfset x = a.v>'
    [notice], hint, _ = advice(page)
    assert notice == hint
    assert "on line 2 has no closing slash, so it took the </cfthread> of the thread on line 1" in notice


def test_a_body_that_never_runs_is_named():
    [notice], _, _ = advice('<cfthread action="sleep" duration="1">lost</cfthread>')
    assert "has a body, which never runs" in notice


@pytest.mark.parametrize(
    "line", ["x = a.v;", "x = request.n ?: 0;", "x = a.v ?: 0;", "x = [\n  a.v\n];", "x = 1;\necho(x);"]
)
def test_nobody_is_told_to_join_after_a_join_with_no_semicolon(line):
    [notice], hint, findings = advice(START + JOIN + line)
    assert notice.startswith("The thread tag on line 2 has no semicolon, so line 3")
    assert hint in (None, notice)
    assert all(each.endswith(notice) for each in findings)


@pytest.mark.parametrize(
    "tag",
    [
        'thread action="join"',
        'thread action="sleep"\n  duration=1',
        'thread name="t"',
        'lock name="l" timeout=1',
        'log text="a"',
        'param name="p" default=1',
        "param p = 1",
        "setting requestTimeout=5",
        'savecontent variable="s"',
        'dump var="s"',
        'http url="https://a.example/"',
        'loop from=1 to=2 index="i"',
        'header name="a" value="b"',
    ],
)
@pytest.mark.parametrize(
    "line",
    ["x = 2;", "x=2;", "var x = 2;", "x++;", "x += 1;", "a.b = 1;", "a[1] = 1;", "f();", "return 'a';", "if (x) {}"],
)
def test_every_script_tag_has_its_semicolon_named(tag, line):
    notices, hint, _ = advice(f"{tag}\n{line}")
    assert "semicolon" in (hint or notices[0]) or "semicolon" in notices[0]


@pytest.mark.parametrize(
    "text",
    [
        START + JOIN + "duration = 5;",
        START + JOIN + JOIN + ";",
        'thread action="sleep" duration=1\nlock name="l" timeout=1 {}',
        'function f() {}\ndump var="s"\nlabel = f();',
    ],
)
def test_so_has_a_next_line_that_starts_like_an_attribute(text):
    notices, hint, _ = advice(text)
    assert "semicolon" in (hint or notices[0])


def test_a_component_is_named_and_its_properties_are_checked():
    session = Session()
    session.components.define("A", 'component {\nproperty name="a"\nx = 1;\nfunction f() {\nparam p = 1\ny = 2;\n}}')
    first, second = advice("new A().f();", session)[0]
    assert first.startswith("A.cfc, line 2: this property has no semicolon")
    assert second.startswith("A.cfc: The param tag on line 5 has no semicolon")


def test_an_error_with_another_cause_keeps_its_hint():
    assert advice(START + JOIN + "x = 1;\ntotal = 1; echo(totl);")[1] == "Did you mean total?"


@pytest.mark.parametrize(
    "text",
    [
        START + 'thread action="join"\n  name="a"\n  timeout=100;',
        START + 'thread action="join"\nname="a"\ntimeout = 100\nthrowOnError=true;',
        START + 'thread\n  action = "join"\n  name   = "a";',
        'n = 1; thread name="a"\nrow = n\nlabel="x"\n{ thread.v = attributes.row; }',
        'thread name="a"\n  row = 1 {}',
        'cfthread(name="a",\nrow = 1) {}',
        'lock name="l"\ntimeout = 1\ntype = "readonly" {}',
        'param name="p"\ntype="numeric"\ndefault = 1\nhint="a count";',
        's = {t: "a"}; log type="info"\n    text = s.t;',
        '<cfthread name="a"><cfthread action="sleep" duration="1"/></cfthread><cfthread action="join" name="a">',
        '<cfthread name="a"><cfloop times="2"><cfthread action="sleep" duration="1"></cfloop></cfthread>',
        '<cfthread name="a"><cfthread action="sleep" duration="1"></cfthread></cfthread>',
        '<cfthread name="a"/><cfthread action="join" name="a">\n</cfthread>',
        '<cfset how = "join"><cfthread action="#how#"><cfthread attributeCollection="#{action: how}#">',
    ],
)
def test_correct_code_gets_no_alarm(text):
    assert advice(text) == ([], None, [])
